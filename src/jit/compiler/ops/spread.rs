//! Spreading a short list over a call's arguments or an array literal, once for each length that it has had.

use super::arguments::check_takes_value;
use super::tables::{count_of, header_field, is_packed, nth_element};
use crate::ffi::layout::{self, array};
use crate::jit::compiler::model::{CallKind, Checking, Hold, Lowered, MAX_FIELDS, Place, Temp, Val, check};
use crate::jit::ir::{IntOp, Reason, Relation, Value};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;
use std::ops::Range;

const MAX_LENGTHS: usize = 3;
const MAX_LENGTH: u32 = 8;

/// Copies of a list's elements, checked to be no references. The list has been checked to be that long.
pub fn dense_elements(cx: &mut Checking, list: Val, positions: Range<u32>) -> Option<Vec<Val>> {
    if let Some(fresh) = cx.unallocated(list) {
        let fits = fresh.shape.is_list() && (positions.is_empty() || positions.end as usize <= fresh.field_count());
        return fits.then(|| positions.map(|index| fresh.field(index as usize)).collect());
    }
    let table = cx.payload(list);
    if !positions.is_empty() {
        let is_packed = is_packed(cx, table);
        cx.speculate(is_packed, Reason::Layout);
        let has_no_holes = check(Relation::Equal, header_field(cx, table, array::USED), count_of(cx, list));
        cx.speculate(has_no_holes, Reason::Layout);
    }
    let element = |index: u32| {
        let index = cx.int(index);
        let place = Place::element(nth_element(cx, table, index, layout::ZVAL_SIZE));
        let val = cx.load_zval(place, Types::ANY | Types::REFERENCE, Hold::Heap);
        cx.check_type_loosely(val.into(), Types::ANY)
    };
    positions.map(element).collect()
}

/// Lowers the rest of the opline with `length` elements of the list, from `start` on.
fn with_elements(
    mut cx: Checking,
    list: Val,
    start: u32,
    length: Value,
    lower: &dyn Fn(Checking, &[Val]) -> Lowered,
) -> Lowered {
    let is_complete = cx.speculates() && !cx.site().seen().contains(Seen::OTHER_TARGET);
    let lengths = match cx.known(length) {
        Some(length) => vec![length.try_into().ok()?],
        None => is_complete.then(|| cx.site().lengths(cx.op()))?,
    };
    let are_few = lengths.len() <= MAX_LENGTHS && lengths.iter().all(|&length| length <= MAX_LENGTH);
    let (&last, others) = lengths.split_last().filter(|_| are_few)?;
    let take = |mut cx: Checking, length: u32| {
        let elements = dense_elements(&mut cx, list, start..start + length)?;
        lower(cx, &elements)
    };
    for &other in others {
        let is_it = cx.compared(Relation::Equal, length, other);
        cx.when(is_it, |cx| take(cx, other));
    }
    let is_last = cx.compared(Relation::Equal, length, last);
    cx.speculate(is_last, Reason::Value);
    take(cx, last)
}

/// `f(...$list)`, `call_user_func_array($f, $list)`, `call_user_func_array($f, array_slice($list, 1, $most))`
pub fn send_elements(mut cx: Checking) -> Lowered {
    let (call, op) = (cx.innermost_call(), cx.op());
    (call.kind != CallKind::Opaque && call.argument_types().len() == call.arg_count as usize).then_some(())?;
    let list = cx.read(Port::Op1, Types::ARRAY)?;
    let (mut start, mut length) = (0, count_of(&mut cx, list));
    if op.op2().is_used() {
        let most = cx.read(Port::Op2, Types::INT).map(|most| cx.payload(most))?;
        let is_negative = cx.compared(Relation::Less, most, 0);
        cx.speculate(!is_negative, Reason::Value);
        start = op.extended_value();
        let rest = cx.with_constant(IntOp::Sub, length, start);
        length = cx.select(check(Relation::Less, most, rest), most, rest);
    }
    with_elements(cx, list, start, length, &|mut cx, elements| {
        let positions = (call.arg_count..).zip(elements);
        positions.clone().try_for_each(|(position, _)| check_takes_value(&mut cx, position))?;
        cx.take_back_innermost_frame();
        cx.commit(|cx| {
            positions.for_each(|(position, &element)| cx.send_at(position, element));
            [Port::Op2, Port::Op1].into_iter().for_each(|port| cx.consume(port));
        })
    })
}

/// `...$list` in an array literal that is still an unallocated list
pub fn add_elements(mut cx: Checking) -> Lowered {
    let so_far = Temp::zval(cx.op().result().slot()?);
    let literal = cx.temp(so_far);
    let room = MAX_FIELDS - cx.unallocated(literal).filter(|fresh| fresh.shape.is_list())?.field_count();
    let list = cx.read(Port::Op1, Types::ARRAY)?;
    let length = count_of(&mut cx, list);
    with_elements(cx, list, 0, length, &|cx, elements| {
        (elements.len() <= room).then_some(())?;
        cx.commit(|cx| {
            cx.extend_unallocated(literal, elements);
            cx.consume(Port::Op1);
        })
    })
}
