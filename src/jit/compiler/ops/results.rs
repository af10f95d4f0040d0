//! What a call is known to give.

use super::names::declared;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, Op, OpArray, Operand};
use crate::jit::compiler::model::{Context, Type};
use crate::jit::types::Types;

/// What `self` means in the function's types, where that is the same for every call.
pub fn fixed_scope(function: Callable) -> Option<Class> {
    function.scope().filter(|_| !function.has_flag(ZEND_ACC_CLOSURE))
}

/// A `return` inside a `foreach` or `switch` checks its value, then releases their subjects, and only then reads a
/// reference. A destructor can change that in between.
fn returns_what_it_checks(code: OpArray) -> bool {
    let may_check_reference =
        |op: Op| op.opcode() == ZEND_VERIFY_RETURN_TYPE && matches!(op.op1(), Operand::Cv(_) | Operand::Var(_));
    let mut pairs = code.ops().zip(code.ops().skip(1));
    code.callable().return_type().is_none()
        || pairs.all(|(op, next)| !may_check_reference(op) || next.opcode() == ZEND_RETURN)
}

pub fn result_type(cx: &Context, function: Callable) -> Type {
    match function.code().filter(|_| !function.has_flag(ZEND_ACC_RETURN_REFERENCE)) {
        Some(_) if function.has_flag(ZEND_ACC_GENERATOR) => Types::OBJECT.into(),
        Some(code) if returns_what_it_checks(code) => declared(cx, function.return_type(), fixed_scope(function)),
        Some(_) => Types::ANY.into(),
        // Only debug builds hold a builtin to its declaration, and some hand back a reference that they were given.
        None => (Types::ANY | Types::REFERENCE).into(),
    }
}
