//! Classes, scopes and `$this`: what the code may take for granted of them, and what it must check.

use super::Builder;
use super::state::{CallKind, Key};
use super::value::{Hold, Lender, Type, Val, admitted_by};
use crate::ffi::layout::{self, closure, frame};
use crate::ffi::{Callable, Class, DeclaredType, Found, OpArray, Operand, Str, census, engine, sys};
use crate::jit::ir::{Heap, Helper, IntOp, Op, Reason, Relation, Value, Width};
use crate::jit::profile::{Port, Record, Seen};
use crate::jit::types::Types;
use crate::jit::{Residence, runtime::late_classes};
use std::sync::atomic::Ordering::Relaxed;

/// The class that a unit's function runs in.
#[derive(Clone, Copy)]
pub enum Scope {
    Proven(Option<Class>),
    /// Its oplines could run in another too.
    Likely(Option<Class>),
    Unknown,
}

impl Scope {
    pub fn of_root(function: OpArray, record: &Record) -> Self {
        let (callable, is_private) = (function.callable(), record.residence() == Residence::Private);
        let is_copied =
            function.has_flag(sys::ZEND_ACC_CLOSURE | sys::ZEND_ACC_TRAIT_CLONE) || function.function_name().is_none();
        let unless_it_varies =
            |class| if record.scope_varies.load(Relaxed) { Self::Unknown } else { Self::Likely(class) };
        match callable.scope() {
            None if callable.scope_address() != 0 => Self::Unknown,
            Some(class) if class.has_flag(sys::ZEND_ACC_TRAIT) || !is_private && !class.is_shared() => Self::Unknown,
            class if is_copied => unless_it_varies(class),
            Some(class) if !is_private && !class.stands_alone() => unless_it_varies(Some(class)),
            class => Self::Proven(class),
        }
    }

    pub fn of_closure(record: &Record) -> Self {
        record.usual_scope().map_or(Self::Unknown, Self::Likely)
    }
}

impl Builder<'_> {
    pub fn is_private(&self) -> bool {
        self.plan.record.residence() == Residence::Private
    }

    pub fn may_name_class(&self, class: Class) -> bool {
        self.is_private() || class.is_shared()
    }

    pub fn may_name_function(&self, function: Callable) -> bool {
        self.is_private() || function.is_shared() || function.scope().is_some_and(Class::is_shared)
    }

    /// Checks that the process which runs shared code has not disabled the builtin or internal class at this address.
    pub fn expect_unchanged(&mut self, address: usize) {
        if let Some(flag) = census::change_flag(address).filter(|_| !self.is_private()) {
            let flag = self.address(flag.as_ptr().addr());
            let is_changed = self.load(Width::Byte, flag, 0, Heap::NONE);
            let is_unchanged = self.is_zero(is_changed);
            self.expect(is_unchanged, Reason::Target);
        }
    }

    pub fn proven_scope(&self) -> Option<Class> {
        if let Scope::Proven(class) = self.unit().scope { class } else { None }
    }

    fn likely_scope(&self) -> Option<Option<Class>> {
        match self.unit().scope {
            Scope::Proven(class) => Some(class),
            Scope::Likely(class) => Some(class).filter(|_| self.may_exit() || self.state.frame().scope_is_checked),
            Scope::Unknown => None,
        }
    }

    /// The class, or none, that the function runs in, checking it where that is not proven.
    pub fn scope(&mut self) -> Option<Option<Class>> {
        let class = self.likely_scope()?;
        if matches!(self.unit().scope, Scope::Likely(_)) && !self.state.frame().scope_is_checked {
            let actual = self.scope_value();
            let is_expected = self.compared(Relation::Equal, actual, class.map_or(0, Class::address) as i64);
            self.expect(is_expected, Reason::Scope);
            self.state.frame_mut().scope_is_checked = true;
        }
        Some(class)
    }

    pub fn scope_value(&mut self) -> Value {
        if let Scope::Proven(class) = self.unit().scope {
            return self.address(class.map_or(0, Class::address));
        }
        let function = self.function_value();
        self.load(Width::Word, function, layout::function::SCOPE, Heap::NONE)
    }

    /// Looks a member up from the current scope, checking the scope only if the answer depends on it.
    pub fn seen_from_scope<T>(&mut self, find: impl Fn(Option<Class>) -> Option<Found<T>>) -> Option<T> {
        let found = find(self.likely_scope().flatten())?;
        if found.depends_on_scope {
            self.scope()?;
        }
        Some(found.member)
    }

    /// The closure that an inlined frame runs, while the frame does not exist.
    fn closure_in_registers(&mut self) -> Option<Value> {
        let header = &self.state.frame().header;
        let closure = header.callee.dirty().filter(|_| matches!(header.kind, CallKind::Closure { .. }))?;
        Some(self.payload(closure))
    }

    pub fn function_value(&mut self) -> Value {
        if let CallKind::Direct { known: Some(function), .. } = self.state.frame().header.kind {
            return self.address(function.address());
        }
        match self.closure_in_registers() {
            Some(closure) => self.compute(IntOp::Add, closure, closure::FUNCTION),
            None => self.frame_field(frame::FUNCTION),
        }
    }

    pub fn run_time_cache(&mut self) -> Value {
        if self.state.frame().header.exists {
            return self.frame_field(frame::RUN_TIME_CACHE);
        }
        match self.closure_in_registers() {
            Some(closure) => {
                self.load(Width::Word, closure, closure::FUNCTION + layout::function::RUN_TIME_CACHE, Heap::NONE)
            }
            None => self.run_time_cache_of(self.unit().function.callable()),
        }
    }

    /// Whether the function has an object or a called scope for certain, and which.
    pub fn is_method(&self) -> Option<bool> {
        let function = self.unit().function;
        let is_in_class = function.callable().scope_address() != 0 && function.function_name().is_some();
        (is_in_class && !function.has_flag(sys::ZEND_ACC_CLOSURE)).then(|| !function.has_flag(sys::ZEND_ACC_STATIC))
    }

    /// For oplines that only compile where there is a `$this`.
    pub fn this(&mut self) -> Val {
        let (local, loan) = (self.state.frame().header.this, Hold::Lent(self.state.depth(), Lender::This));
        let payload = match (self.closure_in_registers(), local.dirty()) {
            (Some(closure), _) => self.load(Width::Word, closure, closure::THIS, Heap::NONE),
            (None, Some(val)) => return val.held(loan),
            (None, None) => self.frame_field(frame::THIS),
        };
        self.typed(Type { set: Types::OBJECT, ..local.ty() }, payload).held(loan)
    }

    /// Where `learn` keeps what it finds out about `$this`.
    pub fn this_home(&self) -> Option<super::state::Position> {
        (!matches!(self.state.frame().header.kind, CallKind::Closure { .. })).then(|| self.here(Key::This(None)))
    }

    /// `static`, as a word that may know its class.
    pub fn called_scope(&mut self) -> Option<Val> {
        if self.is_method()? {
            let this = self.this();
            let class = self.class_of(this);
            return Some(self.typed(Type { set: Types::WORD, ..this.ty }, class));
        }
        let local = self.state.frame().header.this;
        Some(local.dirty().unwrap_or_else(|| {
            let class = self.frame_field(frame::THIS);
            self.typed(Type { set: Types::WORD, ..local.ty() }, class)
        }))
    }

    /// Whether the class's name means that class wherever this code runs.
    fn is_bound_for_good(&self, class: Class) -> bool {
        let is_loaded_with_caller = || {
            class.stands_alone()
                && class.is_declared_by(self.unit().function.filename())
                && !late_classes::has(class.name())
        };
        self.is_private() || class.is_shared() && (class.is_internal() || is_loaded_with_caller())
    }

    pub fn class_bound_to(&self, name: Str) -> Option<Class> {
        engine::find_class(name).filter(|&class| is_named(name, class.name().bytes()) && self.is_bound_for_good(class))
    }

    /// What a declared type says of a value. `scope` is what `self` means in it.
    pub fn declared(&self, declared: Option<DeclaredType>, scope: Option<Class>) -> Type {
        let mut ty = Type::from(admitted_by(declared));
        let admits_other_objects =
            |it: DeclaredType| it.mask() & (sys::MAY_BE_OBJECT | sys::MAY_BE_CALLABLE | sys::MAY_BE_STATIC) != 0;
        if let Some(name) = declared.filter(|&it| !admits_other_objects(it)).and_then(DeclaredType::only_class_name) {
            let names_scope = |scope: &Class| is_named(name, b"self") || is_named(name, scope.name().bytes());
            ty.class = scope.filter(names_scope).or_else(|| self.class_bound_to(name));
            ty.exact = ty.class.is_some_and(|class| class.has_flag(sys::ZEND_ACC_FINAL));
        }
        ty
    }

    /// The class that the current opline's op1 names, checking it where that is not proven.
    pub fn class_operand(&mut self) -> Option<Class> {
        let op = self.op();
        match op.op1() {
            Operand::Const(name) => {
                let class = engine::class_named_by(name).filter(|&class| self.may_name_class(class))?;
                if name.as_str().and_then(|name| self.class_bound_to(name)).is_none() {
                    self.may_exit().then_some(())?;
                    let actual = self.cached(Helper::FindClass, op.class_slot());
                    let is_expected = self.compared(Relation::Equal, actual, class.address() as i64);
                    self.expect(is_expected, Reason::Target);
                }
                Some(class)
            }
            Operand::Unused(fetch) => match fetch & sys::ZEND_FETCH_CLASS_MASK {
                sys::ZEND_FETCH_CLASS_SELF => self.scope()?,
                sys::ZEND_FETCH_CLASS_PARENT => self.scope()??.parent(),
                _ => self.late_bound_class(),
            },
            _ => None,
        }
    }

    fn late_bound_class(&mut self) -> Option<Class> {
        let called = self.called_scope()?;
        if let Some(class) =
            called.ty.exact_class().or(self.proven_scope().filter(|class| class.has_flag(sys::ZEND_ACC_FINAL)))
        {
            return Some(class);
        }
        let [class] = self.recorded_classes()?[..] else { return None };
        let actual = self.payload(called);
        let is_expected = self.compared(Relation::Equal, actual, class.address() as i64);
        self.require(is_expected, Reason::Class);
        Some(class)
    }

    /// All the classes that the current opline has met, if the profile has them all.
    pub fn recorded_classes(&self) -> Option<Vec<Class>> {
        let is_complete = self.speculates() && !self.site().seen().contains(Seen::OTHER_TARGET);
        is_complete.then(|| self.site().classes(self.op())).filter(|classes| !classes.is_empty())
    }

    /// A slot of the run-time cache, which the helper fills for the current opline if it can.
    pub fn cached(&mut self, helper: Helper, slot: u32) -> Value {
        let args = [self.run_time_cache(), self.address(self.op().address())];
        self.emit(Op::Cached(helper, slot as i32), &args)
    }

    /// `name` lasts as long as the request. The answer also depends on `context`.
    pub fn memo(&mut self, helper: Helper, object: Val, name: Value, context: Value) -> Value {
        let args = [self.class_of(object), self.compute(IntOp::Or, name, helper.memo_tag() as i64), context];
        if helper == Helper::FindMethod {
            let object = self.payload(object);
            return self.emit(Op::Memo(helper), &[args[0], args[1], args[2], object]);
        }
        self.emit(Op::Memo(helper), &args)
    }

    /// Op2 as a member's name, where the engine has one copy of it for the whole request.
    pub fn interned_name(&mut self) -> Option<Value> {
        let name = self.read(Port::Op2, Types::STRING)?;
        let tag = self.tag(name);
        let is_interned = self.compared(Relation::Equal, tag, sys::IS_STRING);
        self.require(is_interned, Reason::Value);
        Some(self.payload(name))
    }
}

pub fn is_named(name: Str, other: &[u8]) -> bool {
    name.bytes().eq_ignore_ascii_case(other)
}
