//! The engine's tables of named things: functions, classes, properties, modules and settings.

use super::sys;
use super::value::{Str, Zval};
use std::slice;

/// A hash table with string keys.
#[derive(Clone, Copy)]
pub struct Registry<'a>(&'a sys::HashTable);

impl<'a> Registry<'a> {
    /// # Safety
    /// `raw` points to a table with only string keys, which stays alive and unchanged for `'a`.
    pub unsafe fn from_raw(raw: *const sys::HashTable) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*raw })
    }

    pub fn count(self) -> usize {
        self.0.nNumOfElements as usize
    }

    /// Those of deleted entries included.
    #[inline]
    pub(super) fn buckets(self) -> &'a [sys::Bucket] {
        // SAFETY: a table with string keys is not packed, so it holds `nNumUsed` buckets.
        unsafe { slice::from_raw_parts(self.0.buckets(), self.0.nNumUsed as usize) }
    }

    /// In the order of insertion.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (Str<'a>, Zval<'a>)> {
        self.buckets().iter().filter_map(|bucket| {
            // SAFETY: the value lives as long as the table.
            let value = unsafe { Zval::from_raw(&bucket.val) };
            // SAFETY: a bucket in use has a key, which lives as long as the table.
            (value.type_code() != sys::IS_UNDEF).then(|| (unsafe { Str::from_raw(bucket.key) }, value))
        })
    }

    /// What was added since the table had `count` entries, without class aliases.
    pub fn pointers_since<T>(self, count: usize) -> Vec<*mut T> {
        let added = self.entries().rev().take(self.count().saturating_sub(count));
        let mut pointers: Vec<_> = added.filter_map(|(_, value)| pointer_in(value)).collect();
        pointers.reverse();
        pointers
    }

    pub fn pointers<T>(self) -> impl Iterator<Item = *mut T> {
        self.entries().filter_map(|(_, value)| pointer_in(value))
    }

    pub fn pointer<T>(self, key: &str) -> Option<*mut T> {
        // SAFETY: the table is valid, and the key is given with its length.
        let found = unsafe { sys::zend_hash_str_find(self.0, key.as_ptr().cast(), key.len()) };
        // SAFETY: the value lives as long as the table.
        (!found.is_null()).then(|| unsafe { Zval::from_raw(found) }).and_then(pointer_in)
    }
}

fn pointer_in<T>(value: Zval) -> Option<*mut T> {
    (value.type_code() == sys::IS_PTR).then(|| value.bits() as *mut T)
}
