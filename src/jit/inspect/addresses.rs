//! Whose code an instruction is, for the report's samples. A signal handler asks.

use super::facts::key_of;
use crate::jit::compiler::Code;
use crate::jit::compiler::log::Log;
use crate::jit::compiler::plan::Plan;
use crate::jit::profile::Topic;
use crate::jit::runtime::state::{residence_of, space, started};
use std::sync::atomic::Ordering::Relaxed;

/// Whether an instruction is in a region, or in a routine that regions share.
pub fn is_native(address: usize) -> bool {
    let is_in_region =
        || residence_of(address).is_some_and(|residence| !space(residence).stubs().span().contains(&address));
    started().is_some_and(|server| server.arena.routines.contains(&address) || is_in_region())
}

/// The fingerprint of the function that a native instruction was inlined from.
pub fn inlined_at(address: usize) -> Option<u64> {
    let mut notes = space(residence_of(address)?).header.inlined_code.iter();
    let note = notes.find(|note| key_of(address).wrapping_sub(note.topic().key) < note.topic().opline)?;
    Some(u64::from(note.count.load(Relaxed)) << u32::BITS | u64::from(note.detail.load(Relaxed)))
}

/// A note for each stretch of hot code: its start and length are the topic, and it holds the fingerprint.
pub(super) fn note_inlined(plan: &Plan, log: &Log, code: &Code) {
    let space = space(plan.record.residence());
    let mut starts: Vec<_> = (code.hot_starts().into_iter())
        .map(|(address, value)| (address, log.origin(value).map_or(plan.function, |origin| origin.function)))
        .collect();
    starts.dedup_by_key(|start| start.1.opcodes_address());
    starts.push((code.hot_address + code.instruction_bytes, plan.function));
    for &[(start, function), (end, _)] in starts.array_windows() {
        let topic = Topic { kind: 0, opline: (end - start) as u32, key: key_of(start) };
        if function.opcodes_address() != plan.function.opcodes_address()
            && let Some(note) = space.add_note(|header| &header.inlined_code, topic, "")
        {
            let fingerprint = function.fingerprint();
            note.count.store((fingerprint >> u32::BITS) as u32, Relaxed);
            note.detail.store(fingerprint as u32, Relaxed);
        }
    }
}

impl Code {
    /// Where each IR instruction starts in the hot section, in order.
    pub(super) fn hot_starts(&self) -> Vec<(usize, crate::jit::ir::Value)> {
        let hot = self.hot_address..self.hot_address + self.instruction_bytes;
        self.starts.iter().copied().filter(|start| hot.contains(&start.0)).collect()
    }
}
