//! Shows what the JIT did: to `tusk_explain()`, the report, perf and gdb. The rest of the JIT calls the hooks below.
#![forbid(unsafe_code)]

mod addresses;
mod explanation;
mod expressions;
mod facts;
mod listing;
mod symbols;
mod wording;

use super::compiler::log::{self, NotInlined};
pub use addresses::{inlined_at, is_native};
pub use explanation::{Call, Entry, Exit, Explanation, explain};
pub use listing::{Compilation, Instruction};

use super::decline::Decline;
use super::profile::{Port, Record, Site};
use super::runtime::ExitRecord;
use super::types::Types;
use super::{Residence, dump, jit, started as started_jit};
use crate::ffi::{LiveFrame, OpArray};
use crate::jit::compiler::Code;
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::region::Region;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Perf {
    Map,
    Jitdump,
}

/// Hears of the JIT's work as it happens, since a private script's notes are gone with its request.
pub trait Watcher: Sync {
    /// Top-level code comes last.
    fn adopted(&self, functions: &[OpArray]);
    fn compiling(&self, is_compiling: bool);
    /// `version` counts an entry's compilations from 1.
    fn compiled(&self, function: OpArray, entry: u32, version: u32, describe: &dyn Fn() -> Compilation);
    fn declined(&self, function: OpArray, line: u32, reason: &str);
    fn decided(&self, caller: OpArray, callee: Option<OpArray>, call: Call);
    /// `types` are all that have been seen of `subject`, so far.
    fn mixes_types(&self, function: OpArray, line: u32, subject: &str, types: &str);
    fn exited(&self, function: OpArray, line: u32, reason: &str);
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub perf: Option<Perf>,
    pub gdb: bool,
    pub watcher: Option<&'static dyn Watcher>,
}

impl Options {
    /// Whether instructions are traced back to their source lines.
    #[inline]
    pub fn wants_lines(&self) -> bool {
        self.watcher.is_some() || self.perf == Some(Perf::Jitdump)
    }

    fn wants_symbols(&self) -> bool {
        self.gdb || self.perf.is_some()
    }
}

fn options() -> &'static Options {
    &jit().config.inspect
}

/// The JIT has started, with these shared routines.
pub fn started(routines: &[u8]) {
    if options().wants_symbols() {
        symbols::start(routines);
    }
}

pub fn request_begins() {
    if started_jit().is_some() && options().wants_symbols() {
        symbols::catch_up();
    }
}

/// A script's functions are about to be counted.
pub fn adopted(functions: &[OpArray]) {
    options().watcher.inspect(|watcher| watcher.adopted(functions));
}

/// Brackets a compilation, so that its time is not charged to the program.
pub fn set_compiling(is_compiling: bool) {
    options().watcher.inspect(|watcher| watcher.compiling(is_compiling));
}

/// A region's code is in the arena, and about to be installed.
pub fn compiled(plan: &Plan, region: &Region, code: &Code) {
    dump::region(plan.function, plan.entry, region, code);
    let version = facts::note_compilation(plan, code);
    region.log.calls.iter().for_each(|call| facts::note_call(call, plan.tier));
    if options().wants_symbols() {
        symbols::add_region(plan, &region.log, code);
    }
    if let Some(watcher) = options().watcher {
        watcher.compiled(plan.function, plan.entry, version, &|| Compilation::of(plan, region, code));
        addresses::note_inlined(plan, &region.log, code);
        let inlined = region.log.calls.iter().filter(|call| call.refusal.is_none()).map(|call| call.callee);
        for function in inlined.chain([plan.function]) {
            facts::record_of(function).inspect(|record| tell_of_lines(watcher, function, record));
        }
    }
}

fn tell_of_lines(watcher: &dyn Watcher, function: OpArray, record: &Record) {
    for (call, callee) in explanation::calls(function, record) {
        watcher.decided(function, callee, call);
    }
    for (line, subject, types) in explanation::mixed_types(function, record) {
        watcher.mixes_types(function, line, &subject, &types);
    }
}

pub fn declined(function: OpArray, record: &Record, entry: u32, decline: Decline) {
    facts::note_decline(record, entry, decline);
    options()
        .watcher
        .inspect(|watcher| watcher.declined(function, explanation::entry_line(function, entry), decline.name()));
}

/// Native code has left at opline `index` of the frame, whose profile does not know why yet.
pub fn exited(frame: LiveFrame, record: &Record, index: u32, exit: &ExitRecord) {
    let reason = facts::note_exit(frame, record, index, exit);
    if let Some((watcher, reason)) = options().watcher.zip(reason) {
        watcher.exited(frame.code(), frame.code().op(index).line(), facts::exit_reason(reason));
    }
}

/// The types are about to be added to the site's profile.
#[inline]
pub fn observing(record: &Record, site: &Site, port: Port, types: Types) {
    // A function without notes has no native code, whose view of the profile would have to be remembered.
    if !record.notes.is_empty() && site.observed(port).is_some_and(|seen| !seen.types.contains(types)) {
        facts::note_new_type(record, site, port, types);
    }
}

/// All the code of a space is about to be dropped.
pub fn emptying(residence: Residence) {
    if options().wants_symbols() {
        symbols::forget(residence);
    }
    if options().watcher.is_some() {
        jit().arena.space(residence).header.inlined_code.clear();
    }
}
