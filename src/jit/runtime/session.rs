//! The state of the loop that steps through the engine's handlers.

use crate::ffi::sys;
use crate::jit::abi;
use crate::jit::profile::Record;
use std::ptr;

pub type Frame = *mut sys::zend_execute_data;

/// How many oplines one recording may take.
const BUDGET: u32 = 2000;

/// Lives on the C stack, so that fibers and callbacks each have their own and a bailout leaves nothing behind.
#[repr(C)]
pub struct Session {
    /// Zero for a session that runs one opline and records nothing.
    pub budget: u32,
    pub has_started: bool,
    /// The frame whose return ends it, and that frame's caller.
    pub root: Frame,
    pub caller: Frame,
    /// The frame of the last step, and its function's record.
    pub latest: Frame,
    pub record: Option<&'static Record>,
    /// Coming back to this loop ends it too.
    pub origin: usize,
}

pub type NativeFrame = abi::NativeFrame<Session>;
const _: () = assert!(size_of::<NativeFrame>() <= size_of::<abi::NativeFrame>(), "native code leaves too little room");

impl Session {
    /// Gets past an opline whose installed handler would lead straight back here, and leaves the rest to the interpreter.
    pub fn finishing(root: Frame, caller: Frame) -> Self {
        Self { budget: 0, has_started: false, root, caller, latest: ptr::null_mut(), record: None, origin: 0 }
    }

    pub fn record(&mut self) {
        self.budget = BUDGET;
    }

    /// Lets the first opline's installed handler have it, like any other's.
    pub fn skip_first_step(&mut self) {
        self.has_started = true;
    }
}
