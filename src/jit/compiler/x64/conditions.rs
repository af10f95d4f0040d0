//! Turns a condition into the processor's flags.

use super::arithmetic::in_place;
use super::encoder::{Encoder, Flag, asm, asm_memory, asm_short, scratch_beside};
use super::registers::{R11, RAX};
use crate::jit::compiler::machine::{Condition, Location, Memory, Operand, Register};
use crate::jit::ir::{Relation, Width};

/// Returns the flag that is set if the condition holds. Clobbers what `MacroAssembler::jump_if` may.
pub fn test(a: &mut Encoder, Condition { cond, width, left, right }: Condition) -> Flag {
    let relation = cond.relation;
    // The processor takes memory on the left, and a constant on the right.
    let is_swapped = matches!(relation, Relation::Equal | Relation::Less | Relation::Below | Relation::AnyBits)
        && matches!((left, right), (_, Operand::Memory(_)) | (Operand::Value(Location::Constant(_)), _));
    let width = if relation == Relation::HasType { Width::Byte } else { width };
    match if is_swapped { (right, left) } else { (left, right) } {
        (Operand::Memory(left), Operand::Value(right)) => test_memory(a, relation, width, left, right),
        (Operand::Value(left), Operand::Value(right)) => test_values(a, relation, width, left, right),
        _ => unreachable!("{relation:?} cannot take these operands from memory"),
    }
    let flag = match relation {
        Relation::Less if is_swapped => Flag::GREATER,
        Relation::Below if is_swapped => Flag::ABOVE,
        Relation::Less => Flag::LESS,
        Relation::Below | Relation::HasTypeIn => Flag::BELOW,
        Relation::AnyBits => !Flag::EQUAL,
        Relation::Overflows(_) => Flag::OVERFLOW,
        // With the operands exchanged, so that NAN makes both false.
        Relation::FloatLess => Flag::ABOVE,
        Relation::FloatAtMost => !Flag::BELOW,
        Relation::Equal | Relation::HasType | Relation::FloatEqual => Flag::EQUAL,
    };
    if cond.holds { flag } else { !flag }
}

/// A constant as an instruction of this width can hold it.
fn immediate(width: Width, value: Location) -> Option<i32> {
    match (width, value) {
        (Width::Byte | Width::Bits32, Location::Constant(number)) => Some(number as i32),
        _ => value.small(),
    }
}

fn test_values(a: &mut Encoder, relation: Relation, width: Width, left: Location, right: Location) {
    match relation {
        Relation::Equal | Relation::Less | Relation::Below | Relation::HasType | Relation::AnyBits => {
            let left = a.in_register(left, RAX);
            test_register(a, relation == Relation::AnyBits, width, left, right);
        }
        Relation::HasTypeIn => {
            let (tag, mask) = (a.in_register(left, RAX), a.in_register(right, R11));
            asm_short!(a; bt Rd(mask), Rd(tag));
        }
        Relation::Overflows(op) => {
            a.transfer(Location::Int(RAX), left);
            in_place(a, op, RAX, right);
        }
        Relation::FloatEqual | Relation::FloatLess | Relation::FloatAtMost => {
            let right = a.in_float_register(right);
            match left {
                Location::Float(left) => asm!(a; vucomisd Rx(right), Rx(left)),
                Location::Constant(bits) => asm_memory!(a; [vucomisd Rx(right), QWORD] a.float_constant(bits); []),
                _ => unreachable!("operands are in registers"),
            }
            if relation == Relation::FloatEqual {
                // NAN sets the zero flag too, and parity with it; the stack pointer is never zero.
                let is_ordered = a.skip_if(!Flag::PARITY);
                asm!(a; test rsp, rsp);
                a.land(is_ordered);
            }
        }
    }
}

fn test_register(a: &mut Encoder, is_mask: bool, width: Width, left: Register, right: Location) {
    match (is_mask, width, immediate(width, right)) {
        (true, Width::Byte, Some(mask)) | (true, _, Some(mask @ 0..=255)) => asm_short!(a; test Rb(left), mask as i8),
        (true, Width::Bits32, Some(mask)) | (true, _, Some(mask @ 0..)) => asm_short!(a; test Rd(left), mask),
        (true, _, Some(mask)) => asm!(a; test Rq(left), mask),
        (_, Width::Byte, Some(0)) => asm_short!(a; test Rb(left), Rb(left)),
        (_, Width::Byte, Some(number)) => asm_short!(a; cmp Rb(left), number as i8),
        (_, Width::Bits32, Some(0)) => asm_short!(a; test Rd(left), Rd(left)),
        (_, Width::Bits32, Some(number)) => asm_short!(a; cmp Rd(left), number),
        (_, _, Some(0)) => asm!(a; test Rq(left), Rq(left)),
        (_, _, Some(number)) => asm_short!(a; cmp Rq(left), number),
        (_, _, None) => match (is_mask, width, a.in_register(right, if left == R11 { RAX } else { R11 })) {
            (true, _, mask) => asm!(a; test Rq(left), Rq(mask)),
            (_, Width::Byte, right) => asm_short!(a; cmp Rb(left), Rb(right)),
            (_, _, right) => asm!(a; cmp Rq(left), Rq(right)),
        },
    }
}

fn test_memory(a: &mut Encoder, relation: Relation, width: Width, memory: Memory, right: Location) {
    let is_mask = relation == Relation::AnyBits;
    match (is_mask, width, immediate(width, right)) {
        (true, Width::Byte, Some(mask)) | (true, _, Some(mask @ 0..=127)) => {
            asm_memory!(a; [test BYTE] memory; [, mask as i8])
        }
        (true, Width::Bits32, Some(mask)) | (true, _, Some(mask @ 0..)) => {
            asm_memory!(a; [test DWORD] memory; [, mask])
        }
        (false, Width::Byte, Some(number)) => asm_memory!(a; [cmp BYTE] memory; [, number as i8]),
        (false, Width::Bits32, Some(number)) => asm_memory!(a; [cmp DWORD] memory; [, number]),
        (false, _, Some(number)) => asm_memory!(a; [cmp QWORD] memory; [, number]),
        _ => match (is_mask, width, a.in_register(right, scratch_beside(memory))) {
            (true, _, mask) => asm_memory!(a; [test] memory; [, Rq(mask)]),
            (_, Width::Byte, right) => asm_memory!(a; [cmp] memory; [, Rb(right)]),
            (_, _, right) => asm_memory!(a; [cmp] memory; [, Rq(right)]),
        },
    }
}
