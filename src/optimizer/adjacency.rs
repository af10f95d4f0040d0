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
            let next = Resumption { line: code.insts[index + 1].line, starts_try: starts_try(code, index + 1) };
            code.insts[index].resumption = Some(next);
        }
    }
}

fn starts_try(code: &Code, index: usize) -> bool {
    code.tries.binary_search_by_key(&(index as u32), |region| region.try_op).is_ok()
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
        if old == (Resumption { line: code.insts[index + 1].line, starts_try: starts_try(code, index + 1) }) {
            continue;
        }
        let stand_in = Inst { line: old.line, ..inst.with_opcode(ZEND_NOP) };
        if old.starts_try {
            insertions.push((index + 1, stand_in));
        } else {
            // This way round, a loop or a `try` that starts at the next opline leaves the stand-in out.
            insertions.push((index, inst));
            code.insts[index] = stand_in;
        }
    }
    code.insert(insertions);
}
