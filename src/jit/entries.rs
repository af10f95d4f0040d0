//! The oplines where the interpreter can come into native code.
#![forbid(unsafe_code)]

use crate::ffi::{Op, OpArray, sys};
use crate::optimizer::opcodes;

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
    use sys::*;
    if index == body_index(function) {
        return EntryKind::Function;
    }
    match function.op(index - 1).opcode() {
        ZEND_GENERATOR_CREATE | ZEND_YIELD | ZEND_YIELD_FROM | ZEND_CATCH | ZEND_FAST_CALL => EntryKind::Resume,
        _ => EntryKind::Loop,
    }
}

/// From each one's target to the jump itself.
pub fn backward_jumps(function: OpArray) -> impl Iterator<Item = std::ops::Range<u32>> {
    let jumps =
        (0..).zip(function.ops()).filter(|(_, op)| opcodes::info(op.opcode()).is_some_and(|info| info.may_jump()));
    jumps.flat_map(move |(index, _)| {
        opcodes::jump_targets(function, index)
            .into_iter()
            .filter(move |&target| target <= index)
            .map(move |target| target..index)
    })
}

/// The function's own entry comes last.
pub fn all(function: OpArray) -> Vec<u32> {
    let body = body_index(function);
    let receives = |op: Op| matches!(op.opcode(), sys::ZEND_RECV | sys::ZEND_RECV_INIT);
    if body >= function.op_count() || !function.ops().take(body as usize).all(receives) {
        return Vec::new();
    }
    let resumes = (body + 1..function.op_count()).filter(|&index| kind(function, index) == EntryKind::Resume);
    let loops = backward_jumps(function).map(|oplines| oplines.start).filter(|&target| target > body);
    let mut entries: Vec<_> = resumes.chain(loops).collect();
    entries.sort_unstable();
    entries.dedup();
    entries.push(body);
    entries
}
