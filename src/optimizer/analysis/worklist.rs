//! A set of small numbers that are waiting to be visited.

use crate::optimizer::budget;
use smallvec::SmallVec;

/// Passing over this many empty words counts as one step.
const WORDS_PER_STEP: usize = 8;

pub struct Worklist {
    words: SmallVec<[u64; 4]>,
    cursor: usize,
    count: usize,
}

impl Worklist {
    /// For the numbers below `limit`.
    pub fn new(limit: usize) -> Self {
        Self { words: SmallVec::from_elem(0, limit / 64 + 1), cursor: 0, count: 0 }
    }

    pub fn add(&mut self, number: usize) {
        let word = &mut self.words[number / 64];
        self.count += usize::from(*word & (1 << (number % 64)) == 0);
        *word |= 1 << (number % 64);
    }

    /// Sweeps upwards and wraps around, so that a loop's header is not revisited for each of its back edges.
    pub fn take(&mut self) -> Option<usize> {
        self.count = self.count.checked_sub(1)?;
        let (mut index, mut passed) = (self.cursor / 64, 0);
        let mut ahead = self.words[index] & (u64::MAX << (self.cursor % 64));
        while ahead == 0 {
            index = if index + 1 == self.words.len() { 0 } else { index + 1 };
            (ahead, passed) = (self.words[index], passed + 1);
        }
        budget::spend(1 + passed / WORDS_PER_STEP);
        self.words[index] &= !(1 << ahead.trailing_zeros());
        self.cursor = index * 64 + ahead.trailing_zeros() as usize;
        Some(self.cursor)
    }
}
