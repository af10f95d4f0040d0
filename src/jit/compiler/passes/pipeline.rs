//! Which passes run, and in what order.

use super::{blocks, numbering, params, select, sweep};
use crate::jit::config::Tier::{self, Quick, Thorough};
use crate::jit::ir::{Graph, Order, verify};

pub type Pass = fn(&mut Graph, &Order);

/// Each pass with the first tier that has it, and whether it changes the edges between blocks.
#[rustfmt::skip]
const PIPELINE: [(&str, Pass, Tier, bool); 7] = [
    ("params",    params::remove_redundant, Quick,    false),
    ("blocks",    blocks::simplify,         Quick,    true),
    ("numbering", numbering::run,           Quick,    true),
    ("params",    params::remove_redundant, Thorough, false),
    ("blocks",    blocks::simplify,         Thorough, true),
    ("sweep",     sweep::run,               Quick,    false),
    ("select",    select::run,              Quick,    false),
];

/// With `verifies`, panics at the first pass that breaks an invariant.
pub fn run(graph: &mut Graph, tier: Tier, verifies: bool) -> Order {
    let check = |graph: &Graph, after: &str| {
        if verifies && let Err(fault) = verify(graph) {
            panic!("after {after}: {fault}\n{graph}");
        }
    };
    check(graph, "building");
    let mut order = Order::of(graph);
    for (name, pass, _, changes_edges) in PIPELINE.into_iter().filter(|pass| pass.2 == Quick || tier == Thorough) {
        pass(graph, &order);
        check(graph, name);
        if changes_edges {
            order = Order::of(graph);
        }
    }
    order
}
