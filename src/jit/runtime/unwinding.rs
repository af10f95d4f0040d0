//! Takes an exception to its `catch` or `finally`, and keeps the native callers that are above that.

use super::handlers;
use super::session::{Frame, NativeFrame, Session};
use super::state::{server, thread};
use crate::ffi::{Op, engine, sys};
use crate::jit::abi::ReturnPair;
use crate::jit::ir::{MAX_INLINING_DEPTH, Routine, Saved};
use std::{iter, ptr};

/// Without an address the interpreter goes on.
#[repr(C)]
pub struct Next {
    address: usize,
    /// Null for a handler to call. Otherwise the address is jumped to, once the return pairs below this are dropped but
    /// for one.
    above_pair: *const ReturnPair,
}

/// The function that runs the opline, if that looks for a `catch`. The engine would look it up in a table each time.
#[inline(always)]
fn searching_handler(op: Op) -> Option<usize> {
    let kind = [sys::ZEND_HANDLE_EXCEPTION, sys::ZEND_CATCH].iter().position(|&it| it == op.opcode())?;
    let latest = &thread().searching_handlers[kind];
    if latest.get().0 != op.raw().handler.addr() {
        latest.set(handlers::engine_handler(op));
    }
    Some(latest.get().1)
}

/// Called until the exception has been caught, or has left for C. `stack` is as for `recorder::step`.
pub unsafe extern "C" fn unwind(native: &mut NativeFrame, frame: Frame, opline: usize, stack: usize) -> Next {
    let to_interpreter = Next { address: 0, above_pair: ptr::null() };
    if opline == server().halt_op {
        return to_interpreter;
    }
    // SAFETY: any other opline is one that the frame, which is current, is about to run. The pairs lie below the native
    // frame, and one whose frame has been popped matches none that is alive.
    unsafe {
        let op = Op::at(opline);
        if !(*engine::globals()).exception.is_null() {
            return Next { address: searching_handler(op).unwrap_or(0), ..to_interpreter };
        }
        let first = ptr::with_exposed_provenance::<ReturnPair>(ptr::from_mut(native).addr()).sub(1);
        let callers = iter::successors(Some(frame), |it| Some((**it).prev_execute_data).filter(|it| !it.is_null()));
        let is_alive =
            |pair: &*const ReturnPair| callers.clone().take(MAX_INLINING_DEPTH + 1).any(|it| it == (**pair).callee);
        let waiting = (1..=stack / size_of::<ReturnPair>()).rev().map(|depth| first.sub(depth)).find(is_alive);
        let body = handlers::header(op).filter(|it| it.is_native() && thread().data().enabled.get()).map(|it| it.body);
        let address = match (body, waiting.map(|pair| (*pair).callee)) {
            (Some(body), callee) if callee.is_none_or(|callee| callee == frame) => body,
            // The caller waits for a function into which this one was inlined, or for one that is interpreted here.
            (_, Some(callee)) => {
                native.session = Session::finishing(callee, (*callee).prev_execute_data);
                native.session.skip_first_step();
                server().routines.start(Routine::Step, Saved::Ints)
            }
            (_, None) => 0,
        };
        Next { address, above_pair: waiting.unwrap_or(first).add(1) }
    }
}
