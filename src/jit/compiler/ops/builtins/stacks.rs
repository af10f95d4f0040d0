//! The builtins that use an array as a stack or move its cursor. They take it by reference.

use super::ending::Ending;
use crate::ffi::engine;
use crate::ffi::layout::{self, array};
use crate::jit::compiler::model::{Checking, Hold, Input, Lowered, Place, Target, Val, check};
use crate::jit::compiler::ops::tables::{Appendable, header_field, is_packed, nth_element, separate};
use crate::jit::ir::{Call, Heap, IntOp, Reason, Relation, Survivor, Value, Width};
use crate::jit::types::Types;

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Pop,
    Shift,
    Reset,
    End,
}

fn referenced_array(cx: &mut Checking, reference: Val) -> Option<(Target, Val)> {
    let place = (reference.set() == Types::REFERENCE).then(|| Place::referent(cx.payload(reference)))?;
    let referent = cx.load_zval(place, Types::ANY, Hold::Heap);
    Some((Target::Referent(place), cx.check_type(referent.into(), Types::ARRAY)?))
}

/// `array_push($a, $x)`
pub fn push(mut cx: Checking, reference: Val, element: Input, ending: Ending) -> Lowered {
    let ((target, array), element) = (referenced_array(&mut cx, reference)?, cx.check_type(element, Types::ANY)?);
    cx.materialize(element);
    let table = separate(&mut cx, target, array);
    let appendable = Appendable::check(&mut cx, table);
    ending.finish(cx, |cx| {
        let place = appendable.append(cx);
        cx.initialise(place, element.held(Hold::Heap));
        let count = header_field(cx, table, array::COUNT);
        cx.typed(Types::INT, count)
    })
}

/// `array_pop($a)`, `array_shift($a)`, `reset($a)`, `end($a)`
pub fn edit(mut cx: Checking, edit: Edit, reference: Val, ending: Ending) -> Lowered {
    // What is popped may have no other owner.
    let removes = matches!(edit, Edit::Pop | Edit::Shift);
    (!removes || !cx.is_in_callback()).then_some(())?;
    // Even an empty one is separated: an error handler that does so keeps the write in progress from landing.
    let table = referenced_array(&mut cx, reference).map(|(target, array)| separate(&mut cx, target, array))?;
    let count = header_field(&mut cx, table, array::COUNT);
    let is_empty = cx.is_zero(count);
    cx.either(!is_empty, &|mut cx, has_elements| {
        if !has_elements {
            return ending.finish(cx, |cx| cx.bare(if removes { Types::NULL } else { Types::FALSE }));
        }
        let has_no_holes = check(Relation::Equal, header_field(&mut cx, table, array::USED), count);
        cx.assume(has_no_holes, Reason::Layout);
        let position =
            if matches!(edit, Edit::Reset | Edit::Shift) { cx.int(0) } else { cx.with_constant(IntOp::Sub, count, 1) };
        if removes {
            remove(cx, edit, table, count, position, ending)
        } else {
            move_cursor(cx, table, position, ending)
        }
    })
}

fn plain_element(cx: &mut Checking, address: Value) -> Option<Val> {
    let element = cx.load_zval(Place::element(address), Types::ANY | Types::REFERENCE, Hold::Heap);
    cx.check_type(element.into(), Types::ANY)
}

fn move_cursor(mut cx: Checking, table: Value, position: Value, ending: Ending) -> Lowered {
    let is_packed = is_packed(&mut cx, table);
    let [in_list, in_map] =
        [layout::ZVAL_SIZE, layout::BUCKET_SIZE].map(|size| nth_element(&mut cx, table, position, size));
    let address = cx.select(is_packed, in_list, in_map);
    let element = plain_element(&mut cx, address)?;
    ending.finish(cx, |cx| {
        cx.store(Width::Bits32, table, array::CURSOR, Heap::CURSOR, position);
        element
    })
}

fn remove(mut cx: Checking, edit: Edit, table: Value, count: Value, position: Value, ending: Ending) -> Lowered {
    let (is_packed, next_index) = (is_packed(&mut cx, table), header_field(&mut cx, table, array::NEXT_INDEX));
    let iterators = cx.load(Width::Byte, table, array::ITERATORS, Heap::ARRAY);
    for check in [is_packed, check(Relation::Equal, next_index, count), cx.is_zero(iterators)] {
        cx.assume(check, Reason::Layout);
    }
    let address = nth_element(&mut cx, table, position, layout::ZVAL_SIZE);
    let element = plain_element(&mut cx, address)?;
    ending.finish(cx, |cx| {
        // Its new owner may change it in place, or let go of it.
        cx.count_heap_borrows(element.set() & Types::COUNTED);
        if edit == Edit::Shift {
            cx.call(Call::DropFirst { array: table });
        } else {
            let start = cx.int(0);
            cx.store(Width::Bits32, table, array::CURSOR, Heap::CURSOR, start);
            cx.store(Width::Word, table, array::NEXT_INDEX, Heap::ARRAY, position);
            cx.store(Width::Bits32, table, array::COUNT, Heap::ARRAY, position);
            cx.store(Width::Bits32, table, array::USED, Heap::ARRAY, position);
        }
        let popped = cx.claim(element);
        if !engine::ARRAY_POP_TELLS_COLLECTOR || !element.set().intersects(Types::CONTAINER) {
            return popped;
        }
        // The array may have been the last way into a cycle, and no temporary tells the collector when it dies.
        let copy = cx.own(element);
        cx.discard(popped, Survivor::Root);
        copy
    })
}
