//! Elements of `SplObjectStorage` and `WeakMap`, whose keys are objects.

use super::arguments::check_fetch_is_by_value;
use super::objects::object_of_class;
use super::places::conclude_fetch;
use crate::ffi::Class;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Context, Hold, Lowered, Place};
use crate::jit::ir::{Call, Heap, Reason, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// A descendant may have methods of its own in the handlers' way.
fn expected_class(cx: &Context) -> Option<Class> {
    let is_map = |class: &Class| matches!(class.name().bytes(), b"SplObjectStorage" | b"WeakMap");
    cx.recorded_class().filter(|class| class.is_internal() && is_map(class) && cx.op().op2().is_used())
}

pub fn is_expected(cx: &Context) -> bool {
    expected_class(cx).is_some()
}

/// The map and the key.
fn operands(cx: &mut Checking) -> Option<[Value; 2]> {
    let (map, key) = (object_of_class(cx, expected_class(cx)?)?, cx.read(Port::Op2, Types::OBJECT)?);
    Some([map, key].map(|it| cx.payload(it)))
}

/// `$map[$o]`, and the left side of `$map[$o] ?? $x`
pub fn read(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let [map, key] = operands(&mut cx)?;
    let place = Place { base: cx.ask(Call::FindByObject { map, key }), offset: 0, heap: Heap::SCRATCH };
    let (found, is_quiet) = (cx.load_zval(place, Types::VARIABLE, Hold::Heap), cx.op().opcode() == ZEND_FETCH_DIM_IS);
    conclude_fetch(cx, found.into(), is_quiet)
}

/// `isset($map[$o])`
pub fn isset(mut cx: Checking) -> Lowered {
    let [map, key] = (cx.op().extended_value() & ZEND_ISEMPTY == 0).then(|| operands(&mut cx))??;
    let answer = cx.ask(Call::HasByObject { map, key });
    let is_set = cx.is_set(answer);
    cx.conclude_with_check(is_set)
}

/// `$map[$o] = $x;`
pub fn assign(mut cx: Checking) -> Lowered {
    // An attempt could not take it back.
    let data = (!cx.wants_result() && !cx.is_in_callback()).then(|| cx.input(Port::Data))?;
    let (new, [map, key]) = (cx.check_type(data, Types::ANY)?, operands(&mut cx)?);
    cx.unlearn_uniqueness(data);
    let (payload, tag) = (cx.bits(new), cx.tag(new));
    let is_done = cx.prepare(|cx| {
        cx.count_heap_borrows(Types::STRING);
        cx.call(Call::StoreByObject { map, key, payload, tag })
    });
    let is_done = cx.is_set(is_done);
    cx.speculate(is_done, Reason::Destructor);
    cx.commit(|cx| cx.consume_operands())
}
