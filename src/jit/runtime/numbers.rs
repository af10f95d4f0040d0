//! Arithmetic that is too long to emit. Floats come and go as their bits.

use crate::ffi::{Str, sys};
use crate::jit::ir::REFUSED;

pub extern "C" fn int_power(base: i64, exponent: i64) -> i64 {
    u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent)).unwrap_or(REFUSED)
}

/// This is the C library's `pow()`, which the engine calls too.
pub extern "C" fn float_power(base: u64, exponent: u64) -> u64 {
    f64::from_bits(base).powf(f64::from_bits(exponent)).to_bits()
}

/// Takes only a sign and decimal digits.
pub unsafe extern "C" fn parse_int(text: *const sys::zend_string) -> i64 {
    // SAFETY: native code passes a live string.
    let bytes = unsafe { Str::from_raw(text) }.bytes();
    let (sign, digits) = bytes.strip_prefix(b"-").map_or((1, bytes), |digits| (-1, digits));
    let shift_in =
        |number: i64, &digit: &u8| number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into());
    digits.iter().try_fold(0, shift_in).map_or(REFUSED, |number| sign * number)
}
