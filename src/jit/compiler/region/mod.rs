//! Builds the IR of a region: a function or a loop, with what is inlined into it. It follows the bytecode with the
//! `model`, and has `ops` lower each opline. Function and tracing mode differ only in whether they go by the profile.

mod budget;
mod entry;
mod hints;
mod pending;
mod trace;
mod walk;

use super::environment::Environment;
use super::log::Log;
use super::model::{Activation, Model};
use super::plan::Plan;
use crate::jit::config::Tier;
use crate::jit::decline::{Decline, Failure};
use crate::jit::entries::EntryKind;
use crate::jit::ir::Graph;
use budget::{Budget, Spent};
use hints::Hints;
use walk::Walk;

/// A loop whose back edge brings what its header did not allow for has the region built again.
const MAX_BUILDS: usize = 24;
/// A region ends at each jump back into a cycle that has several ways in. With more of those, as in a generated state
/// machine, leaving and entering native code would cost more than it saves.
const MAX_SIDE_ENTRIES: usize = 8;

pub struct Region {
    pub graph: Graph,
    /// How many were lowered.
    pub oplines: u32,
    pub trace: String,
    pub log: Log,
}

pub fn build(plan: &Plan, environment: &dyn Environment) -> Result<Region, Failure> {
    let (flows, mut hints, mut budget) = (environment.flows(), Hints::default(), Budget::default());
    let flow = flows.of(plan.function).ok_or(Decline::UnknownOpcode)?;
    let entered = flow.facts.loops.innermost(flow.facts.cfg.block_at(plan.entry));
    if plan.kind == EntryKind::Loop && flow.side_entries(entered) > MAX_SIDE_ENTRIES {
        return Err(Failure { decline: Decline::TooLarge, can_shrink: false });
    }
    let (Plan { function, record, .. }, scope) = (*plan, plan.scope(environment));
    let mut variables = None;
    for _ in 0..MAX_BUILDS {
        let root = Activation { function, record, flow: flow.clone(), scope, index: 0 };
        let model = Model::new(plan, environment, flows, root, hints.failed_attempts.clone());
        let variables = variables.get_or_insert_with(|| entry::variable_types(&model));
        match Walk::new(model, &mut hints, &mut budget).run(variables) {
            Ok(Some((model, trace))) => {
                let oplines = model.lowered_oplines();
                let (graph, log) = model.finish();
                return Ok(Region { graph, oplines, trace, log });
            }
            Ok(None) => {}
            Err(Spent) => break,
        }
    }
    Err(Failure { decline: Decline::TooLarge, can_shrink: budget.has_inlined || plan.tier == Tier::Thorough })
}
