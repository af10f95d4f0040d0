//! What the names of classes, functions and members mean: what the code may take for granted, and what it must ask.

use super::scope::{any_cache, called_scope, checked_scope, proven_scope, run_time_cache, scope_value, shared_cache};
use crate::ffi::{Callable, Class, DeclaredType, Operand, Str, Zval, engine, layout, sys};
use crate::jit::compiler::model::{Checking, Context, Lowered, Temp, Type, Val, Values, admitted_by, check};
use crate::jit::ir::{Call, FallbackSlot, Heap, Helper, IntOp, Op, Reason, Relation, Symbol, Value, Width};
use crate::jit::profile::{Port, Seen};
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

/// Whether the function's name, or its class's, means another in the current request, as it does after a deploy.
pub fn is_replaced(cx: &Context, function: Callable) -> bool {
    let environment = cx.environment();
    match function.scope() {
        _ if function.has_flag(sys::ZEND_ACC_CLOSURE) => false,
        Some(class) => environment.class_named(class.name()).is_some_and(|it| it != class),
        None if function.scope_address() != 0 => false,
        None => function.name().and_then(|it| environment.function_named(it)).is_some_and(|it| it != function),
    }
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

/// What the current opline's literal means in this request, or has meant in others if this one has yet to load it.
pub fn likely_class(cx: &Context, name: Zval) -> Option<Class> {
    cx.environment().class_of_operand(name).or_else(|| cx.recorded_class())
}

/// The class that the current opline's op1 names, checking it where that is not proven.
pub fn class_operand(cx: &mut Checking) -> Option<Class> {
    let (op, environment) = (cx.op(), cx.environment());
    match op.op1() {
        Operand::Const(name) => {
            let class = likely_class(cx, name).filter(|&it| cx.is_private() || environment.is_shared_class(it))?;
            if name.as_str().and_then(|name| class_bound_to(cx, name)).is_none() {
                cx.may_exit().then_some(())?;
                let actual = cached_class(cx)?;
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

/// The same as a word, whichever class it is.
pub fn class_value(cx: &mut Checking) -> Option<Value> {
    let class = match cx.op().op1() {
        Operand::Const(_) => cached_class(cx)?,
        Operand::Var(slot) => {
            let class = cx.temp(Temp::zval(slot));
            return Some(cx.payload(class));
        }
        Operand::Unused(fetch) => return relative_class(cx, fetch),
        _ => return None,
    };
    let is_missing = cx.is_zero(class);
    cx.speculate(!is_missing, Reason::Unresolved);
    Some(class)
}

/// `self`, `parent` or `static`, in a method.
pub fn relative_class(cx: &mut Checking, fetch: u32) -> Option<Value> {
    let called = called_scope(cx)?;
    match fetch & sys::ZEND_FETCH_CLASS_MASK {
        sys::ZEND_FETCH_CLASS_STATIC => Some(cx.payload(called)),
        sys::ZEND_FETCH_CLASS_SELF => Some(scope_value(cx)),
        sys::ZEND_FETCH_CLASS_PARENT => {
            let scope = scope_value(cx);
            let parent = cx.load(Width::Word, scope, layout::class::PARENT, Heap::NONE);
            let is_missing = cx.is_zero(parent);
            cx.assume(!is_missing, Reason::Unresolved);
            Some(parent)
        }
        _ => None,
    }
}

/// Where the opline has had to autoload its class, which every request of a site does again, native code does so too.
pub fn with_class_loaded(mut cx: Checking, lower: fn(Checking) -> Lowered) -> Lowered {
    let has_autoloaded = cx.speculates() && cx.site().seen().contains(Seen::UNLOADED) && !cx.is_private();
    // The handler frees a computed name if the class is not found.
    if has_autoloaded && cx.op().op2().slot().is_none() && !cx.is_in_callback() {
        let opline = cx.current().opline().symbol();
        let (class, opline) = (cached_class(&mut cx)?, cx.address(opline));
        let is_missing = cx.is_zero(class);
        cx.when_rarely(is_missing, |mut cx| {
            cx.prepare(|cx| cx.call_out(Call::LoadClass { opline }));
            lower(cx)
        });
    }
    lower(cx)
}

fn late_bound_class(cx: &mut Checking) -> Option<Class> {
    let (called, final_scope) =
        (called_scope(cx)?, proven_scope(cx).filter(|class| class.has_flag(sys::ZEND_ACC_FINAL)));
    if let Some(class) = called.ty.exact_class().or(final_scope) {
        return Some(class);
    }
    let class = cx.recorded_class()?;
    let actual = cx.payload(called);
    let is_expected = cx.points_to(actual, Symbol::Class(class));
    cx.speculate(is_expected, Reason::Class);
    Some(class)
}

/// A slot of the run-time cache, which the helper fills for the current opline if it can.
pub fn cached(cx: &mut Values, helper: Helper, slot: u32) -> Value {
    let opline = Symbol::Opline(cx.function(), cx.index());
    let args = [shared_cache(cx), cx.address(opline)];
    cx.compute(Op::Cached(helper, slot as i32), &args)
}

/// Likewise, for a helper that gets a name in lowercase.
pub fn cached_by_key(cx: &mut Values, helper: Helper, slot: u32, key: Zval<'static>) -> Value {
    let args = [any_cache(cx), cx.address(Symbol::Literal(key)), cx.int(slot)];
    cx.compute(Op::Cached(helper, slot as i32), &args)
}

/// Likewise, for a name in a namespace, which gives `answer` where it falls back on a builtin.
pub fn cached_fallback(cx: &mut Values, slot: u32, key: Str, answer: Value) -> Value {
    let opline = Symbol::Opline(cx.function(), cx.index());
    let args = [shared_cache(cx), cx.address(opline), answer, cx.int(FallbackSlot::new(slot, key.bytes()).0)];
    cx.compute(Op::Cached(Helper::FindFallback, slot as i32), &args)
}

/// The class that op1 names, if that is a literal.
fn cached_class(cx: &mut Values) -> Option<Value> {
    let Operand::Const(name) = cx.op().op1() else { return None };
    Some(cached_by_key(cx, Helper::FindClass, cx.op().class_slot(), engine::class_key(name)))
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

#[derive(Clone, Copy)]
pub enum Name {
    Literal(Str<'static>),
    Computed(Val),
}

/// Op2 as a member's name.
pub fn computed_name(cx: &mut Checking) -> Option<Name> {
    cx.read(Port::Op2, Types::STRING).map(Name::Computed)
}

/// What the helper says of an object's class and a name, remembered. The answer also depends on `context`.
pub fn memo(cx: &mut Values, helper: Helper, object: Val, name: Name, context: Value) -> Value {
    let class = cx.class_of(object);
    let subject = if matches!(helper, Helper::FindMethod | Helper::HasMethod) { cx.payload(object) } else { class };
    class_memo(cx, helper, [class, subject], name, context)
}

/// The same for a class, where the helper is asked about `subject`.
pub fn class_memo(cx: &mut Values, helper: Helper, [class, subject]: [Value; 2], name: Name, context: Value) -> Value {
    let remembered = |cx: &mut Values, key| {
        let args = [class, key, context, subject];
        cx.compute(Op::Memo(helper), if subject == class { &args[..3] } else { &args })
    };
    let (tag, name) = match name {
        Name::Literal(name) => {
            let key = cx.address(Symbol::MemoKey(name, helper));
            return remembered(cx, key);
        }
        Name::Computed(name) => (cx.tag(name), cx.payload(name)),
    };
    // Only an interned string has one address for the whole request.
    let key = cx.with_constant(IntOp::Or, name, helper.memo_tag() as i64);
    let is_interned = cx.compared(Relation::Equal, tag, sys::IS_STRING);
    let by_content = |cx: &mut Values| match helper {
        Helper::FindMethod => cx.ask(Call::MethodOfName { object: subject, name, scope: context }),
        Helper::HasMethod => cx.ask(Call::HasMethodOfName { object: subject, name }),
        Helper::FindNamedClass => cx.ask(Call::ClassOfName { name }),
        _ => {
            let no_entry = cx.int(0);
            cx.compute(Op::Call(helper), &[subject, key, context, no_entry])
        }
    };
    if let Some(is_interned) = cx.decided(is_interned) {
        return if is_interned { remembered(cx, key) } else { by_content(cx) };
    }
    let choice = cx.choice(false);
    cx.only_if(&choice, is_interned);
    let answer = remembered(cx, key);
    cx.otherwise(&choice, answer);
    let answer = by_content(cx);
    cx.end_choice(choice, answer)
}

/// The class that a string names, or zero where that is not loaded.
pub fn named_class(cx: &mut Values, name: Val) -> Value {
    let none = cx.int(0);
    class_memo(cx, Helper::FindNamedClass, [none; 2], Name::Computed(name), none)
}
