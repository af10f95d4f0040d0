//! `tusk.control_share`: some requests run without native code, and their CPU time is set against the others'.

use crate::ffi::threads::per_thread;
use crate::ffi::{limits, workers};
use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use xxhash_rust::xxh3::xxh3_64;

/// The most requests that are compared.
const WINDOW: u64 = 100_000;
/// The mean of fewer requests is too far from normal for a margin.
const FEWEST_REQUESTS: u64 = 30;
/// Standard errors on each side of a 95% confidence interval.
const CONFIDENCE: f64 = 1.96;
/// Two errors that no number of requests averages out, as measured on Laravel. A control request still goes through the
/// handlers of native code, which send it on. And the rarer group finds the processor's caches filled for the other.
const DETOURS: f64 = 0.07;
const COLD_CACHES: f64 = 0.04;

/// The shared words: the next lot, the requests measured, each group's requests and nanoseconds, and then the window.
const NEXT_LOT: usize = 0;
const MEASURED: usize = 1;
const TOTALS: usize = 2;
const FIRST_TIME: usize = TOTALS + 4;

per_thread! {
    static IS_CONTROL: Cell<bool> = Cell::new(false);
    static COUNTED_TO_NS: Cell<u64> = Cell::new(0);
}

pub struct Control {
    share: f64,
    words: &'static [AtomicU64],
}

/// The requests of one kind: with native code, or without.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub requests: u64,
    pub mean_ns: f64,
    /// Of the mean.
    pub margin_ns: Option<f64>,
    /// These two count from the server's start.
    pub total_requests: u64,
    pub total_ns: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Comparison {
    pub share: f64,
    pub native: Group,
    pub interpreted: Group,
}

impl Control {
    /// Call before workers fork.
    pub fn new(share: f64) -> io::Result<Self> {
        let words = workers::shared_counters(FIRST_TIME + WINDOW as usize)?;
        // So that a repeated trial does not repeat its luck.
        words[NEXT_LOT].store(RandomState::new().hash_one(0), Relaxed);
        Ok(Self { share, words })
    }

    /// Whether the present request runs without native code.
    pub fn is_control(&self) -> bool {
        IS_CONTROL.get()
    }

    pub fn begin_request(&self) {
        self.draw();
        // A request is charged from the end of the one before, so that accepting it and cleaning up count too.
        if COUNTED_TO_NS.get() == 0 {
            COUNTED_TO_NS.set(limits::cpu_time().as_nanos() as u64);
        }
    }

    /// By lot, since every tenth request could always be the same page.
    fn draw(&self) {
        let lot = xxh3_64(&self.words[NEXT_LOT].fetch_add(1, Relaxed).to_le_bytes());
        IS_CONTROL.set(f64::from(lot as u32) < self.share * f64::from(u32::BITS).exp2());
    }

    pub fn end_request(&self, is_counted: bool) {
        let now = limits::cpu_time().as_nanos() as u64;
        // A forked child's clock has started again.
        if let Some(time) = now.checked_sub(COUNTED_TO_NS.replace(now)).filter(|_| is_counted) {
            self.record(time);
        }
    }

    fn totals(&self, is_control: bool) -> &[AtomicU64] {
        &self.words[TOTALS + 2 * usize::from(is_control)..]
    }

    /// A request's nanoseconds, above a bit for its group. Zero until it is written.
    fn slot(&self, request: u64) -> &AtomicU64 {
        &self.words[FIRST_TIME + (request % WINDOW) as usize]
    }

    fn record(&self, time_ns: u64) {
        let totals = self.totals(self.is_control());
        totals[0].fetch_add(1, Relaxed);
        totals[1].fetch_add(time_ns, Relaxed);
        let request = self.words[MEASURED].fetch_add(1, Relaxed);
        self.slot(request).store(time_ns << 1 | u64::from(self.is_control()), Relaxed);
    }

    /// Over the later half of the requests, which leaves the warm-up behind while the margin keeps shrinking.
    pub fn compare(&self) -> Comparison {
        let end = self.words[MEASURED].load(Relaxed);
        let slots = (end - end.div_ceil(2).min(WINDOW)..end).map(|request| self.slot(request).load(Relaxed));
        let slots: Vec<_> = slots.filter(|&slot| slot != 0).collect();
        let group = |is_control: bool| {
            let times = slots.iter().filter(|&slot| slot & 1 == u64::from(is_control)).map(|slot| (slot >> 1) as f64);
            let [total_requests, total_ns] = [0, 1].map(|word| self.totals(is_control)[word].load(Relaxed));
            Group { total_requests, total_ns, ..Group::of(&times.collect::<Vec<_>>()) }
        };
        Comparison { share: self.share, native: group(false), interpreted: group(true) }
    }
}

impl Group {
    fn of(times: &[f64]) -> Self {
        let (requests, count) = (times.len() as u64, times.len().max(1) as f64);
        let mean_ns = times.iter().fold(0.0, |sum, time| sum + time) / count;
        let variance = || times.iter().map(|time| (time - mean_ns).powi(2)).sum::<f64>() / (count - 1.0);
        let margin_ns = (requests >= FEWEST_REQUESTS).then(|| CONFIDENCE * (variance() / count).sqrt());
        Self { requests, mean_ns, margin_ns, ..Self::default() }
    }
}

impl Comparison {
    fn bias(&self) -> f64 {
        DETOURS + COLD_CACHES * (1.0 - 2.0 * self.share).abs()
    }

    /// How many times as fast a request is with native code, and the margin of that. `None` for too few requests.
    pub fn speedup(&self) -> Option<(f64, f64)> {
        let relative = |group: Group| Some(group.margin_ns? / group.mean_ns);
        let speedup = self.interpreted.mean_ns / self.native.mean_ns;
        Some((speedup, speedup * (relative(self.native)?.hypot(relative(self.interpreted)?) + self.bias())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_lots(share: f64, seed: u64) -> Control {
        let control = Control::new(share).unwrap();
        control.words[NEXT_LOT].store(seed << 32, Relaxed);
        control
    }

    /// Three pages in turn, which take `gain` times as long without native code.
    fn serve(control: &Control, requests: u64, gain: f64) {
        for page in [1e6, 4e6, 15e6].into_iter().cycle().take(requests as usize) {
            control.draw();
            control.record(if control.is_control() { page * gain } else { page } as u64);
        }
    }

    #[test]
    fn the_margin_for_chance_covers_the_truth_nineteen_times_in_twenty() {
        let covers = |run: &u64| {
            let control = with_lots(1.0 / 3.0, *run);
            serve(&control, 2000, 1.25);
            let (speedup, margin) = control.compare().speedup().unwrap();
            (speedup - 1.25).abs() <= margin - speedup * control.compare().bias()
        };
        let covered = (0..400).filter(covers).count();
        assert!((368..=392).contains(&covered), "{covered}");
    }

    #[test]
    fn the_warm_up_is_left_behind_and_the_totals_keep_it() {
        let control = with_lots(0.1, 0);
        serve(&control, WINDOW, 0.5);
        serve(&control, 2 * WINDOW, 2.0);
        let comparison @ Comparison { native, interpreted, .. } = control.compare();
        assert_eq!(native.requests + interpreted.requests, WINDOW);
        assert_eq!(native.total_requests + interpreted.total_requests, 3 * WINDOW);
        assert!(interpreted.requests.abs_diff(WINDOW / 10) < WINDOW / 200);
        assert!(
            comparison
                .speedup()
                .is_some_and(|(speedup, margin)| (speedup - 2.0).abs() < 0.05 && (0.21..0.26).contains(&margin))
        );
    }

    #[test]
    fn few_requests_or_one_group_give_no_verdict() {
        for (share, requests) in [(0.5, 0), (0.5, 2 * FEWEST_REQUESTS), (1.0, 1000)] {
            let control = with_lots(share, 0);
            serve(&control, requests, 2.0);
            assert!(control.compare().speedup().is_none());
        }
    }
}
