//! Read-only views of PHP values.

use super::sys;
use std::{fmt, ptr, slice};

#[derive(Clone, Copy)]
pub struct Str<'a>(&'a sys::zend_string);

impl<'a> Str<'a> {
    /// # Safety
    /// `raw` points to a string that stays alive and unchanged for `'a`.
    pub unsafe fn from_raw(raw: *const sys::zend_string) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*raw })
    }

    pub fn as_ptr(self) -> *mut sys::zend_string {
        ptr::from_ref(self.0).cast_mut()
    }

    /// An interned string has its hash, and no count.
    pub fn is_interned(self) -> bool {
        self.0.gc.type_info() & sys::IS_STR_INTERNED != 0
    }

    /// `None` until the engine has needed it.
    pub fn known_hash(self) -> Option<u64> {
        (self.0.h != 0).then_some(self.0.h)
    }

    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: `len` bytes follow the header.
        unsafe { slice::from_raw_parts(self.0.val.as_ptr().cast(), self.0.len) }
    }
}

/// Anonymous classes' names hold a NUL, and what follows it is not for people.
impl fmt::Display for Str<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let shown = self.bytes().split(|&byte| byte == 0).next().unwrap_or_default();
        formatter.write_str(&String::from_utf8_lossy(shown))
    }
}

#[derive(Clone, Copy)]
pub struct Zval<'a>(&'a sys::zval);

impl<'a> Zval<'a> {
    /// # Safety
    /// `raw` points to a value that stays alive and unchanged for `'a`.
    pub unsafe fn from_raw(raw: *const sys::zval) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*raw })
    }

    pub fn raw(self) -> &'a sys::zval {
        self.0
    }

    /// The type with its flags, such as `sys::IS_STRING_EX`.
    pub fn type_info(self) -> u32 {
        self.0.tag()
    }

    /// One of `sys::IS_NULL` and its kin.
    pub fn type_code(self) -> u32 {
        self.type_info() & sys::Z_TYPE_MASK
    }

    /// The value's eight bytes, whatever they mean.
    pub fn bits(self) -> i64 {
        self.0.bits()
    }

    pub fn as_int(self) -> Option<i64> {
        (self.type_code() == sys::IS_LONG).then(|| self.bits())
    }

    pub fn as_float(self) -> Option<f64> {
        (self.type_code() == sys::IS_DOUBLE).then(|| f64::from_bits(self.bits() as u64))
    }

    pub fn as_str(self) -> Option<Str<'a>> {
        // SAFETY: the type selects the union's `str` member.
        (self.type_code() == sys::IS_STRING).then(|| unsafe { Str::from_raw(self.0.value.str_) })
    }
}
