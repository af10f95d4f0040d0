//! Starts the JIT: before workers fork, or on the command line when it is first needed.
//!
//! Mapping the arena and writing its routines is half of what tusk adds to a `php` that has nothing to compile.

use super::settings::Reporting;
use super::{in_force, opcache, report, server};
use crate::ffi::threads::IS_THREAD_SAFE;
use crate::ffi::{host, spare_stack};
use crate::jit::{self, Trigger};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_PUT_OFF: AtomicBool = AtomicBool::new(false);

/// Call after preloading, before workers fork.
pub fn begin() {
    let settings = &server::get().settings;
    let wants_every_file =
        settings.trigger != Trigger::Counters || settings.hot_func == Some(1) || settings.report != Reporting::Off;
    // A command that can start threads might have some by then.
    let is_alone = host::is_command_line() && !IS_THREAD_SAFE;
    IS_PUT_OFF.store(is_alone && !opcache::has_shared_memory() && !wants_every_file, Relaxed);
    if !is_put_off() {
        start();
    }
}

fn start() {
    let server = server::get();
    server.start_jit(report::jit_options(&server.settings));
}

pub fn is_put_off() -> bool {
    IS_PUT_OFF.load(Relaxed)
}

/// Call during a request, before its first function or loop is loaded, or it asks about the JIT.
pub fn catch_up() {
    if IS_PUT_OFF.swap(false, Relaxed) {
        spare_stack::with_room(start);
        jit::begin_request();
        jit::set_mode(in_force::jit_mode());
    }
}
