//! Removes the computations and stores that nothing can observe: marks what is needed, then sweeps the rest.

use super::Function;
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::analysis::fact::COUNTED;
use crate::optimizer::analysis::ssa::{Definition, OP1, OP2, Phi, RESULT, User, Value};
use crate::optimizer::code::{Arg, Inst};
use crate::optimizer::opcodes::{Access, Traits};
use smallvec::SmallVec;

pub fn run(function: &mut Function) -> u32 {
    let unwound = Unwound::of(function);
    let is_dead = find_dead(function, &unwound);
    let mut changes = 0;
    for index in 0..function.code.insts.len() {
        let (inst, is_dead) = (&function.code.insts[index], is_dead.get(index) == Some(&true));
        changes += u32::from(match inst.opcode {
            ZEND_FREE if is_dead => sweep_free(function, index),
            _ if is_dead => sweep(function, index),
            _ if unwound.has_result_of(inst) => false,
            _ => inst.result.is_temporary() && inst.can_drop_result() && drop_unused_result(function, index),
        });
    }
    changes
}

/// The temporaries of expressions that a `throw` cuts short. Nothing uses them, but unwinding frees them, so each of
/// their definitions must stay.
struct Unwound(Vec<Slot>);

impl Unwound {
    fn of(function: &Function) -> Self {
        let cfg = &function.analysis.cfg;
        let unreachable = cfg.blocks().filter(|&block| !cfg.is_reachable(block)).flat_map(|block| cfg.oplines(block));
        let mut slots: Vec<_> = unreachable
            .flat_map(|index| function.code.insts[index as usize].consumed().filter_map(Arg::slot))
            .collect();
        slots.sort_unstable();
        Self(slots)
    }

    fn has_result_of(&self, inst: &Inst) -> bool {
        inst.result.slot().is_some_and(|slot| self.0.binary_search(&slot).is_ok())
    }
}

fn operands(function: &Function, index: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
    let data = function.code.insts[index].info().has_op_data().then_some((index + 1, OP1));
    [(index, OP1), (index, OP2)].into_iter().chain(data)
}

/// The temporaries that would have to be freed if the opline went.
fn owned_operands(function: &Function, index: usize) -> SmallVec<[(usize, usize); 3]> {
    let is_owned = |&(at, position): &(usize, usize)| {
        let inst = &function.code.insts[at];
        let is_kept = position == OP1 && inst.has(Traits::KEEPS);
        inst.args()[position].is_temporary() && !is_kept && function.typed().operand(at, position).may_be(COUNTED)
    };
    operands(function, index).filter(is_owned).collect()
}

fn could_go(function: &Function, index: usize) -> bool {
    let (typed, ssa, inst) = (function.typed(), &function.analysis.ssa, &function.code.insts[index]);
    if inst.opcode == ZEND_FREE {
        return function.analysis.runs(index);
    }
    // Each branch of a conditional expression must leave its value.
    let result_can_go = |result| {
        !function.analysis.fact(result).may_have_destructor()
            && !ssa.users(result).any(|user| matches!(user, User::Phi(_)))
    };
    let store_can_go = |new| {
        // A store that releases memory stays, and so later stores know what they overwrite.
        let releases = typed.operand(index, OP1).may_be(COUNTED) && inst.info().op1 == Access::Set;
        !releases
            && !function.analysis.fact(new).may_have_destructor()
            && !function.code.is_parameter(ssa.slot(new))
            && function.code.tries.is_empty()
    };
    ssa.defined(index, RESULT).is_none_or(result_can_go)
        && ssa.defined(index, OP1).is_none_or(store_can_go)
        && typed.is_quiet(index)
        && function.analysis.runs(index)
        && owned_operands(function, index).len() <= 1
}

/// Whether an opline depends on the value in an operand. What it only overwrites, it does not.
fn needs(inst: &Inst, position: usize) -> bool {
    match position {
        OP1 => inst.info().op1 != Access::Set || inst.op1.is_temporary(),
        OP2 => inst.info().op2 != Access::Set,
        _ => true,
    }
}

/// A string or array that a loop builds on can reach `memory_limit`, which may be all that ends the loop.
fn may_keep_growing(function: &Function, phi: &Phi) -> bool {
    let analysis = &function.analysis;
    let builds_on_it = |user| match user {
        User::Opline { index, position } => needs(&function.code.insts[index], position),
        User::Phi(_) => true,
    };
    analysis.fact(phi.value).may_be(COUNTED)
        && analysis.cfg.closes_cycle(phi.block)
        && analysis.ssa.users(phi.value).any(builds_on_it)
}

/// Presumes dead all that could go, then revives whatever the other oplines need. Empty if nothing could go.
fn find_dead(function: &Function, unwound: &Unwound) -> Vec<bool> {
    let (code, ssa) = (&*function.code, &function.analysis.ssa);
    let (mut is_dead, mut candidates) = (Vec::new(), SmallVec::<[usize; 32]>::new());
    for (index, inst) in code.insts.iter().enumerate() {
        if (inst.has(Traits::QUIETS | Traits::OPERATOR) || inst.opcode == ZEND_FREE)
            && !unwound.has_result_of(inst)
            && could_go(function, index)
        {
            is_dead.resize(code.insts.len(), false);
            is_dead[index] = true;
            candidates.push(index);
        }
    }
    if candidates.is_empty() {
        return is_dead;
    }
    let definitions =
        candidates.iter().flat_map(|&index| [OP1, RESULT].map(|position| ssa.defined(index, position))).flatten();
    let is_root = |user| matches!(user, User::Opline { index, position } if !is_dead[code.owner(index)] && needs(&code.insts[index], position));
    let mut pending: SmallVec<[Value; 32]> = definitions
        .chain(ssa.phis.iter().map(|phi| phi.value))
        .filter(|&value| ssa.users(value).any(is_root))
        .chain(ssa.phis.iter().filter(|phi| may_keep_growing(function, phi)).map(|phi| phi.value))
        .collect();
    let mut is_phi_needed = vec![false; ssa.phis.len()];
    while let Some(value) = pending.pop() {
        match ssa.definition(value) {
            Definition::Phi(phi) if !std::mem::replace(&mut is_phi_needed[phi as usize], true) => {
                pending.extend(ssa.sources(phi as usize))
            }
            Definition::Opline(source) if std::mem::take(&mut is_dead[source as usize]) => {
                let inputs = operands(function, source as usize).chain([(source as usize, RESULT)]);
                pending.extend(
                    inputs
                        .filter(|&(at, position)| needs(&code.insts[at], position))
                        .filter_map(|(at, position)| ssa.used(at, position)),
                );
            }
            _ => {}
        }
    }
    is_dead
}

fn was_swept(function: &Function, index: usize, position: usize) -> bool {
    let ssa = &function.analysis.ssa;
    let Some(value) = ssa.used(index, position) else { return true };
    ssa.defining_opline(value)
        .is_some_and(|source| [OP1, OP2, RESULT].iter().all(|&at| ssa.defined(source, at) != Some(value)))
}

fn sweep(function: &mut Function, index: usize) -> bool {
    let orphan = owned_operands(function, index).into_iter().find(|&(at, position)| !was_swept(function, at, position));
    let orphan = orphan
        .map(|(at, position)| (function.code.insts[at].args()[position], function.analysis.ssa.used(at, position)));
    function.erase(index);
    if let Some((arg, value)) = orphan {
        function.code.insts[index].opcode = ZEND_FREE;
        function.set_operand(index, OP1, arg, value);
    }
    true
}

/// The frees of a loop's or a `switch`'s subject go all together or not at all.
fn sweep_free(function: &mut Function, index: usize) -> bool {
    let is_needless = was_swept(function, index, OP1)
        || function.code.insts[index].extended == 0 && !function.typed().operand(index, OP1).may_be(COUNTED);
    if is_needless {
        function.erase(index);
    }
    is_needless
}

fn drop_unused_result(function: &mut Function, index: usize) -> bool {
    let ssa = &function.analysis.ssa;
    let is_unused = ssa
        .defined(index, RESULT)
        .is_some_and(|value| ssa.users(value).next().is_none() && !function.analysis.fact(value).may_be(COUNTED));
    if is_unused {
        function.drop_result(index);
    }
    is_unused
}
