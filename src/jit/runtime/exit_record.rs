//! Reads a snapshot as it is stored in the arena.

use crate::jit::abi::{ExitRecord, NativeFrame, Source, Stored};
use crate::jit::ir::Step;
use std::{ptr, slice};

impl ExitRecord {
    /// Its steps, with the values that their sources have now.
    pub fn steps<Session>(&self, native: &NativeFrame<Session>) -> impl Iterator<Item = Step<i64>> {
        // SAFETY: `write` put the steps after the record, and the pool after them.
        let steps: &[Step<Source>] =
            unsafe { slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.step_count) };
        let pool = steps.as_ptr_range().end.cast::<i64>();
        let read = move |source: Source| match source.decode() {
            Stored::Small(number) => number,
            Stored::Word(index) => native.words[index],
            // SAFETY: as above.
            Stored::Pooled(index) => unsafe { *pool.add(index) },
        };
        steps.iter().map(move |step| step.map(read))
    }
}
