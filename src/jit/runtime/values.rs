//! Makes objects, arrays and references for native code. None of these runs PHP code.

use super::state::{server, thread};
use crate::ffi::{ArrayKey, OpArray, Str, layout, sys};
use crate::jit::ir::UNDECIDED;
use std::ptr;

type Array = *mut sys::zend_array;

pub unsafe extern "C" fn new_object(class: *mut sys::zend_class_entry) -> *mut sys::zend_object {
    // SAFETY: native code passes a plain class, whose table has a default for each property.
    unsafe {
        let defaults = sys::tusk_object_defaults(class);
        if defaults.is_null() {
            return ptr::null_mut();
        }
        let count = (*class).default_properties_count as usize;
        let guards = usize::from((*class).ce_flags & sys::ZEND_ACC_USE_GUARDS != 0);
        let object = sys::tusk_object_allocate(
            class,
            layout::FIRST_PROPERTY as usize + (count + guards) * size_of::<sys::zval>(),
        );
        let properties = (&raw mut (*object).properties_table).cast::<sys::zval>();
        for index in 0..count {
            let default = *defaults.add(index);
            if default.is_counted() {
                (*default.counted()).gc.refcount += 1;
            }
            properties.add(index).write(default);
        }
        object
    }
}

pub unsafe extern "C" fn new_closure(
    function: *const sys::zend_op_array,
    number: u32,
    receiver: usize,
    has_this: usize,
) -> *mut sys::zend_object {
    // SAFETY: native code passes the running function, the number of one of its closures, and what its frame would hold.
    unsafe {
        let code = OpArray::from_raw(function).closure(number);
        let [mut closure, mut this] = [sys::zval::undefined(), sys::zval::of((receiver as i64, sys::IS_OBJECT_EX))];
        let called_scope = if has_this != 0 { (*(receiver as *const sys::zend_object)).ce } else { receiver as *mut _ };
        let binds =
            has_this != 0 && !code.has_flag(sys::ZEND_ACC_STATIC) && (*function).fn_flags & sys::ZEND_ACC_STATIC == 0;
        let this = if binds { &raw mut this } else { ptr::null_mut() };
        sys::zend_create_closure(&raw mut closure, code.as_ptr().cast_mut(), (*function).scope, called_scope, this);
        closure.counted().cast()
    }
}

pub unsafe extern "C" fn allocate_closure(
    function: *mut sys::zend_function,
    scope: *mut sys::zend_class_entry,
    called_scope: *mut sys::zend_class_entry,
) -> *mut sys::zend_object {
    let mut closure = sys::zval::undefined();
    // SAFETY: the function is a closure's declaration in code that is running.
    unsafe { sys::zend_create_closure(&raw mut closure, function, scope, called_scope, ptr::null_mut()) };
    closure.counted().cast()
}

pub unsafe extern "C" fn allocate_list(count: u32, capacity: u32) -> Array {
    // SAFETY: the capacity covers the count, and native code fills the elements before anything looks.
    unsafe {
        let array = sys::tusk_list_allocate(capacity);
        ((*array).nNumUsed, (*array).nNumOfElements, (*array).nNextFreeElement) = (count, count, count.into());
        array
    }
}

pub unsafe extern "C" fn allocate_map(count: u32, capacity: u32) -> Array {
    // SAFETY: the scratch area holds `count` different interned keys, and native code fills the elements at once.
    unsafe {
        let array = sys::tusk_map_allocate(capacity);
        let (buckets, mask) = ((*array).buckets(), (*array).nTableMask);
        for (index, key) in (0..count).zip(&thread().data().scratch) {
            let (bucket, key) = (buckets.add(index as usize), key.get() as *mut sys::zend_string);
            let chain = buckets.cast::<u32>().offset(((*key).h as u32 | mask) as i32 as isize);
            ((*bucket).key, (*bucket).h) = (key, (*key).h);
            (*bucket).val.set_extra(chain.replace(index));
        }
        ((*array).nNumUsed, (*array).nNumOfElements) = (count, count);
        array
    }
}

/// Moves a value into a new reference.
pub unsafe extern "C" fn new_reference(payload: i64, tag: u32) -> *mut sys::zend_reference {
    // SAFETY: every field of the new block is written.
    unsafe {
        let reference = sys::tusk_reference_allocate();
        (*reference).gc.refcount = 1;
        (*reference).gc.set_type_info(sys::GC_REFERENCE);
        (*reference).val.set_parts((payload, tag));
        (*reference).set_type_sources(ptr::null_mut());
        reference
    }
}

/// Gives up a count of a shared array for a copy of it.
pub unsafe extern "C" fn separate_array(array: Array) -> Array {
    // SAFETY: the array is alive, and has another owner.
    unsafe {
        let copy = sys::tusk_array_copy(array);
        if (*array).gc.type_info() & sys::GC_IMMUTABLE == 0 {
            (*array).gc.refcount -= 1;
        }
        copy
    }
}

pub unsafe extern "C" fn insert_key(array: Array, key: *mut sys::zend_string) -> *mut sys::zval {
    // SAFETY: native code has separated the array, and the key is alive.
    unsafe {
        match ArrayKey::of_string(Str::from_raw(key)) {
            ArrayKey::Int(index) => sys::zend_hash_index_lookup(array, index as u64),
            ArrayKey::Str(_) => sys::tusk_array_insert_name(array, key),
        }
    }
}

/// For a value that is neither null nor a boolean.
pub unsafe extern "C" fn truth(payload: i64, tag: u32) -> i64 {
    // SAFETY: the tag says what the payload points to.
    unsafe {
        match tag & sys::Z_TYPE_MASK {
            sys::IS_LONG => (payload != 0).into(),
            sys::IS_DOUBLE if !f64::from_bits(payload as u64).is_nan() => {
                (f64::from_bits(payload as u64) != 0.0).into()
            }
            sys::IS_STRING => (!matches!(Str::from_raw(payload as *const _).bytes(), b"" | b"0")).into(),
            sys::IS_ARRAY => ((*(payload as Array)).nNumOfElements != 0).into(),
            sys::IS_OBJECT if sys::tusk_object_casts_plainly(payload as *const _) => 1,
            _ => UNDECIDED,
        }
    }
}

fn or_undefined(element: *mut sys::zval) -> *mut sys::zval {
    if element.is_null() { server().arena.pool.undefined() } else { element }
}

/// For keys that have no hash yet.
pub unsafe extern "C" fn find_name(array: Array, key: *mut sys::zend_string) -> *mut sys::zval {
    // SAFETY: both are alive.
    or_undefined(unsafe { sys::zend_hash_find(array, key) })
}

/// For keys that may be written like an integer.
pub unsafe extern "C" fn find_text(array: Array, key: *mut sys::zend_string) -> *mut sys::zval {
    // SAFETY: both are alive.
    unsafe {
        match ArrayKey::of_string(Str::from_raw(key)) {
            ArrayKey::Int(index) => or_undefined(sys::zend_hash_index_find(array, index as u64)),
            ArrayKey::Str(_) => find_name(array, key),
        }
    }
}
