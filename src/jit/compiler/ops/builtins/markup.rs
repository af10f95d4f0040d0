//! Builtins that format and escape text.

use super::ending::Ending;
use crate::ffi::sys;
use crate::jit::compiler::model::{Checking, Input, Lowered, Val};
use crate::jit::compiler::ops::text::literal_bytes;
use crate::jit::ir::{Call, IntOp, Op, Reason, SCRATCH_WORDS};
use crate::jit::types::Types;

/// The types that each place of a format takes as they are. `None` unless it only has `%s`, `%d` and `%%`.
fn places(format: &[u8]) -> Option<Vec<Types>> {
    let (mut bytes, mut places) = (format.iter(), Vec::new());
    while bytes.any(|&byte| byte == b'%') {
        match bytes.next()? {
            b's' => places.push(Types::STRING | Types::INT),
            b'd' => places.push(Types::INT),
            b'%' => {}
            _ => return None,
        }
    }
    Some(places)
}

/// `sprintf('%s: %d', $s, $n)`
pub fn format(mut cx: Checking, format: Val, values: &[Input], ending: Ending) -> Lowered {
    let places =
        places(literal_bytes(&cx, format)?).filter(|it| it.len() == values.len() && it.len() < SCRATCH_WORDS)?;
    let (mut words, mut integers) = (Vec::new(), cx.int(0));
    for (index, (&value, types)) in (0_u32..).zip(values.iter().zip(places)) {
        let val = cx.check_type(value, types)?;
        let is_int = cx.has_type(val, Types::INT);
        let flag = cx.flag(is_int);
        let bit = cx.with_constant(IntOp::Shl, flag, index);
        integers = cx.compute(Op::Int(IntOp::Or), &[integers, bit]);
        words.push(cx.payload(val));
    }
    let format = cx.payload(format);
    ending.finish(cx, |cx| {
        cx.fill_scratch(&words);
        cx.make(Types::STRING, Call::Format { format, integers })
    })
}

/// `htmlspecialchars($s, $flags, $encoding, $double_encode)`, for UTF-8
pub fn escape_html(mut cx: Checking, string: Input, options: &[Input], ending: Ending) -> Lowered {
    const DEFAULT_FLAGS: u32 =
        sys::ENT_HTML_QUOTE_SINGLE | sys::ENT_HTML_QUOTE_DOUBLE | sys::ENT_HTML_SUBSTITUTE_ERRORS;
    let string = (options.len() <= 3).then(|| cx.checked_payload(string, Types::STRING))??;
    let flags = match options.first() {
        Some(&flags) => cx.checked_payload(flags, Types::INT)?,
        None => cx.int(DEFAULT_FLAGS),
    };
    let encoding = options.get(1).filter(|it| it.val.set() != Types::NULL);
    if !encoding.and_then(|it| literal_bytes(&cx, it.val)).is_some_and(|name| name.eq_ignore_ascii_case(b"UTF-8")) {
        let charset = match encoding {
            Some(&encoding) => cx.checked_payload(encoding, Types::STRING)?,
            None => cx.int(0),
        };
        let is_utf8 = cx.ask(Call::IsUtf8 { charset });
        let is_utf8 = cx.is_set(is_utf8);
        cx.assume(is_utf8, Reason::Value);
    }
    let encodes_twice = match options.get(2) {
        Some(&option) => cx.check_type(option, Types::BOOL).map(|val| cx.has_type(val, Types::TRUE))?,
        None => cx.always(true),
    };
    let encodes_twice = cx.flag(encodes_twice);
    ending.finish(cx, |cx| cx.make(Types::STRING, Call::EscapeHtml { string, flags, encodes_twice }))
}
