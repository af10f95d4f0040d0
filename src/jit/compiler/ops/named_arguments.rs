//! Named arguments of a user function that is known, which go straight to their positions.

use crate::ffi::sys::*;
use crate::ffi::{OpArray, Operand};
use crate::jit::compiler::model::{CallKind, Checking, Lowered};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// With the types of its arguments so far, where the state has them all.
fn known_callee(cx: &Checking) -> Option<(OpArray<'static>, Vec<Types>)> {
    let call = cx.innermost_call();
    let CallKind::Direct { known: Some(function), .. } = call.kind else { return None };
    let types: Vec<_> = call.argument_types().map(|ty| ty.set).collect();
    // Where paths have met, an argument may have been skipped on only some.
    let is_clear = types.iter().all(|&set| set == Types::UNDEF || !set.contains(Types::UNDEF));
    let is_complete = types.len() == call.arg_count as usize && call.arg_count <= function.parameter_count();
    (is_clear && is_complete).then_some((function.code()?, types))
}

/// Each argument of `f(width: $x)`
pub fn send(mut cx: Checking) -> Lowered {
    let (callee, sent) = known_callee(&cx)?;
    let position = callee.callable().parameter_named(cx.op().op2_literal(0)?.as_str()?)?;
    let is_free = sent.get(position as usize).is_none_or(|&set| set == Types::UNDEF);
    (is_free && !callee.callable().takes_reference(position)).then_some(())?;
    cx.take_back_innermost_frame();
    let val = cx.read(Port::Op1, Types::ANY)?;
    cx.commit(|cx| {
        let argument = cx.take(Port::Op1, val);
        cx.send_at(position, argument);
    })
}

/// Before the `)` of `f(depth: $x)`, where the parameters that it skips have literals as their defaults
pub fn fill_skipped(mut cx: Checking) -> Lowered {
    let call = cx.innermost_call();
    if call.kind != CallKind::Opaque && call.argument_types().all(|ty| !ty.set.contains(Types::UNDEF)) {
        return cx.commit(|_| {});
    }
    let (callee, sent) = known_callee(&cx)?;
    let default_of = |position: u32| match (callee.op(position).opcode(), callee.op(position).op2()) {
        (ZEND_RECV_INIT, Operand::Const(default)) if default.type_code() != IS_CONSTANT_AST => {
            Some((position, default))
        }
        _ => None,
    };
    let skipped = (0..).zip(sent).filter(|it| it.1 == Types::UNDEF);
    let defaults: Vec<_> = skipped.map(|it| default_of(it.0)).collect::<Option<_>>()?;
    if !defaults.is_empty() {
        cx.take_back_innermost_frame();
    }
    cx.commit(|cx| {
        for (position, default) in defaults {
            let default = cx.constant(default);
            cx.send_at(position, default);
        }
    })
}
