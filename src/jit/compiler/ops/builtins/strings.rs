//! Builtins that take strings apart.

use super::ending::Ending;
use crate::builtins::Lowering;
use crate::jit::compiler::model::{Checking, Input, Lowered};
use crate::jit::compiler::ops::text::{first_byte, length_of};
use crate::jit::ir::{Call, Reason, Relation};
use crate::jit::types::Types;

/// `strlen($s)`
pub fn length(mut cx: Checking, string: Input, ending: Ending) -> Lowered {
    let string = cx.checked_payload(string, Types::STRING)?;
    let length = length_of(&mut cx, string);
    ending.give(cx, Types::INT, length)
}

/// `ord($s)`
pub fn ord(mut cx: Checking, string: Input, ending: Ending) -> Lowered {
    let string = cx.checked_payload(string, Types::STRING)?;
    let length = length_of(&mut cx, string);
    let is_one_byte = cx.compared(Relation::Equal, length, 1);
    cx.assume(is_one_byte, Reason::Value);
    let byte = first_byte(&mut cx, string);
    ending.give(cx, Types::INT, byte)
}

/// `chr($code)`
pub fn chr(mut cx: Checking, code: Input, ending: Ending) -> Lowered {
    let code = cx.checked_payload(code, Types::INT)?;
    let is_byte = cx.compared(Relation::Below, code, 1 << u8::BITS);
    cx.assume(is_byte, Reason::Value);
    ending.finish(cx, |cx| cx.byte_string(code))
}

/// `substr($s, $offset, $length)`
pub fn substr(mut cx: Checking, string: Input, offset: Input, length: Option<Input>, ending: Ending) -> Lowered {
    let (string, offset) = (cx.checked_payload(string, Types::STRING)?, cx.checked_payload(offset, Types::INT)?);
    let length = match length.filter(|length| length.val.set() != Types::NULL) {
        Some(length) => cx.checked_payload(length, Types::INT)?,
        None => cx.int(i64::MAX),
    };
    ending.finish(cx, |cx| cx.make(Types::STRING, Call::Substring { string, offset, length }))
}

/// `strcmp($s, $t)`, `str_starts_with($s, $t)`, `str_ends_with($s, $t)`
pub fn compare(mut cx: Checking, lowering: Lowering, left: Input, right: Input, ending: Ending) -> Lowered {
    let (left, right) = (cx.checked_payload(left, Types::STRING)?, cx.checked_payload(right, Types::STRING)?);
    let answer = cx.ask(match lowering {
        Lowering::StartsWith => Call::StartsWith { string: left, part: right },
        Lowering::EndsWith => Call::EndsWith { string: left, part: right },
        _ => Call::CompareBytes { left, right },
    });
    let holds = cx.is_set(answer);
    if matches!(lowering, Lowering::Compare) { ending.give(cx, Types::INT, answer) } else { ending.answer(cx, holds) }
}
