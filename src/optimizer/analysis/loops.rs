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
        found
    }

    /// Walks back from the sources of the back edges, stepping over inner loops.
    fn fill(&mut self, cfg: &Cfg, header: Block, pending: &mut Vec<Block>) {
        let this = self.loops.push(LoopData { header, parent: None });
        self.innermost[header.index()] = Some(this);
        while let Some(block) = pending.pop() {
            let Some(inner) = self.innermost(block) else {
                self.innermost[block.index()] = Some(this);
                pending.extend(cfg.predecessors(block));
                continue;
            };
            let outermost = self.enclosing(inner).last().unwrap_or(inner);
            if outermost != this {
                self.loops[outermost].parent = Some(this);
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
        self.innermost(block).is_some_and(|inner| self.enclosing(inner).any(|around| around == outer))
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.header(inner) == block)
    }
}
