//! `array_map()` and `array_filter()` where their callback is not inlined, with a cheap call for each element.

use super::callbacks::{Callback, run_original};
use super::frames::slot;
use super::release::release;
use super::session::Frame;
use crate::ffi::{ArrayKey, LiveArray, Zval, engine, sys};

/// Those of a call with two arguments, where the array has elements and no callback can change one.
unsafe fn operands<'a>(call: Frame, callback_index: u32) -> Option<(Callback, LiveArray<'a>)> {
    // SAFETY: the frame is current, and holds the array until the builtin returns.
    unsafe {
        let array =
            ((*call).arg_count() == 2).then(|| Zval::from_raw(slot(call, 1 - callback_index)).live_array())??;
        let callback = (array.count() != 0).then(|| Callback::find(call, callback_index))??;
        let has_only_values = callback.function.takes_only_values()
            && callback.returns_a_value()
            && array.entries().all(|(_, it)| it.type_code() != sys::IS_REFERENCE);
        has_only_values.then_some((callback, array))
    }
}

/// `None` if the callback throws.
#[inline(always)]
unsafe fn ask(callback: Callback, element: Zval) -> Option<sys::zval> {
    let mut answer = sys::zval::undefined();
    // SAFETY: the builtin's frame is current, and no exception is pending.
    unsafe {
        if callback.function.is_builtin() {
            callback.call_builtin(element, &raw mut answer);
        } else {
            callback.call_with_references([element].into_iter(), &raw mut answer);
        }
        if (*engine::globals()).exception.is_null() {
            return Some(answer);
        }
        release(&answer);
        None
    }
}

/// Takes over the value's count. The array lacks the key.
#[inline(always)]
unsafe fn add(array: *mut sys::zend_array, key: ArrayKey, mut value: sys::zval) {
    // SAFETY: nothing else refers to the array.
    unsafe {
        match key {
            ArrayKey::Int(index) => sys::zend_hash_index_add_new(array, index as u64, &raw mut value),
            ArrayKey::Str(name) => sys::zend_hash_add_new(array, name.as_ptr(), &raw mut value),
        };
    }
}

pub unsafe extern "C" fn array_map(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is this builtin's.
    unsafe {
        let Some((callback, array)) = operands(call, 0) else { return run_original(call, result) };
        let mapped = sys::_zend_new_array(array.count());
        for (key, element) in array.entries() {
            let Some(answer) = ask(callback, element) else { return sys::zend_array_destroy(mapped) };
            add(mapped, key, answer);
        }
        (*result).set_parts((mapped.addr() as i64, sys::IS_ARRAY_EX));
    }
}

pub unsafe extern "C" fn array_filter(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is this builtin's.
    unsafe {
        let Some((callback, array)) = operands(call, 1) else { return run_original(call, result) };
        let kept = sys::_zend_new_array(0);
        (*result).set_parts((kept.addr() as i64, sys::IS_ARRAY_EX));
        for (key, element) in array.entries().take_while(|_| (*engine::globals()).exception.is_null()) {
            let Some(mut answer) = ask(callback, element) else { return };
            let is_kept =
                answer.tag() == sys::IS_TRUE || answer.tag() > sys::IS_TRUE && sys::tusk_is_true(&raw mut answer);
            release(&answer);
            if is_kept {
                let mut copy = sys::zval::undefined();
                copy.copy_from(element.raw());
                add(kept, key, copy);
            }
        }
    }
}
