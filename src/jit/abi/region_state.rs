//! What native code and the runtime keep count of for a region.

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicUsize};

/// The standing of one compilation of a region. Valid when zeroed.
#[derive(Default)]
#[repr(C)]
pub struct RegionState {
    /// The addresses of its entry opline and of the handler that was installed there.
    pub opline: AtomicUsize,
    pub handler: AtomicUsize,
    /// Exits left before it is compiled again; zero if it will not be.
    pub patience: AtomicU32,
    /// In the quick tier, calls and iterations left before it is compiled thoroughly.
    pub fuel: AtomicI32,
    /// Its entry has another handler now, to which it passes on the calls that come straight to it.
    pub is_replaced: AtomicBool,
}

impl RegionState {
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
