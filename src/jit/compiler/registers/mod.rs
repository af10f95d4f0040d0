//! Register allocation, for any `Machine`. Constants and the frame take no part: each use emits its own.

mod allocation;
mod greedy;
mod liveness;
pub mod moves;
mod program;

pub use allocation::{Allocation, Item};
