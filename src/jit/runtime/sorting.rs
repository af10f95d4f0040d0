//! `usort()` and its family: the engine's own sort, with a cheap call for each comparison.

use super::callbacks::{Callback, run_original};
use super::frames::slot;
use super::session::Frame;
use super::state::thread;
use crate::ffi::{Op, OpArray, Operand, Zval, engine, sys};
use std::cmp::Ordering;
use std::ffi::c_int;

/// A longer function is taken at its declaration.
const MOST_OPLINES_READ: u32 = 64;

type Comparison = unsafe extern "C" fn(*mut sys::Bucket, *mut sys::Bucket) -> c_int;

/// Whether it gives only integers, or null. For a boolean the engine warns, and asks again.
fn gives_numbers(code: OpArray) -> bool {
    let compares_or_not = |op: Op, slot| op.result().slot() != Some(slot) || op.opcode() == sys::ZEND_SPACESHIP;
    let gives_number = |op: Op| match op.op1() {
        Operand::Const(value) => matches!(value.type_code(), sys::IS_LONG | sys::IS_NULL),
        Operand::Tmp(slot) => code.ops().all(|op| compares_or_not(op, slot)),
        _ => false,
    };
    let is_declared = code
        .callable()
        .return_type()
        .is_some_and(|it| it.mask() & sys::_ZEND_TYPE_MAY_BE_MASK == sys::MAY_BE_LONG && !it.names_classes());
    !code.has_flag(sys::ZEND_ACC_GENERATOR | sys::ZEND_ACC_RETURN_REFERENCE)
        && (is_declared
            || code.op_count() <= MOST_OPLINES_READ
                && code.ops().filter(|op| op.opcode() == sys::ZEND_RETURN).all(gives_number))
}

/// Equal elements keep their order, which the engine has put in their spare words.
#[inline(always)]
unsafe fn compare(buckets: [*mut sys::Bucket; 2], arguments: [Zval; 2]) -> c_int {
    // SAFETY: `sort` has left its callback with the thread, and the buckets are in its array.
    unsafe {
        let mut result = sys::zval::undefined();
        if (*engine::globals()).exception.is_null() {
            let callback = thread().comparison.get();
            (*(callback as *const Callback)).call(arguments.into_iter(), &raw mut result);
            // It may have sorted something itself, or switched to a fiber that has.
            thread().comparison.set(callback);
        }
        let order = Zval::from_raw(&result).as_int().map_or(Ordering::Equal, |number| number.cmp(&0));
        super::release::release(&result);
        order.then_with(|| (*buckets[0]).val.extra().cmp(&(*buckets[1]).val.extra())) as c_int
    }
}

unsafe extern "C" fn by_value(left: *mut sys::Bucket, right: *mut sys::Bucket) -> c_int {
    // SAFETY: the engine passes two buckets of the array.
    unsafe { compare([left, right], [left, right].map(|bucket| Zval::from_raw(&(*bucket).val))) }
}

unsafe extern "C" fn by_key(left: *mut sys::Bucket, right: *mut sys::Bucket) -> c_int {
    // SAFETY: the engine passes two buckets of the array, which hold their keys.
    unsafe {
        let keys = [left, right].map(|bucket| {
            let mut key = sys::zval::undefined();
            match (*bucket).key {
                name if name.is_null() => key.set_parts(((*bucket).h as i64, sys::IS_LONG)),
                name => key.set_string(name),
            }
            key
        });
        compare([left, right], keys.each_ref().map(|key| Zval::from_raw(key)))
    }
}

unsafe fn sort(call: Frame, result: *mut sys::zval, comparison: Comparison, renumbers: bool) {
    // SAFETY: the frame is current, and holds the reference throughout. Nothing else can reach the copy.
    unsafe {
        let callback = Callback::of_argument(call, 1)
            .filter(|it| (*call).arg_count() == 2 && it.function.code().is_some_and(gives_numbers));
        let is_sortable = |_: &Callback| {
            let reference = Zval::from_raw(slot(call, 0));
            reference.type_code() == sys::IS_REFERENCE
                && reference.through_reference().live_array().is_some_and(|it| it.count() != 0)
        };
        let Some(callback) = callback.filter(is_sortable) else { return run_original(call, result) };
        let variable = &raw mut (*(*slot(call, 0)).counted().cast::<sys::zend_reference>()).val;
        let copy = sys::zend_array_dup((*variable).counted().cast());
        thread().comparison.set((&raw const callback).expose_provenance());
        sys::zend_hash_sort_ex(copy, Some(sys::zend_sort), Some(comparison), renumbers);
        let mut old = *variable;
        (*variable).set_parts((copy.addr() as i64, sys::IS_ARRAY_EX));
        sys::zval_ptr_dtor(&raw mut old);
        (*result).set_tag(sys::IS_TRUE);
    }
}

pub unsafe extern "C" fn usort(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is this builtin's.
    unsafe { sort(call, result, by_value, true) }
}

pub unsafe extern "C" fn uasort(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is this builtin's.
    unsafe { sort(call, result, by_value, false) }
}

pub unsafe extern "C" fn uksort(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is this builtin's.
    unsafe { sort(call, result, by_key, false) }
}
