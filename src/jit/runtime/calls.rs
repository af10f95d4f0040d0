//! Calls whose target native code does not know, calls of builtins, and the rarer ways to return.

use super::frames::{extra_arguments, open_frame, pop, rethrow, run_time_cache, serve_interrupt, slot};
use super::release::{release, release_counted, release_unrooted};
use super::session::{Frame, NativeFrame, Session};
use super::state::server;
use super::values::allocate_list;
use crate::ffi::{Callable, OpArray, engine, layout, sys};

pub type Builtin = unsafe extern "C" fn(Frame, *mut sys::zval);

/// Runs a builtin whose frame is filled but not linked, and frees the frame. `result` may be null.
/// Returns whether `after_builtin` has work to do.
pub unsafe extern "C" fn call_builtin(call: Frame, result: *mut sys::zval) -> bool {
    // SAFETY: the frame holds a builtin and its arguments.
    unsafe { run_builtin(call, result, |destination| Callable::at((*call).func.addr()).run(call, destination)) }
}

/// Likewise, with other code in the place of the builtin's own.
pub unsafe extern "C" fn call_substitute(call: Frame, result: *mut sys::zval, substitute: Builtin) -> bool {
    // SAFETY: the frame holds the builtin that it stands for.
    unsafe { run_builtin(call, result, |destination| substitute(call, destination)) }
}

#[inline(always)]
unsafe fn run_builtin(call: Frame, result: *mut sys::zval, run: impl FnOnce(*mut sys::zval)) -> bool {
    // SAFETY: the frame is the last on the VM stack, and holds a builtin and its arguments.
    unsafe {
        let globals = engine::globals();
        let caller = std::mem::replace(&mut (*globals).current_execute_data, call);
        let mut unused: sys::zval = std::mem::zeroed();
        let destination = if result.is_null() { &raw mut unused } else { result };
        (*call).prev_execute_data = caller;
        (*destination).set_tag(sys::IS_NULL);
        run(destination);
        let was_interrupted = engine::INTERRUPTS_BUILTINS && engine::is_interrupted();
        if was_interrupted {
            sys::tusk_interrupt_builtin(call);
        }
        (*globals).current_execute_data = caller;

        (0..(*call).arg_count()).for_each(|index| release_unrooted(slot(call, index)));
        let info = (*call).info();
        if info & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS != 0 {
            sys::zend_free_extra_named_params((*call).extra_named_params);
        }
        release(&raw const unused);
        if info & sys::ZEND_CALL_RELEASE_THIS != 0 {
            release_counted((*call).this().cast());
        }
        pop(call);
        // The interrupt may have been the request to stop native code.
        !(*globals).exception.is_null() | was_interrupted | engine::is_interrupted()
    }
}

/// Returns the opline to leave native code for.
pub unsafe extern "C" fn after_builtin(frame: Frame) -> usize {
    // SAFETY: the frame is current, and at the opline that made the call.
    unsafe {
        if !(*engine::globals()).exception.is_null() {
            return rethrow(frame);
        }
        (*frame).opline = (*frame).opline.add(1);
        if engine::INTERRUPTS_BUILTINS { (*frame).opline.addr() } else { serve_interrupt(frame) }
    }
}

/// Turns the call of a missing method into one of its class's `__call()` or `__callStatic()`. False for any other call.
pub unsafe extern "C" fn resolve_trampoline(frame: Frame) -> bool {
    // SAFETY: the frame is filled. The engine has sized a trampoline's for the magic method, and given it a count of the name.
    unsafe {
        let trampoline = Callable::at((*frame).func.addr());
        let is_trampoline =
            |code: OpArray| code.opcodes_address() == (&raw const (*engine::globals()).call_trampoline_op).addr();
        if !trampoline.code().is_some_and(is_trampoline) || (*frame).info() & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS != 0
        {
            return false;
        }
        let class = trampoline.scope_address() as *const sys::zend_class_entry;
        let magic = if trampoline.has_flag(sys::ZEND_ACC_STATIC) { (*class).__callstatic } else { (*class).__call };
        if Callable::at(magic.addr()).is_builtin() || Callable::at(magic.addr()).has_call_notice() {
            return false;
        }
        let arguments = match (*frame).arg_count() {
            0 => (engine::empty_array_address() as i64, sys::IS_ARRAY),
            count => {
                let list = allocate_list(count, count);
                (0..count).for_each(|index| {
                    (*(*list).elements().add(index as usize)).set_parts((*slot(frame, index)).parts())
                });
                (list.addr() as i64, sys::IS_ARRAY_EX)
            }
        };
        (*slot(frame, 0)).set_string(trampoline.name().unwrap_unchecked().as_ptr());
        (*slot(frame, 1)).set_parts(arguments);
        (*frame).set_arg_count(2);
        sys::tusk_trampoline_free(std::mem::replace(&mut (*frame).func, magic));
        true
    }
}

/// Readies the stepping loop to run a function that has no native code.
pub unsafe extern "C" fn begin_interpreting(native: &mut NativeFrame, frame: Frame) {
    // SAFETY: the caller has done its part of the frame.
    unsafe {
        open_frame(frame);
        native.session = Session::finishing(frame, (*frame).prev_execute_data);
        native.session.skip_first_step();
    }
}

/// Likewise to run the opline that makes the call, which becomes pending again.
pub unsafe extern "C" fn leave_call_to_engine(native: &mut NativeFrame, frame: Frame) {
    // SAFETY: the frame names its caller, which is current.
    unsafe {
        let caller = (*frame).prev_execute_data;
        (*frame).prev_execute_data = std::mem::replace(&mut (*caller).call, frame);
        native.session = Session::finishing(frame, caller);
        let callee = Callable::at((*frame).func.addr());
        if callee.code().is_some() && !callee.has_flag(sys::ZEND_ACC_CALL_VIA_TRAMPOLINE) {
            run_time_cache(callee);
        }
    }
}

/// The opline to leave native code for, or zero to return to the caller; and the frame to go on in.
#[repr(C)]
pub struct Return {
    opline: usize,
    frame: Frame,
}

/// Finishes a return, once the function's variables are released.
pub unsafe extern "C" fn finish_return(frame: Frame) -> Return {
    const EXTRAS: u32 =
        sys::ZEND_CALL_HAS_SYMBOL_TABLE | sys::ZEND_CALL_FREE_EXTRA_ARGS | sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS;
    // SAFETY: the frame is a function's and the last on the VM stack, and its flags say what it still holds.
    unsafe {
        let (globals, caller, info) = (engine::globals(), (*frame).prev_execute_data, (*frame).info());
        (*globals).current_execute_data = caller;
        if info & EXTRAS == sys::ZEND_CALL_FREE_EXTRA_ARGS {
            extra_arguments(frame).for_each(|argument| release(argument));
        } else if info & EXTRAS != 0 {
            sys::tusk_frame_free_extras(frame);
        }
        // C code that called the function keeps `$this` and the frame.
        let called_from_c = info & sys::ZEND_CALL_TOP != 0;
        if info & sys::ZEND_CALL_RELEASE_THIS != 0 && !called_from_c {
            release_counted((*frame).this().cast());
        } else if info & sys::ZEND_CALL_CLOSURE != 0 {
            release_counted((*frame).func.byte_sub(layout::closure::FUNCTION as usize).cast());
        }
        if called_from_c {
            return Return { opline: server().halt_op, frame };
        }
        pop(frame);
        Return { opline: if (*globals).exception.is_null() { 0 } else { rethrow(caller) }, frame: caller }
    }
}
