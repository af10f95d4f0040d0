//! The reachable blocks in reverse postorder, with predecessors and dominators. The graph is reducible.

use super::graph::Graph;
use super::value::Block;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

pub struct Order {
    pub blocks: Vec<Block>,
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    position: SecondaryMap<Block, u32>,
}

impl Order {
    pub fn of(graph: &Graph) -> Self {
        let mut blocks = Vec::with_capacity(graph.blocks.len());
        let mut seen = vec![false; graph.blocks.len()];
        // The successor that ranks last is visited first, so that blocks keep the order of the source.
        let in_order = |block: Block| {
            let mut successors = SmallVec::<[Block; 2]>::from_slice(&graph.blocks[block].successors);
            successors.sort_unstable_by_key(|&successor| (graph.blocks[successor].cold, graph.blocks[successor].rank));
            (block, successors)
        };
        let mut stack = vec![in_order(Graph::ENTRY)];
        while let Some((block, remaining)) = stack.last_mut() {
            let Some(successor) = remaining.pop() else {
                blocks.push(*block);
                stack.pop();
                continue;
            };
            if !std::mem::replace(&mut seen[successor.as_u32() as usize], true) {
                stack.push(in_order(successor));
            }
        }
        blocks.reverse();

        let mut predecessors = graph.block_table(SmallVec::new());
        let mut position = graph.block_table(0);
        for (index, &block) in blocks.iter().enumerate() {
            position[block] = index as u32;
            for &successor in &graph.blocks[block].successors {
                predecessors[successor].push(block);
            }
        }
        Self { blocks, predecessors, position }
    }

    pub fn position(&self, block: Block) -> usize {
        self.position[block] as usize
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.position[from] >= self.position[to]
    }

    /// The blocks of the loop that `header` starts; none if it starts none.
    pub fn loop_body(&self, header: Block) -> Vec<Block> {
        let mut pending: Vec<_> =
            self.predecessors[header].iter().copied().filter(|&from| self.is_back_edge(from, header)).collect();
        if pending.is_empty() {
            return pending;
        }
        let mut inside = vec![false; self.blocks.len()];
        inside[self.position(header)] = true;
        let mut body = vec![header];
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut inside[self.position(block)], true) {
                body.push(block);
                pending.extend(&self.predecessors[block]);
            }
        }
        body
    }

    pub fn dominators(&self) -> Dominators {
        let count = self.blocks.len();
        let mut parent = vec![0; count];
        for (index, &block) in self.blocks.iter().enumerate().skip(1) {
            let forward = self.predecessors[block].iter().map(|&from| self.position(from)).filter(|&from| from < index);
            // From the last, so that many paths that leave one chain of blocks climb it once.
            let common = forward.rev().reduce(|mut left, mut right| {
                while left != right {
                    if left > right { left = parent[left] } else { right = parent[right] }
                }
                left
            });
            parent[index] = common.expect("a reachable block has a forward edge");
        }
        let mut size = vec![1; count];
        for index in (1..count).rev() {
            size[parent[index]] += size[index];
        }
        // Numbers each subtree contiguously.
        let (mut first, mut next) = (vec![0; count], vec![1; count]);
        for index in 1..count {
            first[index] = next[parent[index]];
            next[parent[index]] += size[index];
            next[index] = first[index] + 1;
        }
        Dominators { first, size }
    }
}

/// Blocks are named by their position in the order.
pub struct Dominators {
    first: Vec<usize>,
    size: Vec<usize>,
}

impl Dominators {
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        self.first[below].wrapping_sub(self.first[above]) < self.size[above]
    }
}
