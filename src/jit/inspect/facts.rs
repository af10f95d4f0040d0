//! The few things that are always noted with a function's profile, because they cannot be worked out later.

use super::advice::{self, Advice};
use crate::jit::abi::ExitRecord;
use crate::jit::compiler::Code;
use crate::jit::compiler::log::{self, NotInlined};
use crate::jit::compiler::plan::Plan;
use crate::jit::config::Tier;
use crate::jit::decline::Decline;
use crate::jit::profile::{Note, Port, Record, Site, Topic};
use crate::jit::runtime::records;
use crate::jit::types::Types;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub enum Kind {
    /// At an entry. `count` is its compilations; of the latest, `detail` is the size and `code` its `Manner`.
    Compiled,
    /// At an entry. `code` is the `Decline`.
    Declined,
    /// At a call, keyed by the callee's oplines. `code` is 0 once it has been inlined, and before that 1 more than
    /// the latest `NotInlined`.
    Call,
    /// At the start of a function that has been inlined somewhere.
    Inlined,
    /// Keyed by the guard. `count` is how often it failed, `detail` the key of its region's entry, and `code` the `Advice`.
    Exit,
    /// Keyed by the port and the type. `detail` has the site's earlier digest above the port's earlier types.
    NewType,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Manner: u8 {
        const SPECULATES = 1;
        const THOROUGH = 1 << 1;
    }
}

impl Manner {
    pub fn of(plan: &Plan) -> Self {
        let mut manner = Self::empty();
        manner.set(Self::SPECULATES, plan.speculates);
        manner.set(Self::THOROUGH, plan.tier == Tier::Thorough);
        manner
    }

    pub fn mode(self) -> &'static str {
        if self.contains(Self::SPECULATES) { "tracing" } else { "function" }
    }

    pub fn tier(self) -> &'static str {
        if self.contains(Self::THOROUGH) { "thorough" } else { "quick" }
    }
}

/// Near enough to tell apart the addresses that one function's notes refer to.
pub fn key_of(address: usize) -> u32 {
    address as u32
}

pub fn of_kind(record: &Record, kind: Kind) -> impl Iterator<Item = &'static Note> + use<> {
    record.notes().filter(move |note| note.topic().kind == kind as u8)
}

/// The note, and whether it is new. `None` if there is no room.
fn note(
    record: &Record,
    kind: Kind,
    opline: u32,
    key: u32,
    text: impl FnOnce() -> String,
) -> Option<(&'static Note, bool)> {
    let topic = Topic { kind: kind as u8, opline, key };
    let add = || records::add_note(record, topic, &text()).map(|note| (note, true));
    record.notes_near(opline).find(topic).map(|note| (note, false)).or_else(add)
}

/// Returns how often the entry has now been compiled.
pub fn note_compilation(plan: &Plan, code: &Code) -> u32 {
    note(plan.record, Kind::Compiled, plan.entry, 0, String::new).map_or(1, |(note, _)| {
        note.detail.store((code.hot.len() + code.cold.len()) as u32, Relaxed);
        note.code.store(Manner::of(plan).bits(), Relaxed);
        note.count.fetch_add(1, Relaxed) + 1
    })
}

pub fn note_decline(record: &Record, entry: u32, decline: Decline) {
    note(record, Kind::Declined, entry, 0, String::new).inspect(|(note, _)| note.code.store(decline as u8, Relaxed));
}

pub fn note_call(call: &log::Call, tier: Tier) {
    let refusal = match call.refusal {
        Some(NotInlined::TooLarge) if tier == Tier::Quick => Some(NotInlined::TooLargeSoFar),
        refusal => refusal,
    };
    let key = key_of(call.callee.opcodes_address());
    let Some((noted, is_new)) = note(call.record, Kind::Call, call.opline, key, String::new) else { return };
    if is_new || noted.code.load(Relaxed) != 0 {
        noted.code.store(refusal.map_or(0, |refusal| refusal as u8 + 1), Relaxed);
        if let Some(callee) = call.refusal.is_none().then(|| records::of(call.callee)).flatten() {
            note(callee, Kind::Inlined, 0, 0, String::new);
        }
    }
}

/// A guard's reason is put into words at its first failure, while the values are there to be looked at.
pub fn note_exit(
    record: &Record,
    index: u32,
    exit: &ExitRecord,
    words: impl FnOnce() -> (String, Advice),
) -> Option<&'static Note> {
    let mut advice = Advice::Wait;
    let (note, is_new) = note(record, Kind::Exit, index, key_of(ptr::from_ref(exit).addr()), || {
        let reason;
        (reason, advice) = words();
        reason
    })?;
    if is_new {
        note.code.store(advice as u8, Relaxed);
        note.detail.store(key_of(exit.region.opline.load(Relaxed)), Relaxed);
    }
    // Without a lock: a count that workers raise together may fall a little short.
    note.count.store(note.count.load(Relaxed).saturating_add(1), Relaxed);
    Some(note)
}

/// By far the most common reason, so its notes have no text.
pub const NEVER_RAN: &str = "this code did not run when its function was recorded";

pub fn exit_reason(note: &Note) -> &str {
    Some(note.text()).filter(|text| !text.is_empty()).unwrap_or(NEVER_RAN)
}

pub fn exit_advice(note: &Note) -> &'static str {
    advice::text(note.code.load(Relaxed))
}

#[cold]
pub fn note_new_type(record: &Record, site: &Site, port: Port, types: Types) {
    let Some(index) = record.sites().element_offset(site) else { return };
    let earlier = site.observed(port).map_or(0, |seen| seen.types.bits());
    if let Some((note, true)) = note(record, Kind::NewType, index as u32, pair(port as u16, types.bits()), String::new)
    {
        note.detail.store(pair(site.digest(), earlier), Relaxed);
    }
}

fn pair(high: u16, low: u16) -> u32 {
    u32::from(high) << u16::BITS | u32::from(low)
}

/// The types that had been recorded at a port when its site had this digest.
pub fn types_then(record: &Record, index: u32, port: Port, digest: u16) -> Option<Types> {
    let is_here = |note: &&Note| {
        let Topic { kind, opline, key } = note.topic();
        (kind, opline, key >> u16::BITS) == (Kind::NewType as u8, index, port as u32)
    };
    let details = record.notes_near(index).iter().filter(is_here).map(|note| note.detail.load(Relaxed));
    let first_since = details.filter(|&detail| detail >= pair(digest, 0)).min();
    let now = || record.sites()[index as usize].observed(port).map(|seen| seen.types);
    first_since.map(|detail| Types::from_bits_retain(detail as u16)).or_else(now)
}
