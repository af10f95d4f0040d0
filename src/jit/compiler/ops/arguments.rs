//! Passing arguments.

use super::references::with_reference_to;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Operand, layout};
use crate::jit::compiler::model::{CallKind, Checking, Lowered, Values};
use crate::jit::ir::{Heap, Reason, Relation, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Whether the argument that op2 numbers is passed by reference.
fn passes_reference(cx: &mut Checking) -> Option<bool> {
    let Operand::Unused(number) = cx.op().op2() else { return None };
    takes_reference(cx, number - 1)
}

pub fn check_takes_value(cx: &mut Checking, position: u32) -> Option<()> {
    (!takes_reference(cx, position)?).then_some(())
}

/// An unknown function is checked not to take one.
fn takes_reference(cx: &mut Checking, position: u32) -> Option<bool> {
    if let Some(function) = cx.innermost_call().kind.known() {
        return Some(function.takes_reference(position));
    }
    let (bits, function) = (Callable::reference_flag_bits(position)?, cx.pending_function());
    let flags = cx.load(Width::Bits32, function, layout::function::ARG_FLAGS, Heap::NONE);
    let takes_reference = cx.compared(Relation::AnyBits, flags, bits);
    cx.assume(!takes_reference, Reason::Target);
    Some(false)
}

/// Before `$a[$k]` in `$o->m($a[$k])`, where the compiler could not tell whether that is passed by reference
pub fn check_argument_mode(mut cx: Checking) -> Lowered {
    let by_reference = passes_reference(&mut cx)?;
    cx.commit(|cx| cx.set_argument_mode(by_reference))
}

/// Whether the opline is part of an argument that is known to be passed by reference.
pub fn fetches_reference(cx: &Values) -> bool {
    matches!(cx.innermost_call().kind, CallKind::Direct { info, .. } if info & ZEND_CALL_SEND_ARG_BY_REF != 0)
}

/// Has something to check at the oplines after a `CHECK_FUNC_ARG`, whose handler makes the call opaque.
pub fn check_fetch_is_by_value(cx: &mut Checking) -> Option<()> {
    let opcode = cx.op().opcode();
    if !matches!(
        opcode,
        ZEND_FETCH_DIM_FUNC_ARG | ZEND_FETCH_OBJ_FUNC_ARG | ZEND_FETCH_STATIC_PROP_FUNC_ARG | ZEND_SEND_FUNC_ARG
    ) {
        return Some(());
    }
    (!fetches_reference(cx)).then_some(())?;
    if cx.innermost_call().kind == CallKind::Opaque {
        let call = cx.pending_frame();
        let info = cx.load(Width::Bits32, call, layout::frame::INFO, Heap::VOLATILE);
        let by_reference = cx.compared(Relation::AnyBits, info, ZEND_CALL_SEND_ARG_BY_REF);
        cx.speculate(!by_reference, Reason::Target);
    }
    Some(())
}

/// Each argument of `f($x, 1)`. Named ones are left to the handler.
pub fn send(mut cx: Checking) -> Lowered {
    matches!(cx.op().op2(), Operand::Unused(_)).then_some(())?;
    let by_reference = match cx.op().opcode() {
        ZEND_SEND_VAL | ZEND_SEND_VAR => false,
        ZEND_SEND_REF => true,
        ZEND_SEND_FUNC_ARG if fetches_reference(&cx) => {
            return with_reference_to(cx, Port::Op1, &|cx, reference| {
                cx.send(reference);
                cx.set_argument_mode(false);
            });
        }
        ZEND_SEND_FUNC_ARG => check_fetch_is_by_value(&mut cx).map(|()| false)?,
        // Passing by reference what is no variable is for the engine to complain about.
        ZEND_SEND_VAR_NO_REF_EX | ZEND_SEND_VAL_EX | ZEND_SEND_USER => passes_reference(&mut cx).filter(|&it| !it)?,
        _ => passes_reference(&mut cx)?,
    };
    if by_reference {
        return with_reference_to(cx, Port::Op1, &|cx, reference| cx.send(reference));
    }
    let val = cx.read(Port::Op1, Types::ANY)?;
    cx.commit(|cx| {
        let argument = cx.take(Port::Op1, val);
        cx.send(argument);
    })
}
