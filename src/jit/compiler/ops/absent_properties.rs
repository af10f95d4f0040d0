//! Asking quietly for a property that an object does not have.

use super::dynamic_properties::place_of;
use super::names::{Name, memo};
use super::objects::{check_not_lazy, object_operand};
use super::places::conclude_fetch;
use super::scope::scope_value;
use super::truth::conclude_isset;
use crate::ffi::Class;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Context, Hold, Lowered};
use crate::jit::ir::{Helper, Reason};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Whether the opline, which is quiet about that, has met objects and never a declared property.
pub fn is_expected(cx: &Context) -> bool {
    let have_no_magic = |classes: Vec<Class>| {
        !classes.is_empty() && classes.iter().all(|it| it.has_standard_members() && !it.has_flag(ZEND_ACC_USE_GUARDS))
    };
    cx.speculates()
        && cx.observed(Port::Found).is_none()
        && cx.op().op2_literal(0).is_some()
        && have_no_magic(cx.site().classes(cx.op()))
}

/// `isset($o->p)` and the left side of `$o->p ?? $x`, where the object has no such property
pub fn miss(mut cx: Checking) -> Lowered {
    let (literal, object) = (cx.op().op2_literal(0)?, object_operand(&mut cx)?.1);
    let (name, scope, base) = (cx.constant(literal), scope_value(&mut cx), cx.payload(object));
    let is_undeclared = memo(&mut cx, Helper::LacksProperty, object, Name::Literal(literal.as_str()?), scope);
    let is_undeclared = cx.is_set(is_undeclared);
    cx.speculate(is_undeclared, Reason::Property);
    check_not_lazy(&mut cx, base);
    let place = place_of(&mut cx, object, name);
    let found = cx.load_zval(place, Types::SLOT, Hold::Heap);
    let is_missing = cx.has_type(found, Types::UNDEF);
    cx.or_slow_path(is_missing);
    let nothing = cx.bare(Types::UNDEF).into();
    if cx.op().opcode() == ZEND_FETCH_OBJ_IS { conclude_fetch(cx, nothing, true) } else { conclude_isset(cx, nothing) }
}
