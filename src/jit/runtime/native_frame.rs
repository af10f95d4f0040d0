//! What one entry from the interpreter keeps on the C stack, below which there are only return addresses.

use super::recorder::Session;
use crate::ffi::sys;

pub const SPILL_SLOTS: usize = 96;
pub const REGISTERS_PER_BANK: usize = 16;

#[repr(C, align(16))]
pub struct NativeFrame {
    /// Spill slots, then the integer and the float registers as a cold path saved them.
    pub words: [i64; SPILL_SLOTS + 2 * REGISTERS_PER_BANK],
    pub frame: *mut sys::zend_execute_data,
    pub session: Session,
    /// The stack's floor as this entry found it.
    pub outer_floor: usize,
    /// Return addresses that would go below this are dropped.
    pub return_limit: usize,
}

impl NativeFrame {
    pub const fn int_register(number: u8) -> usize {
        SPILL_SLOTS + number as usize
    }

    pub const fn float_register(number: u8) -> usize {
        SPILL_SLOTS + REGISTERS_PER_BANK + number as usize
    }
}
