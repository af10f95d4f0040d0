//! `tusk.jit_fail_guards`: leaves at guards that hold, so that tests reach every exit's snapshot.

use super::Builder;
use super::emit::check;
use crate::jit::ir::{Heap, IntOp, Op, Relation, SnapshotId, Width};
use crate::jit::jit;
use std::sync::atomic::AtomicU64;

/// The state of a linear congruential generator, which native code steps.
static DICE: AtomicU64 = AtomicU64::new(0);
const MULTIPLIER: i64 = 6_364_136_223_846_793_005;

impl Builder<'_> {
    /// Call just before the guard whose snapshot it is.
    pub fn fail_at_random(&mut self, snapshot: SnapshotId) {
        let Some(limit) = u64::MAX.checked_div(jit().config.fail_guards.into()) else { return };
        let dice = self.address(DICE.as_ptr().expose_provenance());
        let old = self.load(Width::Word, dice, 0, Heap::VOLATILE);
        let scaled = self.compute(IntOp::Mul, old, MULTIPLIER);
        let new = self.compute(IntOp::Add, scaled, 1);
        self.store(Width::Word, dice, 0, Heap::VOLATILE, new);
        let passes = check(Relation::Below, self.int(limit as i64), new);
        let guard = self.graph.append(self.block, Op::Guard(passes.cond.into()), &[passes.left, passes.right]);
        self.graph.insts[guard].snapshot = Some(snapshot);
    }
}
