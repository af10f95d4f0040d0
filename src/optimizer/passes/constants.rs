//! Replaces persistent constants and known class constants by their values.

use crate::ffi::symbols::{ClassView, persistent_constant};
use crate::ffi::zend::*;
use crate::ffi::{Constants, Zval};
use crate::optimizer::analysis::world::{World, fixed_scope};
use crate::optimizer::code::{Code, Inst};
use crate::optimizer::literal_groups::has_global_fallback;

pub fn run<'a>(code: &mut Code<'a>, world: &World<'a>) -> u32 {
    let (mut changes, mut next) = (0, 0);
    while let Some(index) =
        code.find(next, |inst| matches!(inst.opcode, ZEND_FETCH_CONSTANT | ZEND_DEFINED | ZEND_FETCH_CLASS_CONSTANT))
    {
        next = index + 1;
        let inst = &code.insts[index];
        let global = |name: Option<_>| persistent_constant(name.filter(|_| world.sharing.has_same_extensions())?);
        let value = match inst.opcode {
            ZEND_FETCH_CONSTANT if !has_global_fallback(inst) => global(code.name(inst.op2, 1)),
            ZEND_DEFINED => global(code.name(inst.op1, 0)).map(|_| Constants::bool(true)),
            ZEND_FETCH_CLASS_CONSTANT => class_constant(code, world, inst),
            _ => continue,
        };
        if let Some(value) = value.filter(|&value| is_plain(value)).and_then(|value| world.constants.copy(value)) {
            code.replace_by_constant(index, value);
            changes += 1;
        }
    }
    changes
}

/// No object, resource or expression, at any depth.
fn is_plain(value: Zval) -> bool {
    let mut pending = smallvec::SmallVec::<[Zval; 4]>::from_elem(value, 1);
    while let Some(value) = pending.pop() {
        match value.live_array() {
            Some(array) => pending.extend(array.entries().map(|(_, element)| element)),
            None if !(IS_NULL..=IS_STRING).contains(&value.type_code()) => return false,
            None => {}
        }
    }
    true
}

fn class_constant<'a>(code: &Code<'a>, world: &World<'a>, inst: &Inst) -> Option<Zval<'a>> {
    let builtin = || {
        let name = code.name(inst.op1, 1).filter(|_| world.sharing.has_same_extensions())?;
        Some((ClassView::builtin(name.bytes())?, false))
    };
    let (class, may_be_subclass) = world.class_operand(code, inst.op1).or_else(builtin)?;
    // Fetching from an enum evaluates all its cases, which may fail; fetching from a trait always does.
    (!class.has_flag(ZEND_ACC_ENUM | ZEND_ACC_TRAIT)).then_some(())?;
    let (value, flags) = class.constant(code.name(inst.op2, 0)?)?;
    let is_visible = flags & ZEND_ACC_PUBLIC != 0 || fixed_scope(code.source) == Some(class);
    let is_fixed = !may_be_subclass || flags & ZEND_ACC_FINAL != 0;
    // A builtin's arrays are persistent down to their elements, which a request must not count references to.
    let is_copyable = !class.is_builtin() || value.type_code() != IS_ARRAY;
    (is_visible && is_fixed && is_copyable && flags & ZEND_ACC_DEPRECATED == 0).then_some(value)
}
