//! What the portable layers ask of a processor. A back end implements `MacroAssembler` and `Instructions`.

mod assembler;
mod description;
mod instructions;
mod operands;

pub use assembler::{MacroAssembler, Merge, RETURN_PAIR_SIZE};
pub use description::Machine;
pub use instructions::{Conversion, Instructions};
pub use operands::{Condition, Location, Memory, Operand, Register, Target};
