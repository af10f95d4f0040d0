//! Points the handlers of the entries at stubs and at native code.

use super::arena;
use super::environment::Live;
use super::handlers::{self, engine_handler, engine_label};
use super::state::server;
use crate::ffi::Op;
use crate::jit::abi::Role;
use crate::jit::compiler;
use crate::jit::config::{Residence, Trigger};
use crate::jit::entries::EntryKind;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A counter with this bit has run out.
pub const HOT: u32 = 1 << (u32::BITS - 1);

/// How many times a stub runs before its counter has run out.
pub fn threshold(role: Role) -> Option<u32> {
    let config = &server().config;
    match role {
        // What `load` leaves uncompiled, another worker was compiling.
        Role::CountsCalls if config.trigger != Trigger::Counters => Some(1),
        Role::CountsCalls => Some(config.hot_func.max(1)),
        Role::CountsIterations => Some(config.hot_loop.max(1)),
        Role::Idle | Role::Native | Role::NativeLoop => None,
    }
}

/// What a stub adds to its counter each time.
pub fn weight(role: Role) -> Option<u32> {
    threshold(role).map(|threshold| HOT.div_ceil(threshold))
}

/// The stub that stands in for an opline's handler. Oplines with the same handler share it.
fn stub(op: Op, role: Role, residence: Residence) -> Option<usize> {
    let space = server().arena.space(residence);
    let (slots, base) = (&space.header.stubs, space.stubs().start);
    let label = engine_label(op);
    let mut held = None;
    let mut index = label + role as usize;
    loop {
        let slot = &slots[index % slots.len()];
        match slot.load(Acquire) as usize {
            0 if held.is_none() => held = Some(space.header.lock.acquire()?),
            0 => {
                let environment = Live { flows: &Default::default() };
                let (code, handler) =
                    compiler::stub(&environment, space.next_stub(), role, engine_handler(op), weight(role));
                space.append_stub(&code).ok()?;
                slot.store((handler - base) as u32, Release);
            }
            offset if handlers::header_before(base + offset).is_some_and(|it| it.label == label && it.role == role) => {
                return Some(base + offset);
            }
            _ => index += 1,
        }
    }
}

/// `handler` is a region compiled for this opline, or a stub for its handler.
pub fn install(op: Op, handler: usize, residence: Residence) {
    let replaced = handlers::header(op).and_then(|header| header.region);
    // SAFETY: as documented, the handler does what the opline's own does.
    let is_set =
        unsafe { arena::set_handler(op, handler, residence == Residence::Shared && server().scripts_are_read_only) };
    if let Some(region) = replaced.filter(|_| is_set) {
        region.is_replaced.store(true, Release);
    }
}

pub fn set_role(op: Op, role: Role, residence: Residence) {
    if let Some(handler) = stub(op, role, residence) {
        install(op, handler, residence);
    }
}

pub fn counting_role(kind: EntryKind) -> Role {
    if kind == EntryKind::Loop { Role::CountsIterations } else { Role::CountsCalls }
}
