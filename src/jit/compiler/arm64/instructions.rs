//! Selects instructions for the IR's arithmetic. Each rounds as C does, so none is fused with another.

use super::arithmetic::{Flag, binary, with_overflow};
use super::conditions;
use super::constants::{copy, in_float_register, in_register, offset, source};
use super::encoder::asm;
use super::macro_assembler::Arm64;
use super::registers::{A, FLOAT_SCRATCH, SECOND_FLOAT_SCRATCH, TEMPORARY, VALUE, ZERO};
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::{Condition, Conversion, Instructions, Register, Target};
use crate::jit::ir::{FloatOp, IntOp, MathOp};

impl Instructions for Arm64 {
    fn int(&mut self, op: IntOp, to: Register, left: Location, right: Location) {
        binary(&mut self.0, op, to, left, right);
    }

    fn checked(&mut self, op: IntOp, to: Register, operands: [Location; 2], mut exit: Target, exit_reads_to: bool) {
        let (a, [left, right]) = (&mut self.0, operands);
        let (left, right) = if op.commutes() && right == Int(to) { (right, left) } else { (left, right) };
        let undoes = exit_reads_to && left == Int(to) && left != right && op != IntOp::Mul;
        if undoes {
            exit = a.out_of_line(move |a| {
                binary(a, if op == IntOp::Add { IntOp::Sub } else { IntOp::Add }, to, left, right);
                a.jump(exit);
            });
        }
        let work = if undoes || !exit_reads_to { to } else { A };
        with_overflow(a, op, work, left, right).jump(a, exit);
        copy(a, to, work);
    }

    fn float(&mut self, op: FloatOp, to: Register, left: Location, right: Location) {
        let a = &mut self.0;
        let (left, right) =
            (in_float_register(a, left, FLOAT_SCRATCH), in_float_register(a, right, SECOND_FLOAT_SCRATCH));
        match op {
            FloatOp::Add => asm!(a; fadd D(to), D(left), D(right)),
            FloatOp::Sub => asm!(a; fsub D(to), D(left), D(right)),
            FloatOp::Mul => asm!(a; fmul D(to), D(left), D(right)),
            FloatOp::Div => asm!(a; fdiv D(to), D(left), D(right)),
        }
    }

    fn math(&mut self, op: MathOp, to: Register, operand: Location) {
        let a = &mut self.0;
        let from = in_float_register(a, operand, FLOAT_SCRATCH);
        match op {
            MathOp::Sqrt => asm!(a; fsqrt D(to), D(from)),
            MathOp::Abs => asm!(a; fabs D(to), D(from)),
            MathOp::Floor => asm!(a; frintm D(to), D(from)),
            MathOp::Ceil => asm!(a; frintp D(to), D(from)),
        }
    }

    fn convert(&mut self, conversion: Conversion, to: Register, operand: Location) {
        const OVERFLOW_SET: u32 = 0b0001;
        let a = &mut self.0;
        let from = match conversion {
            Conversion::Truncate | Conversion::FloatBits => in_float_register(a, operand, FLOAT_SCRATCH),
            Conversion::IntToFloat | Conversion::FloatFromBits => source(a, operand, VALUE),
        };
        match conversion {
            Conversion::IntToFloat => asm!(a; scvtf D(to), X(from)),
            // The processor saturates, and gives zero for NAN. No float that fits becomes the largest integer.
            Conversion::Truncate => {
                asm!(a; fcvtzs X(to), D(from); fcmp D(from), D(from); ccmn X(to), 1, OVERFLOW_SET, vc);
                let unfit = source(a, Constant(i64::MIN), VALUE);
                Flag::OVERFLOW.select(a, to, unfit, to);
            }
            Conversion::FloatBits => asm!(a; fmov X(to), D(from)),
            Conversion::FloatFromBits => asm!(a; fmov D(to), X(from)),
        }
    }

    fn element(&mut self, shift: u8, to: Register, base: Location, index: Location) {
        let a = &mut self.0;
        let base = in_register(a, base, VALUE);
        match index {
            Constant(index) => offset(a, to, base, index << shift),
            _ => {
                let index = in_register(a, index, TEMPORARY);
                asm!(a; add X(to), X(base), X(index), lsl u32::from(shift));
            }
        }
    }

    fn test(&mut self, condition: Condition, to: Register) {
        conditions::test(&mut self.0, condition).set(&mut self.0, to);
    }

    fn select(&mut self, condition: Condition, to: Register, if_it_holds: Location, otherwise: Location) {
        let a = &mut self.0;
        let flag = conditions::test(a, condition);
        let if_it_holds = if if_it_holds == Constant(0) { ZERO } else { in_register(a, if_it_holds, VALUE) };
        let otherwise = source(a, otherwise, TEMPORARY);
        flag.select(a, to, if_it_holds, otherwise);
    }
}
