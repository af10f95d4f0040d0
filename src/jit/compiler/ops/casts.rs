//! Casts that neither warn nor run other code.

use super::arithmetic::{NUMBERS, assume_not_nan, unrefused_int};
use super::text::take_text;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Hold, Lowered, Val, Values};
use crate::jit::ir::{Call, EnginePart, Op, Reason, Relation, Symbol, Value};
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
        IS_STRING => {
            let kinds = [
                Types::STRING,
                Types::INT,
                Types::TRUE.only_if(input.is_recorded),
                (Types::NULL | Types::FALSE).only_if(input.is_recorded),
            ];
            cx.split(input, &kinds, &|cx, val| {
                cx.commit(|cx| {
                    let string = if val.set().within(Types::BARE) {
                        bare_to_string(cx, val)
                    } else {
                        take_text(cx, Port::Op1, val)
                    };
                    cx.conclude(string);
                })
            })
        }
        IS_ARRAY => {
            let others = Types::ANY - Types::ARRAY - Types::OBJECT - Types::NULL - Types::FLOAT;
            let [null, float, others] = [Types::NULL, Types::FLOAT, others].map(|it| it.only_if(input.is_recorded));
            cx.split(input, &[Types::ARRAY, null, float, others], &|mut cx, val| {
                // NAN warns from PHP 8.5 on.
                if val.set() == Types::FLOAT {
                    let number = cx.payload(val);
                    assume_not_nan(&mut cx, number);
                }
                cx.commit(|cx| {
                    let val = cx.take(Port::Op1, val);
                    let array = match val.set() {
                        Types::ARRAY => val,
                        Types::NULL => cx.new_list(&[]),
                        _ => cx.new_list(&[val]),
                    };
                    cx.set_result(array);
                })
            })
        }
        _ => None,
    }
}

/// For true, or for what is null or false.
fn bare_to_string(cx: &mut Values, val: Val) -> Val {
    if val.set() == Types::TRUE {
        let digit = cx.int(b'1');
        return cx.byte_string(digit);
    }
    let empty = cx.address(Symbol::Engine(EnginePart::EmptyString));
    cx.tagged(Types::STRING, empty, IS_STRING, Hold::Lasting)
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
