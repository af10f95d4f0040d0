//! What the JIT reports of itself.
#![forbid(unsafe_code)]

use super::arena::{Area, Space};
use super::counts::{Counts, Totals};
use super::state::started;
use crate::jit::decline::Decline;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Default)]
pub struct Status {
    pub compiled: u64,
    pub failed: u64,
    /// Times that native code gave control back to the interpreter at a guard.
    pub side_exits: u64,
    /// Times that the interpreter entered native code; counted only under `verify`.
    pub native_entries: u64,
    pub code_bytes: u64,
    pub buffer_size: u64,
    /// Code, with its exits and profiles.
    pub buffer_used: u64,
    /// From 0 to 1, of the space that is nearest to having no room.
    pub buffer_fill: f64,
    pub time_ns: u64,
    /// The CPU time of the longest compilation.
    pub longest_ns: u64,
    /// Why compilations were declined, with a count for each reason.
    pub failures: Vec<(&'static str, u64)>,
    pub notes: Vec<String>,
    /// `None` unless `tusk.dump` has `counts`.
    pub counts: Option<Totals>,
}

pub fn status() -> Status {
    let Some(server) = started() else { return Status::default() };
    let (pool, spaces, buffer_size) =
        (server.arena.pool, || server.arena.spaces(), server.arena.capacities.buffer_size());
    let declined = Decline::ALL.map(|decline| (decline, pool.declined[decline as usize].load(Relaxed)));
    let still_holds = |decline| decline != Decline::BufferFull || spaces().any(Space::is_full);
    let notes = declined
        .iter()
        .filter(|&&(decline, count)| count != 0 && still_holds(decline))
        .filter_map(|(decline, _)| decline.note());
    let is_reduced = (buffer_size < server.config.buffer_size).then(|| {
        format!("the JIT's buffer has {}K, less than tusk.jit_buffer_size: address space is short", buffer_size >> 10)
    });
    Status {
        compiled: pool.compiled.load(Relaxed),
        failed: declined.iter().map(|(_, count)| count).sum(),
        side_exits: pool.side_exits.load(Relaxed),
        native_entries: pool.native_entries.load(Relaxed),
        code_bytes: spaces().map(|space| (space.used(Area::Hot) + space.used(Area::Cold)) as u64).sum(),
        buffer_size: buffer_size as u64,
        buffer_used: spaces().map(|space| space.all_used() as u64).sum(),
        buffer_fill: spaces().map(Space::fill).fold(0.0, f64::max),
        time_ns: pool.time_ns.load(Relaxed),
        longest_ns: pool.longest_ns.load(Relaxed),
        failures: declined.map(|(decline, count)| (decline.name(), count)).into(),
        notes: notes.map(str::to_owned).chain(is_reduced).collect(),
        counts: server.counts.as_ref().map(Counts::totals),
    }
}
