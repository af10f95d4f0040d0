//! What is on at this moment, given the server's state and the request's own settings.

use super::{server, settings};
use crate::jit::{self, Mode};

pub fn is_enabled() -> bool {
    server::get().pool.is_some() && settings::switches().enable
}

pub fn jit_mode() -> Option<Mode> {
    settings::switches().jit.filter(|_| is_enabled() && server::get().has_jit() && !jit::has_late_watcher())
}
