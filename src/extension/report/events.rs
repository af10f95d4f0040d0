//! What workers write down for the report. A function's id is a hash of its fingerprint and its file's text.

use crate::jit::inspect::{Call, Compilation};
use crate::optimizer::describe::{BasicBlock, Opline};
use nanoserde::{DeBin, SerBin};

#[derive(SerBin, DeBin)]
pub struct Function {
    pub name: String,
    pub file: String,
    /// The hash of its file's text.
    pub source: u64,
    pub first_line: u32,
    pub last_line: u32,
    /// Empty if this server did not optimize it.
    pub before: Vec<Opline>,
    pub after: Vec<Opline>,
    pub blocks: Vec<BasicBlock>,
    pub passes: Vec<(String, u32)>,
    pub types: Vec<(String, String)>,
}

/// Each is written once. What repeats is counted under its `Counted`.
#[derive(SerBin, DeBin)]
pub enum Event {
    Source { hash: u64, text: String },
    Function { function: u64, description: Function },
    Compiled { function: u64, entry: u32, version: u32, compilation: Compilation },
    Declined { function: u64, line: u32, reason: String },
    Call { function: u64, callee: u64, call: Call },
    Exit { function: u64, line: u32, reason: String, advice: String },
    Mixed { function: u64, line: u32, subject: String, types: String },
}

#[derive(Clone, Copy, Hash)]
pub enum Activity {
    Native,
    Engine,
    Builtin,
}

impl Activity {
    pub const ALL: [Self; 3] = [Self::Native, Self::Engine, Self::Builtin];
}

/// Microseconds, in the order of `Activity::ALL`.
pub type Times = [u64; Activity::ALL.len()];

/// The keys of the tally.
#[derive(Clone, Copy, Hash)]
pub enum Counted<'a> {
    Source(u64),
    Function(u64),
    /// These two are no counts: the id of the latest function with a fingerprint, and the hash of a file's latest text.
    Id(u64),
    LatestSource(&'a str),
    Compiled {
        function: u64,
        entry: u32,
        version: u32,
    },
    Declined {
        function: u64,
        line: u32,
        reason: &'a str,
    },
    Call {
        function: u64,
        callee: u64,
        call: &'a Call,
    },
    Exit {
        function: u64,
        line: u32,
        reason: &'a str,
    },
    Mixed {
        function: u64,
        line: u32,
        subject: &'a str,
        types: &'a str,
    },
    /// In microseconds.
    TimeIn(u64, Activity),
    Time(Activity),
    TimeInTusk,
}
