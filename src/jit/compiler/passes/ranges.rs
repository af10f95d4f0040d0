//! Intervals of integers, which let value numbering drop overflow and bounds checks.

use crate::jit::ir::{Cond, IntOp, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ALL: Self = Self::new(i64::MIN, i64::MAX);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The results of an operation; `None` where it may overflow.
    pub fn apply(self, op: IntOp, other: Self) -> Option<Self> {
        let corners = || {
            let pairs =
                [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
            let mut results =
                pairs.into_iter().map(|(left, right)| op.checked(left, right).map(|it| Self::new(it, it)));
            results.try_fold(Self::new(i64::MAX, i64::MIN), |all, next| Some(all.join(next?)))
        };
        match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul => corners(),
            IntOp::Sar if other.low >= 0 && other.high < i64::BITS.into() => corners(),
            IntOp::Div if other.low > 0 => corners(),
            IntOp::Mod if other.low > 0 => {
                Some(Self::new(if self.low < 0 { 1 - other.high.max(1) } else { 0 }, other.high.max(1) - 1))
            }
            IntOp::And if other.low >= 0 => Some(Self::new(0, other.high)),
            IntOp::And if self.low >= 0 => Some(Self::new(0, self.high)),
            _ => Some(Self::ALL),
        }
    }

    /// Whether the condition holds for all pairs of members, or for none.
    pub fn decide(self, cond: Cond, other: Self) -> Option<bool> {
        let relation_holds = match cond.relation {
            Relation::Equal if self.high < other.low || other.high < self.low => false,
            Relation::Below if self.low < 0 || other.low < 0 => return None,
            Relation::Less | Relation::Below if self.high < other.low => true,
            Relation::Less | Relation::Below if self.low >= other.high => false,
            Relation::Overflows(op) => self.apply(op, other).map(|_| false)?,
            _ => return None,
        };
        Some(relation_holds == cond.holds)
    }

    /// What is left of the two ranges where the condition holds.
    pub fn assume(self, cond: Cond, other: Self) -> (Self, Self) {
        let less = |floor| {
            (Self::new(floor, other.high.saturating_sub(1)), Self::new(self.low.max(floor).saturating_add(1), i64::MAX))
        };
        let (left, right) = match (cond.relation, cond.holds) {
            (Relation::Equal, true) => (other, self),
            (Relation::Less, true) => less(i64::MIN),
            (Relation::Below, true) if other.low >= 0 => less(0),
            (Relation::Less, false) => (Self::new(other.low, i64::MAX), Self::new(i64::MIN, self.high)),
            _ => (Self::ALL, Self::ALL),
        };
        (self.meet(left), other.meet(right))
    }
}
