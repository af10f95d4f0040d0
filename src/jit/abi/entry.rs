//! What the handlers of the entries point to.

use super::region_state::RegionState;
use std::mem::offset_of;
use std::sync::atomic::AtomicUsize;

/// Counting stubs share this many counters, which they index by their opline's address.
pub const HEAT_COUNTERS: usize = 1 << 15;
/// The bytes from one stub's header to the next one's.
pub const STUB_SIZE: usize = 128;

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

/// Where a handler of ours finds the engine's. A stub's lies apart from its code, and is filled when the stub is first
/// needed. Valid when zeroed.
#[repr(C)]
pub struct Original {
    pub label: AtomicUsize,
    pub function: AtomicUsize,
}

/// Lies just before every handler of ours.
#[repr(C)]
pub struct EntryHeader {
    pub role: Role,
    /// The address of its `Original`.
    pub original: usize,
    /// What native code calls to run the function.
    pub start: usize,
    /// The native code for this opline, if there is any.
    pub body: usize,
    pub region: Option<&'static RegionState>,
}

impl EntryHeader {
    /// From a handler back to these fields of its header.
    pub const ORIGINAL_OFFSET: i32 = offset_of!(Self, original) as i32 - size_of::<Self>() as i32;
    pub const START_OFFSET: i32 = offset_of!(Self, start) as i32 - size_of::<Self>() as i32;

    pub fn is_native(&self) -> bool {
        matches!(self.role, Role::Native | Role::NativeLoop)
    }

    /// As it lies in memory.
    pub fn words(&self) -> [usize; size_of::<Self>() / size_of::<usize>()] {
        let Self { role, original, start, body, region } = *self;
        [role as usize, original, start, body, region.map_or(0, RegionState::address)]
    }
}
