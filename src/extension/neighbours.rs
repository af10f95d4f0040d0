//! Debuggers and coverage drivers, which watch individual oplines, and extensions that redefine what has been declared.

use super::values;
use crate::ffi::{host, ini};
use std::env;

pub fn needing_original_code() -> Option<&'static str> {
    let is_on = |value: Option<String>| value.is_some_and(|text| !values::is_off(&text));
    let xdebug_mode =
        || env::var("XDEBUG_MODE").ok().filter(|mode| !mode.is_empty()).or_else(|| ini::value("xdebug.mode"));
    if host::sapi_name() == "phpdbg" {
        Some("phpdbg")
    } else if host::has_module("xdebug") && is_on(xdebug_mode()) {
        Some("Xdebug")
    } else if host::has_module("pcov") && is_on(ini::value("pcov.enabled")) {
        Some("pcov")
    } else if host::has_module("uopz") && !is_on(ini::value("uopz.disable")) {
        Some("uopz")
    } else if host::has_module("runkit7") || host::has_module("runkit") {
        Some("runkit")
    } else {
        None
    }
}

/// These give other threads a copy of an uncached function's oplines, whose handlers would lead into its private code.
pub fn copying_functions() -> Option<&'static str> {
    ["parallel", "pmmpthread"].into_iter().find(|name| host::has_module(name))
}
