//! The range of each value, in the runs where it is an integer.
//!
//! Values are solved a strongly connected component at a time: widened until nothing grows, then narrowed.

use super::components::for_each_component;
use super::fact::{Fact, NUMBER};
use super::interval::{Checked, Interval};
use super::lists::Lists;
use super::results::{Analysis, Ranges};
use super::ssa::{Definition, OP1, OP2, PhiKind, RESULT, Value};
use crate::ffi::zend::*;
use crate::optimizer::code::{Code, Inst};
use crate::optimizer::opcodes::Traits;
use cranelift_entity::EntityRef;

/// Phis may grow this often before they are widened, so that small merges stay exact.
const EXACT_ROUNDS: usize = 2;
const WIDENING_ROUNDS: usize = 16;
const NARROWING_ROUNDS: usize = 2;
/// No string is this long, in any address space.
const LENGTHS: Interval = Interval { min: 0, max: 1 << 60 };
const COUNTS: Interval = Interval { min: 0, max: u32::MAX as i64 };

/// The operator that an opline applies: its own, a compound assignment's, or that of `++` and `--`.
pub fn operator(inst: &Inst) -> u32 {
    match inst.opcode {
        ZEND_ASSIGN_OP => inst.extended,
        ZEND_PRE_INC | ZEND_POST_INC => ZEND_ADD,
        ZEND_PRE_DEC | ZEND_POST_DEC => ZEND_SUB,
        opcode => opcode,
    }
}

pub fn checked(operator: u32, left: Interval, right: Interval) -> Option<Checked> {
    match operator {
        ZEND_ADD => Some(left.add(right)),
        ZEND_SUB => Some(left.subtract(right)),
        ZEND_MUL => Some(left.multiply(right)),
        _ => None,
    }
}

/// The outcome of a comparison of integers, where their ranges decide it.
pub fn compare(operator: u32, left: Interval, right: Interval) -> Option<bool> {
    let (may_hold, may_fail) = match operator {
        ZEND_IS_SMALLER => (left.min < right.max, left.max >= right.min),
        ZEND_IS_SMALLER_OR_EQUAL => (left.min <= right.max, left.max > right.min),
        ZEND_IS_EQUAL | ZEND_IS_IDENTICAL | ZEND_CASE | ZEND_CASE_STRICT => (left.intersection(right).is_some(), true),
        ZEND_IS_NOT_EQUAL | ZEND_IS_NOT_IDENTICAL => (true, left.intersection(right).is_some()),
        _ => (true, true),
    };
    (may_hold != may_fail).then_some(may_hold)
}

/// Whether ranges could rule out an overflow or decide a comparison.
pub fn would_help<'a>(code: &Code<'a>, analysis: &Analysis<'a>) -> bool {
    code.insts.iter().enumerate().any(|(index, inst)| {
        let all_are = |kinds| {
            let fits = |position| {
                Some(analysis.operand(code, index, position))
                    .is_some_and(|fact| fact.is(kinds) && fact.may_be(MAY_BE_LONG))
            };
            fits(OP1) && (inst.op2.is_unused() || fits(OP2))
        };
        match operator(inst) {
            ZEND_ADD | ZEND_SUB | ZEND_MUL => all_are(NUMBER),
            ZEND_IS_SMALLER | ZEND_IS_SMALLER_OR_EQUAL => all_are(MAY_BE_LONG),
            _ => false,
        }
    })
}

/// Whether the ranges rule out an overflow, or decide a comparison, that the types still leave open.
pub fn may_sharpen_types<'a>(code: &Code<'a>, analysis: &Analysis<'a>) -> bool {
    code.insts.iter().enumerate().any(|(index, inst)| {
        let operands = || {
            let range = |position| analysis.ranges.operand(code, analysis, index, position);
            range(OP1).zip(range(OP2))
        };
        let outcome = || analysis.defined(index, if inst.info().op1.may_modify() { OP1 } else { RESULT });
        match operator(inst) {
            operator @ (ZEND_ADD | ZEND_SUB | ZEND_MUL) if outcome().kinds() == NUMBER => operands()
                .and_then(|(left, right)| checked(operator, left, right))
                .is_some_and(|result| !result.may_overflow),
            operator if inst.has(Traits::COMPARES) && outcome().kinds() == MAY_BE_BOOL => {
                operands().and_then(|(left, right)| compare(operator, left, right)).is_some()
            }
            _ => false,
        }
    })
}

/// Rests on the types that `analysis` holds.
pub fn infer<'a>(code: &Code<'a>, analysis: &Analysis<'a>) -> Ranges {
    let count = analysis.ssa.value_count();
    let mut solver = Solver { code, analysis, ranges: Ranges(vec![Some(Interval::FULL); count]) };
    let mut edges = Vec::new();
    for value in analysis.ssa.values() {
        if solver.is_tracked(value) {
            solver.ranges.0[value.index()] = None;
            solver.inputs(value, |input| edges.push((value.as_u32(), input.as_u32())));
        } else if !analysis.fact(value).may_be(MAY_BE_LONG) {
            solver.ranges.0[value.index()] = None;
        }
    }
    for_each_component(count, &Lists::group(count, &edges), |members, is_cyclic| {
        if is_cyclic {
            solver.solve_cycle(members);
        } else if solver.is_tracked(Value::from_u32(members[0])) {
            solver.ranges.0[members[0] as usize] = solver.evaluate(Value::from_u32(members[0]));
        }
    });
    solver.ranges
}

struct Solver<'s, 'a> {
    code: &'s Code<'a>,
    analysis: &'s Analysis<'a>,
    ranges: Ranges,
}

impl Solver<'_, '_> {
    fn is_tracked(&self, value: Value) -> bool {
        let fact = self.analysis.fact(value);
        fact.may_be(MAY_BE_LONG) && !fact.may_be(MAY_BE_REF | MAY_BE_OBJECT)
    }

    fn inputs(&self, value: Value, mut visit: impl FnMut(Value)) {
        let ssa = &self.analysis.ssa;
        let operands =
            |index: u32| [OP1, OP2].into_iter().filter_map(move |position| ssa.used(index as usize, position));
        match ssa.definition(value) {
            Definition::Entry => {}
            // The value that an assignment replaces has no bearing on the new one.
            Definition::Opline(index) if self.code.insts[index as usize].opcode == ZEND_ASSIGN => {
                ssa.used(index as usize, OP2).into_iter().for_each(visit);
            }
            Definition::Opline(index) => operands(index).for_each(visit),
            Definition::Phi(phi) => {
                for (source, &from) in
                    ssa.sources(phi as usize).zip(self.analysis.cfg.predecessors(ssa.phis[phi as usize].block))
                {
                    visit(source);
                    let test = ssa.test(from).filter(|test| operands(test.opline).any(|operand| operand == source));
                    test.into_iter().flat_map(|test| operands(test.opline)).for_each(&mut visit);
                }
            }
        }
    }

    fn solve_cycle(&mut self, members: &mut [u32]) {
        let (ssa, cfg) = (&self.analysis.ssa, &self.analysis.cfg);
        members.sort_by_cached_key(|&member| match ssa.definition(Value::from_u32(member)) {
            Definition::Entry => (0, 0),
            Definition::Phi(phi) => (cfg.rank(ssa.phis[phi as usize].block), 0),
            Definition::Opline(index) => (cfg.rank(cfg.block_at(index)), index + 1),
        });
        let has_settled = (0..WIDENING_ROUNDS).any(|round| !self.grow(members, round >= EXACT_ROUNDS));
        if !has_settled {
            members.iter().for_each(|&member| self.ranges.0[member as usize] = Some(Interval::FULL));
        }
        for _ in 0..NARROWING_ROUNDS {
            for &member in &*members {
                let (old, new) = (self.ranges.0[member as usize], self.evaluate(Value::from_u32(member)));
                self.ranges.0[member as usize] = old.zip(new).and_then(|(old, new)| old.intersection(new));
            }
        }
    }

    fn grow(&mut self, members: &[u32], widens: bool) -> bool {
        let mut changed = false;
        for value in members.iter().map(|&member| Value::from_u32(member)) {
            let old = self.ranges.get(value);
            let grown = match (old, self.evaluate(value)) {
                (Some(old), Some(new)) if widens && self.closes_cycle(value) => Some(old.widened(new)),
                (Some(old), Some(new)) => Some(old.union(new)),
                (old, new) => old.or(new),
            };
            changed |= grown != old;
            self.ranges.0[value.index()] = grown;
        }
        changed
    }

    fn closes_cycle(&self, value: Value) -> bool {
        let (ssa, cfg) = (&self.analysis.ssa, &self.analysis.cfg);
        let Definition::Phi(phi) = ssa.definition(value) else { return false };
        cfg.closes_cycle(ssa.phis[phi as usize].block)
    }

    fn evaluate(&self, value: Value) -> Option<Interval> {
        if let Some(known) = self.analysis.fact(value).constant() {
            return known.as_int().map(Interval::exactly);
        }
        match self.analysis.ssa.definition(value) {
            Definition::Opline(index) => self.of_opline(index as usize, value),
            Definition::Phi(phi) if self.analysis.ssa.phis[phi as usize].kind == PhiKind::Merge => {
                self.of_phi(phi as usize)
            }
            _ => Some(Interval::FULL),
        }
    }

    fn operand(&self, index: usize, position: usize) -> Option<Interval> {
        self.ranges.operand(self.code, self.analysis, index, position)
    }

    fn fact(&self, index: usize, position: usize) -> Fact<'_> {
        match self.code.insts[index].args()[position].is_unused() {
            true => Fact::of(MAY_BE_LONG),
            false => self.analysis.operand(self.code, index, position),
        }
    }

    /// The operand once it has been converted to an integer.
    fn converted(&self, index: usize, position: usize) -> Option<Interval> {
        if self.fact(index, position).is(MAY_BE_LONG) { self.operand(index, position) } else { Some(Interval::FULL) }
    }

    fn of_opline(&self, index: usize, value: Value) -> Option<Interval> {
        let inst = &self.code.insts[index];
        let is_result = self.analysis.ssa.defined(index, RESULT) == Some(value);
        // Behind a reference may be a typed property, which converts what is assigned.
        if inst.op1.is_variable() && self.fact(index, OP1).may_be(MAY_BE_REF) && inst.info().op1.may_modify() {
            return Some(Interval::FULL);
        }
        let integers = |operation: fn(Interval, Interval) -> Interval| {
            Some(operation(self.converted(index, OP1)?, self.converted(index, OP2)?))
        };
        match operator(inst) {
            _ if is_result && matches!(inst.opcode, ZEND_POST_INC | ZEND_POST_DEC) => self.operand(index, OP1),
            ZEND_ASSIGN => self.operand(index, OP2),
            ZEND_QM_ASSIGN | ZEND_COALESCE | ZEND_JMP_SET => self.operand(index, OP1),
            ZEND_CAST | ZEND_VERIFY_RETURN_TYPE => self.converted(index, OP1),
            // With a float on either side the result is a float.
            operator @ (ZEND_ADD | ZEND_SUB | ZEND_MUL)
                if self.fact(index, OP1).is(NUMBER) && self.fact(index, OP2).is(NUMBER) =>
            {
                Some(checked(operator, self.operand(index, OP1)?, self.operand(index, OP2)?)?.range)
            }
            ZEND_MOD => integers(Interval::remainder),
            ZEND_SL => integers(Interval::shift_left),
            ZEND_SR => integers(Interval::shift_right),
            ZEND_BW_AND => integers(Interval::and),
            ZEND_BW_OR | ZEND_BW_XOR => integers(Interval::same_width),
            ZEND_BW_NOT => self.converted(index, OP1).map(Interval::not),
            ZEND_STRLEN => Some(LENGTHS),
            ZEND_COUNT if !self.fact(index, OP1).may_be(MAY_BE_OBJECT) => Some(COUNTS),
            ZEND_FUNC_NUM_ARGS => Some(COUNTS),
            _ => Some(Interval::FULL),
        }
    }

    fn of_phi(&self, phi: usize) -> Option<Interval> {
        let (ssa, cfg) = (&self.analysis.ssa, &self.analysis.cfg);
        let block = ssa.phis[phi].block;
        let edges =
            ssa.sources(phi).zip(cfg.predecessors(block)).filter(|&(_, &from)| self.analysis.takes_edge(from, block));
        let ranges = edges.filter_map(|(source, &from)| {
            let range = self.ranges.get(source)?;
            match self.analysis.condition_on(source, from, block) {
                Some((test, position, holds)) => self.narrow(test.opline as usize, position, holds, range),
                None => Some(range),
            }
        });
        ranges.reduce(Interval::union)
    }

    fn narrow(&self, test: usize, position: usize, holds: bool, range: Interval) -> Option<Interval> {
        let inst = &self.code.insts[test];
        if inst.op2.is_unused()
            || !self.fact(test, 1 - position).is(MAY_BE_LONG)
            || self.fact(test, position).may_be(MAY_BE_REF)
        {
            return Some(range);
        }
        let bound = self.operand(test, 1 - position)?;
        match inst.opcode {
            ZEND_IS_SMALLER | ZEND_IS_SMALLER_OR_EQUAL => {
                let or_equal = holds == (inst.opcode == ZEND_IS_SMALLER_OR_EQUAL);
                if holds == (position == OP1) { range.below(bound, or_equal) } else { range.above(bound, or_equal) }
            }
            ZEND_IS_EQUAL | ZEND_IS_IDENTICAL if holds => range.intersection(bound),
            ZEND_IS_NOT_EQUAL | ZEND_IS_NOT_IDENTICAL if !holds => range.intersection(bound),
            ZEND_IS_EQUAL | ZEND_IS_IDENTICAL | ZEND_IS_NOT_EQUAL | ZEND_IS_NOT_IDENTICAL => range.unequal(bound),
            _ => Some(range),
        }
    }
}
