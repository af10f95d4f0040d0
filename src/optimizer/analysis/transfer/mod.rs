//! What each opline makes of what is known about its operands.

mod arrays;
mod calls;
mod objects;
mod operators;

use super::Typed;
use super::fact::{Detail, Fact};
use super::ssa::{OP1, OP2};
use crate::ffi::zend::*;
use crate::optimizer::opcodes::Traits;

impl<'a> Typed<'_, 'a> {
    /// The fact about the value that the opline defines at `position`.
    pub(super) fn transfer(self, index: usize, position: usize, wants_shapes: bool) -> Fact<'a> {
        if self.analysis.ssa.all_used(index).any(|value| self.analysis.fact(value).is_nothing()) {
            return Fact::NOTHING;
        }
        match position {
            OP1 => self.new_op1(index, wants_shapes),
            OP2 => self.new_op2(index),
            _ => self.result(index, wants_shapes),
        }
    }

    fn new_op1(self, index: usize, wants_shapes: bool) -> Fact<'a> {
        let (inst, old) = (&self.code.insts[index], self.operand(index, OP1));
        let undefined = old.types & MAY_BE_UNDEF;
        match inst.opcode {
            ZEND_UNSET_CV => Fact::exactly(MAY_BE_UNDEF),
            ZEND_BIND_GLOBAL | ZEND_ASSIGN_REF | ZEND_SEND_REF => Fact::REFERENCE,
            ZEND_BIND_STATIC if inst.extended & ZEND_BIND_REF != 0 => Fact::REFERENCE,
            // An arrow function captures even what is undefined.
            ZEND_BIND_STATIC if inst.extended & ZEND_BIND_IMPLICIT != 0 => Fact::ANY.with(MAY_BE_UNDEF),
            ZEND_BIND_STATIC => Fact::ANY,
            ZEND_ASSIGN if old.may_be(MAY_BE_REF) => Fact::REFERENCE,
            _ if old.may_be(MAY_BE_REF) || self.code.op1_access(index).may_make_reference() => {
                Fact::REFERENCE.with(undefined)
            }
            ZEND_ASSIGN => self.input(index, OP2),
            ZEND_ASSIGN_OP | ZEND_PRE_INC | ZEND_PRE_DEC | ZEND_POST_INC | ZEND_POST_DEC => self.updated(index),
            ZEND_VERIFY_RETURN_TYPE => self.verified(old).with(undefined),
            ZEND_ASSIGN_DIM => self.with_element_assigned(index, wants_shapes),
            // Every other change is to an element, which may become anything.
            _ => Fact { detail: Detail::None, ..old }.join(Fact::of(MAY_BE_ARRAY)),
        }
    }

    fn new_op2(self, index: usize) -> Fact<'a> {
        let inst = &self.code.insts[index];
        match inst.opcode {
            ZEND_FE_FETCH_R if inst.op2.is_variable() && !self.operand(index, OP2).may_be(MAY_BE_REF) => {
                self.iterated_value(index)
            }
            ZEND_BIND_LEXICAL | ZEND_FE_FETCH_R | ZEND_FE_FETCH_RW | ZEND_ASSIGN_REF => Fact::REFERENCE,
            _ => Fact::UNKNOWN,
        }
    }

    fn result(self, index: usize, wants_shapes: bool) -> Fact<'a> {
        let inst = &self.code.insts[index];
        let writes_reference = || self.operand(index, OP1).may_be(MAY_BE_REF);
        match inst.opcode {
            ZEND_QM_ASSIGN | ZEND_POST_INC | ZEND_POST_DEC => self.input(index, OP1),
            ZEND_COALESCE => self.input(index, OP1).keeping(!MAY_BE_NULL),
            ZEND_JMP_SET => self.input(index, OP1).keeping(!(MAY_BE_NULL | MAY_BE_FALSE)),
            ZEND_JMP_NULL if inst.extended & ZEND_SHORT_CIRCUITING_CHAIN_MASK == ZEND_SHORT_CIRCUITING_CHAIN_EXPR => {
                Fact::of(MAY_BE_NULL)
            }
            ZEND_JMPZ_EX => Fact::bool(false),
            ZEND_JMPNZ_EX => Fact::bool(true),
            ZEND_ASSIGN if !writes_reference() => self.input(index, OP2),
            ZEND_ASSIGN_OP | ZEND_PRE_INC | ZEND_PRE_DEC if !writes_reference() => self.updated(index),
            _ if inst.has(Traits::OPERATOR | Traits::COMPARES) => self.operated(index),
            ZEND_BOOL
            | ZEND_BOOL_NOT
            | ZEND_BW_NOT
            | ZEND_TYPE_CHECK
            | ZEND_ISSET_ISEMPTY_CV
            | ZEND_STRLEN
            | ZEND_CAST => self.unary(index),

            ZEND_INIT_ARRAY | ZEND_ADD_ARRAY_ELEMENT => self.with_element_added(index, wants_shapes),
            ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_IS | ZEND_FETCH_LIST_R => self.fetched_element(index),
            ZEND_ISSET_ISEMPTY_DIM_OBJ | ZEND_ARRAY_KEY_EXISTS | ZEND_IN_ARRAY => Fact::decided(self.membership(index)),
            ZEND_COUNT => self.counted(index),
            ZEND_FE_RESET_R => self.iterator(index),
            ZEND_FE_FETCH_R => self.iterated_key(index),

            ZEND_NEW => self.new_object(index),
            ZEND_FETCH_THIS => self.this(),
            ZEND_CLONE => self.receiver(index).keeping(MAY_BE_OBJECT),

            ZEND_INSTANCEOF => Fact::decided(self.instance_test(index)),
            ZEND_CATCH => self.caught(index),

            ZEND_RECV | ZEND_RECV_INIT => self.parameter(index),
            ZEND_VERIFY_RETURN_TYPE => self.verified(self.operand(index, OP1)),
            ZEND_DO_FCALL | ZEND_DO_ICALL | ZEND_DO_UCALL | ZEND_DO_FCALL_BY_NAME => self.call_result(index),
            _ if inst.has(Traits::FRAMELESS) => self.frameless_result(index),
            // What is no PHP value is treated as the one that allows the least.
            _ => match inst.info().result_types {
                0 => Fact::REFERENCE,
                kinds => Fact::of(kinds),
            },
        }
    }
}
