//! Making a closure, and giving it its variables.

use super::references::with_reference_to;
use super::scope::{called_scope, checked_scope, function_value, has_this, method_has_this, receiver};
use super::variables::bound_offset;
use crate::ffi::Class;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, ClosureShape, Committed, Lowered, MAX_FIELDS, Place, Shape, Type, Val};
use crate::jit::ir::{Call, Heap, Reason};
use crate::jit::profile::Port;
use crate::jit::types::Types;

fn closure_type() -> Type {
    Type::exactly(Types::OBJECT, Class::closure())
}

/// `function () { … }`, `fn () => …`
pub fn new_closure(cx: Checking) -> Lowered {
    cx.first_of(new_unallocated, new_allocated)
}

/// Where it is known what the closure is bound to.
fn new_unallocated(mut cx: Checking) -> Lowered {
    let (function, scope) = (cx.function().closure(cx.op().op2_number()), checked_scope(&mut cx)?);
    let has_this = has_this(&mut cx);
    let is_bound = cx.decided(has_this).unwrap_or(scope.is_some() && !cx.function().has_flag(ZEND_ACC_STATIC));
    (cx.decided(has_this).is_some() || cx.may_exit()).then_some(())?;
    cx.assume(if is_bound { has_this } else { !has_this }, Reason::Class);
    let this = is_bound.then(|| cx.this_or_called_scope(Types::OBJECT));
    let called_scope = match this {
        _ if method_has_this(&cx).is_some() => called_scope(&mut cx)?,
        Some(this) => {
            let class = cx.class_of(this);
            cx.typed(Types::WORD, class)
        }
        None => {
            let class = receiver(&mut cx).0;
            cx.typed(Types::WORD, class)
        }
    };
    let this = this.filter(|_| !function.has_flag(ZEND_ACC_STATIC)).unwrap_or_else(|| cx.bare(Types::UNDEF));
    cx.commit(|cx| {
        let shape = Shape::Closure(ClosureShape { function, scope, offsets: Vec::new() });
        let closure = cx.new_unallocated(closure_type(), shape, vec![this, called_scope]);
        cx.set_result(closure);
    })
}

fn new_allocated(mut cx: Checking) -> Lowered {
    // The objects that come before it get their ids first.
    cx.allocate_all();
    let (number, function, (receiver, has_this)) = (cx.op().op2_number(), function_value(&mut cx), receiver(&mut cx));
    let (number, has_this) = (cx.int(number), cx.flag(has_this));
    cx.commit(|cx| {
        let closure = cx.make(closure_type(), Call::NewClosure { function, number, receiver, has_this });
        cx.set_result(closure);
    })
}

/// A real closure's variable is null until then.
fn give(cx: &mut Committed, closure: Val, val: Val) {
    let offset = bound_offset(cx);
    if cx.unallocated(closure).is_some_and(|fresh| fresh.field_count() < MAX_FIELDS) {
        return cx.capture(closure, offset, val);
    }
    let closure = cx.payload(closure);
    let place = Place { base: cx.closure_variables(closure), offset, heap: Heap::STATIC };
    cx.initialise(place, val);
}

/// Each variable of `function () use ($x, &$y)`, as the closure is made
pub fn bind_lexical(mut cx: Checking) -> Lowered {
    let closure = cx.input_as_is(Port::Op1)?.val;
    if cx.op().extended_value() & ZEND_BIND_REF != 0 {
        return with_reference_to(cx, Port::Op2, &|cx, reference| give(cx, closure, reference));
    }
    let val = cx.read(Port::Op2, Types::ANY)?;
    cx.commit(|cx| {
        let copy = cx.take(Port::Op2, val);
        give(cx, closure, copy);
    })
}
