//! Builtins on numbers.

use super::ending::Ending;
use crate::ffi::sys::ZEND_POW;
use crate::jit::compiler::model::{Checking, Input, Lowered, Val, check};
use crate::jit::compiler::ops::arithmetic::{NUMBERS, assume_plain_divisor, operate};
use crate::jit::ir::{IntOp, MathOp, Op, Reason, Relation, Value};
use crate::jit::types::Types;

/// More arguments of `min()` and `max()` are left to the builtin.
const MAX_CANDIDATES: usize = 4;

/// `abs($x)`
pub fn abs(cx: Checking, number: Input, ending: Ending) -> Lowered {
    cx.split(number, &NUMBERS, &|mut cx, number| {
        let (payload, zero) = (cx.payload(number), cx.int(0));
        let result = if number.set() == Types::FLOAT {
            cx.compute(Op::Math(MathOp::Abs), &[payload])
        } else {
            cx.assume(!check(Relation::Overflows(IntOp::Sub), zero, payload), Reason::Overflow);
            let negated = cx.compute(Op::Int(IntOp::Sub), &[zero, payload]);
            cx.select(check(Relation::Less, payload, zero), negated, payload)
        };
        ending.give(cx, number.set(), result)
    })
}

/// `pow($x, $y)`
pub fn pow(cx: Checking, base: Input, exponent: Input, ending: Ending) -> Lowered {
    operate(cx, ZEND_POW, base, exponent, &|cx, _, result| ending.finish(cx, |_| result))
}

/// `intdiv($x, $y)`
pub fn intdiv(mut cx: Checking, dividend: Input, divisor: Input, ending: Ending) -> Lowered {
    let args = [cx.checked_payload(dividend, Types::INT)?, cx.checked_payload(divisor, Types::INT)?];
    assume_plain_divisor(&mut cx, args[1]);
    let quotient = cx.compute(Op::Int(IntOp::Div), &args);
    ending.give(cx, Types::INT, quotient)
}

/// `floor($x)`, `ceil($x)`, `sqrt($x)`
pub fn math(cx: Checking, op: MathOp, number: Input, ending: Ending) -> Lowered {
    cx.split(number, &[Types::FLOAT, Types::INT], &|mut cx, number| {
        let number = cx.as_float(number);
        let result = cx.compute(Op::Math(op), &[number]);
        ending.give(cx, Types::FLOAT, result)
    })
}

/// `min($x, $y)`, `max($x, $y, $z)`
pub fn min_or_max(cx: Checking, is_min: bool, candidates: &[Input], ending: Ending) -> Lowered {
    let (&first, rest) = candidates.split_first().filter(|_| (2..=MAX_CANDIDATES).contains(&candidates.len()))?;
    cx.split(first, &NUMBERS, &|cx, first| best_of(cx, is_min, first, rest, ending))
}

fn best_of(cx: Checking, is_min: bool, best: Val, rest: &[Input], ending: Ending) -> Lowered {
    let &[next, ref rest @ ..] = rest else { return ending.finish(cx, |_| best) };
    let other_kind = (Types::NUMBER - best.set()).only_if(next.expected.within(Types::NUMBER));
    cx.split(next, &[best.set(), other_kind], &|mut cx, next| {
        if next.set() == best.set() {
            let payload = better_of_one_type(&mut cx, is_min, best, next);
            let best = cx.typed(best.set(), payload);
            return best_of(cx, is_min, best, rest, ending);
        }
        // Which of an integer and a float is returned, unless one is less, has changed between versions.
        let (left, right) = (cx.as_float(best), cx.as_float(next));
        cx.either(check(Relation::FloatLess, left, right), &|mut cx, is_less| {
            if !is_less {
                cx.or_slow_path(check(Relation::FloatLess, right, left));
            }
            best_of(cx, is_min, if is_less == is_min { best } else { next }, rest, ending)
        })
    })
}

fn better_of_one_type(cx: &mut Checking, is_min: bool, first: Val, second: Val) -> Value {
    let (left, right, bits) = (cx.payload(first), cx.payload(second), [cx.bits(first), cx.bits(second)]);
    let [if_less, otherwise] = if is_min { bits } else { [bits[1], bits[0]] };
    if first.set() == Types::INT {
        return cx.select(check(Relation::Less, left, right), if_less, otherwise);
    }
    // Which of two zeroes, or of a number and NAN, is returned has changed between versions.
    let (is_less, is_greater) = (check(Relation::FloatLess, left, right), check(Relation::FloatLess, right, left));
    let [less, greater, same] = [is_less, is_greater, check(Relation::Equal, bits[0], bits[1])].map(|it| cx.flag(it));
    let ordered = cx.compute(Op::Int(IntOp::Or), &[less, greater]);
    let clear = cx.compute(Op::Int(IntOp::Or), &[ordered, same]);
    let is_clear = cx.is_set(clear);
    cx.assume(is_clear, Reason::Value);
    let chosen = cx.select(is_less, if_less, otherwise);
    cx.compute(Op::FloatFromBits, &[chosen])
}
