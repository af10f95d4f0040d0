//! The bytecode optimizer, and the analyses that the JIT shares with it.
#![forbid(unsafe_code)]

mod analysis;
mod code;
mod flow_facts;
pub mod opcodes;
mod options;

pub use analysis::cfg::{Block, Cfg};
pub use analysis::loops::{Loop, Loops};
pub use flow_facts::FlowFacts;
pub use options::{Options, PASS_NAMES, PassSet, Report, SKIP_REASONS};

use crate::ffi::Script;

/// Rewrites every function of a file in place.
pub fn optimize(_script: Script, _options: &Options) -> Report {
    Report::default()
}
