//! What a server's workers share: counters, and an agreement on when a cached script may be patched.

use super::control::Control;
use super::opcache::{self, Setup};
use super::restarts::Restarts;
use super::warmth::Warmth;
use crate::ffi::host;
use crate::ffi::threads::{IS_THREAD_SAFE, per_thread};
use crate::ffi::unit::StoredScript;
use crate::ffi::workers::{self, Locks};
use crate::optimizer::{PASS_NAMES, Report, SKIP_REASONS};
use std::cell::Cell;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum Counter {
    Functions,
    /// Functions left alone because an error handler ran while they were being compiled.
    Interrupted,
    OplinesBefore,
    OplinesAfter,
    TimeNs,
    /// The address of the script that holds the preloaded code.
    Preloaded,
    /// Not 0 once any worker has had a file cache to write.
    WritesFileCache,
    /// See `Restarts`.
    Generation,
}

/// After the counters above come one for each reason to skip a function, and one for each pass.
const FIRST_SKIP: usize = Counter::Generation as usize + 1;
const FIRST_PASS: usize = FIRST_SKIP + SKIP_REASONS.len();

per_thread! {
    /// The address of the script that this thread is storing, which is also the number of the lock that it holds.
    static STORING: Cell<Option<usize>> = Cell::new(None);
}

pub struct Pool {
    pub opcache: Setup,
    /// A command has neither.
    pub warmth: Option<Warmth>,
    pub control: Option<Control>,
    counters: &'static [AtomicU64],
    locks: Locks,
}

impl Pool {
    pub fn new(opcache: Setup, control_share: f64) -> io::Result<Self> {
        let is_server = !host::is_command_line();
        Ok(Self {
            opcache,
            warmth: is_server.then(Warmth::new).transpose()?,
            control: (is_server && control_share > 0.0).then(|| Control::new(control_share)).transpose()?,
            counters: workers::shared_counters(FIRST_PASS + PASS_NAMES.len())?,
            locks: Locks::new()?,
        })
    }

    pub fn counter(&self, counter: Counter) -> &AtomicU64 {
        &self.counters[counter as usize]
    }

    /// In the order of `SKIP_REASONS`.
    pub fn skip_counters(&self) -> &[AtomicU64] {
        &self.counters[FIRST_SKIP..FIRST_PASS]
    }

    /// In the order of `PASS_NAMES`.
    pub fn pass_counters(&self) -> &[AtomicU64] {
        &self.counters[FIRST_PASS..]
    }

    pub fn count(&self, report: &Report, time: Duration) {
        let totals = [
            (self.counter(Counter::Functions), report.functions),
            (self.counter(Counter::OplinesBefore), report.oplines_before),
            (self.counter(Counter::OplinesAfter), report.oplines_after),
            (self.counter(Counter::TimeNs), time.as_nanos() as u64),
        ];
        let details = self.counters[FIRST_SKIP..].iter().zip(report.skipped.into_iter().chain(report.changes));
        for (counter, amount) in totals.into_iter().chain(details) {
            counter.fetch_add(amount, Relaxed);
        }
    }

    /// opcache is copying `script`. Other workers will see it before it is written to the file cache, and the writer
    /// crashes on handlers that are not the engine's.
    pub fn begin_storing(&self, script: StoredScript) {
        if host::is_preloading() {
            if script.holds_preloaded_code() {
                self.counter(Counter::Preloaded).store(script.address() as u64, Release);
            }
        } else if script.is_shared() && opcache::has_file_cache() {
            self.counter(Counter::WritesFileCache).store(1, Release);
            self.finish_storing();
            STORING.set(self.locks.hold(script.address()).ok().map(|()| script.address()));
        }
    }

    pub fn finish_storing(&self) {
        STORING.take().inspect(|&address| self.locks.release(address));
    }

    fn is_being_stored(&self, script: StoredScript) -> bool {
        self.counter(Counter::WritesFileCache).load(Acquire) != 0
            && self.locks.is_any_held(script.address()..script.address() + 1).unwrap_or(true)
    }

    pub fn preloaded_address(&self) -> Option<usize> {
        Some(self.counter(Counter::Preloaded).load(Acquire) as usize).filter(|&address| address != 0)
    }

    fn restarts(&self) -> Restarts<'_> {
        Restarts { generation: self.counter(Counter::Generation), locks: &self.locks }
    }

    /// Call for each cached script, before it runs.
    pub fn note_loaded(&self, script: StoredScript) {
        if IS_THREAD_SAFE && script.is_shared() {
            self.restarts().note_shared_script();
        }
    }

    /// Whether a shared script may be patched now. May bail out.
    pub fn may_adopt(&self, script: StoredScript) -> bool {
        // Preloaded code runs without the cache and outlives its restarts, so then the arena is kept.
        !self.is_being_stored(script) && (self.preloaded_address().is_some() || self.restarts().catch_up())
    }

    pub fn end_request(&self) {
        self.finish_storing();
        self.restarts().end_request();
    }
}
