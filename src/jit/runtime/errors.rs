//! Keeps the file of a fatal error exact where it strikes in an inlined function that has no frame.
//!
//! Before it allocates, such code stores its own opline in the frame that does exist, which gives the line. An engine
//! that raises the error later notes the file at once, so there the code also sets the engine's override for it.

use super::records;
use super::state::started;
use crate::ffi::{Callable, LiveFrame, Published, engine, sys};
use crate::jit::config::Residence;
use std::ptr;

type ErrorCallback = unsafe extern "C" fn(libc::c_int, *mut sys::zend_string, u32, *mut sys::zend_string);

static ENGINE_CALLBACK: Published<ErrorCallback> = Published::none();

/// The file of the opline that the current frame points to, where that is another function's.
unsafe fn inlined_file() -> Option<*mut sys::zend_string> {
    // SAFETY: the current frame, where there is one, is valid, and is only read further if it is of user code.
    unsafe {
        let mut frame = (*engine::globals()).current_execute_data.as_ref()?;
        while Callable::from_raw(frame.func)?.is_builtin() {
            frame = frame.prev_execute_data.as_ref()?;
        }
        if LiveFrame::from_raw(frame).code().holds_opline(frame.opline.addr()) {
            return None;
        }
        [Residence::Shared, Residence::Private]
            .into_iter()
            .find_map(|residence| records::file_of(residence, frame.opline.addr()))
    }
}

unsafe extern "C" fn report(kind: libc::c_int, file: *mut sys::zend_string, line: u32, message: *mut sys::zend_string) {
    // SAFETY: the engine's callback gets what it would have got, or another script's name for the file.
    unsafe {
        let file =
            if kind as u32 == sys::E_ERROR && started().is_some() { inlined_file().unwrap_or(file) } else { file };
        // The error cuts short the code that would have cleared it. The engine's own uses override the line too.
        let globals = engine::globals();
        if kind as u32 == sys::E_ERROR && (*globals).lineno_override == -1 {
            (*globals).filename_override = ptr::null_mut();
        }
        if let Some(callback) = ENGINE_CALLBACK.get() {
            callback(kind, file, line, message);
        }
    }
}

pub fn watch_errors() {
    // SAFETY: at start-up, on the one thread, as the hook is meant to be used.
    unsafe { ENGINE_CALLBACK.set(ptr::replace(&raw mut sys::zend_error_cb, Some(report))) };
}

pub fn stop_watching_errors() {
    // SAFETY: at shutdown, on the one thread.
    unsafe {
        if sys::zend_error_cb.map(|hook| hook as *const ()) == Some(report as *const ()) {
            sys::zend_error_cb = ENGINE_CALLBACK.get().copied();
        }
    }
}
