//! The dominator tree, by Cooper, Harvey and Kennedy's iteration.

use super::cfg::{Block, Cfg, ENTRY};
use cranelift_entity::EntityRef;

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<Block>,
    /// The node's number in a preorder walk of the tree, and how many nodes its subtree has.
    first: u32,
    size: u32,
}

pub struct Dominators {
    nodes: Vec<Node>,
}

impl Dominators {
    pub fn of(cfg: &Cfg) -> Self {
        let mut tree = Self { nodes: vec![Node::default(); cfg.block_count()] };
        tree.nodes[ENTRY.index()].parent = Some(ENTRY);
        while tree.refine(cfg) {}
        tree.number(cfg);
        tree
    }

    /// Whether another round is needed.
    fn refine(&mut self, cfg: &Cfg) -> bool {
        let (mut changed, mut has_cycle) = (false, false);
        for &block in &cfg.reverse_postorder()[1..] {
            let predecessors = cfg.predecessors(block);
            has_cycle |= predecessors.last().is_some_and(|&last| cfg.rank(last) >= cfg.rank(block));
            // The latest first: the exits of a long chain of tests then cost one step each.
            let known = predecessors.iter().rev().copied().filter(|from| self.nodes[from.index()].parent.is_some());
            let parent = known.reduce(|left, right| self.common_ancestor(cfg, left, right));
            changed |= std::mem::replace(&mut self.nodes[block.index()].parent, parent) != parent;
        }
        changed && has_cycle
    }

    fn common_ancestor(&self, cfg: &Cfg, mut left: Block, mut right: Block) -> Block {
        while left != right {
            let later = if cfg.rank(left) > cfg.rank(right) { &mut left } else { &mut right };
            *later = self.parent(*later);
        }
        left
    }

    fn number(&mut self, cfg: &Cfg) {
        let order = &cfg.reverse_postorder()[1..];
        // Children come after their parents, so sizes add up backwards. Until the second loop, `first` is relative.
        for &block in order.iter().rev() {
            let parent = self.parent(block).index();
            self.nodes[block.index()].size += 1;
            self.nodes[parent].size += self.nodes[block.index()].size;
            self.nodes[block.index()].first = self.nodes[parent].size;
        }
        self.nodes[ENTRY.index()].size += 1;
        for &block in order {
            let parent = self.nodes[self.parent(block).index()];
            let node = &mut self.nodes[block.index()];
            node.first = parent.first + parent.size - node.first;
        }
    }

    /// The immediate dominator of a reachable block. The entry is its own.
    pub fn parent(&self, block: Block) -> Block {
        self.nodes[block.index()].parent.unwrap_or(ENTRY)
    }

    /// Both blocks are reachable. A block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = self.nodes[above.index()];
        self.nodes[below.index()].first.wrapping_sub(above.first) < above.size
    }

    /// The reachable blocks, each followed by all that it dominates.
    pub fn preorder(&self, cfg: &Cfg) -> Vec<Block> {
        let mut order = vec![ENTRY; cfg.reverse_postorder().len()];
        for &block in cfg.reverse_postorder() {
            order[self.nodes[block.index()].first as usize] = block;
        }
        order
    }
}
