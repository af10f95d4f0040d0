//! What happens when native code gives up: the state is rebuilt, the cause is noted, and the interpreter goes on.

use super::frames::serve_interrupt;
use super::observe::observe;
use super::session::{Frame, NativeFrame, Session};
use super::state::{mode_of, server};
use super::{pace, rebuild, records, trigger};
use crate::ffi::{LiveFrame, Op, OpArray, engine, layout};
use crate::jit::abi::{ExitRecord, RegionState};
use crate::jit::config::Mode;
use crate::jit::ir::Reason;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Very hot code that cannot be compiled again yet asks again after this many calls and iterations.
const FUEL_WHILE_WAITING: i32 = 20_000;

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

/// The frame of the function that the region was compiled for, into which the others were inlined.
pub(super) unsafe fn root_frame(mut frame: Frame, exit: &ExitRecord) -> Frame {
    for _ in 0..exit.departure.depth {
        // SAFETY: an inlined call's frame has been rebuilt, with a link to its caller's.
        frame = unsafe { (*frame).prev_execute_data };
    }
    frame
}

fn promote(region: &RegionState, function: OpArray) {
    let record = records::of(function);
    // Its fuel was measured out to pay for this, so it is overdue.
    if !pace::affords(function, Duration::MAX, || record) {
        return region.fuel.store(FUEL_WHILE_WAITING, Relaxed);
    }
    // Calls that are under way go on in this code.
    region.fuel.store(i32::MAX, Relaxed);
    record.inspect(|record| record.is_very_hot.store(true, Relaxed));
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
    let (server, index, record) = (server(), function.index_of(departure.opline), records::of(function));
    if departure.reason != Reason::End {
        server.arena.pool.side_exits.fetch_add(1, Relaxed);
        server.counts.iter().for_each(|counts| counts.exit(function, index, departure.reason));
        server.listener.exited(frame, record, index, exit);
    }
    let Some(record) = record else { return false };
    let Some((site, next)) = record.site_at(departure.opline).zip(record.site_at(resume_address(exit))) else {
        return false;
    };
    let is_tracing = mode_of(record.residence()) == Mode::Tracing;
    let is_new = next.is_new();
    let mut learned = false;
    match departure.reason {
        Reason::End => return is_tracing && is_new,
        Reason::NeverRan => {}
        Reason::Scope => record.scope_varies.store(true, Relaxed),
        Reason::Destructor => site.note_failure(),
        _ => {
            if is_tracing {
                observe(frame, record, index);
            }
            learned = site.digest() != departure.profile;
            if !learned {
                site.note_failure();
            }
        }
    }
    let patience = spend_patience(exit.region);
    is_tracing && (is_new || learned && patience % 4 == 1)
}

/// Returns what there was.
fn spend_patience(region: &RegionState) -> u32 {
    let patience = region.patience.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).unwrap_or(0);
    if patience == 1 {
        retire(region);
    }
    patience
}
