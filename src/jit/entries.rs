//! The oplines where the interpreter can come into native code.
#![forbid(unsafe_code)]

use crate::ffi::{Op, OpArray, sys};
use crate::optimizer::opcodes;
use smallvec::SmallVec;

/// An opline that is of two kinds counts as the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntryKind {
    /// The first opline after the parameters.
    Function,
    /// Where a generator resumes, a `finally` block starts, or code goes on after a `catch` or `finally`.
    Resume,
    /// The target of a backward jump.
    Loop,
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
    let resumes = resumes_after(function.op(index - 1)) || finally_blocks(function).any(|start| start == index);
    if resumes { EntryKind::Resume } else { EntryKind::Loop }
}

/// Their first oplines, which the engine jumps to with an exception.
fn finally_blocks(function: OpArray) -> impl Iterator<Item = u32> {
    function.try_elements().iter().map(|element| element.finally_op).filter(move |&start| start > body_index(function))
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

/// By their indices. The function's own entry comes last.
pub fn all(function: OpArray) -> SmallVec<[(u32, EntryKind); 8]> {
    let body = body_index(function);
    let receives = |op: Op| matches!(op.opcode(), sys::ZEND_RECV | sys::ZEND_RECV_INIT);
    if body >= function.op_count() || !function.ops().take(body as usize).all(receives) {
        return SmallVec::new();
    }
    // One pass, since every function that is loaded pays for it.
    let mut entries: SmallVec<[_; 8]> = finally_blocks(function).map(|start| (start, EntryKind::Resume)).collect();
    for (index, op) in (0..).zip(function.ops()).skip(body as usize) {
        if resumes_after(op) && index + 1 < function.op_count() {
            entries.push((index + 1, EntryKind::Resume));
        }
        if may_jump(op) {
            let headers = opcodes::jump_targets(function, index).into_iter().filter(|&to| body < to && to <= index);
            entries.extend(headers.map(|header| (header, EntryKind::Loop)));
        }
    }
    entries.sort_unstable();
    entries.dedup_by_key(|entry| entry.0);
    entries.push((body, EntryKind::Function));
    entries
}

/// False for a file that has only top-level code, without a loop. That comes last.
pub fn may_repeat(functions: &[OpArray]) -> bool {
    !matches!(functions, &[main] if backward_jumps(main).next().is_none())
}
