//! Reads a value where it already is, instead of from a copy.

use super::Function;
use crate::ffi::zend::*;
use crate::optimizer::analysis::ssa::{Definition, OP1, OP2, RESULT, User, Value};
use crate::optimizer::code::{Arg, Inst};
use crate::optimizer::opcodes::{Access, Traits};
use smallvec::SmallVec;

pub fn run(function: &mut Function) -> u32 {
    let mut definition_counts = Vec::new();
    let is_copy = |inst: &Inst| match inst.opcode {
        ZEND_QM_ASSIGN => inst.op1.slot().is_some(),
        ZEND_ASSIGN => inst.op1.is_variable() && (inst.op2.is_variable() || !inst.result.is_unused()),
        _ => false,
    };
    function.rewrite(is_copy, |function, index| {
        let forwarded = forward_result(function, index);
        let is_between_variables =
            function.code.insts[index].opcode == ZEND_ASSIGN && function.code.insts[index].op2.is_variable();
        is_between_variables.then(|| forward_variable(function, index, &mut definition_counts)).flatten().or(forwarded)
    })
}

/// Whether the opline only reads this operand, and would do just the same with `source` there.
fn accepts(function: &Function, index: usize, position: usize, source: Arg) -> bool {
    let (code, mut inst) = (&*function.code, function.code.insts[index]);
    let (access, takes_any_value) = match position {
        OP1 => (
            code.op1_access(index),
            inst.has(Traits::CONST1) && inst.opcode != ZEND_SEND_VAL_EX || inst.opcode == ZEND_SEND_VAR,
        ),
        OP2 => (code.op2_access(index), inst.has(Traits::CONST2)),
        _ => return false,
    };
    // A temporary that is kept alive is freed elsewhere.
    let is_freed_later = position == OP1 && inst.has(Traits::KEEPS) && inst.op1.is_temporary();
    let is_aliased = inst.args().contains(&source) && inst.info().op1.may_modify()
        || inst.info().has_op_data() && code.insts[index + 1].op1 == source;
    *inst.args_mut()[position] = source;
    takes_any_value
        && matches!(access, Access::Read | Access::Probe)
        && !is_freed_later
        && !is_aliased
        && !function.typed().shows_temporary(index, position)
        && (!inst.would_swap() || function.typed().is_quiet(index))
}

fn redirect(function: &mut Function, index: usize, position: usize, source: Arg, value: Value) {
    function.set_operand(index, position, source, Some(value));
    let inst = &mut function.code.insts[index];
    if inst.opcode == ZEND_SEND_VAL && source.is_variable() {
        inst.opcode = ZEND_SEND_VAR;
    }
}

/// `T = $x; use T` and `T = ($x = ...); use T`.
fn forward_result(function: &mut Function, index: usize) -> Option<()> {
    let (ssa, inst) = (&function.analysis.ssa, function.code.insts[index]);
    let User::Opline { index: user, position } = ssa.only_user(ssa.defined(index, RESULT)?)? else { return None };
    let value = if inst.opcode == ZEND_ASSIGN { ssa.defined(index, OP1) } else { ssa.used(index, OP1) }?;
    let is_plain = !function.analysis.fact(value).may_be(MAY_BE_UNDEF | MAY_BE_REF);
    (is_plain && function.previous(user) == Some(index) && accepts(function, user, position, inst.op1)).then_some(())?;
    redirect(function, user, position, inst.op1, value);
    if inst.opcode == ZEND_ASSIGN {
        function.drop_result(index)
    } else {
        function.erase(index)
    }
    Some(())
}

/// After `$copy = $original`, where the original never changes. That pays if the copy can then go.
fn forward_variable(function: &mut Function, index: usize, definition_counts: &mut Vec<u32>) -> Option<()> {
    let (ssa, source) = (&function.analysis.ssa, function.code.insts[index].op2);
    let (original, copy) = (ssa.used(index, OP2)?, ssa.defined(index, OP1)?);
    let is_plain = |value| {
        Some(function.analysis.fact(value))
            .is_some_and(|fact| !fact.may_be(MAY_BE_UNDEF) && !fact.may_have_destructor())
    };
    (is_plain(original) && is_plain(copy)).then_some(())?;
    if definition_counts.is_empty() {
        definition_counts.resize(function.code.slot_count as usize, 0);
        let written = ssa.values().filter(|&value| matches!(ssa.definition(value), Definition::Opline(_)));
        written.for_each(|value| definition_counts[ssa.slot(value).index()] += 1);
    }
    (definition_counts[ssa.slot(original).index()] == 1).then_some(())?;
    let readers = ssa.users(copy).filter_map(|user| match user {
        User::Opline { index, position } if accepts(function, index, position, source) => Some((index, position)),
        _ => None,
    });
    let readers: SmallVec<[_; 8]> = readers.collect();
    readers.iter().for_each(|&(index, position)| redirect(function, index, position, source, original));
    (!readers.is_empty()).then_some(())
}
