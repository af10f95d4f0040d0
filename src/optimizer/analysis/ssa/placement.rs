//! Decides where phis and pis go.

use super::PhiKind;
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::analysis::cfg::{Block, Cfg, ENTRY};
use crate::optimizer::analysis::conditions::Test;
use crate::optimizer::analysis::dominators::Dominators;
use crate::optimizer::analysis::lists::Lists;
use crate::optimizer::analysis::liveness::{LiveTemporaries, LiveVariables};
use crate::optimizer::budget::push;
use crate::optimizer::code::{Arg, Code, Inst};
use cranelift_entity::EntityRef;

/// Deep nests over many variables need quadratically many phis. Past this much work, variables go untracked.
const WORK_PER_OPLINE: usize = 64;
const FREE_WORK: usize = 50_000;

pub type Placement = (Block, Slot, PhiKind);

pub struct Placer<'p, 'a> {
    pub code: &'p Code<'a>,
    pub cfg: &'p Cfg,
    pub dominators: &'p Dominators,
    pub tests: &'p [Option<Test>],
}

/// The slots that an opline gives a new value, by position.
#[inline(always)]
pub fn written(code: &Code, index: usize) -> [Option<Slot>; 3] {
    let inst = &code.insts[index];
    let op1 = match inst.op1 {
        Arg::Cv(slot) => code.op1_access(index).may_modify().then_some(slot),
        arg => arg.temporary().filter(|_| inst.opcode == ZEND_VERIFY_RETURN_TYPE),
    };
    let op2 = match inst.op2 {
        Arg::Cv(slot) => code.op2_access(index).may_modify().then_some(slot),
        arg => arg.temporary().filter(|_| inst.fetches_into_op2()),
    };
    [op1, op2, inst.result.slot()]
}

impl Placer<'_, '_> {
    /// A temporary with several definitions gets a phi at each join where it is live.
    pub fn temporaries(&self, placed: &mut Vec<Placement>) {
        let (code, cfg) = (self.code, self.cfg);
        let mut counts = vec![0u8; code.slot_count as usize];
        let mut has_repeat = false;
        // What a `foreach` puts in its op2 has no other definition.
        for slot in code.insts.iter().filter_map(Inst::produced_result) {
            has_repeat |= counts[slot.index()] != 0;
            counts[slot.index()] = counts[slot.index()].saturating_add(1);
        }

        if !has_repeat {
            return;
        }
        let live = LiveTemporaries::of_some(code, cfg, |slot| counts[slot.index()] > 1);
        for &block in cfg.reverse_postorder().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            live.live_in(block).iter().for_each(|&slot| push(placed, (block, slot, PhiKind::Merge)));
        }
    }

    /// `None` if the variables would take too long. Without `prune`, even those that are never used again get phis.
    pub fn variables(&self, prune: bool) -> Option<Vec<Placement>> {
        let (code, cfg) = (self.code, self.cfg);
        let mut budget = code.insts.len() * WORK_PER_OPLINE + FREE_WORK;
        (cfg.block_count() * (code.variable_count as usize / 64) <= budget).then_some(())?;
        let [mentions, mut writes] = self.mentions_and_writes();
        let live = prune.then(|| LiveVariables::mentioned(code, cfg, &mentions));
        let is_live = |block, slot| live.as_ref().is_none_or(|live| live.is_live_in(block, slot));

        let mut placed = Vec::with_capacity(cfg.block_count() * 2);
        if !code.tries.is_empty() {
            let (volatile, resumptions) = (self.volatile_variables(), self.resumptions());
            budget = budget.checked_sub(volatile.len() * resumptions.len())?;
            for &block in &resumptions {
                for &(slot, may_be_reference) in volatile.iter().filter(|&&(slot, _)| is_live(block, slot)) {
                    push(&mut placed, (block, slot, PhiKind::Unknown { may_be_reference }));
                    push(&mut writes, (slot, block));
                }
            }
        }

        if !writes.is_empty() {
            writes.sort_unstable();
            let frontiers = self.frontiers(&writes, &mut budget)?;
            let (mut visited, mut pending) = (vec![None; cfg.block_count()], Vec::with_capacity(cfg.block_count()));
            for writes in writes.chunk_by(|left, right| left.0 == right.0) {
                let slot = writes[0].0;
                pending.extend(writes.iter().map(|&(_, block)| block));
                while let Some(block) = pending.pop() {
                    for &join in frontiers.get(block.index()) {
                        budget = budget.checked_sub(1)?;
                        if visited[join.index()].replace(slot) != Some(slot) && is_live(join, slot) {
                            budget = budget.checked_sub(cfg.predecessors(join).len())?;
                            push(&mut placed, (join, slot, PhiKind::Merge));
                            pending.push(join);
                        }
                    }
                }
            }
        }

        // A pi is the same value as its source, so joins below it need no phi on its account.
        for &block in cfg.reverse_postorder() {
            let Some(test) = self.tests[block.index()] else { continue };
            let learns = |side| test.outcome(cfg, block, side).is_some_and(|holds| test.may_narrow(code, holds));
            for &side in cfg.successors(block).iter().filter(|&&side| cfg.predecessors(side).len() == 1 && learns(side))
            {
                placed.extend(
                    test.subjects(code).filter(|&slot| is_live(side, slot)).map(|slot| (side, slot, PhiKind::Merge)),
                );
            }
        }
        Some(placed)
    }

    /// Of variables. The entry block is left out: it dominates every join, and none leads to it.
    fn mentions_and_writes(&self) -> [Vec<(Slot, Block)>; 2] {
        let code = self.code;
        let (mut mentions, mut writes) =
            (Vec::with_capacity(code.insts.len()), Vec::with_capacity(code.insts.len() / 2));
        for &block in &self.cfg.reverse_postorder()[1..] {
            let oplines = self.cfg.oplines(block);
            for (index, inst) in
                (oplines.start as usize..oplines.end as usize).zip(&code.insts[oplines.start as usize..])
            {
                let mut note = |slot, is_written| {
                    mentions.push((slot, block));
                    if is_written {
                        writes.push((slot, block));
                    }
                };
                if let Arg::Cv(slot) = inst.op1 {
                    note(slot, code.op1_access(index).may_modify());
                }
                if let Arg::Cv(slot) = inst.op2 {
                    note(slot, code.op2_access(index).may_modify());
                }
                if let Arg::Cv(slot) = inst.result {
                    note(slot, true);
                }
            }
        }
        [mentions, writes]
    }

    /// Only of the blocks that write or may get a phi. Each test in the chain of a `switch` has all later arms in its own.
    fn frontiers(&self, writes: &[(Slot, Block)], budget: &mut usize) -> Option<Lists<Block>> {
        let (cfg, dominators) = (self.cfg, self.dominators);
        // The nearest such block among each one's dominators.
        let mut nearest = vec![ENTRY; cfg.block_count()];
        writes.iter().for_each(|&(_, block)| nearest[block.index()] = block);
        let mut pairs = Vec::with_capacity(cfg.block_count() * 2);
        let mut last_join = vec![None; cfg.block_count()];
        for &block in &cfg.reverse_postorder()[1..] {
            let is_wanted = nearest[block.index()] == block || cfg.predecessors(block).len() > 1;
            nearest[block.index()] = if is_wanted { block } else { nearest[dominators.parent(block).index()] };
        }
        for &join in cfg.reverse_postorder() {
            let stop = nearest[dominators.parent(join).index()];
            for from in cfg.predecessors(join) {
                let mut block = nearest[from.index()];
                while block != stop && last_join[block.index()].replace(join) != Some(join) {
                    *budget = budget.checked_sub(1)?;
                    push(&mut pairs, (block.as_u32(), join));
                    block = nearest[dominators.parent(block).index()];
                }
            }
        }
        Some(Lists::group(self.cfg.block_count(), &pairs))
    }

    /// The variables that change inside a `try` or a `finally`, and whether each is ever a reference.
    fn volatile_variables(&self) -> Vec<(Slot, bool)> {
        let code = self.code;
        let mut states = vec![(false, false); code.variable_count as usize];
        let (mut regions, mut guarded_until) = (code.tries.iter().peekable(), 0);
        for (index, inst) in code.insts.iter().enumerate() {
            while let Some(region) = regions.next_if(|region| region.try_op as usize <= index) {
                guarded_until = guarded_until.max(region.catch_op.max(region.finally_end) as usize);
            }
            let binds = [
                code.op1_access(index).may_make_reference(),
                code.op2_access(index).may_make_reference(),
                code.receives_reference(inst),
            ];
            for (slot, binds) in written(code, index).into_iter().zip(binds) {
                if let Some((is_volatile, is_bound)) = slot.and_then(|slot| states.get_mut(slot.index())) {
                    *is_volatile |= index < guarded_until;
                    *is_bound |= binds;
                }
            }
        }
        (0..).zip(states).filter(|(_, state)| state.0).map(|(slot, state)| (Slot(slot), state.1)).collect()
    }

    /// The blocks that run after an exception or after a `finally`.
    fn resumptions(&self) -> Vec<Block> {
        let cfg = self.cfg;
        let calls_finally = |block| self.code.insts[cfg.last_opline(block)].opcode == ZEND_FAST_CALL;
        let mut blocks: Vec<Block> = (cfg.reverse_postorder().iter())
            .flat_map(|&block| [cfg.handler(block), calls_finally(block).then(|| cfg.successors(block)[0])])
            .flatten()
            .collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }
}
