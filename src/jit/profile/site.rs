//! What was seen at one opline. Workers update it without a lock: it is evidence, and guards check it.

use crate::ffi::{Callable, Class, Op, census, sys};
use crate::jit::types::Types;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU16, AtomicUsize};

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
        /// A class that had yet to be loaded.
        const UNLOADED = 1 << 5;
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

/// The classes, functions or lengths that a site has met. Valid when zeroed.
#[repr(C)]
pub struct Targets {
    addresses: [AtomicUsize; MAX_TARGETS],
    counts: [AtomicU16; MAX_TARGETS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noted {
    First,
    Again,
    NoRoom,
}

/// What an opline's targets are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Class,
    Function,
    /// That of a list which is spread, and one.
    Length,
}

impl TargetKind {
    pub fn of(op: Op) -> Self {
        match op.opcode() {
            sys::ZEND_DO_FCALL | sys::ZEND_DO_FCALL_BY_NAME | sys::ZEND_DO_UCALL | sys::ZEND_DO_ICALL => Self::Function,
            sys::ZEND_SEND_UNPACK | sys::ZEND_SEND_ARRAY | sys::ZEND_ADD_ARRAY_UNPACK => Self::Length,
            _ => Self::Class,
        }
    }
}

impl Targets {
    /// The target lasts as long as the site.
    pub fn note(&self, address: usize) -> Noted {
        let claims =
            |slot: &AtomicUsize| slot.load(Relaxed) == 0 && slot.compare_exchange(0, address, Relaxed, Relaxed).is_ok();
        let index = self.addresses.iter().position(|slot| slot.load(Relaxed) == address || claims(slot));
        let Some(count) = index.map(|index| &self.counts[index]) else { return Noted::NoRoom };
        let earlier = count.load(Relaxed);
        count.store(earlier.saturating_add(1), Relaxed);
        if earlier == 0 { Noted::First } else { Noted::Again }
    }

    /// With their counts, the most frequent first.
    fn ranked(&self) -> Vec<(usize, u16)> {
        let pairs = self
            .addresses
            .iter()
            .zip(&self.counts)
            .map(|(address, count)| (address.load(Relaxed), count.load(Relaxed)));
        let mut ranked: Vec<_> = pairs.filter(|&(address, _)| address != 0).collect();
        ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        ranked
    }

    fn count(&self) -> usize {
        self.addresses.iter().filter(|address| address.load(Relaxed) != 0).count()
    }
}

/// Valid when zeroed.
#[repr(C)]
pub struct Site {
    ports: [AtomicU16; Port::ALL.len()],
    /// The distance to its `Targets`.
    targets: AtomicI32,
    count: AtomicU8,
    seen: AtomicU8,
    failures: AtomicU8,
    versions: AtomicU8,
}

fn port_bits(types: Types, by_reference: bool) -> u16 {
    (types | if by_reference { Types::REFERENCE } else { DIRECT }).bits()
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

    /// Whether it is worth recording again when native code leaves for it.
    pub fn is_new(&self) -> bool {
        self.count() < WELL_KNOWN / 4
    }

    pub fn note_run(&self) {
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

    #[inline]
    pub fn has_seen(&self, port: Port, types: Types, by_reference: bool) -> bool {
        port_bits(types, by_reference) & !self.ports[port as usize].load(Relaxed) == 0
    }

    pub fn note_type(&self, port: Port, types: Types, by_reference: bool) {
        let port = &self.ports[port as usize];
        port.store(port.load(Relaxed) | port_bits(types, by_reference), Relaxed);
    }

    pub fn seen(&self) -> Seen {
        Seen::from_bits_retain(self.seen.load(Relaxed))
    }

    pub fn note(&self, seen: Seen) {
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

    pub fn targets(&self) -> Option<&'static Targets> {
        let distance = self.targets.load(Acquire) as isize;
        // SAFETY: only `attach` stores a distance.
        (distance != 0).then(|| unsafe { &*(ptr::from_ref(self).addr().wrapping_add_signed(distance) as *const _) })
    }

    /// Gives the site room for its targets. `None` if that is too far away.
    pub fn attach(&self, targets: &'static Targets) -> Option<&'static Targets> {
        let distance = ptr::from_ref(targets).addr().wrapping_sub(ptr::from_ref(self).addr()) as isize;
        self.targets.store(distance.try_into().ok()?, Release);
        Some(targets)
    }

    /// The most frequent first. None where the opline's are of another kind.
    fn ranked(&self, op: Op, kind: TargetKind) -> impl Iterator<Item = usize> {
        let targets = self.targets().filter(|_| TargetKind::of(op) == kind).map(Targets::ranked).unwrap_or_default();
        // Another pool may have recorded a builtin that this one has freed.
        targets.into_iter().map(|(address, _)| address).filter(|&address| !census::is_changed(address))
    }

    pub fn classes(&self, op: Op) -> Vec<Class> {
        // SAFETY: an opline notes only classes that last as long as its record.
        self.ranked(op, TargetKind::Class).filter_map(|address| unsafe { Class::from_address(address) }).collect()
    }

    /// A closure stands for all that share its oplines.
    pub fn callees(&self, op: Op) -> Vec<Callable> {
        // SAFETY: an opline notes only functions that last as long as its record.
        self.ranked(op, TargetKind::Function).map(|address| unsafe { Callable::at(address) }).collect()
    }

    pub fn lengths(&self, op: Op) -> Vec<u32> {
        self.ranked(op, TargetKind::Length).map(|target| target as u32 - 1).collect()
    }

    /// Grows whenever something new is seen.
    pub fn digest(&self) -> u16 {
        let types: u32 = self.ports.iter().map(|port| port.load(Relaxed).count_ones()).sum();
        let targets = self.targets().map_or(0, Targets::count) as u16;
        (types + self.seen().bits().count_ones()) as u16 + u16::from(self.count() != 0) + targets
    }
}
