//! An optimizer and JIT compiler for PHP.

mod builtins;
mod extension;
mod ffi;
mod jit;
mod optimizer;
