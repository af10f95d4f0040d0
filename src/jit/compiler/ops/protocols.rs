//! Operators on objects that implement `ArrayAccess` or `Countable`, as inlined calls of their methods.

use super::arguments::check_fetch_is_by_value;
use super::inlining::inline_implicit_call;
use super::names::assume_not_disabled;
use super::objects::{dispatch_on_class, object_operand};
use super::results::result_type;
use crate::ffi::sys::*;
use crate::ffi::{Operand, Protocol};
use crate::jit::compiler::model::{Checking, Lowered, Val};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The engine releases a temporary after the call, and an argument dies during it. So none may have a destructor.
fn argument(cx: &mut Checking, port: Port) -> Option<Val> {
    let is_temporary = match cx.operand(port) {
        Operand::Unused(_) => return Some(cx.bare(Types::NULL)),
        // The compiler has made an integer of `"1"`, and keeps the string for objects.
        Operand::Const(key) if port == Port::Op2 && key.extra() == ZEND_EXTRA_VALUE => return None,
        operand => matches!(operand, Operand::Tmp(_) | Operand::Var(_)),
    };
    let input = cx.input(port);
    if !is_temporary {
        return cx.check_type(input, Types::ANY);
    }
    let is_inert = !input.val.is_owned() || !cx.may_run_code(input.val);
    input.is_direct().then(|| cx.check_type(input, Types::ANY - Types::CONTAINER.only_if(!is_inert)))?
}

/// The engine converts the method's result to one of `result`, so the method must declare that it gives one.
fn call(mut cx: Checking, protocol: Protocol, ports: &[Port], result: Types) -> Lowered {
    let classes = cx.recorded_classes()?;
    let (input, object) = object_operand(&mut cx)?;
    // Releasing a reference would have to wait for the call.
    let op1 = cx.op().op1();
    (matches!(op1, Operand::Cv(_)) || cx.type_of(op1) != Some(Types::REFERENCE)).then_some(())?;
    let args: Vec<_> = ports.iter().map(|&port| Some((port, argument(&mut cx, port)?))).collect::<Option<_>>()?;
    dispatch_on_class(cx, input, object, &classes, &|mut cx, class, object| {
        let method = class.protocol_method(protocol).filter(|&method| result_type(&cx, method).set.within(result))?;
        assume_not_disabled(&mut cx, class.address());
        inline_implicit_call(cx, object, method, &args)
    })
}

/// `$o[$k]`
pub fn offset_get(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    cx.op().op2().is_used().then(|| call(cx, Protocol::OffsetGet, &[Port::Op2], Types::ANY))?
}

/// `isset($o[$k])`
pub fn offset_exists(cx: Checking) -> Lowered {
    (cx.op().extended_value() & ZEND_ISEMPTY == 0)
        .then(|| call(cx, Protocol::OffsetExists, &[Port::Op2], Types::BOOL))?
}

/// `$o[$k] = $x;`, `$o[] = $x;`
pub fn offset_set(cx: Checking) -> Lowered {
    // A backtrace finds the caller at the opline of the value.
    let is_one_line = cx.function().op(cx.index() + 1).line() == cx.op().line();
    // A result would die inside the method, where the engine releases it afterwards.
    (is_one_line && !cx.wants_result()).then(|| call(cx, Protocol::OffsetSet, &[Port::Op2, Port::Data], Types::NULL))?
}

/// `(string) $o`
pub fn to_string(cx: Checking) -> Lowered {
    call(cx, Protocol::ToString, &[], Types::STRING)
}

/// `count($o)`
pub fn count(cx: Checking) -> Lowered {
    call(cx, Protocol::Count, &[], Types::INT)
}
