//! Follows a request's own settings.

use super::in_force::jit_mode;
use super::{autoloader, cache, loading, opcache, server, settings};
use crate::ffi::ini::Stage;
use crate::jit;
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

pub fn change_setting(name: &str, text: &str, stage: Stage) -> Result<(), String> {
    let settings = settings::with_change(name, text, stage)?;
    let requested = matches!(stage, Stage::Activate | Stage::Runtime);
    if requested && settings.switches.enable && !server::get().settings.switches.enable {
        return Err("tusk.enable was off when PHP started, so a request cannot turn it on".into());
    }
    settings::replace(settings);
    if stage == Stage::Runtime {
        apply_switches();
    }
    Ok(())
}

fn apply_switches() {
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
        cache::end_request();
        pool.end_request();
    }
}

pub fn compiles_privately() -> bool {
    COMPILES_PRIVATELY.load(Relaxed)
}
