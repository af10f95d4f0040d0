//! The control flow of a finished op_array, for the JIT.

use super::analysis::cfg::{Block, Cfg};
use super::analysis::dominators::Dominators;
use super::analysis::dynamic_locals::has_dynamic_locals;
use super::analysis::liveness::{LiveTemporaries, LiveVariables};
use super::analysis::loops::Loops;
use super::budget;
use super::code::Code;
use crate::ffi::{OpArray, Slot};

pub struct FlowFacts {
    pub cfg: Cfg,
    pub loops: Loops,
    /// `None` where that would have taken too long. They then all count as live.
    variables: Option<LiveVariables>,
    temporaries: LiveTemporaries,
    variable_count: u32,
    has_dynamic_locals: bool,
}

impl FlowFacts {
    /// `None` if the function holds an unknown opcode, or is past the budget of work or memory.
    pub fn of(function: OpArray) -> Option<Self> {
        budget::within(function.op_count(), || Self::analyse(function)).ok()?
    }

    fn analyse(function: OpArray) -> Option<Self> {
        let code = Code::read(function)?;
        let cfg = Cfg::of(&code);
        let dominators = Dominators::of(&cfg);
        Some(Self {
            loops: Loops::of(&cfg, &dominators),
            variables: budget::within(function.op_count(), || LiveVariables::of(&code, &cfg)).ok(),
            temporaries: LiveTemporaries::of(&code, &cfg),
            variable_count: code.variable_count,
            has_dynamic_locals: has_dynamic_locals(&code),
            cfg,
        })
    }

    /// Whether an opline may read the value that the slot has when the block starts.
    ///
    /// These are not reads: assigning to a variable or unsetting it (though the engine releases the old value, or
    /// follows it if it is a reference), leaving the function, `func_get_args()`, a backtrace, and access by name.
    pub fn is_live_in(&self, block: Block, slot: Slot) -> bool {
        if slot.0 < self.variable_count {
            self.variables.as_ref().is_none_or(|variables| variables.is_live_in(block, slot))
        } else {
            self.temporaries.live_in(block).binary_search(&slot).is_ok()
        }
    }

    /// Whether variables can be read or written by name, as in top-level code or through `extract()`.
    pub fn has_dynamic_locals(&self) -> bool {
        self.has_dynamic_locals
    }
}
