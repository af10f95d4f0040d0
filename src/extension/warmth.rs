//! Whether a server has finished warming up, by what the JIT did in its latest requests.

use crate::ffi::workers;
use crate::jit;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The JIT's counters are marked once in this many requests.
const STEP: u64 = 100;
/// Enough for a site's rarer pages to be among them.
const WINDOW: u64 = 1000;
/// One more than the window spans, and one that another worker may be writing.
const MARKS: u64 = WINDOW / STEP + 2;

/// In the window of a warm server.
const MOST_COMPILATIONS: u64 = 100;
const MOST_EXITS: u64 = 20_000;

/// The number of requests, and then each mark's compilations and exits.
pub struct Warmth(&'static [AtomicU64]);

#[derive(Clone, Copy, Default)]
pub struct Recent {
    pub requests: u64,
    pub compiled: u64,
    pub side_exits: u64,
}

impl Recent {
    pub fn is_warm(self) -> bool {
        let is_within = |count: u64, most: u64| count * WINDOW <= most * self.requests;
        self.requests >= WINDOW && is_within(self.compiled, MOST_COMPILATIONS) && is_within(self.side_exits, MOST_EXITS)
    }
}

impl Warmth {
    /// Call before workers fork.
    pub fn new() -> io::Result<Self> {
        workers::shared_counters(1 + 2 * MARKS as usize).map(Self)
    }

    pub fn requests(&self) -> u64 {
        self.0[0].load(Relaxed)
    }

    fn mark(&self, request: u64) -> &[AtomicU64] {
        &self.0[1 + 2 * (request / STEP % MARKS) as usize..]
    }

    pub fn count_request(&self, status: impl FnOnce() -> jit::Status) {
        let request = self.0[0].fetch_add(1, Relaxed) + 1;
        if request.is_multiple_of(STEP) {
            let (mark, status) = (self.mark(request), status());
            mark[0].store(status.compiled, Relaxed);
            mark[1].store(status.side_exits, Relaxed);
        }
    }

    pub fn recent(&self, now: &jit::Status) -> Recent {
        let requests = self.requests();
        let first = requests.saturating_sub(WINDOW) / STEP * STEP;
        let since = |word: usize, count: u64| count.saturating_sub(self.mark(first)[word].load(Relaxed));
        Recent { requests: requests - first, compiled: since(0, now.compiled), side_exits: since(1, now.side_exits) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_warm_while_a_whole_window_is_quiet() {
        let (warmth, mut counts) = (Warmth::new().unwrap(), (0, 0));
        let mut serve = |requests: u64, compiled: u64, side_exits: u64| {
            let status = |(compiled, side_exits)| jit::Status { compiled, side_exits, ..jit::Status::default() };
            for _ in 0..requests {
                counts = (counts.0 + compiled, counts.1 + side_exits);
                warmth.count_request(|| status(counts));
            }
            let recent = warmth.recent(&status(counts));
            (recent.requests, recent.compiled, recent.is_warm())
        };
        assert_eq!(serve(999, 0, 0), (999, 0, false));
        assert_eq!(serve(1, 0, 0), (1000, 0, true));
        assert_eq!(serve(250, 2, 0), (1050, 500, false));
        assert_eq!(serve(1050, 0, 1), (1000, 0, true));
        assert_eq!(serve(5000, 0, 30), (1000, 0, false));
    }
}
