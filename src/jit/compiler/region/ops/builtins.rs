//! Builtin functions as IR, for arguments that they take without conversion or complaint.

use super::Then;
use super::arithmetic::NUMBERS;
use super::array_builtins::ArrayEdit;
use super::arrays::KEYS;
use super::quiet_builtins::is_quiet;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Operand, engine, layout};
use crate::jit::compiler::region::emit::{Check, check};
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::state::Key;
use crate::jit::compiler::region::value::{Hold, Local, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Helper, IntOp, MathOp, Op, Reason, Relation, Survivor, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Longer haystacks are left to the builtin.
const MAX_HAYSTACK: usize = 16;
/// Likewise for the arguments of `min()` and `max()`.
const MAX_CANDIDATES: usize = 4;

#[derive(Clone, Copy)]
enum Builtin {
    Length,
    Count,
    Ord,
    Chr,
    Substr,
    Abs,
    Least(bool),
    IntDiv,
    Power,
    Edit(ArrayEdit),
    Math(MathOp),
    Is(Types),
    KeyExists,
    InArray,
    ClassName,
    Assert,
}

fn builtin_named(name: &[u8]) -> Option<Builtin> {
    Some(match name {
        b"strlen" => Builtin::Length,
        b"count" | b"sizeof" => Builtin::Count,
        b"ord" => Builtin::Ord,
        b"chr" => Builtin::Chr,
        b"substr" => Builtin::Substr,
        b"abs" => Builtin::Abs,
        b"min" => Builtin::Least(true),
        b"max" => Builtin::Least(false),
        b"intdiv" => Builtin::IntDiv,
        b"pow" => Builtin::Power,
        b"array_push" => Builtin::Edit(ArrayEdit::Push),
        b"array_pop" => Builtin::Edit(ArrayEdit::Pop),
        b"reset" => Builtin::Edit(ArrayEdit::Reset),
        b"end" => Builtin::Edit(ArrayEdit::End),
        b"floor" => Builtin::Math(MathOp::Floor),
        b"ceil" => Builtin::Math(MathOp::Ceil),
        b"sqrt" => Builtin::Math(MathOp::Sqrt),
        b"is_null" => Builtin::Is(Types::NULL),
        b"is_bool" => Builtin::Is(Types::BOOL),
        b"is_int" | b"is_integer" | b"is_long" => Builtin::Is(Types::INT),
        b"is_float" | b"is_double" => Builtin::Is(Types::FLOAT),
        b"is_string" => Builtin::Is(Types::STRING),
        b"is_array" => Builtin::Is(Types::ARRAY),
        b"is_object" => Builtin::Is(Types::OBJECT),
        b"is_scalar" => Builtin::Is(Types::BOOL.union(Types::NUMBER).union(Types::STRING)),
        b"array_key_exists" | b"key_exists" => Builtin::KeyExists,
        b"in_array" => Builtin::InArray,
        b"get_class" => Builtin::ClassName,
        b"assert" => Builtin::Assert,
        _ => return None,
    })
}

fn builtin_of(function: Callable) -> Option<Builtin> {
    builtin_named(function.name()?.bytes()).filter(|_| function.is_stock_builtin())
}

pub fn is_lowered(function: Callable) -> bool {
    builtin_of(function).is_some() || is_quiet(function)
}

impl<'b> Builder<'b> {
    /// An opcode that stands for a call.
    pub fn builtin_opcode(&mut self) -> Lowered {
        let op = self.op();
        let function = match op.opcode() {
            ZEND_STRLEN => Err(Builtin::Length),
            ZEND_COUNT => Err(Builtin::Count),
            ZEND_ARRAY_KEY_EXISTS => Err(Builtin::KeyExists),
            ZEND_GET_CLASS => op.op1().is_used().then_some(Err(Builtin::ClassName))?,
            _ if engine::calls_are_watched() => return None,
            _ => Ok(engine::frameless_function(op).filter(|&function| self.may_name_function(function))?),
        };
        let ports =
            [(Port::Op1, true), (Port::Op2, op.op2().is_used()), (Port::Data, self.unit().info().has_op_data())];
        let args: Vec<_> = ports.into_iter().filter(|it| it.1).map(|it| self.input(it.0)).collect();
        let conclude = |builder: &mut Self, result| {
            builder.consume_all();
            builder.set_result(result);
            Some(())
        };
        match function {
            Ok(function) => {
                ports.into_iter().zip(&args).try_for_each(|((port, _), &arg)| self.rule_out_destructor(port, arg))?;
                self.expect_unchanged(function.address());
                self.builtin_function(function, &args, &conclude)
            }
            Err(builtin) => self.builtin(builtin, &args, &conclude),
        }
    }

    /// A frameless call that releases an operand is still in the backtrace, with the operands that its frame holds.
    fn rule_out_destructor(&mut self, port: Port, arg: Input) -> Option<()> {
        let operand @ (Operand::Tmp(_) | Operand::Var(_)) = self.operand(port) else { return Some(()) };
        let val = self.peek(self.home_of(operand)?);
        if val.is_owned() && self.may_run_code(val) {
            arg.home.and_then(|_| self.demand_loosely(arg, Types::ANY - Types::CONTAINER))?;
        }
        Some(())
    }

    fn builtin_function(&mut self, function: Callable, args: &[Input], then: Then<'_, 'b>) -> Lowered {
        builtin_of(function)
            .and_then(|builtin| self.builtin(builtin, args, then))
            .or_else(|| self.call_quietly(function, args, then))
    }

    pub fn builtin_call(&mut self, function: Callable) -> Lowered {
        is_lowered(function).then_some(())?;
        self.lower_stack(self.state.stack().count() - 1);
        let (call, index) = (self.innermost_call(), self.state.frame().calls.len() - 1);
        let input = |(number, arg): (usize, &Local)| {
            Some(Input { home: Some(self.here(Key::Arg(index, number))), ..arg.val()?.into() })
        };
        let args: Vec<_> = call.args.iter().enumerate().map(input).collect::<Option<_>>()?;
        self.builtin_function(function, &args, &|builder, result| {
            let call = builder.state.frame_mut().calls.pop()?;
            call.args.into_iter().filter_map(Local::val).for_each(|arg| builder.discard(arg, Survivor::Ignore));
            if builder.wants_result() {
                builder.set_result(result)
            } else {
                builder.discard(result, Survivor::Root)
            }
            Some(())
        })
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Input], then: Then<'_, 'b>) -> Lowered {
        let give = |builder: &mut Self, types: Types, payload| {
            let result = builder.typed(types, payload);
            then(builder, result)
        };
        let answer = |builder: &mut Self, check: Check| {
            let result = builder.boolean(check);
            then(builder, result)
        };
        let payload =
            |builder: &mut Self, input: Input, types| builder.demand(input, types).map(|val| builder.payload(val));
        match (builtin, args) {
            (Builtin::Length, &[string]) => {
                let length = payload(self, string, Types::STRING).map(|string| self.length_of(string))?;
                give(self, Types::INT, length)
            }
            (Builtin::Count, &[array]) => {
                let count = self.demand(array, Types::ARRAY).map(|array| self.count_of(array))?;
                give(self, Types::INT, count)
            }
            (Builtin::Ord, &[string]) => {
                let string = payload(self, string, Types::STRING)?;
                let length = self.length_of(string);
                let is_one_byte = self.compared(Relation::Equal, length, 1);
                self.expect(is_one_byte, Reason::Value);
                let byte = self.first_byte(string);
                give(self, Types::INT, byte)
            }
            (Builtin::Chr, &[code]) => {
                let code = payload(self, code, Types::INT)?;
                let is_byte = self.compared(Relation::Below, code, 1 << u8::BITS);
                self.expect(is_byte, Reason::Value);
                let result = self.byte_string(code);
                then(self, result)
            }
            (Builtin::Substr, &[string, offset, ref length @ ..]) if length.len() < 2 => {
                let (string, offset) = (payload(self, string, Types::STRING)?, payload(self, offset, Types::INT)?);
                let length = match length.first() {
                    Some(&length) if length.val.set() != Types::NULL => payload(self, length, Types::INT)?,
                    _ => self.int(i64::MAX),
                };
                let result = self.allocating(Helper::Substring, &[string, offset, length]);
                let result = self.string(result);
                then(self, result)
            }
            (Builtin::Abs, &[number]) => self.split(number, &NUMBERS, &|builder, number| {
                let result = builder.absolute(number);
                give(builder, number.set(), result)
            }),
            (Builtin::Least(is_min), &[first, ref rest @ ..]) if (1..MAX_CANDIDATES).contains(&rest.len()) => {
                self.split(first, &NUMBERS, &|builder, first| builder.least(is_min, first, rest, then))
            }
            (Builtin::Power, &[base, exponent]) => {
                self.operate(ZEND_POW, base, exponent, &|builder, _, result| then(builder, result))
            }
            (Builtin::Edit(edit), &[reference, ref rest @ ..]) => self.edit_array(edit, reference.val, rest, then),
            (Builtin::IntDiv, &[dividend, divisor]) => {
                let args = [payload(self, dividend, Types::INT)?, payload(self, divisor, Types::INT)?];
                self.expect_plain_divisor(args[1]);
                let quotient = self.emit(Op::Int(IntOp::Div), &args);
                give(self, Types::INT, quotient)
            }
            (Builtin::Math(op), &[number]) => self.split(number, &[Types::FLOAT, Types::INT], &|builder, number| {
                let number = builder.as_float(number);
                let result = builder.emit(Op::Math(op), &[number]);
                give(builder, Types::FLOAT, result)
            }),
            (Builtin::Is(types), &[value]) => {
                let has_type = self.demand(value, Types::ANY).map(|val| self.has_type(val, types))?;
                answer(self, has_type)
            }
            (Builtin::ClassName, &[object]) => {
                let class = self.demand(object, Types::OBJECT).map(|object| self.class_of(object))?;
                let name = self.load(Width::Word, class, layout::class::NAME, Heap::NONE);
                let name = self.string(name).held(Hold::Lasting);
                then(self, name)
            }
            (Builtin::Assert, &[condition, description]) if description.val.set() == Types::STRING => {
                let holds = self.demand(condition, Types::BOOL).map(|val| self.has_type(val, Types::TRUE))?;
                self.expect(holds, Reason::Value);
                let result = self.bare(Types::TRUE);
                then(self, result)
            }
            (Builtin::KeyExists, &[key, array]) => {
                let array = self.demand(array, Types::ARRAY)?;
                self.split(key, &KEYS, &|builder, key| {
                    let found = builder.element(array, key).val;
                    let is_missing = builder.has_type(found, Types::UNDEF);
                    answer(builder, !is_missing)
                })
            }
            (Builtin::InArray, &[needle, haystack, ref strict @ ..]) if strict.len() < 2 => {
                let is_strict = strict.first().map_or(Some(false), |it| {
                    (it.val.set().code().is_some() && it.val.set().within(Types::BOOL))
                        .then(|| it.val.set() == Types::TRUE)
                })?;
                self.in_constant_array(needle, haystack.val, is_strict, &answer)
            }
            _ => None,
        }
    }

    fn absolute(&mut self, number: Val) -> crate::jit::ir::Value {
        let (payload, zero) = (self.payload(number), self.int(0));
        if number.set() == Types::FLOAT {
            return self.emit(Op::Math(MathOp::Abs), &[payload]);
        }
        self.expect(!check(Relation::Overflows(IntOp::Sub), zero, payload), Reason::Overflow);
        let negated = self.emit(Op::Int(IntOp::Sub), &[zero, payload]);
        self.select(check(Relation::Less, payload, zero), negated, payload)
    }

    /// `min()` or `max()` of the best so far and the rest.
    fn least(&mut self, is_min: bool, best: Val, rest: &[Input], then: Then<'_, 'b>) -> Lowered {
        let &[next, ref rest @ ..] = rest else { return then(self, best) };
        let other_kind = if next.expected.within(Types::NUMBER) { Types::NUMBER - best.set() } else { Types::empty() };
        self.split(next, &[best.set(), other_kind], &|builder, next| {
            if next.set() == best.set() {
                let payload = builder.extreme(is_min, best, next);
                let best = builder.typed(best.set(), payload);
                return builder.least(is_min, best, rest, then);
            }
            // Which of an integer and a float is returned, unless one is less, has changed between versions.
            let (left, right) = (builder.as_float(best), builder.as_float(next));
            builder.either(check(Relation::FloatLess, left, right), &|builder, is_less| {
                if !is_less {
                    builder.or_slow_path(check(Relation::FloatLess, right, left));
                }
                builder.least(is_min, if is_less == is_min { best } else { next }, rest, then)
            })
        })
    }

    fn extreme(&mut self, is_min: bool, first: Val, second: Val) -> crate::jit::ir::Value {
        let (left, right, bits) = (self.payload(first), self.payload(second), [self.bits(first), self.bits(second)]);
        let [if_less, otherwise] = if is_min { bits } else { [bits[1], bits[0]] };
        if first.set() == Types::INT {
            return self.select(check(Relation::Less, left, right), if_less, otherwise);
        }
        // Which of two zeroes, or of a number and NAN, is returned has changed between versions.
        let checks = [
            check(Relation::FloatLess, left, right),
            check(Relation::FloatLess, right, left),
            check(Relation::Equal, bits[0], bits[1]),
        ];
        let flags = checks.map(|check| self.flag(check));
        let any = flags.into_iter().reduce(|all, flag| self.emit(Op::Int(IntOp::Or), &[all, flag])).unwrap_or(flags[0]);
        let is_clear = self.is_set(any);
        self.expect(is_clear, Reason::Value);
        let chosen = self.select(checks[0], if_less, otherwise);
        self.emit(Op::FloatFromBits, &[chosen])
    }

    /// For integers among integers, and for strings among strings where those compare byte by byte.
    fn in_constant_array(
        &mut self,
        needle: Input,
        haystack: Val,
        is_strict: bool,
        answer: &dyn Fn(&mut Self, Check) -> Lowered,
    ) -> Lowered {
        let members: Vec<_> =
            self.literal(haystack)?.live_array()?.entries().map(|(_, member)| member).take(MAX_HAYSTACK + 1).collect();
        let kind = Types::of_code(members.first()?.type_code());
        let is_plain = |member: &crate::ffi::Zval| match member.as_str() {
            Some(text) => {
                kind == Types::STRING && (is_strict || text.bytes().first().is_some_and(|&first| first > b'9'))
            }
            None => kind == Types::INT && member.as_int().is_some(),
        };
        (members.len() <= MAX_HAYSTACK && members.iter().all(is_plain)).then_some(())?;
        let (needle, found) = (self.demand(needle, kind)?, self.new_join());
        for member in members {
            let member = self.constant(member);
            let is_same = self.same_text_or_number(needle, member);
            let (others, yes) = (self.branch(is_same, false), self.int(1));
            self.give(&found, yes);
            self.switch_to(others);
        }
        let no = self.int(0);
        self.give(&found, no);
        let found = self.joined(found);
        let is_found = self.is_set(found);
        answer(self, is_found)
    }

    fn same_text_or_number(&mut self, left: Val, right: Val) -> Check {
        let (is_int, left, right) = (left.set() == Types::INT, self.payload(left), self.payload(right));
        if is_int {
            return check(Relation::Equal, left, right);
        }
        let same_length = check(Relation::Equal, self.length_of(left), self.length_of(right));
        let same = self.choose(
            &[&|_| same_length],
            |it| it.emit(Op::Call(Helper::StringsIdentical), &[left, right]),
            false,
            |it| it.int(0),
        );
        self.is_set(same)
    }
}
