//! The engine's constants under one set of names for every PHP version.
//!
//! An opcode that this version lacks gets a number that no opline can hold, so matching on it is harmless.

pub use super::sys::*;

macro_rules! absent_opcodes {
    ($($condition:meta => $name:ident = $number:literal;)*) => {
        $(#[cfg($condition)] pub const $name: u32 = u8::MAX as u32 + $number;)*
    };
}

absent_opcodes! {
    php84 => ZEND_EXIT = 1;
    not(php83) => ZEND_BIND_INIT_STATIC_OR_JMP = 2;
    not(php84) => ZEND_FRAMELESS_ICALL_0 = 3;
    not(php84) => ZEND_FRAMELESS_ICALL_1 = 4;
    not(php84) => ZEND_FRAMELESS_ICALL_2 = 5;
    not(php84) => ZEND_FRAMELESS_ICALL_3 = 6;
    not(php84) => ZEND_JMP_FRAMELESS = 7;
    not(php84) => ZEND_INIT_PARENT_PROPERTY_HOOK_CALL = 8;
    not(php85) => ZEND_DECLARE_ATTRIBUTED_CONST = 9;
}
