//! Beginning a call: finding its function.

use super::enums::names_case_search;
use super::names::{
    Name, assume_not_disabled, cached, cached_by_key, cached_fallback, cached_member, class_memo, class_operand,
    class_value, computed_name, may_name_function, memo,
};
use super::objects::{learn_class, object_operand, take_object};
use super::scope::{called_scope, checked_scope, method_has_this, scope_value, seen_from_scope};
use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, OpArray, Operand, Str, layout};
use crate::jit::compiler::model::{CallKind, Checking, Committed, Context, Lowered, Temp, Type, Val, Values};
use crate::jit::ir::{Heap, Helper, Reason, Relation, Symbol, Value, Width};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;

/// `this` is an object, or a called scope.
pub fn begin_at(cx: &mut Committed, known: Option<Callable>, address: Value, this: Val, arg_count: u32) {
    // Some builtins refuse to be called by a name that is computed.
    let is_dynamic = matches!(cx.op().opcode(), ZEND_INIT_DYNAMIC_CALL | ZEND_INIT_USER_CALL);
    let info = match this.set() {
        Types::WORD => 0,
        // The current frame keeps its own `$this` alive.
        _ if cx.is_this(this) => ZEND_CALL_HAS_THIS,
        _ => ZEND_CALL_HAS_THIS | ZEND_CALL_RELEASE_THIS,
    };
    let (callee, info) = (cx.typed(Types::WORD, address), if is_dynamic { info | ZEND_CALL_DYNAMIC } else { info });
    cx.begin_call(CallKind::Direct { known, info }, callee, this, arg_count);
}

pub fn begin_known(cx: &mut Committed, function: Callable, this: Val, arg_count: u32) {
    let address = cx.address(Symbol::Function(function));
    begin_at(cx, Some(function), address, this, arg_count);
}

/// For a closure or a method, whose object something else keeps alive.
pub fn begin_borrowing(cx: &mut Committed, function: Callable, object: Val, arg_count: u32) {
    if function.has_flag(ZEND_ACC_CLOSURE) {
        let no_scope = scope_word(cx, None);
        return cx.begin_call(CallKind::Closure { known: Some(function) }, object, no_scope, arg_count);
    }
    let address = cx.address(Symbol::Function(function));
    let callee = cx.typed(Types::WORD, address);
    cx.begin_call(CallKind::Direct { known: Some(function), info: ZEND_CALL_HAS_THIS }, callee, object, arg_count);
}

fn conclude_with_known(cx: Checking, function: Callable, this: Val) -> Lowered {
    let arg_count = cx.op().extended_value();
    cx.commit(|cx| begin_known(cx, function, this, arg_count))
}

pub fn scope_word(cx: &mut Values, class: Option<Class>) -> Val {
    let address = cx.class_address(class);
    cx.typed(class.map_or(Types::WORD.into(), |class| Type::exactly(Types::WORD, class)), address)
}

/// Whether the name that the current opline calls means this function wherever the code runs.
fn is_bound_callee(cx: &Context, function: Callable) -> bool {
    // Any other function stands in for a builtin that this pool has disabled.
    let is_loaded_with_caller = |code: OpArray| {
        code.filename().as_ptr() == cx.function().filename().as_ptr() || code.has_flag(ZEND_ACC_PRELOADED)
    };
    match cx.op().opcode() {
        ZEND_INIT_FCALL => cx.is_private() || function.code().is_none_or(is_loaded_with_caller),
        opcode => opcode == ZEND_INIT_FCALL_BY_NAME && cx.is_private(),
    }
}

/// The function that the current opline names, or zero. `likely` is what it names in this request.
fn cached_function(cx: &mut Values, likely: Option<Callable>) -> Option<Value> {
    let (op, slot) = (cx.op(), cx.op().result_number());
    if op.opcode() != ZEND_INIT_NS_FCALL_BY_NAME {
        let key = op.op2_literal((op.opcode() == ZEND_INIT_FCALL_BY_NAME).into())?;
        return Some(cached_by_key(cx, Helper::FindGlobalFunction, slot, key));
    }
    // The third literal is the name without its namespace.
    let key = op.op2_literal(2)?.as_str()?;
    Some(match likely.filter(|&function| function.is_builtin() && Callable::builtin(key.bytes()) == Some(function)) {
        Some(builtin) => {
            let builtin = cx.address(Symbol::Function(builtin));
            cached_fallback(cx, slot, key, builtin)
        }
        None => cached(cx, Helper::FindFunction, slot),
    })
}

/// `f(`
pub fn begin_function_call(mut cx: Checking) -> Lowered {
    let (op, no_scope) = (cx.op(), scope_word(&mut cx, None));
    let likely = cx.environment().function_called_by(op).filter(|&function| may_name_function(&cx, function));
    likely.into_iter().for_each(|function| assume_not_disabled(&mut cx, function.address()));
    if let Some(function) = likely.filter(|&function| is_bound_callee(&cx, function)) {
        return conclude_with_known(cx, function, no_scope);
    }
    let actual = cached_function(&mut cx, likely)?;
    if let Some(function) = likely.filter(|_| cx.may_exit()) {
        let is_expected = cx.points_to(actual, Symbol::Function(function));
        cx.assume(is_expected, Reason::Target);
        return conclude_with_known(cx, function, no_scope);
    }
    let is_missing = cx.is_zero(actual);
    cx.assume(!is_missing, Reason::Unresolved);
    cx.commit(|cx| begin_at(cx, None, actual, no_scope, op.extended_value()))
}

/// `is_recorded`: the current opline has met the class's objects.
pub fn instance_method(cx: &mut Checking, class: Class, name: Str, is_recorded: bool) -> Option<Callable> {
    let is_standard = class.has_standard_members() || is_recorded && !cx.site().seen().contains(Seen::OWN_METHODS);
    let method = seen_from_scope(cx, |scope| class.method(name, scope).filter(|_| is_standard))?;
    (!method.has_flag(ZEND_ACC_STATIC)).then_some(method)
}

fn begin_method(mut cx: Checking, method: Callable, object: Val) -> Lowered {
    object.ty.class.into_iter().for_each(|class| assume_not_disabled(&mut cx, class.address()));
    let arg_count = cx.op().extended_value();
    cx.commit(|cx| {
        let this = take_object(cx, object);
        begin_known(cx, method, this, arg_count);
    })
}

/// `$o->m(`, `$o->$name(`
pub fn begin_method_call(mut cx: Checking) -> Lowered {
    let (input, object) = object_operand(&mut cx)?;
    let Some(name) = cx.op().op2_literal(0) else {
        let name = computed_name(&mut cx)?;
        return look_up_method(cx, object, name);
    };
    // The second literal is the name in lowercase.
    let name = name.as_str().and_then(|_| cx.op().op2_literal(1))?.as_str()?;
    if let Some(class) = object.ty.standard_class() {
        match instance_method(&mut cx, class, name, false) {
            Some(method) if object.ty.exact || method.has_flag(ZEND_ACC_PRIVATE | ZEND_ACC_FINAL) => {
                return begin_method(cx, method, object);
            }
            None if object.ty.exact => return None,
            _ => {}
        }
    }
    let recorded = cx.recorded_classes().unwrap_or_default();
    let possible = recorded.into_iter().filter(|&class| object.ty.class.is_none_or(|bound| class.is_a(bound)));
    let methods: Vec<_> = possible.map(|class| (class, instance_method(&mut cx, class, name, true))).collect();
    let actual = cx.class_of(object);
    for (number, &(class, method)) in methods.iter().enumerate() {
        let begin = |mut cx: Checking| {
            let object = learn_class(&mut cx, input, object, class);
            begin_method(cx, method?, object)
        };
        let is_expected = cx.points_to(actual, Symbol::Class(class));
        if number + 1 == methods.len() && cx.may_exit() {
            cx.assume(is_expected, Reason::Class);
            return begin(cx);
        }
        cx.when(is_expected, begin);
    }
    look_up_method(cx, object, Name::Literal(name))
}

fn look_up_method(mut cx: Checking, object: Val, name: Name) -> Lowered {
    let (scope, arg_count) = (scope_value(&mut cx), cx.op().extended_value());
    let method = memo(&mut cx, Helper::FindMethod, object, name, scope);
    let is_unusual = cx.is_zero(method);
    cx.assume(!is_unusual, Reason::Target);
    cx.commit(|cx| {
        cx.consume(Port::Op2);
        let this = take_object(cx, object);
        begin_at(cx, None, method, this, arg_count);
    })
}

/// `Cache::get(`, `parent::__construct(`
pub fn begin_static_call(mut cx: Checking) -> Lowered {
    let op = cx.op();
    let name = match op.op2() {
        Operand::Const(_) => op.op2_literal(1)?.as_str(),
        Operand::Unused(_) => None,
        _ => return computed_name(&mut cx).and_then(|name| look_up_static_method(cx, name)),
    };
    let Some(class) = class_operand(&mut cx).filter(|class| !class.is_internal()) else {
        return cx.first_of(begin_case_search, |cx| look_up_static_method(cx, Name::Literal(name?)));
    };
    let method = match name {
        Some(name) => seen_from_scope(&mut cx, |scope| class.static_method(name, scope))?,
        None => class.constructor().filter(|it| !it.has_flag(ZEND_ACC_PRIVATE | ZEND_ACC_ABSTRACT))?,
    };
    let this = if !method.has_flag(ZEND_ACC_STATIC) {
        let scope = method_has_this(&cx)?.then(|| checked_scope(&mut cx))???;
        scope.is_a(class).then(|| cx.this_input().val)?
    } else if forwards_called_scope(&cx) {
        called_scope(&mut cx)?
    } else {
        scope_word(&mut cx, Some(class))
    };
    conclude_with_known(cx, method, this)
}

/// `self::` and `parent::` do.
fn forwards_called_scope(cx: &Context) -> bool {
    matches!(cx.op().op1(), Operand::Unused(fetch) if fetch & ZEND_FETCH_CLASS_MASK != ZEND_FETCH_CLASS_STATIC)
}

/// `static::make(`, `$class::make(`, `Cache::$name(`
fn look_up_static_method(mut cx: Checking, name: Name) -> Lowered {
    cx.speculates().then_some(())?;
    let (op, class, scope) = (cx.op(), class_value(&mut cx)?, scope_value(&mut cx));
    let this = if forwards_called_scope(&cx) { called_scope(&mut cx)? } else { cx.typed(Types::WORD, class) };
    let method = class_memo(&mut cx, Helper::FindStaticMethod, [class; 2], name, scope);
    let is_unusual = cx.is_zero(method);
    cx.speculate(!is_unusual, Reason::Target);
    let flags = cx.load(Width::Bits32, method, layout::function::FLAGS, Heap::NONE);
    let is_static = cx.compared(Relation::AnyBits, flags, ZEND_ACC_STATIC);
    // `parent::m()` and `static::m()` often mean a method of `$this`.
    if !op.op1().is_used() && method_has_this(&cx) == Some(true) {
        cx.or_slow_path(is_static);
    } else {
        cx.speculate(is_static, Reason::Target);
    }
    cx.commit(|cx| {
        op.op1().slot().into_iter().for_each(|slot| cx.forget_temp(Temp::zval(slot)));
        cx.consume(Port::Op2);
        begin_at(cx, None, method, this, op.extended_value());
    })
}

/// `Suit::from(`, where each request links its own copy of the enum
fn begin_case_search(mut cx: Checking) -> Lowered {
    let op = cx.op();
    names_case_search(&cx, op).then_some(())?;
    let method = cached_member(&mut cx, op.op1(), op.result_number(), 1)?;
    let flags = cx.load(Width::Bits32, method, layout::function::FLAGS, Heap::NONE);
    let is_static = cx.compared(Relation::AnyBits, flags, ZEND_ACC_STATIC);
    cx.assume(is_static, Reason::Target);
    let class = cached_member(&mut cx, op.op1(), op.result_number(), 0)?;
    cx.commit(|cx| {
        let called_scope = cx.typed(Types::WORD, class);
        begin_at(cx, None, method, called_scope, op.extended_value());
    })
}
