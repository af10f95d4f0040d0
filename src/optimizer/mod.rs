//! The bytecode optimizer, and the analyses that the JIT shares with it.
#![forbid(unsafe_code)]

mod adjacency;
mod analysis;
mod budget;
mod code;
pub mod describe;
mod driver;
mod dump;
mod edit;
mod emit;
mod flow_facts;
mod literal_groups;
pub mod opcodes;
mod options;
mod passes;
mod pipeline;
mod proven_types;
mod run_time_cache;
mod verify;

pub use analysis::cfg::Block;
pub use analysis::dynamic_locals::{may_use_default_autoloader, reaches_locals_by_name};
pub use analysis::loops::Loop;
pub use budget::system_has_room;
pub use driver::optimize;
pub use flow_facts::FlowFacts;
pub use options::{Options, PASS_NAMES, PassSet, Report, SKIP_REASONS};
pub use proven_types::proven_types;
