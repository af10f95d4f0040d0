//! Joining strings, and reading their bytes.

use super::places::target;
use super::text::{first_byte, length_of, take_text, text_kinds};
use crate::ffi::sys::*;
use crate::ffi::{Slot, layout};
use crate::jit::compiler::model::{Checking, Committed, Context, Hold, Input, Lowered, Part, Target, Temp, Val, check};
use crate::jit::ir::{Call, Heap, IntOp, Op, Reason, Relation, SCRATCH_WORDS, Survivor, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `$x . $y`
pub fn concatenate(mut cx: Checking) -> Lowered {
    let (left, right) = (cx.input(Port::Op1), cx.input(Port::Op2));
    cx.split(left, &text_kinds(left), &|cx, left| {
        cx.split(right, &text_kinds(right), &|cx, right| {
            cx.commit(|cx| {
                let (prefix, suffix) = (take_text(cx, Port::Op1, left), take_text(cx, Port::Op2, right));
                let result = join_two(cx, prefix, suffix);
                cx.set_result(result);
            })
        })
    })
}

/// Uses up both strings.
pub fn join_two(cx: &mut Committed, prefix: Val, suffix: Val) -> Val {
    let (left, right) = (cx.hand_over(prefix), cx.payload(suffix));
    let call = if prefix.is_owned() { Call::Extend { left, right } } else { Call::Concatenate { left, right } };
    let result = cx.make(Types::STRING, call);
    cx.discard(suffix, Survivor::Ignore);
    result
}

/// `$x .= $y`, with `$y` at that port
pub fn append_to(mut cx: Checking, target: Target, old: Input, port: Port) -> Lowered {
    let (old, suffix) = (cx.check_type(old, Types::STRING)?, cx.input(port));
    cx.split(suffix, &text_kinds(suffix), &|cx, suffix| {
        cx.commit(|cx| {
            cx.count_copies(target, Types::STRING);
            let suffix = take_text(cx, port, suffix);
            let (left, right) = (cx.payload(old), cx.payload(suffix));
            let result = cx.make(Types::STRING, Call::Extend { left, right });
            cx.replace_in_place(target, result);
            cx.discard(suffix, Survivor::Ignore);
            if port == Port::Data {
                cx.consume(Port::Op2);
            }
            cx.consume(Port::Op1);
            let copy = if let Target::Variable(index) = target { cx.lend(index) } else { result.held(Hold::Heap) };
            cx.set_result(copy);
        })
    })
}

/// Where the current opline's part of a rope goes.
#[derive(Clone, Copy)]
pub struct RopePart {
    rope: Slot,
    index: u32,
    is_last: bool,
}

impl RopePart {
    pub fn of(cx: &Context) -> Option<Self> {
        let (op, is_last) = (cx.op(), cx.op().opcode() == ZEND_ROPE_END);
        let (index, rope) =
            if op.opcode() == ZEND_ROPE_INIT { (0, op.result()) } else { (op.extended_value(), op.op1()) };
        (!is_last || (index as usize) < SCRATCH_WORDS).then_some(Self { rope: rope.slot()?, index, is_last })
    }

    pub fn add(self, cx: &mut Committed, string: Val) {
        cx.set_temp(Temp(self.rope, Part::Rope(self.index)), string);
        if self.is_last {
            let parts: Vec<_> =
                (0..=self.index).map(|index| cx.take_temp(Temp(self.rope, Part::Rope(index)))).collect();
            join(cx, parts);
        }
    }
}

/// Each part of `"$x and $y"`
pub fn rope(mut cx: Checking) -> Lowered {
    let (place, part) = (RopePart::of(&cx)?, cx.input(Port::Op2));
    cx.split(part, &text_kinds(part), &|cx, part| {
        cx.commit(|cx| {
            let part = take_text(cx, Port::Op2, part);
            place.add(cx, part);
        })
    })
}

fn join(cx: &mut Committed, parts: Vec<Val>) {
    let strings: Vec<_> = parts.iter().map(|&part| cx.payload(part)).collect();
    cx.fill_scratch(&strings);
    let count = cx.int(parts.len() as u32);
    let joined = cx.call(Call::Join { count });
    parts.into_iter().for_each(|part| cx.discard(part, Survivor::Ignore));
    // It is never interned.
    let joined = cx.tagged(Types::STRING, joined, IS_STRING_EX, Hold::Owned);
    let joined = cx.claim(joined);
    cx.set_result(joined);
}

/// `$string[$i]`, and with `is_quiet` the left side of `$string[$i] ?? $x`
pub fn string_offset(mut cx: Checking, string: Val, index: Input, is_quiet: bool) -> Lowered {
    let index = cx.check_type(index, Types::INT)?;
    let (string, mut position) = (cx.payload(string), cx.payload(index));
    let length = length_of(&mut cx, string);
    if cx.known_int(index).is_some_and(|index| index < 0) {
        position = cx.compute(Op::Int(IntOp::Add), &[length, position]);
    }
    let mut is_inside = check(Relation::Below, position, length);
    if !is_quiet {
        cx.assume(is_inside, Reason::Element);
        is_inside = cx.always(true);
    } else if cx.known_int(index).is_none() {
        let is_negative = cx.compared(Relation::Less, position, 0);
        cx.assume(!is_negative, Reason::Value);
    }
    cx.either(is_inside, &|mut cx, is_inside| {
        let result = if is_inside {
            let address = cx.compute(Op::Element(0), &[string, position]);
            let byte = cx.load(Width::Byte, address, layout::string::BYTES, Heap::NONE);
            cx.byte_string(byte)
        } else {
            cx.bare(Types::NULL)
        };
        cx.conclude(result)
    })
}

/// `$string[$i] = $byte`, inside the string
pub fn assign_byte(mut cx: Checking) -> Lowered {
    cx.op().op2().is_used().then_some(())?;
    let (target, old) = target(&mut cx, Port::Op1)?;
    let string = cx.checked_payload(old, Types::STRING)?;
    let (index, new) = (cx.read(Port::Op2, Types::INT)?, cx.read(Port::Data, Types::STRING)?);
    let (index, new) = (cx.payload(index), cx.payload(new));
    let (is_inside, length) = (check(Relation::Below, index, length_of(&mut cx, string)), length_of(&mut cx, new));
    cx.assume(is_inside, Reason::Element);
    let is_one_byte = cx.compared(Relation::Equal, length, 1);
    cx.assume(is_one_byte, Reason::Value);
    let byte = first_byte(&mut cx, new);
    cx.commit(|cx| {
        cx.count_copies(target, Types::STRING);
        let changed = cx.call(Call::SetByte { string, index, byte });
        // It is never interned.
        let changed = cx.tagged(Types::STRING, changed, IS_STRING_EX, Hold::Owned);
        let changed = cx.claim(changed);
        cx.replace_in_place(target, changed);
        let result = cx.byte_string(byte);
        cx.conclude(result);
    })
}
