//! Reading the array in an `ArrayObject` or an `ArrayIterator`.

use super::arguments::check_fetch_is_by_value;
use super::iteration::{Receiver, note_round_taken, value_at, with_key_of};
use super::objects::object_of_class;
use super::places::conclude_fetch;
use super::tables::{KEYS, count_of, find, header_field, is_packed};
use super::truth::conclude_isset;
use crate::ffi::sys::*;
use crate::ffi::{Class, layout};
use crate::jit::compiler::model::{Checking, Context, Hold, Input, Lowered, Next, Place, Val};
use crate::jit::ir::{Call, IntOp, Op, Reason, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

pub fn is_expected(cx: &Context) -> bool {
    cx.recorded_class().is_some_and(Class::wraps_array)
}

fn array_in(cx: &mut Checking, object: Val) -> Val {
    let object = cx.payload(object);
    let table = cx.ask(Call::WrappedArray { object });
    let has_array = cx.is_set(table);
    cx.speculate(has_array, Reason::Layout);
    cx.tagged(Types::ARRAY, table, IS_ARRAY_EX, Hold::Heap)
}

fn array_operand(cx: &mut Checking) -> Option<Val> {
    object_of_class(cx, cx.recorded_class()?).map(|object| array_in(cx, object))
}

/// Lowers the rest of the opline with the element that op2 names. A reference to null counts as set there, so a
/// reference is left to the handler.
fn with_element(mut cx: Checking, lower: &dyn Fn(Checking, Input) -> Lowered) -> Lowered {
    cx.op().op2().is_used().then_some(())?;
    let (array, key) = (array_operand(&mut cx)?, cx.input(Port::Op2));
    cx.split(key, &KEYS, &|mut cx, key| {
        let place = Place::element(find(&mut cx, array, key));
        let found = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
        let is_reference = cx.has_type(found, Types::REFERENCE);
        cx.speculate(!is_reference, Reason::Element);
        let found = cx.narrow(found, Types::ANY | Types::UNDEF);
        let found = cx.examine(found.into(), Port::Found).0;
        lower(cx, found)
    })
}

/// `$wrapper[$k]`, and the left side of `$wrapper[$k] ?? $x`
pub fn read(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let is_quiet = cx.op().opcode() == ZEND_FETCH_DIM_IS;
    with_element(cx, &|cx, found| conclude_fetch(cx, found, is_quiet))
}

/// `isset($wrapper[$k])`, `empty($wrapper[$k])`
pub fn isset(cx: Checking) -> Lowered {
    with_element(cx, &conclude_isset)
}

/// `count($wrapper)`
pub fn count(mut cx: Checking) -> Lowered {
    let count = array_operand(&mut cx).map(|array| count_of(&mut cx, array))?;
    cx.conclude_with(Types::INT, count)
}

/// `… as $k => $v`, in each round over `object`, which is what the engine's iterator holds
pub fn next_in_foreach(mut cx: Checking, iterator: Value, object: Val) -> Lowered {
    let array = array_in(&mut cx, object);
    let (table, element) = (cx.payload(array), cx.prepare(|cx| cx.call(Call::AdvanceInWrapped { iterator })));
    let has_ended = cx.is_zero(element);
    cx.when(has_ended, |cx| cx.commit_to(|cx| Next::Opline(cx.jump_target())));
    let value = value_at(&mut cx, Place::element(element))?;
    let receiver = Receiver::check(&mut cx, value.set())?;
    let finish = |cx: Checking, key: Option<Val>| {
        cx.commit(|cx| {
            note_round_taken(cx, iterator);
            receiver.give(cx, key, value);
        })
    };
    if !cx.wants_result() {
        return finish(cx, None);
    }
    let is_packed = is_packed(&mut cx, table);
    cx.when(is_packed, |mut cx| {
        let first = header_field(&mut cx, table, layout::array::DATA);
        let distance = cx.compute(Op::Int(IntOp::Sub), &[element, first]);
        let position = cx.with_constant(IntOp::Sar, distance, layout::ZVAL_SIZE.ilog2());
        let key = cx.typed(Types::INT, position);
        finish(cx, Some(key))
    });
    with_key_of(cx, element, None, &|cx, key| finish(cx, Some(key)))
}
