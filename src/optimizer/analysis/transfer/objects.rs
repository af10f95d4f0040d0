//! Objects and their classes.
//!
//! A property's declared type says nothing here. `ArrayObject`, hooks, an internal class's handlers and builtins that
//! convert a reference in place all get round it.

use crate::ffi::symbols::ClassView;
use crate::ffi::zend::*;
use crate::ffi::{DeclaredType, Str};
use crate::optimizer::analysis::Typed;
use crate::optimizer::analysis::fact::{Detail, Fact, same_name};
use crate::optimizer::analysis::ssa::{OP1, RESULT};
use crate::optimizer::analysis::world::fixed_scope;
use crate::optimizer::code::Arg;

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
    pub(in crate::optimizer) fn admits(self, declared: DeclaredType, fact: Fact<'a>) -> bool {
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
