//! Checks the invariants that the passes and the engine rely on. A failure panics.

use super::analysis::Analysis;
use super::analysis::cfg::{Block, Cfg};
use super::analysis::dominators::Dominators;
use super::analysis::liveness::LiveTemporaries;
use super::analysis::ssa::{Definition, User, Value};
use super::code::{Arg, Code};
use super::literal_groups::{op1_width, op2_width};
use super::opcodes::Traits;
use super::run_time_cache::{self, WORD};
use crate::ffi::Slot;
use crate::ffi::zend::*;
use cranelift_entity::EntityRef;

struct Checker<'c, 'a> {
    code: &'c Code<'a>,
    stage: &'c str,
}

impl Checker<'_, '_> {
    fn require(&self, holds: bool, index: usize, rule: &str) {
        let inst = &self.code.insts[index];
        let (name, file) = (|| self.code.source.display_name(), self.code.source.filename());
        assert!(
            holds,
            "after {}, opline {index} ({}) of {} in {file}:{} breaks the rule that {rule}",
            self.stage,
            inst.info().name(),
            name(),
            inst.line
        );
    }

    fn operands(&self, index: usize) {
        let (code, inst) = (self.code, &self.code.insts[index]);
        let widths = [op1_width(inst), if inst.op2.is_const() { op2_width(code, inst) } else { 0 }, 0];
        for (arg, width) in inst.args().into_iter().zip(widths) {
            let exists = match arg {
                Arg::Unused(_) => true,
                Arg::Const(literal) => (literal + width) as usize <= code.literals.len(),
                Arg::Cv(slot) => slot.0 < code.variable_count,
                Arg::Tmp(slot) | Arg::Var(slot) => (code.variable_count..code.slot_count).contains(&slot.0),
            };
            self.require(exists, index, "operands exist");
        }
        self.require(code.targets(inst).all(|target| (target as usize) < code.insts.len()), index, "jumps stay inside");
        self.require(inst.has(Traits::TABLE) == code.table_index(inst).is_some(), index, "a switch has a table");
        let next_is_data = code.insts.get(index + 1).is_some_and(|next| next.opcode == ZEND_OP_DATA);
        self.require(inst.info().has_op_data() == next_is_data, index, "OP_DATA follows its owner");
        self.require(
            !inst.has(Traits::TEXT)
                || inst.args().iter().all(|&arg| code.constant(arg).is_none_or(|text| text.as_str().is_some())),
            index,
            "joined constants are strings",
        );
        for slot in
            [run_time_cache::slot(code, index), run_time_cache::default_value_slot(code, index)].into_iter().flatten()
        {
            self.require(
                slot.offset(code, index) + slot.words * WORD <= code.cache_size,
                index,
                "cache slots are inside the cache",
            );
        }
    }

    fn calls(&self) {
        let mut depth = 0;
        for (index, inst) in self.code.insts.iter().enumerate() {
            depth += usize::from(inst.has(Traits::OPENS_CALL));
            self.require(
                depth > 0 || !inst.has(Traits::IN_CALL | Traits::ENDS_CALL),
                index,
                "a call's oplines follow its start",
            );
            depth -= usize::from(inst.has(Traits::ENDS_CALL));
        }
        self.require(depth == 0, self.code.insts.len() - 1, "every call ends");
    }
}

pub fn code(code: &Code, stage: &str) {
    let checker = Checker { code, stage };
    (0..code.insts.len()).for_each(|index| checker.operands(index));
    checker.calls();
    let cfg = Cfg::of(code);
    let undefined = LiveTemporaries::of(code, &cfg);
    checker.require(undefined.live_in(Block::new(0)).is_empty(), 0, "temporaries are defined before they are used");
}

pub fn ssa(code: &Code, analysis: &Analysis, stage: &str) {
    let (checker, ssa, cfg) = (Checker { code, stage }, &analysis.ssa, &analysis.cfg);
    let dominators = Dominators::of(cfg);
    let reaches = |value: Value, block: Block, before: usize| match ssa.definition(value) {
        Definition::Entry => true,
        Definition::Phi(phi) => dominators.dominates(ssa.phis[phi as usize].block, block),
        Definition::Opline(index) => {
            let (home, is_defined) =
                (cfg.block_at(index), (0..3).any(|position| ssa.defined(index as usize, position) == Some(value)));
            is_defined && if home == block { (index as usize) < before } else { dominators.dominates(home, block) }
        }
    };
    let mut use_count = 0;
    for (index, inst) in code.insts.iter().enumerate() {
        for (position, arg) in inst.args().into_iter().enumerate() {
            for value in [ssa.used(index, position), ssa.defined(index, position)].into_iter().flatten() {
                checker.require(arg.slot() == Some(ssa.slot(value)), index, "a value lives in its operand's slot");
            }
            if let Some(value) = ssa.used(index, position) {
                checker.require(
                    reaches(value, cfg.block_at(index as u32), index),
                    index,
                    "definitions dominate their uses",
                );
                use_count += 1;
            }
        }
    }
    for (number, phi) in ssa.phis.iter().enumerate() {
        for (source, &from) in ssa.sources(number).zip(cfg.predecessors(phi.block)) {
            checker.require(
                reaches(source, from, usize::MAX),
                cfg.last_opline(from),
                "a phi's sources reach its edges",
            );
            use_count += 1;
        }
    }
    let is_listed_rightly =
        |value, user| !matches!(user, User::Opline { index, position } if ssa.used(index, position) != Some(value));
    let listed = ssa.values().map(|value| ssa.users(value).filter(|&user| is_listed_rightly(value, user)).count());
    checker.require(listed.sum::<usize>() == use_count, 0, "the use lists hold exactly the uses");
}

/// The engine frees a temporary, on an exception, anywhere between its last definition and its last use.
pub fn live_ranges(code: &Code) {
    let (checker, cfg) = (Checker { code, stage: "the last pass" }, Cfg::of(code));
    let mut last_uses = vec![None; code.slot_count as usize];
    for (index, inst) in code.insts.iter().enumerate().rev() {
        for slot in inst.produced() {
            let has_range = inst.info().result_types != MAY_BE_BOOL && inst.opcode != ZEND_FAST_CALL;
            if let Some(end) = last_uses[slot.index()].take().filter(|_| has_range) {
                require_held(&checker, &cfg, slot, index, end);
            }
        }
        for slot in inst.consumed().filter_map(Arg::slot) {
            last_uses[slot.index()].get_or_insert(index);
        }
    }
}

/// A definition that jumps gives the temporary a value only where it jumps to.
fn require_held(checker: &Checker, cfg: &Cfg, slot: Slot, definition: usize, end: usize) {
    let inst = &checker.code.insts[definition];
    let block = cfg.block_at(definition as u32);
    let skips_code = inst.info().may_jump() && inst.info().result_types != 0 && !inst.fetches_into_op2();
    let leaves = cfg.last_opline(block) < end && checker.code.insts[cfg.last_opline(block)].opcode == ZEND_JMP;
    if (skips_code || leaves) && cfg.is_reachable(block) {
        let next = cfg.last_opline(block) + 1;
        let entered_from_before = cfg
            .predecessors(cfg.block_at(next as u32))
            .iter()
            .any(|&from| from <= block && (skips_code || from != block));
        let is_harmless = next >= end
            || !entered_from_before
            || cfg
                .predecessors(cfg.block_at(next as u32))
                .iter()
                .all(|&from| holds_at_end(checker.code, cfg, from, slot, next));
        checker.require(is_harmless, definition, "a live range covers only code where its temporary has a value");
    }
}

fn holds_at_end(code: &Code, cfg: &Cfg, from: Block, slot: Slot, next: usize) -> bool {
    let last = &code.insts[cfg.last_opline(from)];
    let defines = |index: u32| code.insts[index as usize].produced().any(|made| made == slot);
    cfg.last_opline(from) >= next
        || if last.produced().any(|made| made == slot) {
            last.target() == Some(next as u32)
        } else {
            cfg.oplines(from).any(defines)
        }
}
