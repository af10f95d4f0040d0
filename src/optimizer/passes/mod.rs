//! The passes, one to a file. Each returns how many changes it made.

pub mod assignments;
pub mod branches;
pub mod cache_slots;
pub mod calls;
pub mod checks;
pub mod constants;
pub mod copies;
pub mod dead_code;
pub mod escape;
pub mod handlers;
pub mod in_array;
pub mod jumps;
pub mod literals;
pub mod narrowing;
pub mod nops;
pub mod peephole;
pub mod sccp;
pub mod temporaries;
pub mod unreachable;
pub mod variables;

use super::analysis::fact::COUNTED;
use super::analysis::ssa::{OP1, OP2, RESULT, Value};
use super::analysis::world::World;
use super::analysis::{Analysis, Typed};
use super::code::{Arg, Code, Inst};
use super::opcodes::Traits;
use crate::ffi::Zval;
use crate::ffi::zend::*;

/// A function in SSA form. Its methods change the oplines and the use-def chains together.
pub struct Function<'f, 'a> {
    pub code: &'f mut Code<'a>,
    pub analysis: Analysis<'a>,
    pub world: &'f World<'a>,
}

impl<'a> Function<'_, 'a> {
    pub fn typed(&self) -> Typed<'_, 'a> {
        Typed { code: self.code, world: self.world, analysis: &self.analysis }
    }

    /// Tries `change` on each opline that `is_candidate` picks and that can run, and counts the successes.
    fn rewrite(
        &mut self,
        is_candidate: impl Fn(&Inst) -> bool,
        mut change: impl FnMut(&mut Self, usize) -> Option<()>,
    ) -> u32 {
        let (mut changes, mut next) = (0, 0);
        while let Some(index) = self.code.find(next, &is_candidate) {
            changes += u32::from(self.analysis.runs(index) && change(self, index).is_some());
            next = index + 1;
        }
        changes
    }

    fn erase(&mut self, index: usize) {
        if self.code.insts[index].info().has_op_data() {
            self.analysis.ssa.remove(index + 1);
        }
        self.analysis.ssa.remove(index);
        self.code.erase_with_data(index);
    }

    fn set_operand(&mut self, index: usize, position: usize, arg: Arg, value: Option<Value>) {
        *self.code.insts[index].args_mut()[position] = arg;
        self.analysis.ssa.set_use(index, position, value);
    }

    fn drop_result(&mut self, index: usize) {
        self.code.insts[index].result = Arg::NONE;
        self.analysis.ssa.set_definition(index, RESULT, None);
    }

    /// The opline that makes an operand, if it is a temporary that nothing else makes or uses.
    fn private_source(&self, index: usize, position: usize) -> Option<usize> {
        let ssa = &self.analysis.ssa;
        let value = ssa.used(index, position).filter(|_| self.code.insts[index].args()[position].is_temporary())?;
        ssa.only_user(value)?;
        ssa.defining_opline(value).filter(|&source| ssa.defined(source, RESULT) == Some(value))
    }

    /// The opline that runs just before this one, whenever this one runs. An `OP_DATA` counts as its owner.
    fn previous(&self, index: usize) -> Option<usize> {
        let start = self.analysis.cfg.oplines(self.analysis.cfg.block_at(index as u32)).start as usize;
        self.code.last_active(start..index)
    }

    /// Whether the opline can stop using an operand, and leave nothing that would have to be freed.
    fn can_release(&self, index: usize, position: usize) -> bool {
        let inst = &self.code.insts[index];
        let fact = self.typed().operand(index, position);
        !inst.args()[position].is_temporary()
            || position == OP1 && inst.has(Traits::KEEPS)
            || !fact.may_be(COUNTED)
            || !fact.may_have_destructor()
                && self.private_source(index, position).is_some_and(|source| {
                    let source = &self.code.insts[source];
                    source.opcode == ZEND_QM_ASSIGN && source.op1.is_const() || source.can_drop_result()
                })
    }

    /// For an operand that `can_release` accepts.
    fn release(&mut self, index: usize, position: usize) {
        let is_kept = position == OP1 && self.code.insts[index].has(Traits::KEEPS);
        let source = self.private_source(index, position).filter(|_| !is_kept);
        self.set_operand(index, position, Arg::NONE, None);
        match source.map(|source| (source, self.code.insts[source])) {
            Some((source, Inst { opcode: ZEND_QM_ASSIGN, op1: Arg::Const(_), .. })) => self.erase(source),
            Some((source, inst)) if inst.can_drop_result() => self.drop_result(source),
            _ => {}
        }
    }

    /// Turns an opline, whose operands have been released, into a copy of `value` to its result.
    fn replace_by_constant(&mut self, index: usize, value: Zval<'a>) {
        debug_assert!([OP1, OP2].iter().all(|&position| self.analysis.ssa.used(index, position).is_none()));
        if self.code.insts[index].result.is_unused() {
            return self.erase(index);
        }
        if self.code.insts[index].info().has_op_data() {
            self.code.insts[index + 1].erase();
        }
        self.code.replace_by_constant(index, value);
    }
}
