//! Asks the handlers of SPL's containers, whose own structs are private.

use super::state::thread;
use crate::ffi::{LiveArray, LiveObject, Zval, sys};

type Object = *mut sys::zend_object;

pub unsafe extern "C" fn count(object: Object) -> i64 {
    let mut count = 0;
    // SAFETY: native code passes a container whose class has not overridden `count()`.
    unsafe { (*(*object).handlers).count_elements.unwrap_unchecked()(object, &raw mut count) };
    count
}

/// The address of the first, which the others follow.
pub unsafe extern "C" fn fixed_elements(object: Object, access: u32) -> *mut sys::zval {
    // SAFETY: native code passes an `SplFixedArray`. For an index in range, its handler only gives the element's address.
    unsafe {
        let read = (*(*object).handlers).read_dimension.unwrap_unchecked();
        read(object, &mut sys::zval::of((0, sys::IS_LONG)), access as _, std::ptr::null_mut())
    }
}

fn as_key(object: Object) -> sys::zval {
    sys::zval::of((object.addr() as i64, sys::IS_OBJECT_EX))
}

pub unsafe extern "C" fn find_by_object(map: Object, key: Object) -> *mut sys::zval {
    // SAFETY: native code passes one of the two maps, which a quiet read only searches. A copy that it makes has a count
    // beside the map's own.
    unsafe {
        let (read, result) =
            ((*(*map).handlers).read_dimension.unwrap_unchecked(), thread().data().builtin_result.get());
        let found = read(map, &mut as_key(key), sys::BP_VAR_IS as _, result);
        if found == result && (*found).is_counted() {
            (*(*found).counted()).gc.refcount -= 1;
        }
        let parts = found.as_ref().map(sys::zval::parts).filter(|&(_, tag)| tag != sys::IS_NULL);
        (*result).set_parts(parts.unwrap_or((0, sys::IS_UNDEF)));
        result
    }
}

pub unsafe extern "C" fn has_by_object(map: Object, key: Object) -> usize {
    // SAFETY: as above.
    unsafe { ((*(*map).handlers).has_dimension.unwrap_unchecked()(map, &mut as_key(key), 0) != 0).into() }
}

pub unsafe extern "C" fn store_by_object(map: Object, key: Object, payload: i64, tag: u32) -> usize {
    // SAFETY: as above. The map takes counts of its own.
    unsafe {
        let is_quiet = Zval::from_raw(find_by_object(map, key)).type_code() <= sys::IS_STRING;
        if is_quiet {
            (*(*map).handlers).write_dimension.unwrap_unchecked()(
                map,
                &mut as_key(key),
                &mut sys::zval::of((payload, tag)),
            );
        }
        is_quiet.into()
    }
}

pub unsafe extern "C" fn wrapped_array(object: Object) -> *const sys::zend_array {
    // SAFETY: native code passes an `ArrayObject` or an `ArrayIterator`.
    unsafe { LiveObject::from_raw(object).wrapped_array_unchecked() }.map_or(std::ptr::null(), LiveArray::as_ptr)
}

/// Like `generators::advance`, it leaves the iterator so that the opline can still be run again.
pub unsafe extern "C" fn advance(iterator: *mut sys::zend_object_iterator) -> *mut sys::zval {
    // SAFETY: native code passes the iterator of an `ArrayIterator` over an array, whose functions run no PHP code.
    unsafe {
        let functions = &*(*iterator).funcs;
        if std::mem::replace(&mut (*iterator).index, u64::MAX) != u64::MAX {
            functions.move_forward.unwrap_unchecked()(iterator);
        }
        functions.get_current_data.unwrap_unchecked()(iterator)
    }
}
