//! An optimizer and JIT compiler for PHP.

mod extension;
mod ffi;
mod jit;
mod optimizer;
