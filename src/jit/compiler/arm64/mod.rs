//! The arm64 back end: instruction selection and encoding, for ARMv8.0. It knows nothing of PHP.
#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

mod arithmetic;
mod conditions;
mod constants;
mod encoder;
mod host;
mod instructions;
mod links;
mod macro_assembler;
mod memory;
mod registers;

pub use host::{instructions, obstacle};
pub use macro_assembler::Arm64 as Assembler;
pub use registers::UNWINDING;
