//! Runs the tier's allocator, and tells where each value is.

use super::greedy;
use super::program::{Program, register_set};
use crate::jit::abi::SPILL_SLOTS;
use crate::jit::compiler::machine::{Location, Machine, Register};
use crate::jit::config::Tier;
use crate::jit::decline::Decline;
use crate::jit::ir::{Graph, Order, Value};
use regalloc2::{
    Algorithm, Block, Edit, Inst, InstOrEdit, MachineEnv, Output, PReg, PRegSet, RegClass, RegallocOptions,
};

pub enum Item {
    Move { to: Location, from: Location },
    Inst(Value, Inst),
}

pub struct Allocation {
    program: Program,
    output: Output,
}

fn location(allocation: regalloc2::Allocation) -> Location {
    match allocation.as_reg() {
        Some(register) if register.class() == RegClass::Int => Location::Int(register.hw_enc() as Register),
        Some(register) => Location::Float(register.hw_enc() as Register),
        None => Location::Spill(allocation.index()),
    }
}

impl Allocation {
    /// With `verifies`, panics unless regalloc2's checker accepts the result.
    pub fn new(graph: &Graph, order: &Order, machine: &Machine, tier: Tier, verifies: bool) -> Result<Self, Decline> {
        let program = Program::new(graph, order, machine);
        let none = PRegSet::empty();
        let registers = MachineEnv {
            preferred_regs_by_class: [
                register_set(RegClass::Int, machine.caller_saved),
                register_set(RegClass::Float, machine.floats),
                none,
            ],
            non_preferred_regs_by_class: [register_set(RegClass::Int, machine.callee_saved), none, none],
            scratch_by_class: [
                Some(PReg::new(machine.scratch[0].into(), RegClass::Int)),
                Some(PReg::new(machine.float_scratch.into(), RegClass::Float)),
                None,
            ],
            fixed_stack_slots: Vec::new(),
        };
        let options = RegallocOptions { verbose_log: false, validate_ssa: verifies, algorithm: Algorithm::Ion };
        let output = match tier {
            Tier::Quick => greedy::run(&program, machine),
            Tier::Thorough => regalloc2::run(&program, &registers, &options)
                .unwrap_or_else(|error| panic!("register allocation: {error}")),
        };
        if verifies {
            let mut checker = regalloc2::checker::Checker::new(&program, &registers);
            checker.prepare(&output);
            checker.run().expect("the allocation keeps every value");
        }
        if output.num_spillslots > SPILL_SLOTS { Err(Decline::TooLarge) } else { Ok(Self { program, output }) }
    }

    pub fn uses_floats(&self) -> bool {
        self.program.operands.iter().any(|operand| operand.class() == RegClass::Float)
    }

    /// What to emit for the block at this position.
    pub fn items(&self, position: usize) -> impl Iterator<Item = Item> {
        self.output.block_insts_and_edits(&self.program, Block::new(position)).map(|item| match item {
            InstOrEdit::Edit(&Edit::Move { from, to }) => Item::Move { to: location(to), from: location(from) },
            InstOrEdit::Inst(inst) => Item::Inst(self.program.insts[inst.index()].value, inst),
        })
    }

    /// Of an instruction's inputs and its result.
    pub fn locations(&self, inst: Inst) -> impl Iterator<Item = (Value, Location)> {
        let operands = &self.program.operands[self.program.insts[inst.index()].operands.clone()];
        let values = operands.iter().map(|operand| self.program.values[operand.vreg().vreg()]);
        values.zip(self.output.inst_allocs(inst).iter().copied().map(location))
    }
}
