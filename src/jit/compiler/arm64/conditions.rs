//! Turns a condition into the processor's flags, or into a branch that needs none.

use super::arithmetic::{Flag, with_overflow};
use super::constants::{Addend, in_float_register, in_register, is_mask, narrow_mask, source};
use super::encoder::{Encoder, asm};
use super::links::{Field, Place};
use super::memory::{load, narrowed};
use super::registers::{A, FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH, STACK, TEMPORARY, VALUE};
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::{Condition, Operand, Register, Target};
use crate::jit::ir::{Cond, Relation, Width};

/// What is left to do to tell whether a relation holds.
enum Question {
    Flag(Flag),
    /// Of the low half, unless the width is a word's.
    IsZero(Width, Register),
    HasBit(Register, u32),
}

/// Returns the flag that is set if the condition holds. Clobbers what `MacroAssembler::jump_if` may.
pub fn test(a: &mut Encoder, condition: Condition) -> Flag {
    let condition = simplified(condition);
    let flag = match ask(a, condition) {
        Question::Flag(flag) => flag,
        Question::IsZero(width, register) => {
            compare(a, width, register, Constant(0));
            Flag::EQUAL
        }
        Question::HasBit(register, bit) => {
            asm!(a; tst X(register), 1 << bit);
            !Flag::EQUAL
        }
    };
    if condition.cond.holds { flag } else { !flag }
}

pub fn jump_if(a: &mut Encoder, condition: Condition, target: Target) {
    const CBZ: u32 = 0x3400_0000;
    const TBZ: u32 = 0x3600_0000;
    let condition = simplified(condition);
    let (holds, place) = (condition.cond.holds, Place::Code(target));
    let unless_zero = |is_wanted: bool| u32::from(is_wanted) << 24;
    match ask(a, condition) {
        Question::Flag(flag) => (if holds { flag } else { !flag }).jump(a, target),
        Question::IsZero(width, register) => {
            let wide = u32::from(width == Width::Word) << 31;
            a.link(CBZ | wide | unless_zero(!holds) | u32::from(register), Field::Bits19, place);
        }
        Question::HasBit(register, bit) => {
            let number = (bit / 32) << 31 | (bit % 32) << 19;
            a.link(TBZ | number | unless_zero(holds) | u32::from(register), Field::Bits14, place);
        }
    }
}

/// What is above zero is not zero, which a branch can tell by itself.
fn simplified(condition: Condition) -> Condition {
    let Condition { cond, left, .. } = condition;
    if cond.relation == Relation::Below && matches!(left, Operand::Value(Constant(0))) {
        return Condition { cond: Cond { relation: Relation::Equal, holds: !cond.holds }, ..condition };
    }
    condition
}

/// Of the relation, whether or not the condition negates it.
fn ask(a: &mut Encoder, Condition { cond, width, left, right }: Condition) -> Question {
    let width = if cond.relation == Relation::HasType { Width::Byte } else { width };
    let [left, right] = [left, right].map(|operand| match operand {
        Operand::Value(value) => narrowed(width, value),
        Operand::Memory(memory) => {
            load(a, width, VALUE, memory);
            Int(VALUE)
        }
    });
    // Only the right operand can be a constant.
    let is_swapped = matches!(left, Constant(_));
    let (first, second) = if is_swapped { (right, left) } else { (left, right) };
    match cond.relation {
        Relation::AnyBits => any_bits(a, first, second),
        Relation::Equal | Relation::HasType => equal(a, width, first, second),
        Relation::Less if right == Constant(0) => Question::HasBit(in_register(a, left, VALUE), i64::BITS - 1),
        Relation::Less | Relation::Below => {
            let first = extended(a, width, first);
            compare(a, width, first, second);
            Question::Flag(match (cond.relation, is_swapped) {
                (Relation::Less, false) => Flag::LESS,
                (Relation::Less, true) => Flag::GREATER,
                (_, false) => Flag::BELOW,
                (_, true) => Flag::ABOVE,
            })
        }
        Relation::HasTypeIn => {
            let (tag, mask) = (in_register(a, left, VALUE), source(a, right, TEMPORARY));
            asm!(a; lsr W(VALUE), W(mask), W(tag));
            Question::HasBit(VALUE, 0)
        }
        Relation::Overflows(op) => Question::Flag(with_overflow(a, op, A, left, right)),
        Relation::FloatEqual | Relation::FloatLess | Relation::FloatAtMost => {
            let left = in_float_register(a, left, FLOAT_SCRATCH);
            if right == Constant(0) {
                asm!(a; fcmp D(left), 0.0);
            } else {
                let right = in_float_register(a, right, SECOND_FLOAT_SCRATCH);
                asm!(a; fcmp D(left), D(right));
            }
            // NAN sets carry and overflow, so that none of these holds.
            Question::Flag(match cond.relation {
                Relation::FloatEqual => Flag::EQUAL,
                Relation::FloatLess => Flag::NEGATIVE,
                _ => !Flag::ABOVE,
            })
        }
    }
}

/// In a register whose low half has nothing beyond `width`. What was loaded into `VALUE` is like that already.
fn extended(a: &mut Encoder, width: Width, value: Location) -> Register {
    match value {
        Int(register) if width == Width::Byte && register != VALUE => {
            asm!(a; and WSP(VALUE), W(register), 0xff);
            VALUE
        }
        Int(register) => register,
        _ => in_register(a, value, VALUE),
    }
}

fn equal(a: &mut Encoder, width: Width, left: Location, right: Location) -> Question {
    let left = extended(a, width, left);
    if right == Constant(0) {
        return Question::IsZero(width, left);
    }
    compare(a, width, left, right);
    Question::Flag(Flag::EQUAL)
}

/// A narrow test has a constant mask, which has no bits beyond its width.
fn any_bits(a: &mut Encoder, left: Location, right: Location) -> Question {
    let left = in_register(a, left, VALUE);
    match right {
        Constant(mask) if mask.count_ones() == 1 => return Question::HasBit(left, mask.trailing_zeros()),
        Constant(mask) if is_mask(mask) => asm!(a; tst X(left), mask as u64),
        Constant(mask) if narrow_mask(mask).is_some() => asm!(a; tst W(left), mask as u32),
        // With its upper half set, it may take one instruction less.
        Constant(mask @ 0..=0xffff_ffff) => {
            let mask = source(a, Constant((mask as i32).into()), TEMPORARY);
            asm!(a; tst W(left), W(mask));
        }
        _ => {
            let mask = source(a, right, TEMPORARY);
            asm!(a; tst X(left), X(mask));
        }
    }
    Question::Flag(!Flag::EQUAL)
}

/// `left` is `extended`, and may be the stack pointer.
fn compare(a: &mut Encoder, width: Width, left: Register, right: Location) {
    let is_wide = width == Width::Word;
    let right = match right {
        Constant(number) if !is_wide => Constant((number as i32).into()),
        _ => right,
    };
    if let Constant(number) = right
        && let Some(Addend { is_negative, bits, shift }) = Addend::of(number)
    {
        return match (is_wide, is_negative) {
            (true, false) => asm!(a; cmp XSP(left), bits, lsl shift),
            (true, true) => asm!(a; cmn XSP(left), bits, lsl shift),
            (false, false) => asm!(a; cmp WSP(left), bits, lsl shift),
            (false, true) => asm!(a; cmn WSP(left), bits, lsl shift),
        };
    }
    let right = source(a, right, TEMPORARY);
    match width {
        Width::Byte => asm!(a; cmp WSP(left), W(right), uxtb),
        Width::Bits32 => asm!(a; cmp W(left), W(right)),
        _ if left == STACK => asm!(a; cmp XSP(left), X(right), uxtx),
        _ => asm!(a; cmp X(left), X(right)),
    }
}
