//! The half of sparse conditional constant propagation that removes decided branches.
//!
//! It leaves the analysis stale, and the dead sides for `unreachable` to remove.

use super::Function;
use crate::ffi::Constants;
use crate::ffi::zend::*;
use crate::optimizer::analysis::Flow;
use crate::optimizer::analysis::effects::truth_is_quiet;
use crate::optimizer::analysis::fact::COUNTED;
use crate::optimizer::analysis::ssa::OP1;
use crate::optimizer::code::{Arg, Inst};
use crate::optimizer::edit::Insertions;
use crate::optimizer::opcodes::Traits;

pub fn run(function: &mut Function) -> u32 {
    let (mut changes, mut insertions) = (0, Insertions::new());
    for block in function.analysis.cfg.blocks() {
        let Flow::Only(next) = function.analysis.flow(block) else { continue };
        let (index, target) = (function.analysis.cfg.last_opline(block), function.analysis.cfg.oplines(next).start);
        let Some(first) = before_jump(function, index, target as usize != index + 1) else { continue };
        let branch = function.code.insts[index];
        let value = matches!(branch.opcode, ZEND_JMPZ_EX | ZEND_JMPNZ_EX)
            .then(|| Constants::bool(branch.opcode == ZEND_JMPNZ_EX));
        // What is inserted goes before the branch, whose place the last opline takes.
        insertions.extend(first.map(|first| (index, first)));
        if target as usize == index + 1 {
            function.code.insts[index].erase();
        } else {
            insertions.extend(
                value.map(|value| {
                    (index, branch.unary(ZEND_QM_ASSIGN, function.code.add_literal(value), branch.result))
                }),
            );
            function.code.insts[index] = branch.jump_to(target);
        }
        changes += 1;
    }
    function.code.insert(insertions);
    changes
}

/// What is left of a decided branch's work on its operand. The outer `None` says that the branch must stay.
fn before_jump(function: &Function, index: usize, jumps: bool) -> Option<Option<Inst>> {
    let (typed, inst) = (function.typed(), &function.code.insts[index]);
    let subject = typed.operand(index, OP1);
    let may_warn = subject.may_be(MAY_BE_UNDEF) && !typed.takes_quietly(index, OP1);
    (!may_warn && (inst.opcode == ZEND_COALESCE || inst.has(Traits::KEEPS) || truth_is_quiet(subject.read())))
        .then_some(())?;
    match inst.opcode {
        ZEND_JMP_NULL if jumps => None,
        ZEND_COALESCE | ZEND_JMP_SET if jumps => Some(Some(inst.unary(ZEND_QM_ASSIGN, inst.op1, inst.result))),
        _ if inst.has(Traits::KEEPS) => Some(None),
        _ => Some(
            (inst.op1.is_temporary() && subject.may_be(COUNTED)).then(|| inst.unary(ZEND_FREE, inst.op1, Arg::NONE)),
        ),
    }
}
