//! How often each entry has been hot, and has had to wait all the same.
#![forbid(unsafe_code)]

use crate::ffi::{Op, layout};
use std::cell::Cell;

const COUNTERS: usize = 4096;

/// Entries may share a counter, which only has one compiled sooner.
pub struct Refusals([Cell<u16>; COUNTERS]);

impl Refusals {
    pub const fn new() -> Self {
        Self([const { Cell::new(0) }; COUNTERS])
    }

    pub fn of(&self, entry: Op) -> &Cell<u16> {
        &self.0[entry.address() / layout::OP_SIZE as usize % COUNTERS]
    }
}
