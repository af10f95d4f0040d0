//! `foreach` over arrays.

use super::places::{found_at, replaceable, target};
use super::references::wrap;
use super::tables::{is_below_used, is_packed, layouts, nth_element};
use crate::ffi::Operand;
use crate::ffi::layout::{self, array_iterator, bucket};
use crate::jit::compiler::model::{
    Checking, Committed, Hold, Input, Lowered, Next, Part, Place, Target, Temp, Val, check,
};
use crate::jit::ir::{Heap, IntOp, Op, Reason, Relation, Value, Width};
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
    with_next_element(cx, cursor.table, cursor.position, &|cx, is_packed| visit(cx, cursor, is_packed))
}

/// Ends the loop, or lowers the rest of the opline for the table's layout.
fn with_next_element(
    mut cx: Checking,
    table: Value,
    position: Value,
    visit: &dyn Fn(Checking, bool) -> Lowered,
) -> Lowered {
    let has_more = is_below_used(&mut cx, table, position);
    cx.either(has_more, &|mut cx, has_more| {
        if !has_more {
            return cx.commit_to(|cx| Next::Opline(cx.jump_target()));
        }
        let (layouts, is_packed) = (layouts(&cx), is_packed(&mut cx, table));
        if layouts.contains(Seen::PACKED | Seen::HASHED) {
            return cx.either(is_packed, visit);
        }
        cx.speculate(if layouts == Seen::PACKED { is_packed } else { !is_packed }, Reason::Layout);
        visit(cx, layouts == Seen::PACKED)
    })
}

fn element_at(cx: &mut Checking, table: Value, position: Value, is_packed: bool) -> Value {
    nth_element(cx, table, position, if is_packed { layout::ZVAL_SIZE } else { layout::BUCKET_SIZE })
}

/// Where a round puts its value.
#[derive(Clone, Copy)]
pub enum Receiver {
    /// With what it holds now.
    Variable(Target, Val),
    Temp(Temp),
}

impl Receiver {
    /// Op2, checked to take a value of these types.
    pub fn check(cx: &mut Checking, types: Types) -> Option<Self> {
        let Operand::Cv(_) = cx.op().op2() else { return cx.op().op2().slot().map(Temp::zval).map(Self::Temp) };
        let (target, old) = target(cx, Port::Op2)?;
        Some(Self::Variable(target, replaceable(cx, target, old, types)?))
    }

    /// Ends the round. `key` is the opline's result, if the loop has a use for it.
    pub fn give(self, cx: &mut Committed, key: Option<Val>, value: Val) {
        key.into_iter().for_each(|key| cx.set_result(key));
        match self {
            Self::Variable(target, old) => _ = cx.write(target, old, value),
            Self::Temp(temp) => cx.set_temp(temp, value),
        }
    }
}

/// Has the next round move the engine's iterator on. A helper leaves it so that the opline can still be run again.
pub fn note_round_taken(cx: &mut Committed, iterator: Value) {
    let started = cx.int(0);
    cx.store(Width::Word, iterator, layout::iterator::ROUNDS, Heap::VOLATILE, started);
}

/// A round's value. A temporary would get a reference as it is, where a variable gets its value.
pub fn value_at(cx: &mut Checking, place: Place) -> Option<Val> {
    let found = match cx.op().op2() {
        Operand::Cv(_) => found_at(cx, place),
        _ => cx.load_zval(place, Types::VARIABLE, Hold::Heap).into(),
    };
    cx.check_type(found, Types::ANY)
}

/// A hole is left to the handler, as an undefined value.
fn visit(mut cx: Checking, cursor: Cursor, is_packed: bool) -> Lowered {
    let element = element_at(&mut cx, cursor.table, cursor.position, is_packed);
    let value = value_at(&mut cx, Place::element(element))?;
    let receiver = Receiver::check(&mut cx, value.set())?;
    with_key(cx, element, is_packed.then_some(cursor.position), &|cx, key| {
        cx.commit(|cx| {
            let next = cx.with_constant(IntOp::Add, cursor.position, 1);
            let next = cx.typed(Types::INT, next);
            cx.set_temp(cursor.home, next);
            receiver.give(cx, key, value);
        })
    })
}

/// A position that the engine keeps for a loop, and moves when the table changes.
#[derive(Clone, Copy)]
pub struct TrackedPosition {
    iterator: Value,
    pub position: Value,
}

impl TrackedPosition {
    const HEAP: Heap = Heap::VOLATILE.or(Heap::CURSOR);

    /// Op1's, checked to be a position in this very table.
    pub fn check(cx: &mut Checking, table: Value) -> Option<Self> {
        let home = Temp(cx.op().op1().slot().filter(|_| !cx.is_in_callback())?, Part::Position);
        let number = cx.temp(home);
        let (number, globals) = (cx.payload(number), cx.globals());
        let iterators = cx.load(Width::Word, globals, layout::globals::ARRAY_ITERATORS, Self::HEAP);
        let offset = cx.with_constant(IntOp::Mul, number, layout::ARRAY_ITERATOR_SIZE);
        let iterator = cx.compute(Op::Int(IntOp::Add), &[iterators, offset]);
        let its_table = cx.load(Width::Word, iterator, array_iterator::TABLE, Self::HEAP);
        cx.or_slow_path(check(Relation::Equal, its_table, table));
        Some(Self { iterator, position: cx.load(Width::Bits32, iterator, array_iterator::POSITION, Self::HEAP) })
    }

    pub fn advance(self, cx: &mut Committed) {
        let next = cx.with_constant(IntOp::Add, self.position, 1);
        cx.store(Width::Bits32, self.iterator, array_iterator::POSITION, Self::HEAP, next);
    }
}

/// `… as $k => &$v`, in each round
pub fn next_by_reference(mut cx: Checking) -> Lowered {
    let (receiver, table) = (cx.op().op2(), cx.read(Port::Op1, Types::ARRAY).map(|array| cx.payload(array))?);
    let tracked @ TrackedPosition { position, .. } = TrackedPosition::check(&mut cx, table)?;
    cx.prepare(|cx| cx.count_heap_borrows(Types::ARRAY));
    let count = cx.load(Width::Bits32, table, layout::counted::REFCOUNT, Heap::REFCOUNT);
    let is_unique = cx.compared(Relation::Equal, count, 1);
    cx.or_slow_path(is_unique);
    with_next_element(cx, table, position, &|mut cx, is_packed| {
        let place = Place::element(element_at(&mut cx, table, position, is_packed));
        let found = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
        let is_hole = cx.has_type(found, Types::UNDEF);
        cx.or_slow_path(!is_hole);
        let found = cx.narrow(found, Types::ANY | Types::REFERENCE);
        with_key(cx, place.base, is_packed.then_some(position), &|cx, key| {
            cx.split(Input::from(found).expecting(found.set()), &[Types::ANY, Types::REFERENCE], &|cx, found| {
                let home = Temp::zval(receiver.slot()?);
                cx.commit(|cx| {
                    tracked.advance(cx);
                    key.into_iter().for_each(|key| cx.set_result(key));
                    let reference =
                        if found.set() == Types::REFERENCE { found } else { wrap(cx, Target::Memory(place), found) };
                    let copy = cx.own(reference.held(Hold::Heap));
                    if let Operand::Cv(slot) = receiver {
                        cx.set_variable(slot.0, copy)
                    } else {
                        cx.set_temp(home, copy)
                    }
                })
            })
        })
    })
}

/// Lowers the rest of the opline with the element's key, if the loop has a use for it. A packed table's is its position.
fn with_key(
    mut cx: Checking,
    element: Value,
    position: Option<Value>,
    finish: &dyn Fn(Checking, Option<Val>) -> Lowered,
) -> Lowered {
    if !cx.wants_result() || position.is_some() {
        let key = position.filter(|_| cx.wants_result()).map(|position| cx.typed(Types::INT, position));
        return finish(cx, key);
    }
    let expected = cx.observed(Port::Data).map(|it| it.types).filter(|it| it.code().is_some() && cx.may_exit());
    with_key_of(cx, element, expected, &|cx, key| finish(cx, Some(key)))
}

/// Lowers the rest of the opline with a bucket's key: for both types, or for the one that is expected.
pub fn with_key_of(
    mut cx: Checking,
    bucket: Value,
    expected: Option<Types>,
    finish: &dyn Fn(Checking, Val) -> Lowered,
) -> Lowered {
    let name = cx.load(Width::Word, bucket, bucket::KEY, Heap::ARRAY);
    let mut is_number = cx.is_zero(name);
    if let Some(kind) = expected {
        cx.assume(if kind == Types::INT { is_number } else { !is_number }, Reason::Element);
        is_number = cx.always(kind == Types::INT);
    }
    cx.either(is_number, &|mut cx, is_number| {
        let key = if is_number {
            let number = cx.load(Width::Word, bucket, bucket::HASH, Heap::ARRAY);
            cx.typed(Types::INT, number)
        } else {
            cx.string(name, Hold::Heap)
        };
        finish(cx, key)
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
