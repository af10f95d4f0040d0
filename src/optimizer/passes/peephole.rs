//! Fuses an opline with the one before it, where that one only makes its operand.

use crate::ffi::zend::*;
use crate::optimizer::analysis::world::World;
use crate::optimizer::code::{Arg, Code, Inst};
use crate::optimizer::opcodes::Traits;

pub fn run<'a>(code: &mut Code<'a>, world: &World<'a>) -> u32 {
    let mut entry_points = None;
    let (mut changes, mut next) = (0, 0);
    while let Some(mut at) = code.find(next, may_fuse) {
        next = at + 1;
        while may_fuse(&code.insts[at]) {
            let Some(before) =
                code.last_active(0..at).filter(|&before| code.insts[before].result == code.insts[at].op1)
            else {
                break;
            };
            let Some(fused) = fuse(code, world, code.insts[before], code.insts[at]) else { break };
            if entry_points.get_or_insert_with(|| code.entry_points())[before + 1..=at].contains(&true) {
                break;
            }
            code.insts[at].erase();
            code.insts[before] = fused;
            (at, changes) = (before, changes + 1);
        }
    }
    changes
}

fn may_fuse(inst: &Inst) -> bool {
    inst.has(Traits::FUSES | Traits::TRUTH) && inst.op1.is_temporary()
}

/// One opline that does the work of `first` and of `second`, which consumes its result as op1.
fn fuse<'a>(code: &mut Code<'a>, world: &World<'a>, first: Inst, second: Inst) -> Option<Inst> {
    let info = first.info();
    (!info.may_jump() && !info.has(Traits::EXTENDS)).then_some(())?;
    let with_result = |opcode| Some(Inst { opcode, result: second.result, ..first });
    // The conversion to a boolean, which may warn, keeps its line.
    let on_first_operand = Inst { op1: first.op1, line: first.line, types: None, ..second };
    let is_tmp = matches!(first.result, Arg::Tmp(_));
    match (first.opcode, second.opcode) {
        (ZEND_BOOL, _) if second.has(Traits::TRUTH) => Some(on_first_operand),
        (ZEND_BOOL_NOT, ZEND_JMPZ | ZEND_JMPNZ) => {
            let mut branch = on_first_operand;
            branch.invert_branch();
            Some(branch)
        }
        (ZEND_BOOL_NOT, ZEND_BOOL_NOT) => with_result(ZEND_BOOL),
        (_, ZEND_BOOL) if is_tmp && info.result_types == MAY_BE_BOOL => with_result(first.opcode),
        (ZEND_IS_IDENTICAL, ZEND_BOOL_NOT) => with_result(ZEND_IS_NOT_IDENTICAL),
        (ZEND_IS_NOT_IDENTICAL, ZEND_BOOL_NOT) => with_result(ZEND_IS_IDENTICAL),
        (ZEND_IS_EQUAL, ZEND_BOOL_NOT) => with_result(ZEND_IS_NOT_EQUAL),
        (ZEND_IS_NOT_EQUAL, ZEND_BOOL_NOT) => with_result(ZEND_IS_EQUAL),
        // Only a test for resources alone also asks whether they are open.
        (ZEND_TYPE_CHECK, ZEND_BOOL_NOT)
            if ![first.extended, !first.extended & MAY_BE_ANY].contains(&MAY_BE_RESOURCE) =>
        {
            Some(Inst { extended: !first.extended & MAY_BE_ANY, result: second.result, ..first })
        }
        // The engine gives no live range to a temporary that these define last, whatever its other arms hold.
        (ZEND_BOOL | ZEND_BOOL_NOT, ZEND_QM_ASSIGN) => None,
        (_, ZEND_QM_ASSIGN) if is_tmp && info.has(Traits::STORES) && second.result.is_temporary() => {
            with_result(first.opcode)
        }
        // `RETURN` leaves without looking for a `catch`, even if its warning became an exception.
        (ZEND_QM_ASSIGN, ZEND_RETURN) if first.op1.is_variable() => code.tries.is_empty().then_some(on_first_operand),
        (ZEND_QM_ASSIGN, ZEND_RETURN) => Some(Inst { op1: first.op1, ..second }),
        // A result that nobody wants is released before the callee's variables, not after them.
        (ZEND_DO_UCALL | ZEND_INCLUDE_OR_EVAL, ZEND_FREE) => None,
        (_, ZEND_FREE) if second.extended == 0 && first.can_drop_result() && first.line == second.line => {
            Some(Inst { result: Arg::NONE, ..first })
        }
        (ZEND_CONCAT, ZEND_CONCAT) => {
            let suffix = [code.name(first.op2, 0)?.bytes(), code.name(second.op2, 0)?.bytes()];
            (suffix[0].len() + suffix[1].len() <= LONGEST_SUFFIX).then_some(())?;
            Some(Inst {
                op2: code.add_literal(world.constants.string(&suffix.concat())?),
                result: second.result,
                ..first
            })
        }
        _ => None,
    }
}

/// A long chain is copied at each step.
const LONGEST_SUFFIX: usize = 1024;
