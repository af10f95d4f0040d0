//! Comparing values, loosely and strictly.

use super::arithmetic::{NUMBERS, assume_not_nan};
use super::tables::count_of;
use super::text::{first_byte, is_word, length_of, literal_bytes};
use super::truth::{WithCheck, is_true};
use crate::ffi::layout::string;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Check, Checking, Input, Lowered, Val, Values, check};
use crate::jit::ir::{Call, Heap, IntOp, Op, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

fn is_equality(opcode: u32) -> bool {
    matches!(opcode, ZEND_IS_EQUAL | ZEND_IS_NOT_EQUAL | ZEND_CASE)
}

/// `$x < $y`, `$x == $y`, `$x <=> $y`, and each `case` of a `switch`
pub fn compare(mut cx: Checking) -> Lowered {
    let (left, right) = (cx.input(Port::Op1), cx.input(Port::Op2));
    let is_bare = |side: &Input| !side.expected.is_empty() && side.expected.within(Types::NULL | Types::BOOL);
    if let Some([bare, other]) = [[right, left], [left, right]].into_iter().find(|sides| is_bare(&sides[0])) {
        return is_equality(cx.op().opcode()).then(|| equals_bare(cx, bare, other))?;
    }
    // Ordering strings is too rare to guess at.
    let has_strings = is_equality(cx.op().opcode()) || left.is_recorded || left.expected == Types::STRING;
    let [int, float] = NUMBERS.map(|kind| kind.only_if(right.expected.intersects(Types::NUMBER)));
    let string = Types::STRING.only_if(has_strings && right.expected.contains(Types::STRING));
    cx.split(left, &[int, float, string], &|cx, left| {
        let kinds = if left.set() == Types::STRING { &[Types::STRING][..] } else { &NUMBERS };
        cx.split(right, kinds, &|cx, right| compare_checked(cx, left, right))
    })
}

/// `$x == null`, `$x != false`. The other side counts by its truth, except that null equals no object and only the empty
/// string. An object has its own say against a boolean, and NAN may warn.
fn equals_bare(cx: Checking, bare: Input, other: Input) -> Lowered {
    cx.split(bare, &[Types::NULL, Types::BOOL], &|cx, bare| {
        let is_null = bare.set() == Types::NULL;
        let kinds =
            [Types::NULL | Types::BOOL, Types::INT, Types::STRING, Types::ARRAY, Types::OBJECT.only_if(is_null)];
        cx.split(other, &kinds, &|mut cx, other| {
            let equal = match other.set() {
                Types::OBJECT => cx.always(false),
                Types::STRING if is_null => {
                    let string = cx.payload(other);
                    let length = length_of(&mut cx, string);
                    cx.is_zero(length)
                }
                _ => {
                    let [other, bare] = [other, bare].map(|side| is_true(&mut cx, side));
                    match cx.decided(bare) {
                        Some(true) => other,
                        Some(false) => !other,
                        None => check(Relation::Equal, cx.flag(other), cx.flag(bare)),
                    }
                }
            };
            let is_negated = cx.op().opcode() == ZEND_IS_NOT_EQUAL;
            cx.conclude_with_check(if is_negated { !equal } else { equal })
        })
    })
}

fn compare_checked(mut cx: Checking, left: Val, right: Val) -> Lowered {
    let (opcode, is_float) = (cx.op().opcode(), (left.set() | right.set()).contains(Types::FLOAT));
    let (mut first, mut second) = (cx.payload(left), cx.payload(right));
    if is_float {
        (first, second) = (cx.as_float(left), cx.as_float(right));
    } else if left.set() == Types::STRING {
        if is_equality(opcode) && [left, right].iter().any(|&side| literal_bytes(&cx, side).is_some_and(is_word)) {
            return strings_identical(cx, left, right, &|cx, same| {
                cx.conclude_with_check(if opcode == ZEND_IS_NOT_EQUAL { !same } else { same })
            });
        }
        (first, second) = (string_order(&mut cx, first, second, is_equality(opcode)), cx.int(0));
    }
    let less = |left, right| check(if is_float { Relation::FloatLess } else { Relation::Less }, left, right);
    let equal = check(if is_float { Relation::FloatEqual } else { Relation::Equal }, first, second);
    let holds = match opcode {
        ZEND_IS_SMALLER => less(first, second),
        ZEND_IS_SMALLER_OR_EQUAL if is_float => check(Relation::FloatAtMost, first, second),
        ZEND_IS_SMALLER_OR_EQUAL => !less(second, first),
        ZEND_IS_NOT_EQUAL => !equal,
        ZEND_SPACESHIP => {
            // What NAN gives has changed between versions.
            [first, second].into_iter().filter(|_| is_float).for_each(|side| assume_not_nan(&mut cx, side));
            let args = [cx.flag(less(second, first)), cx.flag(less(first, second))];
            let order = cx.compute(Op::Int(IntOp::Sub), &args);
            return cx.conclude_with(Types::INT, order);
        }
        _ => equal,
    };
    cx.conclude_with_check(holds)
}

/// Zero for loosely equal strings. Unless only that is asked, its sign gives their order.
fn string_order(cx: &mut Values, left: Value, right: Value, is_equality: bool) -> Value {
    let compare = if is_equality { Call::StringsDiffer { left, right } } else { Call::CompareStrings { left, right } };
    let are_one_byte = [left, right].map(|string| {
        let length = length_of(cx, string);
        cx.compared(Relation::Equal, length, 1)
    });
    if are_one_byte.iter().all(|&is_one_byte| cx.decided(is_one_byte) != Some(true)) {
        return cx.ask(compare);
    }
    // Single digits have the same order as numbers and as bytes.
    let choice = cx.choice(false);
    are_one_byte.into_iter().for_each(|is_one_byte| cx.only_if(&choice, is_one_byte));
    let bytes = [first_byte(cx, left), first_byte(cx, right)];
    let difference = cx.compute(Op::Int(IntOp::Sub), &bytes);
    cx.otherwise(&choice, difference);
    let order = cx.ask(compare);
    cx.end_choice(choice, order)
}

/// `$x === $y`, `$x !== $y`, and each arm of a `match`
pub fn identical(mut cx: Checking) -> Lowered {
    let (left, right) = (cx.input(Port::Op1), cx.input(Port::Op2));
    let (left, right) = (cx.check_type(left, Types::ANY)?, cx.check_type(right, Types::ANY)?);
    let is_negated = cx.op().opcode() == ZEND_IS_NOT_IDENTICAL;
    let conclude: WithCheck = &|cx, same| cx.conclude_with_check(if is_negated { !same } else { same });

    // The side of which more is known decides which cases there are.
    let breadth = |val: Val| val.set().bits().count_ones();
    let (known, other) = if breadth(left) <= breadth(right) { (left, right) } else { (right, left) };
    let common = known.set() & other.set();
    if common.is_empty() || known.set().code().is_some() && common.within(Types::BARE) {
        let same = cx.has_type(other, common);
        return conclude(cx, same);
    }
    let kinds =
        [Types::BARE, Types::INT, Types::STRING, Types::OBJECT, Types::FLOAT, Types::ARRAY].map(|it| it & known.set());
    let recorded = cx.observed(Port::Op1).zip(cx.observed(Port::Op2)).map(|(one, two)| one.types | two.types);
    let expected = recorded.unwrap_or(Types::ANY - Types::FLOAT - Types::ARRAY);
    let expected = if known.set().intersects(expected) { expected & known.set() } else { known.set() };
    cx.split(Input::from(known).expecting(expected), &kinds, &|mut cx, known| {
        if known.set().within(Types::BARE) {
            let same = check(Relation::Equal, cx.tag(known), cx.tag(other));
            return conclude(cx, same);
        }
        let has_type = cx.has_type(other, known.set());
        cx.either(has_type, &|mut cx, has_type| {
            if !has_type {
                let never = cx.always(false);
                return conclude(cx, never);
            }
            let other = cx.narrow(other, known.set());
            same_type_identical(cx, known, other, conclude)
        })
    })
}

fn same_type_identical(mut cx: Checking, left: Val, right: Val, then: WithCheck) -> Lowered {
    let same = match left.set() {
        Types::STRING => return strings_identical(cx, left, right, then),
        Types::ARRAY => {
            let is_empty = |val| cx.literal(val).and_then(|it| it.live_array()).is_some_and(|it| it.count() == 0);
            let other = if is_empty(left) { right } else { is_empty(right).then_some(left)? };
            let count = count_of(&mut cx, other);
            cx.is_zero(count)
        }
        Types::OBJECT if cx.unallocated(left).or(cx.unallocated(right)).is_some() => cx.always(left.is_copy_of(right)),
        Types::FLOAT => check(Relation::FloatEqual, cx.payload(left), cx.payload(right)),
        _ => check(Relation::Equal, cx.payload(left), cx.payload(right)),
    };
    then(cx, same)
}

fn strings_identical(mut cx: Checking, left: Val, right: Val, then: WithCheck) -> Lowered {
    let (left, right) = if cx.literal(left).is_some() { (right, left) } else { (left, right) };
    let (literal, left, right) = (literal_bytes(&cx, right), cx.payload(left), cx.payload(right));
    let same_length = check(Relation::Equal, length_of(&mut cx, left), length_of(&mut cx, right));
    if literal.is_some_and(<[u8]>::is_empty) {
        return then(cx, same_length);
    }
    cx.either(same_length, &|mut cx, same_length| {
        let same = if same_length { same_bytes(&mut cx, left, right, literal) } else { cx.always(false) };
        then(cx, same)
    })
}

/// For strings of one length. `literal` is the right one, if that is known.
fn same_bytes(cx: &mut Values, left: Value, right: Value, literal: Option<&[u8]>) -> Check {
    match literal {
        Some(&[byte]) => {
            let first = first_byte(cx, left);
            cx.compared(Relation::Equal, first, byte)
        }
        // Strings are padded to whole words.
        Some(bytes) if bytes.len() <= size_of::<i64>() => {
            let as_word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << u8::BITS | i64::from(byte));
            let word = cx.load(Width::Word, left, string::BYTES, Heap::NONE);
            let word = cx.with_constant(IntOp::And, word, as_word(&vec![u8::MAX; bytes.len()]));
            cx.compared(Relation::Equal, word, as_word(bytes))
        }
        _ => {
            let (choice, yes) = (cx.choice(false), cx.int(1));
            cx.only_if(&choice, check(Relation::Equal, left, right));
            cx.otherwise(&choice, yes);
            let same = cx.ask(Call::StringsIdentical { left, right });
            let same = cx.end_choice(choice, same);
            cx.is_set(same)
        }
    }
}
