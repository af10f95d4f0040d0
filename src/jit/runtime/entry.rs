//! What the handlers of the entries point to.

use super::environment::Live;
use super::trigger;
use crate::ffi::{Op, OpArray, sys};
use crate::jit::abi::EngineHandler;
pub use crate::jit::abi::{EntryHeader, Role};
use crate::jit::arena::{self, Area};
use crate::jit::entries::{EntryKind, body_index};
use crate::jit::{Residence, compiler, jit};
use std::sync::atomic::Ordering::{Acquire, Release};

impl EntryHeader {
    #[inline]
    fn before(handler: usize) -> Option<&'static Self> {
        // SAFETY: every handler in the arena has one.
        jit().arena.holds(handler).then(|| unsafe { &*(handler as *const Self).sub(1) })
    }

    #[inline]
    pub fn of(op: Op) -> Option<&'static Self> {
        Self::before(op.raw().handler.addr())
    }
}

/// The engine's own handler for an opline, as a label and as a function.
pub fn engine_handler(op: Op) -> EngineHandler {
    // Another worker may patch the original between the two looks.
    let copy = std::hint::black_box(*op.raw());
    match EntryHeader::before(copy.handler.addr()) {
        Some(header) => (header.label, header.function),
        // SAFETY: the copy's handler is one of the engine's, which it can look up.
        None => (copy.handler.addr(), unsafe { sys::zend_get_opcode_handler_func(&copy) }.addr()),
    }
}

fn engine_label(op: Op) -> usize {
    // Read once, for the same reason.
    let handler = std::hint::black_box(op.raw().handler.addr());
    EntryHeader::before(handler).map_or(handler, |header| header.label)
}

/// Whether the interpreter would call another extension's handler for this opline.
pub fn is_hooked(function: OpArray, index: u32) -> bool {
    let is_fused_jump = || index > 0 && function.op(index - 1).branches_for_next();
    engine_label(function.op(index)) == jit().user_opcode_label && !is_fused_jump()
}

/// `None` for a function that was not adopted.
pub fn residence(function: OpArray) -> Option<Residence> {
    let index = body_index(function);
    jit().arena.residence_of((index < function.op_count()).then(|| function.op(index))?.raw().handler.addr())
}

/// The stub that stands in for an opline's handler. Oplines with the same handler share it.
fn stub(op: Op, role: Role, residence: Residence) -> Option<usize> {
    let space = jit().arena.space(residence);
    let (slots, base) = (&space.header.stubs, space.start(Area::Stubs));
    let label = engine_label(op);
    let mut held = None;
    let mut index = label + role as usize;
    loop {
        let slot = &slots[index % slots.len()];
        match slot.load(Acquire) as usize {
            0 if held.is_none() => held = Some(space.header.lock.acquire()?),
            0 => {
                let (code, handler) =
                    compiler::stub(&Live, space.top(Area::Stubs), role, engine_handler(op), trigger::weight(role));
                space.append(Area::Stubs, &code).ok()?;
                slot.store((handler - base) as u32, Release);
            }
            offset if EntryHeader::before(base + offset).is_some_and(|it| it.label == label && it.role == role) => {
                return Some(base + offset);
            }
            _ => index += 1,
        }
    }
}

/// `handler` is a region compiled for this opline, or a stub for its handler.
pub fn install(op: Op, handler: usize, residence: Residence) {
    let replaced = EntryHeader::of(op).and_then(|header| header.region);
    // SAFETY: as documented, the handler does what the opline's own does.
    let is_set =
        unsafe { arena::set_handler(op, handler, residence == Residence::Shared && jit().scripts_are_read_only) };
    if let Some(region) = replaced.filter(|_| is_set) {
        region.is_replaced.store(true, Release);
    }
}

pub fn set_role(op: Op, role: Role, residence: Residence) {
    if let Some(handler) = stub(op, role, residence) {
        install(op, handler, residence);
    }
}

impl EntryKind {
    pub fn counting_role(self) -> Role {
        if self == Self::Loop { Role::CountsIterations } else { Role::CountsCalls }
    }
}
