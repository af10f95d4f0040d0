//! Changes to a function that reach beyond one opline.

use super::budget;
use super::code::{Arg, Code, Inst};
use super::opcodes::Traits;
use crate::ffi::zend::*;
use crate::ffi::{Constants, Literal, Slot, Str, Zval};
use std::ops::Range;

/// Oplines to be put before others. A jump to one of those then reaches what was put before it.
pub type Insertions = Vec<(usize, Inst)>;

/// A flag for each opline. Most functions are short enough to need no allocation.
pub type Marks = smallvec::SmallVec<[bool; 128]>;

impl<'a> Code<'a> {
    pub fn add_literal(&mut self, value: Zval<'a>) -> Arg {
        assert!(!Constants::is_unknown(value));
        self.literals.push(Literal::new(value));
        Arg::Const(self.literals.len() as u32 - 1)
    }

    pub fn add_temporary(&mut self) -> Slot {
        self.slot_count += 1;
        Slot(self.slot_count - 1)
    }

    /// Turns an opline into a copy of `value` to its result.
    pub fn replace_by_constant(&mut self, index: usize, value: Zval<'a>) {
        let constant = self.add_literal(value);
        let inst = &mut self.insts[index];
        *inst = inst.unary(ZEND_QM_ASSIGN, constant, inst.result);
    }

    /// Gives the function these variables. `place` maps each old variable to its new slot; temporaries follow them.
    pub fn set_variables(&mut self, names: Vec<Str<'a>>, place: impl Fn(Slot) -> Slot) {
        let (old_count, new_count) = (self.variable_count, names.len() as u32);
        for arg in self.insts.iter_mut().flat_map(Inst::args_mut) {
            match arg {
                Arg::Cv(slot) => *slot = place(*slot),
                Arg::Tmp(slot) | Arg::Var(slot) => slot.0 = slot.0 - old_count + new_count,
                Arg::Unused(_) | Arg::Const(_) => {}
            }
        }
        self.slot_count = self.slot_count - old_count + new_count;
        self.variable_count = new_count;
        self.variables = Some(names);
    }

    /// Insertions before the same opline keep their order.
    pub fn insert(&mut self, mut insertions: Insertions) {
        if insertions.is_empty() {
            return;
        }
        insertions.sort_by_key(|&(before, _)| before);
        let mut pending = insertions.into_iter().peekable();
        let mut places = Vec::with_capacity(self.insts.len() + 1);
        for (index, inst) in std::mem::take(&mut self.insts).into_iter().enumerate() {
            places.push(self.insts.len() as u32);
            while let Some((_, added)) = pending.next_if(|&(before, _)| before == index) {
                self.insts.push(added);
            }
            self.insts.push(inst);
        }
        places.push(self.insts.len() as u32);
        self.insts.extend(pending.map(|(_, added)| added));
        self.move_targets(&places);
    }

    /// Follows oplines that have moved: `places` maps old indices to new ones.
    pub fn move_targets(&mut self, places: &[u32]) {
        for inst in self.insts.iter_mut().filter(|inst| inst.info().may_jump()) {
            if let Some(target) = inst.target() {
                inst.set_target(places[target as usize]);
            }
        }
        let regions = self.tries.iter_mut().flat_map(|region| {
            [&mut region.try_op, &mut region.catch_op, &mut region.finally_op, &mut region.finally_end]
        });
        for target in self.tables.iter_mut().flat_map(|table| &mut table.targets).chain(regions) {
            *target = places[*target as usize];
        }
    }

    /// The first opline from `start` on that `is_wanted` picks.
    pub fn find(&self, start: usize, is_wanted: impl Fn(&Inst) -> bool) -> Option<usize> {
        Some(start + self.insts[start..].iter().position(is_wanted)?)
    }

    /// The first opline from `index` on that does something.
    pub fn skip_nops(&self, index: usize) -> usize {
        let found = self.find(index, |inst| inst.opcode != ZEND_NOP).unwrap_or(self.insts.len() - 1);
        if found > index {
            budget::spend(found - index);
        }
        found
    }

    /// The last opline of `range` that does something. An `OP_DATA` counts as its owner.
    pub fn last_active(&self, range: Range<usize>) -> Option<usize> {
        let found = range.clone().rev().find(|&at| self.insts[at].opcode != ZEND_NOP);
        budget::spend(range.end - found.unwrap_or(range.start));
        found.map(|at| self.owner(at))
    }

    /// The opline that an `OP_DATA` belongs to; any other opline itself.
    pub fn owner(&self, index: usize) -> usize {
        index - usize::from(self.insts[index].opcode == ZEND_OP_DATA)
    }

    pub fn erase_with_data(&mut self, index: usize) {
        if self.insts[index].info().has_op_data() {
            self.insts[index + 1].erase();
        }
        self.insts[index].erase();
    }

    /// Marks the oplines that control can reach other than from the one before.
    pub fn entry_points(&self) -> Marks {
        let mut marks = Marks::from_elem(false, self.insts.len() + 1);
        for inst in self.insts.iter().filter(|inst| inst.info().may_jump()) {
            self.targets(inst).for_each(|target| marks[target as usize] = true);
        }
        for region in &self.tries {
            for boundary in [region.try_op, region.catch_op, region.finally_op, region.finally_end] {
                marks[boundary as usize] = true;
            }
        }
        marks
    }
}

impl Arg {
    /// `IS_CONST` and its kin.
    pub fn kind(self) -> u32 {
        match self {
            Self::Unused(_) => IS_UNUSED,
            Self::Const(_) => IS_CONST,
            Self::Tmp(_) => IS_TMP_VAR,
            Self::Var(_) => IS_VAR,
            Self::Cv(_) => IS_CV,
        }
    }
}

impl Inst {
    /// Whether the engine would exchange the operands, which shows in messages and in the order of conversions.
    pub fn would_swap(&self) -> bool {
        self.has(Traits::COMMUTES) && self.op1.kind() < self.op2.kind()
    }

    /// A call of an unknown function warns if it is `#[\NoDiscard]` and its result is unused.
    pub fn can_drop_result(&self) -> bool {
        self.has(Traits::OPTIONAL_RESULT)
            && !matches!(self.opcode, ZEND_DO_FCALL | ZEND_DO_FCALL_BY_NAME)
            && !self.info().may_jump()
    }

    /// Makes `JMPZ` of `JMPNZ`, and the reverse.
    pub fn invert_branch(&mut self) {
        self.opcode = if self.opcode == ZEND_JMPZ { ZEND_JMPNZ } else { ZEND_JMPZ };
    }
}
