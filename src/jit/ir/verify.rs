//! The invariants that every pass keeps.

use super::graph::Graph;
use super::heap::Heap;
use super::op::{Bank, Op};
use super::order::Order;
use super::symbol::{EnginePart, Symbol};
use super::value::{Block, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Checks that definitions dominate uses, that edges fit their targets, and that no value lives across a PHP call.
pub fn verify(graph: &Graph) -> Result<(), String> {
    let order = Order::of(graph);
    let dominators = order.dominators();
    let mut defined_in = FxHashMap::default();
    for (position, &block) in order.blocks.iter().enumerate() {
        let data = &graph.blocks[block];
        defined_in.extend(data.params.iter().map(|&param| (param, position)));
        for &value in &data.insts {
            for input in graph.inputs(value).filter(|&input| !graph.op(input).is_blockless()) {
                let dominated = defined_in.get(&input).is_some_and(|&home| dominators.dominates(home, position));
                if !dominated || graph.op(input).bank().is_none() {
                    return Err(format!("{value} in {block} uses {input}, which is not defined there"));
                }
            }
            if graph.op(value).has_snapshot() != graph.insts[value].snapshot.is_some() {
                return Err(format!("{value} needs a snapshot exactly if it exits"));
            }
            verify_helper_call(graph, value)?;
            verify_per_thread(graph, value)?;
            defined_in.insert(value, position);
        }
        verify_edges(graph, &order, block)?;
        for &successor in data.successors.iter().filter(|&&successor| order.is_back_edge(block, successor)) {
            if !dominators.dominates(order.position(successor), position) {
                return Err(format!("the loop at {successor} has a second entry"));
            }
        }
    }
    verify_calls(graph, &order)
}

fn verify_helper_call(graph: &Graph, value: Value) -> Result<(), String> {
    let args = &graph.insts[value].args;
    let (Op::Call(helper) | Op::Cached(helper, _)) = graph.op(value) else { return Ok(()) };
    if args.len() == helper.arity() && args.iter().all(|&arg| graph.bank(arg) == Bank::Int) {
        return Ok(());
    }
    Err(format!("{value} does not give {helper:?} its {} words", helper.arity()))
}

/// What is a thread's own has no constant address. It can only be the base of an access, but for the globals, which an
/// instruction can find in their register.
fn verify_per_thread(graph: &Graph, value: Value) -> Result<(), String> {
    let inst = &graph.insts[value];
    let has_base = match inst.op {
        Op::Guard(test) | Op::Branch(test) | Op::Test(test) => test.memory.is_some(),
        op => matches!(op, Op::Load(_) | Op::Store(_)),
    };
    let is_misused = |(index, input)| match graph.symbol(input) {
        Some(Symbol::Engine(EnginePart::Globals)) => index >= inst.args.len(),
        Some(symbol) => symbol.is_per_thread() && !(has_base && index == 0),
        None => false,
    };
    if graph.inputs(value).enumerate().any(is_misused) {
        Err(format!("{value} takes a thread's address"))
    } else {
        Ok(())
    }
}

fn verify_edges(graph: &Graph, order: &Order, block: Block) -> Result<(), String> {
    let Some(&last) = graph.blocks[block].insts.last() else { return Err(format!("{block} is empty")) };
    let (terminator, successors) = (&graph.insts[last], &graph.blocks[block].successors);
    let banks = |values: &[Value]| values.iter().map(|&value| graph.bank(value)).collect::<Vec<_>>();
    let is_private = |&target: &Block| graph.blocks[target].params.is_empty() && order.predecessors[target].len() == 1;
    let fits = match terminator.op {
        Op::Jump => successors.len() == 1 && banks(&terminator.args) == banks(&graph.blocks[successors[0]].params),
        Op::Branch(_) => successors.len() == 2 && successors.iter().all(is_private),
        Op::Exit | Op::Dispatch | Op::Return(_) | Op::Returned => successors.is_empty(),
        _ => false,
    };
    if fits { Ok(()) } else { Err(format!("{block} does not end as its successors need")) }
}

fn verify_calls(graph: &Graph, order: &Order) -> Result<(), String> {
    let mut live_in = vec![FxHashSet::<Value>::default(); order.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, &block) in order.blocks.iter().enumerate().rev() {
            let data = &graph.blocks[block];
            let mut live: FxHashSet<_> =
                data.successors.iter().flat_map(|&to| &live_in[order.position(to)]).copied().collect();
            for &value in data.insts.iter().rev() {
                live.remove(&value);
                if graph.op(value).effects().writes.overlaps(Heap::REGISTERS) && !live.is_empty() {
                    return Err(format!("{live:?} live across {value}"));
                }
                live.extend(graph.inputs(value).filter(|&input| !graph.op(input).is_blockless()));
            }
            live.retain(|value| !data.params.contains(value));
            changed |= live.len() != live_in[position].len();
            live_in[position] = live;
        }
    }
    Ok(())
}
