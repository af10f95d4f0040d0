//! Passes over the IR. What needs the interpreter's state, such as inlining and putting off allocations and
//! reference counts, is done while the region is built; peeling a loop there lets value numbering hoist from it.
#![forbid(unsafe_code)]

mod blocks;
mod numbering;
mod params;
mod ranges;
mod select;
mod sweep;
#[cfg(test)]
mod tests;

use super::ir::{Graph, verify};

type Pass = fn(&mut Graph);

const PIPELINE: [(&str, Pass); 7] = [
    ("params", params::remove_redundant),
    ("blocks", blocks::simplify),
    ("numbering", numbering::run),
    ("params", params::remove_redundant),
    ("blocks", blocks::simplify),
    ("sweep", sweep::run),
    ("select", select::run),
];

/// With `verifies`, panics at the first pass that breaks an invariant.
pub fn run(graph: &mut Graph, verifies: bool) {
    let check = |graph: &Graph, after: &str| {
        if verifies && let Err(fault) = verify(graph) {
            panic!("after {after}: {fault}\n{graph}");
        }
    };
    check(graph, "building");
    for (name, pass) in PIPELINE {
        pass(graph);
        check(graph, name);
    }
}
