//! A piece of native code with its name.

use crate::ffi::debugger;
use nanoserde::{DeBin, SerBin};
use std::ops::Range;

#[derive(SerBin, DeBin)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub code: Vec<u8>,
    /// An address, and the line and file that the code from there on came from.
    pub lines: Vec<(u64, u32, String)>,
    pub time: u64,
}

impl Symbol {
    pub fn new(name: String, address: usize, code: &[u8]) -> Self {
        let name = name.replace(['\n', '\r'], " ");
        Self { name, address: address as u64, code: code.into(), lines: Vec::new(), time: debugger::monotonic_time() }
    }

    pub fn range(&self) -> Range<usize> {
        self.address as usize..self.address as usize + self.code.len()
    }
}
