//! What the names of classes, functions and members mean: what the code may take for granted, and what it must ask.

use super::scope::{called_scope, checked_scope, proven_scope, run_time_cache};
use crate::ffi::{Callable, Class, DeclaredType, Operand, Str, layout, sys};
use crate::jit::compiler::model::{Checking, Context, Type, Val, Values, admitted_by, check};
use crate::jit::ir::{Heap, Helper, IntOp, Op, Reason, Relation, Symbol, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

pub fn is_named(name: Str, other: &[u8]) -> bool {
    name.bytes().eq_ignore_ascii_case(other)
}

/// Whether the code may hold the function's address.
pub fn may_name_function(cx: &Context, function: Callable) -> bool {
    let environment = cx.environment();
    cx.is_private()
        || environment.is_shared_function(function)
        || function.scope().is_some_and(|class| environment.is_shared_class(class))
}

/// Checks that the process which runs shared code has not disabled the builtin or internal class at this address.
pub fn assume_not_disabled(cx: &mut Checking, address: usize) {
    if !cx.is_private() && cx.environment().may_be_disabled(address) {
        let flag = cx.address(Symbol::ChangeFlag(address));
        let is_changed = cx.load(Width::Byte, flag, 0, Heap::NONE);
        let is_unchanged = cx.is_zero(is_changed);
        cx.assume(is_unchanged, Reason::Target);
    }
}

/// The class that a name means wherever this code runs.
pub fn class_bound_to(cx: &Context, name: Str) -> Option<Class> {
    let environment = cx.environment();
    let class = environment.class_named(name).filter(|class| is_named(name, class.name().bytes()))?;
    let is_loaded_with_caller = || {
        class.stands_alone() && class.is_declared_by(cx.function().filename()) && !environment.is_declared_late(class)
    };
    (cx.is_private() || environment.is_shared_class(class) && (class.is_internal() || is_loaded_with_caller()))
        .then_some(class)
}

/// What a declared type says of a value. `scope` is what `self` means in it.
pub fn declared(cx: &Context, declared: Option<DeclaredType>, scope: Option<Class>) -> Type {
    let mut ty = Type::from(admitted_by(declared));
    let admits_other_objects =
        |it: DeclaredType| it.mask() & (sys::MAY_BE_OBJECT | sys::MAY_BE_CALLABLE | sys::MAY_BE_STATIC) != 0;
    if let Some(name) = declared.filter(|&it| !admits_other_objects(it)).and_then(DeclaredType::only_class_name) {
        let names_scope = |scope: &Class| is_named(name, b"self") || is_named(name, scope.name().bytes());
        ty.class = scope.filter(names_scope).or_else(|| class_bound_to(cx, name));
        ty.exact = ty.class.is_some_and(|class| class.has_flag(sys::ZEND_ACC_FINAL));
    }
    ty
}

/// The class that the current opline's op1 names, checking it where that is not proven.
pub fn class_operand(cx: &mut Checking) -> Option<Class> {
    let (op, environment) = (cx.op(), cx.environment());
    match op.op1() {
        Operand::Const(name) => {
            let class =
                environment.class_of_operand(name).filter(|&it| cx.is_private() || environment.is_shared_class(it))?;
            if name.as_str().and_then(|name| class_bound_to(cx, name)).is_none() {
                cx.may_exit().then_some(())?;
                let actual = cached(cx, Helper::FindClass, op.class_slot());
                let is_expected = cx.points_to(actual, Symbol::Class(class));
                cx.assume(is_expected, Reason::Target);
            }
            Some(class)
        }
        Operand::Unused(fetch) => match fetch & sys::ZEND_FETCH_CLASS_MASK {
            sys::ZEND_FETCH_CLASS_SELF => checked_scope(cx)?,
            sys::ZEND_FETCH_CLASS_PARENT => checked_scope(cx)??.parent(),
            _ => late_bound_class(cx),
        },
        _ => None,
    }
}

fn late_bound_class(cx: &mut Checking) -> Option<Class> {
    let (called, final_scope) =
        (called_scope(cx)?, proven_scope(cx).filter(|class| class.has_flag(sys::ZEND_ACC_FINAL)));
    if let Some(class) = called.ty.exact_class().or(final_scope) {
        return Some(class);
    }
    let [class] = cx.recorded_classes()?[..] else { return None };
    let actual = cx.payload(called);
    let is_expected = cx.points_to(actual, Symbol::Class(class));
    cx.speculate(is_expected, Reason::Class);
    Some(class)
}

/// A slot of the run-time cache, which the helper fills for the current opline if it can.
pub fn cached(cx: &mut Values, helper: Helper, slot: u32) -> Value {
    let opline = Symbol::Opline(cx.function(), cx.index());
    let args = [run_time_cache(cx), cx.address(opline)];
    cx.compute(Op::Cached(helper, slot as i32), &args)
}

/// The word at `index` of the opline's entry in the run-time cache, which starts with the class that it is for.
pub fn cached_member(cx: &mut Checking, class: Operand, slot: u32, index: i32) -> Option<Value> {
    let cache = run_time_cache(cx);
    match class {
        Operand::Unused(fetch) if fetch & sys::ZEND_FETCH_CLASS_MASK == sys::ZEND_FETCH_CLASS_STATIC => {
            let called = called_scope(cx)?;
            let (called, cached) = (cx.payload(called), cx.load(Width::Word, cache, slot as i32, Heap::TABLES));
            cx.speculate(check(Relation::Equal, cached, called), Reason::Unresolved);
        }
        Operand::Const(_) | Operand::Unused(_) => {}
        _ => return None,
    }
    let member = cx.load(Width::Word, cache, slot as i32 + index * layout::WORD_SIZE, Heap::TABLES);
    let is_missing = cx.is_zero(member);
    cx.speculate(!is_missing, Reason::Unresolved);
    Some(member)
}

/// A string that has one address for the whole request.
#[derive(Clone, Copy)]
pub enum Name {
    Literal(Str<'static>),
    Interned(Value),
}

/// Op2 as a member's name.
pub fn interned_name(cx: &mut Checking) -> Option<Name> {
    let name = cx.read(Port::Op2, Types::STRING)?;
    let tag = cx.tag(name);
    let is_interned = cx.compared(Relation::Equal, tag, sys::IS_STRING);
    cx.speculate(is_interned, Reason::Value);
    Some(Name::Interned(cx.payload(name)))
}

/// What the helper says of an object's class and a name, remembered. The answer also depends on `context`.
pub fn memo(cx: &mut Values, helper: Helper, object: Val, name: Name, context: Value) -> Value {
    let class = cx.class_of(object);
    let key = match name {
        Name::Literal(name) => cx.address(Symbol::MemoKey(name, helper)),
        Name::Interned(name) => cx.with_constant(IntOp::Or, name, helper.memo_tag() as i64),
    };
    if helper == Helper::FindMethod {
        let object = cx.payload(object);
        return cx.compute(Op::Memo(helper), &[class, key, context, object]);
    }
    cx.compute(Op::Memo(helper), &[class, key, context])
}
