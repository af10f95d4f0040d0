//! Places in the engine's table of functions, to which a request only adds at the end.

use super::registry::Registry;
use super::{Str, engine, sys};

/// How many entries come before it, and the last one's key, by which a change to them shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FunctionMark {
    count: usize,
    last_key: usize,
}

/// Nothing may change the table while they are in use.
#[inline]
fn buckets<'a>() -> &'a [sys::Bucket] {
    // SAFETY: the table exists during a request, and has string keys.
    unsafe { Registry::from_raw((*engine::globals()).function_table) }.buckets()
}

impl FunctionMark {
    pub const START: Self = Self { count: 0, last_key: 0 };

    /// After that many entries, or as many as there are.
    #[inline]
    fn after(count: usize) -> Self {
        let before = buckets().get(..count).unwrap_or(buckets());
        Self { count: before.len(), last_key: before.last().map_or(0, |bucket| bucket.key.addr()) }
    }

    #[inline]
    pub fn end() -> Self {
        Self::after(usize::MAX)
    }

    /// After the functions that the request started with.
    pub fn end_of_lasting() -> Self {
        // SAFETY: the field is a number.
        Self::after(unsafe { (*engine::globals()).persistent_functions_count } as usize)
    }

    pub fn still_stands(self) -> bool {
        self == Self::after(self.count)
    }

    /// They are in lowercase.
    pub fn visit_names_until(self, end: Self, mut visit: impl FnMut(&[u8])) {
        for bucket in buckets().iter().take(end.count).skip(self.count).filter(|it| it.val.tag() != sys::IS_UNDEF) {
            // SAFETY: a bucket in use has a key.
            visit(unsafe { Str::from_raw(bucket.key) }.bytes());
        }
    }
}
