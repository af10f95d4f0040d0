//! What the handlers of the entries point to.

use super::region_state::RegionState;
use std::mem::offset_of;

/// Counting stubs share this many counters, which they index by their opline's address.
pub const HEAT_COUNTERS: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Role {
    CountsCalls,
    CountsIterations,
    /// Goes straight to the engine's handler.
    Idle,
    Native,
    NativeLoop,
}

/// The engine's own handler for an opline: the label that the interpreter jumps to, and the same as a function.
pub type EngineHandler = (usize, usize);

/// Lies just before every handler of ours.
#[repr(C)]
pub struct EntryHeader {
    pub role: Role,
    /// The engine's handler, as the interpreter jumps to it.
    pub label: usize,
    /// The same, as a function.
    pub function: usize,
    /// What native code calls to run the function.
    pub start: usize,
    /// The native code for this opline, if there is any.
    pub body: usize,
    pub region: Option<&'static RegionState>,
}

impl EntryHeader {
    /// From a handler back to these fields of its header.
    pub const LABEL_OFFSET: i32 = offset_of!(Self, label) as i32 - size_of::<Self>() as i32;
    pub const START_OFFSET: i32 = offset_of!(Self, start) as i32 - size_of::<Self>() as i32;

    pub fn is_native(&self) -> bool {
        matches!(self.role, Role::Native | Role::NativeLoop)
    }

    /// As it lies in memory.
    pub fn words(&self) -> [usize; size_of::<Self>() / size_of::<usize>()] {
        let Self { role, label, function, start, body, region } = *self;
        [role as usize, label, function, start, body, region.map_or(0, RegionState::address)]
    }
}
