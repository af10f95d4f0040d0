//! Reads what an opline's handler is: the engine's, a stub, or native code.

use super::state::{self, server};
use crate::ffi::{Op, OpArray, sys};
use crate::jit::abi::{EngineHandler, EntryHeader, Original};
use crate::jit::config::Residence;
use crate::jit::entries::body_index;
use std::sync::atomic::Ordering::Relaxed;

/// `None` for one of the engine's handlers.
#[inline]
pub fn header_before(handler: usize) -> Option<&'static EntryHeader> {
    // SAFETY: every handler in the arena has one.
    server().arena.span().contains(&handler).then(|| unsafe { &*(handler as *const EntryHeader).sub(1) })
}

#[inline]
pub fn header(op: Op) -> Option<&'static EntryHeader> {
    header_before(op.raw().handler.addr())
}

fn original(header: &EntryHeader) -> &Original {
    // SAFETY: it lasts as long as the header.
    unsafe { &*(header.original as *const Original) }
}

/// The engine's own handler for an opline, as a label and as a function.
pub fn engine_handler(op: Op) -> EngineHandler {
    // Another worker may patch the original between the two looks.
    let copy = std::hint::black_box(*op.raw());
    match header_before(copy.handler.addr()) {
        Some(header) => (original(header).label.load(Relaxed), original(header).function.load(Relaxed)),
        // SAFETY: the copy's handler is one of the engine's, which it can look up.
        None => (copy.handler.addr(), unsafe { sys::zend_get_opcode_handler_func(&copy) }.addr()),
    }
}

pub fn engine_label(op: Op) -> usize {
    // Read once, for the same reason.
    let handler = std::hint::black_box(op.raw().handler.addr());
    header_before(handler).map_or(handler, |header| original(header).label.load(Relaxed))
}

/// Whether the interpreter would call another extension's handler for this opline.
pub fn is_hooked(function: OpArray, index: u32) -> bool {
    let is_fused_jump = || index > 0 && function.op(index - 1).branches_for_next();
    engine_label(function.op(index)) == server().user_opcode_label && !is_fused_jump()
}

/// `None` for a function that was not adopted.
pub fn residence(function: OpArray) -> Option<Residence> {
    let index = body_index(function);
    state::residence_of((index < function.op_count()).then(|| function.op(index))?.raw().handler.addr())
}
