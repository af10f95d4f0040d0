//! Integer operations that take more than one choice of instruction.

use super::encoder::{Encoder, Flag, asm};
use super::registers::{R11, RAX, RDX};
use crate::jit::compiler::machine::{Location, Register};
use crate::jit::ir::IntOp;

/// For a divisor of at least 2, the multiplier (less 2^64) and the shift that divide by it, after Granlund and Montgomery.
fn reciprocal(divisor: i64) -> (i64, i8) {
    let bits = (divisor - 1).ilog2() + 1;
    (((1u128 << (i64::BITS - 1 + bits)) / divisor as u128 + 1) as i64, bits as i8 - 1)
}

/// `to = to op right`, leaving the operation's flags. A wide constant goes through `r11`, or `rax` if that is `to`.
pub fn in_place(a: &mut Encoder, op: IntOp, to: Register, right: Location) {
    let scratch = if to == R11 { RAX } else { R11 };
    macro_rules! binary {
        ($mnemonic:ident) => {
            match right.small() {
                Some(value) => {
                    let start = a.code.ops.len();
                    asm!(a; $mnemonic Rq(to), value);
                    a.shorten_immediate(start);
                }
                None => {
                    let right = a.in_register(right, scratch);
                    asm!(a; $mnemonic Rq(to), Rq(right));
                }
            }
        };
    }
    match op {
        IntOp::Add => binary!(add),
        IntOp::Sub => binary!(sub),
        IntOp::And => binary!(and),
        IntOp::Or => binary!(or),
        IntOp::Xor => binary!(xor),
        IntOp::Mul => match right.small() {
            Some(value) => asm!(a; imul Rq(to), Rq(to), value),
            None => {
                let right = a.in_register(right, scratch);
                asm!(a; imul Rq(to), Rq(right));
            }
        },
        IntOp::Shl | IntOp::Sar => match (op, right) {
            (IntOp::Shl, Location::Constant(count)) => asm!(a; shl Rq(to), count as i8 & 63),
            (_, Location::Constant(count)) => asm!(a; sar Rq(to), count as i8 & 63),
            (IntOp::Shl, Location::Int(count)) => asm!(a; shlx Rq(to), Rq(to), Rq(count)),
            (_, Location::Int(count)) => asm!(a; sarx Rq(to), Rq(to), Rq(count)),
            _ => unreachable!("operands are in registers"),
        },
        IntOp::Div | IntOp::Mod => unreachable!("division has its own emitter"),
    }
}

/// Clobbers `rax`, `r11` and `xmm15`, in which it keeps `rdx` meanwhile.
pub fn divide(a: &mut Encoder, op: IntOp, to: Register, dividend: Location, divisor: Location) {
    if to != RDX {
        asm!(a; vmovq xmm15, rdx);
    }
    if let Location::Constant(divisor @ 2..) = divisor {
        let (multiplier, shift) = reciprocal(divisor);
        a.transfer(Location::Int(R11), dividend);
        a.constant(RAX, multiplier);
        asm!(a; imul r11; add rdx, r11; sar rdx, shift; mov rax, r11; shr rax, 63; add rax, rdx);
        if op == IntOp::Mod {
            a.constant(RDX, divisor.wrapping_neg());
            asm!(a; imul rax, rdx; add rax, r11);
        }
    } else {
        a.transfer(Location::Int(R11), divisor);
        a.transfer(Location::Int(RAX), dividend);
        // Dividing 32-bit numbers takes a fraction of the time.
        let done = a.label();
        let wide = a.out_of_line(move |a| {
            asm!(a; cqo; idiv r11);
            a.jump(done);
        });
        asm!(a; mov rdx, rax; or rdx, r11; shr rdx, 32);
        a.jump_if(!Flag::EQUAL, wide);
        asm!(a; div r11d);
        a.bind(done);
        if op == IntOp::Mod {
            a.copy(RAX, RDX);
        }
    }
    if to != RDX {
        asm!(a; vmovq rdx, xmm15);
    }
    a.copy(to, RAX);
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
