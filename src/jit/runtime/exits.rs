//! What happens when native code gives up: the state is rebuilt, the cause is noted, and the interpreter goes on.

use super::calls::Frame;
use super::recorder::Session;
use super::{ExitRecord, NativeFrame, RegionState, rebuild};
use crate::ffi::{LiveFrame, Op, OpArray, engine, layout, sys};
use crate::jit::ir::Reason;
use crate::jit::profile::{self, Record, WELL_KNOWN};
use crate::jit::{Mode, dump, inspect, jit, runtime::trigger};
use std::sync::atomic::Ordering::Relaxed;

/// Called by every guard's stub. Returns the opline to go on at, in the engine's current frame.
pub unsafe extern "C" fn on_exit(native: &mut NativeFrame, exit: &'static ExitRecord) -> usize {
    // SAFETY: the stub saved the registers for this exit.
    unsafe {
        let frame = rebuild::rebuild(exit, native);
        let resume = resume_address(exit);
        (*frame).opline = resume as *const _;
        let root = root_frame(frame, exit);
        native.session = Session::finishing(root, (*root).prev_execute_data);
        if exit.departure.reason == Reason::Interrupt {
            if exit.region.fuel.load(Relaxed) < 0 {
                promote(exit.region, LiveFrame::from_raw(root).code());
            }
            return if engine::is_interrupted() { serve_interrupt(frame) } else { resume };
        }
        if note(exit, LiveFrame::from_raw(frame)) {
            native.session.record();
        }
        if exit.departure.reason == Reason::End {
            native.session.skip_first_step();
        }
        resume
    }
}

/// Returns the opline to go on at.
pub(super) unsafe fn serve_interrupt(frame: Frame) -> usize {
    // SAFETY: the frame is current, and about to run its opline.
    unsafe {
        sys::tusk_serve_interrupt(frame);
        (*(*engine::globals()).current_execute_data).opline.addr()
    }
}

/// The frame of the function that the region was compiled for, into which the others were inlined.
pub(super) unsafe fn root_frame(mut frame: Frame, exit: &ExitRecord) -> Frame {
    for _ in 0..exit.departure.depth {
        // SAFETY: an inlined call's frame has been rebuilt, with a link to its caller's.
        frame = unsafe { (*frame).prev_execute_data };
    }
    frame
}

fn promote(region: &RegionState, function: OpArray) {
    // Calls that are under way go on in this code.
    region.fuel.store(i32::MAX, Relaxed);
    Record::of(function).inspect(|record| record.is_very_hot.store(true, Relaxed));
    retire(region);
}

fn retire(region: &RegionState) {
    // SAFETY: the region's code was running, so its function is alive.
    trigger::retire(unsafe { Op::at(region.opline.load(Relaxed)) }, region.handler.load(Relaxed));
}

pub(super) fn resume_address(exit: &ExitRecord) -> usize {
    exit.departure.opline.wrapping_add_signed((exit.departure.resume * layout::OP_SIZE) as isize)
}

/// Counts the exit against its opline and region. Returns whether the code that follows is worth recording.
pub(super) fn note(exit: &ExitRecord, frame: LiveFrame) -> bool {
    let (departure, function) = (exit.departure, frame.code());
    if departure.reason != Reason::End {
        jit().arena.pool.side_exits.fetch_add(1, Relaxed);
        jit()
            .counts
            .iter()
            .for_each(|counts| counts.exit(function, index_of(function, departure.opline), departure.reason));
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
        retire(region);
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
