//! A graph as an allocator sees it: numbered instructions, their operands and what they clobber.

use crate::jit::compiler::machine::{Machine, Register};
use crate::jit::ir::{Bank, Graph, Op, Order, Value};
use cranelift_entity::SecondaryMap;
use regalloc2::{Block, Inst, InstRange, Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;
use std::ops::Range;

/// Whether it calls C code and lets it clobber registers. In a cold block it saves them instead, so that a slow
/// path puts no spills on the fast one.
fn calls_c(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::CallBuiltin | Op::CallQuietly | Op::Handler | Op::Step(_))
}

#[derive(Default)]
pub struct BlockInfo {
    pub insts: Range<usize>,
    pub successors: SmallVec<[Block; 2]>,
    pub predecessors: SmallVec<[Block; 2]>,
    pub params: Vec<VReg>,
    pub arguments: Vec<VReg>,
    pub is_cold: bool,
}

pub struct InstInfo {
    pub value: Value,
    pub operands: Range<usize>,
    pub clobbers: PRegSet,
    /// For a terminator, whether it has successors.
    branches: Option<bool>,
}

pub struct Program {
    pub blocks: Vec<BlockInfo>,
    pub insts: Vec<InstInfo>,
    pub operands: Vec<Operand>,
    pub values: Vec<Value>,
    vregs: SecondaryMap<Value, Option<VReg>>,
}

pub fn register_set(class: RegClass, registers: &[Register]) -> PRegSet {
    registers.iter().fold(PRegSet::empty(), |set, &register| set.with(PReg::new(register.into(), class)))
}

impl Program {
    fn vreg(&mut self, graph: &Graph, value: Value) -> VReg {
        *self.vregs[value].get_or_insert_with(|| {
            self.values.push(value);
            VReg::new(
                self.values.len() - 1,
                if graph.bank(value) == Bank::Int { RegClass::Int } else { RegClass::Float },
            )
        })
    }

    fn add_inst(&mut self, graph: &Graph, value: Value, is_cold: bool, machine: &Machine, call_clobbers: PRegSet) {
        let (inst, first) = (&graph.insts[value], self.operands.len());
        let is_jump = matches!(inst.op, Op::Jump);
        let inputs = graph.inputs(value).enumerate().filter(|&(_, input)| !is_jump && !graph.op(input).is_blockless());
        for (index, input) in inputs {
            let vreg = self.vreg(graph, input);
            if self.operands[first..].iter().all(|operand| operand.vreg() != vreg) {
                let needs_register = index < inst.args.len() && !calls_c(inst.op);
                self.operands.push(if needs_register { Operand::reg_use(vreg) } else { Operand::any_use(vreg) });
            }
        }
        let mut clobbers = PRegSet::empty();
        if !is_cold && (calls_c(inst.op) || matches!(inst.op, Op::ReleaseInPlace(_)))
            || matches!(inst.op, Op::ReleaseVariable(_))
        {
            clobbers = call_clobbers;
        }
        if matches!(inst.op, Op::Handler | Op::Step(_)) && !is_cold {
            clobbers.add(PReg::new(machine.opline.into(), RegClass::Int));
        }
        if inst.op.bank().is_some() {
            let (vreg, result) = (self.vreg(graph, value), PReg::new(machine.call_result.into(), RegClass::Int));
            self.operands.push(if clobbers.contains(result) {
                Operand::reg_fixed_def(vreg, result)
            } else {
                Operand::reg_def(vreg)
            });
            clobbers.remove(result);
        }
        self.insts.push(InstInfo { value, operands: first..self.operands.len(), clobbers, branches: None });
    }

    pub fn new(graph: &Graph, order: &Order, machine: &Machine) -> Self {
        let mut program = Self {
            blocks: Vec::with_capacity(order.blocks.len()),
            insts: Vec::with_capacity(graph.insts.len()),
            operands: Vec::with_capacity(2 * graph.insts.len()),
            values: Vec::with_capacity(graph.insts.len()),
            vregs: graph.value_table(Default::default()),
        };
        let mut call_clobbers = register_set(RegClass::Int, machine.caller_saved);
        call_clobbers.union_from(register_set(RegClass::Float, machine.floats));
        let number = |&block: &crate::jit::ir::Block| Block::new(order.position(block));
        for &block in &order.blocks {
            let (data, first) = (&graph.blocks[block], program.insts.len());
            let params = data.params.iter().map(|&param| program.vreg(graph, param)).collect();
            data.insts.iter().for_each(|&value| program.add_inst(graph, value, data.cold, machine, call_clobbers));
            program.insts.last_mut().expect("blocks have terminators").branches = Some(!data.successors.is_empty());
            let jump = Some(&graph.insts[graph.terminator(block)]).filter(|last| matches!(last.op, Op::Jump));
            let arguments =
                jump.into_iter().flat_map(|jump| &jump.args).map(|&argument| program.vreg(graph, argument)).collect();
            program.blocks.push(BlockInfo {
                insts: first..program.insts.len(),
                successors: data.successors.iter().map(number).collect(),
                predecessors: order.predecessors[block].iter().map(number).collect(),
                params,
                arguments,
                is_cold: data.cold,
            });
        }
        program
    }
}

impl regalloc2::Function for Program {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.insts[inst.index()].branches == Some(false)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.insts[inst.index()].branches == Some(true)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].operands.clone()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.insts[inst.index()].clobbers
    }

    fn num_vregs(&self) -> usize {
        self.values.len()
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
