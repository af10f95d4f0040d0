//! What templates spend their time on: formatting, escaping and buffered output. None of these runs PHP code.

use super::state::thread;
use super::strings::{Text, bytes, copy};
use crate::ffi::sys;

/// Builds a string from parts that are given twice: to be measured, and then to be written.
#[inline(always)]
unsafe fn assemble(parts: impl Fn(&mut dyn FnMut(&[u8]))) -> Text {
    let mut length = 0;
    parts(&mut |part| length += part.len());
    // SAFETY: the string has room for all the parts, and for its terminator.
    unsafe {
        let string = sys::tusk_string_allocate(length);
        let mut end = (&raw mut (*string).val).cast::<u8>();
        parts(&mut |part| {
            copy(part, end);
            end = end.add(part.len());
        });
        *end = 0;
        string
    }
}

pub unsafe extern "C" fn format(format: Text, integers: u64) -> Text {
    // SAFETY: native code has checked that each `%` starts `%%`, `%s` or `%d`, and has given a word for each of the latter.
    unsafe {
        assemble(|add| {
            let (mut rest, mut number) = (bytes(format), 0);
            while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
                if rest[percent + 1] == b'%' {
                    add(&rest[..=percent]);
                } else {
                    add(&rest[..percent]);
                    match thread().data().scratch[number].get() {
                        word if integers >> number & 1 != 0 => add(itoa::Buffer::new().format(word as i64).as_bytes()),
                        word => add(bytes(word as Text)),
                    }
                    number += 1;
                }
                rest = &rest[percent + 2..];
            }
            add(rest);
        })
    }
}

pub unsafe extern "C" fn is_utf8(charset: Text) -> usize {
    // SAFETY: native code passes null or a live string.
    unsafe {
        if charset.is_null() {
            sys::tusk_default_charset_is_utf8()
        } else {
            bytes(charset).eq_ignore_ascii_case(b"utf-8")
        }
    }
    .into()
}

#[inline(always)]
fn is_special(byte: u8) -> bool {
    const SPECIAL: u64 = 1 << b'&' | 1 << b'<' | 1 << b'>' | 1 << b'"' | 1 << b'\'';
    byte < u64::BITS as u8 && SPECIAL >> byte & 1 != 0
}

/// `htmlspecialchars()` for UTF-8. Other document types, broken text and entities that are to stay are the engine's.
pub unsafe extern "C" fn escape_html(string: Text, flags: i64, encodes_twice: usize) -> Text {
    const KNOWN: u32 = sys::ENT_HTML_QUOTE_SINGLE
        | sys::ENT_HTML_QUOTE_DOUBLE
        | sys::ENT_HTML_SUBSTITUTE_ERRORS
        | sys::ENT_HTML_IGNORE_ERRORS;
    let entity = |byte: u8| -> &'static [u8] {
        match byte {
            b'&' => b"&amp;",
            b'<' => b"&lt;",
            b'>' => b"&gt;",
            b'"' => {
                if flags as u32 & sys::ENT_HTML_QUOTE_DOUBLE != 0 {
                    b"&quot;"
                } else {
                    b"\""
                }
            }
            _ => {
                if flags as u32 & sys::ENT_HTML_QUOTE_SINGLE != 0 {
                    b"&#039;"
                } else {
                    b"'"
                }
            }
        }
    };
    // SAFETY: the string is alive.
    unsafe {
        let text = bytes(string);
        let has_special = text.iter().any(|&byte| is_special(byte));
        if flags as u32 & !KNOWN != 0
            || has_special && encodes_twice == 0
            || !text.is_ascii() && str::from_utf8(text).is_err()
        {
            return sys::php_escape_html_entities_ex(
                text.as_ptr(),
                text.len(),
                0,
                flags as _,
                c"UTF-8".as_ptr(),
                encodes_twice != 0,
                false,
            );
        }
        assemble(|add| {
            let mut rest = text;
            while let Some(index) = has_special.then(|| rest.iter().position(|&byte| is_special(byte))).flatten() {
                add(&rest[..index]);
                add(entity(rest[index]));
                rest = &rest[index + 1..];
            }
            add(rest);
        })
    }
}

#[inline(always)]
unsafe fn buffer(text: &[u8]) -> usize {
    if text.is_empty() {
        return 1;
    }
    // SAFETY: the shim gives room for that many bytes, or null.
    unsafe {
        let room = sys::tusk_output_claim(text.len());
        (!room.is_null()).then(|| copy(text, room.cast())).is_some().into()
    }
}

pub unsafe extern "C" fn buffer_string(string: Text) -> usize {
    // SAFETY: the string is alive.
    unsafe { buffer(bytes(string)) }
}

pub unsafe extern "C" fn buffer_int(number: i64) -> usize {
    // SAFETY: it only reads the digits.
    unsafe { buffer(itoa::Buffer::new().format(number).as_bytes()) }
}
