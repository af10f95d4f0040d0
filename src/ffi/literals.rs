//! Read-only views of an op_array's literals and try regions.

use super::{OpArray, Str, Zval, sys};
use std::{ptr, slice};

#[derive(Clone, Copy)]
pub enum LiteralKey<'a> {
    Int(i64),
    Str(Str<'a>),
}

/// An array that is known at compile time.
#[derive(Clone, Copy)]
pub struct LiteralArray<'a>(&'a sys::zend_array);

impl<'a> LiteralArray<'a> {
    pub fn count(self) -> u32 {
        self.0.nNumOfElements
    }

    pub fn entries(self) -> impl Iterator<Item = (LiteralKey<'a>, Zval<'a>)> {
        (0..self.0.nNumUsed as usize)
            .map(move |at| self.entry(at))
            .filter(|(_, value)| value.type_code() != sys::IS_UNDEF)
    }

    fn entry(self, at: usize) -> (LiteralKey<'a>, Zval<'a>) {
        // SAFETY: `nNumUsed` entries exist, as zvals if the array is packed and as buckets if not.
        unsafe {
            if self.0.u.flags & sys::HASH_FLAG_PACKED != 0 {
                return (LiteralKey::Int(at as i64), Zval::from_raw(self.0.__bindgen_anon_1.arPacked.add(at)));
            }
            let bucket = &*self.0.__bindgen_anon_1.arData.add(at);
            let has_name = !bucket.key.is_null() && bucket.val.u1.type_info != sys::IS_UNDEF;
            let key =
                if has_name { LiteralKey::Str(Str::from_raw(bucket.key)) } else { LiteralKey::Int(bucket.h as i64) };
            (key, Zval::from_raw(&bucket.val))
        }
    }
}

impl<'a> Zval<'a> {
    pub fn as_literal_array(self) -> Option<LiteralArray<'a>> {
        // SAFETY: the type selects the union's `arr` member.
        (self.type_code() == sys::IS_ARRAY).then(|| LiteralArray(unsafe { &*self.raw().value.arr }))
    }
}

impl<'a> OpArray<'a> {
    pub fn literal_values(self) -> impl ExactSizeIterator<Item = Zval<'a>> {
        let raw = self.raw();
        // SAFETY: `literals` holds `last_literal` values.
        (0..raw.last_literal as usize).map(move |index| unsafe { Zval::from_raw(raw.literals.add(index)) })
    }

    /// Where one of this function's constant operands is in its table.
    pub fn literal_index(self, literal: Zval) -> u32 {
        ((ptr::from_ref(literal.raw()).addr() - self.raw().literals.addr()) / size_of::<sys::zval>()) as u32
    }

    /// In order of their first opline, so outer regions come before those that they contain.
    pub fn try_elements(self) -> &'a [sys::zend_try_catch_element] {
        match self.raw().last_try_catch as usize {
            0 => &[],
            // SAFETY: `try_catch_array` holds `last_try_catch` elements.
            count => unsafe { slice::from_raw_parts(self.raw().try_catch_array, count) },
        }
    }
}
