//! Code that is to be continued, with the state that it has reached.

use super::code::Check;
use super::state::{CallKind, State};
use super::values::Values;
use crate::jit::ir::Block;

pub struct Path {
    pub(super) block: Block,
    pub(super) state: State,
}

impl Path {
    /// Sets the current path aside. There is none until one is resumed.
    pub(super) fn suspend(values: &mut Values) -> Self {
        Self { block: values.block, state: std::mem::take(&mut values.state) }
    }

    pub(super) fn resume(self, values: &mut Values) {
        values.switch_to(self.block);
        values.has_changed = false;
        values.state = self.state;
    }

    /// Goes on where the check holds, and returns the path where it does not.
    pub(super) fn fork(values: &mut Values, check: Check, other_is_cold: bool) -> Self {
        Self { block: values.branch(check, other_is_cold), state: values.state.clone() }
    }

    /// Of its innermost pending call.
    pub fn call_kind(&self) -> Option<CallKind> {
        self.state.frame().calls.last().map(|call| call.kind)
    }
}
