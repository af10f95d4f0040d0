//! One compiled file, handed over to be rewritten.

use super::sys;

pub struct Script {
    pub(super) main: Option<*mut sys::zend_op_array>,
    pub(super) functions: Vec<*mut sys::zend_op_array>,
    pub(super) classes: Vec<*mut sys::zend_class_entry>,
    pub(super) is_cached: bool,
}

impl Script {
    /// `functions` holds every op_array that the file declares but `main`, once for each `opcodes` pointer.
    /// `is_cached` says that opcache will keep the result, which must then suit every later request.
    ///
    /// # Safety
    /// Every pointer stays valid while the `Script` lives. The op_arrays have been through the compiler's second pass,
    /// are on the request's heap, have never run, and are used by nothing else meanwhile.
    pub unsafe fn new(
        main: Option<*mut sys::zend_op_array>,
        functions: Vec<*mut sys::zend_op_array>,
        classes: Vec<*mut sys::zend_class_entry>,
        is_cached: bool,
    ) -> Self {
        Self { main, functions, classes, is_cached }
    }
}
