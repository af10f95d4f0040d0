//! Whether a value is true.

use super::tables::count_of;
use super::text::{first_byte, length_of};
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Check, Checking, Input, Lowered, Val, check};
use crate::jit::ir::{Call, Reason, Relation, UNDECIDED};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// What to do with a condition, on the path that found it.
pub type WithCheck<'a> = &'a dyn Fn(Checking, Check) -> Lowered;

/// `handled` says whether an undefined value is simply false.
pub fn with_truth(cx: Checking, input: Input, handled: Types, then: WithCheck) -> Lowered {
    let bare = Types::BARE & handled;
    let is_vague = !input.is_recorded && (input.expected - Types::BARE).code().is_none();
    let kinds = if is_vague {
        &[bare, Types::ANY - Types::BARE][..]
    } else {
        &[bare, Types::INT, Types::STRING, Types::ARRAY, Types::OBJECT | Types::FLOAT]
    };
    cx.split(input, kinds, &|mut cx, val| {
        let is_true = is_true(&mut cx, val);
        then(cx, is_true)
    })
}

pub fn is_true(cx: &mut Checking, val: Val) -> Check {
    match val.set() {
        set if set.within(Types::BARE) => cx.has_type(val, Types::TRUE),
        Types::INT => {
            let number = cx.payload(val);
            !cx.is_zero(number)
        }
        Types::ARRAY => {
            let count = count_of(cx, val);
            !cx.is_zero(count)
        }
        Types::OBJECT if val.ty.standard_class().is_some() => cx.always(true),
        Types::STRING => {
            // Of the strings shorter than two bytes, "0" is one byte short of counting.
            let string = cx.payload(val);
            let (length, first) = (length_of(cx, string), first_byte(cx, string));
            let is_zero_digit = cx.compared(Relation::Equal, first, b'0');
            check(Relation::Less, cx.flag(is_zero_digit), length)
        }
        _ => {
            let (payload, tag) = (cx.bits(val), cx.tag(val));
            let verdict = cx.ask(Call::Truth { payload, tag });
            let is_undecided = cx.compared(Relation::Equal, verdict, UNDECIDED);
            cx.assume(!is_undecided, Reason::Value);
            cx.is_set(verdict)
        }
    }
}

/// `(bool) $x`, `!$x`
pub fn truth_value(mut cx: Checking) -> Lowered {
    let (input, is_negated) = (cx.input(Port::Op1), cx.op().opcode() == ZEND_BOOL_NOT);
    with_truth(cx, input, Types::ANY, &|cx, is_true| {
        cx.conclude_with_check(if is_negated { !is_true } else { is_true })
    })
}

/// Ends an `isset()` or `empty()` of a value that may be undefined.
pub fn conclude_isset(mut cx: Checking, input: Input) -> Lowered {
    if cx.op().extended_value() & ZEND_ISEMPTY != 0 {
        return with_truth(cx, input, Types::ANY | Types::UNDEF, &|cx, is_true| cx.conclude_with_check(!is_true));
    }
    let val = cx.check_type_loosely(input, Types::ANY | Types::UNDEF)?;
    let is_set = cx.has_type(val, Types::ANY - Types::NULL);
    cx.conclude_with_check(is_set)
}
