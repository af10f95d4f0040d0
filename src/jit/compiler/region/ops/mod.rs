//! The fast paths, by family of opcodes. An opcode that is not listed here runs through its handler.

mod arguments;
mod arithmetic;
mod array_builtins;
mod arrays;
mod branches;
mod builtins;
mod calls;
mod comparisons;
mod inlining;
mod iteration;
mod literals;
mod properties;
mod quiet_builtins;
mod references;
mod returns;
mod statics;
mod strings;
mod targets;
mod type_checks;
mod variables;

use super::{Builder, Lowered};
use crate::ffi::engine::{
    BIND_INIT_STATIC_OR_JMP, FRAMELESS_ICALL_1, FRAMELESS_ICALL_2, FRAMELESS_ICALL_3, JMP_FRAMELESS,
};
use crate::ffi::sys::*;

impl Builder<'_> {
    pub fn lower(&mut self) -> Lowered {
        let lower: fn(&mut Self) -> Lowered = match self.op().opcode() {
            ZEND_NOP => |_| Some(()),

            ZEND_ADD | ZEND_SUB | ZEND_MUL | ZEND_DIV | ZEND_MOD | ZEND_POW => Self::binary,
            ZEND_SL | ZEND_SR | ZEND_BW_OR | ZEND_BW_AND | ZEND_BW_XOR => Self::binary,
            ZEND_BW_NOT => Self::bitwise_not,
            ZEND_PRE_INC | ZEND_PRE_DEC | ZEND_POST_INC | ZEND_POST_DEC | ZEND_ASSIGN_OP => Self::update_variable,
            ZEND_CAST => Self::cast,

            ZEND_IS_SMALLER
            | ZEND_IS_SMALLER_OR_EQUAL
            | ZEND_IS_EQUAL
            | ZEND_IS_NOT_EQUAL
            | ZEND_CASE
            | ZEND_SPACESHIP => Self::compare,
            ZEND_IS_IDENTICAL | ZEND_IS_NOT_IDENTICAL | ZEND_CASE_STRICT => Self::identical,
            ZEND_BOOL | ZEND_BOOL_NOT => Self::truth_value,

            ZEND_JMP => Self::jump,
            ZEND_JMPZ | ZEND_JMPNZ | ZEND_JMPZ_EX | ZEND_JMPNZ_EX => Self::conditional_jump,
            ZEND_JMP_SET => Self::jump_if_set,
            ZEND_COALESCE => Self::coalesce,
            ZEND_JMP_NULL => Self::jump_if_null,
            ZEND_SWITCH_LONG | ZEND_SWITCH_STRING | ZEND_MATCH => Self::jump_table,
            ZEND_ASSERT_CHECK => Self::jump_unless_asserting,
            JMP_FRAMELESS => Self::jump_if_builtin,

            ZEND_ASSIGN => Self::assign,
            ZEND_ASSIGN_REF => Self::assign_reference,
            ZEND_MAKE_REF => Self::make_reference,
            ZEND_SEPARATE => Self::separate_temp,
            ZEND_QM_ASSIGN => Self::pass_on,
            ZEND_COPY_TMP => Self::copy_temp,
            ZEND_FREE => Self::free,
            ZEND_UNSET_CV => Self::unset_variable,
            ZEND_ISSET_ISEMPTY_CV => Self::isset_variable,
            ZEND_FETCH_THIS => Self::fetch_this,
            ZEND_BIND_GLOBAL => Self::bind_global,
            ZEND_BIND_STATIC | BIND_INIT_STATIC_OR_JMP => Self::bind_static,

            ZEND_FETCH_DIM_FUNC_ARG if self.fetches_reference() => Self::point_to_element,
            ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_IS | ZEND_FETCH_LIST_R | ZEND_FETCH_DIM_FUNC_ARG => Self::read_element,
            ZEND_FETCH_DIM_W | ZEND_FETCH_DIM_RW => Self::point_to_element,
            ZEND_ISSET_ISEMPTY_DIM_OBJ => Self::isset_element,
            ZEND_ASSIGN_DIM => Self::assign_element,
            ZEND_ASSIGN_DIM_OP => Self::update_element,
            ZEND_INIT_ARRAY | ZEND_ADD_ARRAY_ELEMENT => Self::add_to_literal,
            ZEND_IN_ARRAY => Self::in_set,

            ZEND_FE_RESET_R => Self::begin_foreach,
            ZEND_FE_FETCH_R => Self::next_in_foreach,
            ZEND_FE_FREE => Self::end_foreach,
            ZEND_YIELD => Self::yield_value,

            ZEND_FETCH_OBJ_FUNC_ARG if self.fetches_reference() => Self::point_to_property,
            ZEND_FETCH_OBJ_R | ZEND_FETCH_OBJ_IS | ZEND_FETCH_OBJ_FUNC_ARG => Self::read_property,
            ZEND_FETCH_OBJ_W | ZEND_FETCH_OBJ_RW | ZEND_FETCH_OBJ_UNSET => Self::point_to_property,
            ZEND_ISSET_ISEMPTY_PROP_OBJ => Self::isset_property,
            ZEND_ASSIGN_OBJ => Self::assign_property,
            ZEND_ASSIGN_OBJ_OP | ZEND_PRE_INC_OBJ | ZEND_PRE_DEC_OBJ | ZEND_POST_INC_OBJ | ZEND_POST_DEC_OBJ => {
                Self::update_property
            }

            ZEND_FETCH_CONSTANT => Self::fetch_constant,
            ZEND_DEFINED => Self::is_defined,
            ZEND_FETCH_CLASS_CONSTANT => Self::fetch_class_constant,
            ZEND_FETCH_STATIC_PROP_R | ZEND_FETCH_STATIC_PROP_IS | ZEND_FETCH_STATIC_PROP_FUNC_ARG => Self::read_static,
            ZEND_FETCH_STATIC_PROP_W | ZEND_FETCH_STATIC_PROP_RW => Self::point_to_static,
            ZEND_ASSIGN_STATIC_PROP => Self::assign_static,
            ZEND_ASSIGN_STATIC_PROP_OP | ZEND_PRE_INC_STATIC_PROP..=ZEND_POST_DEC_STATIC_PROP => Self::update_static,

            ZEND_CONCAT | ZEND_FAST_CONCAT => Self::concatenate,
            ZEND_ROPE_INIT | ZEND_ROPE_ADD | ZEND_ROPE_END => Self::rope,

            ZEND_TYPE_CHECK => Self::type_check,
            ZEND_INSTANCEOF => Self::instance_of,
            ZEND_RECV | ZEND_RECV_INIT => Self::receive,
            ZEND_VERIFY_RETURN_TYPE => Self::verify_return_type,

            ZEND_INIT_FCALL | ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME => Self::begin_function_call,
            ZEND_INIT_METHOD_CALL => Self::begin_method_call,
            ZEND_INIT_STATIC_METHOD_CALL => Self::begin_static_call,
            ZEND_INIT_DYNAMIC_CALL => Self::begin_closure_call,
            ZEND_NEW => Self::new_object,
            ZEND_SEND_VAL
            | ZEND_SEND_VAL_EX
            | ZEND_SEND_VAR
            | ZEND_SEND_VAR_EX
            | ZEND_SEND_VAR_NO_REF_EX
            | ZEND_SEND_FUNC_ARG
            | ZEND_SEND_REF => Self::send,
            ZEND_RECV_VARIADIC => Self::collect_arguments,
            ZEND_FUNC_NUM_ARGS => Self::count_arguments,
            ZEND_CHECK_FUNC_ARG => Self::check_argument_mode,
            ZEND_DO_FCALL | ZEND_DO_FCALL_BY_NAME | ZEND_DO_UCALL | ZEND_DO_ICALL => Self::make_call,
            ZEND_STRLEN | ZEND_COUNT | ZEND_ARRAY_KEY_EXISTS | ZEND_GET_CLASS => Self::builtin_opcode,
            FRAMELESS_ICALL_1 | FRAMELESS_ICALL_2 | FRAMELESS_ICALL_3 => Self::builtin_opcode,
            ZEND_RETURN => Self::return_value,
            _ => |_| None,
        };
        lower(self)
    }
}

/// What to do with a computed value, on the path that computed it.
type Then<'a, 'b> = &'a dyn Fn(&mut Builder<'b>, super::value::Val) -> Lowered;
