//! Empties the shared arena when opcache has restarted, and nobody runs older code any more.
//!
//! opcache restarts only while no process uses its memory. Within a request the time of restart therefore holds still,
//! and no older code runs. Its locks cannot see threads, so in a thread-safe build neither is true. There each request
//! holds a lock for the generation of code that it may be running.

use crate::ffi::host;
use crate::ffi::threads::{IS_THREAD_SAFE, per_thread};
use crate::ffi::workers::Locks;
use crate::jit;
use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

/// The numbers of the locks. Those in between are scripts' addresses.
const EMPTYING_LOCK: usize = 0;
const FIRST_GENERATION_LOCK: usize = 1 << 62;
/// Code of this generation may be live at any later restart, so the arena is never emptied again.
const UNKNOWN: u64 = 1 << 61;

per_thread! {
    static HAS_CAUGHT_UP: Cell<bool> = Cell::new(false);
    /// How many shared scripts this request has loaded, and the lock that it holds for them.
    static LOADED: Cell<usize> = Cell::new(0);
    static HELD_LOCK: Cell<Option<usize>> = Cell::new(None);
}

pub struct Restarts<'a> {
    /// opcache's time of restart when the shared arena was last emptied.
    pub generation: &'a AtomicU64,
    pub locks: &'a Locks,
}

fn lock_of(generation: u64) -> usize {
    FIRST_GENERATION_LOCK + generation as usize
}

impl Restarts<'_> {
    /// In a thread-safe build, call for each shared script that a request loads.
    pub fn note_shared_script(&self) {
        if LOADED.replace(LOADED.get() + 1) == 0 {
            self.hold(self.generation.load(Acquire));
        }
    }

    fn hold(&self, generation: u64) {
        self.let_go();
        match self.locks.hold(lock_of(generation)) {
            Ok(()) => HELD_LOCK.set(Some(lock_of(generation))),
            Err(_) => self.generation.store(UNKNOWN, Release),
        }
    }

    fn let_go(&self) {
        HELD_LOCK.take().inspect(|&lock| self.locks.release(lock));
    }

    /// Call before adopting a shared script, and do not adopt it if the answer is false. May bail out.
    pub fn catch_up(&self) -> bool {
        if HAS_CAUGHT_UP.get() {
            return true;
        }
        match host::opcache_restart_time().map(|time| time as u64) {
            None => self.generation.store(UNKNOWN, Release),
            Some(now) if self.generation.load(Acquire) < now && !self.begin_generation(now) => return false,
            Some(_) => {}
        }
        HAS_CAUGHT_UP.set(!IS_THREAD_SAFE);
        true
    }

    fn begin_generation(&self, now: u64) -> bool {
        // Its only script has not been adopted, so this request runs none of the old code.
        if LOADED.get() == 1 {
            self.hold(now);
        }
        let empty = || {
            if self.generation.load(Acquire) < now {
                jit::reset_shared();
                self.generation.store(now, Release);
            }
        };
        self.locks.is_any_held(lock_of(0)..lock_of(now)).is_ok_and(|is_held| !is_held)
            && self.locks.exclusively(EMPTYING_LOCK, empty).is_ok()
    }

    pub fn end_request(&self) {
        self.let_go();
        LOADED.set(0);
        HAS_CAUGHT_UP.set(false);
    }
}
