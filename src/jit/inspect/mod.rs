//! Shows what the JIT did: to `tusk_explain()`, the report, perf and gdb. The rest of the JIT calls the hooks below.
#![forbid(unsafe_code)]
#![allow(dead_code, unused_variables)]

mod log;

pub use log::{Log, NotInlined};

use super::decline::Decline;
use super::profile::{Port, Record, Site};
use super::region::{Plan, Region};
use super::runtime::ExitRecord;
use super::types::Types;
use super::x64::Code;
use super::{Residence, dump, jit};
use crate::ffi::{LiveFrame, OpArray};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub perf_map: bool,
}

impl Options {
    /// Whether instructions are traced back to their source lines.
    #[inline]
    pub fn wants_lines(&self) -> bool {
        false
    }
}

/// The JIT has started, with these shared routines.
pub fn started(routines: &[u8]) {
    if jit().config.inspect.perf_map {
        dump::write_perf_map(&format!("{:x} {:x} tusk routines\n", jit().arena.routines, routines.len()));
    }
}

/// A script's functions are about to be counted.
pub fn adopted(functions: &[OpArray]) {}

/// Brackets a compilation, so that its time is not charged to the program.
pub fn set_compiling(is_compiling: bool) {}

/// A region's code is in the arena, and about to be installed.
pub fn compiled(plan: &Plan, region: &Region, code: &Code) {
    let _ = (&region.log, &code.starts);
    dump::region(plan.function, plan.entry, region, code);
}

pub fn declined(function: OpArray, record: &Record, entry: u32, decline: Decline) {}

/// Native code has left at opline `index` of the frame, whose profile does not know why yet. `guard` is any address
/// that stands for this one exit of this one region.
pub fn exited(frame: LiveFrame, record: &Record, index: u32, exit: &ExitRecord) {}

#[inline]
pub fn observing(record: &Record, site: &Site, port: Port, types: Types) {}

/// All the code of a space is about to be dropped.
pub fn emptying(residence: Residence) {}
