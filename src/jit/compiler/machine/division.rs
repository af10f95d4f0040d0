//! Division by a constant as a multiplication.

/// For a divisor of at least 2, the multiplier (less 2^64) and the shift that divide by it, after Granlund and Montgomery.
pub fn reciprocal(divisor: i64) -> (i64, i8) {
    let bits = (divisor - 1).ilog2() + 1;
    (((1u128 << (i64::BITS - 1 + bits)) / divisor as u128 + 1) as i64, bits as i8 - 1)
}

#[cfg(test)]
mod tests {
    use super::reciprocal;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 20_000, ..Default::default() })]

        #[test]
        fn multiplying_by_the_reciprocal_divides(
            dividend in prop_oneof![any::<i64>(), -100..100i64, Just(i64::MIN), Just(i64::MAX)],
            divisor in prop_oneof![2..i64::MAX, 2..100i64, (1..63u32).prop_map(|bit| 1 << bit), Just(i64::MAX)],
        ) {
            let (multiplier, shift) = reciprocal(divisor);
            let high = ((i128::from(dividend) * i128::from(multiplier)) >> 64) as i64;
            prop_assert_eq!((high.wrapping_add(dividend) >> shift) + i64::from(dividend < 0), dividend / divisor);
        }
    }
}
