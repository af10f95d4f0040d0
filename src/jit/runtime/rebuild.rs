//! Carries out a snapshot: allocates what was put off, and builds the frames of inlined calls.

use super::frames::{open_frame_keeping, push_call, push_closure_call};
use super::session::NativeFrame;
use super::values::allocate_closure;
use crate::ffi::{Op, layout, sys};
use crate::jit::abi::ExitRecord;
use crate::jit::ir::{Action, Form, MAX_FRESH, Step};
use std::ptr;

/// The objects and arrays that the snapshot allocated: each one's address and tag.
type Fresh = [(i64, u32); MAX_FRESH];

/// Gives the step's value as the interpreter holds it, with a count of its own.
unsafe fn value(step: Step<i64>, fresh: &Fresh) -> sys::zval {
    let [first, second] = step.sources;
    // SAFETY: a headed or counted value's payload points to a live header.
    unsafe {
        let (payload, tag) = match step.form {
            Form::Tagged => (first, second as u32),
            Form::Bool => (0, sys::IS_FALSE + first as u32),
            Form::Fresh => fresh[first as usize],
            Form::Headed if (*(first as *const sys::zend_refcounted_h)).type_info() & sys::GC_IMMUTABLE != 0 => {
                (first, second as u32)
            }
            Form::Headed => (first, if second as u32 == sys::IS_STRING { sys::IS_STRING_EX } else { sys::IS_ARRAY_EX }),
        };
        if step.borrowed && tag & layout::COUNTED_TAG != 0 {
            (*(payload as *mut sys::zend_refcounted_h)).refcount += 1;
        }
        sys::zval::of((payload, tag))
    }
}

unsafe fn allocate(exit: &ExitRecord, native: &NativeFrame) -> Fresh {
    let mut fresh = [(0, 0); MAX_FRESH];
    let allocations =
        exit.steps(native).filter(|step| matches!(step.action, Action::Object | Action::Array | Action::Closure));
    for (slot, step) in fresh.iter_mut().zip(allocations) {
        // SAFETY: the snapshot names a plain class and its size, a function and its scope, or a capacity.
        unsafe {
            let (address, tag) = match step.action {
                Action::Object => (
                    sys::tusk_object_allocate(step.sources[0] as *mut _, step.sources[1] as usize).addr(),
                    sys::IS_OBJECT_EX,
                ),
                Action::Closure => (
                    allocate_closure(step.sources[0] as *mut _, step.sources[1] as *mut _, ptr::null_mut()).addr(),
                    sys::IS_OBJECT_EX,
                ),
                _ => (sys::_zend_new_array(step.sources[0] as u32).addr(), sys::IS_ARRAY_EX),
            };
            (*(address as *mut sys::zend_refcounted_h)).refcount = step.number;
            *slot = (address as i64, tag);
        }
    }
    fresh
}

/// Makes the innermost pending call of `caller` the current frame.
unsafe fn enter(caller: *mut sys::zend_execute_data, step: Step<i64>) -> *mut sys::zend_execute_data {
    // SAFETY: the steps before pushed a call of a user function.
    unsafe {
        let frame = (*caller).call;
        (*caller).call = (*frame).prev_execute_data;
        (*caller).opline = step.sources[0] as *const _;
        (*frame).prev_execute_data = caller;
        (*frame).return_value =
            if step.number == 0 { ptr::null_mut() } else { caller.byte_add(step.number as usize).cast() };
        // Later steps write the arguments, as they do any other variable.
        open_frame_keeping(frame, 0);
        frame
    }
}

/// Appends to an array that may have several owners already, none of which has seen it.
unsafe fn add_element(array: *mut sys::zend_array, key: *mut sys::zend_string, mut element: sys::zval) {
    // SAFETY: the array is fresh and lacks the key.
    unsafe {
        let owners = std::mem::replace(&mut (*array).gc.refcount, 1);
        if key.is_null() {
            sys::zend_hash_next_index_insert_new(array, &raw mut element);
        } else {
            sys::zend_hash_add_new(array, key, &raw mut element);
        }
        (*array).gc.refcount = owners;
    }
}

/// Gives the interpreter its state at the exit's opline, and returns the innermost frame.
///
/// # Safety
/// `native` holds the registers that native code had at `exit`.
pub unsafe fn rebuild(exit: &ExitRecord, native: &NativeFrame) -> *mut sys::zend_execute_data {
    let mut frame = native.frame;
    // SAFETY: the steps were made for this frame, and say where each value belongs.
    unsafe {
        (*frame).opline = Op::at(exit.departure.opline).address_for_fatal_errors() as *const _;
        let was_out_of_memory = sys::tusk_oom_is_pending();
        let fresh = allocate(exit, native);
        let mut allocated = fresh.iter();
        let mut target = frame.addr();
        let mut key = ptr::null_mut();
        for step in exit.steps(native) {
            let destination = target + step.number as usize;
            match step.action {
                Action::Object | Action::Array | Action::Closure => {
                    target = allocated.next().map_or(0, |&(address, _)| address as usize)
                }
                Action::Key => key = step.sources[0] as *mut sys::zend_string,
                Action::Element => add_element(target as *mut _, std::mem::take(&mut key), value(step, &fresh)),
                Action::Zval | Action::Property => {
                    let (value, destination) = (value(step, &fresh), destination as *mut sys::zval);
                    (*destination).set_parts((value.bits(), value.tag()));
                    if step.action == Action::Property {
                        (*destination).set_extra(if value.tag() == sys::IS_UNDEF { sys::IS_PROP_UNINIT } else { 0 });
                    }
                }
                Action::Capture => {
                    let table = target + (layout::closure::FUNCTION + layout::function::STATICS) as usize;
                    let variable =
                        (**(table as *const *const sys::zend_array)).buckets().byte_add(step.number as usize);
                    (*variable).val.set_parts(value(step, &fresh).parts());
                }
                Action::Pointer => *(destination as *mut i64) = value(step, &fresh).bits(),
                Action::Half => *(destination as *mut u32) = step.sources[0] as u32,
                Action::Call | Action::ClosureCall => {
                    let call = match step.action {
                        Action::Call => push_call(step.sources[0] as *mut _, step.sources[1] as u32, step.number),
                        _ => push_closure_call(value(step, &fresh).counted().cast(), step.number),
                    };
                    (*call).prev_execute_data = std::mem::replace(&mut (*frame).call, call);
                    target = call.addr();
                }
                Action::Enter => {
                    frame = enter(frame, step);
                    target = frame.addr();
                }
                Action::Frame => target = frame.addr(),
                Action::Release => {}
            }
        }
        (*frame).opline = exit.departure.opline as *const _;
        if !was_out_of_memory {
            sys::tusk_oom_move_here();
        }
    }
    frame
}

/// Does the releases that the opline had left to do.
///
/// # Safety
/// `rebuild` has run.
pub unsafe fn finish_releases(exit: &ExitRecord, native: &NativeFrame) {
    for step in exit.steps(native).filter(|step| step.action == Action::Release) {
        // SAFETY: native code owned the value, and it is never a fresh one.
        unsafe { sys::zval_ptr_dtor(&mut value(step, &[(0, 0); MAX_FRESH])) };
    }
}
