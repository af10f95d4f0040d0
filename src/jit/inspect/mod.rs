//! Shows what the JIT did: to `tusk_explain()`, the report, perf and gdb. It listens to the runtime.
#![forbid(unsafe_code)]

mod addresses;
mod advice;
mod dump;
mod explanation;
mod expressions;
mod facts;
mod listing;
mod rare_value;
mod symbols;
mod wording;

pub use addresses::{inlined_at, is_native};
pub use explanation::{Call, Entry, Exit, Explanation, explain};
pub use listing::{Compilation, Instruction};

pub use symbols::Perf;

use super::abi::ExitRecord;
use super::config::Residence;
use super::decline::Decline;
use super::ir::Reason;
use super::profile::{Port, Record, Site};
use super::runtime::listener::Listener;
use super::runtime::records;
use super::types::Types;
use crate::ffi::{LiveFrame, OpArray};
use crate::jit::compiler::Code;
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::region::Region;
use std::ops::Range;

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
    fn exited(&self, function: OpArray, line: u32, reason: &str, advice: &str);
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub perf: Option<Perf>,
    pub gdb: bool,
    pub watcher: Option<&'static dyn Watcher>,
}

impl Options {
    fn wants_symbols(&self) -> bool {
        self.gdb || self.perf.is_some()
    }
}

/// The JIT has started, with these shared routines.
pub(super) fn started(options: Options, routines: &[u8]) {
    if options.wants_symbols() {
        symbols::start(options.perf, options.gdb, routines);
    }
}

pub fn request_begins() {
    symbols::catch_up();
}

impl Listener for Options {
    fn wants_lines(&self) -> bool {
        self.watcher.is_some() || self.perf == Some(Perf::Jitdump)
    }

    fn remembers_addresses(&self) -> bool {
        self.watcher.is_some() || self.wants_symbols()
    }

    fn adopted(&self, functions: &[OpArray]) {
        self.watcher.inspect(|watcher| watcher.adopted(functions));
    }

    fn set_compiling(&self, is_compiling: bool) {
        self.watcher.inspect(|watcher| watcher.compiling(is_compiling));
    }

    fn compiled(&self, plan: &Plan, region: &Region, code: &Code) {
        dump::region(plan.function, plan.entry, region, code);
        let version = facts::note_compilation(plan, code);
        region.log.calls.iter().for_each(|call| facts::note_call(call, plan.tier));
        if self.wants_symbols() {
            symbols::add_region(plan, &region.log, code);
        }
        if let Some(watcher) = self.watcher {
            watcher.compiled(plan.function, plan.entry, version, &|| Compilation::of(plan, region, code));
            addresses::note_inlined(plan, &region.log, code);
            let inlined = region.log.calls.iter().filter(|call| call.refusal.is_none()).map(|call| call.callee);
            for function in inlined.chain([plan.function]) {
                records::find(function).inspect(|record| tell_of_lines(watcher, function, record));
            }
        }
    }

    fn declined(&self, function: OpArray, record: &Record, entry: u32, decline: Decline) {
        facts::note_decline(record, entry, decline);
        self.watcher.inspect(|it| it.declined(function, explanation::entry_line(function, entry), decline.name()));
    }

    fn exited(&self, frame: LiveFrame, record: Option<&Record>, index: u32, exit: &ExitRecord) {
        dump::exit(frame.code(), index, exit.departure.reason);
        let Some(record) = record else { return };
        let words = || match exit.departure.reason {
            Reason::NeverRan => (String::new(), advice::Advice::Wait),
            _ => wording::exit(frame, record, index, exit.departure),
        };
        if let Some((note, watcher)) = facts::note_exit(record, index, exit, words).zip(self.watcher) {
            watcher.exited(
                frame.code(),
                frame.code().op(index).line(),
                facts::exit_reason(note),
                facts::exit_advice(note),
            );
        }
    }

    fn found_new_type(&self, record: &Record, site: &Site, port: Port, types: Types) {
        facts::note_new_type(record, site, port, types);
    }

    fn emptying(&self, residence: Residence, span: Range<usize>) {
        symbols::forget(residence, &span);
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
