//! A number for a function that is the same in every request and worker, and for every copy of it.

use super::{OpArray, Zval, sys};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};
use std::mem::{MaybeUninit, offset_of};
use std::ptr;

const HASHED_BYTES: usize = 256;
const HASHED_OPLINES: usize = 16;
const HASHED_LITERALS: usize = 32;

/// A way to read this process's memory.
#[derive(Clone, Copy)]
pub(super) enum Reader {
    Direct,
    /// Through the kernel, which refuses a stale address where a load would crash.
    Checked,
}

impl Reader {
    /// # Safety
    /// For `Direct`, the source is alive.
    unsafe fn copy(self, from: *const u8, to: *mut u8, length: usize) -> Option<()> {
        let [from_part, to_part] = [from.cast_mut(), to].map(|at| libc::iovec { iov_base: at.cast(), iov_len: length });
        // SAFETY: callers have room at `to`, and the kernel or the caller vouches for `from`.
        unsafe {
            match self {
                Self::Direct => ptr::copy_nonoverlapping(from, to, length),
                Self::Checked => {
                    let copied = libc::process_vm_readv(libc::getpid(), &to_part, 1, &from_part, 1, 0);
                    (copied == length as isize).then_some(())?
                }
            }
        }
        Some(())
    }

    /// # Safety
    /// As for `copy`, and any bytes are a valid `T`.
    pub unsafe fn read<T>(self, from: *const T) -> Option<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the caller's promise.
        unsafe { self.copy(from.cast(), value.as_mut_ptr().cast(), size_of::<T>()).map(|()| value.assume_init()) }
    }

    /// # Safety
    /// As for `copy`.
    unsafe fn hash_end_of(self, string: *const sys::zend_string, hasher: &mut FxHasher) -> Option<()> {
        if !string.is_null() {
            let mut end = [0; HASHED_BYTES];
            // SAFETY: the caller's promise; a string's bytes follow its header.
            unsafe {
                let length = self.read(string)?.len;
                let kept = length.min(HASHED_BYTES);
                let start =
                    string.wrapping_byte_add(offset_of!(sys::zend_string, val)).wrapping_byte_add(length - kept);
                self.copy(start.cast(), end.as_mut_ptr(), kept)?;
                end[..kept].hash(hasher);
            }
        }
        Some(())
    }

    /// Allocates nothing, so a signal handler may call it.
    ///
    /// # Safety
    /// For `Direct`, the function is alive.
    pub unsafe fn fingerprint(self, function: *const sys::zend_op_array) -> Option<u64> {
        let mut hasher = FxHasher::default();
        // SAFETY: the caller's promise; the engine's structs hold only numbers and pointers.
        unsafe {
            let function = self.read(function)?;
            (function.line_start, function.line_end, function.last, function.last_var, function.last_literal)
                .hash(&mut hasher);
            self.hash_end_of(function.filename, &mut hasher)?;
            self.hash_end_of(function.function_name, &mut hasher)?;
            // Closures may share their line and their name.
            let mut oplines: [sys::zend_op; HASHED_OPLINES] = std::mem::zeroed();
            let count = HASHED_OPLINES.min(function.last as usize);
            self.copy(function.opcodes.cast(), oplines.as_mut_ptr().cast(), count * size_of::<sys::zend_op>())?;
            oplines.iter().for_each(|op| (op.opcode, op.op1_type, op.op2_type, op.lineno).hash(&mut hasher));
            let mut literals: [sys::zval; HASHED_LITERALS] = std::mem::zeroed();
            let count = HASHED_LITERALS.min(function.last_literal as usize);
            if count != 0 {
                self.copy(function.literals.cast(), literals.as_mut_ptr().cast(), count * size_of::<sys::zval>())?;
            }
            for literal in literals.iter().map(|literal| Zval::from_raw(literal)) {
                (literal.type_code(), literal.as_int(), literal.as_float().map(f64::to_bits)).hash(&mut hasher);
            }
        }
        Some(hasher.finish())
    }
}

impl OpArray<'_> {
    /// Optimizing a function changes it, and most edits do, but not all.
    pub fn fingerprint(self) -> u64 {
        // SAFETY: the view keeps the function alive.
        unsafe { Reader::Direct.fingerprint(self.raw()) }.unwrap_or_default()
    }
}
