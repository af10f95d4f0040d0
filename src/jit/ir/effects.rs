//! What an instruction does besides giving its result.

use super::heap::Heap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// May be shared and, where unused, dropped. It writes nothing but caches of its own answer.
    Pure,
    /// May be shared, but must run.
    Check,
    Effect,
}

#[derive(Clone, Copy)]
pub struct Effects {
    pub reads: Heap,
    pub writes: Heap,
    pub kind: Kind,
}
