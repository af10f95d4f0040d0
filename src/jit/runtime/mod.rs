//! The Rust that native code calls. A bailout may cross any of it, so none of it owns anything meanwhile.

pub mod calls;
mod errors;
mod exit_record;
pub mod exits;
pub mod lookups;
mod native_frame;
mod nesting;
pub mod numbers;
mod rebuild;
pub mod recorder;
pub mod release;
pub mod stack;
pub mod state;
mod strings;
pub mod values;

pub use exit_record::{ExitRecord, Origin, RegionState};
pub use native_frame::{NativeFrame, SPILL_SLOTS};

use super::ir::Helper;
use crate::ffi::sys;

pub fn install_hooks() {
    release::watch_collector();
    errors::watch_errors();
    stack::watch_fibers();
}

pub fn remove_hooks() {
    release::stop_watching_collector();
    errors::stop_watching_errors();
}

pub fn address_of(helper: Helper) -> usize {
    let function = match helper {
        Helper::RunTimeCache => run_time_cache as *const (),
        Helper::FindFunction => lookups::find_function as _,
        Helper::FindClass => lookups::find_class as _,
        Helper::FindConstant => lookups::find_constant as _,
        Helper::FindFrameless => lookups::find_frameless as _,
        Helper::FindMethod => lookups::find_method as _,
        Helper::FindProperty => lookups::find_property as _,
        Helper::IsInstance => lookups::is_instance as _,
        Helper::AllocateObject => sys::tusk_object_allocate as _,
        Helper::NewObject => values::new_object as _,
        Helper::AllocateList => values::allocate_list as _,
        Helper::AllocateMap => values::allocate_map as _,
        Helper::NewReference => values::new_reference as _,
        Helper::SeparateArray => values::separate_array as _,
        Helper::InsertIndex => sys::zend_hash_index_lookup as _,
        Helper::InsertName => sys::zend_hash_lookup as _,
        Helper::NewArray => sys::_zend_new_array as _,
        Helper::InsertKey => values::insert_key as _,
        Helper::Append => values::append as _,
        Helper::Truth => values::truth as _,
        Helper::IntPower => numbers::int_power as _,
        Helper::FloatPower => numbers::float_power as _,
        Helper::ParseInt => numbers::parse_int as _,
        Helper::IntToString => sys::zend_long_to_str as _,
        Helper::Concatenate => strings::concatenate as _,
        Helper::Extend => strings::extend as _,
        Helper::Join => strings::join as _,
        Helper::Substring => strings::substring as _,
        Helper::StringsIdentical => strings::identical as _,
        Helper::StringsDiffer => strings::differ as _,
        Helper::CompareStrings => strings::compare as _,
        Helper::CollectArguments => calls::collect_arguments as _,
        Helper::PushClosureCall => calls::push_closure_call as _,
    };
    function.addr()
}

/// Like every helper of `Op::Cached`, it first gets the address that the empty slot was found from.
unsafe extern "C" fn run_time_cache(_: usize, function: *mut sys::zend_op_array) -> usize {
    // SAFETY: native code passes a live user function.
    unsafe { sys::tusk_run_time_cache(function) }.addr()
}
