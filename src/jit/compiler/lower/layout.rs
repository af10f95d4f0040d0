//! The order in which a region's blocks lie in memory.

use crate::jit::ir::{Block, Graph, Order};
use cranelift_entity::SecondaryMap;

/// The blocks that have code, hot and cold, with each loop's test moved to its end. Each has a flag that says
/// whether a loop starts there.
pub fn arrange(graph: &Graph, order: &Order, is_empty: impl Fn(Block) -> bool) -> [Vec<(Block, bool)>; 2] {
    let (cold, mut hot): (Vec<_>, Vec<_>) =
        order.blocks.iter().map(|&block| (block, false)).partition(|it| graph.blocks[it.0].cold);
    let mut indices = SecondaryMap::<Block, usize>::new();
    hot.iter().enumerate().for_each(|(index, it)| indices[it.0] = index);
    for &header in order.blocks.iter().filter(|&&block| !graph.blocks[block].cold) {
        let latches = order.predecessors[header]
            .iter()
            .filter(|&&from| order.is_back_edge(from, header) && !graph.blocks[from].cold);
        let Some(&latch) = latches.max_by_key(|&&from| order.position(from)) else { continue };
        let (first, last) = (indices[header], indices[latch]);
        let leaves = |&to: &Block| order.position(to) > order.position(latch) && !graph.blocks[to].cold;
        if first < last && graph.blocks[header].successors.iter().any(leaves) && !is_empty(latch) {
            hot[first..=last].rotate_left(1);
            (first..=last).for_each(|index| indices[hot[index].0] = index);
        }
        hot[first].1 = true;
    }
    [hot, cold].map(|blocks| blocks.into_iter().filter(|it| !is_empty(it.0)).collect())
}
