//! What one entry from the interpreter keeps on the C stack, below which there are only return pairs.

use crate::ffi::sys;
use std::mem::offset_of;

pub const SPILL_SLOTS: usize = 96;
pub const REGISTERS_PER_BANK: usize = if cfg!(target_arch = "aarch64") { 32 } else { 16 };
/// The most of a C stack that native code may take. No address on a stack is this low.
pub const MAX_ALLOWANCE: usize = 1 << 20;

/// Native code only leaves room for the `Session`, which is the runtime's.
#[repr(C, align(16))]
pub struct NativeFrame<Session = [usize; 6]> {
    // What each call uses comes first, where short offsets reach it.
    /// Return addresses that would go below this are dropped.
    pub return_limit: usize,
    /// The frame of the builtin that is running, and its result if nothing uses that. At other times it has no count.
    pub builtin_call: *mut sys::zend_execute_data,
    pub unused_result: sys::zval,
    /// Spill slots, then the integer and the float registers as a cold path saved them.
    pub words: [i64; SPILL_SLOTS + 2 * REGISTERS_PER_BANK],
    pub frame: *mut sys::zend_execute_data,
    /// The stack's floor as this entry found it.
    pub outer_floor: usize,
    pub session: Session,
}

impl NativeFrame {
    pub const FRAME: i32 = offset_of!(Self, frame) as i32;
    pub const OUTER_FLOOR: i32 = offset_of!(Self, outer_floor) as i32;
    pub const RETURN_LIMIT: i32 = offset_of!(Self, return_limit) as i32;
    pub const BUILTIN_CALL: i32 = offset_of!(Self, builtin_call) as i32;
    pub const UNUSED_RESULT: i32 = offset_of!(Self, unused_result) as i32;

    /// The offset of one of the `words`.
    pub const fn word(index: usize) -> i32 {
        (offset_of!(Self, words) + index * size_of::<i64>()) as i32
    }

    /// The index of the word that saves a register.
    pub const fn int_register(number: u8) -> usize {
        SPILL_SLOTS + number as usize
    }

    pub const fn float_register(number: u8) -> usize {
        SPILL_SLOTS + REGISTERS_PER_BANK + number as usize
    }
}

/// What a call of a PHP function puts on the C stack.
#[repr(C)]
pub struct ReturnPair {
    pub address: usize,
    pub callee: *mut sys::zend_execute_data,
}
