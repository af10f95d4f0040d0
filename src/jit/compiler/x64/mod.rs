//! The x86-64 back end: instruction selection and encoding. It knows nothing of PHP.
#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

mod arithmetic;
mod conditions;
mod encoder;
mod host;
mod instructions;
mod macro_assembler;
mod registers;
mod shortening;

pub use host::{instructions, obstacle};
pub use macro_assembler::X64 as Assembler;
pub use registers::UNWINDING;
