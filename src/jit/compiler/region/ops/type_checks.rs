//! Testing types and classes, and the declared types of parameters, results and properties.

use crate::ffi::sys::*;
use crate::ffi::{Class, DeclaredType, Operand, Str, engine, layout};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::{Check, check};
use crate::jit::compiler::region::names::is_named;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::state::{Key, Part, Temp};
use crate::jit::compiler::region::value::{Hold, Lender, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Helper, IntOp, Op, Reason, Relation, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The classes that satisfy a type, with `self` spelled out. `parent` is left to the engine.
fn class_names(declared: DeclaredType, scope: Option<Class>) -> Vec<Str<'static>> {
    let spelled_out = |name: Str<'static>| {
        if is_named(name, b"self") { scope.map(Class::name) } else { (!is_named(name, b"parent")).then_some(name) }
    };
    let callable = (declared.mask() & MAY_BE_CALLABLE != 0).then(|| Class::closure().name());
    declared.class_names().into_iter().filter_map(spelled_out).chain(callable).collect()
}

/// Whether any value of this type satisfies the declared one as it is.
pub fn is_satisfied(
    ty: crate::jit::compiler::region::value::Type,
    declared: Option<DeclaredType>,
    scope: Option<Class>,
) -> bool {
    let Some(declared) = declared else { return ty.set.within(Types::ANY) };
    let is_instance =
        || ty.class.is_some_and(|class| class_names(declared, scope).into_iter().any(|name| class.is_a_named(name)));
    let rest = ty.set - (Types::of_mask(declared.mask()) & Types::ANY);
    rest.is_empty() || rest == Types::OBJECT && is_instance()
}

impl Builder<'_> {
    pub fn type_check(&mut self) -> Lowered {
        let (types, input) = (Types::of_mask(self.op().extended_value()), self.input(Port::Op1));
        // Whether a resource is still open takes more than its type.
        let val = self.demand(input, if types == Types::RESOURCE { Types::ANY - types } else { Types::ANY })?;
        let has_type = self.has_type(val, types);
        if !self.op().branches_for_next() {
            return self.conclude_with_check(has_type);
        }
        self.either(has_type, &|builder, has_type| {
            builder.learn(Input { val, ..input }, if has_type { types } else { Types::ANY - types });
            let result = builder.always(has_type);
            builder.conclude_with_check(result)
        })
    }

    /// Checks the object's class, where the opline has only ever met one and that would settle the question.
    fn speculate_on_class(&mut self, input: Input, object: Val, settles: impl Fn(&Self, Class) -> bool) -> Val {
        match self.recorded_classes().as_deref() {
            Some(&[class]) if !object.ty.exact && self.may_exit() && settles(self, class) => {
                self.require_class(input, object, class)
            }
            _ => object,
        }
    }

    fn known_instance(&self, class: Class, is_exact: bool, name: Str) -> Option<bool> {
        if class.is_a_named(name) {
            return Some(true);
        }
        self.class_bound_to(name).filter(|_| is_exact).map(|other| class.is_a(other))
    }

    fn is_instance(&mut self, object: Val, names: &[Str]) -> Check {
        let known: Vec<_> =
            names.iter().map(|&name| self.known_instance(object.ty.class?, object.ty.exact, name)).collect();
        let mut any = self.int(known.contains(&Some(true)));
        for (&name, _) in names.iter().zip(&known).filter(|it| it.1.is_none() && !known.contains(&Some(true))) {
            // What is no class now could only become an object's by `class_alias()`, which adds to the table.
            let context = if engine::find_class(name).is_some() {
                self.int(0)
            } else {
                let globals = self.globals();
                let classes = self.load(Width::Word, globals, layout::globals::CLASSES, Heap::NONE);
                self.load(Width::Bits32, classes, layout::array::USED, Heap::TABLES)
            };
            let name = self.address(name.as_ptr().addr());
            let is_instance = self.memo(Helper::IsInstance, object, name, context);
            any = self.emit(Op::Int(IntOp::Or), &[any, is_instance]);
        }
        self.is_set(any)
    }

    pub fn instance_of(&mut self) -> Lowered {
        let name = match self.op().op2() {
            // The lowercase spelling is the cheaper to look up.
            Operand::Const(_) => self.op().op2_literal(1)?.as_str()?,
            Operand::Unused(fetch) if fetch & ZEND_FETCH_CLASS_MASK == ZEND_FETCH_CLASS_SELF => self.scope()??.name(),
            _ => return None,
        };
        let input = self.input(Port::Op1);
        self.split(input, &[Types::OBJECT, Types::ANY - Types::OBJECT], &|builder, val| {
            let is_instance = if val.set() == Types::OBJECT {
                let object = builder.speculate_on_class(input, val, |builder, class| {
                    builder.known_instance(class, true, name).is_some()
                });
                builder.is_instance(object, &[name])
            } else {
                builder.always(false)
            };
            builder.conclude_with_check(is_instance)
        })
    }

    /// Lowers the rest of the opline with the value as the type takes it, and whether that is another value.
    /// `records_class` says that the opline's profile has this value's classes.
    pub fn satisfy(
        &mut self,
        input: Input,
        declared: Option<DeclaredType>,
        scope: Option<Class>,
        records_class: bool,
        lower: &dyn Fn(&mut Self, Val, bool) -> Lowered,
    ) -> Lowered {
        let val = self.current(input);
        let Some(declared) = declared.filter(|_| !is_satisfied(val.ty, declared, scope)) else {
            let val = if val.set().within(Types::ANY) && records_class { val } else { self.demand(input, Types::ANY)? };
            return lower(self, val, false);
        };
        let (names, plain) = (class_names(declared, scope), Types::of_mask(declared.mask()) & Types::ANY);
        let is_static = declared.mask() & MAY_BE_STATIC != 0;
        let only_if = |holds: bool, types: Types| if holds && !plain.contains(types) { types } else { Types::empty() };
        let kinds = [
            plain,
            only_if(!names.is_empty() || is_static, Types::OBJECT),
            only_if(plain.contains(Types::FLOAT), Types::INT),
        ];
        self.split(input, &kinds, &|builder, val| match val.set() {
            set if set.within(plain) => lower(builder, val, false),
            Types::INT => {
                let converted = builder.as_float(val);
                let converted = builder.typed(Types::FLOAT, converted);
                lower(builder, converted, true)
            }
            _ if is_static && val.hold == Hold::Lent(builder.state.depth(), Lender::This) => lower(builder, val, false),
            _ if names.is_empty() => {
                let called = builder.called_scope()?;
                let is_called_class = check(Relation::Equal, builder.class_of(val), builder.payload(called));
                builder.require(is_called_class, Reason::Class);
                lower(builder, val, false)
            }
            _ => {
                let settles =
                    |_: &Self, class: Class| records_class && names.iter().any(|&name| class.is_a_named(name));
                let object = if is_satisfied(val.ty, Some(declared), scope) {
                    val
                } else {
                    builder.speculate_on_class(input, val, settles)
                };
                let is_instance = builder.is_instance(object, &names);
                builder.expect(is_instance, Reason::Class);
                lower(builder, object, false)
            }
        })
    }

    /// The class that `self` means in a type of the current function, where it says `self`.
    fn scope_for(&mut self, declared: Option<DeclaredType>) -> Option<Class> {
        declared?.class_names().into_iter().any(|name| is_named(name, b"self")).then(|| self.scope())??
    }

    pub fn receive(&mut self) -> Lowered {
        let (op, callable) = (self.op(), self.unit().function.callable());
        let index = op.op1_number() - 1;
        let (home, declared) = (self.here(Key::Variable(index)), callable.parameter_type(index));
        let val = self.peek(home);
        let is_missing = self.has_type(val, Types::UNDEF);
        let argument = Input { home: Some(home), ..val.into() };
        let check_passed = |builder: &mut Self| {
            let val = builder.learn(argument, Types::all() - Types::UNDEF);
            if declared.is_none() {
                return Some(());
            }
            // A typed reference may only be checked, never converted.
            let (input, referent) = builder.examine(val, Some(home), Port::Op1);
            let scope = builder.scope_for(declared);
            builder.satisfy(input, declared, scope, true, &|builder, val, is_converted| {
                if is_converted {
                    referent.is_none().then(|| builder.set_variable(index, val))?;
                } else if referent.is_none() && val.ty.class.is_none() {
                    let known = builder.declared(declared, builder.proven_scope());
                    let ty = builder.state.get_mut(home).ty_mut();
                    (ty.class, ty.exact) = (known.class, known.exact);
                }
                Some(())
            })
        };
        let Operand::Const(default) = op.op2() else {
            (self.decided(is_missing) != Some(true)).then(|| self.expect(!is_missing, Reason::Value))?;
            return check_passed(self);
        };
        self.either(!is_missing, &|builder, is_passed| {
            if is_passed {
                return check_passed(builder);
            }
            builder.learn(argument, Types::UNDEF);
            if default.type_code() != IS_CONSTANT_AST {
                let default = builder.constant(default);
                builder.set_variable(index, default);
                return Some(());
            }
            // The handler keeps the expression's value if that is not counted, and checks its type each time.
            let place = Place { base: builder.run_time_cache(), offset: default.extra() as i32, heap: Heap::TABLES };
            let val = builder.load_zval(place, (Types::ANY | Types::UNDEF).into(), Hold::Lasting);
            let plain = declared.map_or(Types::ANY, |declared| Types::of_mask(declared.mask()) & Types::ANY);
            let fits = builder.has_type(val, plain);
            builder.or_slow_path(fits);
            let val = builder.narrow(val, plain);
            builder.set_variable(index, val);
            Some(())
        })
    }

    pub fn verify_return_type(&mut self) -> Lowered {
        let (op, function) = (self.op(), self.unit().function);
        (op.op1().is_used() && !function.has_flag(ZEND_ACC_RETURN_REFERENCE)).then_some(())?;
        let (input, declared) = (self.input(Port::Op1), function.callable().return_type());
        let scope = self.scope_for(declared);
        self.satisfy(input, declared, scope, true, &|builder, val, is_converted| {
            let plain = declared.map_or(Types::ANY, |declared| Types::of_mask(declared.mask()));
            let keeps_reference = !engine::RETURN_CHECK_ALWAYS_UNWRAPS && !is_converted && val.set().intersects(plain);
            match op.op1() {
                Operand::Const(_) => builder.set_result(val),
                _ if input.home.is_none() && keeps_reference => val.set().within(plain).then_some(())?,
                // The operand lets go of its reference, and keeps a copy of the value.
                operand if input.home.is_none() => {
                    let copy = builder.own(val);
                    if let Operand::Cv(slot) = operand {
                        builder.set_variable(slot.0, copy);
                    } else {
                        builder.consume(Port::Op1);
                        builder.set_temp(Temp(operand.slot()?, Part::Zval), copy);
                    }
                }
                _ if !is_converted => {}
                Operand::Cv(slot) => builder.set_variable(slot.0, val),
                operand => builder.set_temp(Temp(operand.slot()?, Part::Zval), val),
            }
            Some(())
        })
    }
}
