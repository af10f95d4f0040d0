//! The properties of `stdClass` and its like, which are entries in a table of the object's.

use super::arguments::check_fetch_is_by_value;
use super::arrays::conclude_removal;
use super::objects::{object_of_class, table_of};
use super::places::{conclude_assignment, conclude_fetch, found_at, target_at};
use super::tables::{always_finds, find_name, is_defined, position_among};
use super::text::first_byte;
use super::truth::conclude_isset;
use crate::ffi::sys::*;
use crate::ffi::{Class, layout};
use crate::jit::compiler::model::{
    Checking, Committed, Context, Hold, Input, Lowered, MAX_FIELDS, Place, Shape, Target, Val, Values,
};
use crate::jit::ir::{Call, EnginePart, Heap, Reason, Relation, Symbol, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The one class that the opline has met.
fn expected_class(cx: &Context) -> Option<Class> {
    cx.recorded_class().filter(|class| class.has_only_dynamic_properties())
}

pub fn are_expected(cx: &Context) -> bool {
    expected_class(cx).is_some()
}

/// A name that starts with a zero byte is an error, or stands for a private property's.
pub fn check_name(cx: &mut Checking, name: Val) {
    let name = cx.payload(name);
    let first = first_byte(cx, name);
    let is_unusual = cx.is_zero(first);
    cx.assume(!is_unusual, Reason::Property);
}

/// The object and the property's name.
fn operands(cx: &mut Checking) -> Option<(Val, Val)> {
    let (object, name) = (object_of_class(cx, expected_class(cx)?)?, cx.read(Port::Op2, Types::STRING)?);
    check_name(cx, name);
    Some((object, name))
}

fn entry(cx: &mut Values, table: Value, name: Val) -> Value {
    let table = cx.tagged(Types::ARRAY, table, IS_ARRAY_EX, Hold::Heap);
    find_name(cx, table, name)
}

/// It holds an undefined value if the object's table lacks the name.
pub fn place_of(cx: &mut Values, object: Val, name: Val) -> Place {
    let object = cx.payload(object);
    let (table, empty) = (table_of(cx, object), cx.address(Symbol::Engine(EnginePart::EmptyArray)));
    let has_none = cx.is_zero(table);
    let table = cx.select(has_none, empty, table);
    Place::element(entry(cx, table, name))
}

/// Where the object and its table are both unallocated: that table, and the name's place in it with its value.
fn unallocated_entry(cx: &Values, object: Val, name: Val) -> Option<(Val, Option<(usize, Val)>)> {
    let table = cx.unallocated(object).filter(|fresh| matches!(fresh.shape, Shape::WithTable(_)))?.field(0);
    let fresh = cx.unallocated(table)?;
    let Shape::Array { keys, .. } = &fresh.shape else { return None };
    let position = position_among(cx, keys, cx.literal(name)?.as_str().filter(|name| name.is_interned())?);
    Some((table, position.map(|index| (index, fresh.field(index)))))
}

fn property_value(cx: &mut Checking) -> Option<Input> {
    let (object, name) = operands(cx)?;
    if let Some((_, entry)) = unallocated_entry(cx, object, name) {
        return Some(entry.map_or_else(|| cx.bare(Types::UNDEF), |it| it.1).into());
    }
    let place = place_of(cx, object, name);
    Some(found_at(cx, place))
}

/// `$o->p`, and the left side of `$o->p ?? $x`
pub fn read(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let (found, is_quiet) = (property_value(&mut cx)?, cx.op().opcode() == ZEND_FETCH_OBJ_IS);
    conclude_fetch(cx, found, is_quiet)
}

/// `isset($o->p)`, `empty($o->p)`
pub fn isset(mut cx: Checking) -> Lowered {
    let found = property_value(&mut cx)?;
    conclude_isset(cx, found)
}

/// Gives the object a table, if it has none.
fn ensure_table(cx: &mut Checking, object: Value, table: Value) -> Value {
    cx.prepare(|cx| {
        let (choice, has_none, capacity) = (cx.choice(false), cx.is_zero(table), cx.int(0));
        cx.only_if(&choice, !has_none);
        cx.otherwise(&choice, table);
        let table = cx.call(Call::NewArray { capacity });
        cx.store(Width::Word, object, layout::object::DYNAMIC_PROPERTIES, Heap::ARRAY, table);
        cx.end_choice(choice, table)
    })
}

/// A cast to an array and `get_object_vars()` share the table.
fn assume_unshared(cx: &mut Checking, table: Value) {
    let count = cx.load(Width::Bits32, table, layout::counted::REFCOUNT, Heap::REFCOUNT);
    let is_unique = cx.compared(Relation::Equal, count, 1);
    cx.assume(is_unique, Reason::Shared);
}

/// A missing property is added as null.
fn find_or_add(cx: &mut Committed, table: Value, name: Val) -> Value {
    let (key, has_been_found) = (cx.payload(name), cx.observed(Port::Found).is_some_and(|it| it.types != Types::UNDEF));
    if !has_been_found && !cx.is_in_loop() {
        return cx.call(Call::InsertName { array: table, key });
    }
    let (found, choice) = (entry(cx, table, name), cx.choice(false));
    let is_defined = is_defined(cx, found);
    cx.only_if(&choice, is_defined);
    cx.otherwise(&choice, found);
    let added = cx.call(Call::InsertName { array: table, key });
    cx.end_choice(choice, added)
}

/// `$o->p = $x`
pub fn assign(mut cx: Checking) -> Lowered {
    let new = cx.read(Port::Data, Types::ANY)?;
    let (object, name) = operands(&mut cx)?;
    // What is unallocated holds no cycles.
    cx.materialize(new);
    if cx.unallocated(object).is_some_and(|fresh| fresh.field_count() == 0) {
        cx.prepare(|cx| cx.add_unallocated_table(object));
    }
    match unallocated_entry(&cx, object, name) {
        Some((table, Some((index, old)))) => {
            return conclude_assignment(cx, Target::Field(table, index), old, Port::Data, new);
        }
        Some((table, None)) if !cx.wants_result() && cx.unallocated(table)?.field_count() < MAX_FIELDS => {
            return cx.commit(|cx| {
                let (key, new) = (cx.payload(name), cx.take(Port::Data, new));
                cx.add_to_unallocated(table, Some(key), new);
                cx.consume(Port::Op2);
                cx.consume(Port::Op1);
            });
        }
        _ => {}
    }
    let object = cx.payload(object);
    let table = table_of(&mut cx, object);
    let table = ensure_table(&mut cx, object, table);
    assume_unshared(&mut cx, table);
    let (element, types) = if always_finds(&cx) {
        (entry(&mut cx, table, name), Types::VARIABLE)
    } else {
        (cx.prepare(|cx| find_or_add(cx, table, name)), Types::ANY | Types::REFERENCE)
    };
    let (target, old) = target_at(&mut cx, Place::element(element), types, Port::Found);
    let old = cx.check_type_loosely(old, Types::ANY)?;
    conclude_assignment(cx, target, old, Port::Data, new)
}

/// `unset($o->p)`
pub fn unset(mut cx: Checking) -> Lowered {
    let (object, name) = (!cx.is_in_callback()).then(|| operands(&mut cx))??;
    let object = cx.payload(object);
    let table = table_of(&mut cx, object);
    let has_table = cx.is_set(table);
    cx.speculate(has_table, Reason::Property);
    assume_unshared(&mut cx, table);
    let element = entry(&mut cx, table, name);
    conclude_removal(cx, table, element)
}
