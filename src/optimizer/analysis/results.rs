//! What the analyses have found out about one function.

use super::calls::Calls;
use super::cfg::{Block, Cfg};
use super::conditions::Test;
use super::fact::Fact;
use super::interval::Interval;
use super::ssa::{OP1, OP2, Ssa, Value};
use super::world::World;
use crate::optimizer::code::{Arg, Code};
use cranelift_entity::EntityRef;

/// Where control can go from a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    NeverRuns,
    /// The block runs, but not to its end.
    Nowhere,
    Only(Block),
    Anywhere,
}

pub struct Analysis<'a> {
    pub cfg: Cfg,
    pub ssa: Ssa,
    pub calls: Calls,
    pub ranges: Ranges,
    pub(super) facts: Vec<Fact<'a>>,
    pub(super) flows: Vec<Flow>,
}

impl<'a> Analysis<'a> {
    pub fn fact(&self, value: Value) -> Fact<'a> {
        self.facts[value.index()]
    }

    pub fn constant_values(&self) -> impl Iterator<Item = Value> {
        self.ssa.values().zip(&self.facts).filter(|(_, fact)| fact.constant().is_some()).map(|(value, _)| value)
    }

    /// What the operand holds, before any reading turns undefined into null or follows a reference.
    pub fn operand(&self, code: &Code<'a>, index: usize, position: usize) -> Fact<'a> {
        match self.ssa.used(index, position) {
            Some(value) => self.fact(value),
            None => match code.insts[index].args()[position] {
                Arg::Const(literal) => Fact::literal(code.literals[literal as usize].value),
                Arg::Cv(_) => Fact::UNKNOWN,
                Arg::Tmp(_) | Arg::Var(_) | Arg::Unused(_) => Fact::REFERENCE,
            },
        }
    }

    pub fn defined(&self, index: usize, position: usize) -> Fact<'a> {
        self.ssa.defined(index, position).map_or(Fact::UNKNOWN, |value| self.fact(value))
    }

    pub fn flow(&self, block: Block) -> Flow {
        self.flows[block.index()]
    }

    pub fn runs(&self, opline: usize) -> bool {
        self.flow(self.cfg.block_at(opline as u32)) != Flow::NeverRuns
    }

    pub fn takes_edge(&self, from: Block, to: Block) -> bool {
        match self.flow(from) {
            Flow::NeverRuns => false,
            Flow::Anywhere => true,
            flow => flow == Flow::Only(to) || self.cfg.handler(from) == Some(to),
        }
    }

    /// The test that an edge makes of a value, the value's position in it, and how the test came out.
    pub fn condition_on(&self, value: Value, from: Block, to: Block) -> Option<(Test, usize, bool)> {
        let test = self.ssa.test(from)?;
        let position =
            [OP1, OP2].into_iter().find(|&position| self.ssa.used(test.opline as usize, position) == Some(value))?;
        Some((test, position, test.outcome(&self.cfg, from, to)?))
    }
}

/// A function together with what is known of it.
#[derive(Clone, Copy)]
pub struct Typed<'t, 'a> {
    pub code: &'t Code<'a>,
    pub world: &'t World<'a>,
    pub analysis: &'t Analysis<'a>,
}

impl<'a> Typed<'_, 'a> {
    pub fn operand(self, index: usize, position: usize) -> Fact<'a> {
        self.analysis.operand(self.code, index, position)
    }

    /// The value that the opline gets from an operand.
    pub fn input(self, index: usize, position: usize) -> Fact<'a> {
        self.operand(index, position).read()
    }
}

/// `None` where the value is never an integer. Empty until ranges have been inferred.
#[derive(Default)]
pub struct Ranges(pub(super) Vec<Option<Interval>>);

impl Ranges {
    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn get(&self, value: Value) -> Option<Interval> {
        self.0.get(value.index()).copied().unwrap_or(Some(Interval::FULL))
    }

    /// The missing op2 of `++` and `--` is 1.
    pub fn operand<'a>(
        &self,
        code: &Code<'a>,
        analysis: &Analysis<'a>,
        index: usize,
        position: usize,
    ) -> Option<Interval> {
        let arg = code.insts[index].args()[position];
        match (analysis.ssa.used(index, position), code.constant(arg)) {
            (Some(value), _) => self.get(value),
            (_, Some(constant)) => constant.as_int().map(Interval::exactly),
            _ => Some(if arg.is_unused() { Interval::exactly(1) } else { Interval::FULL }),
        }
    }
}
