//! Calls whose target native code does not know, calls of builtins, and the rarer ways to return.

use super::frames::{extra_arguments, open_frame, pop, rethrow, run_time_cache, serve_interrupt, slot};
use super::release::{release, release_counted, release_unrooted};
use super::session::{Frame, NativeFrame, Session};
use super::state::server;
use super::values::allocate_list;
use crate::ffi::{Callable, OpArray, engine, layout, sys};

/// Frees the frame of the builtin that has just returned. Returns whether `after_builtin` has work to do.
///
/// This part calls nothing but as its last step, and so saves no registers.
pub unsafe extern "C" fn end_builtin(native: &mut NativeFrame) -> bool {
    const UNUSUAL: u32 = sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS | sys::ZEND_CALL_ALLOCATED;
    // SAFETY: the frame is the last on the VM stack, and owns its arguments, and its `$this` if its flags say so.
    unsafe {
        let (globals, call) = (engine::globals(), native.builtin_call);
        if engine::is_interrupted() {
            return end_interrupted_builtin(native);
        }
        (*globals).current_execute_data = (*call).prev_execute_data;
        for index in 0..(*call).arg_count() {
            let argument = &*slot(call, index);
            if argument.is_counted() {
                if (*argument.counted()).gc.refcount == 1 {
                    return free_builtin_call(native, index);
                }
                (*argument.counted()).gc.refcount -= 1;
            }
        }
        let this = ((*call).info() & sys::ZEND_CALL_RELEASE_THIS != 0)
            .then(|| &mut *(*call).this().cast::<sys::zend_refcounted_h>());
        let needs_settling = |this: &&mut sys::zend_refcounted_h| this.refcount == 1 || this.may_be_new_root();
        if (*call).info() & UNUSUAL != 0
            || native.unused_result.is_counted()
            || this.as_ref().is_some_and(needs_settling)
        {
            return free_builtin_call(native, (*call).arg_count());
        }
        this.into_iter().for_each(|this| this.refcount -= 1);
        (*globals).vm_stack_top = call.cast();
        !(*globals).exception.is_null()
    }
}

/// The interrupt may have been the request to stop native code.
#[cold]
#[inline(never)]
unsafe extern "C" fn end_interrupted_builtin(native: &mut NativeFrame) -> bool {
    // SAFETY: as for `end_builtin`.
    unsafe {
        let call = native.builtin_call;
        if engine::INTERRUPTS_BUILTINS {
            sys::tusk_interrupt_builtin(call);
        }
        (*engine::globals()).current_execute_data = (*call).prev_execute_data;
        free_builtin_call(native, 0) | engine::INTERRUPTS_BUILTINS
    }
}

/// The rest of `end_builtin`, where the first `released` arguments are done with and other code may run.
#[inline(never)]
unsafe extern "C" fn free_builtin_call(native: &mut NativeFrame, released: u32) -> bool {
    // SAFETY: as for `end_builtin`, and the caller's frame is current.
    unsafe {
        let (call, unused) = (native.builtin_call, &mut native.unused_result);
        (released..(*call).arg_count()).for_each(|index| release_unrooted(slot(call, index)));
        let info = (*call).info();
        if info & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS != 0 {
            sys::zend_free_extra_named_params((*call).extra_named_params);
        }
        release(unused);
        unused.set_tag(sys::IS_NULL);
        if info & sys::ZEND_CALL_RELEASE_THIS != 0 {
            release_counted((*call).this().cast());
        }
        pop(call);
        !(*engine::globals()).exception.is_null() | engine::is_interrupted()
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
