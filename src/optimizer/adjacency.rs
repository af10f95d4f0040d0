//! What the engine reads from the opline after the one that ran. No setting turns this off.
//!
//! Before PHP 8.4 a suspended generator already points at its next opline, and a signal that a builtin raised is served
//! there. So that opline's line shows, and its place decides which `catch` gets the signal handler's exception.

use super::analysis::builtins;
use super::analysis::calls::Calls;
use super::code::{Code, Inst, Resumption};
use super::edit::Insertions;
use super::opcodes::Traits;
use crate::ffi::symbols::PAUSES_AT_NEXT_OPLINE;
use crate::ffi::zend::*;
use std::ops::Range;

/// Call while the oplines are still in the compiler's order.
pub fn note_resumptions(code: &mut Code, calls: &Calls) {
    if !PAUSES_AT_NEXT_OPLINE {
        return;
    }
    for index in 0..code.insts.len() - 1 {
        let inst = &code.insts[index];
        let may_raise_signal = || {
            let callee = calls.at(index).and_then(|call| call.callee).map(|callee| callee.signature);
            callee.is_none_or(|callee| callee.is_builtin() && !builtins::keeps_return_type(callee))
        };
        if inst.has(Traits::SUSPENDS) || inst.has(Traits::ENDS_CALL) && may_raise_signal() {
            code.insts[index].resumption = Some(resumption_at(code, index + 1));
        }
    }
}

fn resumption_at(code: &Code, index: usize) -> Resumption {
    let tries = tries_starting_at(code, index).len().try_into().unwrap_or(u16::MAX);
    Resumption { line: code.insts[index].line, tries }
}

/// Their places in `code.tries`, the outermost first.
fn tries_starting_at(code: &Code, index: usize) -> Range<usize> {
    let before = |index| code.tries.partition_point(|region| (region.try_op as usize) < index);
    before(index)..before(index + 1)
}

/// Call once no pass will move an opline.
pub fn restore(code: &mut Code) {
    join_early_frees(code);
    restore_resumptions(code);
}

/// The engine takes the frees before a `return` or a jump for one unbroken run, so gaps move to its front.
fn join_early_frees(code: &mut Code) {
    let mut start = None;
    for index in 0..code.insts.len() {
        match (code.insts[index], start) {
            (inst, _) if inst.is_early_free() => start = start.or(Some(index)),
            (Inst { opcode: ZEND_NOP, .. }, Some(first)) => {
                code.insts[first..=index].rotate_right(1);
                start = Some(first + 1);
            }
            _ => start = None,
        }
    }
}

/// Where the next opline has gone, a `NOP` stands in for it.
fn restore_resumptions(code: &mut Code) {
    let mut insertions = Insertions::new();
    for index in 0..code.insts.len() - 1 {
        let inst = code.insts[index];
        let Some(old) = inst.resumption else { continue };
        if old != resumption_at(code, index + 1) {
            // This way round, the loops and the `try` blocks that start at the next opline leave the stand-in out.
            insertions.push((index, inst));
            code.insts[index] = Inst { line: old.line, ..inst.with_opcode(ZEND_NOP) };
        }
    }
    code.insert(insertions);
    if !code.tries.is_empty() {
        start_tries_at_stand_ins(code);
    }
}

/// Of the `try` blocks that start after a stand-in, the outer ones may have started at the opline that it stands for.
fn start_tries_at_stand_ins(code: &mut Code) {
    for index in 0..code.insts.len() - 1 {
        let Some(old) = code.insts[index].resumption else { continue };
        let missing = old.tries.saturating_sub(resumption_at(code, index + 1).tries);
        for place in tries_starting_at(code, index + 2).take(missing.into()) {
            code.tries[place].try_op -= 1;
        }
    }
}
