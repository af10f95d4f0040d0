//! A function from bytecode, its profile and an `Environment` to machine code.
#![forbid(unsafe_code)]

pub mod environment;
pub mod log;
pub mod passes;
pub mod region;
pub mod x64;
