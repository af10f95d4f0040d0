//! Where the code that all regions share has been put.

use crate::jit::ir::{CFunction, Routine, Saved};

pub struct Routines {
    /// By `Saved`, then by `Routine`.
    pub starts: [[usize; Routine::ALL.len()]; Saved::ALL.len()],
    /// By `CFunction::index`.
    pub bridges: Vec<usize>,
}

impl Routines {
    pub fn start(&self, routine: Routine, saved: Saved) -> usize {
        self.starts[saved as usize][routine as usize]
    }

    pub fn bridge(&self, function: CFunction) -> usize {
        self.bridges[function.index()]
    }
}
