//! Runs the engine's handlers one at a time, noting what each opline sees. It patches nothing and holds no lock.

use super::observe::observe;
use super::session::{Frame, NativeFrame, Session};
use super::state::{server, thread};
use super::{handlers, nesting, records, trigger};
use crate::ffi::{LiveFrame, Op, OpArray, engine, sys};
use crate::jit::abi::Role;
use crate::jit::entries;
use crate::jit::ir::{Routine, Saved};
use crate::jit::profile::{Record, WELL_KNOWN};

/// A callee of up to this many oplines is always recorded with its caller, and one of up to that many until it is well
/// known. Others would not be inlined.
const CALLEE_SIZES: [u32; 2] = [24, 300];

/// A recording goes on while it finds code that is new, so that a long function is seen to its end.
const STEPS_PER_NEW_OPLINE: u32 = 16;

fn ends_at(session: &Session, op: Op) -> bool {
    let is_last = |role| role == Role::NativeLoop || role == Role::CountsIterations && op.address() == session.origin;
    session.budget == 0 || handlers::header(op).is_some_and(|header| is_last(header.role))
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
        || callee.op_count() <= CALLEE_SIZES[1] && records::of(callee).is_some_and(is_new)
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
    if opline == server().halt_op {
        return Next { handler: 0, opline };
    }
    // SAFETY: any other opline is one that the frame, which is current, is about to run. Until the root's caller is
    // current, the root has not returned.
    unsafe {
        if has_started && frame == session.caller {
            return returned(frame, opline, stack != 0);
        }
        let (op, live) = (Op::at(opline), LiveFrame::from_raw(frame));
        // Neither is an opline of the frame's function. A recording goes on at the `catch`.
        if op.opcode() == sys::ZEND_CALL_TRAMPOLINE || op.opcode() == sys::ZEND_HANDLE_EXCEPTION && session.budget != 0
        {
            return Next { handler: handlers::engine_handler(op).1, opline };
        }
        if op.opcode() == sys::ZEND_HANDLE_EXCEPTION || has_started && ends_at(session, op) {
            let finished = (stack != 0).then(|| nesting::finish_call(session.root, opline)).flatten();
            return finished.map_or(Next { handler: 0, opline }, |opline| returned(session.caller, opline, true));
        }
        if session.budget != 0 {
            let is_callee = has_started && (*frame).prev_execute_data == session.latest;
            if is_callee
                && !is_worth_recording(live.code())
                && !engine::calls_are_watched()
                && let Some(opline) = nesting::finish_call(frame, opline)
            {
                return step(native, (*engine::globals()).current_execute_data, opline, stack);
            }
            // Another frame's function may have been freed by now, with its record.
            session.record = session.record.filter(|_| frame == session.latest).or_else(|| records::of(live.code()));
            (session.latest, session.budget) = (frame, session.budget - 1);
            thread().recorded_steps.update(|steps| steps.saturating_add(1));
            if let Some(record) = session.record {
                let index = live.code().index_of(opline);
                if record.sites()[index as usize].count() == 0 {
                    session.budget += STEPS_PER_NEW_OPLINE;
                }
                observe(live, record, index);
            }
        }
        Next { handler: handlers::engine_handler(op).1, opline }
    }
}

/// Called when a counter runs out. Returns the code to go on in: a region's body, or the stepping loop.
pub unsafe extern "C" fn on_hot(native: &mut NativeFrame, frame: *mut sys::zend_execute_data, opline: usize) -> usize {
    // SAFETY: the interpreter was about to run this opline in this frame.
    let (function, caller, info) =
        unsafe { (LiveFrame::from_raw(frame).code(), (*frame).prev_execute_data, (*frame).info()) };
    native.session = Session { origin: opline, ..Session::finishing(frame, caller) };
    match trigger::on_hot(function, function.index_of(opline), info & sys::ZEND_CALL_TOP == 0) {
        trigger::Verdict::Run(body) => return body,
        trigger::Verdict::Record => native.session.record(),
        trigger::Verdict::Interpret => {}
    }
    server().routines.start(Routine::Step, Saved::Ints)
}
