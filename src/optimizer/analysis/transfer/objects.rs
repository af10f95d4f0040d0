//! Objects, their classes and their declared properties.

use crate::ffi::Str;
use crate::ffi::symbols::{ClassView, DeclaredType};
use crate::ffi::zend::*;
use crate::optimizer::analysis::Typed;
use crate::optimizer::analysis::fact::{Detail, Fact};
use crate::optimizer::analysis::ssa::{OP1, RESULT};
use crate::optimizer::code::Arg;
use crate::optimizer::world::{fixed_scope, same_name};

fn object(detail: Detail) -> Fact {
    Fact { detail, ..Fact::of(MAY_BE_OBJECT) }
}

impl<'a> Typed<'_, 'a> {
    pub(super) fn this(self) -> Fact<'a> {
        object(Detail::Static)
    }

    /// op1, where it may stand for `$this`.
    pub(super) fn receiver(self, index: usize) -> Fact<'a> {
        if self.code.insts[index].op1.is_unused() { self.this() } else { self.input(index, OP1) }
    }

    pub(super) fn new_object(self, index: usize) -> Fact<'a> {
        let class = self.code.insts[index].op1;
        object(match class {
            Arg::Const(_) => self.code.name(class, 0).map_or(Detail::None, Detail::Instance),
            Arg::Unused(fetch) if fetch & ZEND_FETCH_CLASS_MASK == ZEND_FETCH_CLASS_STATIC => Detail::Static,
            _ => self
                .world
                .class_operand(self.code, class)
                .map_or(Detail::None, |(class, _)| Detail::Instance(class.name())),
        })
    }

    /// Unless it is the last of its `try`, a `catch` may not match, and leave its variable as it was.
    pub(super) fn caught(self, index: usize) -> Fact<'a> {
        let (inst, old) = (&self.code.insts[index], self.operand(index, RESULT));
        match inst.target() {
            _ if old.may_be(MAY_BE_REF) => Fact::UNKNOWN,
            Some(_) => old.join(self.new_object(index)),
            None => self.new_object(index),
        }
    }

    /// A class that the object is an instance of.
    fn class_of(self, fact: Fact<'a>) -> Option<ClassView<'a>> {
        match fact.detail {
            Detail::Static => fixed_scope(self.code.source),
            Detail::Instance(name) => self.world.class_named(self.code, name),
            _ => None,
        }
    }

    /// A subclass cannot change a property's type, and even `__get()` must keep to it.
    pub(super) fn property(self, index: usize) -> Option<Fact<'a>> {
        let inst = &self.code.insts[index];
        let is_static = inst.opcode == ZEND_FETCH_STATIC_PROP_R;
        let (class, name, may_be_subclass) = if is_static {
            let (class, may_be_subclass) = self.world.class_operand(self.code, inst.op2)?;
            (class, self.code.name(inst.op1, 0)?, may_be_subclass)
        } else {
            let receiver = Some(self.receiver(index)).filter(|receiver| receiver.is(MAY_BE_OBJECT))?;
            (
                self.class_of(receiver).filter(|class| class.has_standard_properties())?,
                self.code.name(inst.op2, 0)?,
                false,
            )
        };
        let property = class.property(name).filter(|property| property.has_flag(ZEND_ACC_STATIC) == is_static)?;
        // Elsewhere the name may mean a private property of the reader's own class, or be left to `__get()`.
        let scope = fixed_scope(self.code.source);
        let is_unscoped = self.code.source.raw().scope.is_null()
            && !self.code.source.has_flag(ZEND_ACC_CLOSURE)
            && self.code.source.function_name().is_some();
        let is_sure = scope == Some(class) || is_unscoped && property.has_flag(ZEND_ACC_PUBLIC);
        (is_sure && !(may_be_subclass && property.has_flag(ZEND_ACC_PRIVATE))).then_some(())?;
        Some(Fact::declared(property.declared_type()?, Some(class)))
    }

    fn is_instance_of(self, fact: Fact<'a>, target: Str) -> bool {
        matches!(fact.detail, Detail::Instance(name) if same_name(name, target))
            || self.class_of(fact).is_some_and(|class| class.has_ancestor(&|name| same_name(name, target)))
    }

    pub(super) fn instance_test(self, index: usize) -> Option<bool> {
        let subject = self.input(index, OP1);
        if !subject.may_be(MAY_BE_OBJECT) {
            return Some(false);
        }
        let class = self.code.name(self.code.insts[index].op2, 0)?;
        (subject.is(MAY_BE_OBJECT) && self.is_instance_of(subject, class)).then_some(true)
    }

    /// Whether a type check in this function surely passes, without converting the value.
    pub(in crate::optimizer) fn admits(self, declared: DeclaredType<'a>, fact: Fact<'a>) -> bool {
        let unlisted = fact.kinds() & !(declared.mask() & MAY_BE_ANY);
        let is_static = matches!(fact.detail, Detail::Static);
        let is_instance_of = |name: Str| match name.bytes().eq_ignore_ascii_case(b"self") {
            // Only a closure can be bound to a `$this` that is foreign to its scope.
            true if is_static => !self.code.source.has_flag(ZEND_ACC_CLOSURE),
            true => fixed_scope(self.code.source).is_some_and(|scope| self.is_instance_of(fact, scope.name())),
            false => self.is_instance_of(fact, name),
        };
        unlisted == 0
            || unlisted == MAY_BE_OBJECT
                && (is_static && declared.mask() & MAY_BE_STATIC != 0 || declared.admits_instance(&is_instance_of))
    }
}
