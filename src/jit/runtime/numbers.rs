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

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> i64 {
        #[repr(C)]
        struct Inline(sys::zend_string, [u8; 32]);
        // SAFETY: a zeroed string is valid, and the bytes fit in what follows its header.
        unsafe {
            let mut string = Inline(sys::zend_string { len: text.len(), ..std::mem::zeroed() }, [0; 32]);
            let whole = (&raw mut string).cast::<sys::zend_string>();
            std::ptr::copy_nonoverlapping(text.as_ptr(), (&raw mut (*whole).val).cast(), text.len());
            parse_int(whole)
        }
    }

    #[test]
    fn what_is_not_plainly_an_integer_is_left_to_the_engine() {
        assert_eq!(["007", "-12", "9223372036854775807"].map(parsed), [7, -12, i64::MAX]);
        assert_eq!(["9223372036854775808", "1e3", " 1", "1.5", "+1"].map(parsed), [REFUSED; 5]);
        assert_eq!([int_power(-3, 3), int_power(0, 0), int_power(2, 62)], [-27, 1, 1 << 62]);
        assert_eq!([int_power(2, 63), int_power(2, -1), int_power(1, 1 << 40)], [REFUSED; 3]);
    }
}
