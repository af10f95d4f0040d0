//! Integer operations that take more than one choice of instruction, and the flags that they leave.

use super::constants::{Addend, in_register, is_mask, narrow_mask, offset, source};
use super::encoder::{Encoder, asm};
use super::links::{Field, Place};
use super::registers::{A, B, TEMPORARY, VALUE};
use crate::jit::compiler::machine::Location::{self, Constant};
use crate::jit::compiler::machine::{Register, Target, reciprocal};
use crate::jit::ir::IntOp;

/// The processor's own numbers for conditions; the lowest bit negates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Flag(u32);

impl Flag {
    pub const EQUAL: Self = Self(0x0);
    pub const BELOW: Self = Self(0x3);
    pub const NEGATIVE: Self = Self(0x4);
    pub const OVERFLOW: Self = Self(0x6);
    pub const ABOVE: Self = Self(0x8);
    pub const LESS: Self = Self(0xb);
    pub const GREATER: Self = Self(0xc);

    /// `b.cond`
    pub fn jump(self, a: &mut Encoder, target: Target) {
        a.link(0x5400_0000 | self.0, Field::Bits19, Place::Code(target));
    }

    /// `cset`
    pub fn set(self, a: &mut Encoder, to: Register) {
        a.word(0x9a9f_07e0 | (!self).0 << 12 | u32::from(to));
    }

    /// `csel`
    pub fn select(self, a: &mut Encoder, to: Register, if_set: Register, otherwise: Register) {
        a.word(0x9a80_0000 | u32::from(otherwise) << 16 | self.0 << 12 | u32::from(if_set) << 5 | u32::from(to));
    }
}

impl std::ops::Not for Flag {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// The left operand in a register, and on the right any constant that can be there.
fn ordered(a: &mut Encoder, op: IntOp, left: Location, right: Location) -> (Register, Location) {
    let (left, right) = if op.commutes() && matches!(left, Constant(_)) { (right, left) } else { (left, right) };
    (in_register(a, left, VALUE), right)
}

/// `to = left op right`. Division clobbers `A` and `B`, and the flags.
pub fn binary(a: &mut Encoder, op: IntOp, to: Register, left: Location, right: Location) {
    let (left, right) = ordered(a, op, left, right);
    if let Constant(number) = right
        && with_constant(a, op, to, left, number)
    {
        return;
    }
    let right = source(a, right, TEMPORARY);
    match op {
        IntOp::Add => asm!(a; add X(to), X(left), X(right)),
        IntOp::Sub => asm!(a; sub X(to), X(left), X(right)),
        IntOp::Mul => asm!(a; mul X(to), X(left), X(right)),
        IntOp::And => asm!(a; and X(to), X(left), X(right)),
        IntOp::Or => asm!(a; orr X(to), X(left), X(right)),
        IntOp::Xor => asm!(a; eor X(to), X(left), X(right)),
        IntOp::Shl => asm!(a; lsl X(to), X(left), X(right)),
        IntOp::Sar => asm!(a; asr X(to), X(left), X(right)),
        // It does not trap, but the IR has ruled out the divisors for which PHP throws or gives a float.
        IntOp::Div => asm!(a; sdiv X(to), X(left), X(right)),
        IntOp::Mod => asm!(a; sdiv X(A), X(left), X(right); msub X(to), X(A), X(right), X(left)),
    }
}

/// False, with nothing emitted, if the constant is best put in a register.
fn with_constant(a: &mut Encoder, op: IntOp, to: Register, left: Register, number: i64) -> bool {
    let is_power_of_two = |number: i64| number.count_ones() == 1;
    let (mask, count) = (number as u64, number as u32 % i64::BITS);
    match op {
        IntOp::Add if number.unsigned_abs() < 1 << 24 => offset(a, to, left, number),
        IntOp::Sub if number.unsigned_abs() < 1 << 24 => offset(a, to, left, -number),
        IntOp::And if is_mask(number) => asm!(a; and XSP(to), X(left), mask),
        IntOp::And if narrow_mask(number).is_some() => asm!(a; and WSP(to), W(left), mask as u32),
        IntOp::Or if is_mask(number) => asm!(a; orr XSP(to), X(left), mask),
        IntOp::Xor if is_mask(number) => asm!(a; eor XSP(to), X(left), mask),
        IntOp::Xor if number == -1 => asm!(a; mvn X(to), X(left)),
        IntOp::Shl => asm!(a; lsl X(to), X(left), count),
        IntOp::Sar => asm!(a; asr X(to), X(left), count),
        IntOp::Mul if is_power_of_two(number) => asm!(a; lsl X(to), X(left), number.trailing_zeros()),
        IntOp::Mul if is_power_of_two(number.wrapping_sub(1)) => {
            asm!(a; add X(to), X(left), X(left), lsl number.wrapping_sub(1).trailing_zeros())
        }
        // The remainder of the magnitude, with the dividend's sign.
        IntOp::Mod if number >= 2 && is_power_of_two(number) => asm!(a
            ; negs X(A), X(left)
            ; and XSP(to), X(left), mask - 1
            ; and XSP(A), X(A), mask - 1
            ; csneg X(to), X(to), X(A), mi
        ),
        // A negative dividend is rounded up.
        IntOp::Div if number >= 2 && is_power_of_two(number) => asm!(a
            ; asr X(A), X(left), 63
            ; add X(A), X(left), X(A), lsr i64::BITS - number.trailing_zeros()
            ; asr X(to), X(A), number.trailing_zeros()
        ),
        IntOp::Div | IntOp::Mod if number >= 2 => {
            let (multiplier, shift) = reciprocal(number);
            let (multiplier, quotient) = (source(a, Constant(multiplier), B), if op == IntOp::Div { to } else { A });
            asm!(a
                ; smulh X(A), X(left), X(multiplier)
                ; add X(A), X(A), X(left)
                ; asr X(A), X(A), shift as u32
                ; add X(quotient), X(A), X(left), lsr 63
            );
            if op == IntOp::Mod {
                let divisor = source(a, Constant(number), B);
                asm!(a; msub X(to), X(A), X(divisor), X(left));
            }
        }
        _ => return false,
    }
    true
}

/// `to = left op right`. Returns the flag that is set if that overflowed. Clobbers `B`.
pub fn with_overflow(a: &mut Encoder, op: IntOp, to: Register, left: Location, right: Location) -> Flag {
    let (left, right) = ordered(a, op, left, right);
    let addend = if let Constant(number) = right { Addend::of(number) } else { None };
    match (op, addend) {
        (IntOp::Mul, _) if right == Constant(2) => asm!(a; adds X(to), X(left), X(left)),
        // PHP compiles `-$x` to this.
        (IntOp::Mul, _) if right == Constant(-1) => asm!(a; negs X(to), X(left)),
        (IntOp::Mul, _) => {
            let right = source(a, right, TEMPORARY);
            // It fits if the upper word only repeats the sign of the lower.
            asm!(a; smulh X(B), X(left), X(right); mul X(to), X(left), X(right); cmp X(B), X(to), asr 63);
            return !Flag::EQUAL;
        }
        (_, Some(Addend { is_negative, bits, shift })) if is_negative == (op == IntOp::Sub) => {
            asm!(a; adds X(to), XSP(left), bits, lsl shift)
        }
        (_, Some(Addend { bits, shift, .. })) => asm!(a; subs X(to), XSP(left), bits, lsl shift),
        (_, None) => match (op, source(a, right, TEMPORARY)) {
            (IntOp::Add, right) => asm!(a; adds X(to), X(left), X(right)),
            (_, right) => asm!(a; subs X(to), X(left), X(right)),
        },
    }
    Flag::OVERFLOW
}
