//! Basic blocks and the edges between them.

use super::lists::Lists;
use crate::optimizer::code::Code;
use cranelift_entity::{EntityRef, entity_impl};
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

pub const ENTRY: Block = Block(0);
const UNREACHABLE: u32 = u32::MAX;

struct BlockData {
    oplines: Range<u32>,
    /// Into `Cfg::edges`. The handler, if there is one, is the edge after these.
    successors: Range<u32>,
    has_handler: bool,
    rank: u32,
}

/// Blocks are numbered in opline order. `FAST_CALL` leads both to its `finally` and to the opline after it, and
/// `FAST_RET` leads nowhere.
pub struct Cfg {
    blocks: Vec<BlockData>,
    edges: Vec<Block>,
    predecessors: Lists<Block>,
    block_of: Vec<Block>,
    order: Vec<Block>,
}

impl Cfg {
    pub fn of(code: &Code) -> Self {
        let mut cfg = Self::split(code);
        // Half of all functions are one block, which leads nowhere.
        if cfg.blocks.len() == 1
            && code.tries.is_empty()
            && code.insts.last().is_some_and(|last| !last.info().may_jump())
        {
            (cfg.blocks[0].rank, cfg.order) = (0, vec![ENTRY]);
            return cfg;
        }
        cfg.connect(code);
        cfg.sort();
        cfg.list_predecessors();
        cfg
    }

    /// Blocks without oplines.
    #[cfg(test)]
    pub fn with_successors(lists: &[Vec<u32>]) -> Self {
        let (mut blocks, mut edges) = (Vec::new(), Vec::new());
        for list in lists {
            let successors = edges.len() as u32..(edges.len() + list.len()) as u32;
            blocks.push(BlockData { oplines: 0..0, successors, has_handler: false, rank: UNREACHABLE });
            edges.extend(list.iter().map(|&next| Block(next)));
        }
        let mut cfg =
            Self { blocks, edges, predecessors: Lists::group(0, &[]), block_of: Vec::new(), order: Vec::new() };
        cfg.sort();
        cfg.list_predecessors();
        cfg
    }

    fn list_predecessors(&mut self) {
        let mut edges = Vec::with_capacity(self.edges.len());
        self.order.iter().for_each(|&from| self.exits(from).iter().for_each(|to| edges.push((to.0, from))));
        self.predecessors = Lists::group(self.blocks.len(), &edges);
    }

    fn split(code: &Code) -> Self {
        const LEADER: Block = Block(1);
        let count = code.insts.len();
        let mut block_of = vec![Block(0); count + 1];
        for (index, inst) in code.insts.iter().enumerate() {
            let info = inst.info();
            if info.may_jump() || !info.falls_through() {
                block_of[index + 1] = LEADER;
                code.targets(inst).for_each(|target| block_of[target as usize] = LEADER);
            }
        }
        for region in &code.tries {
            for boundary in [region.try_op, region.catch_op, region.finally_op, region.finally_end] {
                block_of[boundary as usize] = LEADER;
            }
        }
        block_of[0] = LEADER;
        block_of.truncate(count);

        let mut blocks: Vec<BlockData> = Vec::with_capacity(block_of.iter().filter(|&&mark| mark == LEADER).count());
        for (index, block) in (0..).zip(&mut block_of) {
            if *block == LEADER {
                blocks.push(BlockData {
                    oplines: index..index,
                    successors: 0..0,
                    has_handler: false,
                    rank: UNREACHABLE,
                });
            }
            *block = Block::new(blocks.len() - 1);
            blocks[block.index()].oplines.end = index + 1;
        }
        Self { blocks, edges: Vec::new(), predecessors: Lists::group(0, &[]), block_of, order: Vec::new() }
    }

    fn connect(&mut self, code: &Code) {
        // Each open try region, as the opline where its protection ends, which is also where its handler starts.
        let mut handlers: Vec<u32> = Vec::new();
        let mut regions = code.tries.iter().peekable();
        self.edges.reserve((self.blocks.len() - 1) * 2);
        for block in &mut self.blocks {
            while handlers.pop_if(|&mut end| end <= block.oplines.start).is_some() {}
            while let Some(region) = regions.next_if(|region| region.try_op <= block.oplines.start) {
                handlers
                    .extend([region.finally_op, region.catch_op].into_iter().filter(|&end| end > block.oplines.start));
            }

            let first = self.edges.len();
            let last = &code.insts[block.oplines.end as usize - 1];
            let next = self.block_of.get(block.oplines.end as usize).filter(|_| last.info().falls_through());
            self.edges.extend(next);
            if code.table_index(last).is_some() {
                let mut targets: Vec<Block> = code.targets(last).map(|target| self.block_of[target as usize]).collect();
                targets.sort_unstable();
                targets.dedup();
                self.edges.extend(targets.iter().filter(|&target| Some(target) != next));
            } else if let Some(target) = last.target() {
                self.edges.extend(Some(&self.block_of[target as usize]).filter(|&target| Some(target) != next));
            }
            block.successors = first as u32..self.edges.len() as u32;
            if let Some(&handler) = handlers.last() {
                block.has_handler = true;
                self.edges.push(self.block_of[handler as usize]);
            }
        }
    }

    fn sort(&mut self) {
        self.order.reserve(self.blocks.len());
        let mut stack = Vec::with_capacity(self.blocks.len());
        stack.push((ENTRY, self.exits(ENTRY).len()));
        self.blocks[0].rank = 0;
        // Taking the last edge first leaves the order close to that of the oplines.
        while let Some((block, remaining)) = stack.last_mut() {
            if *remaining == 0 {
                self.order.push(*block);
                stack.pop();
                continue;
            }
            *remaining -= 1;
            let next = self.exits(*block)[*remaining];
            if !self.is_reachable(next) {
                self.blocks[next.index()].rank = 0;
                stack.push((next, self.exits(next).len()));
            }
        }
        self.order.reverse();
        for (rank, block) in (0..).zip(&self.order) {
            self.blocks[block.index()].rank = rank;
        }
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// In opline order, unreachable ones included.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    pub fn oplines(&self, block: Block) -> Range<u32> {
        self.blocks[block.index()].oplines.clone()
    }

    pub fn block_at(&self, opline: u32) -> Block {
        self.block_of[opline as usize]
    }

    /// Without repeats. The block that control falls into comes first.
    pub fn successors(&self, block: Block) -> &[Block] {
        let range = &self.blocks[block.index()].successors;
        &self.edges[range.start as usize..range.end as usize]
    }

    /// The innermost `catch` or `finally` that an exception in this block reaches.
    pub fn handler(&self, block: Block) -> Option<Block> {
        let data = &self.blocks[block.index()];
        data.has_handler.then(|| self.edges[data.successors.end as usize])
    }

    /// The successors and the handler.
    pub fn exits(&self, block: Block) -> &[Block] {
        let data = &self.blocks[block.index()];
        &self.edges[data.successors.start as usize..data.successors.end as usize + usize::from(data.has_handler)]
    }

    /// The reachable blocks that have this one among their exits, in reverse postorder.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// Every block that control or an exception can reach.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.order
    }

    /// The block's place in the reverse postorder.
    pub fn rank(&self, block: Block) -> u32 {
        self.blocks[block.index()].rank
    }

    /// Whether control can come back to the block from itself or from a later one.
    pub fn closes_cycle(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&from| self.rank(from) >= self.rank(block))
    }

    pub fn last_opline(&self, block: Block) -> usize {
        self.blocks[block.index()].oplines.end as usize - 1
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank(block) != UNREACHABLE
    }
}
