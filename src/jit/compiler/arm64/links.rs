//! Instructions that name a place by its distance, and the islands that extend their reach.
//!
//! A test of a bit reaches 32 KB, another conditional branch 1 MB and a plain one 128 MB, while cold code and the shared
//! routines may lie anywhere in the arena. What does not reach goes by an island, at the end of its section or, in a
//! very long one, in the middle. Islands also hold the constants that are loaded from memory.

use super::registers::TEMPORARY;
use crate::jit::compiler::machine::{Buffer, LARGEST_REGION, Target};
use dynasmrt::{DynasmApi, dynasm};
use rustc_hash::FxHashMap;

pub const INSTRUCTION_SIZE: usize = 4;
pub const JUMP: u32 = 0x1400_0000;
pub const CALL: u32 = 0x9400_0000;
pub const ADR: u32 = 0x1000_0000;
pub const ADRP: u32 = 0x9000_0000;
/// `adrp` counts in these, whatever the system's page size.
pub const PAGE: usize = 1 << 12;
/// An entry of an island takes at most three instructions.
const LARGEST_ENTRY: usize = 3 * INSTRUCTION_SIZE;
/// No more than this is emitted between two calls of `make_room`.
const SLACK: usize = 256;

/// Which bits of an instruction hold the distance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// `tbz` and `tbnz`.
    Bits14,
    /// `b.cond`, `cbz`, `cbnz`, and loads of literals.
    Bits19,
    /// `b` and `bl`.
    Bits26,
    /// An `adrp`, and the `add` after it.
    PageAndOffset,
}

impl Field {
    /// In bytes, either way.
    pub const fn reach(self) -> usize {
        match self {
            Self::Bits14 => 32 << 10,
            Self::Bits19 => 1 << 20,
            Self::Bits26 => 128 << 20,
            Self::PageAndOffset => (4 << 30) - PAGE,
        }
    }

    fn is_short(self) -> bool {
        matches!(self, Self::Bits14 | Self::Bits19)
    }
}

/// The bits of an `adr` for a distance in bytes, or of an `adrp` for one in pages.
pub fn split_distance(distance: isize) -> u32 {
    (distance as u32 & 3) << 29 | (distance as u32 >> 2 & 0x7_ffff) << 5
}

pub fn pages_between(from: usize, to: usize) -> isize {
    (to / PAGE) as isize - (from / PAGE) as isize
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Code(Target),
    Literal(i64),
}

/// An instruction that waits for its distance.
struct Link {
    /// Where it is in the buffer, and where it will be in memory.
    index: usize,
    address: usize,
    field: Field,
    place: Place,
}

impl Link {
    /// False if the address is out of its reach.
    fn point_at(&self, code: &mut Buffer, to: usize) -> bool {
        let mut fill = |index: usize, bits: u32| {
            let word = code.ops[index..].first_chunk_mut().expect("the instruction is written");
            *word = (u32::from_le_bytes(*word) | bits).to_le_bytes();
        };
        let words = (to.wrapping_sub(self.address) / INSTRUCTION_SIZE) as u32;
        match self.field {
            field if to.abs_diff(self.address) >= field.reach() => return false,
            Field::Bits14 => fill(self.index, (words & 0x3fff) << 5),
            Field::Bits19 => fill(self.index, (words & 0x7_ffff) << 5),
            Field::Bits26 => fill(self.index, words & 0x3ff_ffff),
            Field::PageAndOffset => {
                fill(self.index, split_distance(pages_between(self.address, to)));
                fill(self.index + INSTRUCTION_SIZE, ((to % PAGE) as u32) << 10);
            }
        }
        true
    }

    fn resolve(&self, code: &mut Buffer) -> bool {
        let Place::Code(target) = self.place else { return false };
        code.address_of(target).is_some_and(|address| self.point_at(code, address))
    }

    /// The index in the buffer before which its island must end.
    fn deadline(&self) -> usize {
        if self.field.is_short() { self.index + self.field.reach() } else { usize::MAX }
    }
}

pub struct Links {
    waiting: Vec<Link>,
    /// The earliest of theirs.
    deadline: usize,
}

impl Links {
    pub fn new() -> Self {
        Self { waiting: Vec::new(), deadline: usize::MAX }
    }

    /// `instruction` has zeros in its field. A `Bits26` names a label, or an address within its reach.
    pub fn emit(&mut self, code: &mut Buffer, instruction: u32, field: Field, place: Place) {
        let link = Link { index: code.ops.len(), address: code.here(), field, place };
        code.push_u32(instruction);
        self.add(code, link);
    }

    fn add(&mut self, code: &mut Buffer, link: Link) {
        if !link.resolve(code) {
            self.deadline = self.deadline.min(link.deadline());
            self.waiting.push(link);
        }
    }

    /// To anywhere in the arena. A label that is not bound yet is taken to be near, unless `unbound_is_far`.
    pub fn jump(&mut self, code: &mut Buffer, target: Target, unbound_is_far: bool) {
        let is_far = |address: usize| address.abs_diff(code.here()) >= Field::Bits26.reach();
        if !code.address_of(target).map_or(unbound_is_far, is_far) {
            return self.emit(code, JUMP, Field::Bits26, Place::Code(target));
        }
        let (index, address) = (code.ops.len(), code.here());
        code.push_u32(ADRP | u32::from(TEMPORARY));
        dynasm!(code; .arch aarch64; add XSP(TEMPORARY), XSP(TEMPORARY), 0; br X(TEMPORARY));
        self.add(code, Link { index, address, field: Field::PageAndOffset, place: Place::Code(target) });
    }

    #[inline]
    fn is_due_within(&self, code: &Buffer, bytes: usize) -> bool {
        code.ops.len() + self.waiting.len() * LARGEST_ENTRY + bytes > self.deadline
    }

    /// Call before each instruction, or group of a few. May put an island here, which the code jumps over.
    #[inline]
    pub fn make_room(&mut self, code: &mut Buffer, extra_bytes: usize) {
        if self.is_due_within(code, SLACK + extra_bytes) {
            self.interrupt(code);
        }
    }

    #[cold]
    fn interrupt(&mut self, code: &mut Buffer) {
        self.waiting.retain(|link| !link.resolve(code));
        self.deadline = self.waiting.iter().map(Link::deadline).min().unwrap_or(usize::MAX);
        if self.is_due_within(code, 16 * SLACK) {
            let beyond = code.label();
            self.jump(code, beyond, false);
            self.write_island(code, false);
            code.bind(beyond);
        }
    }

    /// No code runs on into it. Afterwards only links that reach far are waiting.
    pub fn write_island(&mut self, code: &mut Buffer, unbound_is_far: bool) {
        let mut entries = FxHashMap::default();
        self.deadline = usize::MAX;
        for link in std::mem::take(&mut self.waiting) {
            if link.resolve(code) {
                continue;
            }
            if link.field.is_short() || link.field == Field::Bits26 && unbound_is_far {
                let entry = *entries.entry(link.place).or_insert_with(|| self.entry(code, link.place, unbound_is_far));
                assert!(link.point_at(code, entry), "an island is written in time");
            } else {
                self.waiting.push(link);
            }
        }
    }

    /// Returns its address.
    fn entry(&mut self, code: &mut Buffer, place: Place, unbound_is_far: bool) -> usize {
        if matches!(place, Place::Literal(_)) && !code.here().is_multiple_of(size_of::<i64>()) {
            code.push_u32(0);
        }
        let address = code.here();
        match place {
            Place::Code(target) => self.jump(code, target, unbound_is_far),
            Place::Literal(bits) => code.push_i64(bits),
        }
        address
    }

    /// Before the code goes on at `next`, where the labels that are not bound yet will be.
    pub fn end_section(&mut self, code: &mut Buffer, next: usize) {
        self.write_island(code, next.abs_diff(code.here()) >= Field::Bits26.reach() - 2 * LARGEST_REGION);
    }

    pub fn finish(mut self, code: &mut Buffer) {
        self.write_island(code, false);
        assert!(self.waiting.is_empty(), "every label is bound, and within the arena");
    }
}
