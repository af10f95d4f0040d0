//! Where the functions of the IR's two tables are. One whose signature is not its row's does not compile.

use super::lookups::Entry;
use super::session::NativeFrame;
use super::{
    arrays, callables, callbacks, calls, containers, exits, frames, generators, lookups, mapping, markup, numbers,
    recorder, release, sorting, strings, unwinding, values, walking,
};
use crate::ffi::engine;
use crate::ffi::sys::{
    self, zend_array, zend_class_entry, zend_execute_data, zend_object, zend_op_array, zend_reference, zend_string,
    zval,
};
use crate::jit::abi::ExitRecord;
use crate::jit::ir::{CFunction, FallbackSlot, Helper, Service, helper_table, service_table};
use libc::c_void;

type Array = *mut zend_array;
type Counted = *mut sys::zend_refcounted;
type Frame = *mut zend_execute_data;
type Native<'a> = &'a mut NativeFrame;
type Text = *mut zend_string;

macro_rules! define_addresses {
    ($(
        $(#[$doc:meta])* $name:ident = $module:ident::$function:ident($($arg:ident: $type:ty),*) -> $result:ty,
            $kind:ident reads [$($read:ident)*] writes [$($written:ident)*];
    )*) => {
        fn address_of_helper(helper: Helper) -> usize {
            match helper {
                $(Helper::$name => {
                    let function: unsafe extern "C" fn($($type),*) -> $result = $module::$function;
                    function as usize
                })*
            }
        }
    };
}

macro_rules! define_service_addresses {
    ($($(#[$doc:meta])* $name:ident($($arg:ident: $type:ty),*) -> $result:ty = $function:expr;)*) => {
        fn address_of_service(service: Service) -> usize {
            match service {
                $(Service::$name => {
                    let function: unsafe extern "C" fn($($type),*) -> $result = $function;
                    function as usize
                })*
            }
        }
    };
}

helper_table!(define_addresses);
service_table!(define_service_addresses);

pub fn address_of(function: CFunction) -> usize {
    match function {
        CFunction::Helper(helper) => address_of_helper(helper),
        CFunction::Service(service) => address_of_service(service),
    }
}
