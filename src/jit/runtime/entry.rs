//! Points the handlers of the entries at stubs and at native code.

use super::arena;
use super::environment::Live;
use super::handlers::{self, engine_handler, engine_label};
use super::state::{self, server};
use crate::ffi::Op;
use crate::jit::abi::Role;
use crate::jit::compiler;
use crate::jit::config::{Residence, Trigger};
use crate::jit::entries::EntryKind;
use std::sync::atomic::Ordering::Release;

/// A counter with this bit has run out.
pub const HOT: u32 = 1 << (u32::BITS - 1);

/// How many times a stub runs before its counter has run out.
pub fn threshold(role: Role, residence: Residence) -> Option<u32> {
    let config = &server().config;
    match role {
        // What `load` leaves uncompiled, another worker was compiling.
        Role::CountsCalls if config.trigger != Trigger::Counters => Some(1),
        Role::CountsCalls => Some(config.thresholds(residence).calls),
        Role::CountsIterations => Some(config.hot_loop),
        Role::Idle | Role::Native | Role::NativeLoop => None,
    }
}

/// What a stub adds to its counter each time.
pub fn weight(role: Role, residence: Residence) -> Option<u32> {
    threshold(role, residence).map(|threshold| HOT.div_ceil(threshold))
}

/// The stub that stands in for an opline's handler. Oplines with the same handler share it.
fn stub(op: Op, role: Role, residence: Residence) -> Option<usize> {
    let space = state::space(residence);
    space.stubs().find(role, engine_label(op)).or_else(|| {
        let (_held, environment) = (space.header.lock.acquire()?, Live { flows: &Default::default() });
        let assemble =
            |at, originals: &[_]| compiler::stubs(&environment, at, role, originals, weight(role, residence));
        space.stubs().add(role, engine_handler(op), assemble).ok()
    })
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
