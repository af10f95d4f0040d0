//! Paths that wait for the opline that they lead to.

use crate::jit::compiler::model::Path;
use std::collections::BTreeMap;
use std::ops::Range;

/// A path is large, and the map would move any that it held in place.
pub type Paths = Vec<Path>;

#[derive(Default)]
pub struct Pending(BTreeMap<u32, Paths>);

impl Pending {
    pub fn add(&mut self, opline: u32, path: Path) {
        self.0.entry(opline).or_default().push(path);
    }

    pub fn oplines_in(&self, oplines: Range<u32>) -> impl Iterator<Item = u32> {
        self.0.range(oplines).map(|it| *it.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn only_opline(&self) -> Option<u32> {
        self.0.keys().next().copied().filter(|_| self.0.len() == 1)
    }

    pub fn first_in(&self, oplines: Range<u32>) -> Option<u32> {
        self.oplines_in(oplines).next()
    }

    pub fn take(&mut self, opline: u32) -> Paths {
        self.0.remove(&opline).unwrap_or_default()
    }
}
