//! The Rust that native code calls. A bailout may cross any of it, so none of it owns anything meanwhile.

pub mod calls;
mod compile;
pub mod entry;
mod environment;
mod errors;
mod exit_record;
pub mod exits;
mod helpers;
pub mod late_classes;
pub mod lookups;
mod nesting;
pub mod numbers;
mod rebuild;
pub mod recorder;
pub mod release;
pub mod stack;
pub mod state;
mod strings;
pub mod trigger;
pub mod values;

pub use super::abi::{ExitRecord, RegionState};
pub use environment::fixed_address;
pub use recorder::NativeFrame;

pub fn install_hooks() {
    release::watch_collector();
    errors::watch_errors();
    stack::watch_fibers();
}

pub fn remove_hooks() {
    release::stop_watching_collector();
    errors::stop_watching_errors();
}
