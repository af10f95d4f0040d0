//! What the optimizer is asked to do, and what it says that it did.

use crate::ffi::OpArray;

macro_rules! passes {
    ($($pass:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass { $($pass),* }

        pub const PASS_NAMES: [&str; [$($name),*].len()] = [$($name),*];
    };
}

passes! {
    Constants "constants"
    Calls "calls"
    InArray "in_array"
    Sccp "sccp"
    Checks "checks"
    Narrowing "narrowing"
    Escape "escape"
    Copies "copies"
    DeadCode "dead_code"
    Assignments "assignments"
    Peephole "peephole"
    Jumps "jumps"
    Unreachable "unreachable"
    Nops "nops"
    Temporaries "temporaries"
    Variables "variables"
    Literals "literals"
    CacheSlots "cache_slots"
    Handlers "handlers"
}

/// Bit `n` stands for `PASS_NAMES[n]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassSet(pub u32);

impl PassSet {
    pub fn with(self, pass: Pass) -> Self {
        Self(self.0 | 1 << pass as u32)
    }

    pub fn contains(self, pass: Pass) -> bool {
        self.0 & (1 << pass as u32) != 0
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub disabled: PassSet,
    /// Check the function after every pass, and abort the process on a failure or a panic.
    pub verify: bool,
    pub dump_before: bool,
    pub dump_after: bool,
    pub dump_ssa: bool,
    pub is_dumped: fn(OpArray) -> bool,
    /// Is told what each pass changed in a function, and gives a number for the function to carry.
    pub remember: fn(OpArray, &[u32; PASS_NAMES.len()]) -> usize,
}

/// Why a function was left as it was. Indexes `SKIP_REASONS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    TooLarge,
    UnknownOpcode,
    LowMemory,
    Panic,
    HookedOpcode,
    OverBudget,
}

pub const SKIP_REASONS: [&str; 6] =
    ["too_large", "unknown_opcode", "low_memory", "panic", "hooked_opcode", "over_budget"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// Those that were optimized.
    pub functions: u64,
    /// In the order of `SKIP_REASONS`.
    pub skipped: [u64; SKIP_REASONS.len()],
    pub oplines_before: u64,
    pub oplines_after: u64,
    /// In the order of `PASS_NAMES`.
    pub changes: [u64; PASS_NAMES.len()],
}
