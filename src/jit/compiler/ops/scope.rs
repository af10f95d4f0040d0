//! The function that is running, its class and its `$this`.

use crate::ffi::layout::{self, closure, frame};
use crate::ffi::{Class, Found, OpArray, sys};
use crate::jit::compiler::model::{CallKind, Check, Checking, ClosureShape, Context, Hold, Place, Type, Val, Values};
use crate::jit::compiler::plan::Scope;
use crate::jit::ir::{Heap, IntOp, Relation, Symbol, Value, Width};
use crate::jit::types::Types;

pub fn proven_scope(cx: &Context) -> Option<Class> {
    if let Scope::Proven(class) = cx.current().scope { class } else { None }
}

fn likely_scope(cx: &Checking) -> Option<Option<Class>> {
    match cx.current().scope {
        Scope::Proven(class) => Some(class),
        Scope::Likely(class) => Some(class).filter(|_| cx.may_exit() || cx.is_scope_checked()),
        Scope::Unknown => None,
    }
}

/// The class, or none, that the function runs in, checking it where that is not proven.
pub fn checked_scope(cx: &mut Checking) -> Option<Option<Class>> {
    let class = likely_scope(cx)?;
    if matches!(cx.current().scope, Scope::Likely(_)) {
        cx.assume_scope(class, scope_value);
    }
    Some(class)
}

pub fn scope_value(cx: &mut Values) -> Value {
    if let Scope::Proven(class) = cx.current().scope {
        return cx.class_address(class);
    }
    if let Some(class) = cx.unallocated_closure().map(|(_, closure)| closure.scope) {
        return cx.class_address(class);
    }
    let function = function_value(cx);
    cx.load(Width::Word, function, layout::function::SCOPE, Heap::NONE)
}

/// Looks a member up from the current scope, checking the scope only if the answer depends on it.
pub fn seen_from_scope<T>(cx: &mut Checking, find: impl Fn(Option<Class>) -> Option<Found<T>>) -> Option<T> {
    let found = find(likely_scope(cx).flatten())?;
    if found.depends_on_scope {
        checked_scope(cx)?;
    }
    Some(found.member)
}

pub fn function_value(cx: &mut Values) -> Value {
    if let CallKind::Direct { known: Some(function), .. } = cx.own_call().kind {
        return cx.address(Symbol::Function(function));
    }
    match cx.closure_in_registers() {
        Some(closure) => cx.with_constant(IntOp::Add, closure, closure::FUNCTION),
        None => cx.frame_field(frame::FUNCTION),
    }
}

pub fn run_time_cache(cx: &mut Values) -> Value {
    if cx.own_call().exists {
        return cx.frame_field(frame::RUN_TIME_CACHE);
    }
    let function = cx.function().callable();
    match cx.closure_in_registers() {
        Some(closure) => {
            cx.load(Width::Word, closure, closure::FUNCTION + layout::function::RUN_TIME_CACHE, Heap::NONE)
        }
        None => cx.run_time_cache_of(function),
    }
}

/// The same, or that of an unallocated closure's declaration if the engine would share that with the closure.
pub fn shared_cache(cx: &mut Values) -> Value {
    let is_shared = |it: &ClosureShape| it.function.scope_address() == it.scope.map_or(0, Class::address);
    if cx.unallocated_closure().is_some_and(|(_, it)| is_shared(it)) { any_cache(cx) } else { run_time_cache(cx) }
}

/// Likewise, whichever would be the closure's. That will do for a name whose meaning cannot change in a request.
pub fn any_cache(cx: &mut Values) -> Value {
    let declaration = cx.unallocated_closure().map(|(_, closure)| closure.function);
    match declaration.filter(|function| function.code().is_some_and(OpArray::can_lend_cache)) {
        Some(function) => cx.run_time_cache_of(function),
        None => run_time_cache(cx),
    }
}

/// For a method, whether it has a `$this` and not just a called scope. `None` for any other function.
pub fn method_has_this(cx: &Context) -> Option<bool> {
    let function = cx.function();
    let is_in_class = function.callable().scope_address() != 0 && function.function_name().is_some();
    (is_in_class && !function.has_flag(sys::ZEND_ACC_CLOSURE)).then(|| !function.has_flag(sys::ZEND_ACC_STATIC))
}

/// `static`, as a word that may know its class.
pub fn called_scope(cx: &mut Values) -> Option<Val> {
    if !method_has_this(cx)? {
        return Some(cx.this_or_called_scope(Types::WORD));
    }
    let this = cx.this_or_called_scope(Types::OBJECT);
    let class = cx.class_of(this);
    Some(cx.typed(Type { set: Types::WORD, ..this.ty }, class))
}

/// Whether any function's frame has a `$this`.
pub fn has_this(cx: &mut Values) -> Check {
    let is_bound = cx.unallocated_closure().map(|(fresh, it)| fresh.field(it.this_index()).set() == Types::OBJECT);
    match method_has_this(cx).or(is_bound) {
        Some(has_this) => cx.always(has_this),
        None => receiver(cx).1,
    }
}

/// What any function's frame has in the place of `$this`, and whether that is an object and not a called scope.
pub fn receiver(cx: &mut Values) -> (Value, Check) {
    if let Some(has_this) = method_has_this(cx) {
        let this = cx.this_or_called_scope(if has_this { Types::OBJECT } else { Types::WORD });
        return (cx.payload(this), cx.always(has_this));
    }
    if let Some((fresh, closure)) = cx.unallocated_closure() {
        let [this, called_scope] = [closure.this_index(), closure.called_scope_index()].map(|index| fresh.field(index));
        let has_this = this.set() == Types::OBJECT;
        return (cx.payload(if has_this { this } else { called_scope }), cx.always(has_this));
    }
    if let Some(closure) = cx.closure_in_registers() {
        let this = Place { base: closure, offset: closure::THIS, heap: Heap::NONE };
        let this = cx.load_zval(this, Types::OBJECT | Types::UNDEF, Hold::Lasting);
        let (has_this, object) = (cx.has_type(this, Types::OBJECT), cx.payload(this));
        let class = cx.load(Width::Word, closure, closure::CALLED_SCOPE, Heap::NONE);
        return (cx.select(has_this, object, class), has_this);
    }
    if !cx.own_call().exists {
        return (cx.int(0), cx.always(false));
    }
    let base = cx.frame_pointer();
    let info = cx.load(Width::Bits32, base, frame::INFO, Heap::VOLATILE);
    (cx.frame_field(frame::THIS), cx.compared(Relation::HasType, info, sys::IS_OBJECT))
}
