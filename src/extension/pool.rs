//! What a server's workers share: counters, and an agreement on when a cached script may be patched.

use super::control::Control;
use super::opcache::{self, Setup};
use super::warmth::Warmth;
use crate::ffi::host;
use crate::ffi::unit::StoredScript;
use crate::ffi::workers::{self, Locks};
use crate::jit;
use crate::optimizer::{PASS_NAMES, Report, SKIP_REASONS};
use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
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
    /// opcache's time of restart when the shared arena was last emptied.
    Generation,
}

/// After the counters above come one for each reason to skip a function, and one for each pass.
const FIRST_SKIP: usize = Counter::Generation as usize + 1;
const FIRST_PASS: usize = FIRST_SKIP + SKIP_REASONS.len();

/// Every other lock is numbered by a script's address.
const RESTART_LOCK: usize = 0;

pub struct Pool {
    pub opcache: Setup,
    /// A command has neither.
    pub warmth: Option<Warmth>,
    pub control: Option<Control>,
    counters: &'static [AtomicU64],
    locks: Locks,
    /// These two are about this process alone.
    is_storing: AtomicBool,
    has_checked_generation: AtomicBool,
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
            is_storing: AtomicBool::new(false),
            has_checked_generation: AtomicBool::new(false),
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
            self.is_storing.store(self.locks.acquire(script.address()).is_ok(), Relaxed);
        }
    }

    pub fn finish_storing(&self) {
        if self.is_storing.swap(false, Relaxed) {
            self.locks.release_all();
        }
    }

    pub fn is_being_stored(&self, script: StoredScript) -> bool {
        self.counter(Counter::WritesFileCache).load(Acquire) != 0
            && self.locks.is_held_by_another(script.address()).unwrap_or(true)
    }

    pub fn preloaded_address(&self) -> Option<usize> {
        Some(self.counter(Counter::Preloaded).load(Acquire) as usize).filter(|&address| address != 0)
    }

    /// Empties the shared arena if opcache has restarted. Call before adopting a shared script, and do not adopt it if
    /// the answer is false. May bail out.
    ///
    /// opcache restarts only while no request uses its memory, and this one does: so the time of restart holds still,
    /// and nobody runs older code. Preloaded code breaks that, as it runs without the cache, so its arena is kept.
    pub fn catch_up_with_restarts(&self) -> bool {
        if self.has_checked_generation.load(Relaxed) || self.preloaded_address().is_some() {
            return true;
        }
        let generation = self.counter(Counter::Generation);
        match host::opcache_restart_time().map(|time| time as u64) {
            // Code of an unknown generation may be live at any later restart: stop emptying the arena.
            None => generation.store(u64::MAX, Release),
            Some(now) if generation.load(Acquire) < now => {
                if self.locks.acquire(RESTART_LOCK).is_err() {
                    return false;
                }
                if generation.load(Acquire) < now {
                    jit::reset_shared();
                    generation.store(now, Release);
                }
                self.locks.release_all();
            }
            Some(_) => {}
        }
        self.has_checked_generation.store(true, Relaxed);
        true
    }

    pub fn end_request(&self) {
        self.finish_storing();
        self.has_checked_generation.store(false, Relaxed);
    }
}
