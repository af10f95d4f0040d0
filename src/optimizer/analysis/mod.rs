//! What can be known about a function, one analysis to a file.

pub mod builtins;
pub mod calls;
pub mod cfg;
pub mod components;
pub mod conditions;
pub mod dominators;
pub mod dynamic_locals;
pub mod effects;
pub mod fact;
pub mod interval;
pub mod lists;
pub mod liveness;
pub mod loops;
mod propagation;
pub mod ranges;
pub mod ssa;
mod transfer;

use super::code::{Arg, Code};
use super::world::World;
use calls::Calls;
use cfg::{Block, Cfg};
use conditions::Test;
use cranelift_entity::EntityRef;
use fact::Fact;
use ranges::Ranges;
use ssa::{OP1, OP2, Ssa, Value};

/// Types and ranges sharpen each other. A second round lets a bound that the first proved an integer limit a loop.
const RANGE_ROUNDS: usize = 2;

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
    pub calls: Calls<'a>,
    pub ranges: Ranges,
    facts: Vec<Fact<'a>>,
    flows: Vec<Flow>,
}

impl<'a> Analysis<'a> {
    pub fn of(code: &Code<'a>, world: &World<'a>, has_dynamic_locals: bool, probe: Option<usize>) -> Self {
        let cfg = Cfg::of(code);
        let ssa = Ssa::build(code, &cfg, has_dynamic_locals, probe);
        let calls = Calls::of(code, world);
        let mut analysis = Self { cfg, ssa, calls, ranges: Ranges::default(), facts: Vec::new(), flows: Vec::new() };
        analysis.propagate(code, world);
        if Ranges::would_help(code, &analysis) {
            for _ in 0..RANGE_ROUNDS {
                let integers_before = analysis.integer_count();
                analysis.ranges = Ranges::infer(code, &analysis);
                if !Ranges::may_sharpen_types(code, &analysis) {
                    break;
                }
                analysis.propagate(code, world);
                if analysis.integer_count() == integers_before {
                    break;
                }
            }
        }
        analysis
    }

    fn integer_count(&self) -> usize {
        self.facts.iter().filter(|fact| fact.is(crate::ffi::zend::MAY_BE_LONG)).count()
    }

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
