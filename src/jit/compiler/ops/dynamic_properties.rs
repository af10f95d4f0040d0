//! The properties of `stdClass` and its like, which are entries in a table of the object's.

use super::arguments::check_fetch_is_by_value;
use super::names::assume_not_disabled;
use super::objects::{check_class, object_operand};
use super::places::{allow_replacing, conclude_fetch, found_at, target_at};
use super::tables::{always_finds, find_name};
use super::truth::conclude_isset;
use crate::ffi::sys::*;
use crate::ffi::{Class, Zval, layout};
use crate::jit::compiler::model::{Checking, Context, Hold, Input, Lowered, Place, Val, Values};
use crate::jit::ir::{Call, EnginePart, Heap, Reason, Relation, Symbol, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The one class that the opline has met, and the property's name.
fn expected(cx: &Context) -> Option<(Class, Zval<'static>)> {
    let [class] = cx.recorded_classes()?[..] else { return None };
    // A name that starts with a zero byte is an error.
    let name = cx.op().op2_literal(0).filter(|name| name.as_str().is_some_and(|it| it.bytes().first() != Some(&0)))?;
    class.has_only_dynamic_properties().then_some((class, name))
}

pub fn are_expected(cx: &Context) -> bool {
    expected(cx).is_some()
}

/// The object, its table or null, and the name.
fn operands(cx: &mut Checking) -> Option<(Value, Value, Val)> {
    let ((class, name), (input, object)) = (expected(cx)?, object_operand(cx)?);
    object.ty.exact_class().is_none_or(|exact| exact == class).then_some(())?;
    let object = check_class(cx, input, object, class);
    assume_not_disabled(cx, class.address());
    let object = cx.payload(object);
    Some((object, cx.load(Width::Word, object, layout::object::DYNAMIC_PROPERTIES, Heap::ARRAY), cx.constant(name)))
}

fn entry(cx: &mut Values, table: Value, name: Val) -> Value {
    let table = cx.tagged(Types::ARRAY, table, IS_ARRAY_EX, Hold::Heap);
    find_name(cx, table, name)
}

fn property_value(cx: &mut Checking) -> Option<Input> {
    let (_, table, name) = operands(cx)?;
    let (has_none, empty) = (cx.is_zero(table), cx.address(Symbol::Engine(EnginePart::EmptyArray)));
    let table = cx.select(has_none, empty, table);
    let entry = entry(cx, table, name);
    Some(found_at(cx, Place::element(entry)))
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

/// `$o->p = $x`
pub fn assign(mut cx: Checking) -> Lowered {
    let new = cx.read(Port::Data, Types::ANY)?;
    cx.materialize(new);
    let (object, table, name) = operands(&mut cx)?;
    let table = ensure_table(&mut cx, object, table);
    // A cast to an array, a `foreach` and `get_object_vars()` share the table.
    let count = cx.load(Width::Bits32, table, layout::counted::REFCOUNT, Heap::REFCOUNT);
    let is_unique = cx.compared(Relation::Equal, count, 1);
    cx.assume(is_unique, Reason::Shared);
    let (element, types) = if always_finds(&cx) {
        (entry(&mut cx, table, name), Types::VARIABLE)
    } else {
        let key = cx.payload(name);
        (cx.prepare(|cx| cx.call(Call::InsertName { array: table, key })), Types::ANY | Types::REFERENCE)
    };
    let (target, old) = target_at(&mut cx, Place::element(element), types, Port::Found);
    let old = cx.check_type_loosely(old, Types::ANY)?;
    let old = allow_replacing(&mut cx, target, old, new.set());
    cx.commit(|cx| {
        let new = cx.take(Port::Data, new);
        let result = cx.write(target, old, new);
        cx.conclude(result);
    })
}
