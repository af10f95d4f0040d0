//! `tusk.report`: a `collector` journals what tusk does, `findings` sums that up, and `page` lays it out.

mod collector;
mod coverage;
mod events;
mod findings;
mod flow_graph;
mod function_view;
mod meter;
mod overview;
mod page;
mod tally;
mod views;
mod widgets;

use super::settings::{Reporting, Settings};
use crate::ffi::unit::Unit;
use crate::ffi::{Str, journal, sampler};
use crate::jit::inspect::{self, Watcher};
use crate::optimizer::describe::Opline;
use collector::Collector;
use findings::Findings;
use std::io::{Write, stderr};
use std::path::{self, PathBuf};
use std::sync::OnceLock;
use std::{fs, io, process};

/// Unset while the report is off.
static COLLECTOR: OnceLock<io::Result<Collector>> = OnceLock::new();
/// The file, and the process that writes it: not its forks.
static DESTINATION: OnceLock<(PathBuf, u32)> = OnceLock::new();
static SAMPLING_ERROR: OnceLock<io::Error> = OnceLock::new();

#[inline]
fn collector() -> Option<&'static Collector> {
    COLLECTOR.get()?.as_ref().ok()
}

/// Call before workers fork.
pub fn start(setting: Reporting) {
    if setting != Reporting::Off {
        COLLECTOR.get_or_init(Collector::new);
    }
    if let Reporting::AtExit(file) = setting {
        // The script may change its directory.
        DESTINATION.get_or_init(|| (path::absolute(&file).unwrap_or(file), process::id()));
    }
}

pub fn jit_options(settings: &Settings) -> inspect::Options {
    inspect::Options { perf: settings.perf, gdb: settings.gdb, watcher: collector().map(|it| it as &dyn Watcher) }
}

pub fn request_begins() {
    inspect::request_begins();
    let Some(own) = collector() else { return };
    own.begin_request();
    if let Err(error) = sampler::start(|sample| collector().into_iter().for_each(|it| it.sampled(&sample))) {
        SAMPLING_ERROR.get_or_init(|| error);
    }
}

pub fn request_ends() {
    collector().inspect(|collector| collector.end_request());
}

/// The bytecode of each of the unit's functions, if it will be wanted.
pub fn before_optimizing(unit: &Unit) -> Vec<Vec<Opline>> {
    collector().map(|collector| collector.before_optimizing(&unit.op_arrays())).unwrap_or_default()
}

pub fn after_optimizing(unit: &Unit, before: Vec<Vec<Opline>>) {
    collector().inspect(|collector| collector.after_optimizing(&unit.op_arrays(), before));
}

/// `compile` may bail out.
pub fn evaluating<T>(source: Str, compile: impl FnOnce() -> T) -> T {
    let compiled = compile();
    collector().inspect(|collector| collector.evaluated(source.bytes()));
    compiled
}

/// What keeps the report from being whole.
pub fn note() -> Option<String> {
    match COLLECTOR.get()? {
        Err(error) => Some(format!("the report is off: cannot set up shared memory: {error}")),
        Ok(collector) if collector.is_full() => {
            Some(format!("the report has filled its {} MB, and takes in no new code", journal::CAPACITY >> 20))
        }
        Ok(_) => SAMPLING_ERROR.get().map(|error| format!("the report has no times: cannot start a timer: {error}")),
    }
}

/// `notes` says what is off, and why.
pub fn page(notes: fn() -> Vec<String>) -> String {
    let Some(collector) = collector() else { return page::while_off(note()) };
    collector.busy(|| page::render(&Findings::of(collector), &collector.coverage, &notes()))
}

/// Call when PHP shuts down.
pub fn finish(notes: fn() -> Vec<String>) {
    if collector().is_none() {
        return;
    }
    sampler::stop();
    if let Some((file, _)) = DESTINATION.get().filter(|destination| destination.1 == process::id())
        && let Err(error) = fs::write(file, page(notes))
    {
        let _ = writeln!(stderr(), "tusk: cannot write the report to {}: {error}", file.display());
    }
}
