//! Arithmetic, comparisons and conversions.

use crate::ffi::zend::*;
use crate::ffi::{Constants, Zval};
use crate::optimizer::analysis::Typed;
use crate::optimizer::analysis::effects::{cast_is_quiet, cast_kind, operator_is_quiet};
use crate::optimizer::analysis::fact::{COUNTED, Detail, Fact, KINDS, NUMBER};
use crate::optimizer::analysis::interval::Interval;
use crate::optimizer::analysis::ranges::{checked, compare, operator};
use crate::optimizer::analysis::ssa::{OP1, OP2};
use crate::optimizer::opcodes::{self, Traits};

const LONGEST_STRING: usize = 16 * 1024;

/// The kinds of number that arithmetic turns an operand into.
fn as_number(fact: Fact) -> u32 {
    let from = |kinds, number| if fact.may_be(kinds) { number } else { 0 };
    from(MAY_BE_NULL | MAY_BE_BOOL | MAY_BE_LONG | MAY_BE_RESOURCE, MAY_BE_LONG)
        | from(MAY_BE_DOUBLE, MAY_BE_DOUBLE)
        | from(MAY_BE_STRING, NUMBER)
}

fn is_short(value: Zval) -> bool {
    value.as_str().is_none_or(|text| text.bytes().len() <= LONGEST_STRING)
}

impl<'a> Typed<'_, 'a> {
    fn integer(self, value: i64) -> Fact<'a> {
        self.world.constants.int(value).map_or(Fact::of(MAY_BE_LONG), Fact::literal)
    }

    /// The operands' ranges where both are integers. The outer `None` is for when nothing is known.
    fn integer_ranges(self, index: usize) -> Option<Option<(Interval, Interval)>> {
        let ranges = &self.analysis.ranges;
        let range = |position| ranges.operand(self.code, self.analysis, index, position);
        ranges.is_known().then(|| range(OP1).zip(range(OP2)))
    }

    /// The variable after a compound assignment, `++` or `--`.
    pub(super) fn updated(self, index: usize) -> Fact<'a> {
        let inst = &self.code.insts[index];
        if inst.opcode == ZEND_ASSIGN_OP {
            return self.operated(index);
        }
        let old = self.input(index, OP1);
        let numbers = old.keeping(NUMBER);
        let one = if numbers.constant().is_some() && old.is(NUMBER) { self.integer(1) } else { Fact::of(MAY_BE_LONG) };
        let from = |kinds, becomes| if old.may_be(kinds) { becomes } else { 0 };
        let others = from(MAY_BE_NULL, MAY_BE_NULL | MAY_BE_LONG)
            | from(MAY_BE_STRING, MAY_BE_STRING | NUMBER)
            | from(MAY_BE_OBJECT, MAY_BE_ANY);
        let stepped = if numbers.is_nothing() { numbers } else { self.binary(index, operator(inst), numbers, one) };
        stepped.join(Fact::of(others | old.types & MAY_BE_BOOL))
    }

    pub(super) fn operated(self, index: usize) -> Fact<'a> {
        self.binary(index, operator(&self.code.insts[index]), self.input(index, OP1), self.input(index, OP2))
    }

    fn binary(self, index: usize, operator: u32, left: Fact<'a>, right: Fact<'a>) -> Fact<'a> {
        if let Some(value) = self.fold(operator, left, right) {
            return Fact::computed(value);
        }
        let both = |kinds| left.may_be(kinds) && right.may_be(kinds);
        match operator {
            ZEND_CONCAT | ZEND_FAST_CONCAT => Fact::of(MAY_BE_STRING),
            ZEND_SPACESHIP => Fact::of(MAY_BE_LONG),
            ZEND_IS_IDENTICAL | ZEND_CASE_STRICT if !both(KINDS & left.types) => Fact::bool(false),
            ZEND_IS_NOT_IDENTICAL if !both(KINDS & left.types) => Fact::bool(true),
            _ if opcodes::known_info(operator).has(Traits::COMPARES) => {
                let ranges =
                    self.integer_ranges(index).flatten().filter(|_| left.is(MAY_BE_LONG) && right.is(MAY_BE_LONG));
                Fact::decided(ranges.and_then(|(left, right)| compare(operator, left, right)))
            }
            // Internal classes such as GMP overload the rest.
            _ if left.join(right).may_be(MAY_BE_OBJECT) => Fact::ANY,
            ZEND_MOD | ZEND_SL | ZEND_SR => Fact::of(MAY_BE_LONG),
            ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR if left.is(MAY_BE_STRING) && right.is(MAY_BE_STRING) => {
                Fact::of(MAY_BE_STRING)
            }
            ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR => {
                Fact::of(MAY_BE_LONG | if both(MAY_BE_STRING) { MAY_BE_STRING } else { 0 })
            }
            _ => {
                let numbers = Fact::of(self.arithmetic_kinds(index, operator, left, right));
                let arrays =
                    Fact::exactly(left.keeping(MAY_BE_ARRAY).types | right.keeping(MAY_BE_ARRAY).types | COUNTED);
                if operator == ZEND_ADD && both(MAY_BE_ARRAY) { numbers.join(arrays) } else { numbers }
            }
        }
    }

    fn arithmetic_kinds(self, index: usize, operator: u32, left: Fact, right: Fact) -> u32 {
        let (left_kinds, right_kinds) = (as_number(left), as_number(right));
        if left_kinds == 0 || right_kinds == 0 {
            return 0;
        }
        let floats = (left_kinds | right_kinds) & MAY_BE_DOUBLE;
        if left_kinds & right_kinds & MAY_BE_LONG == 0 {
            return floats;
        }
        let ranges = self.integer_ranges(index).flatten().filter(|_| left.is(NUMBER) && right.is(NUMBER));
        let stays_integer =
            ranges.and_then(|(left, right)| checked(operator, left, right)).is_some_and(|result| !result.may_overflow);
        if stays_integer { MAY_BE_LONG | floats } else { NUMBER }
    }

    fn fold(self, operator: u32, left: Fact<'a>, right: Fact<'a>) -> Option<Zval<'a>> {
        let (left_value, right_value) = (left.constant()?, right.constant()?);
        let operator = match operator {
            ZEND_CASE => ZEND_IS_EQUAL,
            ZEND_CASE_STRICT => ZEND_IS_IDENTICAL,
            operator => operator,
        };
        (operator_is_quiet(operator, left, right) && is_short(left_value) && is_short(right_value)).then_some(())?;
        self.world.constants.binary(operator, left_value, right_value)
    }

    pub(super) fn unary(self, index: usize) -> Fact<'a> {
        let (inst, input) = (&self.code.insts[index], self.input(index, OP1));
        let is_within = |kinds: u32| if input.may_be(kinds) { input.is(kinds).then_some(true) } else { Some(false) };
        match inst.opcode {
            ZEND_BOOL => Fact::decided(input.truth()),
            ZEND_ISSET_ISEMPTY_CV if inst.extended & ZEND_ISEMPTY == 0 => {
                Fact::decided(is_within(MAY_BE_ANY & !MAY_BE_NULL))
            }
            ZEND_BOOL_NOT | ZEND_ISSET_ISEMPTY_CV => Fact::decided(input.truth().map(|truth| !truth)),
            // A closed resource fails `is_resource()`.
            ZEND_TYPE_CHECK => Fact::decided(
                is_within(inst.extended & MAY_BE_ANY).filter(|&holds| !holds || inst.extended != MAY_BE_RESOURCE),
            ),
            ZEND_STRLEN => input
                .constant()
                .and_then(Zval::as_str)
                .map_or(Fact::of(MAY_BE_LONG), |text| self.integer(text.bytes().len() as i64)),
            ZEND_BW_NOT => match input.constant().and_then(Zval::as_int) {
                Some(value) => self.integer(!value),
                None if input.may_be(MAY_BE_OBJECT) => Fact::ANY,
                None => Fact::of(MAY_BE_LONG | input.types & MAY_BE_STRING),
            },
            _ => self.converted(inst.extended, input),
        }
    }

    fn converted(self, type_code: u32, input: Fact<'a>) -> Fact<'a> {
        let kind = cast_kind(type_code);
        if input.is(kind) {
            return input;
        }
        let constant = input.constant().filter(|_| cast_is_quiet(type_code, input));
        match constant.and_then(|value| self.world.constants.cast(type_code, value)) {
            Some(value) => Fact::computed(value),
            None => Fact::of(kind),
        }
    }

    /// Where a `switch` or `match` on a constant goes.
    pub(in crate::optimizer) fn table_target(self, index: usize) -> Option<u32> {
        let inst = &self.code.insts[index];
        let subject = self.input(index, OP1);
        let looked_up = match inst.opcode {
            ZEND_SWITCH_LONG => MAY_BE_LONG,
            ZEND_SWITCH_STRING => MAY_BE_STRING,
            _ => MAY_BE_LONG | MAY_BE_STRING,
        };
        if !subject.may_be(looked_up) {
            return if inst.opcode == ZEND_MATCH { inst.target() } else { Some(index as u32 + 1) };
        }
        let Detail::Value(subject) = subject.detail else { return None };
        let targets = &self.code.tables[self.code.table_index(inst)?].targets;
        Constants::position_of_key(self.code.constant(inst.op2)?, subject).map(|at| targets[at]).or(inst.target())
    }
}
