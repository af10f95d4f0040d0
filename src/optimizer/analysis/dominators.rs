//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression.

use super::cfg::{Block, Cfg, ENTRY};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Block,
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
        let mut search = Search::of(cfg);
        search.find_dominators(cfg);
        for vertex in &search.vertices {
            tree.nodes[vertex.block.index()].parent = search.vertices[vertex.dominator as usize].block;
        }
        tree.number(cfg);
        tree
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
        self.nodes[block.index()].parent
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

const NONE: u32 = u32::MAX;

/// A reachable block. Its fields name others by their place in a depth-first search.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// Starts as the parent in the search, and moves up as paths are compressed.
    ancestor: u32,
    /// The vertex with the earliest semidominator on the way to `ancestor`.
    best: u32,
    semidominator: u32,
    dominator: u32,
    /// A list of the vertices whose semidominator this is.
    first_waiting: u32,
    next_waiting: u32,
}

struct Search {
    vertices: Vec<Vertex>,
    /// By block.
    places: Vec<u32>,
}

impl Search {
    fn of(cfg: &Cfg) -> Self {
        let (mut vertices, mut places) = (Vec::with_capacity(cfg.block_count()), vec![NONE; cfg.block_count()]);
        let mut pending = SmallVec::<[(Block, u32); 16]>::from_slice(&[(ENTRY, 0)]);
        while let Some((block, ancestor)) = pending.pop() {
            if places[block.index()] == NONE {
                let own = vertices.len() as u32;
                places[block.index()] = own;
                let (best, semidominator, first_waiting, next_waiting) = (own, own, NONE, NONE);
                vertices.push(Vertex {
                    block,
                    ancestor,
                    best,
                    semidominator,
                    dominator: 0,
                    first_waiting,
                    next_waiting,
                });
                cfg.exits(block).iter().for_each(|&next| pending.push((next, own)));
            }
        }
        Self { vertices, places }
    }

    fn at(&mut self, place: u32) -> &mut Vertex {
        &mut self.vertices[place as usize]
    }

    fn semidominator(&self, place: u32) -> u32 {
        self.vertices[place as usize].semidominator
    }

    fn find_dominators(&mut self, cfg: &Cfg) {
        let count = self.vertices.len() as u32;
        for place in (0..count).rev() {
            let mut waiting = self.at(place).first_waiting;
            while waiting != NONE {
                let best = self.best_after(place, waiting);
                self.at(waiting).dominator = if self.semidominator(best) < place { best } else { place };
                waiting = self.at(waiting).next_waiting;
            }
            let mut semidominator = place;
            for from in cfg.predecessors(self.at(place).block) {
                let best = self.best_after(place, self.places[from.index()]);
                semidominator = semidominator.min(self.semidominator(best));
            }
            self.at(place).semidominator = semidominator;
            self.at(place).next_waiting = std::mem::replace(&mut self.at(semidominator).first_waiting, place);
        }
        // Any other vertex has so far only named an earlier one with the same dominator.
        for place in 1..count {
            let named = self.at(place).dominator;
            if named != self.semidominator(place) {
                self.at(place).dominator = self.at(named).dominator;
            }
        }
    }

    /// Of `start` and its ancestors that come after `limit`, the one with the earliest semidominator.
    fn best_after(&mut self, limit: u32, start: u32) -> u32 {
        let (mut path, mut top) = (SmallVec::<[u32; 16]>::new(), start);
        while self.at(top).ancestor > limit {
            path.push(top);
            top = self.at(top).ancestor;
        }
        for &place in path.iter().rev() {
            let (above, own_best) = (*self.at(top), self.at(place).best);
            if self.semidominator(above.best) < self.semidominator(own_best) {
                self.at(place).best = above.best;
            }
            self.at(place).ancestor = above.ancestor;
            top = place;
        }
        self.at(start).best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn is_reached_without(cfg: &Cfg, avoided: Block, goal: Block) -> bool {
        let (mut seen, mut pending) = (vec![avoided], vec![ENTRY]);
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(cfg.exits(block));
            }
        }
        seen[1..].contains(&goal)
    }

    proptest! {
        #[test]
        fn a_dominator_lies_on_every_path(successors in prop::collection::vec(prop::collection::vec(0..24u32, 1..4), 24)) {
            let cfg = Cfg::with_successors(&successors);
            let tree = Dominators::of(&cfg);
            for &above in cfg.reverse_postorder() {
                for &below in cfg.reverse_postorder() {
                    prop_assert_eq!(tree.dominates(above, below), !is_reached_without(&cfg, above, below));
                }
            }
        }
    }
}
