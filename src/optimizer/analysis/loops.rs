//! Natural loops. A cycle with two ways in has no back edge, and so is not among them.

use super::cfg::{Block, Cfg};
use super::dominators::Dominators;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    /// The outermost loop found so far around this one, or one on the way there.
    shortcut: Loop,
    /// The loop's number in a preorder walk of the nest, and how many loops it holds with itself.
    first: u32,
    size: u32,
}

/// Inner loops are numbered before the loops around them.
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: Vec<Option<Loop>>,
}

impl Loops {
    pub fn of(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut found = Self { loops: PrimaryMap::new(), innermost: vec![None; cfg.block_count()] };
        let mut pending = Vec::new();
        for &header in cfg.reverse_postorder().iter().rev() {
            pending.extend(cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            if !pending.is_empty() {
                found.fill(cfg, header, &mut pending);
            }
        }
        found.number();
        found
    }

    fn number(&mut self) {
        let mut next_outermost = 0;
        // Until the second loop, `first` is relative to the parent's.
        for inner in self.loops.keys() {
            let size = self.loops[inner].size;
            let taken = self.parent(inner).map_or(&mut next_outermost, |parent| &mut self.loops[parent].size);
            *taken += size;
            self.loops[inner].first = *taken - size;
        }
        for inner in self.loops.keys().rev() {
            self.loops[inner].first += self.parent(inner).map_or(0, |parent| self.loops[parent].first);
        }
    }

    fn outermost(&mut self, mut inner: Loop) -> Loop {
        while self.loops[inner].shortcut != inner {
            self.loops[inner].shortcut = self.loops[self.loops[inner].shortcut].shortcut;
            inner = self.loops[inner].shortcut;
        }
        inner
    }

    /// Walks back from the sources of the back edges, stepping over inner loops.
    fn fill(&mut self, cfg: &Cfg, header: Block, pending: &mut Vec<Block>) {
        let this = self.loops.next_key();
        self.loops.push(LoopData { header, parent: None, shortcut: this, first: 0, size: 1 });
        self.innermost[header.index()] = Some(this);
        while let Some(block) = pending.pop() {
            let Some(inner) = self.innermost(block) else {
                self.innermost[block.index()] = Some(this);
                pending.extend(cfg.predecessors(block));
                continue;
            };
            let outermost = self.outermost(inner);
            if outermost != this {
                self.loops[outermost].parent = Some(this);
                self.loops[outermost].shortcut = this;
                pending.extend(cfg.predecessors(self.header(outermost)));
            }
        }
    }

    pub fn header(&self, of: Loop) -> Block {
        self.loops[of].header
    }

    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block.index()]
    }

    /// The loop itself, then those around it.
    pub fn enclosing(&self, inner: Loop) -> impl Iterator<Item = Loop> {
        std::iter::successors(Some(inner), |&inner| self.parent(inner))
    }

    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let outer = &self.loops[outer];
        self.innermost(block).is_some_and(|inner| self.loops[inner].first.wrapping_sub(outer.first) < outer.size)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.header(inner) == block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_loop_contains_what_its_inner_loops_do(back in prop::collection::vec(0..12u32, 24)) {
            let successors = (0..24u32).zip(back).map(|(block, back)| vec![(block + 1).min(23), block.saturating_sub(back / 4 * (back % 4))]);
            let cfg = Cfg::with_successors(&successors.collect::<Vec<_>>());
            let loops = Loops::of(&cfg, &Dominators::of(&cfg));
            for (outer, block) in loops.loops.keys().flat_map(|outer| cfg.blocks().map(move |block| (outer, block))) {
                let is_nested = loops.innermost(block).is_some_and(|inner| loops.enclosing(inner).any(|around| around == outer));
                prop_assert_eq!(loops.contains(outer, block), is_nested);
            }
        }
    }
}
