//! Writes results straight to their variables, where what those hold needs no releasing.

use super::Function;
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::analysis::fact::{COUNTED, NUMBER};
use crate::optimizer::analysis::ssa::{Definition, OP1, OP2, RESULT, Value};
use crate::optimizer::code::{Arg, Inst};
use crate::optimizer::opcodes::Traits;
use smallvec::SmallVec;

pub fn run(function: &mut Function) -> u32 {
    let is_statement = |inst: &Inst| {
        matches!(inst.opcode, ZEND_ASSIGN | ZEND_ASSIGN_OP) && inst.op1.is_variable() && inst.result.is_unused()
    };
    function.rewrite(is_statement, |function, index| {
        let (inst, old) = (function.code.insts[index], function.typed().operand(index, OP1));
        let variable = inst.op1.slot().filter(|_| !old.may_be(MAY_BE_REF))?;
        match inst.opcode {
            ZEND_ASSIGN_OP => expand_compound(function, index),
            _ if old.may_be(COUNTED) => append_in_place(function, index, variable),
            _ => store_results(function, index, variable).or_else(|| copy_without_release(function, index)),
        }
    })
}

/// Whether anything could look at the variable while the opline runs, or after it has thrown.
fn is_watched(function: &Function, index: usize, variable: Slot) -> bool {
    let cfg = &function.analysis.cfg;
    function.code.is_parameter(variable) || cfg.handler(cfg.block_at(index as u32)).is_some()
}

fn can_store(function: &Function, source: usize, variable: Slot) -> bool {
    let (typed, inst) = (function.typed(), &function.code.insts[source]);
    let result = function.analysis.defined(source, RESULT);
    let data = inst.info().has_op_data().then(|| function.code.insts[source + 1].op1);
    let reads_variable = [inst.op1, inst.op2].into_iter().chain(data).any(|arg| arg == Arg::Cv(variable));
    if !inst.has(Traits::STORES) || result.may_be(MAY_BE_REF) || !function.analysis.runs(source) {
        return false;
    }
    if reads_variable {
        return inst.has(Traits::OPERATOR)
            && typed.is_quiet(source)
            && [OP1, OP2].iter().all(|&position| typed.operand(source, position).is(NUMBER));
    }
    // If something throws once the result is there, the result goes before the variables do.
    let may_call_object = inst.has(Traits::THIS | Traits::FRAMELESS)
        || inst.has(Traits::KEYED) && typed.operand(source, OP1).may_be(MAY_BE_OBJECT);
    let may_throw_late = inst.has(Traits::ENDS_CALL)
        || may_call_object
        || data.is_some()
        || [OP1, OP2]
            .iter()
            .any(|&position| inst.args()[position].is_temporary() && !typed.takes_quietly(source, position));
    // A builtin may fill an array in place, where the collector would find it half made.
    let is_built_slowly = result.may_be(MAY_BE_ARRAY) && inst.has(Traits::ENDS_CALL) && inst.opcode != ZEND_DO_UCALL;
    let could_show = may_throw_late && result.may_have_destructor()
        || is_watched(function, source, variable) && !typed.is_quiet(source);
    !is_built_slowly && !could_show
}

/// The oplines that make the assigned value, each the last to do anything before the assignment.
fn sources(function: &Function, index: usize, value: Value) -> Option<SmallVec<[(usize, Value); 2]>> {
    let (ssa, cfg) = (&function.analysis.ssa, &function.analysis.cfg);
    let made_at = |source: Option<usize>, value| {
        source
            .filter(|&source| ssa.defined(source, RESULT) == Some(value) && ssa.only_user(value).is_some())
            .map(|source| (source, value))
    };
    let Definition::Phi(phi) = ssa.definition(value) else {
        return Some(smallvec::smallvec![made_at(function.previous(index), value)?]);
    };
    let block = cfg.block_at(index as u32);
    (ssa.phis[phi as usize].block == block && function.previous(index).is_none() && ssa.only_user(value).is_some())
        .then_some(())?;
    let arms = ssa.sources(phi as usize).zip(cfg.predecessors(block)).map(|(value, &from)| {
        let last = cfg.last_opline(from);
        let is_idle = matches!(function.code.insts[last].opcode, ZEND_JMP | ZEND_NOP | ZEND_OP_DATA);
        made_at(if is_idle { function.previous(last) } else { Some(last) }, value)
    });
    arms.collect()
}

/// `T = ADD ...; ASSIGN $x, T` becomes `$x = ADD ...`, and so do the arms of a conditional expression.
fn store_results(function: &mut Function, index: usize, variable: Slot) -> Option<()> {
    let ssa = &function.analysis.ssa;
    let (value, assigned) =
        (ssa.used(index, OP2).filter(|_| function.code.insts[index].op2.is_temporary())?, ssa.defined(index, OP1)?);
    let sources = sources(function, index, value)?;
    sources.iter().all(|&(source, _)| can_store(function, source, variable)).then_some(())?;
    for (source, made) in sources {
        function.code.insts[source].result = Arg::Cv(variable);
        function.analysis.ssa.move_to_slot(made, variable);
    }
    function.analysis.ssa.move_to_slot(value, variable);
    function.analysis.ssa.rename_uses(assigned, value);
    function.erase(index);
    Some(())
}

/// Makes the variable that an opline changed its result instead.
fn define_by_result(function: &mut Function, index: usize, replacement: Inst) {
    let ssa = &mut function.analysis.ssa;
    let assigned = ssa.defined(index, OP1);
    ssa.set_definition(index, OP1, None);
    ssa.set_definition(index, RESULT, assigned);
    function.code.insts[index] = replacement;
}

fn copy_without_release(function: &mut Function, index: usize) -> Option<()> {
    let (inst, value) = (function.code.insts[index], function.analysis.ssa.used(index, OP2));
    (inst.op1 != inst.op2).then_some(())?;
    define_by_result(function, index, inst.unary(ZEND_QM_ASSIGN, inst.op2, inst.op1));
    function.analysis.ssa.set_use(index, OP2, None);
    function.analysis.ssa.set_use(index, OP1, value);
    Some(())
}

/// `$x += 1` on numbers becomes `$x = ADD $x, 1`, which has specialised handlers.
fn expand_compound(function: &mut Function, index: usize) -> Option<()> {
    let (typed, inst) = (function.typed(), function.code.insts[index]);
    let is_arithmetic =
        inst.extended != ZEND_CONCAT && [OP1, OP2].iter().all(|&position| typed.operand(index, position).is(NUMBER));
    (is_arithmetic && typed.is_quiet(index)).then_some(())?;
    define_by_result(function, index, Inst { op2: inst.op2, ..inst.unary(inst.extended, inst.op1, inst.op1) });
    Some(())
}

/// `$x = $x . $y` becomes `$x .= $y`, which need not copy the string.
fn append_in_place(function: &mut Function, index: usize, variable: Slot) -> Option<()> {
    let source = function.private_source(index, OP2).filter(|&source| function.previous(index) == Some(source))?;
    let (typed, concat) = (function.typed(), function.code.insts[source]);
    let appends =
        concat.opcode == ZEND_CONCAT && concat.op1 == Arg::Cv(variable) && typed.operand(source, OP1).is(MAY_BE_STRING);
    (appends && (typed.is_quiet(source) || !is_watched(function, source, variable))).then_some(())?;
    let suffix = function.analysis.ssa.used(source, OP2);
    function.erase(source);
    function.code.insts[index] = Inst { extended: ZEND_CONCAT, ..concat.unary(ZEND_ASSIGN_OP, concat.op1, Arg::NONE) };
    function.set_operand(index, OP2, concat.op2, suffix);
    Some(())
}
