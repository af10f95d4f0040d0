//! What was seen at one opline. Workers update it without a lock: it is evidence, and guards check it.

use crate::jit::types::Types;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicUsize, Ordering::Relaxed};

/// The values of an opline whose types are recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Op1,
    Op2,
    /// The operand of the `OP_DATA` that follows, or the key that a `foreach` finds.
    Data,
    /// The element or property that the opline finds; undefined where there is none.
    Found,
}

impl Port {
    pub const ALL: [Self; 4] = [Self::Op1, Self::Op2, Self::Data, Self::Found];
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Seen: u8 {
        const PACKED = 1;
        const HASHED = 1 << 1;
        /// An array that had to be copied before it was written.
        const SHARED = 1 << 2;
        /// A target that the site has no room for, or that its code may not name.
        const OTHER_TARGET = 1 << 3;
        /// An object that has its own way to find methods.
        const OWN_METHODS = 1 << 4;
    }
}

/// The types at a port. Those behind a reference count with the others.
#[derive(Clone, Copy)]
pub struct Observed {
    pub types: Types,
    pub direct: bool,
    pub by_reference: bool,
}

/// Marks that a value was seen outside a reference, in a bit that no value's type uses.
const DIRECT: Types = Types::WORD;
pub const MAX_TARGETS: usize = 6;
/// Counts stop here.
pub const WELL_KNOWN: u8 = 64;

/// The classes or functions that a site has met.
#[repr(C)]
pub struct Targets {
    addresses: [AtomicUsize; MAX_TARGETS],
    counts: [AtomicU16; MAX_TARGETS],
}

impl Targets {
    /// Returns whether there was room.
    pub(super) fn note(&self, address: usize) -> bool {
        let claims =
            |slot: &AtomicUsize| slot.load(Relaxed) == 0 && slot.compare_exchange(0, address, Relaxed, Relaxed).is_ok();
        let index = self.addresses.iter().position(|slot| slot.load(Relaxed) == address || claims(slot));
        index
            .map(|index| self.counts[index].store(self.counts[index].load(Relaxed).saturating_add(1), Relaxed))
            .is_some()
    }

    /// With their counts, the most frequent first.
    pub(super) fn ranked(&self) -> Vec<(usize, u16)> {
        let pairs = self
            .addresses
            .iter()
            .zip(&self.counts)
            .map(|(address, count)| (address.load(Relaxed), count.load(Relaxed)));
        let mut ranked: Vec<_> = pairs.filter(|&(address, _)| address != 0).collect();
        ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        ranked
    }

    pub(super) fn count(&self) -> usize {
        self.addresses.iter().filter(|address| address.load(Relaxed) != 0).count()
    }
}

/// Valid when zeroed.
#[repr(C)]
pub struct Site {
    ports: [AtomicU16; Port::ALL.len()],
    /// The distance to its `Targets`, which were allocated after it.
    pub(super) targets: AtomicU32,
    count: AtomicU8,
    seen: AtomicU8,
    failures: AtomicU8,
    versions: AtomicU8,
}

fn increment(counter: &AtomicU8, limit: u8) {
    let count = counter.load(Relaxed);
    if count < limit {
        counter.store(count + 1, Relaxed);
    }
}

impl Site {
    /// How often it was recorded.
    pub fn count(&self) -> u8 {
        self.count.load(Relaxed)
    }

    pub(super) fn note_run(&self) {
        increment(&self.count, WELL_KNOWN);
    }

    pub fn observed(&self, port: Port) -> Option<Observed> {
        let all = Types::from_bits_retain(self.ports[port as usize].load(Relaxed));
        let types = all - DIRECT - Types::REFERENCE;
        (!all.is_empty()).then_some(Observed {
            types,
            direct: all.contains(DIRECT),
            by_reference: all.contains(Types::REFERENCE),
        })
    }

    pub(super) fn note_type(&self, port: Port, types: Types, by_reference: bool) {
        let bits = (types | if by_reference { Types::REFERENCE } else { DIRECT }).bits();
        let port = &self.ports[port as usize];
        port.store(port.load(Relaxed) | bits, Relaxed);
    }

    pub fn seen(&self) -> Seen {
        Seen::from_bits_retain(self.seen.load(Relaxed))
    }

    pub(super) fn note(&self, seen: Seen) {
        self.seen.store((self.seen() | seen).bits(), Relaxed);
    }

    /// Exits that the recorded types do not explain.
    pub fn failures(&self) -> u8 {
        self.failures.load(Relaxed)
    }

    pub fn note_failure(&self) {
        increment(&self.failures, u8::MAX);
    }

    /// How often the region that starts here was compiled.
    pub fn versions(&self) -> u8 {
        self.versions.load(Relaxed)
    }

    pub fn note_version(&self) {
        increment(&self.versions, u8::MAX);
    }

    /// Grows whenever something new is seen.
    pub(super) fn knowledge(&self) -> u16 {
        let types: u32 = self.ports.iter().map(|port| port.load(Relaxed).count_ones()).sum();
        (types + self.seen().bits().count_ones()) as u16 + u16::from(self.count() != 0)
    }
}
