//! Selects instructions for the IR's arithmetic. Each clobbers `rax`, `r11`, `xmm15` and the flags.

use super::arithmetic::{divide, in_place};
use super::conditions;
use super::encoder::{Flag, asm, asm_memory, asm_short};
use super::macro_assembler::X64;
use super::registers::{R11, RAX};
use crate::jit::compiler::machine::{Condition, Conversion, Instructions, Location, Memory, Register, Target};
use crate::jit::ir::{FloatOp, IntOp, MathOp};

/// The operands in the order that takes the fewest moves.
fn ordered(op: IntOp, to: Register, left: Location, right: Location) -> (Location, Location) {
    let swaps = op.commutes() && (right == Location::Int(to) || matches!(left, Location::Constant(_)));
    if swaps { (right, left) } else { (left, right) }
}

impl Instructions for X64 {
    fn int(&mut self, op: IntOp, to: Register, left: Location, right: Location) {
        let (a, (left, right)) = (&mut self.0, ordered(op, to, left, right));
        match (op, left, right.small()) {
            (IntOp::Div | IntOp::Mod, ..) => divide(a, op, to, left, right),
            (IntOp::Add, Location::Int(base), Some(offset)) if base != to => a.address(to, Memory::Based(base, offset)),
            _ => {
                let work = if right == Location::Int(to) && left != right { RAX } else { to };
                a.transfer(Location::Int(work), left);
                in_place(a, op, work, right);
                a.copy(to, work);
            }
        }
    }

    fn checked(&mut self, op: IntOp, to: Register, operands: [Location; 2], mut exit: Target, exit_reads_to: bool) {
        let (a, (left, right)) = (&mut self.0, ordered(op, to, operands[0], operands[1]));
        let can_undo = left == Location::Int(to) && left != right && op != IntOp::Mul;
        let work = if can_undo || right != Location::Int(to) && !exit_reads_to { to } else { RAX };
        if can_undo {
            exit = a.out_of_line(move |a| {
                in_place(a, if op == IntOp::Add { IntOp::Sub } else { IntOp::Add }, to, right);
                a.jump(exit);
            });
        }
        if let (IntOp::Mul, Location::Int(left), Some(factor)) = (op, left, right.small()) {
            asm_short!(a; imul Rq(work), Rq(left), factor);
        } else {
            a.transfer(Location::Int(work), left);
            in_place(a, op, work, right);
        }
        a.jump_if(Flag::OVERFLOW, exit);
        a.copy(to, work);
    }

    fn float(&mut self, op: FloatOp, to: Register, left: Location, right: Location) {
        let a = &mut self.0;
        let left = a.in_float_register(left);
        macro_rules! apply {
            ($mnemonic:ident) => {
                match right {
                    Location::Float(right) => asm!(a; $mnemonic Rx(to), Rx(left), Rx(right)),
                    Location::Constant(bits) => asm_memory!(a; [$mnemonic Rx(to), Rx(left), QWORD] a.float_constant(bits); []),
                    _ => unreachable!("operands are in registers"),
                }
            };
        }
        match op {
            FloatOp::Add => apply!(vaddsd),
            FloatOp::Sub => apply!(vsubsd),
            FloatOp::Mul => apply!(vmulsd),
            FloatOp::Div => apply!(vdivsd),
        }
    }

    fn math(&mut self, op: MathOp, to: Register, operand: Location) {
        // Rounding modes, with the inexact exception suppressed.
        const DOWN: i8 = 0b1001;
        const UP: i8 = 0b1010;
        let a = &mut self.0;
        let from = a.in_float_register(operand);
        match op {
            MathOp::Sqrt => asm!(a; vsqrtsd Rx(to), Rx(from), Rx(from)),
            MathOp::Abs => asm!(a; vpsllq Rx(to), Rx(from), 1; vpsrlq Rx(to), Rx(to), 1),
            MathOp::Floor => asm!(a; vroundsd Rx(to), Rx(from), Rx(from), DOWN),
            MathOp::Ceil => asm!(a; vroundsd Rx(to), Rx(from), Rx(from), UP),
        }
    }

    fn convert(&mut self, conversion: Conversion, to: Register, operand: Location) {
        let a = &mut self.0;
        let from = match conversion {
            Conversion::Truncate | Conversion::FloatBits => a.in_float_register(operand),
            Conversion::IntToFloat | Conversion::FloatFromBits => a.in_register(operand, RAX),
        };
        match conversion {
            // Zeroing first keeps the conversion from waiting for the register's last writer.
            Conversion::IntToFloat => asm!(a; vxorps Rx(to), Rx(to), Rx(to); vcvtsi2sd Rx(to), Rx(to), Rq(from)),
            Conversion::Truncate => asm!(a; vcvttsd2si Rq(to), Rx(from)),
            Conversion::FloatBits => asm!(a; vmovq Rq(to), Rx(from)),
            Conversion::FloatFromBits => asm!(a; vmovq Rx(to), Rq(from)),
        }
    }

    fn element(&mut self, shift: u8, to: Register, base: Location, index: Location) {
        let a = &mut self.0;
        let base = a.in_register(base, R11);
        if let Some(offset) = index.small().and_then(|index| index.checked_mul(1 << shift)) {
            return a.address(to, Memory::Based(base, offset));
        }
        let index = a.in_register(index, RAX);
        match shift {
            0 => a.address(to, Memory::Indexed(base, index, 0)),
            3 => asm_short!(a; lea Rq(to), [Rq(base) + Rq(index) * 8]),
            4 => {
                a.address(RAX, Memory::Indexed(index, index, 0));
                asm_short!(a; lea Rq(to), [Rq(base) + rax * 8]);
            }
            _ => {
                asm_short!(a; imul rax, Rq(index), 1 << shift);
                a.address(to, Memory::Indexed(base, RAX, 0));
            }
        }
    }

    fn test(&mut self, condition: Condition, to: Register) {
        let a = &mut self.0;
        let flag = conditions::test(a, condition);
        a.set_if(flag);
        asm_short!(a; movzx Rd(to), al);
    }

    fn select(&mut self, condition: Condition, to: Register, if_it_holds: Location, otherwise: Location) {
        let a = &mut self.0;
        let flag = conditions::test(a, condition);
        a.transfer(Location::Int(RAX), otherwise);
        let if_it_holds = a.in_register(if_it_holds, R11);
        a.move_if(flag, if_it_holds);
        a.copy(to, RAX);
    }
}
