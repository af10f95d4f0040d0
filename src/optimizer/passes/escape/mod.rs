//! Replaces arrays and objects that never leave their function by a variable for each element or property.
//!
//! What the fields hold is known only once they are variables, so the rewrite is made on a copy, which is analysed
//! and then kept only if no field can be read while unset, fail its declared type, or have a destructor.

mod aggregates;

use super::Function;
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::analysis::ssa::{OP1, OP2};
use crate::optimizer::analysis::{Analysis, Typed};
use crate::optimizer::code::{Arg, Code, Inst};
use crate::optimizer::edit::Insertions;
use aggregates::{Aggregate, Creation, Initial};

/// Leaves the analysis stale.
pub fn run(function: &mut Function) -> u32 {
    let mut candidates = aggregates::find(function);
    // A second try leaves out those that failed the first.
    for _ in 0..2 {
        if candidates.is_empty() {
            break;
        }
        let Some((code, first_fields)) = split(function, &candidates) else { break };
        let analysis = Analysis::of(&code, function.world, false, None);
        let verdicts =
            judge(Typed { code: &code, world: function.world, analysis: &analysis }, &candidates, &first_fields);
        if !verdicts.contains(&false) {
            *function.code = code;
            return candidates.len() as u32;
        }
        let mut verdicts = verdicts.into_iter();
        candidates.retain(|_| verdicts.next() == Some(true));
    }
    0
}

/// The rewritten function, and the slot of each aggregate's first field.
fn split<'a>(function: &Function<'_, 'a>, candidates: &[Aggregate<'a>]) -> Option<(Code<'a>, Vec<u32>)> {
    let mut code = function.code.clone();
    let mut names: Vec<_> = (0..code.variable_count).map(|slot| code.variable_name(Slot(slot))).collect();
    let mut first_fields = Vec::new();
    for aggregate in candidates {
        first_fields.push(names.len() as u32);
        for field in &aggregate.fields {
            let name = format!("{}.{}", code.variable_name(aggregate.variable), field.name());
            names.push(function.world.constants.string(name.as_bytes())?.as_str()?);
        }
    }
    code.set_variables(names, |slot| slot);

    let mut insertions = Insertions::new();
    for (aggregate, &first) in candidates.iter().zip(&first_fields) {
        let variable = |field: usize| Arg::Cv(Slot(first + field as u32));
        for creation in &aggregate.creations {
            create(&mut code, creation, aggregate.fields.len(), variable, &mut insertions);
        }
        for &(index, field) in &aggregate.accesses {
            access(&mut code, index, variable(field));
        }
    }
    code.insert(insertions);
    Some((code, first_fields))
}

/// Elements are evaluated where they were, and assigned together: one may be made from the old value of another.
fn create<'a>(
    code: &mut Code<'a>,
    creation: &Creation<'a>,
    count: usize,
    variable: impl Fn(usize) -> Arg,
    insertions: &mut Insertions,
) {
    let assignment = code.insts[creation.assignment];
    let mut is_set = vec![false; count];
    creation.allocation.iter().for_each(|&index| code.insts[index].erase());
    for &(field, initial) in &creation.initials {
        let value = match initial {
            Initial::Constant(value) => code.add_literal(value),
            Initial::Element(index) => {
                let (element, held) = (code.insts[index], Arg::Tmp(code.add_temporary()));
                code.insts[index] = element.unary(ZEND_QM_ASSIGN, element.op1, held);
                held
            }
        };
        is_set[field] = true;
        insertions.push((
            creation.assignment,
            Inst { op2: value, ..assignment.unary(ZEND_ASSIGN, variable(field), Arg::NONE) },
        ));
    }
    let unset = (0..count).filter(|&field| !is_set[field]);
    insertions
        .extend(unset.map(|field| (creation.assignment, assignment.unary(ZEND_UNSET_CV, variable(field), Arg::NONE))));
    code.insts[creation.assignment].erase();
}

fn access(code: &mut Code, index: usize, variable: Arg) {
    let inst = code.insts[index];
    let opcode = aggregates::on_variable(inst.opcode).expect("only known accesses are collected");
    let mut replacement = inst.unary(opcode, variable, inst.result);
    if inst.info().has_op_data() {
        replacement.op2 = code.insts[index + 1].op1;
        code.insts[index + 1].erase();
    }
    if opcode == ZEND_ASSIGN_OP {
        replacement.extended = inst.extended;
    }
    code.insts[index] = replacement;
}

fn judge<'a>(typed: Typed<'_, 'a>, candidates: &[Aggregate<'a>], first_fields: &[u32]) -> Vec<bool> {
    let mut verdicts = vec![true; candidates.len()];
    for (index, inst) in typed.code.insts.iter().enumerate() {
        let Arg::Cv(slot) = inst.op1 else { continue };
        let Some(owner) = first_fields.partition_point(|&first| first <= slot.0).checked_sub(1) else { continue };
        let field = &candidates[owner].fields[(slot.0 - first_fields[owner]) as usize];
        let stored = inst
            .info()
            .op1
            .may_modify()
            .then(|| typed.analysis.defined(index, OP1))
            .filter(|_| inst.opcode != ZEND_UNSET_CV);
        let is_sound = stored.is_none_or(|stored| {
            !stored.may_have_destructor() && field.declared.is_none_or(|declared| typed.admits(declared, stored))
        });
        let reads_quietly = typed.takes_quietly(index, OP1)
            && (inst.op2.is_unused() || !typed.operand(index, OP2).may_have_destructor());
        verdicts[owner] &= is_sound && reads_quietly || !typed.analysis.runs(index);
    }
    verdicts
}
