//! Casts that neither warn nor run other code.

use super::arithmetic::{NUMBERS, unrefused_int};
use super::text::take_text;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Lowered, Val};
use crate::jit::ir::{Call, Op, Reason, Relation, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `(int) $x`, `(float) $x`, `(string) $x`, `(array) $x`
pub fn cast(mut cx: Checking) -> Lowered {
    let input = cx.input(Port::Op1);
    match cx.op().extended_value() {
        IS_LONG => {
            let kinds = [Types::INT, Types::FLOAT, Types::BOOL, Types::STRING.only_if(input.is_recorded)];
            cx.split(input, &kinds, &|mut cx, val| {
                let result = to_int(&mut cx, val);
                cx.conclude_with(Types::INT, result)
            })
        }
        IS_DOUBLE => cx.split(input, &NUMBERS, &|mut cx, val| {
            let result = cx.as_float(val);
            cx.conclude_with(Types::FLOAT, result)
        }),
        IS_STRING => cx.split(input, &[Types::STRING, Types::INT], &|cx, val| {
            cx.commit(|cx| {
                let string = take_text(cx, Port::Op1, val);
                cx.set_result(string);
            })
        }),
        IS_ARRAY => {
            let array = cx.check_type(input, Types::ARRAY)?;
            cx.commit(|cx| cx.move_to_result(array))
        }
        _ => None,
    }
}

fn to_int(cx: &mut Checking, val: Val) -> Value {
    let payload = cx.payload(val);
    match val.set() {
        Types::INT => payload,
        Types::STRING => unrefused_int(cx, Call::ParseInt { digits: payload }),
        Types::FLOAT => {
            let truncated = cx.compute(Op::Truncate, &[payload]);
            let is_out_of_range = cx.compared(Relation::Equal, truncated, i64::MIN);
            cx.assume(!is_out_of_range, Reason::Value);
            truncated
        }
        _ => {
            let is_true = cx.has_type(val, Types::TRUE);
            cx.flag(is_true)
        }
    }
}
