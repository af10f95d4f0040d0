//! Runs the machine code of small graphs, without PHP, and compares what it does with a model in Rust.
//!
//! Nothing here names a processor: it tests whichever back end `compiler::cpu` is.

mod allocators;
mod arithmetic;
mod arrays;
mod calls;
mod counts;
mod memory;
mod program;
mod reach;
mod threads;
mod world;
