//! What native code and the runtime keep count of for a region.

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicUsize};

/// The standing of one compilation of a region.
#[repr(C)]
pub struct RegionState {
    /// The addresses of its entry opline and of the handler that was installed there.
    pub opline: AtomicUsize,
    pub handler: AtomicUsize,
    /// Exits left before it is compiled again; zero if it will not be.
    pub patience: AtomicU32,
    /// In the quick tier, calls and iterations left before it is compiled thoroughly.
    pub fuel: AtomicI32,
    /// Its entry has another handler now, to which it passes on the calls that come straight to it. Every call
    /// reads this, so it lies apart, among the flags of other regions.
    pub is_replaced: &'static AtomicBool,
}

impl RegionState {
    pub fn new(is_replaced: &'static AtomicBool) -> Self {
        let (opline, handler, patience, fuel) = Default::default();
        Self { opline, handler, patience, fuel, is_replaced }
    }

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
