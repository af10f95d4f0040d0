//! What earlier builds of a region found out about its loops.

use crate::jit::compiler::model::{Context, Hint};
use rustc_hash::FxHashMap;

/// By the oplines of the inlined calls that a loop is in, and then its header's.
#[derive(Default)]
pub struct Hints(FxHashMap<Vec<usize>, Hint>);

impl Hints {
    /// For a loop of the current function.
    pub fn of(&mut self, cx: &Context, header: u32) -> &mut Hint {
        let callers = &cx.activations()[..cx.activations().len() - 1];
        let oplines = callers.iter().map(|caller| caller.op()).chain([cx.function().op(header)]);
        self.0.entry(oplines.map(|op| op.address()).collect()).or_default()
    }
}
