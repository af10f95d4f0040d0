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
mod results;
pub mod ssa;
mod transfer;
mod worklist;
pub mod world;

pub use results::{Analysis, Flow, Typed};

use super::code::Code;
use calls::Calls;
use cfg::Cfg;
use results::Ranges;
use ssa::Ssa;
use world::World;

/// Types and ranges sharpen each other. A second round lets a bound that the first proved an integer limit a loop.
const RANGE_ROUNDS: usize = 2;

impl<'a> Analysis<'a> {
    pub fn of(code: &Code<'a>, world: &World<'a>, has_dynamic_locals: bool, probe: Option<usize>) -> Self {
        let cfg = Cfg::of(code);
        let ssa = Ssa::build(code, &cfg, has_dynamic_locals, probe);
        let calls = Calls::of(code, world);
        let mut analysis = Self { cfg, ssa, calls, ranges: Ranges::default(), facts: Vec::new(), flows: Vec::new() };
        analysis.propagate(code, world);
        if ranges::would_help(code, &analysis) {
            for _ in 0..RANGE_ROUNDS {
                let integers_before = analysis.integer_count();
                analysis.ranges = ranges::infer(code, &analysis);
                if !ranges::may_sharpen_types(code, &analysis) {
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
}
