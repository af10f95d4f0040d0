//! `tusk.report`: collects what tusk does, for a page about it.

use super::settings::Settings;
use crate::ffi::Str;
use crate::ffi::unit::Unit;
use crate::jit::inspect;

pub struct Before;

pub fn before_optimizing(_: &Unit) -> Before {
    Before
}

pub fn after_optimizing(_: &Unit, _: Before) {}

/// `compile` may bail out.
pub fn evaluating<T>(_: Str, compile: impl FnOnce() -> T) -> T {
    compile()
}

pub fn jit_options(settings: &Settings) -> inspect::Options {
    inspect::Options { perf_map: settings.perf_map }
}
