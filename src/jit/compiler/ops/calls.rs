//! Making a call: inlined, straight to native code, or to a builtin.

use super::builtin_rows::substitute;
use super::builtins;
use super::containers;
use super::enums;
use super::generators;
use super::inlining::inline;
use super::names::{assume_not_disabled, is_replaced, may_name_function};
use super::results::{fixed_scope, result_type};
use super::type_checks::is_satisfied;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, OpArray, layout};
use crate::jit::compiler::model::{CallKind, Checking, Lowered, Type};
use crate::jit::entries::{self, EntryKind};
use crate::jit::ir::{Callee, Heap, Reason, Symbol, Width};
use crate::jit::profile::{MAX_TARGETS, Seen};

/// Of an inlined call, beyond its parameters. Each is in every snapshot.
const MAX_EXTRA_ARGUMENTS: u32 = 6;

/// The `)` of `f($x)`
pub fn make_call(mut cx: Checking) -> Lowered {
    (!cx.environment().calls_are_watched()).then_some(())?;
    cx.pending_declaration().into_iter().for_each(|function| cx.learn_callee(function));
    let kind = cx.innermost_call().kind;
    if let Some(function) = kind.known() {
        return call_known(cx, function);
    }
    (kind != CallKind::Opaque && cx.speculates()).then_some(())?;
    cx.first_of(enums::find_case_of_unshared, |cx| call_recorded(cx, kind))
}

fn call_recorded(mut cx: Checking, kind: CallKind) -> Lowered {
    let (is_closure, mut recorded) = (matches!(kind, CallKind::Closure { .. }), cx.site().callees(cx.op()));
    if let CallKind::Direct { info, .. } = kind {
        let needs_this = |callee: &Callable| callee.scope_address() != 0 && !callee.has_flag(ZEND_ACC_STATIC);
        recorded.retain(|callee| needs_this(callee) == (info & ZEND_CALL_HAS_THIS != 0));
    }
    let is_complete = !cx.site().seen().contains(Seen::OTHER_TARGET) && cx.may_exit();
    let fits = |&it: &Callable| {
        it.has_flag(ZEND_ACC_CLOSURE) == is_closure
            && (is_closure || may_name_function(&cx, it) && !is_replaced(&cx, it))
    };
    let callees: Vec<_> = recorded.iter().copied().filter(fits).collect();
    // A search through a few of many targets would mostly be wasted.
    (!callees.is_empty() && (is_complete || callees.len() < MAX_TARGETS)).then_some(())?;

    // Each closure has a function of its own, and shares only the oplines.
    let function = cx.pending_function();
    let identity =
        if is_closure { cx.load(Width::Word, function, layout::function::OPCODES, Heap::NONE) } else { function };
    for (number, &callee) in callees.iter().enumerate() {
        assume_not_disabled(&mut cx, callee.address());
        let call = |mut cx: Checking| {
            cx.learn_callee(callee);
            call_known(cx, callee)
        };
        let expected =
            callee.code().filter(|_| is_closure).map_or(Symbol::Function(callee), |code| Symbol::Opline(code, 0));
        let is_expected = cx.points_to(identity, expected);
        if number + 1 == recorded.len() && is_complete {
            cx.assume(is_expected, Reason::Target);
            return call(cx);
        }
        cx.when(is_expected, call);
    }
    None
}

fn call_known(cx: Checking, function: Callable) -> Lowered {
    let call = cx.innermost_call();
    (!function.has_call_notice() && call.argument_types().len() == call.arg_count as usize).then_some(())?;
    let Some(code) = function.code() else {
        let (result, substitute) = (result_type(&cx, function), substitute(function));
        let lower = match function.scope() {
            None => builtins::lower_call,
            Some(_) if enums::finds_case(function) => enums::find_case,
            Some(class) if class == Class::generator() => generators::ask,
            Some(_) => containers::call_method,
        };
        return cx.first_of(|cx| lower(cx, function), |cx| cx.commit(|cx| cx.call_builtin(substitute, result)));
    };
    cx.environment().is_adopted(code).then_some(())?;
    // The state has no flags for a closure's call, and one of them says that there are more arguments than parameters.
    let keeps_extra =
        matches!(call.kind, CallKind::Direct { .. }) && !function.takes_reference(function.parameter_count());
    let most = function.parameter_count() + if keeps_extra { MAX_EXTRA_ARGUMENTS } else { 0 };
    let fits = (function.required_count()..=most).contains(&call.arg_count);
    cx.first_of(|cx| fits.then(|| inline(cx, code))?, |cx| call_directly(cx, code))
}

fn call_directly(cx: Checking, code: OpArray<'static>) -> Lowered {
    let (call, function, plan) = (cx.innermost_call(), code.callable(), cx.plan());
    let fits = |(index, ty): (u32, Type)| match function.parameter_type(index) {
        None => true,
        declared => is_satisfied(ty, declared, fixed_scope(function)),
    };
    let is_checked = call.arg_count == function.parameter_count() && (0..).zip(call.argument_types()).all(fits);
    let (callee, target) =
        if plan.kind == EntryKind::Function && code.opcodes_address() == plan.function.opcodes_address() {
            (Callee::Own(is_checked), None)
        } else if cx.environment().has_native_code(code) {
            (Callee::Compiled(is_checked), Some(Symbol::NativeCode(code)))
        } else {
            (Callee::Known(is_checked), Some(Symbol::Opline(code, entries::body_index(code))))
        };
    let result = result_type(&cx, function);
    cx.commit(|cx| cx.call_php(callee, target, result))
}
