//! What earlier builds of a region found out about its loops and attempts.

use crate::jit::compiler::model::{Context, Hint, Opline};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Hints {
    /// By the oplines of the inlined calls that a loop is in, and then its header's.
    loops: FxHashMap<Vec<usize>, Hint>,
    pub failed_attempts: Vec<Opline>,
}

impl Hints {
    /// For a loop of the current function.
    pub fn of(&mut self, cx: &Context, header: u32) -> &mut Hint {
        let callers = &cx.activations()[..cx.activations().len() - 1];
        let oplines = callers.iter().map(|caller| caller.op()).chain([cx.function().op(header)]);
        self.loops.entry(oplines.map(|op| op.address()).collect()).or_default()
    }
}
