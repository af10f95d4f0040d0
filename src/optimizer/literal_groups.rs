//! How many adjacent literals a constant operand stands for. Names are followed by their other spellings.

use super::code::{Arg, Code, Inst};
use crate::ffi::zend::*;

pub fn is_static_property_access(opcode: u32) -> bool {
    matches!(
        opcode,
        ZEND_FETCH_STATIC_PROP_R
            | ZEND_FETCH_STATIC_PROP_W
            | ZEND_FETCH_STATIC_PROP_RW
            | ZEND_FETCH_STATIC_PROP_IS
            | ZEND_FETCH_STATIC_PROP_UNSET
            | ZEND_FETCH_STATIC_PROP_FUNC_ARG
            | ZEND_ASSIGN_STATIC_PROP
            | ZEND_ASSIGN_STATIC_PROP_OP
            | ZEND_ASSIGN_STATIC_PROP_REF
            | ZEND_PRE_INC_STATIC_PROP
            | ZEND_PRE_DEC_STATIC_PROP
            | ZEND_POST_INC_STATIC_PROP
            | ZEND_POST_DEC_STATIC_PROP
            | ZEND_UNSET_STATIC_PROP
            | ZEND_ISSET_ISEMPTY_STATIC_PROP
    )
}

/// An unqualified constant in a namespace, which falls back on the global one.
pub fn has_global_fallback(fetch_constant: &Inst) -> bool {
    fetch_constant.op1.number() & IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE != 0
}

pub fn op1_width(inst: &Inst) -> u32 {
    match inst.opcode {
        ZEND_INIT_STATIC_METHOD_CALL
        | ZEND_NEW
        | ZEND_CATCH
        | ZEND_FETCH_CLASS_CONSTANT
        | ZEND_DECLARE_CLASS
        | ZEND_DECLARE_CLASS_DELAYED => 2,
        _ => 1,
    }
}

pub fn op2_width(code: &Code, inst: &Inst) -> u32 {
    match inst.opcode {
        ZEND_INIT_NS_FCALL_BY_NAME => 3,
        ZEND_FETCH_CONSTANT => 2 + u32::from(has_global_fallback(inst)),
        ZEND_INIT_FCALL_BY_NAME
        | ZEND_INIT_METHOD_CALL
        | ZEND_INIT_STATIC_METHOD_CALL
        | ZEND_FETCH_CLASS
        | ZEND_INSTANCEOF => 2,
        opcode if is_static_property_access(opcode) => 2,
        _ => 1 + u32::from(is_converted_key(code, inst.op2)),
    }
}

/// A key such as `"1"` is stored as an integer, with the string behind it for `ArrayAccess`.
pub fn is_converted_key(code: &Code, arg: Arg) -> bool {
    let Arg::Const(index) = arg else { return false };
    let literal = code.literals[index as usize];
    literal.extra == ZEND_EXTRA_VALUE && literal.value.type_code() == IS_LONG
}
