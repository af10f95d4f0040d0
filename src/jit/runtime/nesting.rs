//! Lets the interpreter finish a call while native code, or a recording, waits for it on the C stack.

use super::frames::{pop, rethrow};
use super::release::release_counted;
use super::session::Frame;
use super::stack;
use crate::ffi::{Callable, engine, sys};

/// Interprets from `opline` of the current frame until `frame` has returned, as when C code has called it. Returns the
/// opline at which its caller goes on; `None` if nothing was done.
///
/// # Safety
/// `frame` is the current frame or one of its callers, with only frames of user code after it. No extension watches
/// calls: where one does, native code makes none.
pub unsafe fn finish_call(frame: Frame, opline: usize) -> Option<usize> {
    // The engine frees named arguments, and hands `$this` to a generator, differently for a caller in C.
    const UNSUITABLE: u32 = sys::ZEND_CALL_TOP | sys::ZEND_CALL_CODE | sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS;
    // SAFETY: the caller's promise. The engine leaves such a frame, and its `$this`, to whoever ran it.
    unsafe {
        let (globals, info, caller) = (engine::globals(), (*frame).info(), (*frame).prev_execute_data);
        if info & UNSUITABLE != 0
            || Callable::at((*frame).func.addr()).has_flag(sys::ZEND_ACC_GENERATOR | sys::ZEND_ACC_CALL_VIA_TRAMPOLINE)
            || !stack::has_room_to_nest()
        {
            return None;
        }
        (*frame).set_info(info | sys::ZEND_CALL_TOP);
        (*(*globals).current_execute_data).opline = opline as *const _;
        sys::execute_ex((*globals).current_execute_data);
        if info & sys::ZEND_CALL_RELEASE_THIS != 0 {
            release_counted((*frame).this().cast());
        }
        pop(frame);
        Some(if (*globals).exception.is_null() { (*caller).opline.add(1).addr() } else { rethrow(caller) })
    }
}
