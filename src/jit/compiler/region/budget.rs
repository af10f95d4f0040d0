//! How much work one attempt at a region may take. It is counted in steps, so that every run decides alike.

use crate::jit::compiler::model::Model;
use crate::jit::config::Tier;

/// A step is about what one instruction costs on its way through the quick tier.
const STEPS: usize = 40_000;
/// What an instruction costs in the thorough tier, whose register allocator is the slower.
const THOROUGH_STEPS: usize = 3;
/// How many instructions of a build that is thrown away cost one step.
const DISCARDED_PER_STEP: usize = 4;
/// Each opline has the model go through the variables. This many of them cost one step.
const VARIABLES_PER_STEP: usize = 32;

/// The error of a build that has run out of steps.
pub struct Spent;

#[derive(Default)]
pub struct Budget {
    /// By all the builds.
    variables_visited: usize,
    discarded_instructions: usize,
    /// Whether any of it has gone to a callee.
    pub has_inlined: bool,
}

impl Budget {
    pub fn note_opline(&mut self, model: &Model) {
        self.variables_visited +=
            model.activations().iter().map(|it| it.function.variable_count() as usize).sum::<usize>();
    }

    pub fn note_rebuild(&mut self, discarded: &Model) {
        self.discarded_instructions += discarded.instruction_count();
    }

    pub fn is_spent(&self, model: &Model) -> bool {
        let weight = if model.plan().tier == Tier::Thorough { THOROUGH_STEPS } else { 1 };
        let earlier = self.variables_visited / VARIABLES_PER_STEP + self.discarded_instructions / DISCARDED_PER_STEP;
        earlier + model.instruction_count() * weight > STEPS
    }
}
