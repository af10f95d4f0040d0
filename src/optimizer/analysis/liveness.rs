//! Which slots hold a value that an opline may still read.

use super::cfg::{Block, Cfg};
use super::lists::Lists;
use super::worklist::Worklist;
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::budget;
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::opcodes::{Access, Traits};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Touch {
    Reads,
    Overwrites,
}

/// Reports an opline's reads, then its writes.
fn touches(code: &Code, index: usize, mut visit: impl FnMut(Slot, Touch)) {
    let inst = &code.insts[index];
    let mut report = |arg: Arg, touch| arg.slot().into_iter().for_each(|slot| visit(slot, touch));
    let is_fetch = inst.fetches_into_op2();
    let sets_op1 = inst.info().op1 == Access::Set && inst.op1.is_variable();
    if !sets_op1 {
        report(inst.op1, Touch::Reads);
    }
    if !is_fetch {
        report(inst.op2, Touch::Reads);
    }
    if inst.has(Traits::EXTENDS) || matches!(inst.opcode, ZEND_RECV | ZEND_RECV_INIT) {
        report(inst.result, Touch::Reads);
    }
    if sets_op1 {
        report(inst.op1, Touch::Overwrites);
    }
    // A loop that ends, or a `catch` that does not match, leaves its variable alone.
    if is_fetch && inst.op2.is_temporary() {
        report(inst.op2, Touch::Overwrites);
    }
    if !(inst.result.is_variable() && inst.info().may_jump()) {
        report(inst.result, Touch::Overwrites);
    }
}

/// Temporaries are many and short-lived, so each is traced back from its reads.
pub struct LiveTemporaries(Lists<Slot>);

impl LiveTemporaries {
    pub fn of(code: &Code, cfg: &Cfg) -> Self {
        Self::of_some(code, cfg, |_| true)
    }

    pub fn of_some(code: &Code, cfg: &Cfg, is_wanted: impl Fn(Slot) -> bool) -> Self {
        let names_wanted = |arg: Arg| arg.temporary().is_some_and(&is_wanted);
        let mut written_in = vec![None; code.slot_count as usize];
        let (mut reads, mut writes) =
            (Vec::with_capacity(cfg.block_count()), Vec::with_capacity(code.slot_count as usize));
        for &block in cfg.reverse_postorder() {
            let oplines = cfg.oplines(block);
            for (index, inst) in oplines.clone().zip(&code.insts[oplines.start as usize..]) {
                if !(names_wanted(inst.op1) || names_wanted(inst.op2) || names_wanted(inst.result)) {
                    continue;
                }
                touches(code, index as usize, |slot, touch| {
                    if slot.0 < code.variable_count || !is_wanted(slot) || written_in[slot.index()] == Some(block) {
                        return;
                    }
                    if touch == Touch::Reads {
                        reads.push((slot, block));
                    } else {
                        written_in[slot.index()] = Some(block);
                        writes.push((slot.0, block));
                    }
                });
            }
        }
        if reads.is_empty() {
            return Self(Lists::group(0, &[]));
        }
        reads.sort_unstable();
        let writes = Lists::group(code.slot_count as usize, &writes);
        let finally_ends = finally_ends(code);
        let mut marks = vec![(None, None); cfg.block_count()];
        let (mut live, mut pending) = (Vec::new(), Vec::new());
        for reads in reads.chunk_by(|left, right| left.0 == right.0) {
            let slot = reads[0].0;
            writes.get(slot.index()).iter().for_each(|block| marks[block.index()].0 = Some(slot));
            pending.extend(reads.iter().map(|&(_, block)| block));
            while let Some(block) = pending.pop() {
                if marks[block.index()].1.replace(slot) != Some(slot) {
                    budget::push(&mut live, (block.as_u32(), slot));
                    // An exception brings a `finally` its own state, and no temporary that the `try` made.
                    let end = finally_ends.get(&cfg.oplines(block).start);
                    if end.is_none_or(|&end| code.insts[end as usize].op1.slot() != Some(slot)) {
                        budget::spend(1 + cfg.predecessors(block).len());
                        pending
                            .extend(cfg.predecessors(block).iter().filter(|from| marks[from.index()].0 != Some(slot)));
                    }
                }
            }
        }
        Self(Lists::group(cfg.block_count(), &live))
    }

    /// Sorted.
    pub fn live_in(&self, block: Block) -> &[Slot] {
        self.0.get(block.index())
    }
}

/// Each `finally`'s `FAST_RET`, by its first opline.
fn finally_ends(code: &Code) -> FxHashMap<u32, u32> {
    let regions = code.tries.iter().filter(|region| region.finally_op != 0);
    regions.map(|region| (region.finally_op, region.finally_end)).collect()
}

/// Joining this many words of two rows counts as one step.
const WORDS_PER_STEP: usize = 4;

/// Variables are few and long-lived: a row of bits for each block.
pub struct LiveVariables {
    words: usize,
    rows: Vec<u64>,
}

impl LiveVariables {
    fn none(code: &Code, cfg: &Cfg) -> Self {
        let words = (code.variable_count as usize).div_ceil(64);
        budget::spend(words * cfg.block_count() / WORDS_PER_STEP);
        budget::claim(words * cfg.block_count() * size_of::<u64>());
        Self { words, rows: vec![0; words * cfg.block_count()] }
    }

    pub fn of(code: &Code, cfg: &Cfg) -> Self {
        let returns = finally_returns(code, cfg);
        let reversed: Vec<_> = returns.iter().map(|&(from, to)| (to.as_u32(), Block::from_u32(from))).collect();
        let [returns, reversed] = [returns, reversed].map(|edges| Lists::group(cfg.block_count(), &edges));
        let mut touched = Vec::new();
        Self::none(code, cfg).solve(cfg, &reversed, |live, block, row| {
            cfg.successors(block).iter().chain(returns.get(block.index())).for_each(|&to| live.add_to(row, to));
            budget::spend(cfg.oplines(block).len());
            cfg.oplines(block)
                .for_each(|index| touches(code, index as usize, |slot, touch| touched.push((slot, touch))));
            for (slot, touch) in touched.drain(..).rev().filter(|(slot, _)| slot.0 < code.variable_count) {
                let (word, bit) = (&mut row[slot.index() / 64], 1 << (slot.0 % 64));
                *word = if touch == Touch::Reads { *word | bit } else { *word & !bit };
            }
            cfg.handler(block).into_iter().for_each(|handler| live.add_to(row, handler));
        })
    }

    /// A variable's old value matters even to an assignment, so this counts every mention as a read.
    pub fn mentioned(code: &Code, cfg: &Cfg, mentions: &[(Slot, Block)]) -> Self {
        let mut live = Self::none(code, cfg);
        for &(slot, block) in mentions {
            live.rows[block.index() * live.words + slot.index() / 64] |= 1 << (slot.0 % 64);
        }
        live.solve(cfg, &Lists::group(0, &[]), |live, block, row| {
            cfg.exits(block).iter().chain([&block]).for_each(|&to| live.add_to(row, to));
        })
    }

    /// Visits each block once, and again whenever one that it leads to has changed. `fill` is given an empty row.
    fn solve(
        mut self,
        cfg: &Cfg,
        more_predecessors: &Lists<Block>,
        mut fill: impl FnMut(&Self, Block, &mut [u64]),
    ) -> Self {
        let order = cfg.reverse_postorder();
        let place = |block| order.len() - 1 - cfg.rank(block) as usize;
        let (mut work, mut row) = (Worklist::new(order.len()), vec![0; self.words]);
        (0..order.len()).for_each(|place| work.add(place));
        while let Some(next) = work.take() {
            let block = order[order.len() - 1 - next];
            budget::spend(self.words * (1 + cfg.exits(block).len()) / WORDS_PER_STEP);
            row.fill(0);
            fill(&self, block, &mut row);
            let stored = &mut self.rows[block.index() * self.words..][..self.words];
            if *stored != *row {
                stored.copy_from_slice(&row);
                let others = more_predecessors.get(block.index()).iter().filter(|&&from| cfg.is_reachable(from));
                cfg.predecessors(block).iter().chain(others).for_each(|&from| work.add(place(from)));
            }
        }
        self
    }

    fn add_to(&self, row: &mut [u64], block: Block) {
        row.iter_mut().zip(&self.rows[block.index() * self.words..]).for_each(|(word, other)| *word |= other);
    }

    pub fn is_live_in(&self, block: Block, variable: Slot) -> bool {
        self.rows[block.index() * self.words + variable.index() / 64] & (1 << (variable.0 % 64)) != 0
    }
}

/// From each `FAST_RET`'s block to those where it may go on.
fn finally_returns(code: &Code, cfg: &Cfg) -> Vec<(u32, Block)> {
    let ends = finally_ends(code);
    let calls = (0..).zip(&code.insts).filter(|(_, inst)| inst.opcode == ZEND_FAST_CALL);
    calls
        .filter_map(|(index, inst)| Some((cfg.block_at(*ends.get(&inst.target()?)?).as_u32(), cfg.block_at(index + 1))))
        .collect()
}
