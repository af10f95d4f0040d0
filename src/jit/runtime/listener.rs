//! What the runtime tells of its work. `inspect` listens, and nothing here depends on what it does.

use crate::ffi::{LiveFrame, OpArray};
use crate::jit::abi::ExitRecord;
use crate::jit::compiler::Code;
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::region::Region;
use crate::jit::config::Residence;
use crate::jit::decline::Decline;
use crate::jit::profile::{Port, Record, Site};
use crate::jit::types::Types;
use std::ops::Range;

pub trait Listener: Sync {
    /// Whether instructions are traced back to their source lines.
    fn wants_lines(&self) -> bool;
    /// Whether it knows code by its address, so that no other may take freed code's place within a request.
    fn remembers_addresses(&self) -> bool;

    /// A script's functions are about to be counted.
    fn adopted(&self, functions: &[OpArray]);
    /// Brackets a compilation, so that its time is not charged to the program.
    fn set_compiling(&self, is_compiling: bool);
    /// A region's code is in the arena, and about to be installed.
    fn compiled(&self, plan: &Plan, region: &Region, code: &Code);
    fn declined(&self, function: OpArray, record: &Record, entry: u32, decline: Decline);
    /// A guard has failed at opline `index` of the frame, whose profile does not know why yet.
    fn exited(&self, frame: LiveFrame, record: Option<&Record>, index: u32, exit: &ExitRecord);
    /// The types are about to join others at a site of a function that has notes.
    fn found_new_type(&self, record: &Record, site: &Site, port: Port, types: Types);
    /// All the code of a space is about to be dropped.
    fn emptying(&self, residence: Residence, span: Range<usize>);
}
