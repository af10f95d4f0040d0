//! What the portable layers ask of a processor. A back end implements `MacroAssembler` and `Instructions`.

mod assembler;
mod buffer;
mod description;
mod division;
mod instructions;
mod operands;
mod unwind;

pub use assembler::{MacroAssembler, Merge, RETURN_PAIR_SIZE};
pub use buffer::{Buffer, LARGEST_REGION};
pub use description::Machine;
pub use division::reciprocal;
pub use instructions::{Conversion, Instructions};
pub use operands::{Condition, Location, Memory, Operand, Register, Target};
pub use unwind::Unwinding;
