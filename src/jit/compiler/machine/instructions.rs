//! The IR's arithmetic, for which each processor selects its own instructions.

use super::assembler::MacroAssembler;
use super::operands::{Condition, Location, Register, Target};
use crate::jit::ir::{FloatOp, IntOp, MathOp};

/// As the `Op` of the same name.
#[derive(Clone, Copy)]
pub enum Conversion {
    IntToFloat,
    Truncate,
    FloatBits,
    FloatFromBits,
}

/// Each clobbers the scratch registers of both banks. Operands are registers or constants, and the result may share
/// a register with any of them.
pub trait Instructions: MacroAssembler {
    fn int(&mut self, op: IntOp, to: Register, left: Location, right: Location);
    /// Jumps to `exit` on overflow. `to` has its old value there if `exit_reads_to`.
    fn checked(&mut self, op: IntOp, to: Register, operands: [Location; 2], exit: Target, exit_reads_to: bool);
    fn float(&mut self, op: FloatOp, to: Register, left: Location, right: Location);
    fn math(&mut self, op: MathOp, to: Register, operand: Location);
    fn convert(&mut self, conversion: Conversion, to: Register, operand: Location);
    /// `base + (index << shift)`.
    fn element(&mut self, shift: u8, to: Register, base: Location, index: Location);
    /// 1 or 0.
    fn test(&mut self, condition: Condition, to: Register);
    fn select(&mut self, condition: Condition, to: Register, if_it_holds: Location, otherwise: Location);
}
