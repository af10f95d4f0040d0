//! The fields that bindgen puts in unions, by name. These are for the runtime, which changes what the views only read.
//!
//! Each union here holds numbers or pointers only, so to read any member is safe. To follow a pointer is not.

use super::sys::{self, Bucket, zend_array, zend_execute_data, zend_refcounted, zend_refcounted_h, zval};

/// A getter for each row, and a setter where it names one.
macro_rules! fields {
    ($($structure:ty { $($(#[$doc:meta])* $getter:ident $(, $setter:ident)?: $type:ty = $path:tt;)* })*) => {$(
        impl $structure {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $getter(&self) -> $type {
                // SAFETY: every member of these unions is valid with any bits.
                unsafe { fields!(@place self $path) }
            }

            $(
                #[inline(always)]
                pub fn $setter(&mut self, value: $type) {
                    fields!(@place self $path) = value;
                }
            )?
        )*}
    )*};
    (@place $this:ident ($($path:tt)*)) => { $this.$($path)* };
}

fields! {
    zval {
        /// The type with its flags.
        tag, set_tag: u32 = (u1.type_info);
        type_flags: u8 = (u1.v.type_flags);
        bits, set_bits: i64 = (value.lval);
        /// Only a pointer where the value `is_counted`.
        counted: *mut zend_refcounted = (value.counted);
        /// The spare word: a property's flags, or the next bucket of a chain.
        extra, set_extra: u32 = (u2.extra);
    }
    zend_refcounted_h {
        /// The type, its flags and the collector's own bits.
        type_info, set_type_info: u32 = (u.type_info);
    }
    zend_array {
        flags: u32 = (u.flags);
        iterator_count: u8 = (u.v.nIteratorsCount);
        /// Of a packed array.
        elements: *mut zval = (__bindgen_anon_1.arPacked);
        /// Of any other.
        buckets: *mut Bucket = (__bindgen_anon_1.arData);
    }
    sys::zend_reference {
        /// The typed properties that refer to it; null if there are none.
        type_sources, set_type_sources: *mut sys::zend_property_info = (sources.ptr);
    }
    zend_execute_data {
        /// Its `ZEND_CALL_*` flags.
        info, set_info: u32 = (This.u1.type_info);
        arg_count, set_arg_count: u32 = (This.u2.num_args);
        /// Its `$this`, or else its called scope.
        this, set_this: *mut libc::c_void = (This.value.ptr);
    }
}

impl zend_refcounted_h {
    /// Whether it may be the root of a cycle that the collector has not heard of.
    #[inline(always)]
    pub fn may_be_new_root(&self) -> bool {
        self.type_info() & super::layout::KNOWN_TO_COLLECTOR == 0
    }
}

impl zval {
    /// From its payload and its tag. Takes no count.
    #[inline(always)]
    pub fn of(parts: (i64, u32)) -> Self {
        // SAFETY: zeroes are an undefined value.
        let mut value: Self = unsafe { std::mem::zeroed() };
        value.set_parts(parts);
        value
    }

    #[inline(always)]
    pub fn undefined() -> Self {
        Self::of((0, sys::IS_UNDEF))
    }

    #[inline(always)]
    pub fn is_counted(&self) -> bool {
        self.type_flags() != 0
    }

    /// Reads the two parts apart: the processor stalls on reading at once what it has just written in two.
    #[inline(always)]
    pub fn parts(&self) -> (i64, u32) {
        // SAFETY: the field is in `self`.
        (unsafe { (&raw const self.value.lval).read_volatile() }, self.tag())
    }

    /// Leaves the spare word as it is.
    #[inline(always)]
    pub fn set_parts(&mut self, (bits, tag): (i64, u32)) {
        self.set_bits(bits);
        self.set_tag(tag);
    }

    /// Takes no count.
    ///
    /// # Safety
    /// The string is alive.
    #[inline(always)]
    pub unsafe fn set_string(&mut self, string: *mut sys::zend_string) {
        // SAFETY: the caller's promise.
        let is_interned = unsafe { (*string).gc.type_info() } & sys::IS_STR_INTERNED != 0;
        self.set_parts((string.addr() as i64, if is_interned { sys::IS_STRING } else { sys::IS_STRING_EX }));
    }

    /// Becomes a copy of the value, with a count of its own.
    ///
    /// # Safety
    /// The value is alive, and this one holds nothing to release.
    #[inline(always)]
    pub unsafe fn copy_from(&mut self, value: &Self) {
        if value.is_counted() {
            // SAFETY: the caller's promise.
            unsafe { (*value.counted()).gc.refcount += 1 };
        }
        self.set_parts(value.parts());
    }
}
