//! `foreach` over arrays, by value. Objects and iterators are left to the handlers.

use super::places::{found_at, replaceable, target};
use super::tables::{is_below_used, is_packed, layouts, nth_element};
use crate::ffi::Operand;
use crate::ffi::layout::{self, bucket};
use crate::jit::compiler::model::{Checking, Hold, Lowered, Next, Part, Place, Temp, Val};
use crate::jit::ir::{Heap, IntOp, Reason, Value, Width};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;

/// `foreach ($a as …)`, before the first round
pub fn begin_foreach(mut cx: Checking) -> Lowered {
    let (array, slot) = (cx.read(Port::Op1, Types::ARRAY)?, cx.op().result().slot()?);
    cx.materialize(array);
    cx.commit(|cx| {
        let (array, zero) = (cx.take(Port::Op1, array), cx.int(0));
        let array = if cx.own_call().exists || array.is_borrowed_from_heap() { cx.own(array) } else { array };
        let start = cx.typed(Types::INT, zero);
        cx.set_result(array);
        cx.set_temp(Temp(slot, Part::Position), start);
        cx.park(Temp::zval(slot));
    })
}

fn iterated_array(cx: &mut Checking) -> Option<Val> {
    let (mut input, observed) = (cx.input_as_is(Port::Op1)?, cx.observed(Port::Op1));
    // A `foreach` by reference holds one, and its end must go to the handler.
    observed.is_none_or(|it| !it.by_reference).then_some(())?;
    (input.expected, input.is_recorded) = (observed.map_or(Types::ARRAY, |it| it.types), cx.speculates());
    cx.check_type(input, Types::ARRAY)
}

/// Where a `foreach` has got to.
#[derive(Clone, Copy)]
struct Cursor {
    table: Value,
    position: Value,
    home: Temp,
}

/// `… as $k => $v`, in each round
pub fn next_in_foreach(mut cx: Checking) -> Lowered {
    let (array, home) = (iterated_array(&mut cx)?, Temp(cx.op().op1().slot()?, Part::Position));
    let position = cx.temp(home);
    let cursor = Cursor { table: cx.payload(array), position: cx.payload(position), home };
    let has_more = is_below_used(&mut cx, cursor.table, cursor.position);
    cx.either(has_more, &|mut cx, has_more| {
        if !has_more {
            return cx.commit_to(|cx| Next::Opline(cx.jump_target()));
        }
        let (layouts, is_packed) = (layouts(&cx), is_packed(&mut cx, cursor.table));
        if layouts.contains(Seen::PACKED | Seen::HASHED) {
            return cx.either(is_packed, &|cx, is_packed| visit(cx, cursor, is_packed));
        }
        cx.speculate(if layouts == Seen::PACKED { is_packed } else { !is_packed }, Reason::Layout);
        visit(cx, cursor, layouts == Seen::PACKED)
    })
}

/// A hole is left to the handler, as an undefined value.
fn visit(mut cx: Checking, cursor: Cursor, is_packed: bool) -> Lowered {
    let (receiver, size) = (cx.op().op2(), if is_packed { layout::ZVAL_SIZE } else { layout::BUCKET_SIZE });
    let element = nth_element(&mut cx, cursor.table, cursor.position, size);
    // A temporary would get a reference as it is, where a variable gets its value.
    let (value, variable) = if let Operand::Cv(_) = receiver {
        let ((target, old), found) = (target(&mut cx, Port::Op2)?, found_at(&mut cx, Place::element(element)));
        let value = cx.check_type(found, Types::ANY)?;
        (value, Some((target, replaceable(&mut cx, target, old, value.set())?)))
    } else {
        let found = cx.load_zval(Place::element(element), Types::VARIABLE, Hold::Heap);
        (cx.check_type(found.into(), Types::ANY)?, None)
    };
    let receiver = Temp::zval(receiver.slot()?);
    let finish = |cx: Checking, key: Option<Val>| {
        cx.commit(|cx| {
            let next = cx.with_constant(IntOp::Add, cursor.position, 1);
            let next = cx.typed(Types::INT, next);
            cx.set_temp(cursor.home, next);
            key.into_iter().for_each(|key| cx.set_result(key));
            match variable {
                Some((target, old)) => _ = cx.write(target, old, value),
                None => cx.set_temp(receiver, value),
            }
        })
    };
    if !cx.wants_result() || is_packed {
        let key = cx.wants_result().then(|| cx.typed(Types::INT, cursor.position));
        return finish(cx, key);
    }
    let name = cx.load(Width::Word, element, bucket::KEY, Heap::ARRAY);
    let mut is_number = cx.is_zero(name);
    if let Some(kind) = cx.observed(Port::Data).map(|it| it.types).filter(|it| it.code().is_some() && cx.may_exit()) {
        cx.assume(if kind == Types::INT { is_number } else { !is_number }, Reason::Element);
        is_number = cx.always(kind == Types::INT);
    }
    cx.either(is_number, &|mut cx, is_number| {
        let key = if is_number {
            let number = cx.load(Width::Word, element, bucket::HASH, Heap::ARRAY);
            cx.typed(Types::INT, number)
        } else {
            cx.string(name, Hold::Heap)
        };
        finish(cx, Some(key))
    })
}

/// The end of a `foreach`, and a `break` or `return` out of one
pub fn end_foreach(mut cx: Checking) -> Lowered {
    iterated_array(&mut cx)?;
    let position = Temp(cx.op().op1().slot()?, Part::Position);
    cx.commit(|cx| {
        cx.forget_temp(position);
        cx.consume(Port::Op1);
    })
}
