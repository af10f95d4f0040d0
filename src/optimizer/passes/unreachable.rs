//! Removes the oplines that nothing reaches, but for those that the engine reads without running them.
//!
//! To unwind, the engine pairs definitions with uses and the starts of calls with their ends by their order in the
//! function. Where `throw` cuts an expression short, stand-ins keep those pairs whole.

use crate::ffi::Constants;
use crate::ffi::zend::*;
use crate::optimizer::budget;
use crate::optimizer::code::{Arg, Code, Inst};
use crate::optimizer::edit::{Insertions, Marks};
use crate::optimizer::opcodes::Traits;

fn reachable(code: &Code) -> Marks {
    let mut marks = Marks::from_elem(false, code.insts.len());
    mark_from(code, 0, &mut marks);
    // Regions are in order, so only a jump back out of a handler leaves work for another round.
    let mut has_grown = !code.tries.is_empty();
    while std::mem::take(&mut has_grown) {
        budget::spend(code.tries.len());
        for region in &code.tries {
            for handler in [region.catch_op, region.finally_op].into_iter().filter(|&handler| handler > region.try_op) {
                if marks.get(handler as usize) != Some(&false) {
                    continue;
                }
                let guarded = &marks[region.try_op as usize..handler as usize];
                if guarded.contains(&true) {
                    mark_from(code, handler, &mut marks);
                    has_grown = true;
                } else {
                    budget::spend(guarded.len());
                }
            }
        }
    }
    marks
}

fn mark_from(code: &Code, start: u32, marks: &mut [bool]) {
    let mut pending = smallvec::SmallVec::<[u32; 16]>::from_elem(start, 1);
    while let Some(start) = pending.pop() {
        for (mark, inst) in marks[start as usize..].iter_mut().zip(&code.insts[start as usize..]) {
            if std::mem::replace(mark, true) {
                break;
            }
            if !inst.has(Traits::JUMPS | Traits::ENDS) {
                continue;
            }
            if inst.has(Traits::TABLE) {
                pending.extend(code.targets(inst));
            } else if let Some(target) = inst.target() {
                pending.push(target);
            }
            if !inst.info().falls_through() {
                break;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Temporary {
    Unused,
    /// Defined in reachable code, and not yet consumed.
    Open,
    /// Open, and with a stand-in for its last definition at this opline.
    Redefined(usize),
}

struct Sweeper<'s, 'a> {
    code: &'s mut Code<'a>,
    temporaries: Vec<Temporary>,
    /// Whether each open call starts in reachable code.
    calls: Vec<bool>,
    insertions: Insertions,
}

pub fn run(code: &mut Code) -> u32 {
    let marks = &reachable(code)[..];
    let Some(first) = marks.iter().position(|&is_reachable| !is_reachable) else { return 0 };
    // Most often it is only a `return` after another, which nothing pairs with.
    let is_bare = |inst: &Inst| {
        !inst.has_temporary() && matches!(inst.opcode, ZEND_RETURN | ZEND_VERIFY_RETURN_TYPE | ZEND_JMP | ZEND_NOP)
    };
    if code.insts.iter().zip(marks).skip(first).all(|(inst, &is_reachable)| is_reachable || is_bare(inst)) {
        let dead = code
            .insts
            .iter_mut()
            .zip(marks)
            .skip(first)
            .filter(|(inst, is_reachable)| !**is_reachable && inst.opcode != ZEND_NOP);
        return dead.fold(0, |count, (inst, _)| {
            inst.erase();
            count + 1
        });
    }
    let count_real = |insts: &[Inst]| insts.iter().filter(|inst| inst.opcode != ZEND_NOP).count() as u32;
    let (before, last) = (count_real(&code.insts[first..]), code.insts[code.insts.len() - 1]);

    let temporaries = vec![Temporary::Unused; code.slot_count as usize];
    let mut sweeper = Sweeper { code, temporaries, calls: Vec::new(), insertions: Vec::new() };
    for (index, &is_reachable) in marks.iter().enumerate() {
        if is_reachable { sweeper.keep(index) } else { sweeper.remove(index) }
    }
    let insertions = sweeper.insertions;
    code.insert(insertions);
    // No stand-in may look as if control could run off the end, and no `catch` may start there.
    let is_open = |end: usize| {
        code.insts[end].info().falls_through() || code.tries.iter().any(|region| region.catch_op as usize > end)
    };
    if code.insts.iter().rposition(|inst| inst.opcode != ZEND_NOP).is_some_and(is_open) {
        let opcode = if code.source.has_flag(ZEND_ACC_GENERATOR) { ZEND_GENERATOR_RETURN } else { ZEND_RETURN };
        let null = code.add_literal(Constants::null());
        code.insts.push(last.unary(opcode, null, Arg::NONE));
    }
    before.saturating_sub(count_real(&code.insts[first..]))
}

impl Sweeper<'_, '_> {
    fn keep(&mut self, index: usize) {
        let inst = &self.code.insts[index];
        if inst.has(Traits::OPENS_CALL) {
            self.calls.push(true);
        } else if inst.has(Traits::ENDS_CALL) {
            self.calls.pop();
        }
        if !inst.has_temporary() {
            return;
        }
        inst.consumed().filter_map(Arg::slot).for_each(|slot| self.temporaries[slot.index()] = Temporary::Unused);
        for slot in inst.produced() {
            if let Temporary::Redefined(stand_in) =
                std::mem::replace(&mut self.temporaries[slot.index()], Temporary::Open)
            {
                self.code.insts[stand_in].erase();
            }
        }
    }

    fn remove(&mut self, index: usize) {
        let inst = self.code.insts[index];
        // Early binding and the search for a `finally` read these.
        if matches!(inst.opcode, ZEND_DECLARE_CLASS_DELAYED | ZEND_FAST_RET) {
            return;
        }
        self.code.insts[index].erase();
        for arg in inst.consumed() {
            let slot = arg.slot().expect("a temporary has a slot");
            if std::mem::replace(&mut self.temporaries[slot.index()], Temporary::Unused) != Temporary::Unused {
                let is_free = matches!(inst.opcode, ZEND_FREE | ZEND_FE_FREE);
                self.insertions.push((index, if is_free { inst } else { inst.unary(ZEND_FREE, arg, Arg::NONE) }));
            }
        }
        if inst.has(Traits::OPENS_CALL) {
            self.calls.push(false);
        } else if inst.has(Traits::ENDS_CALL) && self.calls.pop() == Some(true) {
            self.insertions.push((index, inst.with_opcode(ZEND_DO_FCALL)));
        }
        for slot in inst.produced().filter(|_| inst.opcode != ZEND_FAST_CALL) {
            match self.temporaries[slot.index()] {
                Temporary::Unused => continue,
                Temporary::Open => {}
                Temporary::Redefined(stand_in) => self.code.insts[stand_in].erase(),
            }
            self.temporaries[slot.index()] = Temporary::Redefined(index);
            self.code.insts[index].result = inst.result;
            self.code.replace_by_constant(index, Constants::null());
        }
    }
}
