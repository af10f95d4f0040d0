//! Runs the engine's handlers one at a time, noting what each opline sees. It patches nothing and holds no lock.

use super::calls::Frame;
use super::exits::index_of;
use super::nesting;
use crate::ffi::{LiveFrame, Op, OpArray, engine, sys};
use crate::jit::ir::{Routine, Saved};
use crate::jit::profile::{self, Record, WELL_KNOWN};
use crate::jit::runtime::entry::{self, EntryHeader, Role};
use crate::jit::{abi, entries};
use crate::jit::{jit, runtime::trigger};
use std::ptr;

/// How many oplines one recording may take.
const BUDGET: u32 = 2000;
/// A callee of up to this many oplines is always recorded with its caller, and one of up to that many until it is well
/// known. Others would not be inlined.
const CALLEE_SIZES: [u32; 2] = [24, 300];

/// Lives on the C stack, so that fibers and callbacks each have their own and a bailout leaves nothing behind.
#[repr(C)]
pub struct Session {
    /// Zero for a session that runs one opline and records nothing.
    budget: u32,
    has_started: bool,
    /// The frame whose return ends it, and that frame's caller.
    root: Frame,
    caller: Frame,
    /// The frame of the last step.
    latest: Frame,
    record: Option<&'static Record>,
    /// Coming back to this loop ends it too.
    origin: usize,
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

    fn ends_at(&self, op: Op) -> bool {
        let is_last = |role| role == Role::NativeLoop || role == Role::CountsIterations && op.address() == self.origin;
        self.budget == 0 || EntryHeader::of(op).is_some_and(|header| is_last(header.role))
    }
}

/// A handler function to call on the opline. Without one, the interpreter goes on at the opline; without either, the
/// native caller does.
#[repr(C)]
pub struct Next {
    handler: usize,
    opline: usize,
}

fn is_worth_recording(callee: OpArray) -> bool {
    let is_new = |record: &Record| record.sites()[entries::body_index(callee) as usize].count() < WELL_KNOWN;
    callee.op_count() <= CALLEE_SIZES[0]
        || callee.op_count() <= CALLEE_SIZES[1] && Record::of(callee).is_some_and(is_new)
}

/// Where the session's caller goes on, once that is the current frame again.
unsafe fn returned(caller: Frame, opline: usize, is_native: bool) -> Next {
    // SAFETY: a native caller is at the opline that made the call.
    let is_usual =
        is_native && unsafe { (*caller).opline.add(1).addr() == opline && (*engine::globals()).exception.is_null() };
    Next { handler: 0, opline: if is_usual { 0 } else { opline } }
}

/// `stack` is the size of the return addresses into native callers.
pub unsafe extern "C" fn step(native: &mut NativeFrame, frame: Frame, opline: usize, stack: usize) -> Next {
    let session = &mut native.session;
    let has_started = std::mem::replace(&mut session.has_started, true);
    if opline == jit().halt_op {
        return Next { handler: 0, opline };
    }
    // SAFETY: any other opline is one that the frame, which is current, is about to run. Until the root's caller is
    // current, the root has not returned.
    unsafe {
        if has_started && frame == session.caller {
            return returned(frame, opline, stack != 0);
        }
        let (op, live) = (Op::at(opline), LiveFrame::from_raw(frame));
        if op.opcode() == sys::ZEND_CALL_TRAMPOLINE {
            return Next { handler: entry::engine_handler(op).1, opline };
        }
        if op.opcode() == sys::ZEND_HANDLE_EXCEPTION || has_started && session.ends_at(op) {
            let finished = (stack != 0).then(|| nesting::finish_call(session.root, opline)).flatten();
            return finished.map_or(Next { handler: 0, opline }, |opline| returned(session.caller, opline, true));
        }
        if session.budget != 0 {
            let is_callee = has_started && (*frame).prev_execute_data == session.latest;
            if is_callee
                && !is_worth_recording(live.code())
                && let Some(opline) = nesting::finish_call(frame, opline)
            {
                return step(native, (*engine::globals()).current_execute_data, opline, stack);
            }
            (session.latest, session.budget) = (frame, session.budget - 1);
            session.record =
                session.record.filter(|it| it.site_at(opline).is_some()).or_else(|| Record::of(live.code()));
            if let Some(record) = session.record {
                profile::observe(live, record, index_of(live.code(), opline));
            }
        }
        Next { handler: entry::engine_handler(op).1, opline }
    }
}

/// Called when a counter runs out. Returns the code to go on in: a region's body, or the stepping loop.
pub unsafe extern "C" fn on_hot(native: &mut NativeFrame, frame: *mut sys::zend_execute_data, opline: usize) -> usize {
    // SAFETY: the interpreter was about to run this opline in this frame.
    let (function, caller) = unsafe { (LiveFrame::from_raw(frame).code(), (*frame).prev_execute_data) };
    native.session = Session { origin: opline, ..Session::finishing(frame, caller) };
    match trigger::on_hot(function, index_of(function, opline)) {
        trigger::Verdict::Run(body) => return body,
        trigger::Verdict::Record => native.session.record(),
        trigger::Verdict::Interpret => {}
    }
    jit().routines.start(Routine::Step, Saved::Ints)
}
