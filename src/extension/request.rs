//! Follows a request's own settings.

use super::in_force::{is_control, jit_mode, native_mode};
use super::{autoloader, cache, loading, opcache, refusals, server, settings};
use crate::ffi::ini::Stage;
use crate::ffi::threads::per_thread;
use crate::jit;
use std::cell::Cell;

per_thread! {
    static COMPILES_PRIVATELY: Cell<bool> = Cell::new(false);
    static IS_MONITORING: Cell<bool> = Cell::new(false);
}

pub fn begin() {
    let server = server::get();
    COMPILES_PRIVATELY.set(false);
    if server.has_jit() {
        server.control().inspect(|control| control.begin_request());
        jit::begin_request();
    }
    autoloader::begin_request();
    apply_switches();
}

/// A request that fetches the metrics or the report is none of the traffic that they describe.
pub fn mark_as_monitoring() {
    IS_MONITORING.set(true);
}

pub fn change_setting(name: &str, text: &str, stage: Stage) -> Result<(), String> {
    let outcome = try_setting(name, text, stage);
    match (&outcome, stage) {
        (Err(reason), Stage::Pool | Stage::Activate) => refusals::add(reason, stage == Stage::Pool),
        (_, Stage::Restore) => refusals::end_request(),
        _ => {}
    }
    outcome
}

fn try_setting(name: &str, text: &str, stage: Stage) -> Result<(), String> {
    let mut settings = settings::with_change(name, text, stage)?;
    if stage == Stage::Startup {
        settings::configure(settings);
        return Ok(());
    }
    let at_start = &server::get().settings;
    if stage != Stage::Restore && settings.switches.enable && !at_start.switches.enable {
        return Err("tusk.enable was off when PHP started, so a request cannot turn it on".into());
    }
    if name.as_bytes() == settings::EXCLUDE.to_bytes() {
        settings.switches.has_own_exclusions = !settings.exclude.is_within(&at_start.exclude);
    }
    settings::switch_to(settings.switches);
    drop(settings);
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
    if differs && !COMPILES_PRIVATELY.replace(true) {
        opcache::bypass();
    }
    if server.has_jit() {
        jit::set_mode(native_mode());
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
        if let Some(warmth) = pool.warmth.as_ref().filter(|_| server.has_jit()) {
            let is_traffic = !IS_MONITORING.replace(false) && jit_mode().is_some();
            server.control().inspect(|control| control.end_request(is_traffic));
            if is_traffic && !is_control() {
                warmth.count_request(jit::status);
            }
        }
    }
}

pub fn compiles_privately() -> bool {
    COMPILES_PRIVATELY.get()
}
