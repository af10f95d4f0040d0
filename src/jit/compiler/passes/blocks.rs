//! Turns a branch to an exit into a guard, and joins blocks that always follow one another.

use crate::jit::ir::{Block, Graph, Op, Order};

pub fn simplify(graph: &mut Graph, order: &Order) {
    for &block in &order.blocks {
        // One that was joined to its predecessor is empty.
        while !graph.blocks[block].insts.is_empty() {
            guard_instead_of_branch(graph, block);
            let data = &graph.blocks[block];
            let [next] = data.successors[..] else { break };
            if graph.op(graph.terminator(block)) != Op::Jump
                || order.predecessors[next].len() != 1
                || !graph.blocks[next].params.is_empty()
            {
                break;
            }
            let next = std::mem::take(&mut graph.blocks[next]);
            let data = &mut graph.blocks[block];
            data.insts.pop();
            data.insts.extend(next.insts);
            data.successors = next.successors;
        }
    }
}

fn guard_instead_of_branch(graph: &mut Graph, block: Block) {
    let branch = graph.terminator(block);
    let Op::Branch(mut test) = graph.op(branch) else { return };
    let only_exits = |&target: &Block| matches!(graph.blocks[target].insts[..], [only] if graph.op(only) == Op::Exit);
    let successors = &graph.blocks[block].successors;
    let Some(index) = successors.iter().position(only_exits) else { return };
    let (exit, other) = (graph.terminator(successors[index]), successors[1 - index]);
    if index == 0 {
        test.cond = !test.cond;
    }
    graph.insts[branch].op = Op::Guard(test);
    graph.insts[branch].snapshot = graph.insts[exit].snapshot;
    graph.terminate(block, Op::Jump, &[], &[other]);
}
