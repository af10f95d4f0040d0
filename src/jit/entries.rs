//! The oplines where the interpreter can come into native code.
#![forbid(unsafe_code)]

use crate::ffi::{Op, OpArray, sys};
use crate::optimizer::opcodes;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// The first opline after the parameters.
    Function,
    /// The target of a backward jump.
    Loop,
    /// Where a generator resumes, or code goes on after a `catch` or `finally`.
    Resume,
}

/// The index of the first opline after the parameters.
#[inline]
pub fn body_index(function: OpArray) -> u32 {
    function.callable().parameter_count()
}

pub fn kind(function: OpArray, index: u32) -> EntryKind {
    if index == body_index(function) {
        return EntryKind::Function;
    }
    if resumes_after(function.op(index - 1)) { EntryKind::Resume } else { EntryKind::Loop }
}

fn resumes_after(op: Op) -> bool {
    use sys::*;
    matches!(op.opcode(), ZEND_GENERATOR_CREATE | ZEND_YIELD | ZEND_YIELD_FROM | ZEND_CATCH | ZEND_FAST_CALL)
}

fn may_jump(op: Op) -> bool {
    opcodes::info(op.opcode()).is_some_and(|info| info.may_jump())
}

/// From each one's target to the jump itself.
pub fn backward_jumps(function: OpArray) -> impl Iterator<Item = std::ops::Range<u32>> {
    let jumps = (0..).zip(function.ops()).filter(|&(_, op)| may_jump(op));
    jumps.flat_map(move |(index, _)| {
        opcodes::jump_targets(function, index)
            .into_iter()
            .filter(move |&target| target <= index)
            .map(move |target| target..index)
    })
}

/// The function's own entry comes last.
pub fn all(function: OpArray) -> SmallVec<[u32; 8]> {
    let body = body_index(function);
    let receives = |op: Op| matches!(op.opcode(), sys::ZEND_RECV | sys::ZEND_RECV_INIT);
    if body >= function.op_count() || !function.ops().take(body as usize).all(receives) {
        return SmallVec::new();
    }
    // One pass, since every function that is loaded pays for it.
    let mut entries = SmallVec::new();
    for (index, op) in (0..).zip(function.ops()).skip(body as usize) {
        if resumes_after(op) && index + 1 < function.op_count() {
            entries.push(index + 1);
        }
        if may_jump(op) {
            entries.extend(opcodes::jump_targets(function, index).into_iter().filter(|&to| body < to && to <= index));
        }
    }
    entries.sort_unstable();
    entries.dedup();
    entries.push(body);
    entries
}

/// False for a file that has only top-level code, without a loop. That comes last.
pub fn may_repeat(functions: &[OpArray]) -> bool {
    !matches!(functions, &[main] if backward_jumps(main).next().is_none())
}
