//! Static properties, through the run-time cache that their handlers fill.

use super::arguments::check_fetch_is_by_value;
use super::names::cached_member;
use super::places::{conclude_assignment, conclude_fetch, conclude_with_pointer, found_at, target_at};
use super::truth::conclude_isset;
use super::updates::update;
use crate::ffi::sys::*;
use crate::ffi::{Operand, engine, layout};
use crate::jit::compiler::model::{Checking, Lowered, Place, Val, check};
use crate::jit::ir::{Heap, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The words of an entry in the cache, after its class.
#[derive(Clone, Copy)]
enum Word {
    Address = 1,
    Description,
}

fn cached_word(cx: &mut Checking, word: Word) -> Option<Value> {
    let op = cx.op();
    matches!(op.op1(), Operand::Const(_)).then_some(())?;
    // A compound assignment has its operator where the others have their slot.
    let keeper = cx.function().op(cx.index() + u32::from(op.opcode() == ZEND_ASSIGN_STATIC_PROP_OP));
    cached_member(cx, op.op2(), keeper.extended_value() & !ZEND_FETCH_OBJ_FLAGS, word as i32)
}

fn static_place(cx: &mut Checking) -> Option<Place> {
    Some(Place { base: cached_word(cx, Word::Address)?, offset: 0, heap: Heap::STATIC })
}

/// With its description, checked to let any scope that sees it write it.
fn writable_static(cx: &mut Checking) -> Option<(Place, Value)> {
    let (place, property) = (static_place(cx)?, cached_word(cx, Word::Description)?);
    let flags = cx.load(Width::Bits32, property, layout::property::FLAGS, Heap::NONE);
    let is_restricted = cx.compared(Relation::AnyBits, flags, engine::ACC_RESTRICTED_SET);
    cx.assume(!is_restricted, Reason::Property);
    Some((place, property))
}

fn check_type_admits(cx: &mut Checking, property: Value, val: Val) {
    let mask = cx.load(Width::Bits32, property, layout::property::TYPE_MASK, Heap::NONE);
    let (is_typed, any) = (cx.compared(Relation::AnyBits, mask, _ZEND_TYPE_MASK), cx.int(Types::ANY.bits()));
    let fits = check(Relation::HasTypeIn, cx.tag(val), cx.select(is_typed, mask, any));
    cx.speculate(fits, Reason::Property);
}

/// `Cache::$items`
pub fn read_static(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let found = static_place(&mut cx).map(|place| found_at(&mut cx, place))?;
    conclude_fetch(cx, found, false)
}

/// `isset(Cache::$items)`, `empty(Cache::$items)`
pub fn isset_static(mut cx: Checking) -> Lowered {
    let found = static_place(&mut cx).map(|place| found_at(&mut cx, place))?;
    conclude_isset(cx, found)
}

/// `Cache::$items` in `Cache::$items[$k] = $x`
pub fn point_to_static(mut cx: Checking) -> Lowered {
    (cx.op().extended_value() & ZEND_FETCH_REF == 0).then_some(())?;
    let place = writable_static(&mut cx)?.0;
    let found = found_at(&mut cx, place);
    cx.check_type(found, Types::ARRAY | Types::OBJECT)?;
    conclude_with_pointer(cx, place)
}

/// `Cache::$items = $x`
pub fn assign_static(mut cx: Checking) -> Lowered {
    let ((place, property), new) = (writable_static(&mut cx)?, cx.read(Port::Data, Types::ANY)?);
    check_type_admits(&mut cx, property, new);
    let (target, old) = target_at(&mut cx, place, Types::VARIABLE, Port::Found);
    let old = cx.check_type(old, Types::ANY)?;
    conclude_assignment(cx, target, old, Port::Data, new)
}

/// `Cache::$hits += $x`, `Cache::$hits++`
pub fn update_static(mut cx: Checking) -> Lowered {
    let (place, property) = writable_static(&mut cx)?;
    let (target, old) = target_at(&mut cx, place, Types::VARIABLE, Port::Found);
    // A result of the old value's type needs no check, provided that the old value did fit.
    check_type_admits(&mut cx, property, old.val);
    update(cx, target, old, Types::empty())
}
