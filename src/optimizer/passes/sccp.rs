//! The half of sparse conditional constant propagation that puts known values in place of operands and results.

use super::Function;
use crate::ffi::zend::*;
use crate::ffi::{Constants, Zval};
use crate::optimizer::analysis::effects::cast_is_quiet;
use crate::optimizer::analysis::fact::Fact;
use crate::optimizer::analysis::ssa::{OP1, OP2, RESULT, User};
use crate::optimizer::code::{Arg, Inst};
use crate::optimizer::opcodes::{Access, Traits};
use smallvec::SmallVec;

pub fn run(function: &mut Function) -> u32 {
    let mut changes = 0;
    for index in touching_constants(function) {
        if fold(function, index).is_some() {
            changes += 1;
        } else {
            changes += [OP1, OP2]
                .map(|position| u32::from(substitute(function, index, position).is_some()))
                .iter()
                .sum::<u32>();
        }
    }
    changes
}

/// The oplines that can run and that make or use a constant, in order.
fn touching_constants(function: &Function) -> SmallVec<[usize; 32]> {
    let (analysis, mut oplines) = (&function.analysis, SmallVec::new());
    for value in analysis.constant_values() {
        let users = analysis
            .ssa
            .users(value)
            .filter_map(|user| if let User::Opline { index, .. } = user { Some(index) } else { None });
        oplines.extend(users.chain(analysis.ssa.defining_opline(value)).filter(|&index| analysis.runs(index)));
    }
    oplines.sort_unstable();
    oplines.dedup();
    oplines
}

/// Replaces an opline by its result.
fn fold(function: &mut Function, index: usize) -> Option<()> {
    let inst = function.code.insts[index];
    let value = function.analysis.defined(index, RESULT).constant()?;
    let mut operands = SmallVec::<[_; 3]>::from_slice(&[(index, OP1), (index, OP2)]);
    match inst.opcode {
        ZEND_DO_ICALL => return function.replace_call(index, function.typed().folded_call(index)?),
        _ if inst.has(Traits::FRAMELESS) => {
            function.typed().folded_frameless_call(index)?;
            operands.extend(inst.info().has_op_data().then_some((index + 1, OP1)));
        }
        ZEND_QM_ASSIGN if inst.op1.is_const() => return None,
        _ if function.analysis.ssa.defined(index, OP1).is_some() => return None,
        _ => function.typed().is_quiet(index).then_some(())?,
    }
    if inst.has(Traits::EXTENDS) {
        operands.push((index, RESULT));
    }
    operands.iter().all(|&(at, position)| function.can_release(at, position)).then_some(())?;
    (!starts_longer_array(function, index)).then_some(())?;
    operands.into_iter().for_each(|(at, position)| function.release(at, position));
    function.code.insts[index].result = inst.result;
    function.replace_by_constant(index, value);
    Some(())
}

/// An array that is still being built must stay writable, unless all the rest of it folds too.
fn starts_longer_array(function: &Function, mut index: usize) -> bool {
    const LONGEST_CHECKED: usize = 64;
    let ssa = &function.analysis.ssa;
    for _ in 0..LONGEST_CHECKED {
        match ssa.defined(index, RESULT).and_then(|value| ssa.only_user(value)) {
            Some(User::Opline { index: next, position: RESULT }) => index = next,
            Some(User::Phi(_)) => {
                return matches!(function.code.insts[index].opcode, ZEND_INIT_ARRAY | ZEND_ADD_ARRAY_ELEMENT);
            }
            _ => return false,
        }
        let will_release = |position: usize| {
            !function.code.insts[index].args()[position].is_temporary() || function.can_release(index, position)
        };
        let folds = function.analysis.defined(index, RESULT).constant().is_some() && function.typed().is_quiet(index);
        if !(folds && will_release(OP1) && will_release(OP2)) {
            return true;
        }
    }
    true
}

/// The form in which the opline's handlers take `value` as a literal.
fn literal_for<'a>(function: &Function<'_, 'a>, index: usize, position: usize, value: Zval<'a>) -> Option<Zval<'a>> {
    let (code, inst) = (&*function.code, &function.code.insts[index]);
    let (access, takes_constant) = match position {
        OP1 => {
            (code.op1_access(index), inst.has(Traits::CONST1) || matches!(inst.opcode, ZEND_OP_DATA | ZEND_SEND_VAR))
        }
        _ => (code.op2_access(index), inst.has(Traits::CONST2)),
    };
    (takes_constant && matches!(access, Access::Read | Access::Probe)).then_some(())?;
    if inst.has(Traits::OPERATOR) {
        let changed = Inst {
            op1: if position == OP1 { Arg::Const(0) } else { inst.op1 },
            op2: if position == OP2 { Arg::Const(0) } else { inst.op2 },
            ..*inst
        };
        let is_symmetric = inst.has(Traits::SMART) && value.type_code() != IS_ARRAY || function.typed().is_quiet(index);
        (!(changed.op1.is_const() && changed.op2.is_const()) && (is_symmetric || !changed.would_swap()))
            .then_some(())?;
    }
    if inst.has(Traits::TEXT) && value.as_str().is_none() {
        return cast_is_quiet(IS_STRING, Fact::literal(value))
            .then(|| function.world.constants.cast(IS_STRING, value))?;
    }
    let is_plain_key = || value.as_int().is_some() || value.as_str().is_some_and(|text| !Constants::is_numeric(text));
    (position == OP1 || !inst.has(Traits::KEYED) || is_plain_key()).then_some(value)
}

fn substitute(function: &mut Function, index: usize, position: usize) -> Option<()> {
    let known = function.analysis.fact(function.analysis.ssa.used(index, position)?).constant()?;
    let value =
        literal_for(function, index, position, known).filter(|_| !function.typed().shows_temporary(index, position))?;
    function.can_release(index, position).then(|| function.release(index, position))?;
    let literal = function.code.add_literal(value);
    function.set_operand(index, position, literal, None);
    let inst = &mut function.code.insts[index];
    if inst.opcode == ZEND_SEND_VAR {
        inst.opcode = ZEND_SEND_VAL;
    }
    Some(())
}
