//! Changes whole arrays for native code. None of these runs PHP code.

use crate::ffi::{Zval, sys};

type Array = *mut sys::zend_array;

pub unsafe extern "C" fn remove(array: Array, element: *mut sys::zval) {
    // SAFETY: native code has separated the array, and the element is in it. A bucket starts with its value.
    unsafe {
        if (*array).flags() & sys::HASH_FLAG_PACKED != 0 {
            sys::zend_hash_packed_del_val(array, element);
        } else {
            sys::zend_hash_del_bucket(array, element.cast());
        }
    }
}

pub unsafe extern "C" fn drop_first(array: Array) {
    // SAFETY: native code has separated the list, which has an element and no iterator.
    unsafe {
        let (elements, count) = ((*array).elements(), (*array).nNumUsed - 1);
        (0..count as usize).for_each(|index| (*elements.add(index)).set_parts((*elements.add(index + 1)).parts()));
        ((*array).nNumUsed, (*array).nNumOfElements, (*array).nNextFreeElement) = (count, count, count.into());
        (*array).nInternalPointer = 0;
    }
}

pub unsafe extern "C" fn union(array: Array, other: Array) -> Array {
    // SAFETY: both are alive, and nothing else has the copy.
    unsafe {
        let copy = sys::tusk_array_copy(array);
        sys::tusk_array_add_missing(copy, other);
        copy
    }
}

pub unsafe extern "C" fn holds_only_text(array: Array) -> usize {
    // SAFETY: the array is alive, and its first `nNumUsed` elements or buckets are initialised.
    unsafe {
        let is_packed = (*array).flags() & sys::HASH_FLAG_PACKED != 0;
        let step = if is_packed { size_of::<sys::zval>() } else { size_of::<sys::Bucket>() };
        let mut values =
            (0..(*array).nNumUsed as usize).map(|index| Zval::from_raw((*array).elements().byte_add(index * step)));
        values.all(|value| matches!(value.type_code(), sys::IS_STRING | sys::IS_LONG | sys::IS_UNDEF)).into()
    }
}
