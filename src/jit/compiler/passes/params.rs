//! Removes block parameters that always get the same value.

use crate::jit::ir::{Block, Graph, Order, Value};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

pub type Aliases = SecondaryMap<Value, PackedOption<Value>>;

pub fn resolve(aliases: &Aliases, mut value: Value) -> Value {
    while let Some(other) = aliases[value].expand() {
        value = other;
    }
    value
}

pub fn remove_redundant(graph: &mut Graph, order: &Order) {
    let mut aliases = Aliases::new();
    let (mut changed, mut any) = (true, false);
    while std::mem::take(&mut changed) {
        for &block in &order.blocks {
            for (index, &param) in graph.blocks[block].params.iter().enumerate() {
                let argument = |&from: &Block| resolve(&aliases, graph.insts[graph.terminator(from)].args[index]);
                let mut others = order.predecessors[block].iter().map(argument).filter(|&value| value != param);
                if aliases[param].is_none()
                    && let Some(only) = others.next()
                    && others.all(|value| value == only)
                {
                    aliases[param] = only.into();
                    (changed, any) = (true, true);
                }
            }
        }
    }
    if any {
        retain(graph, order, |param| aliases[param].is_none());
        graph.rename(|value| resolve(&aliases, value));
    }
}

/// Drops the other parameters, and the arguments that jumps give them.
pub fn retain(graph: &mut Graph, order: &Order, keeps: impl Fn(Value) -> bool) {
    for &block in &order.blocks {
        let mut params = std::mem::take(&mut graph.blocks[block].params);
        if !params.iter().all(|&param| keeps(param)) {
            for &from in &order.predecessors[block] {
                let (jump, mut remaining) = (graph.terminator(from), params.iter());
                graph.insts[jump].args.retain(|_| remaining.next().is_some_and(|&param| keeps(param)));
            }
            params.retain(|&param| keeps(param));
        }
        graph.blocks[block].params = params;
    }
}
