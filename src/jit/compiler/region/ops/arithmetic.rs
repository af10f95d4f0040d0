//! Numbers: operators, increments, compound assignment and casts.

use super::Then;
use crate::ffi::sys::*;
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::value::Val;
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::REFUSED;
use crate::jit::ir::{FloatOp, Helper, IntOp, MathOp, Op, Reason, Relation, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

pub const NUMBERS: [Types; 2] = [Types::INT, Types::FLOAT];

/// A compound assignment or an increment.
#[derive(Clone, Copy)]
pub struct Update {
    pub opcode: u32,
    /// `None` for an increment, whose operand is 1.
    pub operand: Option<Port>,
    /// The result is the value from before.
    pub gives_old: bool,
}

impl Update {
    pub fn of(op: crate::ffi::Op) -> Self {
        let (opcode, gives_old) = match op.opcode() {
            ZEND_ASSIGN_OP => return Self { opcode: op.extended_value(), operand: Some(Port::Op2), gives_old: false },
            ZEND_ASSIGN_DIM_OP | ZEND_ASSIGN_OBJ_OP | ZEND_ASSIGN_STATIC_PROP_OP => {
                return Self { opcode: op.extended_value(), operand: Some(Port::Data), gives_old: false };
            }
            ZEND_PRE_INC | ZEND_PRE_INC_OBJ | ZEND_PRE_INC_STATIC_PROP => (ZEND_ADD, false),
            ZEND_POST_INC | ZEND_POST_INC_OBJ | ZEND_POST_INC_STATIC_PROP => (ZEND_ADD, true),
            ZEND_PRE_DEC | ZEND_PRE_DEC_OBJ | ZEND_PRE_DEC_STATIC_PROP => (ZEND_SUB, false),
            _ => (ZEND_SUB, true),
        };
        Self { opcode, operand: None, gives_old }
    }
}

impl<'b> Builder<'b> {
    pub fn binary(&mut self) -> Lowered {
        let (left, right) = (self.input(Port::Op1), self.input(Port::Op2));
        self.operate(self.op().opcode(), left, right, &|builder, _, result| builder.conclude(result))
    }

    /// `then` also gets the left operand, checked.
    pub(super) fn operate(
        &mut self,
        opcode: u32,
        left: Input,
        right: Input,
        then: &dyn Fn(&mut Self, Val, Val) -> Lowered,
    ) -> Lowered {
        let kinds = match opcode {
            ZEND_ADD | ZEND_SUB | ZEND_MUL | ZEND_DIV | ZEND_POW => &NUMBERS[..],
            ZEND_MOD | ZEND_SL | ZEND_SR | ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR => &NUMBERS[..1],
            _ => return None,
        };
        self.split(left, kinds, &|builder, left| {
            builder.split(right, kinds, &|builder, right| {
                let then = |builder: &mut Self, result| then(builder, left, result);
                if opcode == ZEND_POW {
                    let result = builder.power(left, right);
                    return then(builder, result);
                }
                if left.set() == Types::INT && right.set() == Types::INT {
                    return builder.int_operation(opcode, left, right, &then);
                }
                let result = builder.float_operation(opcode, left, right);
                then(builder, result)
            })
        })
    }

    fn power(&mut self, base: Val, exponent: Val) -> Val {
        if base.set() == Types::INT && exponent.set() == Types::INT {
            let args = [self.payload(base), self.payload(exponent)];
            let result = self.plain_int(Helper::IntPower, &args);
            return self.typed(Types::INT, result);
        }
        let args = [self.as_float(base), self.as_float(exponent)];
        // Zero to a negative power is deprecated.
        let zero = self.graph.float(0.0);
        let is_negative = check(Relation::FloatLess, args[1], zero);
        if self.decided(is_negative) != Some(false) {
            let flags = [self.flag(is_negative), self.flag(check(Relation::FloatEqual, args[0], zero))];
            self.expect(!check(Relation::AnyBits, flags[0], flags[1]), Reason::Value);
        }
        let args = args.map(|number| self.emit(Op::FloatBits, &[number]));
        let bits = self.emit(Op::Call(Helper::FloatPower), &args);
        let result = self.emit(Op::FloatFromBits, &[bits]);
        self.typed(Types::FLOAT, result)
    }

    /// Calls a helper that may leave the answer to the engine.
    fn plain_int(&mut self, helper: Helper, args: &[Value]) -> Value {
        let result = self.emit(Op::Call(helper), args);
        let is_refused = self.compared(Relation::Equal, result, REFUSED);
        self.require(!is_refused, Reason::Value);
        result
    }

    fn float_operation(&mut self, opcode: u32, left: Val, right: Val) -> Val {
        let args = [self.as_float(left), self.as_float(right)];
        let op = match opcode {
            ZEND_ADD => FloatOp::Add,
            ZEND_SUB => FloatOp::Sub,
            ZEND_MUL => FloatOp::Mul,
            _ => {
                let (divisor, zero) = (self.payload(right), self.graph.float(0.0));
                let is_zero = if right.set() == Types::INT {
                    self.is_zero(divisor)
                } else {
                    check(Relation::FloatEqual, divisor, zero)
                };
                self.expect(!is_zero, Reason::Value);
                FloatOp::Div
            }
        };
        let result = self.emit(Op::Float(op), &args);
        self.typed(Types::FLOAT, result)
    }

    /// Checks that dividing by it is neither an error nor able to overflow.
    pub fn expect_plain_divisor(&mut self, divisor: Value) {
        let shifted = self.compute(IntOp::Add, divisor, 1);
        let is_special = self.compared(Relation::Below, shifted, 2);
        self.expect(!is_special, Reason::Value);
    }

    fn int_operation(&mut self, opcode: u32, left: Val, right: Val, then: Then<'_, 'b>) -> Lowered {
        let args = [self.payload(left), self.payload(right)];
        let op = match opcode {
            ZEND_ADD => IntOp::Add,
            ZEND_SUB => IntOp::Sub,
            ZEND_MUL => IntOp::Mul,
            ZEND_DIV => return self.divide(left, right, then),
            ZEND_MOD => IntOp::Mod,
            ZEND_SL => IntOp::Shl,
            ZEND_SR => IntOp::Sar,
            ZEND_BW_OR => IntOp::Or,
            ZEND_BW_AND => IntOp::And,
            _ => IntOp::Xor,
        };
        let give = |builder: &mut Self, result| {
            let result = builder.typed(Types::INT, result);
            then(builder, result)
        };
        match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul if self.may_exit() => {
                let folded = self.graph.fold(Op::Checked(op), &args);
                let result =
                    folded.unwrap_or_else(|| self.exiting(Op::Checked(op), &args, Reason::Overflow, self.unit().index));
                return give(self, result);
            }
            IntOp::Add | IntOp::Sub | IntOp::Mul => {
                return self.either(!check(Relation::Overflows(op), args[0], args[1]), &|builder, fits| {
                    if fits {
                        let result = builder.emit(Op::Int(op), &args);
                        return give(builder, result);
                    }
                    // A product's exact float differs between the engine's builds.
                    let result = (op != IntOp::Mul).then(|| builder.float_operation(opcode, left, right))?;
                    then(builder, result)
                });
            }
            IntOp::Mod => self.expect_plain_divisor(args[1]),
            IntOp::Shl | IntOp::Sar => {
                let is_within_word = self.compared(Relation::Below, args[1], i64::BITS);
                self.expect(is_within_word, Reason::Value);
            }
            _ => {}
        }
        let result = self.emit(Op::Int(op), &args);
        give(self, result)
    }

    /// The quotient of two integers is one if it is exact.
    fn divide(&mut self, left: Val, right: Val, then: Then<'_, 'b>) -> Lowered {
        let args = [self.payload(left), self.payload(right)];
        self.expect_plain_divisor(args[1]);
        let quotient = self.float_operation(ZEND_DIV, left, right);
        let was_never_exact =
            self.op().opcode() == ZEND_DIV && self.observed(Port::Found).is_some_and(|it| it.types == Types::FLOAT);
        if was_never_exact && self.may_exit() && self.graph.constant(args[1]).is_none() {
            // Where floats hold the dividend exactly, a quotient with a fraction shows a remainder without dividing again.
            let exact_limit = 1i64 << f64::MANTISSA_DIGITS;
            let shifted = self.compute(IntOp::Add, args[0], exact_limit);
            let is_small = self.compared(Relation::Below, shifted, 2 * exact_limit);
            self.expect(is_small, Reason::Value);
            let payload = self.payload(quotient);
            let whole = self.emit(Op::Math(MathOp::Floor), &[payload]);
            self.expect(check(Relation::FloatLess, whole, payload), Reason::Value);
            return then(self, quotient);
        }
        let remainder = self.emit(Op::Int(IntOp::Mod), &args);
        let is_exact = self.is_zero(remainder);
        self.either(!is_exact, &|builder, has_fraction| {
            if has_fraction {
                return then(builder, quotient);
            }
            let result = builder.emit(Op::Int(IntOp::Div), &args);
            let result = builder.typed(Types::INT, result);
            then(builder, result)
        })
    }

    pub fn bitwise_not(&mut self) -> Lowered {
        let operand = self.read(Port::Op1, Types::INT)?;
        let bits = self.payload(operand);
        let result = self.compute(IntOp::Xor, bits, -1);
        self.conclude_with(Types::INT, result)
    }

    /// `admit` checks a new value whose type may not be the old one's, and returns what to store.
    pub fn update(&mut self, target: Target, old: Input, admit: &dyn Fn(&mut Self, Val) -> Option<Val>) -> Lowered {
        let update = Update::of(self.op());
        if update.opcode == ZEND_CONCAT {
            return self.append_to(target, old, update.operand?);
        }
        let (old, operand) = match update.operand {
            Some(port) => (old, self.input(port)),
            None => {
                let one = self.int(1);
                // Without a profile, what is incremented is taken to be a counter.
                let expected =
                    if old.is_recorded || !old.expected.contains(Types::INT) { old.expected } else { Types::INT };
                (Input { expected, ..old }, self.typed(Types::INT, one).into())
            }
        };
        self.operate(update.opcode, old, operand, &|builder, old, new| {
            let new = if new.set() == old.set() { new } else { admit(builder, new)? };
            builder.allow_replacing(target, old, new.set());
            builder.write(target, old, new);
            builder.consume_all();
            builder.set_result(if update.gives_old { old } else { new });
            Some(())
        })
    }

    pub fn update_variable(&mut self) -> Lowered {
        let (target, old) = self.target(Port::Op1)?;
        self.update(target, old, &|_, new| Some(new))
    }

    pub fn cast(&mut self) -> Lowered {
        let input = self.input(Port::Op1);
        let texts = if input.is_recorded { Types::STRING } else { Types::empty() };
        match self.op().extended_value() {
            IS_LONG => self.split(input, &[Types::INT, Types::FLOAT, Types::BOOL, texts], &|builder, val| {
                let result = match val.set() {
                    Types::INT => builder.payload(val),
                    Types::STRING => {
                        let digits = builder.payload(val);
                        builder.plain_int(Helper::ParseInt, &[digits])
                    }
                    Types::FLOAT => {
                        let payload = builder.payload(val);
                        let truncated = builder.emit(Op::Truncate, &[payload]);
                        let is_out_of_range = builder.compared(Relation::Equal, truncated, i64::MIN);
                        builder.expect(!is_out_of_range, Reason::Value);
                        truncated
                    }
                    _ => {
                        let is_true = builder.has_type(val, Types::TRUE);
                        builder.flag(is_true)
                    }
                };
                builder.conclude_with(Types::INT, result)
            }),
            IS_DOUBLE => self.split(input, &NUMBERS, &|builder, val| {
                let result = builder.as_float(val);
                builder.conclude_with(Types::FLOAT, result)
            }),
            IS_STRING => self.split(input, &[Types::STRING, Types::INT], &|builder, val| {
                let string = builder.take_text(Port::Op1, val);
                builder.set_result(string);
                Some(())
            }),
            IS_ARRAY => self.demand(input, Types::ARRAY).map(|val| self.move_to_result(val)),
            _ => None,
        }
    }
}
