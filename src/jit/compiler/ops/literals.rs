//! Array literals. One whose keys are known stays unallocated while it can.

use super::tables::{Appendable, KEYS, insert, literal_name, position_among};
use crate::ffi::sys::*;
use crate::jit::compiler::model::{
    Checking, Committed, Hold, Lowered, MAX_FIELDS, Place, Shape, Target, Temp, Val, Values,
};
use crate::jit::ir::{Call, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Each element of `[$x, 'key' => $y]`
pub fn add_to_literal(mut cx: Checking) -> Lowered {
    let op = cx.op();
    if !op.op1().is_used() {
        return cx.commit(|cx| {
            let array = cx.new_unallocated(Types::ARRAY.into(), Shape::empty_array(0), Vec::new());
            cx.set_result(array);
        });
    }
    (op.extended_value() & ZEND_ARRAY_ELEMENT_REF == 0).then_some(())?;
    let element = cx.read(Port::Op1, Types::ANY)?;
    let add = if op.opcode() == ZEND_INIT_ARRAY { add_first } else { add_later };
    if !op.op2().is_used() {
        return add(cx, None, element);
    }
    let key = cx.input(Port::Op2);
    cx.split(key, &KEYS, &|cx, key| add(cx, Some(key), element))
}

/// Whether an unallocated array with these keys and this many elements stays one with this key.
fn is_next_key(cx: &Values, key: Option<Val>, keys: &[Value], count: usize) -> bool {
    match key {
        Some(key) if key.set() == Types::STRING => {
            let name = literal_name(cx, key).filter(|name| name.is_interned());
            keys.len() == count && name.is_some_and(|name| position_among(cx, keys, name).is_none())
        }
        _ => keys.is_empty() && key.is_none_or(|key| cx.known_int(key) == Some(count as i64)),
    }
}

fn add_first(cx: Checking, key: Option<Val>, element: Val) -> Lowered {
    let capacity = (cx.op().extended_value() >> ZEND_ARRAY_SIZE_SHIFT).max(1);
    cx.commit(|cx| {
        let array = match key.filter(|_| !is_next_key(cx, key, &[], 0)) {
            None => {
                let shape = Shape::empty_array(capacity);
                let array = cx.new_unallocated(Types::ARRAY.into(), shape, Vec::new());
                add_to_unallocated(cx, array, key, element);
                array
            }
            Some(key) => {
                let capacity = cx.int(capacity);
                let array = cx.make(Types::ARRAY, Call::NewArray { capacity });
                add_by_key(cx, array, key, element);
                array
            }
        };
        cx.conclude(array);
    })
}

fn add_later(mut cx: Checking, key: Option<Val>, element: Val) -> Lowered {
    let so_far = Temp::zval(cx.op().result().slot()?);
    let array = cx.temp(so_far);
    let stays_unallocated = cx.unallocated(array).is_some_and(|fresh| {
        matches!(&fresh.shape, Shape::Array { keys, .. }
            if fresh.field_count() < MAX_FIELDS && is_next_key(&cx, key, keys, fresh.field_count()))
    });
    if stays_unallocated || key.is_some() {
        return cx.commit(|cx| {
            match key.filter(|_| !stays_unallocated) {
                None => add_to_unallocated(cx, array, key, element),
                Some(key) => add_by_key(cx, array, key, element),
            }
            cx.consume(Port::Op2);
        });
    }
    let table = cx.payload(array);
    cx.materialize(element);
    let table = Appendable::check(&mut cx, table);
    cx.commit(|cx| {
        let (place, element) = (table.append(cx), cx.take(Port::Op1, element));
        cx.initialise(place, element);
    })
}

fn add_to_unallocated(cx: &mut Committed, array: Val, key: Option<Val>, element: Val) {
    let name = key.filter(|key| key.set() == Types::STRING).map(|key| cx.payload(key));
    let element = cx.take(Port::Op1, element);
    cx.add_to_unallocated(array, name, element);
}

/// A key may come twice.
fn add_by_key(cx: &mut Committed, array: Val, key: Val, element: Val) {
    let table = cx.payload(array);
    cx.materialize(element);
    let place = Place::element(insert(cx, table, key));
    let (old, element) = (cx.load_zval(place, Types::ANY | Types::REFERENCE, Hold::Heap), cx.take(Port::Op1, element));
    cx.write(Target::Memory(place), old, element);
}
