//! Writes down what tusk does while the report is on, in memory that a server's workers share.

use super::coverage::Coverage;
use super::events::{Activity, Counted, Event, Function};
use super::meter::Meter;
use super::tally::{self, Tally};
use crate::extension::{explain, history};
use crate::ffi::journal::Journal;
use crate::ffi::sampler::{self, Sample};
use crate::ffi::threads::per_thread;
use crate::ffi::{OpArray, Str};
use crate::jit::inspect::{self, Call, Compilation, Watcher};
use crate::optimizer::describe::{self, Opline};
use std::cell::RefCell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, io};

per_thread! {
    /// Whether this thread is at tusk's own work. A signal handler reads it.
    static IS_BUSY: AtomicBool = AtomicBool::new(false);
    /// The code of its latest `eval`.
    static EVALUATED: RefCell<Vec<u8>> = RefCell::new(Vec::new());
}

pub struct Collector {
    pub journal: Journal<Event>,
    pub tally: Tally,
    pub meter: Meter,
    pub coverage: Coverage,
}

impl Collector {
    pub fn new() -> io::Result<Self> {
        Ok(Self { journal: Journal::new()?, tally: Tally::new()?, meter: Meter::new()?, coverage: Coverage::new()? })
    }

    /// Call before this thread is sampled.
    pub fn begin_request(&self) {
        IS_BUSY.store(false, Relaxed);
        self.coverage.begin_request();
        self.meter.begin_request(sampler::user_time());
    }

    pub fn end_request(&self) {
        self.meter.end_request(sampler::user_time());
        self.coverage.end_request();
    }

    pub fn is_full(&self) -> bool {
        self.journal.is_full()
    }

    pub fn busy<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_busy = IS_BUSY.swap(true, Relaxed);
        let result = work();
        IS_BUSY.store(was_busy, Relaxed);
        result
    }

    /// Runs in a signal handler.
    pub fn sampled(&self, sample: &Sample) {
        let Some(time) = self.meter.claim(sampler::user_time()) else { return };
        let activity = match inspect::is_native(sample.instruction) {
            true => Activity::Native,
            false if sample.is_in_builtin => Activity::Builtin,
            false => Activity::Engine,
        };
        let inlined = || matches!(activity, Activity::Native).then(|| inspect::inlined_at(sample.instruction))?;
        if IS_BUSY.if_made().is_some_and(|is_busy| is_busy.load(Relaxed)) {
            self.tally.add(Counted::TimeInTusk, time);
        } else if let Some(fingerprint) = inlined().or(sample.function) {
            self.tally.add(Counted::TimeIn(self.tally.get(Counted::Id(fingerprint)), activity), time);
            self.tally.add(Counted::Time(activity), time);
        }
    }

    pub fn evaluated(&self, source: &[u8]) {
        EVALUATED.replace(source.into());
    }

    pub fn before_optimizing(&self, functions: &[OpArray]) -> Vec<Vec<Opline>> {
        IS_BUSY.store(true, Relaxed);
        functions.iter().map(|&function| describe::oplines(function)).collect()
    }

    pub fn after_optimizing(&self, functions: &[OpArray], before: Vec<Vec<Opline>>) {
        let top_level = history::take_top_level_ticket();
        for ((function, source), before) in self.with_sources(functions).zip(before) {
            let ticket = if function.function_name().is_some() { function.ticket() } else { top_level };
            self.describe(function, source, ticket, before);
        }
        IS_BUSY.store(false, Relaxed);
    }

    /// Counts something, and writes it down the first time.
    fn count(&self, key: Counted, event: impl FnOnce() -> Event) {
        if self.tally.add(key, 1) {
            self.journal.append(&event());
        }
    }

    /// Each with the hash of its file's text. Preloaded code is one script of many files.
    fn with_sources<'a>(&self, functions: &'a [OpArray]) -> impl Iterator<Item = (OpArray<'a>, u64)> {
        let is_evaluated = functions.last().is_some_and(|top_level| top_level.is_evaluated());
        functions.chunk_by(|one, next| one.filename().bytes() == next.filename().bytes()).flat_map(move |file| {
            let source = self.source(file[0].filename(), is_evaluated);
            file.iter().map(move |&function| (function, source))
        })
    }

    /// Keeps the text that a file was compiled from, since it may change or go. Returns the text's hash.
    fn source(&self, file: Str, is_evaluated: bool) -> u64 {
        let path = Path::new(OsStr::from_bytes(file.bytes()));
        let bytes = match is_evaluated {
            true => EVALUATED.borrow().clone(),
            // Reading a pipe again would take the program's input.
            false if path.is_absolute() && path.is_file() => fs::read(path).unwrap_or_default(),
            false => Vec::new(),
        };
        let hash = tally::hash(&bytes);
        // One line may evaluate many texts, none of which replaces another.
        if !is_evaluated {
            self.tally.set(Counted::LatestSource(&file.to_string()), hash);
        }
        self.count(Counted::Source(hash), || Event::Source { hash, text: String::from_utf8_lossy(&bytes).into() });
        hash
    }

    fn describe(&self, code: OpArray, source: u64, ticket: Option<usize>, before: Vec<Opline>) {
        let fingerprint = code.fingerprint();
        let function = tally::hash((fingerprint, source));
        self.tally.set(Counted::Id(fingerprint), function);
        self.count(Counted::Function(function), || {
            let changes = ticket.and_then(history::recall);
            let description = Function {
                name: code.display_name(),
                file: code.filename().to_string(),
                source,
                first_line: *code.lines().start(),
                last_line: *code.lines().end(),
                before: if changes.is_some() { before } else { Vec::new() },
                after: describe::oplines(code),
                blocks: describe::blocks(code),
                passes: changes.iter().flat_map(|it| &it.passes).map(|&(pass, count)| (pass.into(), count)).collect(),
                types: explain::types(code),
            };
            Event::Function { function, description }
        });
    }

    /// The function's id. A trait's method under another name is first met here.
    fn known(&self, function: OpArray) -> u64 {
        let key = Counted::Id(function.fingerprint());
        if self.tally.get(key) == 0 {
            // The file may have changed since it was loaded, so it is not read again.
            let source = self.tally.get(Counted::LatestSource(&function.filename().to_string()));
            self.busy(|| self.describe(function, source, function.ticket(), Vec::new()));
        }
        self.tally.get(key)
    }
}

impl Watcher for Collector {
    /// Describes what the optimizer has not seen.
    fn adopted(&self, functions: &[OpArray]) {
        self.busy(|| {
            for (function, source) in self.with_sources(functions) {
                self.describe(function, source, function.ticket(), Vec::new());
            }
        });
    }

    fn compiling(&self, is_compiling: bool) {
        IS_BUSY.store(is_compiling, Relaxed);
    }

    fn compiled(&self, function: OpArray, entry: u32, version: u32, describe: &dyn Fn() -> Compilation) {
        let function = self.known(function);
        let event = || Event::Compiled { function, entry, version, compilation: describe() };
        self.count(Counted::Compiled { function, entry, version }, event);
    }

    fn declined(&self, function: OpArray, line: u32, reason: &str) {
        let function = self.known(function);
        self.count(Counted::Declined { function, line, reason }, || Event::Declined {
            function,
            line,
            reason: reason.into(),
        });
    }

    fn decided(&self, caller: OpArray, callee: Option<OpArray>, call: Call) {
        let (function, callee) =
            (self.known(caller), callee.map_or_else(|| tally::hash(&call.callee), |it| self.known(it)));
        self.count(Counted::Call { function, callee, call: &call }, || Event::Call {
            function,
            callee,
            call: call.clone(),
        });
    }

    fn mixes_types(&self, function: OpArray, line: u32, subject: &str, types: &str) {
        let function = self.known(function);
        let event = || Event::Mixed { function, line, subject: subject.into(), types: types.into() };
        self.count(Counted::Mixed { function, line, subject, types }, event);
    }

    fn exited(&self, function: OpArray, line: u32, reason: &str, advice: &str) {
        let function = self.known(function);
        let event = || Event::Exit { function, line, reason: reason.into(), advice: advice.into() };
        self.count(Counted::Exit { function, line, reason }, event);
    }
}
