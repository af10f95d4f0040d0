//! Where each virtual register is live, for the greedy allocator.

use super::program::Program;
use regalloc2::{OperandKind, PRegSet, VReg};
use smallvec::SmallVec;

#[derive(Clone, Copy, Default)]
pub struct Life {
    /// The instructions between which it may be live.
    pub start: u32,
    pub end: u32,
    pub crosses_call: bool,
    block: u32,
}

pub struct Liveness {
    pub lives: Vec<Life>,
    /// By block, without its parameters.
    pub live_in: Vec<SmallVec<[VReg; 6]>>,
    /// By operand: whether its value is of no more use after the instruction.
    pub is_last: Vec<bool>,
}

impl Liveness {
    pub fn of(program: &Program) -> Self {
        let mut liveness = Self {
            lives: vec![Life::default(); program.values.len()],
            live_in: program.blocks.iter().map(|_| SmallVec::new()).collect(),
            is_last: vec![false; program.operands.len()],
        };
        liveness.find_live_in(program);
        liveness.find_last_uses(program);
        liveness
    }

    /// Follows each use back to its definition, which comes first in the order of blocks.
    fn find_live_in(&mut self, program: &Program) {
        let mut pending = Vec::new();
        for (index, block) in program.blocks.iter().enumerate() {
            let born = |start: usize| Life {
                start: start as u32,
                end: start as u32,
                block: index as u32,
                crosses_call: false,
            };
            block.params.iter().for_each(|param| self.lives[param.vreg()] = born(block.insts.start));
            for inst in block.insts.clone() {
                for operand in &program.operands[program.insts[inst].operands.clone()] {
                    match operand.kind() {
                        OperandKind::Def => self.lives[operand.vreg().vreg()] = born(inst),
                        OperandKind::Use => self.note_use(program, index, operand.vreg(), &mut pending),
                    }
                }
            }
            block.arguments.iter().for_each(|&argument| self.note_use(program, index, argument, &mut pending));
        }
    }

    fn note_use(&mut self, program: &Program, block: usize, vreg: VReg, pending: &mut Vec<usize>) {
        let (home, mut next) = (self.lives[vreg.vreg()].block as usize, Some(block));
        while let Some(block) = next {
            if block != home && !self.live_in[block].contains(&vreg) {
                self.live_in[block].push(vreg);
                pending.extend(program.blocks[block].predecessors.iter().map(|from| from.index()));
            }
            next = pending.pop();
        }
    }

    fn find_last_uses(&mut self, program: &Program) {
        // The block in which each was last found live.
        let mut live_within = vec![usize::MAX; self.lives.len()];
        let mut live = Vec::new();
        for (index, block) in program.blocks.iter().enumerate() {
            live.clear();
            let live_out = block.successors.iter().flat_map(|to| &self.live_in[to.index()]).chain(&block.arguments);
            for vreg in live_out.map(|vreg| vreg.vreg()) {
                (live_within[vreg], self.lives[vreg].end) = (index, block.insts.end as u32 - 1);
                live.push(vreg);
            }
            for inst in block.insts.clone().rev() {
                let info = &program.insts[inst];
                if info.clobbers != PRegSet::empty() {
                    for vreg in live.drain(..) {
                        let life = &mut self.lives[vreg];
                        life.crosses_call |= life.start < inst as u32;
                    }
                }
                for operand in info.operands.clone() {
                    let vreg = program.operands[operand].vreg().vreg();
                    if std::mem::replace(&mut live_within[vreg], index) != index {
                        (self.is_last[operand], self.lives[vreg].end) = (true, inst as u32);
                        live.push(vreg);
                    }
                }
            }
        }
    }
}
