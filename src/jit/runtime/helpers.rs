//! Where the helpers of the IR's table are.

use super::{calls, lookups, numbers, strings, values};
use crate::ffi::sys::{
    self, zend_array, zend_class_entry, zend_execute_data, zend_object, zend_op_array, zend_reference, zend_string,
    zval,
};
use crate::jit::arena::MemoEntry;
use crate::jit::ir::{Helper, helper_table};
use std::cell::Cell;

type Array = *mut zend_array;
type Text = *mut zend_string;
type Entry<'a> = &'a Cell<MemoEntry>;

macro_rules! define_addresses {
    ($(
        $(#[$doc:meta])* $name:ident = $module:ident::$function:ident($($arg:ident: $type:ty),*) -> $result:ty,
            $kind:ident reads [$($read:ident)*] writes [$($written:ident)*];
    )*) => {
        pub fn address_of(helper: Helper) -> usize {
            match helper {
                $(Helper::$name => {
                    let function: unsafe extern "C" fn($($type),*) -> $result = $module::$function;
                    function as usize
                })*
            }
        }
    };
}

helper_table!(define_addresses);
