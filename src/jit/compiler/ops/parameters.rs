//! Receiving arguments.

use super::names::declared;
use super::scope::{proven_scope, run_time_cache};
use super::type_checks::{plain_types, satisfy, scope_for};
use crate::ffi::sys::*;
use crate::ffi::{Operand, Zval, layout};
use crate::jit::compiler::model::{CallKind, Check, Checking, Committed, Hold, Lowered, MAX_FIELDS, Place, Val};
use crate::jit::ir::{Call, Heap, Reason, Relation, Value, Width};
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

fn is_inlined(cx: &Checking) -> bool {
    cx.own_call().kind != CallKind::Opaque
}

/// The arguments of an inlined call beyond its parameters, as the state keeps them.
fn extra_arguments(cx: &mut Checking) -> Vec<Val> {
    cx.extra_arguments().map(|temp| cx.temp(temp)).collect()
}

/// `function f(...$rest)`. Arguments that a type would convert, or that it takes a class to check, go to the handler.
pub fn collect_arguments(mut cx: Checking) -> Lowered {
    let (callable, variable, frame) = (cx.function().callable(), cx.op().result().slot()?, cx.frame_pointer());
    let (declared, plain) = (callable.variadic_type(), plain_types(callable.variadic_type()));
    if is_inlined(&cx) {
        let extra = extra_arguments(&mut cx);
        let extra: Vec<_> =
            extra.into_iter().map(|val| cx.check_type_loosely(val.into(), plain)).collect::<Option<_>>()?;
        return cx.commit(|cx| {
            let copies: Vec<_> = extra.into_iter().map(|val| cx.copy(val)).collect();
            let list = cx.new_list(&copies);
            cx.set_variable(variable.0, list);
        });
    }
    let info = cx.load(Width::Bits32, frame, layout::frame::INFO, Heap::VOLATILE);
    let has_names = cx.compared(Relation::AnyBits, info, ZEND_CALL_HAS_EXTRA_NAMED_PARAMS);
    cx.assume(!has_names, Reason::Value);
    let has_none = has_at_most(&mut cx, callable.parameter_count());
    cx.either(has_none, &|mut cx, has_none| {
        if declared.is_some() && !has_none {
            let types = cx.ask(Call::ExtraArgumentTypes { frame });
            let has_others = cx.compared(Relation::AnyBits, types, (Types::all() - plain).bits());
            cx.or_slow_path(!has_others);
        }
        cx.commit(|cx| {
            let list =
                if has_none { cx.new_list(&[]) } else { cx.make(Types::ARRAY, Call::CollectArguments { frame }) };
            cx.set_variable(variable.0, list);
        })
    })
}

/// For the region's own frame.
fn has_at_most(cx: &mut Checking, arguments: u32) -> Check {
    let count = frames_argument_count(cx);
    cx.compared(Relation::Below, count, arguments + 1)
}

/// `func_get_args()`, `array_slice(func_get_args(), 1)`
pub fn copy_arguments(cx: Checking) -> Lowered {
    let skipped = if let Operand::Const(number) = cx.op().op1() { number.as_int()?.try_into().ok()? } else { 0 };
    with_arguments(cx, skipped, &|cx, make_list| {
        cx.commit(|cx| {
            let list = make_list(cx);
            cx.set_result(list);
        })
    })
}

pub type MakeList<'a> = &'a dyn Fn(&mut Committed) -> Val;

/// Lowers the rest of the opline with a way to list the current function's arguments, but for the first few.
pub fn with_arguments(mut cx: Checking, skipped: u32, lower: &dyn Fn(Checking, MakeList) -> Lowered) -> Lowered {
    cx.function().function_name()?;
    let parameters = cx.function().callable().parameter_count();
    if !is_inlined(&cx) {
        for index in 0..parameters {
            let variable = cx.variable(index);
            cx.unlearn_uniqueness(variable);
        }
        let (frame, number) = (cx.frame_pointer(), cx.int(skipped));
        let has_none = (!cx.lacks_parameter()).then(|| has_at_most(&mut cx, skipped))?;
        return cx.either(has_none, &|cx, has_none| {
            let call = || Call::CopyArguments { frame, skipped: number };
            lower(cx, &|cx| if has_none { cx.new_list(&[]) } else { cx.make(Types::ARRAY, call()) })
        });
    }
    let count = cx.own_call().arg_count;
    (count as usize <= MAX_FIELDS).then_some(())?;
    let variables = skipped..count.min(parameters);
    for index in variables.clone() {
        let variable = cx.variable(index);
        cx.check_type_loosely(variable, Types::ANY)?;
    }
    let extra = extra_arguments(&mut cx).into_iter().skip(skipped.saturating_sub(parameters) as usize);
    let extra: Vec<_> = extra.map(|val| cx.check_type_loosely(val.into(), Types::ANY)).collect::<Option<_>>()?;
    lower(cx, &|cx| {
        let mut copies: Vec<_> = variables.clone().map(|index| cx.lend(index)).collect();
        copies.extend(extra.iter().map(|&val| cx.copy(val)));
        cx.new_list(&copies)
    })
}

/// `func_num_args()`
pub fn count_arguments(mut cx: Checking) -> Lowered {
    let arg_count = cx.own_call().arg_count;
    let count = if is_inlined(&cx) { cx.int(arg_count) } else { frames_argument_count(&mut cx) };
    cx.conclude_with(Types::INT, count)
}

/// Of the innermost frame that exists.
fn frames_argument_count(cx: &mut Checking) -> Value {
    let frame = cx.frame_pointer();
    cx.load(Width::Bits32, frame, layout::frame::ARG_COUNT, Heap::FRAME)
}
