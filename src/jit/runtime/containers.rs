//! Asks the handlers of SPL's containers, whose own structs are private.

use super::state::server;
use crate::ffi::sys;

pub unsafe extern "C" fn count(object: *mut sys::zend_object) -> i64 {
    let mut count = 0;
    // SAFETY: native code passes a container whose class has not overridden `count()`.
    unsafe { (*(*object).handlers).count_elements.unwrap_unchecked()(object, &raw mut count) };
    count
}

pub unsafe extern "C" fn fixed_element(object: *mut sys::zend_object, index: i64, access: u32) -> *mut sys::zval {
    // SAFETY: native code passes an `SplFixedArray`. For an index in range, its handler only gives the element's address.
    unsafe {
        if !(0..count(object)).contains(&index) {
            return server().arena.pool.undefined();
        }
        let mut offset: sys::zval = std::mem::zeroed();
        offset.set_parts((index, sys::IS_LONG));
        (*(*object).handlers).read_dimension.unwrap_unchecked()(
            object,
            &raw mut offset,
            access as _,
            std::ptr::null_mut(),
        )
    }
}
