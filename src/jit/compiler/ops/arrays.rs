//! Reading and writing elements of arrays.

use super::arguments::check_fetch_is_by_value;
use super::places::{
    self, conclude_assignment, conclude_fetch, conclude_with_pointer, found_at, past_any_reference, target_at,
};
use super::strings::string_offset;
use super::tables::{self, Appendable, KEYS, always_finds, find, find_name, literal_name, position_among};
use super::text::length_of;
use super::truth::conclude_isset;
use super::updates::update;
use crate::ffi::sys::*;
use crate::ffi::{Operand, layout};
use crate::jit::compiler::model::{Checking, Hold, Input, Lowered, Place, Shape, Target, Type, Val, Values, check};
use crate::jit::ir::{Call, Heap, KeyKind, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

const NOTHING: Types = Types::NULL.union(Types::UNDEF);

/// Undefined if the unallocated array has no such element. `None` if it takes the real array to tell.
fn unallocated_element(cx: &mut Values, array: Val, key: Val) -> Option<Val> {
    let fresh = cx.unallocated(array)?;
    let Shape::Array { keys, .. } = &fresh.shape else { return None };
    let field = match cx.known_int(key) {
        Some(number) => usize::try_from(number).ok().filter(|&number| keys.is_empty() && number < fresh.field_count()),
        None => position_among(cx, keys, literal_name(cx, key)?),
    };
    Some(field.map(|field| fresh.field(field)).unwrap_or_else(|| cx.bare(Types::UNDEF)))
}

pub fn element(cx: &mut Checking, array: Val, key: Val) -> Input {
    if let Some(val) = unallocated_element(cx, array, key) {
        return val.into();
    }
    let address = find(cx, array, key);
    found_at(cx, Place::element(address))
}

/// `$a[$k]`, the left side of `$a[$k] ?? $x`, and each part of `[$x, $y] = $a`
pub fn read_element(mut cx: Checking) -> Lowered {
    let opcode = cx.op().opcode();
    check_fetch_is_by_value(&mut cx)?;
    cx.op().op2().is_used().then_some(())?;
    let (container, key, is_quiet) = (cx.input(Port::Op1), cx.input(Port::Op2), opcode == ZEND_FETCH_DIM_IS);
    let has_strings =
        opcode != ZEND_FETCH_LIST_R && (!is_quiet || container.is_recorded) && key.expected.contains(Types::INT);
    let has_nothing = is_quiet && (container.is_recorded || container.expected.code().is_some());
    let kinds = [Types::ARRAY, Types::STRING.only_if(has_strings), NOTHING.only_if(has_nothing)];
    cx.split(container, &kinds, &|mut cx, container| match container.set() {
        Types::STRING => string_offset(cx, container, key, is_quiet),
        Types::ARRAY => cx.split(key, &KEYS, &|mut cx, key| {
            let found = element(&mut cx, container, key);
            conclude_fetch(cx, found, is_quiet)
        }),
        _ => {
            cx.check_type(key, Types::ANY)?;
            let null = cx.bare(Types::NULL);
            cx.conclude(null)
        }
    })
}

/// `isset($a[$k])`, `empty($a[$k])`
pub fn isset_element(mut cx: Checking) -> Lowered {
    let (container, key) = (cx.input(Port::Op1), cx.input(Port::Op2));
    let is_isset = cx.op().extended_value() & ZEND_ISEMPTY == 0;
    let has_others = container.is_recorded || container.expected.code().is_some();
    let kinds = [Types::ARRAY, NOTHING.only_if(has_others), Types::STRING.only_if(has_others && is_isset)];
    cx.split(container, &kinds, &|mut cx, container| match container.set() {
        Types::ARRAY => cx.split(key, &KEYS, &|mut cx, key| {
            let found = element(&mut cx, container, key);
            conclude_isset(cx, found)
        }),
        Types::STRING => {
            let index = cx.check_type(key, Types::INT)?;
            let (string, index) = (cx.payload(container), cx.payload(index));
            let is_negative = cx.compared(Relation::Less, index, 0);
            cx.assume(!is_negative, Reason::Value);
            let is_inside = check(Relation::Below, index, length_of(&mut cx, string));
            cx.conclude_with_check(is_inside)
        }
        _ => {
            cx.check_type(key, Types::ANY)?;
            conclude_isset(cx, container.into())
        }
    })
}

/// The element that an opline is to write, in an array that has been separated.
#[derive(Clone, Copy)]
enum Writable {
    /// `$a[]`, which is still to be added.
    Next(Appendable),
    /// With the types that it may have: undefined is among them where a missing element was not added.
    At(Place, Types),
}

/// Op1 as the place of an array that is changed, with whether that is sure not to lie behind a reference.
fn container(cx: &mut Checking) -> Option<(Target, Input, bool)> {
    if matches!(cx.op().op1(), Operand::Var(_)) && cx.is_sometimes_reference(Port::Op1) {
        let place = places::pointee(cx, Port::Op1).map(|place| past_any_reference(cx, place))?;
        let (target, input) = target_at(cx, place, Types::ANY | Types::UNDEF, Port::Op1);
        return Some((target, input, false));
    }
    places::target(cx, Port::Op1).map(|(target, input)| (target, input, !matches!(target, Target::Referent(_))))
}

fn create_array(cx: &mut Checking, target: Target) -> Val {
    cx.prepare(|cx| {
        let capacity = cx.int(0);
        let array = cx.make(Types::ARRAY, Call::NewArray { capacity });
        let array = array.with_type(Type { unique: true, ..array.ty });
        cx.replace_in_place(target, array);
        array
    })
}

/// Lowers the rest of the opline with the element of op1 that op2 names. With `adds`, a missing one becomes null.
fn with_writable_element(mut cx: Checking, adds: bool, lower: &dyn Fn(Checking, Writable) -> Lowered) -> Lowered {
    let (target, container, is_direct) = container(&mut cx)?;
    // A typed reference may not allow an array; for a typed property, the fetch before has seen to that.
    let may_create = adds && container.is_recorded && is_direct;
    cx.split(container, &[Types::ARRAY, NOTHING.only_if(may_create)], &|mut cx, old| {
        let array = if old.set() == Types::ARRAY { old } else { create_array(&mut cx, target) };
        if !cx.op().op2().is_used() {
            let table = adds.then(|| tables::separate(&mut cx, target, array))?;
            let table = Appendable::check(&mut cx, table);
            return lower(cx, Writable::Next(table));
        }
        let key = cx.input(Port::Op2);
        cx.split(key, &KEYS, &|mut cx, key| {
            let may_add = adds && !always_finds(&cx);
            let place = Place::element(tables::separate_and_find(&mut cx, target, array, key, may_add));
            lower(cx, Writable::At(place, if may_add { Types::ANY | Types::REFERENCE } else { Types::VARIABLE }))
        })
    })
}

/// `$a[$k]` in `$a[$k][$j] = $x`, or as an argument by reference
pub fn point_to_element(cx: Checking) -> Lowered {
    let adds = !matches!(cx.op().opcode(), ZEND_FETCH_DIM_RW | ZEND_FETCH_DIM_UNSET);
    with_writable_element(cx, adds, &|mut cx, element| match element {
        Writable::Next(table) => cx.commit(|cx| {
            let (place, null) = (table.append(cx), cx.bare(Types::NULL));
            cx.initialise(place, null);
            let pointer = cx.pointer_to(place);
            cx.conclude(pointer);
        }),
        Writable::At(place, types) => {
            let val = cx.load_zval(place, types, Hold::Heap);
            let is_missing = cx.has_type(val, Types::UNDEF);
            cx.speculate(!is_missing, Reason::Element);
            conclude_with_pointer(cx, place)
        }
    })
}

/// `$a[$k] = $x`, `$a[] = $x`
pub fn assign_element(mut cx: Checking) -> Lowered {
    let data = cx.input(Port::Data);
    let new = cx.check_type(data, Types::ANY)?;
    // A value behind a reference may be the very array, which the engine reads only after it has been separated.
    if new.set().contains(Types::ARRAY) && !data.is_direct() && cx.operand(Port::Data).slot().is_some() {
        let container = container(&mut cx)?.1.val;
        let is_itself = check(Relation::Equal, cx.bits(container), cx.bits(new));
        cx.assume(!is_itself, Reason::Shared);
    }
    cx.materialize(new);
    with_writable_element(cx, true, &|mut cx, element| match element {
        Writable::Next(table) => cx.commit(|cx| {
            let (place, nothing, new) = (table.append(cx), cx.bare(Types::UNDEF), cx.take(Port::Data, new));
            let result = cx.write(Target::Memory(place), nothing, new);
            cx.conclude(result);
        }),
        Writable::At(place, types) => {
            let (target, old) = target_at(&mut cx, place, types, Port::Found);
            let check_type =
                if types.contains(Types::UNDEF) { Checking::check_type } else { Checking::check_type_loosely };
            let old = check_type(&mut cx, old, Types::ANY)?;
            conclude_assignment(cx, target, old, Port::Data, new)
        }
    })
}

/// `$a[$k] += $x`
pub fn update_element(cx: Checking) -> Lowered {
    with_writable_element(cx, false, &|mut cx, element| {
        let Writable::At(place, types) = element else { return None };
        let (target, old) = target_at(&mut cx, place, types, Port::Found);
        update(cx, target, old, Types::ANY)
    })
}

/// `unset($a[$k])`
pub fn unset_element(mut cx: Checking) -> Lowered {
    let (target, container, _) = (!cx.is_in_callback()).then(|| container(&mut cx))??;
    let (array, key) = (cx.check_type(container, Types::ARRAY)?, cx.input(Port::Op2));
    cx.split(key, &KEYS, &|mut cx, key| {
        let array = tables::separate(&mut cx, target, array);
        let separated = cx.tagged(Types::ARRAY, array, IS_ARRAY_EX, Hold::Heap);
        let element = find(&mut cx, separated, key);
        conclude_removal(cx, array, element)
    })
}

/// Ends an `unset()` of what a search has found in a table that nothing else refers to.
pub fn conclude_removal(mut cx: Checking, array: Value, element: Value) -> Lowered {
    let (place, null) = (Place::element(element), cx.bare(Types::NULL));
    let old = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
    let is_missing = cx.has_type(old, Types::UNDEF);
    cx.either(!is_missing, &|mut cx, is_there| {
        let old = cx.narrow(old, Types::ANY | Types::REFERENCE);
        cx.commit(|cx| {
            if is_there {
                // Its key goes with it.
                cx.count_heap_borrows(Types::STRING);
                cx.write(Target::Memory(place), old, null);
                cx.call(Call::Remove { array, element });
            }
            cx.conclude(null);
        })
    })
}

/// `in_array($x, ['a', 'b'])`, whose haystack has become the keys of op2
pub fn in_set(mut cx: Checking) -> Lowered {
    let (op, needle) = (cx.op(), cx.input(Port::Op1));
    let (set, is_strict) = (cx.constant(op.op2_literal(0)?), op.extended_value() != 0);
    cx.split(needle, &[Types::STRING, Types::INT.only_if(is_strict)], &|mut cx, needle| {
        let args = [cx.payload(set), cx.payload(needle)];
        let entry = if needle.set() == Types::INT {
            cx.compute(Op::Find(KeyKind::Int), &args)
        } else {
            find_name(&mut cx, set, needle)
        };
        let tag = cx.load(Width::Bits32, entry, layout::zval::TAG, Heap::NONE);
        let is_missing = cx.is_zero(tag);
        cx.conclude_with_check(!is_missing)
    })
}
