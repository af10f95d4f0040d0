//! What is on at this moment, given the server's state and the request's own settings.

use super::control::Control;
use super::{server, settings};
use crate::jit::{self, Mode};

pub fn is_enabled() -> bool {
    server::get().pool.is_some() && settings::switches().enable
}

/// Also in a request of the control group, which differs from the others only by `native_mode`.
pub fn jit_mode() -> Option<Mode> {
    let switches = settings::switches();
    let may_run = || is_enabled() && server::get().has_jit() && !jit::has_late_watcher();
    switches.jit.filter(|_| !switches.has_own_exclusions && may_run())
}

pub fn is_control() -> bool {
    server::get().control().is_some_and(Control::is_control)
}

pub fn native_mode() -> Option<Mode> {
    jit_mode().filter(|_| !is_control())
}
