//! Counters that all workers share, found by a hash of what they count.

use crate::ffi::workers;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOTS: usize = 1 << 20;
const MOST_PROBES: usize = 64;

/// Pairs of a hash and its count.
pub struct Tally(&'static [[AtomicU64; 2]]);

pub fn hash(key: impl Hash) -> u64 {
    FxBuildHasher.hash_one(key).max(1)
}

impl Tally {
    pub fn new() -> io::Result<Self> {
        Ok(Self(workers::shared_counters(2 * SLOTS)?.as_chunks().0))
    }

    fn probe(&self, hash: u64) -> impl Iterator<Item = &[AtomicU64; 2]> {
        (0..MOST_PROBES).map(move |step| &self.0[(hash as usize).wrapping_add(step) % SLOTS])
    }

    /// Returns whether this is the key's first amount. Takes no lock and allocates nothing.
    pub fn add(&self, key: impl Hash, amount: u64) -> bool {
        self.counter(key).is_some_and(|counter| counter.fetch_add(amount, Relaxed) == 0)
    }

    pub fn set(&self, key: impl Hash, value: u64) {
        self.counter(key).inspect(|counter| counter.store(value, Relaxed));
    }

    /// `None` where there is no room for a new key.
    fn counter(&self, key: impl Hash) -> Option<&AtomicU64> {
        let hash = hash(key);
        let is_anothers =
            |slot: &&[AtomicU64; 2]| slot[0].compare_exchange(0, hash, Relaxed, Relaxed).is_err_and(|it| it != hash);
        self.probe(hash).find(|slot| !is_anothers(slot)).map(|slot| &slot[1])
    }

    pub fn get(&self, key: impl Hash) -> u64 {
        let hash = hash(key);
        let slot = self.probe(hash).find(|slot| [0, hash].contains(&slot[0].load(Relaxed)));
        slot.map_or(0, |slot| slot[1].load(Relaxed))
    }
}
