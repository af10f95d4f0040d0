//! Takes over from opcache's optimizer and JIT, and leaves it its job as the cache.

use super::values;
use crate::ffi::{host, ini, sys};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static JIT_WAS_CONFIGURED: AtomicBool = AtomicBool::new(false);

/// What php.ini asked of opcache.
#[derive(Clone, Copy)]
pub struct Setup {
    pub dumps_before: bool,
    pub dumps_after: bool,
}

impl Setup {
    pub fn read() -> Self {
        let debug_level = configured_number("opcache.opt_debug_level").unwrap_or(0);
        Self {
            dumps_before: debug_level & i64::from(sys::ZEND_DUMP_BEFORE_OPTIMIZER) != 0,
            dumps_after: debug_level & i64::from(sys::ZEND_DUMP_AFTER_OPTIMIZER) != 0,
        }
    }
}

/// An FPM pool may have one of its own.
pub fn has_file_cache() -> bool {
    ini::value("opcache.file_cache").is_some_and(|path| !path.is_empty())
}

/// Whether php.ini has opcache keep scripts in shared memory.
pub fn has_shared_memory() -> bool {
    let is_on = |name| ini::value(name).is_some_and(|value| !values::is_off(&value));
    is_on("opcache.enable")
        && (!host::is_command_line() || is_on("opcache.enable_cli"))
        && !is_on("opcache.file_cache_only")
}

fn configured_number(name: &str) -> Option<i64> {
    ini::parse_quantity(values::unquoted(&ini::configured(name)?))
}

pub fn optimizer_is_configured_off() -> bool {
    configured_number("opcache.optimization_level") == Some(0)
}

fn jit_is_configured() -> bool {
    let is_on = |mode: String| !mode.eq_ignore_ascii_case("disable") && !values::is_off(&mode);
    let buffer_size = ini::value("opcache.jit_buffer_size").and_then(|size| ini::parse_quantity(&size));
    ini::value("opcache.jit").is_some_and(is_on) && buffer_size.is_some_and(|size| size > 0)
}

/// Whether opcache's JIT would run without tusk.
pub fn has_lost_its_jit() -> bool {
    JIT_WAS_CONFIGURED.load(Relaxed) && has_shared_memory()
}

/// Call when opcache has its settings and has not yet acted on them.
pub fn take_over() {
    JIT_WAS_CONFIGURED.store(jit_is_configured(), Relaxed);
    ini::pin_unseen("opcache.optimization_level", "0");
    ini::pin_unseen("opcache.opt_debug_level", "0");
    ini::pin("opcache.jit_buffer_size", "0");
    if ini::value("opcache.jit").is_some_and(|mode| !mode.eq_ignore_ascii_case("disable")) {
        ini::pin("opcache.jit", "disable");
    }
}

/// Has the rest of this request neither read nor fill the cache.
pub fn bypass() {
    if ini::value("opcache.enable").is_some_and(|value| !values::is_off(&value)) {
        ini::set_for_request("opcache.enable", "0");
    }
}
