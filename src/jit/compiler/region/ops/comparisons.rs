//! Comparing values, and their truth.

use super::arithmetic::NUMBERS;
use crate::ffi::layout::{array, string};
use crate::ffi::sys::*;
use crate::jit::compiler::region::emit::{Check, check};
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::value::Val;
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::UNDECIDED;
use crate::jit::ir::{Heap, Helper, IntOp, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// What to do with a condition, on the path that found it.
pub type WithCheck<'a, 'b> = &'a dyn Fn(&mut Builder<'b>, Check) -> Lowered;

impl<'b> Builder<'b> {
    pub fn compare(&mut self) -> Lowered {
        let (left, right) = (self.input(Port::Op1), self.input(Port::Op2));
        let opcode = self.op().opcode();
        // Ordering strings is too rare to guess at.
        let has_strings = matches!(opcode, ZEND_IS_EQUAL | ZEND_IS_NOT_EQUAL | ZEND_CASE)
            || left.is_recorded
            || left.expected == Types::STRING;
        let meets = |kind: Types| if kind.intersects(right.expected) { kind } else { Types::empty() };
        let numbers = if right.expected.intersects(Types::NUMBER) { NUMBERS } else { [Types::empty(); 2] };
        let kinds = [numbers[0], numbers[1], if has_strings { meets(Types::STRING) } else { Types::empty() }];
        self.split(left, &kinds, &|builder, left| {
            builder.split(
                right,
                if left.set() == Types::STRING { &[Types::STRING] } else { &NUMBERS },
                &|builder, right| builder.compare_checked(opcode, left, right),
            )
        })
    }

    fn compare_checked(&mut self, opcode: u32, left: Val, right: Val) -> Lowered {
        let is_equality = matches!(opcode, ZEND_IS_EQUAL | ZEND_IS_NOT_EQUAL | ZEND_CASE);
        let (mut first, mut second) = (self.payload(left), self.payload(right));
        let is_float = (left.set() | right.set()).contains(Types::FLOAT);
        if is_float {
            (first, second) = (self.as_float(left), self.as_float(right));
        } else if left.set() == Types::STRING {
            // A literal that is not numeric equals only itself.
            let is_word =
                |val| self.literal(val).and_then(|it| it.as_str()?.bytes().first()).is_some_and(|&first| first > b'9');
            if is_equality && (is_word(left) || is_word(right)) {
                return self.strings_identical(left, right, &|builder, same| {
                    builder.conclude_with_check(if opcode == ZEND_IS_NOT_EQUAL { !same } else { same })
                });
            }
            (first, second) = (self.string_order(first, second, is_equality), self.int(0));
        }
        let less = |left, right| check(if is_float { Relation::FloatLess } else { Relation::Less }, left, right);
        let equal = check(if is_float { Relation::FloatEqual } else { Relation::Equal }, first, second);
        let at_most = if is_float { check(Relation::FloatAtMost, first, second) } else { !less(second, first) };
        self.conclude_with_check(match opcode {
            ZEND_IS_SMALLER => less(first, second),
            ZEND_IS_SMALLER_OR_EQUAL => at_most,
            ZEND_IS_NOT_EQUAL => !equal,
            ZEND_SPACESHIP => {
                // What NAN gives has changed between versions.
                if is_float {
                    [first, second]
                        .into_iter()
                        .for_each(|side| self.expect(check(Relation::FloatEqual, side, side), Reason::Value));
                }
                let args = [self.flag(less(second, first)), self.flag(less(first, second))];
                let order = self.emit(Op::Int(IntOp::Sub), &args);
                return self.conclude_with(Types::INT, order);
            }
            _ => equal,
        })
    }

    /// Zero for loosely equal strings. Unless only that is asked, its sign gives their order.
    fn string_order(&mut self, left: Value, right: Value, is_equality: bool) -> Value {
        let helper = if is_equality { Helper::StringsDiffer } else { Helper::CompareStrings };
        let compare = |builder: &mut Self| builder.emit(Op::Call(helper), &[left, right]);
        let [is_left_short, is_right_short] = [left, right].map(|string| {
            let length = self.length_of(string);
            self.compared(Relation::Equal, length, 1)
        });
        if ![is_left_short, is_right_short].iter().any(|&is_short| self.decided(is_short) == Some(true)) {
            return compare(self);
        }
        // Single digits have the same order as numbers and as bytes.
        let subtract = |builder: &mut Self| {
            let bytes = [builder.first_byte(left), builder.first_byte(right)];
            builder.emit(Op::Int(IntOp::Sub), &bytes)
        };
        self.choose(&[&|_| is_left_short, &|_| is_right_short], subtract, false, compare)
    }

    pub fn identical(&mut self) -> Lowered {
        let (left, right) = (self.input(Port::Op1), self.input(Port::Op2));
        let is_negated = self.op().opcode() == ZEND_IS_NOT_IDENTICAL;
        self.are_identical(left, right, &|builder, same| {
            builder.conclude_with_check(if is_negated { !same } else { same })
        })
    }

    pub fn are_identical(&mut self, left: Input, right: Input, then: WithCheck<'_, 'b>) -> Lowered {
        let (left, right) = (self.demand(left, Types::ANY)?, self.demand(right, Types::ANY)?);
        let (known, other) = if left.set().bits().count_ones() <= right.set().bits().count_ones() {
            (left, right)
        } else {
            (right, left)
        };
        let common = known.set() & other.set();
        if common.is_empty() || known.set().code().is_some() && common.within(Types::BARE) {
            let same = self.has_type(other, common);
            return then(self, same);
        }
        let kinds = [Types::BARE, Types::INT, Types::STRING, Types::OBJECT, Types::FLOAT, Types::ARRAY]
            .map(|kind| kind & known.set());
        let expected = self
            .observed(Port::Op1)
            .zip(self.observed(Port::Op2))
            .map_or(Types::ANY - Types::FLOAT - Types::ARRAY, |(one, two)| one.types | two.types);
        let expected = if known.set().intersects(expected) { expected & known.set() } else { known.set() };
        self.split(Input { expected, ..known.into() }, &kinds, &|builder, known| {
            if known.set().within(Types::BARE) {
                let same = check(Relation::Equal, builder.tag(known), builder.tag(other));
                return then(builder, same);
            }
            let has_type = builder.has_type(other, known.set());
            builder.either(has_type, &|builder, has_type| {
                if !has_type {
                    let never = builder.always(false);
                    return then(builder, never);
                }
                let other = builder.narrow(other, known.set());
                builder.same_type_identical(known, other, then)
            })
        })
    }

    fn same_type_identical(&mut self, left: Val, right: Val, then: WithCheck<'_, 'b>) -> Lowered {
        let same = match left.set() {
            Types::STRING => return self.strings_identical(left, right, then),
            Types::ARRAY => {
                let is_empty = |val| {
                    self.literal(val).and_then(|it| it.live_array()).is_some_and(|it| it.entries().next().is_none())
                };
                let other = if is_empty(left) { right } else { is_empty(right).then_some(left)? };
                let count = self.count_of(other);
                self.is_zero(count)
            }
            Types::OBJECT if self.unallocated(left).or(self.unallocated(right)).is_some() => {
                self.always(left.repr == right.repr)
            }
            set => check(
                if set == Types::FLOAT { Relation::FloatEqual } else { Relation::Equal },
                self.payload(left),
                self.payload(right),
            ),
        };
        then(self, same)
    }

    pub fn length_of(&mut self, string: Value) -> Value {
        match self.literals.get(&string).and_then(|it| it.as_str()) {
            Some(literal) => self.int(literal.bytes().len() as i64),
            None if self.single_bytes.contains_key(&string) => self.int(1),
            None => self.load(Width::Word, string, string::LENGTH, Heap::NONE),
        }
    }

    pub fn first_byte(&mut self, string: Value) -> Value {
        if let Some(&byte) = self.literals.get(&string).and_then(|it| it.as_str()?.bytes().first()) {
            return self.int(byte);
        }
        self.single_bytes
            .get(&string)
            .copied()
            .unwrap_or_else(|| self.load(Width::Byte, string, string::BYTES, Heap::NONE))
    }

    pub fn count_of(&mut self, array: Val) -> Value {
        if let Some(index) = self.unallocated(array) {
            return self.int(self.state.fresh[index].fields.len() as u32);
        }
        let payload = self.payload(array);
        self.load(Width::Bits32, payload, array::COUNT, Heap::ARRAY)
    }

    fn strings_identical(&mut self, left: Val, right: Val, then: WithCheck<'_, 'b>) -> Lowered {
        let (left, right) = if self.literal(left).is_some() { (right, left) } else { (left, right) };
        let literal = self.literal(right).and_then(|it| it.as_str()).map(|it| it.bytes());
        let (left, right) = (self.payload(left), self.payload(right));
        let same_length = check(Relation::Equal, self.length_of(left), self.length_of(right));
        if literal.is_some_and(<[u8]>::is_empty) {
            return then(self, same_length);
        }
        self.either(same_length, &|builder, same_length| {
            let same = match literal {
                _ if !same_length => builder.always(false),
                Some(&[byte]) => {
                    let first = builder.first_byte(left);
                    builder.compared(Relation::Equal, first, byte)
                }
                // Strings are padded to whole words.
                Some(bytes) if bytes.len() <= size_of::<i64>() => {
                    let as_word =
                        |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << u8::BITS | i64::from(byte));
                    let word = builder.load(Width::Word, left, string::BYTES, Heap::NONE);
                    let word = builder.compute(IntOp::And, word, as_word(&vec![u8::MAX; bytes.len()]));
                    builder.compared(Relation::Equal, word, as_word(bytes))
                }
                _ => {
                    let is_itself = check(Relation::Equal, left, right);
                    let same = builder.choose(
                        &[&|_| is_itself],
                        |it| it.int(1),
                        false,
                        |it| it.emit(Op::Call(Helper::StringsIdentical), &[left, right]),
                    );
                    builder.is_set(same)
                }
            };
            then(builder, same)
        })
    }

    /// `handled` says whether an undefined value is simply false.
    pub fn truth(&mut self, input: Input, handled: Types, then: WithCheck<'_, 'b>) -> Lowered {
        let bare = Types::BARE & handled;
        let is_vague = !input.is_recorded && (input.expected - Types::BARE).code().is_none();
        let kinds = if is_vague {
            &[bare, Types::ANY - Types::BARE][..]
        } else {
            &[bare, Types::INT, Types::STRING, Types::ARRAY, Types::OBJECT | Types::FLOAT]
        };
        self.split(input, kinds, &|builder, val| {
            let is_true = match val.set() {
                set if set.within(Types::BARE) => builder.has_type(val, Types::TRUE),
                Types::INT => {
                    let number = builder.payload(val);
                    !builder.is_zero(number)
                }
                Types::ARRAY => {
                    let count = builder.count_of(val);
                    !builder.is_zero(count)
                }
                Types::OBJECT if val.ty.standard_class().is_some() => builder.always(true),
                Types::STRING => {
                    // Of the strings shorter than two bytes, "0" is one byte short of counting.
                    let string = builder.payload(val);
                    let (length, first) = (builder.length_of(string), builder.first_byte(string));
                    let is_zero_digit = builder.compared(Relation::Equal, first, b'0');
                    check(Relation::Less, builder.flag(is_zero_digit), length)
                }
                _ => {
                    let args = [builder.bits(val), builder.tag(val)];
                    let verdict = builder.emit(Op::Call(Helper::Truth), &args);
                    let is_undecided = builder.compared(Relation::Equal, verdict, UNDECIDED);
                    builder.expect(!is_undecided, Reason::Value);
                    builder.is_set(verdict)
                }
            };
            then(builder, is_true)
        })
    }

    pub fn truth_value(&mut self) -> Lowered {
        let (input, is_negated) = (self.input(Port::Op1), self.op().opcode() == ZEND_BOOL_NOT);
        self.truth(input, Types::ANY, &|builder, is_true| {
            builder.conclude_with_check(if is_negated { !is_true } else { is_true })
        })
    }

    /// Ends an `isset()` or `empty()` of a value that may be undefined.
    pub fn conclude_isset(&mut self, input: Input) -> Lowered {
        if self.op().extended_value() & ZEND_ISEMPTY != 0 {
            return self
                .truth(input, Types::ANY | Types::UNDEF, &|builder, is_true| builder.conclude_with_check(!is_true));
        }
        let val = self.demand_loosely(input, Types::ANY | Types::UNDEF)?;
        let is_set = self.has_type(val, Types::ANY - Types::NULL);
        self.conclude_with_check(is_set)
    }
}
