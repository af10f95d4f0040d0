//! Pushes, sets up and pops the VM's frames, and sends one to the engine's interrupts or exceptions.

use super::session::Frame;
use super::state::thread;
use super::values::allocate_list;
use crate::ffi::{Callable, Op, OpArray, Operand, RequestPointer, Slot, Zval, engine, layout, sys};
use std::ptr;

pub unsafe fn slot(frame: Frame, index: u32) -> *mut sys::zval {
    // SAFETY: callers stay within the frame.
    unsafe { frame.byte_add(Slot(index).frame_offset() as usize).cast() }
}

/// Sets it up first if this request has not.
#[inline(always)]
pub unsafe fn run_time_cache(function: Callable) -> *mut *mut libc::c_void {
    // SAFETY: the function is a user function, and its field says where the pointer is.
    unsafe {
        let slot = match function.run_time_cache() {
            RequestPointer::InPlace => function.address() + layout::function::RUN_TIME_CACHE as usize,
            RequestPointer::InTable(offset) => *(thread().map_base.get() as *const usize) + offset as usize,
        };
        let cache = *(slot as *const *mut *mut libc::c_void);
        if cache.is_null() { sys::tusk_run_time_cache(function.address() as *mut _) } else { cache }
    }
}

/// Pushes a frame, leaving its `$this` or called scope, its arguments and its link to the caller.
#[inline]
pub unsafe fn push_call(function: *mut sys::zend_function, mut info: u32, arg_count: u32) -> Frame {
    // SAFETY: the function is alive, and the frame is claimed before it is written.
    unsafe {
        let (globals, callee) = (engine::globals(), Callable::at(function.addr()));
        if callee.code().is_some() {
            run_time_cache(callee);
        }
        let size = callee.frame_size(arg_count) as usize;
        let mut frame: Frame = (*globals).vm_stack_top.cast();
        if size > (*globals).vm_stack_end.addr() - frame.addr() {
            frame = sys::zend_vm_stack_extend(size).cast();
            info |= sys::ZEND_CALL_ALLOCATED;
        } else {
            (*globals).vm_stack_top = frame.byte_add(size).cast();
        }
        (*frame).func = function;
        (*frame).set_info(info);
        (*frame).set_arg_count(arg_count);
        frame
    }
}

/// The frame takes over a count of the closure.
pub unsafe extern "C" fn push_closure_call(closure: *mut sys::zend_object, arg_count: u32) -> Frame {
    // SAFETY: a closure has these fields.
    unsafe {
        let function = closure.byte_add(layout::closure::FUNCTION as usize).cast::<sys::zend_function>();
        let this = &*closure.byte_add(layout::closure::THIS as usize).cast::<sys::zval>();
        let has_this = this.tag() != sys::IS_UNDEF;
        let info = sys::ZEND_CALL_DYNAMIC
            | sys::ZEND_CALL_CLOSURE
            | Callable::at(function.addr()).flags() & sys::ZEND_ACC_FAKE_CLOSURE;
        let frame = push_call(function, if has_this { info | sys::ZEND_CALL_HAS_THIS } else { info }, arg_count);
        let called_scope = closure.byte_add(layout::closure::CALLED_SCOPE as usize).cast();
        (*frame).set_this(if has_this { this.counted().cast() } else { *called_scope });
        frame
    }
}

#[inline(always)]
pub unsafe fn pop(frame: Frame) {
    // SAFETY: the frame is the last on the VM stack.
    unsafe {
        if (*frame).info() & sys::ZEND_CALL_ALLOCATED == 0 {
            (*engine::globals()).vm_stack_top = frame.cast();
        } else {
            sys::tusk_frame_pop(frame);
        }
    }
}

/// The slots of a user function's arguments beyond its parameters, of which it has some.
pub unsafe fn extra_arguments(frame: Frame) -> impl ExactSizeIterator<Item = *mut sys::zval> + DoubleEndedIterator {
    // SAFETY: the frame was sized for them.
    unsafe {
        let function = OpArray::from_raw((*frame).func.cast());
        let (count, Slot(home)) = ((*frame).arg_count() - function.raw().num_args, function.extra_argument(0));
        (home..home + count).map(move |index| slot(frame, index))
    }
}

pub unsafe extern "C" fn collect_arguments(frame: Frame) -> *mut sys::zend_array {
    // SAFETY: native code has checked that there are some, and the list has room for each.
    unsafe {
        let count = extra_arguments(frame).len() as u32;
        let list = allocate_list(count, count);
        for (index, argument) in extra_arguments(frame).enumerate() {
            (*(*list).elements().add(index)).copy_from(&*argument);
        }
        list
    }
}

pub unsafe extern "C" fn extra_argument_types(frame: Frame) -> usize {
    // SAFETY: native code has checked that there are some.
    unsafe { extra_arguments(frame).fold(0, |types, argument| types | 1 << Zval::from_raw(argument).type_code()) }
}

pub unsafe extern "C" fn copy_arguments(frame: Frame, skipped: u32) -> *mut sys::zend_array {
    // SAFETY: the frame is a user function's, with more arguments than are skipped, and the list has room for each.
    unsafe {
        let (function, count) = (OpArray::from_raw((*frame).func.cast()), (*frame).arg_count() - skipped);
        let list = allocate_list(count, count);
        for (index, number) in (skipped..skipped + count).enumerate() {
            let extra = number.checked_sub(function.callable().parameter_count());
            let argument = Zval::from_raw(slot(frame, extra.map_or(number, |it| function.extra_argument(it).0)));
            let element = &mut *(*list).elements().add(index);
            element.copy_from(argument.through_reference().raw());
            element.set_tag(element.tag().max(sys::IS_NULL));
        }
        list
    }
}

/// Arguments beyond the parameters are kept after the temporaries.
pub unsafe extern "C" fn move_extra_arguments(frame: Frame) {
    // SAFETY: the frame is a user function's, and was sized for them.
    unsafe {
        let (first, mut tags) = (slot(frame, Callable::at((*frame).func.addr()).parameter_count()), 0);
        for (index, home) in extra_arguments(frame).enumerate().rev() {
            let parts = (*first.add(index)).parts();
            (*home).set_parts(parts);
            tags |= (*home).tag();
        }
        if tags & layout::COUNTED_TAG != 0 {
            (*frame).set_info((*frame).info() | sys::ZEND_CALL_FREE_EXTRA_ARGS);
        }
    }
}

/// Does the callee's part of setting up a user function's frame.
pub unsafe extern "C" fn open_frame(frame: Frame) {
    // SAFETY: the caller has done its part.
    unsafe {
        let (parameters, arg_count) = (Callable::at((*frame).func.addr()).parameter_count(), (*frame).arg_count());
        if arg_count > parameters {
            move_extra_arguments(frame);
        }
        open_frame_keeping(frame, arg_count.min(parameters));
    }
}

/// Likewise, where the first `kept` variables are all that have a value.
#[inline(always)]
pub unsafe fn open_frame_keeping(frame: Frame, kept: u32) {
    // SAFETY: the frame is a user function's, and was sized for it.
    unsafe {
        let function = OpArray::from_raw((*frame).func.cast());
        for variable in kept..function.variable_count() {
            (*slot(frame, variable)).set_tag(sys::IS_UNDEF);
        }
        (*frame).call = ptr::null_mut();
        (*frame).opline = function.raw().opcodes;
        (*engine::globals()).current_execute_data = frame;
        (*frame).run_time_cache = run_time_cache(function.callable());
    }
}

/// Returns the opline to go on at.
pub unsafe fn serve_interrupt(frame: Frame) -> usize {
    // SAFETY: the frame is current, and about to run its opline.
    unsafe {
        sys::tusk_serve_interrupt(frame);
        (*(*engine::globals()).current_execute_data).opline.addr()
    }
}

/// Exception handling frees the result of the opline that has thrown.
pub unsafe fn clear_result_if_thrown(frame: Frame, op: Op) {
    // SAFETY: the opline is the frame's, and has not given its result.
    unsafe {
        if let (Operand::Tmp(result) | Operand::Var(result), false) =
            (op.result(), (*engine::globals()).exception.is_null())
        {
            (*slot(frame, result.0)).set_tag(sys::IS_UNDEF);
        }
    }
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
