//! Receiving arguments.

use super::names::declared;
use super::scope::{proven_scope, run_time_cache};
use super::type_checks::{plain_types, satisfy, scope_for};
use crate::ffi::sys::*;
use crate::ffi::{Operand, Zval, layout};
use crate::jit::compiler::model::{CallKind, Checking, Hold, Lowered, Place};
use crate::jit::ir::{Call, EnginePart, Heap, Reason, Relation, Symbol, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Each parameter of `function f(int $x, $y = 1)`
pub fn receive(mut cx: Checking) -> Lowered {
    let index = cx.op().op1_number() - 1;
    let argument = cx.variable(index);
    let is_missing = cx.has_type(argument.val, Types::UNDEF);
    let Operand::Const(default) = cx.op().op2() else {
        (cx.decided(is_missing) != Some(true)).then(|| cx.assume(!is_missing, Reason::Value))?;
        return check_argument(cx, index);
    };
    cx.either(!is_missing, &|mut cx, is_passed| {
        if is_passed {
            return check_argument(cx, index);
        }
        cx.learn(argument, Types::UNDEF);
        give_default(cx, index, default)
    })
}

fn check_argument(mut cx: Checking, index: u32) -> Lowered {
    let (argument, declaration) = (cx.variable(index), cx.function().callable().parameter_type(index));
    let argument = argument.with_val(cx.learn(argument, Types::all() - Types::UNDEF));
    if declaration.is_none() {
        return cx.commit(|_| {});
    }
    let ((input, referent), scope) = (cx.examine(argument, Port::Op1), scope_for(&mut cx, declaration));
    satisfy(cx, input, declaration, scope, true, &|mut cx, val, is_converted| {
        if is_converted {
            // A typed reference may only be checked, never converted.
            return referent.is_none().then(|| cx.commit(|cx| cx.set_variable(index, val)))?;
        }
        if referent.is_none() && val.ty.class.is_none() {
            let known = declared(&cx, declaration, proven_scope(&cx));
            cx.learn_class(argument, known.class, known.exact);
        }
        cx.commit(|_| {})
    })
}

fn give_default(mut cx: Checking, index: u32, default: Zval<'static>) -> Lowered {
    let val = if default.type_code() == IS_CONSTANT_AST {
        // The handler keeps the expression's value if that is not counted, and checks its type each time.
        let place = Place { base: run_time_cache(&mut cx), offset: default.extra() as i32, heap: Heap::TABLES };
        let plain = plain_types(cx.function().callable().parameter_type(index));
        let val = cx.load_zval(place, Types::ANY | Types::UNDEF, Hold::Lasting);
        let fits = cx.has_type(val, plain);
        cx.or_slow_path(fits);
        cx.narrow(val, plain)
    } else {
        cx.constant(default)
    };
    cx.commit(|cx| cx.set_variable(index, val))
}

/// `function f(...$rest)`. Such a function is never inlined, so the frame is its own.
pub fn collect_arguments(mut cx: Checking) -> Lowered {
    let (callable, variable, frame) = (cx.function().callable(), cx.op().result().slot()?, cx.frame_pointer());
    callable.variadic_type().is_none().then_some(())?;
    let info = cx.load(Width::Bits32, frame, layout::frame::INFO, Heap::VOLATILE);
    let has_names = cx.compared(Relation::AnyBits, info, ZEND_CALL_HAS_EXTRA_NAMED_PARAMS);
    cx.assume(!has_names, Reason::Value);
    let count = cx.load(Width::Bits32, frame, layout::frame::ARG_COUNT, Heap::FRAME);
    let has_none = cx.compared(Relation::Below, count, callable.parameter_count() + 1);
    cx.either(has_none, &|cx, has_none| {
        cx.commit(|cx| {
            let list = if has_none {
                let empty = cx.address(Symbol::Engine(EnginePart::EmptyArray));
                cx.tagged(Types::ARRAY, empty, IS_ARRAY, Hold::Lasting)
            } else {
                cx.make(Types::ARRAY, Call::CollectArguments { frame })
            };
            cx.set_variable(variable.0, list);
        })
    })
}

/// `func_num_args()`
pub fn count_arguments(mut cx: Checking) -> Lowered {
    let (kind, arg_count, frame) = (cx.own_call().kind, cx.own_call().arg_count, cx.frame_pointer());
    let count = match kind {
        CallKind::Opaque => cx.load(Width::Bits32, frame, layout::frame::ARG_COUNT, Heap::FRAME),
        _ => cx.int(arg_count),
    };
    cx.conclude_with(Types::INT, count)
}
