//! Runs the engine's handlers one at a time, noting what each opline sees. It patches nothing and holds no lock.

use super::NativeFrame;
use super::exits::index_of;
use crate::ffi::{LiveFrame, Op, sys};
use crate::jit::entry::{self, EntryHeader, Role};
use crate::jit::profile::{self, Record};
use crate::jit::{jit, trigger};
use std::ptr;

/// How many oplines one recording may take.
const BUDGET: u32 = 1000;

/// Lives on the C stack, so that fibers and callbacks each have their own and a bailout leaves nothing behind.
#[repr(C)]
pub struct Session {
    /// Zero for a session that runs one opline and records nothing.
    budget: u32,
    has_started: bool,
    /// Coming back to this frame or to this loop ends it.
    caller: *mut sys::zend_execute_data,
    origin: usize,
}

impl Session {
    /// Gets past an opline whose installed handler would lead straight back here.
    pub fn single_step() -> Self {
        Self { budget: 0, has_started: false, caller: ptr::null_mut(), origin: 0 }
    }

    pub fn recording(caller: *mut sys::zend_execute_data, origin: usize) -> Self {
        Self { budget: BUDGET, has_started: false, caller, origin }
    }

    /// Lets the first opline's installed handler have it, like any other's.
    pub fn skip_first_step(&mut self) {
        self.has_started = true;
    }
}

/// Returns the handler function to call next, or zero to let the interpreter go on.
pub unsafe extern "C" fn step(native: &mut NativeFrame, frame: *mut sys::zend_execute_data, opline: usize) -> usize {
    let session = &mut native.session;
    let has_started = std::mem::replace(&mut session.has_started, true);
    if opline == jit().halt_op || has_started && (session.budget == 0 || frame == session.caller) {
        return 0;
    }
    // SAFETY: any other opline is one that the frame, which is current, is about to run.
    let (op, frame) = unsafe { (Op::at(opline), LiveFrame::from_raw(frame)) };
    if matches!(op.opcode(), sys::ZEND_HANDLE_EXCEPTION | sys::ZEND_CALL_TRAMPOLINE) {
        return 0;
    }
    let ends_here = |role| role == Role::NativeLoop || role == Role::CountsIterations && opline == session.origin;
    if has_started && EntryHeader::of(op).is_some_and(|header| ends_here(header.role)) {
        return 0;
    }
    if session.budget != 0 {
        session.budget -= 1;
        if let Some(record) = Record::of(frame.code()) {
            profile::observe(frame, record, index_of(frame.code(), opline));
        }
    }
    entry::engine_handler(op).1
}

/// Called when a counter runs out. Returns the code to go on in: a region's body, or the stepping loop.
pub unsafe extern "C" fn on_hot(native: &mut NativeFrame, frame: *mut sys::zend_execute_data, opline: usize) -> usize {
    // SAFETY: the interpreter was about to run this opline in this frame.
    let (function, caller) = unsafe { (LiveFrame::from_raw(frame).code(), (*frame).prev_execute_data) };
    native.session = match trigger::on_hot(function, index_of(function, opline)) {
        trigger::Verdict::Run(body) => return body,
        trigger::Verdict::Record => Session::recording(caller, opline),
        trigger::Verdict::Interpret => Session::single_step(),
    };
    jit().routines.step
}

/// Readies the stepping loop to run one opline.
pub extern "C" fn begin_single_step(native: &mut NativeFrame) {
    native.session = Session::single_step();
}
