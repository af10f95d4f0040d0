//! String operations for native code. Each result has a count of its own, or is interned.

use super::state::thread;
use crate::ffi::{Str, engine, sys};
use std::ptr;

pub type Text = *mut sys::zend_string;

pub unsafe fn bytes<'a>(string: Text) -> &'a [u8] {
    // SAFETY: native code passes live strings.
    unsafe { Str::from_raw(string) }.bytes()
}

/// Most parts are short, and two moves that overlap are quicker than a call.
#[inline(always)]
pub unsafe fn copy(part: &[u8], destination: *mut u8) {
    #[inline(always)]
    unsafe fn both_ends<const N: usize>(part: &[u8], destination: *mut u8) {
        // SAFETY: the part is at least that long.
        [0, part.len() - N]
            .into_iter()
            .for_each(|at| unsafe { ptr::copy_nonoverlapping(part.as_ptr().add(at), destination.add(at), N) });
    }
    // SAFETY: callers have made room for the part.
    unsafe {
        match part.len() {
            0 => {}
            1 => *destination = part[0],
            2..4 => both_ends::<2>(part, destination),
            4..8 => both_ends::<4>(part, destination),
            8..16 => both_ends::<8>(part, destination),
            16..=32 => both_ends::<16>(part, destination),
            length => ptr::copy_nonoverlapping(part.as_ptr(), destination, length),
        }
    }
}

/// Writes `part` at `offset`, with a terminator after it.
#[inline(always)]
unsafe fn write(string: Text, offset: usize, part: &[u8]) {
    // SAFETY: callers have made room for both.
    unsafe {
        let destination = (&raw mut (*string).val).cast::<u8>().add(offset);
        copy(part, destination);
        *destination.add(part.len()) = 0;
    }
}

unsafe fn is_interned(string: Text) -> bool {
    // SAFETY: the string is alive.
    unsafe { Str::from_raw(string) }.is_interned()
}

unsafe fn share(string: Text) -> Text {
    // SAFETY: the string is alive.
    unsafe {
        if !is_interned(string) {
            (*string).gc.refcount += 1;
        }
    }
    string
}

#[inline(always)]
unsafe fn joined(parts: impl Iterator<Item = Text> + Clone) -> Text {
    // SAFETY: the result has room for all the parts.
    unsafe {
        let result = sys::tusk_string_allocate(parts.clone().map(|part| (*part).len).sum());
        parts.fold(0, |offset, part| {
            write(result, offset, bytes(part));
            offset + (*part).len
        });
        result
    }
}

pub unsafe extern "C" fn concatenate(left: Text, right: Text) -> Text {
    // SAFETY: both are alive.
    unsafe {
        match ((*left).len, (*right).len) {
            (0, _) => share(right),
            (_, 0) => share(left),
            _ => joined([left, right].into_iter()),
        }
    }
}

pub unsafe extern "C" fn extend(left: Text, right: Text) -> Text {
    // SAFETY: the caller gives up a count of `left`; where that is the only one, nothing else sees it change.
    unsafe {
        if is_interned(left) || (*left).gc.refcount > 1 || left == right {
            let result = concatenate(left, right);
            sys::tusk_string_release(left);
            return result;
        }
        let length = (*left).len;
        let result = sys::tusk_string_grow(left, length + (*right).len);
        write(result, length, bytes(right));
        result
    }
}

pub unsafe extern "C" fn set_byte(string: Text, index: usize, byte: u8) -> Text {
    // SAFETY: the caller gives up a count of the string, which has a byte at the index. Where that count is the only
    // one, nothing else sees it change.
    unsafe {
        let mut own = string;
        if is_interned(string) || (*string).gc.refcount > 1 {
            own = joined([string].into_iter());
            sys::tusk_string_release(string);
        } else {
            sys::tusk_string_forget_hash(own);
        }
        *(&raw mut (*own).val).cast::<u8>().add(index) = byte;
        own
    }
}

pub unsafe extern "C" fn join(count: usize) -> Text {
    // SAFETY: native code put that many live strings in the scratch area.
    unsafe { joined(thread().data().scratch[..count].iter().map(|part| part.get() as Text)) }
}

/// `substr()`, where a missing length is `i64::MAX`.
pub unsafe extern "C" fn substring(string: Text, offset: i64, length: i64) -> Text {
    let from_end = |size: usize, negative: i64| size.saturating_sub(negative.unsigned_abs() as usize);
    // SAFETY: the string is alive, and the engine keeps a string for each byte.
    unsafe {
        let whole = bytes(string);
        let rest = &whole[if offset < 0 { from_end(whole.len(), offset) } else { whole.len().min(offset as usize) }..];
        match &rest[..if length < 0 { from_end(rest.len(), length) } else { rest.len().min(length as usize) }] {
            [] => engine::empty_string().as_ptr(),
            [byte] => sys::zend_one_char_string[usize::from(*byte)],
            part if part.len() == whole.len() => share(string),
            part => {
                let result = sys::tusk_string_allocate(part.len());
                write(result, 0, part);
                result
            }
        }
    }
}

pub unsafe extern "C" fn identical(left: Text, right: Text) -> usize {
    // SAFETY: both are alive.
    unsafe { (bytes(left) == bytes(right)).into() }
}

/// `!=`, for which numeric strings are numbers.
pub unsafe extern "C" fn differ(left: Text, right: Text) -> usize {
    // SAFETY: both are alive.
    unsafe {
        let is_word = |string| bytes(string).first().is_some_and(|&first| first > b'9');
        let is_bytewise = is_word(left) || is_word(right) || (*left).len == 1 && (*right).len == 1;
        (left != right && if is_bytewise { bytes(left) != bytes(right) } else { !sys::zendi_smart_streq(left, right) })
            .into()
    }
}

/// `<=>`.
pub unsafe extern "C" fn compare(left: Text, right: Text) -> i64 {
    // SAFETY: both are alive.
    unsafe { sys::zendi_smart_strcmp(left, right).into() }
}

/// `strcmp()`.
pub unsafe extern "C" fn compare_bytes(left: Text, right: Text) -> i64 {
    // SAFETY: both are alive.
    unsafe {
        sys::zend_binary_strcmp(bytes(left).as_ptr().cast(), (*left).len, bytes(right).as_ptr().cast(), (*right).len)
            .into()
    }
}

pub unsafe extern "C" fn starts_with(string: Text, part: Text) -> usize {
    // SAFETY: both are alive.
    unsafe { bytes(string).starts_with(bytes(part)).into() }
}

pub unsafe extern "C" fn ends_with(string: Text, part: Text) -> usize {
    // SAFETY: both are alive.
    unsafe { bytes(string).ends_with(bytes(part)).into() }
}
