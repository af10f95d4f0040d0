//! What the JIT is told at start-up.

use crate::ffi::OpArray;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Compile every path, from proven types.
    Function,
    /// Compile the paths that ran, from recorded types too.
    Tracing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Counters,
    Load,
    Profile,
}

/// How much a compilation may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Quick,
    /// For code that has proved very hot: larger callees are inlined, loops peeled and registers allocated with care.
    Thorough,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Dumps {
    pub trace: bool,
    pub ir: bool,
    pub asm: bool,
    pub exits: bool,
    pub counts: bool,
}

pub struct Config {
    /// The mode of shared code, whatever a request asks for.
    pub mode: Mode,
    pub trigger: Trigger,
    /// `None`, here and for `hot_side_exit`, leaves it to how long the code will last.
    pub hot_func: Option<u32>,
    pub hot_loop: u32,
    pub hot_side_exit: Option<u32>,
    /// How many times `hot_loop` quickly compiled code runs before it is compiled thoroughly.
    pub very_hot: u32,
    pub prof_threshold: f64,
    pub buffer_size: usize,
    /// Whether opcache has shared memory to keep scripts in.
    pub has_shared_scripts: bool,
    pub is_command_line: bool,
    pub bisect_limit: Option<u64>,
    /// For tests: one guard in this many fails though it holds. None does at zero.
    pub fail_guards: u32,
    pub verify: bool,
    pub dumps: Dumps,
    pub is_excluded: fn(OpArray) -> bool,
    pub is_dumped: fn(OpArray) -> bool,
}

/// How soon code is compiled, and compiled again.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub calls: u32,
    pub exits: u32,
}

impl Config {
    /// What a server's requests run at all, they will run again and again. Other code may be about to end.
    pub fn thresholds(&self, residence: Residence) -> Thresholds {
        let is_served = residence == Residence::Shared && !self.is_command_line;
        let (calls, exits) = if is_served { (16, 3) } else { (500, 30) };
        Thresholds { calls: self.hot_func.unwrap_or(calls), exits: self.hot_side_exit.unwrap_or(exits) }
    }
}

/// Where a script lives, and so where its code does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Residence {
    /// In opcache's shared memory.
    Shared,
    /// On this process's heap, until the end of the request.
    Private,
}
