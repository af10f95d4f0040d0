//! Gives each sample the CPU time that it stands for.
//!
//! Samples come at the kernel's ticks, and on a busy host a short request tends to fit between two. So they only say
//! where time goes, and the clock says how much. Time waits, by how far into its request it was spent, for the next
//! sample that any worker takes about as far into one. The requests that no tick met then count with others like them.

use crate::ffi::threads::per_thread;
use crate::ffi::workers;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The bounds of a request's phases, in microseconds. By the last phase it has met a tick.
const BOUNDS: [u64; 6] = [0, 1000, 2000, 4000, 8000, u64::MAX];
const BETWEEN_REQUESTS: u64 = u64::MAX;

/// A thread's clock at its request's start, and how much of the time since has been added to the meter.
struct Progress {
    start: AtomicU64,
    added: AtomicU64,
}

per_thread! {
    static PROGRESS: Progress = Progress { start: AtomicU64::new(BETWEEN_REQUESTS), added: AtomicU64::new(0) };
}

/// A signal handler may interrupt any of its methods with `claim`.
pub struct Meter {
    /// By phase, for all workers.
    unclaimed: &'static [AtomicU64],
}

impl Meter {
    pub fn new() -> io::Result<Self> {
        Ok(Self { unclaimed: workers::shared_counters(BOUNDS.len() - 1)? })
    }

    pub fn begin_request(&self, now: u64) {
        PROGRESS.added.store(0, Relaxed);
        PROGRESS.start.store(now, Relaxed);
    }

    pub fn end_request(&self, now: u64) {
        self.advance(PROGRESS.start.swap(BETWEEN_REQUESTS, Relaxed), now);
    }

    /// The time of a sample that is taken now. `None` between requests.
    pub fn claim(&self, now: u64) -> Option<u64> {
        Some(self.unclaimed[self.advance(PROGRESS.if_made()?.start.load(Relaxed), now)?].swap(0, Relaxed))
    }

    pub fn unclaimed(&self) -> u64 {
        self.unclaimed.iter().map(|time| time.load(Relaxed)).sum()
    }

    /// Returns the phase that the request is in.
    fn advance(&self, start: u64, now: u64) -> Option<usize> {
        let to = now.checked_sub(start)?;
        let from = PROGRESS.added.fetch_max(to, Relaxed);
        for (time, &[low, high]) in self.unclaimed.iter().zip(BOUNDS.array_windows()) {
            time.fetch_add(to.min(high).saturating_sub(from.max(low)), Relaxed);
        }
        BOUNDS.iter().rposition(|&low| low <= to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_requests_get_their_time_though_few_meet_a_tick() {
        let (meter, mut now, mut short, mut long) = (Meter::new().unwrap(), 0, 0, 0);
        for request in 1..=600 {
            meter.begin_request(now);
            short += if request % 25 == 0 { meter.claim(now + 300).unwrap() } else { 0 };
            now += 700;
            meter.end_request(now);
            assert_eq!(meter.claim(now + 10), None, "between requests");
            if request % 100 == 0 {
                meter.begin_request(now);
                long += (1500..70_000).step_by(4000).map(|tick| meter.claim(now + tick).unwrap()).sum::<u64>();
                now += 70_000;
                meter.end_request(now);
            }
        }
        assert_eq!(short + long + meter.unclaimed(), now);
        assert!(short.abs_diff(420_000) < 10_000 && long.abs_diff(420_000) < 25_000, "{short} {long}");
    }
}
