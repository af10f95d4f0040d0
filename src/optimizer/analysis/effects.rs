//! Which oplines, given what is known of their operands, do nothing but compute.

use super::Typed;
use super::fact::{Fact, NUMBER, SIMPLE};
use super::ranges::operator;
use super::ssa::{OP1, OP2, RESULT};
use crate::ffi::zend::*;
use crate::ffi::{Constants, Zval};
use crate::optimizer::opcodes::{Access, Traits};

/// Without floats: NAN warns when it is converted, and a float's text depends on `precision`.
const PRINTABLE: u32 = MAY_BE_NULL | MAY_BE_BOOL | MAY_BE_LONG | MAY_BE_STRING;
const KEY: u32 = MAY_BE_LONG | MAY_BE_STRING;

pub fn cast_kind(type_code: u32) -> u32 {
    if type_code == _IS_BOOL { MAY_BE_BOOL } else { 1 << type_code }
}

pub fn truth_is_quiet(fact: Fact) -> bool {
    fact.is(PRINTABLE | MAY_BE_ARRAY | MAY_BE_RESOURCE) || fact.constant().and_then(Constants::truth).is_some()
}

pub fn cast_is_quiet(type_code: u32, fact: Fact) -> bool {
    const LIMIT: f64 = i64::MAX as f64;
    fact.is(cast_kind(type_code))
        || match type_code {
            IS_LONG => {
                let constant = fact.constant();
                let fits = constant.and_then(Zval::as_float).is_some_and(|float| float.abs() < LIMIT);
                let is_short_number = |text: &[u8]| text.len() < 18 && text.iter().all(u8::is_ascii_digit);
                fact.is(SIMPLE & !MAY_BE_DOUBLE)
                    || fits
                    || constant.and_then(Zval::as_str).is_some_and(|text| is_short_number(text.bytes()))
            }
            IS_DOUBLE => fact.is(SIMPLE | MAY_BE_STRING),
            IS_STRING => fact.is(PRINTABLE),
            _ => false,
        }
}

/// Whether a binary operator can neither warn, throw, run other code nor depend on a setting.
pub fn operator_is_quiet(operator: u32, left: Fact, right: Fact) -> bool {
    let both = |kinds| left.is(kinds) && right.is(kinds);
    let right_number = || right.constant().and_then(|value| value.as_float().or(value.as_int().map(|int| int as f64)));
    match operator {
        ZEND_ADD => both(SIMPLE) || both(MAY_BE_ARRAY),
        ZEND_SUB | ZEND_MUL => both(SIMPLE),
        ZEND_DIV => both(SIMPLE) && right_number().is_some_and(|divisor| divisor != 0.0),
        ZEND_POW => both(NUMBER) && right_number().is_some_and(|exponent| exponent >= 0.0),
        ZEND_MOD => both(MAY_BE_LONG) && right_number().is_some_and(|divisor| divisor != 0.0),
        ZEND_SL | ZEND_SR => both(MAY_BE_LONG) && right_number().is_some_and(|count| count >= 0.0),
        ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR => both(MAY_BE_LONG) || both(MAY_BE_STRING),
        ZEND_CONCAT | ZEND_FAST_CONCAT => both(PRINTABLE),
        ZEND_BOOL_XOR => truth_is_quiet(left) && truth_is_quiet(right),
        // Two arrays may be recursive, which is an error; and one that holds NAN is identical only to itself.
        ZEND_IS_IDENTICAL | ZEND_IS_NOT_IDENTICAL | ZEND_CASE_STRICT => [left, right]
            .iter()
            .any(|side| !side.may_be(MAY_BE_ARRAY_OF_ARRAY | MAY_BE_ARRAY_OF_REF | MAY_BE_ARRAY_OF_DOUBLE)),
        ZEND_IS_EQUAL | ZEND_IS_NOT_EQUAL | ZEND_IS_SMALLER | ZEND_IS_SMALLER_OR_EQUAL | ZEND_SPACESHIP | ZEND_CASE => {
            both(NUMBER) || both(PRINTABLE)
        }
        _ => false,
    }
}

impl Typed<'_, '_> {
    /// Whether taking the operand can neither warn that it is undefined nor run a destructor.
    pub fn takes_quietly(self, index: usize, position: usize) -> bool {
        let inst = &self.code.insts[index];
        let (arg, access) = if position == OP1 {
            (inst.op1, self.code.op1_access(index))
        } else {
            (inst.op2, self.code.op2_access(index))
        };
        if arg.is_temporary() {
            position == OP1 && inst.has(Traits::KEEPS) || !self.operand(index, position).may_have_destructor()
        } else {
            !arg.is_variable()
                || matches!(access, Access::Probe | Access::Set)
                || !self.operand(index, position).may_be(MAY_BE_UNDEF)
        }
    }

    /// A frameless call empties each temporary as it frees it, so the backtrace of a later operand's destructor can
    /// tell a temporary from a variable or a constant.
    pub fn shows_temporary(self, index: usize, position: usize) -> bool {
        let inst = &self.code.insts[index];
        let may_destruct = |at: usize, position: usize| {
            self.code.insts[at].args()[position].is_temporary() && !self.takes_quietly(at, position)
        };
        inst.has(Traits::FRAMELESS)
            && inst.args()[position].is_temporary()
            && (position == OP1 && may_destruct(index, OP2)
                || inst.info().has_op_data() && may_destruct(index + 1, OP1))
    }

    /// Whether nothing could tell that the opline ran, but for its result and its change to op1.
    pub fn is_quiet(self, index: usize) -> bool {
        let inst = &self.code.insts[index];
        let input = |position| self.input(index, position);
        let has_key = || inst.op2.is_unused() || input(OP2).is(KEY);
        let is_local = || {
            inst.op1.is_variable()
                && !self.operand(index, OP1).may_be(MAY_BE_REF)
                && !self.operand(index, OP1).may_have_destructor()
        };
        // Appending fails once the largest integer is a key.
        let has_room = |array: Fact| {
            !inst.op2.is_unused()
                || !array.may_be(MAY_BE_ARRAY_KEY_LONG)
                || self
                    .analysis
                    .defined(index, if inst.opcode == ZEND_ASSIGN_DIM { OP1 } else { RESULT })
                    .shape()
                    .is_some()
        };
        let by_kind = match inst.opcode {
            ZEND_QM_ASSIGN
            | ZEND_TYPE_CHECK
            | ZEND_GET_TYPE
            | ZEND_FUNC_NUM_ARGS
            | ZEND_ISSET_ISEMPTY_THIS
            | ZEND_CHECK_VAR => true,
            ZEND_BOOL | ZEND_BOOL_NOT => truth_is_quiet(input(OP1)),
            ZEND_ISSET_ISEMPTY_CV => inst.extended & ZEND_ISEMPTY == 0 || truth_is_quiet(input(OP1)),
            ZEND_BW_NOT => input(OP1).is(KEY),
            ZEND_CAST => cast_is_quiet(inst.extended, input(OP1)),
            ZEND_STRLEN => input(OP1).is(MAY_BE_STRING),
            ZEND_COUNT => input(OP1).is(MAY_BE_ARRAY),
            ZEND_INSTANCEOF => inst.op2.is_const(),
            ZEND_IN_ARRAY => inst.extended != 0 || input(OP1).is(PRINTABLE),
            ZEND_ARRAY_KEY_EXISTS => input(OP1).is(KEY) && input(OP2).is(MAY_BE_ARRAY),
            ZEND_INIT_ARRAY => has_key() && !self.code.op1_access(index).may_make_reference(),
            ZEND_ADD_ARRAY_ELEMENT => {
                has_key() && has_room(self.operand(index, RESULT)) && !self.code.op1_access(index).may_make_reference()
            }
            ZEND_FETCH_DIM_R | ZEND_FETCH_LIST_R => matches!(self.known_element(index), Some(Some(_))),
            ZEND_FETCH_DIM_IS => input(OP1).is(SIMPLE | MAY_BE_ARRAY) && has_key(),
            ZEND_ISSET_ISEMPTY_DIM_OBJ => {
                input(OP1).is(SIMPLE | MAY_BE_ARRAY)
                    && has_key()
                    && (inst.extended & ZEND_ISEMPTY == 0 || self.analysis.defined(index, RESULT).constant().is_some())
            }
            ZEND_ASSIGN | ZEND_UNSET_CV => is_local(),
            ZEND_PRE_INC | ZEND_PRE_DEC | ZEND_POST_INC | ZEND_POST_DEC => is_local() && input(OP1).is(NUMBER),
            ZEND_ASSIGN_OP => is_local() && operator_is_quiet(operator(inst), input(OP1), input(OP2)),
            ZEND_ASSIGN_DIM => {
                is_local()
                    && input(OP1).is(MAY_BE_ARRAY)
                    && has_key()
                    && has_room(input(OP1))
                    && self.takes_quietly(index + 1, OP1)
            }
            opcode if inst.has(Traits::OPERATOR | Traits::COMPARES) => {
                operator_is_quiet(opcode, input(OP1), input(OP2))
            }
            _ => false,
        };
        by_kind && self.takes_quietly(index, OP1) && self.takes_quietly(index, OP2)
    }
}
