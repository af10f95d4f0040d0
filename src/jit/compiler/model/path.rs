//! Setting the current path aside, and taking another up.

use super::code::Check;
use super::state::{Path, Progress};
use super::values::Values;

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

    /// Leaves the current attempt. The walk rolls the path back.
    pub(super) fn abandon(self, values: &mut Values) {
        values.attempt_has_failed |= self.state.attempt.as_ref().is_some_and(|it| it.progress == Progress::Final);
        values.abandoned.push(self);
    }

    /// Goes on where the check holds, and returns the path where it does not.
    pub(super) fn fork(values: &mut Values, check: Check, other_is_cold: bool) -> Self {
        Self { block: values.branch(check, other_is_cold), state: values.state.clone() }
    }
}
