//! Every operation on intervals, against PHP's arithmetic on their members.

use super::{Checked, Interval};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn integer() -> impl Strategy<Value = i64> {
    let near = |center: i64| (-3..=3i64).prop_map(move |step| center.saturating_add(step));
    let powers = (0..63u32, any::<bool>(), -1..=1i64)
        .prop_map(|(bit, negate, step)| (if negate { -1 } else { 1 } << bit) + step);
    prop_oneof![near(0), near(64), near(i64::MIN), near(i64::MAX), -100..100i64, powers, any::<i64>()]
}

/// An interval and one of its members, which is often a bound.
fn member() -> impl Strategy<Value = (Interval, i64)> {
    (prop::array::uniform3(integer()), 0..3usize, prop::bool::weighted(0.15)).prop_map(
        |(mut points, pick, is_single)| {
            points.sort_unstable();
            (
                if is_single { Interval::exactly(points[pick]) } else { Interval { min: points[0], max: points[2] } },
                points[pick],
            )
        },
    )
}

fn covers(checked: Checked, result: Option<i64>) -> bool {
    result.map_or(checked.may_overflow, |result| checked.range.contains(result))
}

fn keeps(part: Option<Interval>, member: i64) -> bool {
    part.is_some_and(|part| part.contains(member))
}

proptest! {
    #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arithmetic_covers_results_and_overflows((left, a) in member(), (right, b) in member()) {
        prop_assert!(covers(left.add(right), a.checked_add(b)));
        prop_assert!(covers(left.subtract(right), a.checked_sub(b)));
        prop_assert!(covers(left.multiply(right), a.checked_mul(b)));
        prop_assert!(b == 0 || left.remainder(right).contains(a.wrapping_rem(b)));
    }

    #[test]
    fn single_values_overflow_only_when_they_do(a in integer(), b in integer()) {
        let (left, right) = (Interval::exactly(a), Interval::exactly(b));
        prop_assert_eq!(left.add(right).may_overflow, a.checked_add(b).is_none());
        prop_assert_eq!(left.subtract(right).may_overflow, a.checked_sub(b).is_none());
        prop_assert_eq!(left.multiply(right).may_overflow, a.checked_mul(b).is_none());
    }

    #[test]
    fn bit_operations_cover_results((left, a) in member(), (right, b) in member()) {
        prop_assert!(left.and(right).contains(a & b));
        prop_assert!(left.same_width(right).contains(a | b));
        prop_assert!(left.same_width(right).contains(a ^ b));
        prop_assert!(left.not().contains(!a));
        if b >= 0 {
            let shifted_left = if b > 63 { 0 } else { a << b };
            prop_assert!(left.shift_left(right).contains(shifted_left));
            prop_assert!(left.shift_right(right).contains(a >> b.min(63)));
        }
    }

    #[test]
    fn comparisons_keep_the_members_that_pass((left, a) in member(), (right, b) in member()) {
        prop_assert!(a >= b || keeps(left.below(right, false), a));
        prop_assert!(a > b || keeps(left.below(right, true), a));
        prop_assert!(a <= b || keeps(left.above(right, false), a));
        prop_assert!(a < b || keeps(left.above(right, true), a));
        prop_assert!(a == b || keeps(left.unequal(right), a));
        prop_assert!(a != b || keeps(left.intersection(right), a));
    }

    #[test]
    fn widening_covers_both((left, a) in member(), (right, b) in member()) {
        let widened = left.widened(left.union(right));
        prop_assert!(widened.contains(a) && widened.contains(b));
    }
}
