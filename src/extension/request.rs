//! Follows a request's own settings.

use super::{autoloader, loading, opcache, server, settings};
use crate::jit::{self, Mode};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static COMPILES_PRIVATELY: AtomicBool = AtomicBool::new(false);

pub fn begin() {
    COMPILES_PRIVATELY.store(false, Relaxed);
    if server::get().has_jit() {
        jit::begin_request();
    }
    autoloader::begin_request();
    apply_switches();
}

/// Call when a request starts, and when it changes a setting.
pub fn apply_switches() {
    let server = server::get();
    if server.pool.is_none() {
        return;
    }
    let differs = settings::switches().optimization != server.settings.switches.optimization;
    if differs && !COMPILES_PRIVATELY.swap(true, Relaxed) {
        opcache::bypass();
    }
    if server.has_jit() {
        jit::set_mode(jit_mode());
    }
    if jit_mode().is_some() {
        loading::adopt_waiting();
    }
}

pub fn end() {
    let server = server::get();
    if server.has_jit() {
        jit::end_request();
    }
    if let Some(pool) = &server.pool {
        loading::end_request();
        pool.end_request();
    }
}

pub fn compiles_privately() -> bool {
    COMPILES_PRIVATELY.load(Relaxed)
}

pub fn is_enabled() -> bool {
    server::get().pool.is_some() && settings::switches().enable
}

pub fn jit_mode() -> Option<Mode> {
    settings::switches().jit.filter(|_| is_enabled() && server::get().has_jit() && !jit::has_late_watcher())
}
