//! Beginning a call: finding its function, and making the object that a constructor is for.

use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, OpArray, Operand, Str, engine};
use crate::jit::compiler::region::fresh::MAX_FIELDS;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::state::{Call, CallKind, Shape};
use crate::jit::compiler::region::value::{Hold, Lender, Local, Type, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Helper, Reason, Relation, Value};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;

impl Builder<'_> {
    fn begin(&mut self, kind: CallKind, callee: Val, this: Val, arg_count: u32) -> Lowered {
        let (callee, this) = (Local::Dirty(callee), Local::Dirty(self.refreshed(this)));
        self.state.frame_mut().calls.push(Call { kind, callee, this, arg_count, args: Vec::new(), exists: false });
        Some(())
    }

    /// `this` is an object, or a called scope.
    fn begin_at(&mut self, known: Option<Callable>, address: Value, this: Val, arg_count: u32) -> Lowered {
        let info = match this.set() {
            Types::WORD => 0,
            // The current frame keeps its own `$this` alive.
            _ if this.hold == Hold::Lent(self.state.depth(), Lender::This) => ZEND_CALL_HAS_THIS,
            _ => ZEND_CALL_HAS_THIS | ZEND_CALL_RELEASE_THIS,
        };
        let callee = self.typed(Types::WORD, address);
        self.begin(CallKind::Direct { known, info }, callee, this, arg_count)
    }

    pub fn begin_known(&mut self, function: Callable, this: Val, arg_count: u32) -> Lowered {
        let address = self.address(function.address());
        self.begin_at(Some(function), address, this, arg_count)
    }

    fn scope_word(&mut self, class: Option<Class>) -> Val {
        let address = self.address(class.map_or(0, Class::address));
        self.typed(class.map_or(Types::WORD.into(), |class| Type::exactly(Types::WORD, class)), address)
    }

    /// Whether the name that the current opline calls means this function wherever the code runs.
    fn is_bound_callee(&self, function: Callable) -> bool {
        // Any other function stands in for a builtin that this pool has disabled.
        let is_loaded_with_caller = |code: OpArray| {
            code.filename().as_ptr() == self.unit().function.filename().as_ptr() || code.has_flag(ZEND_ACC_PRELOADED)
        };
        match self.op().opcode() {
            ZEND_INIT_FCALL => self.is_private() || function.code().is_none_or(is_loaded_with_caller),
            opcode => opcode == ZEND_INIT_FCALL_BY_NAME && self.is_private(),
        }
    }

    pub fn begin_function_call(&mut self) -> Lowered {
        let (op, no_scope) = (self.op(), self.scope_word(None));
        let likely = engine::function_named_by(op).filter(|&function| self.may_name_function(function));
        likely.into_iter().for_each(|function| self.expect_unchanged(function.address()));
        if let Some(function) = likely.filter(|&function| self.is_bound_callee(function)) {
            return self.begin_known(function, no_scope, op.extended_value());
        }
        let actual = self.cached(Helper::FindFunction, op.result_number());
        if let Some(function) = likely.filter(|_| self.may_exit()) {
            let is_expected = self.compared(Relation::Equal, actual, function.address() as i64);
            self.expect(is_expected, Reason::Target);
            return self.begin_known(function, no_scope, op.extended_value());
        }
        let is_missing = self.is_zero(actual);
        self.expect(!is_missing, Reason::Unresolved);
        self.begin_at(None, actual, no_scope, op.extended_value())
    }

    /// Uses up op1, which holds the object.
    pub fn take_object(&mut self, object: Val) -> Val {
        if self.op().op1().is_used() { Val { ty: object.ty, ..self.take(Port::Op1, object) } } else { object }
    }

    /// `is_recorded`: the current opline has met the class's objects.
    fn instance_method(&mut self, class: Class, name: Str, is_recorded: bool) -> Option<Callable> {
        let is_standard =
            class.has_standard_members() || is_recorded && !self.site().seen().contains(Seen::OWN_METHODS);
        let method = self.seen_from_scope(|scope| class.method(name, scope).filter(|_| is_standard))?;
        (!method.has_flag(ZEND_ACC_STATIC)).then_some(method)
    }

    fn begin_method(&mut self, method: Callable, object: Val) -> Lowered {
        object.ty.class.into_iter().for_each(|class| self.expect_unchanged(class.address()));
        let this = self.take_object(object);
        self.begin_known(method, this, self.op().extended_value())
    }

    pub fn begin_method_call(&mut self) -> Lowered {
        let (input, object) = self.object_operand()?;
        let Some(name) = self.op().op2_literal(0) else {
            let name = self.interned_name()?;
            return self.look_up_method(object, name);
        };
        let name = name.as_str().and_then(|_| self.op().op2_literal(1))?.as_str()?;
        if let Some(class) = object.ty.standard_class() {
            match self.instance_method(class, name, false) {
                Some(method) if object.ty.exact || method.has_flag(ZEND_ACC_PRIVATE | ZEND_ACC_FINAL) => {
                    return self.begin_method(method, object);
                }
                None if object.ty.exact => return None,
                _ => {}
            }
        }
        let recorded = self.recorded_classes().unwrap_or_default();
        let possible = recorded.into_iter().filter(|&class| object.ty.class.is_none_or(|bound| class.is_a(bound)));
        let methods: Vec<_> = possible.map(|class| (class, self.instance_method(class, name, true))).collect();
        let actual = self.class_of(object);
        for (number, &(class, method)) in methods.iter().enumerate() {
            let begin = |builder: &mut Self| {
                let object = builder.learn_class(input, object, class);
                builder.begin_method(method?, object)
            };
            let is_expected = self.compared(Relation::Equal, actual, class.address() as i64);
            if number + 1 == methods.len() && self.may_exit() {
                self.expect(is_expected, Reason::Class);
                return begin(self);
            }
            let others = self.fork(is_expected, false);
            self.arm(begin);
            self.resume(others);
        }
        let name = self.address(name.as_ptr().addr());
        self.look_up_method(object, name)
    }

    fn look_up_method(&mut self, object: Val, name: Value) -> Lowered {
        let scope = self.scope_value();
        let method = self.memo(Helper::FindMethod, object, name, scope);
        let is_unusual = self.is_zero(method);
        self.expect(!is_unusual, Reason::Target);
        self.consume(Port::Op2);
        let this = self.take_object(object);
        self.begin_at(None, method, this, self.op().extended_value())
    }

    pub fn begin_static_call(&mut self) -> Lowered {
        let op = self.op();
        let name = match op.op2() {
            Operand::Const(_) => op.op2_literal(1)?.as_str(),
            Operand::Unused(_) => None,
            _ => return None,
        };
        let class = self.class_operand().filter(|class| !class.is_internal())?;
        let method = match name {
            Some(name) => self.seen_from_scope(|scope| class.static_method(name, scope))?,
            None => class.constructor().filter(|it| !it.has_flag(ZEND_ACC_PRIVATE | ZEND_ACC_ABSTRACT))?,
        };
        let this = if !method.has_flag(ZEND_ACC_STATIC) {
            let scope = self.is_method()?.then(|| self.scope())???;
            scope.is_a(class).then(|| self.this())?
        } else if matches!(op.op1(), Operand::Unused(fetch) if fetch & ZEND_FETCH_CLASS_MASK != ZEND_FETCH_CLASS_STATIC)
        {
            self.called_scope()?
        } else {
            self.scope_word(Some(class))
        };
        self.begin_known(method, this, op.extended_value())
    }

    pub fn begin_closure_call(&mut self) -> Lowered {
        let input: Input = self.input(Port::Op2);
        let mut closure = self.demand(input, Types::OBJECT)?;
        if closure.ty.exact_class() != Some(Class::closure()) {
            closure.ty.exact_class().is_none().then_some(())?;
            closure = self.require_class(input, closure, Class::closure());
        }
        let (closure, no_scope) = (Val { ty: closure.ty, ..self.take(Port::Op2, closure) }, self.scope_word(None));
        self.begin(CallKind::Closure { known: None }, closure, no_scope, self.op().extended_value())
    }

    fn instantiate(&mut self, class: Class) -> Val {
        let ty = Type::exactly(Types::OBJECT, class);
        let can_wait = !class.has_destructor() && !class.has_flag(ZEND_ACC_USE_GUARDS);
        if let Some(defaults) = class.default_properties().filter(|defaults| can_wait && defaults.len() <= MAX_FIELDS) {
            let fields = defaults.map(|default| Local::Dirty(self.constant(default))).collect();
            return self.new_fresh(ty, Shape::Object(class), fields);
        }
        let address = self.address(class.address());
        let object = self.allocating(Helper::NewObject, &[address]);
        let is_refused = self.is_zero(object);
        self.require(!is_refused, Reason::Unresolved);
        self.typed(ty, object)
    }

    pub fn new_object(&mut self) -> Lowered {
        let (arg_count, next) = (self.op().extended_value(), self.unit().index + 1);
        let class = self.class_operand().filter(|class| class.is_instantiable())?;
        match class.constructor() {
            Some(constructor) => {
                (constructor.has_flag(ZEND_ACC_PUBLIC) || self.scope()? == constructor.scope()).then_some(())?
            }
            None => (arg_count == 0 && self.unit().function.op(next).opcode() == ZEND_DO_FCALL).then_some(())?,
        }
        self.expect_unchanged(class.address());
        let object = self.instantiate(class);
        self.set_result(object);
        let Some(constructor) = class.constructor() else {
            self.goto(next + 1);
            return Some(());
        };
        let this = self.own(object.held(Hold::Heap));
        self.begin_known(constructor, this, arg_count)
    }
}
