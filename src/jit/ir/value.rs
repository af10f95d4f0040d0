//! The indices of a graph.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

/// An instruction, and its result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    pub(super) const FIRST: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SnapshotId(u32);
entity_impl!(SnapshotId, "s");

pub type Args = SmallVec<[Value; 4]>;
