//! Removes instructions and parameters that nothing observes.

use super::params;
use crate::jit::ir::{Graph, Kind, Op, Order};
use cranelift_entity::EntitySet;

pub fn run(graph: &mut Graph, order: &Order) {
    let mut home = graph.value_table((Graph::ENTRY, 0));
    let mut pending = Vec::with_capacity(graph.insts.len());
    for &block in &order.blocks {
        let data = &graph.blocks[block];
        data.params.iter().enumerate().for_each(|(index, &param)| home[param] = (block, index));
        pending.extend(data.insts.iter().filter(|&&value| graph.op(value).effects().kind != Kind::Pure));
    }

    let mut live = EntitySet::with_capacity(graph.insts.len());
    while let Some(value) = pending.pop() {
        if !live.insert(value) {
            continue;
        }
        match graph.op(value) {
            // Its arguments live only if their parameters do.
            Op::Jump => {}
            Op::Param(_) => {
                let (block, index) = home[value];
                pending.extend(
                    order.predecessors[block].iter().map(|&from| graph.insts[graph.terminator(from)].args[index]),
                );
            }
            _ => pending.extend(graph.inputs(value).filter(|&input| !live.contains(input))),
        }
    }

    for &block in &order.blocks {
        graph.blocks[block].insts.retain(|&value| live.contains(value));
    }
    params::retain(graph, order, |param| live.contains(param));
}
