//! Threads jumps to where they end up, and merges the blocks that needless jumps kept apart.

use crate::ffi::Constants;
use crate::ffi::zend::*;
use crate::optimizer::code::{Arg, Code, Inst};
use crate::optimizer::opcodes::Traits;

/// Later jumps are threaded first, so only cycles and backward chains take more than a step or two.
const MOST_STEPS: usize = 8;

pub fn thread(code: &mut Code) -> u32 {
    let (mut changes, mut may_return_early) = (0, false);
    for index in (0..code.insts.len()).rev() {
        if !code.insts[index].info().may_jump() {
            continue;
        }
        let inst = code.insts[index];
        if inst.opcode == ZEND_COALESCE {
            changes += u32::from(drop_null_default(code, index));
        }

        if !matches!(inst.opcode, ZEND_JMP | ZEND_JMPZ | ZEND_JMPNZ | ZEND_JMPZ_EX | ZEND_JMPNZ_EX)
            && !inst.has(Traits::TABLE)
        {
            continue;
        }
        if let Some(table) = code.table_index(&inst) {
            for entry in 0..code.tables[table].targets.len() {
                code.tables[table].targets[entry] = destination(code, code.tables[table].targets[entry]);
            }
        }
        let mut threaded =
            if matches!(inst.opcode, ZEND_JMPZ_EX | ZEND_JMPNZ_EX) { thread_known_truth(code, inst) } else { inst };
        threaded.set_target(destination(code, threaded.target().expect("a branch has a target")));
        changes += u32::from(
            threaded.opcode != inst.opcode
                || threaded.target() != inst.target().map(|target| code.skip_nops(target as usize) as u32),
        );
        code.insts[index] = threaded;
        let target = threaded.target().map(|target| code.insts[target as usize].opcode);
        may_return_early |= threaded.opcode == ZEND_JMP && target == Some(ZEND_RETURN);
        if matches!(threaded.opcode, ZEND_JMPZ_EX | ZEND_JMPNZ_EX) && code.tries.is_empty() {
            changes += u32::from(return_known_truth(code, index));
        }
    }
    changes + if may_return_early && code.tries.is_empty() { return_early(code) } else { 0 }
}

/// `$a[$key] ?? null` is just the fetch.
fn drop_null_default(code: &mut Code, index: usize) -> bool {
    let (branch, at) = (code.insts[index], code.skip_nops(index + 1));
    let default = code.insts[at];
    let fetch = code.insts[..index].iter().rfind(|inst| inst.opcode != ZEND_NOP);
    let is_needless = branch.op1.is_temporary()
        && fetch.is_some_and(|fetch| fetch.info().result_types & MAY_BE_UNDEF == 0)
        && (default.opcode, default.result) == (ZEND_QM_ASSIGN, branch.result)
        && code.constant(default.op1).is_some_and(|value| value.type_code() == IS_NULL)
        && code.skip_nops(at + 1) == code.skip_nops(branch.op2.number() as usize);
    if is_needless {
        code.insts[index] = branch.unary(ZEND_QM_ASSIGN, branch.op1, branch.result);
        code.insts[at].erase();
    }
    is_needless
}

/// Where `return $a < $b && ...` stops early, it returns a constant. The test can then take the branch itself.
fn return_known_truth(code: &mut Code, index: usize) -> bool {
    let (branch, test) = (code.insts[index], code.insts[index.saturating_sub(1)]);
    let exit = code.insts[branch.op2.number() as usize];
    let will_fuse = test.has(Traits::SMART) || test.opcode == ZEND_BOOL;
    if (exit.opcode, exit.op1) != (ZEND_RETURN, branch.result) || !will_fuse || test.result != branch.op1 {
        return false;
    }
    let truth = Constants::bool(branch.opcode == ZEND_JMPNZ_EX);
    let last = code.insts[code.insts.len() - 1];
    let returns_truth = code.constant(last.op1).is_some_and(|value| value.type_code() == truth.type_code());
    if !(last.opcode == ZEND_RETURN && last.line == exit.line && returns_truth) {
        let op1 = code.add_literal(truth);
        code.insts.push(Inst { op1, ..exit });
    }
    let plain = if branch.opcode == ZEND_JMPNZ_EX { ZEND_JMPNZ } else { ZEND_JMPZ };
    code.insts[index] =
        Inst { op2: Arg::Unused(code.insts.len() as u32 - 1), ..branch.unary(plain, branch.op1, Arg::NONE) };
    true
}

fn destination(code: &Code, target: u32) -> u32 {
    let mut target = code.skip_nops(target as usize);
    for _ in 0..MOST_STEPS {
        let Inst { opcode: ZEND_JMP, op1: Arg::Unused(next), .. } = code.insts[target] else { break };
        target = code.skip_nops(next as usize);
    }
    target as u32
}

/// When `&&` or `||` jumps, its result is known, and so is what the tests of that result will do.
fn thread_known_truth(code: &Code, branch: Inst) -> Inst {
    let own_truth = branch.opcode == ZEND_JMPNZ_EX;
    let mut best = branch;
    let (mut holder, mut truth, mut target) = (branch.result, own_truth, branch.op2.number());
    for _ in 0..MOST_STEPS {
        let at = destination(code, target);
        let next = &code.insts[at as usize];
        if next.op1 != holder || !matches!(next.result, Arg::Tmp(_) | Arg::Unused(_)) {
            break;
        }
        let jumps = truth == matches!(next.opcode, ZEND_JMPNZ | ZEND_JMPNZ_EX);
        match next.opcode {
            ZEND_BOOL | ZEND_BOOL_NOT => {
                (holder, truth, target) = (next.result, truth == (next.opcode == ZEND_BOOL), at + 1)
            }
            ZEND_JMPZ_EX | ZEND_JMPNZ_EX if jumps => (holder, target) = (next.result, next.op2.number()),
            // What `&&` and `||` leave when they do not jump is always overwritten.
            ZEND_JMPZ | ZEND_JMPNZ | ZEND_JMPZ_EX | ZEND_JMPNZ_EX => {
                let plain = branch.unary(if own_truth { ZEND_JMPNZ } else { ZEND_JMPZ }, branch.op1, Arg::NONE);
                return Inst { op2: Arg::Unused(if jumps { next.op2.number() } else { at + 1 }), ..plain };
            }
            _ => break,
        }
        if truth == own_truth {
            best = Inst { op2: Arg::Unused(target), result: holder, ..branch };
        }
    }
    best
}

/// Puts a `RETURN` in place of each jump to one.
fn return_early(code: &mut Code) -> u32 {
    let leads_to_return = |code: &Code, inst: &Inst| {
        (inst.opcode == ZEND_JMP)
            .then(|| code.insts[inst.op1.number() as usize])
            .filter(|exit| exit.opcode == ZEND_RETURN)
    };

    let (entry_points, mut changes) = (code.entry_points(), 0);
    let mut definitions = vec![0; code.slot_count as usize];
    let mut before = None;
    for index in 0..code.insts.len() {
        let inst = code.insts[index];
        before = before.filter(|_| !entry_points[index]);
        match leads_to_return(code, &inst).map(|exit| (exit, exit.op1.temporary())) {
            Some((exit, None)) => (code.insts[index], changes) = (exit, changes + 1),
            // The engine starts a temporary's live range at its last definition, which must not move up over other code.
            Some((exit, Some(slot))) if definitions.get(slot.index()) == Some(&1) => {
                let makes_value =
                    |&arm: &usize| code.insts[arm].result == exit.op1 && code.insts[arm].has(Traits::STORES);
                if let Some(arm) = before.filter(makes_value) {
                    let own = if matches!(exit.op1, Arg::Tmp(_)) { Arg::Tmp } else { Arg::Var }(code.add_temporary());
                    code.insts[arm].result = own;
                    code.insts[index] = Inst { op1: own, ..exit };
                    (definitions[slot.index()], changes) = (0, changes + 1);
                }
            }
            _ => inst.produced().for_each(|slot| definitions[slot.index()] += 1),
        }
        if !matches!(inst.opcode, ZEND_NOP | ZEND_OP_DATA) {
            before = Some(index);
        }
    }
    changes
}

/// Removes jumps to the next opline, and turns a branch over a jump into one branch.
pub fn merge(code: &mut Code) -> u32 {
    let mut entry_points = None;
    let mut changes = 0;
    // The next two oplines that do something.
    let (mut next, mut after) = (code.insts.len(), code.insts.len());
    for index in (0..code.insts.len()).rev() {
        let inst = &code.insts[index];
        match inst.opcode {
            ZEND_NOP => continue,
            ZEND_JMP if (index + 1..=next).contains(&(inst.op1.number() as usize)) => {
                code.insts[index].erase();
                changes += 1;
                continue;
            }
            ZEND_JMPZ | ZEND_JMPNZ
                if (next + 1..=after).contains(&(inst.op2.number() as usize))
                    && code.insts[next].opcode == ZEND_JMP
                    && !entry_points.get_or_insert_with(|| code.entry_points())[index + 1..=next].contains(&true) =>
            {
                code.insts[index].invert_branch();
                code.insts[index].op2 = code.insts[next].op1;
                code.insts[next].erase();
                (next, changes) = (after, changes + 1);
            }
            _ => {}
        }
        (next, after) = (index, next);
    }
    changes
}
