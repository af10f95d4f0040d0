//! Builtins that look into an array.

use super::ending::Ending;
use crate::ffi::Zval;
use crate::jit::compiler::model::{Check, Checking, Input, Lowered, Val, Values, check};
use crate::jit::compiler::ops::arrays::element;
use crate::jit::compiler::ops::tables::{KEYS, count_of};
use crate::jit::compiler::ops::text::{is_word, length_of};
use crate::jit::ir::{Call, IntOp, Op, Relation};
use crate::jit::types::Types;

/// Longer haystacks are left to the builtin.
const MAX_HAYSTACK: usize = 16;

/// `count($a)`
pub fn count(mut cx: Checking, array: Input, ending: Ending) -> Lowered {
    let count = cx.check_type(array, Types::ARRAY).map(|array| count_of(&mut cx, array))?;
    ending.give(cx, Types::INT, count)
}

/// `array_key_exists($k, $a)`
pub fn key_exists(mut cx: Checking, key: Input, array: Input, ending: Ending) -> Lowered {
    let array = cx.check_type(array, Types::ARRAY)?;
    cx.split(key, &KEYS, &|mut cx, key| {
        let found = element(&mut cx, array, key).val;
        let is_missing = cx.has_type(found, Types::UNDEF);
        ending.answer(cx, !is_missing)
    })
}

/// `in_array($x, [1, 2])`: an integer among integers, or a string among strings where those compare byte by byte
pub fn in_array(mut cx: Checking, needle: Input, haystack: Val, strict: Option<Val>, ending: Ending) -> Lowered {
    let is_strict = match strict.map(Val::set) {
        None | Some(Types::FALSE) => false,
        Some(Types::TRUE) => true,
        _ => return None,
    };
    if let Some(fresh) = cx.unallocated(haystack).filter(|_| is_strict) {
        let members: Vec<_> = (0..fresh.field_count()).map(|index| fresh.field(index)).collect();
        return is_among_objects(cx, needle, &members, ending);
    }
    let members: Vec<_> = cx.literal(haystack)?.live_array()?.entries().map(|it| it.1).take(MAX_HAYSTACK + 1).collect();
    let kind = Types::of_code(members.first()?.type_code());
    let is_plain = |member: &Zval| match member.as_str() {
        Some(text) => kind == Types::STRING && (is_strict || is_word(text.bytes())),
        None => kind == Types::INT && member.as_int().is_some(),
    };
    (members.len() <= MAX_HAYSTACK && members.iter().all(is_plain)).then_some(())?;
    let needle = cx.check_type(needle, kind)?;
    let (search, yes, no) = (cx.choice(false), cx.int(1), cx.int(0));
    for member in members {
        let member = cx.constant(member);
        let is_same = is_same(&mut cx, needle, member);
        cx.give_if(&search, is_same, yes);
    }
    let found = cx.end_choice(search, no);
    let is_found = cx.is_set(found);
    ending.answer(cx, is_found)
}

/// `in_array($suit, [Suit::Hearts, $other], true)`
fn is_among_objects(mut cx: Checking, needle: Input, members: &[Val], ending: Ending) -> Lowered {
    let needle = needle.expected.contains(Types::OBJECT).then(|| cx.check_type(needle, Types::OBJECT))??;
    members.iter().chain([&needle]).all(|&val| cx.unallocated(val).is_none()).then_some(())?;
    let (object, mut found) = (cx.payload(needle), cx.int(0));
    for &member in members {
        let is_object = cx.has_type(member, Types::OBJECT);
        let is_same = check(Relation::Equal, cx.bits(member), object);
        let flags = [is_object, is_same].map(|check| cx.flag(check));
        let is_it = cx.compute(Op::Int(IntOp::And), &flags);
        found = cx.compute(Op::Int(IntOp::Or), &[found, is_it]);
    }
    let is_found = cx.is_set(found);
    ending.answer(cx, is_found)
}

/// For two integers or two strings.
fn is_same(cx: &mut Values, left: Val, right: Val) -> Check {
    let (is_int, left, right) = (left.set() == Types::INT, cx.payload(left), cx.payload(right));
    if is_int {
        return check(Relation::Equal, left, right);
    }
    let same_length = check(Relation::Equal, length_of(cx, left), length_of(cx, right));
    let (choice, no) = (cx.choice(false), cx.int(0));
    cx.only_if(&choice, same_length);
    let same = cx.ask(Call::StringsIdentical { left, right });
    cx.otherwise(&choice, same);
    let same = cx.end_choice(choice, no);
    cx.is_set(same)
}
