//! Finds the function that a PHP value is or names.

use super::{OpArray, sys};
use ext_php_rs::types::Zval;
use std::ffi::CStr;
use std::ptr;

/// ext-php-rs has no union types. Call during start-up, for a builtin of ours that has a parameter.
pub fn declare_callable_or_string(function: &CStr) {
    // SAFETY: the name is terminated, and ext-php-rs keeps a function's parameters on the heap.
    unsafe { sys::tusk_declare_callable_or_string(function.as_ptr()) }
}

/// `None` once it has thrown an error about the current builtin's first argument. May run PHP code and bail out.
pub fn user_function(value: &Zval) -> Option<OpArray<'_>> {
    // SAFETY: the shim only reads the value. A closure's function lives as long as the closure, and any other for
    // the rest of the request.
    unsafe {
        sys::tusk_user_function_of(ptr::from_ref(value).cast_mut().cast()).as_ref().map(|it| OpArray::from_raw(it))
    }
}

impl OpArray<'_> {
    pub fn lines(self) -> std::ops::RangeInclusive<u32> {
        self.raw().line_start..=self.raw().line_end
    }

    /// Whether it is the top-level code of an `eval`, or of `php -r`.
    pub fn is_evaluated(self) -> bool {
        u32::from(self.raw().type_) == sys::ZEND_EVAL_CODE
    }
}
