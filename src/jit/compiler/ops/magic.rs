//! `__get()`, `__set()` and `__isset()`, for a name that the class does not declare.

use super::arguments::check_fetch_is_by_value;
use super::callbacks::{call_back, can_call_back, step};
use super::objects::{check_not_lazy, object_of_class, table_of};
use super::truth::with_truth;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, Protocol, Zval, layout};
use crate::jit::compiler::model::{Checking, Context, Hold, Lowered, Place, RESULT, Step, Val};
use crate::jit::ir::{Heap, Reason, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The one class that the opline has met, its method, and the property's name.
fn expected(cx: &Context) -> Option<(Class, Callable, Zval<'static>)> {
    let protocol = match cx.op().opcode() {
        ZEND_ASSIGN_OBJ => Protocol::Set,
        ZEND_ISSET_ISEMPTY_PROP_OBJ => Protocol::Isset,
        _ => Protocol::Get,
    };
    let (class, name) = cx.recorded_property()?;
    let is_magic = class.has_flag(ZEND_ACC_USE_GUARDS) && !class.declares_property(name.as_str()?);
    Some((class, is_magic.then(|| class.protocol_method(protocol))??, name))
}

pub fn is_expected(cx: &Context) -> bool {
    expected(cx).is_some()
}

/// Checks that the engine would call the method: the object has no property of that name, and is in no magic method.
fn check_reaches_method(cx: &mut Checking, object: Val, class: Class) {
    let base = cx.payload(object);
    let table = table_of(cx, base);
    let has_no_table = cx.is_zero(table);
    cx.speculate(has_no_table, Reason::Property);
    check_not_lazy(cx, base);
    // The guards follow the properties: none yet, one name with its flags, or a table of several.
    let offset = layout::FIRST_PROPERTY + class.slot_count() as i32 * layout::ZVAL_SIZE;
    let guards = cx.load_zval(Place { base, offset, heap: Heap::TABLES }, Types::SLOT, Hold::Heap);
    let (has_none, has_several) = (cx.has_type(guards, Types::UNDEF), cx.has_type(guards, Types::ARRAY));
    cx.speculate(!has_several, Reason::Property);
    let (flags, zero) = (cx.load(Width::Bits32, base, offset + layout::zval::EXTRA, Heap::TABLES), cx.int(0));
    let flags = cx.select(has_none, zero, flags);
    let is_idle = cx.is_zero(flags);
    cx.speculate(is_idle, Reason::Property);
}

fn call(mut cx: Checking, value: Option<Val>, then: Step) -> Lowered {
    let (class, method, name) = expected(&cx).filter(|_| cx.may_attempt())?;
    can_call_back(&cx, method, 1 + u32::from(value.is_some())).then_some(())?;
    let object = object_of_class(&mut cx, class)?;
    check_reaches_method(&mut cx, object, class);
    let args: Vec<_> = [cx.constant(name)].into_iter().chain(value).collect();
    cx.attempt(|_| Vec::new(), step(move |cx| call_back(cx, method, object, &args, then.clone())))
}

/// `$o->p`
pub fn get(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let finish = |cx: Checking| {
        cx.commit(|cx| {
            let result = cx.end_attempt_with(RESULT);
            cx.conclude(result);
        })
    };
    call(cx, None, step(finish))
}

/// `isset($o->p)`
pub fn isset(cx: Checking) -> Lowered {
    (cx.op().extended_value() & ZEND_ISEMPTY == 0).then_some(())?;
    let finish = |mut cx: Checking| {
        let answer = cx.kept(RESULT);
        with_truth(cx, answer, Types::ANY, &|cx, is_set| {
            cx.commit(|cx| {
                cx.end_attempt();
                let result = cx.boolean(is_set);
                cx.conclude(result);
            })
        })
    };
    call(cx, None, step(finish))
}

/// `$o->p = $x;`
pub fn set(mut cx: Checking) -> Lowered {
    let value = (!cx.wants_result()).then(|| cx.read(Port::Data, Types::ANY))??;
    cx.materialize(value);
    let value = cx.current_value(value.into());
    let finish = |cx: Checking| {
        cx.commit(|cx| {
            cx.end_attempt();
            // The engine frees the value before the object.
            cx.consume(Port::Data);
            cx.consume(Port::Op1);
        })
    };
    call(cx, Some(value), step(finish))
}
