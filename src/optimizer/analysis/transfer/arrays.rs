//! Building, reading and iterating arrays.

use crate::ffi::zend::*;
use crate::ffi::{Constants, Zval};
use crate::optimizer::analysis::Typed;
use crate::optimizer::analysis::fact::{COUNTED, Detail, Fact, SIMPLE};
use crate::optimizer::analysis::ssa::{OP1, OP2, RESULT};

/// Each step copies the array, so larger ones are not followed.
const LARGEST_FOLLOWED: u32 = 64;

fn key_types(key: Fact) -> u32 {
    let from = |kinds, types| if key.may_be(kinds) { types } else { 0 };
    from(MAY_BE_ANY & !MAY_BE_NULL, MAY_BE_ARRAY_KEY_LONG) | from(MAY_BE_NULL | MAY_BE_STRING, MAY_BE_ARRAY_KEY_STRING)
}

impl<'a> Typed<'_, 'a> {
    /// `array` is `None` for a new one. The key is the opline's op2.
    fn stored(self, index: usize, array: Option<Fact<'a>>, value: Fact<'a>, wants_shapes: bool) -> Fact<'a> {
        let key = (!self.code.insts[index].op2.is_unused()).then(|| self.input(index, OP2));
        let old_types = array.map_or(0, |array| array.keeping(MAY_BE_ARRAY).types);
        let types =
            MAY_BE_ARRAY | COUNTED | old_types | value.as_element() | key.map_or(MAY_BE_ARRAY_KEY_LONG, key_types);
        let follow = || {
            // An array that holds NAN is identical to itself, but not to a copy.
            let element = value.constant().filter(|value| !value.as_float().is_some_and(f64::is_nan));
            let is_whole = element.is_some() && array.is_none_or(|array| matches!(array.detail, Detail::Value(_)));
            (is_whole || wants_shapes && !value.may_be(MAY_BE_REF)).then_some(())?;
            let is_small = |old: &Zval| old.live_array().is_some_and(|old| old.count() < LARGEST_FOLLOWED);
            let old = if let Some(array) = array { Some(array.shape().filter(is_small)?) } else { None };
            let key = if let Some(key) = key { Some(key.constant()?) } else { None };
            let new = self.world.constants.with_element(old, key, element.unwrap_or(Constants::unknown()))?;
            Some(if is_whole { Detail::Value(new) } else { Detail::Shape(new) })
        };
        Fact { types, detail: follow().unwrap_or(Detail::None) }
    }

    pub(super) fn with_element_added(self, index: usize, wants_shapes: bool) -> Fact<'a> {
        let inst = &self.code.insts[index];
        if inst.op1.is_unused() {
            return Fact::exactly(MAY_BE_ARRAY | COUNTED);
        }
        let value =
            if self.code.op1_access(index).may_make_reference() { Fact::REFERENCE } else { self.input(index, OP1) };
        let array = (inst.opcode == ZEND_ADD_ARRAY_ELEMENT).then(|| self.operand(index, RESULT));
        self.stored(index, array, value, wants_shapes)
    }

    pub(super) fn with_element_assigned(self, index: usize, wants_shapes: bool) -> Fact<'a> {
        let (old, value) = (self.input(index, OP1), self.input(index + 1, OP1));
        if value.is_nothing() {
            return value;
        }
        let becomes_array = old.may_be(MAY_BE_ARRAY | MAY_BE_NULL | MAY_BE_FALSE);
        let array = if becomes_array { self.stored(index, Some(old), value, wants_shapes) } else { Fact::NOTHING };
        array.join(Fact::of(old.types & (MAY_BE_STRING | MAY_BE_OBJECT)))
    }

    /// What op1 holds under the key in op2, where the array's keys are known.
    pub(in crate::optimizer) fn known_element(self, index: usize) -> Option<Option<Zval<'a>>> {
        Constants::element(self.input(index, OP1).shape()?, self.input(index, OP2).constant()?)
    }

    pub(super) fn fetched_element(self, index: usize) -> Fact<'a> {
        let container = self.input(index, OP1);
        match self.known_element(index) {
            Some(Some(element)) if Constants::is_unknown(element) => container.element(),
            Some(Some(element)) => Fact::computed(element),
            Some(None) => Fact::of(MAY_BE_NULL),
            None if container.may_be(MAY_BE_OBJECT) => Fact::ANY,
            None if container.is(MAY_BE_STRING) && self.code.insts[index].opcode == ZEND_FETCH_DIM_R => {
                Fact::of(MAY_BE_STRING)
            }
            None => container.element().join(Fact::of(MAY_BE_NULL | container.types & MAY_BE_STRING)),
        }
    }

    pub(super) fn membership(self, index: usize) -> Option<bool> {
        let inst = &self.code.insts[index];
        match inst.opcode {
            ZEND_ARRAY_KEY_EXISTS => {
                Some(Constants::element(self.input(index, OP2).shape()?, self.input(index, OP1).constant()?)?.is_some())
            }
            ZEND_IN_ARRAY => {
                let is_looked_up =
                    |needle: &Zval| needle.as_str().is_some() || needle.as_int().is_some() && inst.extended != 0;
                let needle = self.input(index, OP1).constant().filter(is_looked_up)?;
                Some(Constants::position_of_key(self.code.constant(inst.op2)?, needle).is_some())
            }
            _ => {
                let element = if self.input(index, OP1).is(SIMPLE) { None } else { self.known_element(index)? };
                let element =
                    Some(element.unwrap_or(Constants::null())).filter(|&element| !Constants::is_unknown(element))?;
                if inst.extended & ZEND_ISEMPTY == 0 {
                    Some(element.type_code() != IS_NULL)
                } else {
                    Some(!Constants::truth(element)?)
                }
            }
        }
    }

    pub(super) fn counted(self, index: usize) -> Fact<'a> {
        let array = self.input(index, OP1).shape().and_then(Zval::live_array);
        array
            .and_then(|array| self.world.constants.int(array.count().into()))
            .map_or(Fact::of(MAY_BE_LONG), Fact::literal)
    }

    /// An array's iterator carries the array's types.
    pub(super) fn iterator(self, index: usize) -> Fact<'a> {
        let array = self.input(index, OP1);
        if array.is(MAY_BE_ARRAY) { Fact::exactly(array.types | COUNTED) } else { Fact::REFERENCE }
    }

    pub(super) fn iterated_value(self, index: usize) -> Fact<'a> {
        self.operand(index, OP1).element()
    }

    pub(super) fn iterated_key(self, index: usize) -> Fact<'a> {
        let iterator = self.operand(index, OP1);
        let from = |types, kind| if iterator.may_be(types) { kind } else { 0 };
        match iterator.is(MAY_BE_ARRAY) {
            true => Fact::of(from(MAY_BE_ARRAY_KEY_LONG, MAY_BE_LONG) | from(MAY_BE_ARRAY_KEY_STRING, MAY_BE_STRING)),
            // An iterator's `key()` may return a reference.
            false => Fact::REFERENCE,
        }
    }
}
