//! Where values are, and where jumps go.

use crate::jit::abi::NativeFrame;
use crate::jit::ir::{Cond, Relation, Width};

/// The processor's own number for a register of either bank.
pub type Register = u8;

/// Where a value is at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Int(Register),
    Float(Register),
    /// An index into the native frame's words.
    Spill(usize),
    /// A float by its bits.
    Constant(i64),
}

impl Location {
    pub fn address(address: usize) -> Self {
        Self::Constant(address as i64)
    }

    /// The constant, if it fits in 32 bits.
    #[inline]
    pub fn small(self) -> Option<i32> {
        if let Self::Constant(value) = self { value.try_into().ok() } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Label(usize),
    Address(usize),
}

#[derive(Clone, Copy, Debug)]
pub enum Memory {
    Based(Register, i32),
    /// A base, an index in bytes, and an offset.
    Indexed(Register, Register, i32),
    /// A base, and an index in steps of four bytes.
    Scaled(Register, Register),
    /// In the arena, or among the engine's globals, which the arena lies near.
    Near(Target),
}

impl Memory {
    pub fn at(address: usize) -> Self {
        Self::Near(Target::Address(address))
    }

    /// One of the words of the native frame that is in `base`.
    pub fn native_word(base: Register, index: usize) -> Self {
        Self::Based(base, NativeFrame::word(index))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Value(Location),
    Memory(Memory),
}

impl From<Location> for Operand {
    fn from(location: Location) -> Self {
        Self::Value(location)
    }
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

/// A comparison of the low `width` of two operands, of which at most one is in memory and none is spilled.
/// Narrower than a word, one of them is a constant.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub cond: Cond,
    pub width: Width,
    pub left: Operand,
    pub right: Operand,
}

impl Condition {
    #[inline]
    pub fn new(relation: Relation, width: Width, left: impl Into<Operand>, right: impl Into<Operand>) -> Self {
        Self { cond: relation.into(), width, left: left.into(), right: right.into() }
    }

    #[inline]
    pub fn equal(left: impl Into<Operand>, right: impl Into<Operand>) -> Self {
        Self::new(Relation::Equal, Width::Word, left, right)
    }

    /// As unsigned words.
    #[inline]
    pub fn below(left: impl Into<Operand>, right: impl Into<Operand>) -> Self {
        Self::new(Relation::Below, Width::Word, left, right)
    }

    #[inline]
    pub fn is(width: Width, left: impl Into<Operand>, number: u32) -> Self {
        Self::new(Relation::Equal, width, left, Location::Constant(number.into()))
    }

    #[inline]
    pub fn is_null(word: impl Into<Operand>) -> Self {
        Self::is(Width::Word, word, 0)
    }

    #[inline]
    pub fn has_any(width: Width, left: impl Into<Operand>, bits: u32) -> Self {
        Self::new(Relation::AnyBits, width, left, Location::Constant(bits.into()))
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self { cond: !self.cond, ..self }
    }
}
