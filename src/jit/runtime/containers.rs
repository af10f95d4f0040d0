//! Asks the handlers of SPL's containers, whose own structs are private.

use crate::ffi::sys;

pub unsafe extern "C" fn count(object: *mut sys::zend_object) -> i64 {
    let mut count = 0;
    // SAFETY: native code passes a container whose class has not overridden `count()`.
    unsafe { (*(*object).handlers).count_elements.unwrap_unchecked()(object, &raw mut count) };
    count
}

/// The address of the first, which the others follow.
pub unsafe extern "C" fn fixed_elements(object: *mut sys::zend_object, access: u32) -> *mut sys::zval {
    // SAFETY: native code passes an `SplFixedArray`. For an index in range, its handler only gives the element's address.
    unsafe {
        let mut first: sys::zval = std::mem::zeroed();
        first.set_tag(sys::IS_LONG);
        let read = (*(*object).handlers).read_dimension.unwrap_unchecked();
        read(object, &raw mut first, access as _, std::ptr::null_mut())
    }
}
