//! Which slots hold a value that an opline may still read.

use super::cfg::{Block, Cfg};
use super::lists::Lists;
use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::opcodes::{Access, Traits};
use cranelift_entity::EntityRef;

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
        let mut marks = vec![(None, None); cfg.block_count()];
        let (mut live, mut pending) = (Vec::new(), Vec::new());
        for reads in reads.chunk_by(|left, right| left.0 == right.0) {
            let slot = reads[0].0;
            writes.get(slot.index()).iter().for_each(|block| marks[block.index()].0 = Some(slot));
            pending.extend(reads.iter().map(|&(_, block)| block));
            while let Some(block) = pending.pop() {
                if marks[block.index()].1.replace(slot) != Some(slot) {
                    live.push((block.as_u32(), slot));
                    // An exception brings a `finally` its own state, and no temporary that the `try` made.
                    let is_state = || code.tries.iter().any(|region| is_finally_state(code, cfg, region, block, slot));
                    if code.tries.is_empty() || !is_state() {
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

fn is_finally_state(code: &Code, cfg: &Cfg, region: &zend_try_catch_element, block: Block, slot: Slot) -> bool {
    region.finally_op != 0
        && region.finally_op == cfg.oplines(block).start
        && code.insts[region.finally_end as usize].op1.slot() == Some(slot)
}

/// Variables are few and long-lived: a row of bits for each block.
pub struct LiveVariables {
    words: usize,
    rows: Vec<u64>,
}

impl LiveVariables {
    pub fn of(code: &Code, cfg: &Cfg) -> Self {
        let words = (code.variable_count as usize).div_ceil(64);
        let mut live = Self { words, rows: vec![0; words * cfg.block_count()] };
        let returns = finally_returns(code, cfg);
        let (mut row, mut touched) = (vec![0; words], Vec::new());
        let mut changed = words > 0;
        while std::mem::take(&mut changed) {
            for &block in cfg.reverse_postorder().iter().rev() {
                row.fill(0);
                cfg.successors(block)
                    .iter()
                    .chain(returns.get(block.index()))
                    .for_each(|&to| live.add_to(&mut row, to));
                cfg.oplines(block)
                    .for_each(|index| touches(code, index as usize, |slot, touch| touched.push((slot, touch))));
                for (slot, touch) in touched.drain(..).rev().filter(|(slot, _)| slot.0 < code.variable_count) {
                    let (word, bit) = (&mut row[slot.index() / 64], 1 << (slot.0 % 64));
                    *word = if touch == Touch::Reads { *word | bit } else { *word & !bit };
                }
                cfg.handler(block).into_iter().for_each(|handler| live.add_to(&mut row, handler));
                let stored = &mut live.rows[block.index() * words..][..words];
                changed |= *stored != *row;
                stored.copy_from_slice(&row);
            }
        }
        live
    }

    /// A variable's old value matters even to an assignment, so this counts every mention as a read.
    pub fn mentioned(code: &Code, cfg: &Cfg, mentions: &[(Slot, Block)]) -> Self {
        let words = (code.variable_count as usize).div_ceil(64);
        let mut rows = vec![0u64; words * cfg.block_count()];
        for &(slot, block) in mentions {
            rows[block.index() * words + slot.index() / 64] |= 1 << (slot.0 % 64);
        }
        let (mut is_stale, has_cycle) = (words > 0, cfg.has_cycle());
        while std::mem::take(&mut is_stale) {
            for &block in cfg.reverse_postorder().iter().rev() {
                let mut changed = false;
                for next in cfg.exits(block) {
                    for word in 0..words {
                        let added = rows[next.index() * words + word] & !rows[block.index() * words + word];
                        rows[block.index() * words + word] |= added;
                        changed |= added != 0;
                    }
                }
                is_stale |= changed;
            }
            is_stale &= has_cycle;
        }
        Self { words, rows }
    }

    fn add_to(&self, row: &mut [u64], block: Block) {
        row.iter_mut().zip(&self.rows[block.index() * self.words..]).for_each(|(word, other)| *word |= other);
    }

    pub fn is_live_in(&self, block: Block, variable: Slot) -> bool {
        self.rows[block.index() * self.words + variable.index() / 64] & (1 << (variable.0 % 64)) != 0
    }
}

/// Where each `FAST_RET`'s block may go on.
fn finally_returns(code: &Code, cfg: &Cfg) -> Lists<Block> {
    let mut edges = Vec::new();
    for (index, inst) in (0..).zip(&code.insts).filter(|(_, inst)| inst.opcode == ZEND_FAST_CALL) {
        let regions = code.tries.iter().filter(|region| Some(region.finally_op) == inst.target());
        edges.extend(regions.map(|region| (cfg.block_at(region.finally_end).as_u32(), cfg.block_at(index + 1))));
    }
    Lists::group(cfg.block_count(), &edges)
}
