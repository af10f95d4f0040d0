//! Which pages of a space are in use. A page is free again once everything on it is.
#![forbid(unsafe_code)]

use super::mapping::page_size;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::Relaxed};

/// Callers keep other writers away.
pub struct Pages<'a> {
    /// The address of the first.
    pub start: usize,
    /// For each page, how many claims touch it.
    pub claims: &'a [AtomicU16],
    /// How many have any.
    pub taken: &'a AtomicUsize,
}

impl Pages<'_> {
    fn touched_by(&self, bytes: &Range<usize>) -> &[AtomicU16] {
        if bytes.is_empty() {
            return &[];
        }
        &self.claims[(bytes.start - self.start) / page_size()..(bytes.end - self.start).div_ceil(page_size())]
    }

    pub fn claim(&self, bytes: &Range<usize>) {
        let were_free = self.touched_by(bytes).iter().filter(|claims| claims.fetch_add(1, Relaxed) == 0).count();
        self.taken.fetch_add(were_free, Relaxed);
    }

    pub fn release(&self, bytes: &Range<usize>) {
        let are_free = self.touched_by(bytes).iter().filter(|claims| claims.fetch_sub(1, Relaxed) == 1).count();
        self.taken.fetch_sub(are_free, Relaxed);
    }

    /// The first run of free pages within `bytes` that has the least of `lengths`, up to the most.
    pub fn find(&self, bytes: &Range<usize>, lengths: std::ops::RangeInclusive<usize>) -> Option<Range<usize>> {
        let (mut first, mut length) = (0, 0);
        for (index, claims) in self.touched_by(bytes).iter().enumerate() {
            match claims.load(Relaxed) {
                _ if length == *lengths.end() => break,
                0 => length += 1,
                _ if length >= *lengths.start() => break,
                _ => (first, length) = (index + 1, 0),
            }
        }
        lengths
            .contains(&length)
            .then(|| bytes.start + first * page_size()..bytes.start + (first + length) * page_size())
    }

    /// Frees every page within `bytes`, and reads none after the last that was taken.
    pub fn clear(&self, bytes: &Range<usize>) {
        for claims in self.touched_by(bytes).iter().take_while(|_| self.taken.load(Relaxed) != 0) {
            if claims.load(Relaxed) != 0 {
                claims.store(0, Relaxed);
                self.taken.fetch_sub(1, Relaxed);
            }
        }
    }
}
