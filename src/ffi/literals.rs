//! Read-only views of an op_array's literals and try regions.

use super::{OpArray, Zval, sys};
use std::{ptr, slice};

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
