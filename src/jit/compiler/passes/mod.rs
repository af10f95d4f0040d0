//! Passes over the IR. What needs the interpreter's state, such as inlining and putting off allocations and
//! reference counts, is done while the region is built; peeling a loop there lets value numbering hoist from it.
#![forbid(unsafe_code)]

mod blocks;
mod numbering;
mod params;
mod pipeline;
mod ranges;
mod select;
mod sweep;
#[cfg(test)]
mod tests;

pub use pipeline::run;
