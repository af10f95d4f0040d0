//! Paths that wait for the opline that they lead to.

use super::merge::Path;
use std::ops::Range;

/// The earliest opline is last, since that is the one to be lowered next.
#[derive(Default)]
pub struct Pending(Vec<(u32, Path)>);

impl Pending {
    fn before(&self, opline: u32) -> usize {
        self.0.partition_point(|it| it.0 >= opline)
    }

    pub fn add(&mut self, opline: u32, path: Path) {
        self.0.insert(self.before(opline), (opline, path));
    }

    pub fn oplines(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|it| it.0)
    }

    pub fn first_in(&self, oplines: Range<u32>) -> Option<u32> {
        Some(self.0[..self.before(oplines.start)].last()?.0).filter(|&first| first < oplines.end)
    }

    pub fn take(&mut self, opline: u32) -> impl ExactSizeIterator<Item = Path> {
        self.0.drain(self.before(opline + 1)..self.before(opline)).map(|it| it.1)
    }

    pub fn take_where(&mut self, test: impl Fn(u32) -> bool) -> Vec<(u32, Path)> {
        self.0.extract_if(.., |it| test(it.0)).collect()
    }
}
