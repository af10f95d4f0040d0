//! Declared properties of objects with the standard handlers.

use crate::ffi::sys::*;
use crate::ffi::{Class, Operand, Property, Str, layout};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::value::{Hold, Val, admitted_by};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::property_answer;
use crate::jit::ir::{Heap, Helper, IntOp, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// How a property was found.
#[derive(Clone, Copy)]
enum Member {
    Known(Property),
    /// At run time, by `Helper::FindProperty`.
    Answer(Value),
}

#[derive(Clone, Copy)]
struct Access {
    object: Val,
    member: Member,
}

impl Access {
    /// Only a hint: `ArrayObject` writes to an object's properties without looking at their types.
    fn declared_types(self) -> Types {
        let Member::Known(property) = self.member else { return Types::all() };
        admitted_by(property.declared_type()) | Types::UNDEF
    }
}

impl Builder<'_> {
    /// Op1 as an object. For a write it may be the result of a fetch for writing.
    pub fn object_operand(&mut self) -> Option<(Input, Val)> {
        let input = match self.op().op1() {
            Operand::Unused(_) => {
                let mut this = self.this();
                if let (None, Some(true)) = (this.ty.class, self.is_method()) {
                    this.ty.class = self.scope().flatten();
                    this.ty.exact = this.ty.class.is_some_and(|class| class.has_flag(ZEND_ACC_FINAL));
                }
                return Some((Input { home: self.this_home(), ..this.into() }, this));
            }
            operand @ Operand::Var(_) if self.state.get(self.home_of(operand)?).ty().set == Types::INDIRECT => {
                self.target(Port::Op1)?.1
            }
            _ => self.input(Port::Op1),
        };
        let object = self.demand(input, Types::OBJECT)?;
        Some((input, object))
    }

    fn resolve(&mut self, class: Class, name: Str) -> Option<Property> {
        let property =
            self.seen_from_scope(|scope| class.property(name, scope).filter(|_| class.has_standard_members()))?;
        self.expect_unchanged(class.address());
        Some(property)
    }

    /// The property, if it is the same for every class that the object may be of.
    fn resolve_for_descendants(&mut self, object: Val, name: Str) -> Option<Property> {
        let class = object.ty.standard_class()?;
        let property = self.resolve(class, name)?;
        // A descendant that declares a protected property again hides it from its cousins.
        let may_be_hidden = !object.ty.exact && property.has_flag(ZEND_ACC_PROTECTED);
        (!may_be_hidden || class.is_a(self.scope()??)).then_some(property)
    }

    /// Whether the access goes to the property's slot, hooks or not.
    fn is_direct(&self, property: Property) -> bool {
        let is_own_hook = matches!(self.op().op1(), Operand::Unused(_)) && self.unit().function.is_hook_of(property);
        !property.has_hooks() || is_own_hook
    }

    fn property_access(&mut self) -> Option<Access> {
        let (input, mut object) = self.object_operand()?;
        let Some(name) = self.op().op2_literal(0) else {
            let name = self.interned_name()?;
            return self.look_up_property(object, name);
        };
        let name = name.as_str()?;
        let recorded = self.recorded_classes().filter(|_| !object.ty.exact);
        // Descendants keep a property where it is, but may give it hooks.
        if let Some(property) = self.resolve_for_descendants(object, name) {
            let may_gain_hooks = layout::HOOKED_PROPERTY_COUNT
                .filter(|_| !object.ty.exact && !property.has_flag(ZEND_ACC_PRIVATE | ZEND_ACC_FINAL));
            match may_gain_hooks {
                None => return Some(Access { object, member: Member::Known(property) }),
                Some(offset) if !property.has_hooks() && recorded.as_ref().is_none_or(|classes| classes.len() > 1) => {
                    let class = self.class_of(object);
                    let hooked = self.load(Width::Bits32, class, offset, Heap::NONE);
                    let has_none = self.is_zero(hooked);
                    self.expect(has_none, Reason::Class);
                    return Some(Access { object, member: Member::Known(property) });
                }
                Some(_) => {}
            }
        }
        if let Some(&[class]) = recorded.as_deref().filter(|_| self.may_exit()) {
            let property = self.resolve(class, name)?;
            object = self.require_class(input, object, class);
            return Some(Access { object, member: Member::Known(property) });
        }
        let name = self.address(name.as_ptr().addr());
        self.look_up_property(object, name)
    }

    fn look_up_property(&mut self, object: Val, name: Value) -> Option<Access> {
        (!self.speculates() || self.observed(Port::Found).is_some()).then_some(())?;
        let scope = self.scope_value();
        let answer = self.memo(Helper::FindProperty, object, name, scope);
        let is_unknown = self.is_zero(answer);
        self.require(!is_unknown, Reason::Property);
        Some(Access { object, member: Member::Answer(answer) })
    }

    fn direct_access(&mut self) -> Option<Access> {
        self.property_access()
            .filter(|access| !matches!(access.member, Member::Known(property) if !self.is_direct(property)))
    }

    fn property_place(&mut self, access: Access) -> Place {
        let object = self.payload(access.object);
        match access.member {
            Member::Known(property) => {
                Place { base: object, offset: property.offset(), heap: Heap::property(property.index()) }
            }
            Member::Answer(answer) => {
                let offset = self.compute(IntOp::And, answer, property_answer::OFFSET_MASK);
                Place { base: self.emit(Op::Int(IntOp::Add), &[object, offset]), offset: 0, heap: Heap::PROPERTIES }
            }
        }
    }

    fn fresh_field(&self, access: Access) -> Option<(usize, usize)> {
        let Member::Known(property) = access.member else { return None };
        Some((self.unallocated(access.object)?, property.index()))
    }

    fn property_value(&mut self, access: Access) -> Input {
        if let Some((index, field)) = self.fresh_field(access) {
            return self.field(index, field).into();
        }
        let place = self.property_place(access);
        self.input_at(place, Types::VARIABLE.into(), Port::Found).declared_as(access.declared_types())
    }

    fn property_target(&mut self, access: Access) -> (Target, Input) {
        if let Some((index, field)) = self.fresh_field(access) {
            return (Target::Field(access.object, field), self.field(index, field).into());
        }
        let place = self.property_place(access);
        let (target, old) = self.target_at(place, Types::VARIABLE.into(), Port::Found);
        (target, old.declared_as(access.declared_types()))
    }

    pub fn read_property(&mut self) -> Lowered {
        if self.op().opcode() == ZEND_FETCH_OBJ_FUNC_ARG {
            self.fetches_by_value()?;
        }
        let access = self.property_access()?;
        if let Member::Known(property) = access.member
            && !self.is_direct(property)
        {
            return self.inline_getter(access.object, property);
        }
        // An undefined one may mean `__get`, or a lazy object.
        let found = self.property_value(access);
        self.conclude_fetch(found, false)
    }

    pub fn isset_property(&mut self) -> Lowered {
        let access = self.direct_access()?;
        let found = self.property_value(access);
        let val = self.demand_loosely(found, Types::ANY)?;
        self.conclude_isset(Input { val, ..found })
    }

    /// Checks that the scope may change the property, and more than once.
    fn require_modifiable(&mut self, access: Access) -> Option<()> {
        match access.member {
            Member::Known(property) if property.has_flag(ZEND_ACC_READONLY) => None,
            Member::Known(property) => self.require_write_access(property),
            Member::Answer(answer) => {
                let is_modifiable = self.compared(Relation::AnyBits, answer, property_answer::MODIFIABLE);
                self.require(is_modifiable, Reason::Property);
                Some(())
            }
        }
    }

    fn require_write_access(&mut self, property: Property) -> Option<()> {
        (!property.restricts_writes() || self.scope()? == Some(property.owner())).then_some(())
    }

    pub fn point_to_property(&mut self) -> Lowered {
        let is_pointer =
            |operand| self.home_of(operand).is_some_and(|home| self.state.get(home).ty().set == Types::INDIRECT);
        // The pointer must not outlive an object that only op1 holds.
        let keeps_object = !matches!(self.op().op1(), Operand::Var(_) | Operand::Tmp(_)) || is_pointer(self.op().op1());
        keeps_object.then_some(())?;
        let (access, binds) =
            (self.direct_access()?, self.op().extended_value() & ZEND_FETCH_OBJ_FLAGS == ZEND_FETCH_REF);
        self.require_modifiable(access)?;
        // A type must be told of a reference, and may not allow a conversion to an array.
        let is_untyped = match access.member {
            Member::Known(property) => property.declared_type().is_none(),
            Member::Answer(answer) if binds => {
                let is_untyped = self.compared(Relation::AnyBits, answer, property_answer::UNTYPED);
                self.require(is_untyped, Reason::Property);
                true
            }
            Member::Answer(_) => false,
        };
        let (place, ty) = (self.property_place(access), Types::VARIABLE.into());
        if is_untyped {
            let val = self.load_zval(place, ty, Hold::Heap);
            let is_unset = self.has_type(val, Types::UNDEF);
            self.expect(!is_unset, Reason::Property);
        } else if binds {
            let val = self.load_zval(place, ty, Hold::Heap);
            let is_reference = self.has_type(val, Types::REFERENCE);
            self.or_slow_path(is_reference);
        } else {
            let found = self.input_at(place, ty, Port::Found).declared_as(access.declared_types());
            self.demand(found, Types::ARRAY | Types::OBJECT)?;
        }
        let pointer = self.pointer_to(place);
        self.conclude(pointer)
    }

    fn require_writable(&mut self, answer: Value, val: Val) {
        let (tag, writable) = (self.tag(val), self.compute(IntOp::Sar, answer, property_answer::WRITABLE_TYPES_SHIFT));
        self.require(check(Relation::HasTypeIn, tag, writable), Reason::Property);
    }

    /// Lowers the rest of the opline with the value as the property's type takes it.
    fn admit(&mut self, access: Access, new: Input, lower: &dyn Fn(&mut Self, Val, bool) -> Lowered) -> Lowered {
        match access.member {
            Member::Known(property) => {
                self.satisfy(new, property.declared_type(), Some(property.owner()), false, lower)
            }
            Member::Answer(answer) => {
                let val = self.demand(new, Types::ANY)?;
                self.require_writable(answer, val);
                lower(self, val, false)
            }
        }
    }

    pub fn assign_property(&mut self) -> Lowered {
        let access = self.direct_access()?;
        let (is_readonly, may_be_unset) = match access.member {
            Member::Known(property) => (
                self.require_write_access(property).map(|()| property.has_flag(ZEND_ACC_READONLY))?,
                property.declared_type().is_some(),
            ),
            Member::Answer(_) => (false, true),
        };
        let data = self.input(Port::Data);
        self.admit(access, data, &|builder, new, is_converted| {
            if access.object.fresh().is_some_and(|object| builder.reaches(new, object)) {
                builder.payload(access.object);
            }
            let (target, old) = builder.property_target(access);
            let initialises = is_readonly
                || old.is_recorded
                || old.expected == Types::UNDEF
                || may_be_unset && builder.unit().function.has_flag(ZEND_ACC_CTOR);
            let kinds = [
                if initialises { Types::UNDEF } else { Types::empty() },
                if is_readonly { Types::empty() } else { Types::ANY },
            ];
            builder.split(old, &kinds, &|builder, old| {
                builder.allow_replacing(target, old, new.set());
                let unset =
                    if let (Target::Memory(place), Types::UNDEF) = (target, old.set()) { Some(place) } else { None };
                if let Some(place) = unset {
                    // Any other flags mean that it was unset, which calls `__set`, or that the object is lazy.
                    let flags =
                        builder.load(Width::Bits32, place.base, place.offset + layout::zval::EXTRA, place.heap.tags());
                    let is_uninitialised = builder.compared(Relation::Equal, flags, IS_PROP_UNINIT);
                    builder.expect(is_uninitialised, Reason::Property);
                    let none = builder.int(0);
                    builder.store(
                        Width::Bits32,
                        place.base,
                        place.offset + layout::zval::EXTRA,
                        place.heap.tags(),
                        none,
                    );
                }
                let taken = builder.take(Port::Data, new);
                let result = builder.write(target, old, if is_converted { new } else { taken });
                builder.conclude(result)
            })
        })
    }

    pub fn update_property(&mut self) -> Lowered {
        let access = self.direct_access()?;
        self.require_modifiable(access)?;
        if self.op().opcode() == ZEND_ASSIGN_OBJ_OP && self.op().extended_value() == ZEND_CONCAT {
            self.payload(access.object);
        }
        let (target, old) = self.property_target(access);
        if let Member::Answer(answer) = access.member {
            // A result of the old value's type needs no check, provided that the old value did fit.
            self.require_writable(answer, old.val);
        }
        self.update(target, old, &|_, new| match access.member {
            Member::Known(property) => property
                .declared_type()
                .is_none_or(|it| new.set().within(Types::of_mask(it.mask())))
                .then_some(new.held(Hold::Lasting)),
            Member::Answer(_) => None,
        })
    }
}
