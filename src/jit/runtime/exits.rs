//! What happens when native code gives up: the state is rebuilt, the cause is noted, and the interpreter goes on.

use super::recorder::Session;
use super::{ExitRecord, NativeFrame, RegionState, rebuild};
use crate::ffi::{LiveFrame, Op, OpArray, engine, layout, sys};
use crate::jit::ir::Reason;
use crate::jit::profile::{self, Record, WELL_KNOWN};
use crate::jit::{Mode, dump, inspect, jit, trigger};
use std::sync::atomic::Ordering::Relaxed;

/// Called by every guard's stub. Returns the opline to go on at, in the engine's current frame.
pub unsafe extern "C" fn on_exit(native: &mut NativeFrame, exit: &'static ExitRecord) -> usize {
    // SAFETY: the stub saved the registers for this exit.
    unsafe {
        let frame = rebuild::rebuild(exit, native);
        let resume = resume_address(exit);
        (*frame).opline = resume as *const _;
        native.session = Session::single_step();
        if exit.departure.reason == Reason::Interrupt {
            sys::tusk_serve_interrupt(frame);
            return (*(*engine::globals()).current_execute_data).opline.addr();
        }
        if note(exit, LiveFrame::from_raw(frame)) {
            native.session = Session::recording(outermost_caller(frame, exit.region), 0);
        }
        if exit.departure.reason == Reason::End {
            native.session.skip_first_step();
        }
        resume
    }
}

/// The caller of the function that the region was compiled for, into which the others were inlined.
unsafe fn outermost_caller(
    mut frame: *mut sys::zend_execute_data,
    region: &RegionState,
) -> *mut sys::zend_execute_data {
    // SAFETY: the frames from the innermost to that function's are of user code.
    unsafe {
        while !LiveFrame::from_raw(frame).code().holds_opline(region.opline.load(Relaxed)) {
            frame = (*frame).prev_execute_data;
        }
        (*frame).prev_execute_data
    }
}

pub(super) fn resume_address(exit: &ExitRecord) -> usize {
    exit.departure.opline.wrapping_add_signed((exit.departure.resume * layout::OP_SIZE) as isize)
}

/// Counts the exit against its opline and region. Returns whether the code that follows is worth recording.
pub(super) fn note(exit: &ExitRecord, frame: LiveFrame) -> bool {
    let (departure, function) = (exit.departure, frame.code());
    if departure.reason != Reason::End {
        jit().arena.pool.side_exits.fetch_add(1, Relaxed);
        dump::exit(function, index_of(function, departure.opline), departure.reason);
    }
    let Some(record) = Record::of(function) else { return false };
    let Some((site, next)) = record.site_at(departure.opline).zip(record.site_at(resume_address(exit))) else {
        return false;
    };
    let records = jit().mode_of(record.residence()) == Mode::Tracing;
    let is_new = next.count() < WELL_KNOWN / 4;
    if departure.reason != Reason::End {
        inspect::exited(frame, record, index_of(function, departure.opline), exit);
    }
    let mut learned = false;
    match departure.reason {
        Reason::End => return records && is_new,
        Reason::NeverRan => {}
        Reason::Scope => record.scope_varies.store(true, Relaxed),
        Reason::Destructor => site.note_failure(),
        _ => {
            if records {
                profile::observe(frame, record, index_of(function, departure.opline));
            }
            learned = site.digest() != departure.profile;
            if !learned {
                site.note_failure();
            }
        }
    }
    let patience = spend_patience(exit.region);
    records && (is_new || learned && patience % 4 == 1)
}

pub(super) fn index_of(function: OpArray, opline: usize) -> u32 {
    ((opline - function.opcodes_address()) / layout::OP_SIZE as usize) as u32
}

/// Returns what there was.
fn spend_patience(region: &RegionState) -> u32 {
    let patience = region.patience.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).unwrap_or(0);
    if patience == 1 {
        // SAFETY: the region's code was running, so its function is alive.
        trigger::retire(unsafe { Op::at(region.opline.load(Relaxed)) }, region.handler.load(Relaxed));
    }
    patience
}

/// Sends `frame` to the engine's exception handling, and returns the opline that does it.
pub unsafe extern "C" fn rethrow(frame: *mut sys::zend_execute_data) -> usize {
    // SAFETY: the frame is of user code, with its opline saved.
    unsafe {
        let globals = engine::globals();
        if u32::from((*(*frame).opline).opcode) != sys::ZEND_HANDLE_EXCEPTION {
            (*globals).opline_before_exception = (*frame).opline;
            (*frame).opline = (&raw const (*globals).exception_op).cast();
        }
        (*frame).opline.addr()
    }
}
