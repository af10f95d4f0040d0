//! Sparse conditional propagation of types and constants: every value starts as nothing and every block as never
//! running, and both grow only as far as the oplines force them to.

use super::cfg::{Block, ENTRY};
use super::fact::Fact;
use super::ssa::{Definition, OP1, OP2, PhiKind, RESULT, User, Value};
use super::worklist::Worklist;
use super::world::World;
use super::{Analysis, Flow, Typed};
use crate::ffi::zend::*;
use crate::optimizer::budget;
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::opcodes::Traits;
use cranelift_entity::EntityRef;

struct Propagator<'p, 'a> {
    code: &'p Code<'a>,
    world: &'p World<'a>,
    analysis: &'p mut Analysis<'a>,
    /// `2n` stands for the phis of the block that starts at opline `n`, and `2n + 1` for that opline.
    work: Worklist,
    stale_phis: Vec<bool>,
    wants_shapes: bool,
    /// During the first sweep, the rank of the block being visited. Blocks ahead of it need no reminding.
    sweep: Option<u32>,
}

impl<'a> Analysis<'a> {
    pub(super) fn propagate(&mut self, code: &Code<'a>, world: &World<'a>) {
        let initial = |value| match (self.ssa.definition(value), self.ssa.slot(value)) {
            (Definition::Entry, slot) if slot.0 < code.variable_count && !code.is_parameter(slot) => {
                Fact::exactly(MAY_BE_UNDEF)
            }
            (Definition::Entry, _) => Fact::UNKNOWN,
            _ => Fact::NOTHING,
        };
        self.facts = self.ssa.values().map(initial).collect();
        self.flows = vec![Flow::NeverRuns; self.cfg.block_count()];
        let work = Worklist::new(code.insts.len() * 2);
        // Keeping partly known arrays pays only where one may be looked into.
        let wants_shapes = code.insts.iter().any(|inst| {
            inst.op2.is_const()
                && matches!(inst.opcode, ZEND_FETCH_DIM_R | ZEND_FETCH_DIM_IS | ZEND_ISSET_ISEMPTY_DIM_OBJ)
                && matches!(inst.op1, Arg::Cv(slot) if !code.is_parameter(slot))
        });
        let stale_phis = vec![true; self.ssa.phis.len()];
        Propagator { code, world, analysis: self, work, stale_phis, wants_shapes, sweep: None }.run();
    }
}

impl<'a> Propagator<'_, 'a> {
    fn typed(&self) -> Typed<'_, 'a> {
        Typed { code: self.code, world: self.world, analysis: self.analysis }
    }

    fn run(&mut self) {
        self.sweep_once();
        while let Some(bit) = self.work.take() {
            let index = bit / 2;
            let block = self.analysis.cfg.block_at(index as u32);
            if self.analysis.flow(block) == Flow::NeverRuns {
                continue;
            }
            if bit % 2 == 0 {
                budget::spend(self.analysis.ssa.phis_of(block).len());
                self.visit_phis(block);
                continue;
            }
            self.visit_opline(index);
            if index == self.analysis.cfg.last_opline(block) {
                self.visit_branch(block, index);
            }
        }
    }

    /// In reverse postorder every use but a back edge's comes after its definition, so most functions need no more.
    fn sweep_once(&mut self) {
        self.analysis.flows[ENTRY.index()] = Flow::Nowhere;
        for rank in 0..self.analysis.cfg.reverse_postorder().len() {
            let block = self.analysis.cfg.reverse_postorder()[rank];
            if self.analysis.flow(block) == Flow::NeverRuns {
                continue;
            }
            self.sweep = Some(rank as u32);
            self.visit_phis(block);
            if let Some(handler) = self.analysis.cfg.handler(block) {
                self.enter(handler);
            }
            self.analysis.cfg.oplines(block).for_each(|index| self.visit_opline(index as usize));
            self.visit_branch(block, self.analysis.cfg.last_opline(block));
        }
        self.sweep = None;
    }

    /// An edge into the block has been found to be taken.
    fn enter(&mut self, mut block: Block) {
        loop {
            if self.sweep.is_some_and(|rank| rank < self.analysis.cfg.rank(block)) {
                self.analysis.flows[block.index()] = Flow::Nowhere;
                return;
            }
            let (oplines, phis) = (self.analysis.cfg.oplines(block), self.analysis.ssa.phis_of(block));
            if !phis.is_empty() {
                self.stale_phis[phis].fill(true);
                self.work.add(oplines.start as usize * 2);
            }
            if self.analysis.flow(block) != Flow::NeverRuns {
                return;
            }
            self.analysis.flows[block.index()] = Flow::Nowhere;
            for index in oplines.start as usize..oplines.end as usize {
                if index + 1 == oplines.end as usize || self.analysis.ssa.defines_any(index) {
                    self.work.add(index * 2 + 1);
                }
            }
            let Some(handler) = self.analysis.cfg.handler(block) else { return };
            block = handler;
        }
    }

    #[inline(always)]
    fn update(&mut self, value: Value, found: Fact<'a>) {
        if self.sweep.is_none() {
            self.grow(value, found);
        } else if !found.is_nothing() {
            self.analysis.facts[value.index()] = found;
        }
    }

    fn grow(&mut self, value: Value, found: Fact<'a>) {
        let old = self.analysis.fact(value);
        let new = old.join(found);
        if !new.has_grown_from(old) {
            return;
        }
        self.analysis.facts[value.index()] = new;
        let Analysis { ssa, cfg, calls, .. } = &*self.analysis;
        for user in ssa.users(value) {
            match user {
                User::Phi(phi) => {
                    self.stale_phis[phi] = true;
                    self.work.add(cfg.oplines(ssa.phis[phi].block).start as usize * 2);
                }
                User::Opline { index, .. } => {
                    self.work.add(index * 2 + 1);
                    match self.code.insts[index].opcode {
                        ZEND_OP_DATA => self.work.add(index * 2 - 1),
                        ZEND_SEND_VAL | ZEND_SEND_VAR => {
                            calls.at(index).into_iter().for_each(|call| self.work.add(call.end as usize * 2 + 1))
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    fn visit_phis(&mut self, block: Block) {
        for phi in self.analysis.ssa.phis_of(block) {
            if std::mem::take(&mut self.stale_phis[phi]) {
                self.update(self.analysis.ssa.phis[phi].value, self.merge(phi, block));
            }
        }
    }

    fn merge(&self, phi: usize, block: Block) -> Fact<'a> {
        let analysis = &*self.analysis;
        if let PhiKind::Unknown { may_be_reference } = analysis.ssa.phis[phi].kind {
            return if may_be_reference { Fact::UNKNOWN } else { Fact::ANY.with(MAY_BE_UNDEF) };
        }
        budget::spend(analysis.cfg.predecessors(block).len());
        let mut merged = Fact::NOTHING;
        for (source, &from) in analysis.ssa.sources(phi).zip(analysis.cfg.predecessors(block)) {
            let fact = analysis.fact(source);
            if fact.is_nothing() || !analysis.takes_edge(from, block) {
                continue;
            }
            merged = merged.join(match analysis.condition_on(source, from, block) {
                Some((test, position, holds)) => test.narrow(self.code, position, holds, fact),
                None => fact,
            });
        }
        merged
    }

    #[inline(always)]
    fn visit_opline(&mut self, index: usize) {
        let [op1, op2, result] = self.analysis.ssa.all_defined(index);
        let mut visit = |position, value: Option<Value>| {
            if let Some(value) = value {
                self.visit_definition(index, position, value);
            }
        };
        visit(OP1, op1);
        visit(OP2, op2);
        visit(RESULT, result);
    }

    fn visit_definition(&mut self, index: usize, position: usize, value: Value) {
        self.update(value, self.typed().transfer(index, position, self.wants_shapes));
    }

    fn visit_branch(&mut self, block: Block, index: usize) {
        let old = self.analysis.flow(block);
        let new = match (old, self.branch_flow(block, index)) {
            (_, Flow::Nowhere) | (Flow::Anywhere, _) => return,
            (old, new) if old == new => return,
            (Flow::Nowhere, new) => new,
            _ => Flow::Anywhere,
        };
        self.analysis.flows[block.index()] = new;
        for side in 0..self.analysis.cfg.successors(block).len() {
            let next = self.analysis.cfg.successors(block)[side];
            if new == Flow::Anywhere || self.analysis.takes_edge(block, next) {
                self.enter(next);
            }
        }
    }

    fn branch_flow(&self, block: Block, index: usize) -> Flow {
        let (inst, cfg) = (&self.code.insts[index], &self.analysis.cfg);
        if cfg.successors(block).len() < 2 || inst.op1.is_unused() {
            return Flow::Anywhere;
        }
        let subject = self.typed().input(index, OP1);
        let is_null =
            || if subject.may_be(MAY_BE_NULL) { subject.is(MAY_BE_NULL).then_some(true) } else { Some(false) };
        let jumps = match inst.opcode {
            _ if subject.is_nothing() => return Flow::Nowhere,
            ZEND_JMPZ | ZEND_JMPZ_EX => subject.truth().map(|truth| !truth),
            ZEND_JMPNZ | ZEND_JMPNZ_EX | ZEND_JMP_SET => subject.truth(),
            ZEND_COALESCE => is_null().map(|is_null| !is_null),
            ZEND_JMP_NULL => is_null(),
            _ if inst.has(Traits::TABLE) => {
                return self
                    .typed()
                    .table_target(index)
                    .map_or(Flow::Anywhere, |target| Flow::Only(cfg.block_at(target)));
            }
            _ => None,
        };
        jumps.map_or(Flow::Anywhere, |jumps| Flow::Only(cfg.successors(block)[usize::from(jumps)]))
    }
}
