//! Declared properties of objects with the standard handlers.

use super::arguments::check_fetch_is_by_value;
use super::inlining::inline_getter;
use super::names::{Name, assume_not_disabled, computed_name, memo};
use super::objects::{check_class, object_operand, table_of};
use super::places::{allow_replacing, conclude_fetch, conclude_with_pointer, found_at, target_at};
use super::scope::{checked_scope, scope_value, seen_from_scope};
use super::truth::conclude_isset;
use super::type_checks::{Satisfied, satisfy};
use super::updates::update;
use crate::ffi::sys::*;
use crate::ffi::{Class, Operand, Property, Str, layout};
use crate::jit::compiler::model::{
    Checking, Context, Hold, Input, Lowered, Place, Target, Val, Values, admitted_by, check,
};
use crate::jit::ir::{Heap, Helper, IntOp, Op, Reason, Relation, Value, Width, property_answer};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// How a property was found.
#[derive(Clone, Copy)]
enum Member {
    Known(Property),
    /// At run time, by `Helper::FindProperty`.
    Answer(Value),
}

/// The property that an opline names, in its object.
#[derive(Clone, Copy)]
struct Access {
    object: Val,
    member: Member,
}

fn resolve(cx: &mut Checking, class: Class, name: Str) -> Option<Property> {
    let property = seen_from_scope(cx, |scope| class.property(name, scope).filter(|_| class.has_standard_members()))?;
    assume_not_disabled(cx, class.address());
    Some(property)
}

/// The property, if it is the same for every class that the object may be of.
fn resolve_for_descendants(cx: &mut Checking, object: Val, name: Str) -> Option<Property> {
    let class = object.ty.standard_class()?;
    let property = resolve(cx, class, name)?;
    // A descendant that declares a protected property again hides it from its cousins.
    let may_be_hidden = !object.ty.exact && property.has_flag(ZEND_ACC_PROTECTED);
    (!may_be_hidden || class.is_a(checked_scope(cx)??)).then_some(property)
}

/// Whether the opline goes to the property's slot, and not to a hook.
fn reaches_slot(cx: &Context, property: Property) -> bool {
    let is_own_hook = matches!(cx.op().op1(), Operand::Unused(_)) && cx.function().is_hook_of(property);
    !property.has_hooks() || is_own_hook
}

impl Access {
    fn find(cx: &mut Checking) -> Option<Self> {
        let (input, object) = object_operand(cx)?;
        let Some(name) = cx.op().op2_literal(0) else {
            let name = computed_name(cx)?;
            return Self::look_up(cx, object, name);
        };
        let (name, recorded) = (name.as_str()?, cx.recorded_classes().filter(|_| !object.ty.exact));
        // Descendants keep a property where it is, but may give it hooks.
        if let Some(property) = resolve_for_descendants(cx, object, name) {
            let access = Self { object, member: Member::Known(property) };
            let may_gain_hooks = !object.ty.exact && !property.has_flag(ZEND_ACC_PRIVATE | ZEND_ACC_FINAL);
            let Some(offset) = layout::HOOKED_PROPERTY_COUNT.filter(|_| may_gain_hooks) else { return Some(access) };
            if !property.has_hooks() && recorded.as_ref().is_none_or(|classes| classes.len() > 1) {
                let class = cx.class_of(object);
                let hooked = cx.load(Width::Bits32, class, offset, Heap::NONE);
                let has_none = cx.is_zero(hooked);
                cx.assume(has_none, Reason::Class);
                return Some(access);
            }
        }
        if let Some(&[class]) = recorded.as_deref().filter(|_| cx.may_exit()) {
            let member = Member::Known(resolve(cx, class, name)?);
            return Some(Self { object: check_class(cx, input, object, class)?, member });
        }
        Self::look_up(cx, object, Name::Literal(name))
    }

    fn look_up(cx: &mut Checking, object: Val, name: Name) -> Option<Self> {
        (!cx.speculates() || cx.observed(Port::Found).is_some()).then_some(())?;
        let scope = scope_value(cx);
        let answer = memo(cx, Helper::FindProperty, object, name, scope);
        let is_unknown = cx.is_zero(answer);
        cx.speculate(!is_unknown, Reason::Property);
        Some(Self { object, member: Member::Answer(answer) })
    }

    fn find_slot(cx: &mut Checking) -> Option<Self> {
        Self::find(cx).filter(|access| access.known().is_none_or(|property| reaches_slot(cx, property)))
    }

    fn known(self) -> Option<Property> {
        if let Member::Known(property) = self.member { Some(property) } else { None }
    }

    /// Only a hint: `ArrayObject` writes to an object's properties without looking at their types.
    fn declared_types(self) -> Types {
        self.known().map_or(Types::all(), |property| admitted_by(property.declared_type()) | Types::UNDEF)
    }

    fn place(self, cx: &mut Values) -> Place {
        let object = cx.payload(self.object);
        match self.member {
            Member::Known(property) => {
                Place { base: object, offset: property.offset(), heap: Heap::property(property.index()) }
            }
            Member::Answer(answer) => {
                let offset = cx.with_constant(IntOp::And, answer, property_answer::OFFSET_MASK);
                Place { base: cx.compute(Op::Int(IntOp::Add), &[object, offset]), offset: 0, heap: Heap::PROPERTIES }
            }
        }
    }

    /// The property's index and value, while the object is unallocated.
    fn field(self, cx: &Values) -> Option<(usize, Val)> {
        let index = self.known()?.index();
        Some((index, cx.unallocated(self.object)?.field(index)))
    }

    fn value(self, cx: &mut Checking) -> Input {
        if let Some((_, val)) = self.field(cx) {
            return val.into();
        }
        let place = self.place(cx);
        found_at(cx, place).declared_as(self.declared_types())
    }

    fn target(self, cx: &mut Checking) -> (Target, Input) {
        if let Some((index, val)) = self.field(cx) {
            return (Target::Field(self.object, index), val.into());
        }
        let place = self.place(cx);
        let (target, old) = target_at(cx, place, Types::VARIABLE, Port::Found);
        (target, old.declared_as(self.declared_types()))
    }

    /// Checks that the scope may change the property, and more than once.
    fn check_modifiable(self, cx: &mut Checking) -> Option<()> {
        match self.member {
            Member::Known(property) if property.has_flag(ZEND_ACC_READONLY) => None,
            Member::Known(property) => check_write_access(cx, property),
            Member::Answer(answer) => {
                let is_modifiable = cx.compared(Relation::AnyBits, answer, property_answer::MODIFIABLE);
                cx.speculate(is_modifiable, Reason::Property);
                Some(())
            }
        }
    }

    /// Lowers the rest of the opline with the value as the property's type takes it.
    fn admit(self, mut cx: Checking, new: Input, then: Satisfied) -> Lowered {
        match self.member {
            Member::Known(property) => satisfy(cx, new, property.declared_type(), Some(property.owner()), false, then),
            Member::Answer(answer) => {
                let val = cx.check_type(new, Types::ANY)?;
                check_answer_admits(&mut cx, answer, val);
                then(cx, val, false)
            }
        }
    }
}

fn check_write_access(cx: &mut Checking, property: Property) -> Option<()> {
    (!property.restricts_writes() || checked_scope(cx)? == Some(property.owner())).then_some(())
}

fn check_answer_admits(cx: &mut Checking, answer: Value, val: Val) {
    let (tag, writable) = (cx.tag(val), cx.with_constant(IntOp::Sar, answer, property_answer::WRITABLE_TYPES_SHIFT));
    cx.speculate(check(Relation::HasTypeIn, tag, writable), Reason::Property);
}

/// `$o->p`, and the left side of `$o->p ?? $x`
pub fn read_property(mut cx: Checking) -> Lowered {
    check_fetch_is_by_value(&mut cx)?;
    let access = Access::find(&mut cx)?;
    if let Some(property) = access.known().filter(|&property| !reaches_slot(&cx, property)) {
        return inline_getter(cx, access.object, property);
    }
    // An undefined one may mean `__get`, or a lazy object.
    let found = access.value(&mut cx);
    conclude_fetch(cx, found, false)
}

/// `isset($o->p)`, `empty($o->p)`
pub fn isset_property(mut cx: Checking) -> Lowered {
    let found = Access::find_slot(&mut cx)?.value(&mut cx);
    let val = cx.check_type_loosely(found, Types::ANY)?;
    conclude_isset(cx, found.with_val(val))
}

/// `$o->p` in `$o->p[$k] = $x`, or as an argument by reference
pub fn point_to_property(mut cx: Checking) -> Lowered {
    let op = cx.op();
    // The pointer must not outlive an object that only op1 holds.
    let is_temporary = matches!(op.op1(), Operand::Var(_) | Operand::Tmp(_));
    (!is_temporary || cx.type_of(op.op1()) == Some(Types::INDIRECT)).then_some(())?;
    let (access, binds) = (Access::find_slot(&mut cx)?, op.extended_value() & ZEND_FETCH_OBJ_FLAGS == ZEND_FETCH_REF);
    access.check_modifiable(&mut cx)?;
    // A type must be told of a reference, and may not allow a conversion to an array.
    let is_untyped = match access.member {
        Member::Known(property) => property.declared_type().is_none(),
        Member::Answer(answer) if binds => {
            let is_untyped = cx.compared(Relation::AnyBits, answer, property_answer::UNTYPED);
            cx.speculate(is_untyped, Reason::Property);
            true
        }
        Member::Answer(_) => false,
    };
    let place = access.place(&mut cx);
    if is_untyped {
        let val = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
        let is_unset = cx.has_type(val, Types::UNDEF);
        cx.assume(!is_unset, Reason::Property);
    } else if binds {
        let val = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
        let is_reference = cx.has_type(val, Types::REFERENCE);
        cx.or_slow_path(is_reference);
    } else {
        let found = found_at(&mut cx, place).declared_as(access.declared_types());
        cx.check_type(found, Types::ARRAY | Types::OBJECT)?;
    }
    conclude_with_pointer(cx, place)
}

/// `$o->p = $x`
pub fn assign_property(mut cx: Checking) -> Lowered {
    let access = Access::find_slot(&mut cx)?;
    if let Some(property) = access.known() {
        check_write_access(&mut cx, property)?;
    }
    let is_readonly = access.known().is_some_and(|property| property.has_flag(ZEND_ACC_READONLY));
    let may_be_unset = access.known().is_none_or(|property| property.declared_type().is_some());
    let data = cx.input(Port::Data);
    access.admit(cx, data, &|mut cx, new, is_converted| {
        // What is unallocated holds no cycles.
        if cx.reaches(new, access.object) {
            cx.materialize(access.object);
        }
        let (target, old) = access.target(&mut cx);
        let is_constructing = may_be_unset && cx.function().has_flag(ZEND_ACC_CTOR);
        let initialises = is_readonly || old.is_recorded || old.expected == Types::UNDEF || is_constructing;
        cx.split(old, &[Types::UNDEF.only_if(initialises), Types::ANY.only_if(!is_readonly)], &|cx, old| {
            replace_property(cx, target, old, new, is_converted)
        })
    })
}

fn replace_property(mut cx: Checking, target: Target, old: Val, new: Val, is_converted: bool) -> Lowered {
    let old = allow_replacing(&mut cx, target, old, new.set());
    let flags = match (target, old.set()) {
        (Target::Memory(place), Types::UNDEF) => {
            Some((place.base, place.offset + layout::zval::EXTRA, place.heap.tags()))
        }
        _ => None,
    };
    if let Some((base, offset, heap)) = flags {
        // Any other flags mean that it was unset, which calls `__set`, or that the object is lazy.
        let flags = cx.load(Width::Bits32, base, offset, heap);
        let is_uninitialised = cx.compared(Relation::Equal, flags, IS_PROP_UNINIT);
        cx.assume(is_uninitialised, Reason::Property);
    }
    cx.commit(|cx| {
        if let Some((base, offset, heap)) = flags {
            let none = cx.int(0);
            cx.store(Width::Bits32, base, offset, heap, none);
        }
        let taken = cx.take(Port::Data, new);
        let result = cx.write(target, old, if is_converted { new } else { taken });
        cx.conclude(result);
    })
}

/// `unset($o->p)`, where it has a value
pub fn unset_property(mut cx: Checking) -> Lowered {
    let access = (!cx.is_in_callback()).then(|| Access::find_slot(&mut cx))??;
    access.known().is_none_or(|property| !property.has_hooks()).then_some(())?;
    access.check_modifiable(&mut cx)?;
    // A table of the object's properties would have to be told of the gap, and a typed reference of its freedom.
    let (place, object) = (access.place(&mut cx), cx.payload(access.object));
    let table = table_of(&mut cx, object);
    let has_no_table = cx.is_zero(table);
    cx.speculate(has_no_table, Reason::Property);
    let old = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
    let is_plain = cx.has_type(old, Types::ANY);
    cx.speculate(is_plain, Reason::Property);
    let old = cx.narrow(old, Types::ANY);
    cx.commit(|cx| {
        let (nothing, null) = (cx.bare(Types::UNDEF), cx.bare(Types::NULL));
        cx.write(Target::Memory(place), old, nothing);
        cx.conclude(null);
    })
}

/// `$o->p += $x`, `$o->p++`
pub fn update_property(mut cx: Checking) -> Lowered {
    let access = Access::find_slot(&mut cx)?;
    access.check_modifiable(&mut cx)?;
    // A string is extended where it lies.
    if cx.op().opcode() == ZEND_ASSIGN_OBJ_OP && cx.op().extended_value() == ZEND_CONCAT {
        cx.materialize(access.object);
    }
    let (target, old) = access.target(&mut cx);
    let admitted = match access.member {
        Member::Known(property) => property.declared_type().map_or(Types::ANY, |it| Types::of_mask(it.mask())),
        Member::Answer(answer) => {
            // A result of the old value's type needs no check, provided that the old value did fit.
            check_answer_admits(&mut cx, answer, old.val);
            Types::empty()
        }
    };
    update(cx, target, old, admitted)
}
