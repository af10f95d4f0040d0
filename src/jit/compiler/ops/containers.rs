//! SPL's lists and fixed arrays, where they neither throw nor run PHP code.

use super::arguments::check_fetch_is_by_value;
use super::builtin_rows::{ListMethod, list_method};
use super::builtins::Ending;
use super::objects::object_of_class;
use super::places::conclude_assignment;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, layout};
use crate::jit::compiler::model::{Checking, Context, Hold, Lowered, Place, Target, Val, check};
use crate::jit::ir::{Call, Op, Reason, Relation};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The `)` of `$queue->enqueue($x)`
pub fn call_method(mut cx: Checking, method: Callable) -> Lowered {
    // An attempt could not take the change back.
    let (kind, args) = (list_method(method).filter(|_| !cx.is_in_callback())?, cx.arguments());
    // The list asks a descendant's own `count()` whether it is empty.
    let this = cx.receiver().filter(|this| this.ty.exact_class().is_some_and(Class::is_internal))?;
    if let (ListMethod::Add, &[element]) = (kind, &args[..]) {
        let val = cx.check_type_loosely(element, Types::ANY)?;
        cx.unlearn_uniqueness(element);
        return Ending::Call.finish(cx, |cx| cx.call_quietly(method, Some(this), &[val], Types::NULL));
    }
    let object = args.is_empty().then(|| cx.payload(this))?;
    let count = cx.ask(Call::CountElements { object });
    let is_empty = cx.is_zero(count);
    match kind {
        ListMethod::Add => None,
        ListMethod::Count => Ending::Call.give(cx, Types::INT, count),
        ListMethod::IsEmpty => Ending::Call.answer(cx, is_empty),
        ListMethod::Take => {
            cx.assume(!is_empty, Reason::Value);
            Ending::Call.finish(cx, |cx| cx.call_quietly(method, Some(this), &[], Types::ANY | Types::REFERENCE))
        }
    }
}

fn fixed_array_class(cx: &Context) -> Option<Class> {
    let class = cx.recorded_class()?;
    (class.is_internal() && class.name().bytes() == b"SplFixedArray" && cx.op().op2().is_used()).then_some(class)
}

pub fn expects_fixed_array(cx: &Context) -> bool {
    fixed_array_class(cx).is_some()
}

/// The element of op1 that op2 numbers, checked to be there.
fn fixed_element(cx: &mut Checking, access: u32) -> Option<(Place, Val)> {
    // The compiler has made an integer of `"1"`, and keeps the string for objects.
    cx.op().op2_literal(0).is_none_or(|key| key.extra() != ZEND_EXTRA_VALUE).then_some(())?;
    let (object, index) = (object_of_class(cx, fixed_array_class(cx)?)?, cx.read(Port::Op2, Types::INT)?);
    let (object, index, access) = (cx.payload(object), cx.payload(index), cx.int(access));
    let size = cx.ask(Call::FixedSize { object });
    cx.speculate(check(Relation::Below, index, size), Reason::Element);
    let elements = cx.ask(Call::FixedElements { object, access });
    let place = Place::element(cx.compute(Op::Element(layout::ZVAL_SIZE.ilog2() as u8), &[elements, index]));
    let found = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
    Some((place, cx.check_type(found.into(), Types::ANY)?))
}

/// `$fixed[$i]`
pub fn read_fixed(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let val = fixed_element(&mut cx, BP_VAR_R)?.1;
    cx.conclude(val)
}

/// `$fixed[$i] = $x;`
pub fn assign_fixed(mut cx: Checking) -> Lowered {
    let new = (!cx.wants_result()).then(|| cx.read(Port::Data, Types::ANY))??;
    cx.materialize(new);
    let (place, old) = fixed_element(&mut cx, BP_VAR_W)?;
    // The engine keeps the array alive while a destructor runs.
    let may_run_code = cx.has_type(old, Types::CONTAINER);
    cx.speculate(!may_run_code, Reason::Destructor);
    let old = cx.narrow(old, Types::ANY - Types::CONTAINER);
    conclude_assignment(cx, Target::Memory(place), old, Port::Data, new)
}
