//! Taking strings apart, and making them of integers.

use crate::ffi::layout::string;
use crate::jit::compiler::model::{Committed, Input, Val, Values};
use crate::jit::ir::{Call, Heap, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The bytes of a string that is known while compiling.
pub fn literal_bytes(cx: &Values, val: Val) -> Option<&'static [u8]> {
    Some(cx.literal(val)?.as_str()?.bytes())
}

/// Whether no string that starts like this is numeric, so that it loosely equals only itself.
pub fn is_word(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| first > b'9')
}

pub fn length_of(cx: &mut Values, string: Value) -> Value {
    match cx.literal_at(string).and_then(|it| it.as_str()) {
        Some(literal) => cx.int(literal.bytes().len() as i64),
        None if cx.only_byte(string).is_some() => cx.int(1),
        None => cx.load(Width::Word, string, string::LENGTH, Heap::NONE),
    }
}

/// Zero for an empty string.
pub fn first_byte(cx: &mut Values, string: Value) -> Value {
    if let Some(&byte) = cx.literal_at(string).and_then(|it| it.as_str()?.bytes().first()) {
        return cx.int(byte);
    }
    cx.only_byte(string).unwrap_or_else(|| cx.load(Width::Byte, string, string::BYTES, Heap::NONE))
}

/// The types that become strings without a warning, a setting or other code having a say.
pub fn text_kinds(input: Input) -> [Types; 2] {
    let has_ints = input.is_recorded || !input.expected.contains(Types::STRING);
    [Types::STRING, Types::INT.only_if(has_ints)]
}

/// Uses up an operand that was checked to be a string or an integer, and gives it as a string.
pub fn take_text(cx: &mut Committed, port: Port, val: Val) -> Val {
    let val = cx.take(port, val);
    if val.set() == Types::STRING {
        return val;
    }
    let number = cx.payload(val);
    cx.make(Types::STRING, Call::IntToString { number })
}
