//! Operators on numbers.

use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Input, Lowered, Val, check};
use crate::jit::ir::{Call, FloatOp, IntOp, MathOp, Op, REFUSED, Reason, Relation, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

pub const NUMBERS: [Types; 2] = [Types::INT, Types::FLOAT];

/// What to do with a number, on the path that computed it.
type Then<'a> = &'a dyn Fn(Checking, Val) -> Lowered;

/// `$x + $y`, `$x << $y` and the like
pub fn binary(mut cx: Checking) -> Lowered {
    let (opcode, left, right) = (cx.op().opcode(), cx.input(Port::Op1), cx.input(Port::Op2));
    operate(cx, opcode, left, right, &|cx, _, result| cx.conclude(result))
}

/// `~$x`
pub fn bitwise_not(mut cx: Checking) -> Lowered {
    let bits = cx.read(Port::Op1, Types::INT).map(|operand| cx.payload(operand))?;
    let result = cx.with_constant(IntOp::Xor, bits, -1);
    cx.conclude_with(Types::INT, result)
}

/// `then` gets the left operand, checked, and the result.
pub fn operate(
    cx: Checking,
    opcode: u32,
    left: Input,
    right: Input,
    then: &dyn Fn(Checking, Val, Val) -> Lowered,
) -> Lowered {
    let kinds = match opcode {
        ZEND_ADD | ZEND_SUB | ZEND_MUL | ZEND_DIV | ZEND_POW => &NUMBERS[..],
        ZEND_MOD | ZEND_SL | ZEND_SR | ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR => &NUMBERS[..1],
        _ => return None,
    };
    cx.split(left, kinds, &|cx, left| {
        cx.split(right, kinds, &|mut cx, right| {
            let result = match (opcode, left.set() | right.set()) {
                (ZEND_POW, _) => power(&mut cx, left, right),
                (_, Types::INT) => return int_operation(cx, opcode, left, right, &|cx, result| then(cx, left, result)),
                _ => float_operation(&mut cx, opcode, left, right),
            };
            then(cx, left, result)
        })
    })
}

/// Asks a helper that may leave the answer to the engine.
pub fn unrefused_int(cx: &mut Checking, call: Call) -> Value {
    let result = cx.ask(call);
    let is_refused = cx.compared(Relation::Equal, result, REFUSED);
    cx.speculate(!is_refused, Reason::Value);
    result
}

fn power(cx: &mut Checking, base: Val, exponent: Val) -> Val {
    if base.set() | exponent.set() == Types::INT {
        let (base, exponent) = (cx.payload(base), cx.payload(exponent));
        let result = unrefused_int(cx, Call::IntPower { base, exponent });
        return cx.typed(Types::INT, result);
    }
    let (base, exponent, zero) = (cx.as_float(base), cx.as_float(exponent), cx.float(0.0));
    // Zero to a negative power is deprecated.
    let is_negative = check(Relation::FloatLess, exponent, zero);
    if cx.decided(is_negative) != Some(false) {
        let flags = [cx.flag(is_negative), cx.flag(check(Relation::FloatEqual, base, zero))];
        cx.assume(!check(Relation::AnyBits, flags[0], flags[1]), Reason::Value);
    }
    let [base, exponent] = [base, exponent].map(|number| cx.compute(Op::FloatBits, &[number]));
    let bits = cx.ask(Call::FloatPower { base, exponent });
    let result = cx.compute(Op::FloatFromBits, &[bits]);
    cx.typed(Types::FLOAT, result)
}

fn float_operation(cx: &mut Checking, opcode: u32, left: Val, right: Val) -> Val {
    let args = [cx.as_float(left), cx.as_float(right)];
    let op = match opcode {
        ZEND_ADD => FloatOp::Add,
        ZEND_SUB => FloatOp::Sub,
        ZEND_MUL => FloatOp::Mul,
        _ => {
            let (divisor, zero) = (cx.payload(right), cx.float(0.0));
            let is_zero = if right.set() == Types::INT {
                cx.is_zero(divisor)
            } else {
                check(Relation::FloatEqual, divisor, zero)
            };
            cx.assume(!is_zero, Reason::Value);
            FloatOp::Div
        }
    };
    let result = cx.compute(Op::Float(op), &args);
    cx.typed(Types::FLOAT, result)
}

/// Checks that dividing by it is neither an error nor able to overflow: it is not 0 or -1.
pub fn assume_plain_divisor(cx: &mut Checking, divisor: Value) {
    let shifted = cx.with_constant(IntOp::Add, divisor, 1);
    let is_special = cx.compared(Relation::Below, shifted, 2);
    cx.assume(!is_special, Reason::Value);
}

fn give_int(mut cx: Checking, op: IntOp, args: [Value; 2], then: Then) -> Lowered {
    let result = cx.compute(Op::Int(op), &args);
    let result = cx.typed(Types::INT, result);
    then(cx, result)
}

fn int_operation(mut cx: Checking, opcode: u32, left: Val, right: Val, then: Then) -> Lowered {
    let args = [cx.payload(left), cx.payload(right)];
    let op = match opcode {
        ZEND_ADD => IntOp::Add,
        ZEND_SUB => IntOp::Sub,
        ZEND_MUL => IntOp::Mul,
        ZEND_DIV => return divide(cx, left, right, then),
        ZEND_MOD => IntOp::Mod,
        ZEND_SL => IntOp::Shl,
        ZEND_SR => IntOp::Sar,
        ZEND_BW_OR => IntOp::Or,
        ZEND_BW_AND => IntOp::And,
        _ => IntOp::Xor,
    };
    match op {
        IntOp::Add | IntOp::Sub | IntOp::Mul if cx.may_exit() => {
            let result = cx.without_overflow(op, args);
            let result = cx.typed(Types::INT, result);
            return then(cx, result);
        }
        IntOp::Add | IntOp::Sub | IntOp::Mul => {
            return cx.either(!check(Relation::Overflows(op), args[0], args[1]), &|mut cx, fits| {
                if fits {
                    return give_int(cx, op, args, then);
                }
                // A product's exact float differs between the engine's builds.
                let result = (op != IntOp::Mul).then(|| float_operation(&mut cx, opcode, left, right))?;
                then(cx, result)
            });
        }
        IntOp::Mod => assume_plain_divisor(&mut cx, args[1]),
        IntOp::Shl | IntOp::Sar => {
            let is_within_word = cx.compared(Relation::Below, args[1], i64::BITS);
            cx.assume(is_within_word, Reason::Value);
        }
        _ => {}
    }
    give_int(cx, op, args, then)
}

/// The quotient of two integers is one if it is exact.
fn divide(mut cx: Checking, left: Val, right: Val, then: Then) -> Lowered {
    let args = [cx.payload(left), cx.payload(right)];
    assume_plain_divisor(&mut cx, args[1]);
    let quotient = float_operation(&mut cx, ZEND_DIV, left, right);
    let was_never_exact =
        cx.op().opcode() == ZEND_DIV && cx.observed(Port::Found).is_some_and(|it| it.types == Types::FLOAT);
    if was_never_exact && cx.may_exit() && cx.known(args[1]).is_none() {
        // Where floats hold the dividend exactly, a quotient with a fraction shows a remainder without dividing again.
        let exact_limit = 1i64 << f64::MANTISSA_DIGITS;
        let shifted = cx.with_constant(IntOp::Add, args[0], exact_limit);
        let is_small = cx.compared(Relation::Below, shifted, 2 * exact_limit);
        cx.assume(is_small, Reason::Value);
        let payload = cx.payload(quotient);
        let whole = cx.compute(Op::Math(MathOp::Floor), &[payload]);
        cx.assume(check(Relation::FloatLess, whole, payload), Reason::Value);
        return then(cx, quotient);
    }
    let remainder = cx.compute(Op::Int(IntOp::Mod), &args);
    let is_exact = cx.is_zero(remainder);
    cx.either(!is_exact, &|cx, has_fraction| {
        if has_fraction { then(cx, quotient) } else { give_int(cx, IntOp::Div, args, then) }
    })
}

pub fn assume_not_nan(cx: &mut Checking, number: Value) {
    cx.assume(check(Relation::FloatEqual, number, number), Reason::Value);
}
