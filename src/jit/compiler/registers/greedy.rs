//! A register allocator that takes one pass, for code that has yet to earn a better one.
//!
//! A block starts with the registers of its first hot predecessor. A value that loses its register is read from a
//! spill slot from then on, and is stored there once, where it is defined.

use super::liveness::Liveness;
use super::moves::{self, Move};
use super::program::Program;
use crate::jit::abi::REGISTERS_PER_BANK;
use crate::jit::compiler::machine::{Machine, Register};
use regalloc2::{
    Allocation, Edit, Inst, OperandConstraint, OperandKind, Output, PReg, PRegSet, ProgPoint, RegClass, SpillSlot, VReg,
};
use smallvec::SmallVec;

/// A bit for each register; the float ones come after the others.
type Mask = u64;
const FIRST_FLOAT: u32 = REGISTERS_PER_BANK as u32;
const REGISTERS: usize = 2 * REGISTERS_PER_BANK;
const _: () = assert!(REGISTERS <= Mask::BITS as usize);
/// How many operands ahead to look for the value that is needed last.
const LOOKAHEAD: usize = 96;

fn mask(registers: &[Register]) -> Mask {
    registers.iter().fold(0, |all, register| all | 1 << register)
}

fn members(mut mask: Mask) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros());
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

fn physical(register: u32) -> PReg {
    PReg::new((register % FIRST_FLOAT) as usize, if register < FIRST_FLOAT { RegClass::Int } else { RegClass::Float })
}

#[derive(Clone)]
struct Registers {
    taken: Mask,
    holders: [VReg; REGISTERS],
}

impl Registers {
    const EMPTY: Self = Self { taken: 0, holders: [VReg::invalid(); REGISTERS] };

    fn find(&self, vreg: VReg) -> Option<u32> {
        members(self.taken).find(|&register| self.holders[register as usize] == vreg)
    }

    fn put(&mut self, register: u32, vreg: VReg) {
        self.taken |= 1 << register;
        self.holders[register as usize] = vreg;
    }
}

struct Greedy<'a> {
    program: &'a Program,
    machine: &'a Machine,
    ints: Mask,
    floats: Mask,
    /// Those that a C function keeps.
    preserved: Mask,
    liveness: Liveness,
    registers: Registers,
    at_start: Vec<Registers>,
    at_end: Vec<Registers>,
    /// Where and when each value is first to be had, if that is in a register.
    births: Vec<Option<(ProgPoint, PReg)>>,
    is_spilled: Vec<bool>,
    output: Output,
}

pub fn run(program: &Program, machine: &Machine) -> Output {
    let mut greedy = Greedy {
        program,
        machine,
        ints: mask(machine.caller_saved) | mask(machine.callee_saved),
        floats: mask(machine.floats) << FIRST_FLOAT,
        preserved: mask(machine.callee_saved),
        liveness: Liveness::of(program),
        registers: Registers::EMPTY,
        at_start: Vec::with_capacity(program.blocks.len()),
        at_end: Vec::with_capacity(program.blocks.len()),
        births: vec![None; program.values.len()],
        is_spilled: vec![false; program.values.len()],
        output: Output {
            allocs: vec![Allocation::none(); program.operands.len()],
            inst_alloc_offsets: program.insts.iter().map(|inst| inst.operands.start as u32).collect(),
            ..Output::default()
        },
    };
    for (index, block) in program.blocks.iter().enumerate() {
        greedy.enter(index);
        greedy.at_start.push(greedy.registers.clone());
        block.insts.clone().for_each(|inst| greedy.visit(inst));
        greedy.at_end.push(greedy.registers.clone());
    }
    for (index, block) in program.blocks.iter().enumerate() {
        if let [to] = block.successors[..] {
            greedy.cross_edge(index, to.index());
        }
    }
    greedy.finish()
}

impl Greedy<'_> {
    fn bank(&self, vreg: VReg) -> Mask {
        if vreg.class() == RegClass::Int { self.ints } else { self.floats }
    }

    /// Until `finish`, a value's slot has the value's own number.
    fn locate(&mut self, vreg: VReg, register: Option<u32>) -> Allocation {
        match register {
            Some(register) => Allocation::reg(physical(register)),
            None => {
                self.is_spilled[vreg.vreg()] = true;
                Allocation::stack(SpillSlot::new(vreg.vreg()))
            }
        }
    }

    fn enter(&mut self, index: usize) {
        let blocks = &self.program.blocks;
        let block = &blocks[index];
        let earlier = || block.predecessors.iter().map(|from| from.index()).filter(|&from| from < index);
        let all_cold = earlier().all(|from| blocks[from].is_cold);
        let leaders = || earlier().filter(|&from| all_cold || !blocks[from].is_cold);
        let Some(first) = leaders().next() else { return };
        self.registers = self.at_end[first].clone();
        for register in members(self.registers.taken) {
            let vreg = self.registers.holders[register as usize];
            let is_kept = self.liveness.live_in[index].contains(&vreg)
                && leaders().skip(1).all(|from| self.at_end[from].find(vreg).is_some());
            self.registers.taken &= !(Mask::from(!is_kept) << register);
        }
        for (&param, &argument) in block.params.iter().zip(&blocks[first].arguments) {
            let wanted = self.at_end[first].find(argument).map_or(0, |register| 1 << register);
            if let Some(register) = self.free_register(param, wanted) {
                self.registers.put(register, param);
                self.births[param.vreg()] = Some((ProgPoint::before(Inst::new(block.insts.start)), physical(register)));
                continue;
            }
            // The jumps write it to its slot.
            let life = &mut self.liveness.lives[param.vreg()];
            for jump in block.predecessors.iter().map(|from| blocks[from.index()].insts.end as u32 - 1) {
                (life.start, life.end) = (life.start.min(jump), life.end.max(jump));
            }
        }
    }

    fn free_register(&self, vreg: VReg, wanted: Mask) -> Option<u32> {
        let free = self.bank(vreg) & !self.registers.taken;
        let suitable = if self.liveness.lives[vreg.vreg()].crosses_call { self.preserved } else { !self.preserved };
        [wanted & suitable, suitable, wanted, Mask::MAX].into_iter().find_map(|choice| members(free & choice).next())
    }

    /// A free register, or else the one, outside `locked`, whose value the operands from `next` on need last.
    fn claim(&mut self, vreg: VReg, wanted: Mask, locked: Mask, next: usize) -> u32 {
        self.free_register(vreg, wanted).unwrap_or_else(|| {
            let mut candidates = self.bank(vreg) & !locked;
            let ahead = self.program.operands[next..].iter().take(LOOKAHEAD);
            for operand in ahead.filter(|operand| operand.constraint() == OperandConstraint::Reg) {
                let others = candidates & !self.registers.find(operand.vreg()).map_or(0, |register| 1 << register);
                if others == 0 {
                    break;
                }
                candidates = others;
            }
            candidates.trailing_zeros()
        })
    }

    fn visit(&mut self, inst: usize) {
        let (info, operands) = (&self.program.insts[inst], &self.program.operands);
        let defines = info.operands.clone().next_back().filter(|&last| operands[last].kind() == OperandKind::Def);
        let uses = info.operands.start..defines.unwrap_or(info.operands.end);
        let (mut locked, mut freed): (Mask, Mask) = (0, 0);
        // Those that need a register come first.
        for index in uses.clone() {
            let vreg = operands[index].vreg();
            let mut register = self.registers.find(vreg);
            if register.is_none() && operands[index].constraint() == OperandConstraint::Reg {
                let claimed = self.claim(vreg, 0, locked, index);
                self.registers.put(claimed, vreg);
                register = Some(claimed);
                let reload = Edit::Move { from: self.locate(vreg, None), to: self.locate(vreg, register) };
                self.output.edits.push((ProgPoint::before(Inst::new(inst)), reload));
            }
            self.output.allocs[index] = self.locate(vreg, register);
            let bit = register.map_or(0, |register| 1 << register);
            locked |= bit;
            freed |= if self.liveness.is_last[index] { bit } else { 0 };
        }
        self.registers.taken &= !freed;
        if info.clobbers != PRegSet::empty() {
            let clobbered =
                members(self.registers.taken).filter(|&register| info.clobbers.contains(physical(register)));
            self.registers.taken &= !clobbered.fold(0, |all, register| all | 1 << register);
        }
        let Some(index) = defines else { return };
        let vreg = operands[index].vreg();
        let register = match operands[index].constraint() {
            OperandConstraint::FixedReg(register) => register.hw_enc() as u32,
            _ => self.claim(vreg, freed, 0, index + 1),
        };
        self.registers.put(register, vreg);
        self.registers.taken &= !(Mask::from(self.liveness.is_last[index]) << register);
        self.births[vreg.vreg()] = Some((ProgPoint::after(Inst::new(inst)), physical(register)));
        self.output.allocs[index] = Allocation::reg(physical(register));
    }

    /// Only jumps need moves: a branch's successors have no other predecessor.
    fn cross_edge(&mut self, from: usize, to: usize) {
        let (source, target) = (&self.program.blocks[from], &self.program.blocks[to]);
        let start = &self.at_start[to];
        let kept = members(start.taken).map(|register| start.holders[register as usize]);
        let pairs: SmallVec<[_; 8]> = (kept.filter(|vreg| !target.params.contains(vreg)).map(|vreg| (vreg, vreg)))
            .chain(target.params.iter().copied().zip(source.arguments.iter().copied()))
            .collect();
        let register = |number: Register, class| Allocation::reg(PReg::new(number.into(), class));
        let [spare_int, between] = self.machine.scratch.map(|number| register(number, RegClass::Int));
        let spare_float = register(self.machine.float_scratch, RegClass::Float);
        let mut crossing = SmallVec::<[_; 8]>::new();
        for (name, value) in pairs {
            crossing.push(Move {
                to: self.locate(name, self.at_start[to].find(name)),
                from: self.locate(value, self.at_end[from].find(value)),
                spare: if value.class() == RegClass::Int { spare_int } else { spare_float },
            });
        }
        let point = ProgPoint::before(Inst::new(source.insts.end - 1));
        moves::resolve(crossing, |to, mut from| {
            if to.is_stack() && from.is_stack() {
                self.output.edits.push((point, Edit::Move { to: between, from }));
                from = between;
            }
            self.output.edits.push((point, Edit::Move { to, from }));
        });
    }

    /// Adds the stores, and lets values whose lives are apart share a slot.
    fn finish(mut self) -> Output {
        let lives = &self.liveness.lives;
        let mut spilled: Vec<usize> = (0..lives.len()).filter(|&vreg| self.is_spilled[vreg]).collect();
        spilled.sort_unstable_by_key(|&vreg| lives[vreg].start);
        let (mut slots, mut busy_until, mut edits) = (vec![0; lives.len()], Vec::new(), Vec::new());
        for vreg in spilled {
            slots[vreg] = busy_until.iter().position(|&end| end < lives[vreg].start).unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(slots[vreg] + 1), 0);
            busy_until[slots[vreg]] = lives[vreg].end;
            if let Some((point, register)) = self.births[vreg] {
                edits.push((
                    point,
                    Edit::Move { to: Allocation::stack(SpillSlot::new(vreg)), from: Allocation::reg(register) },
                ));
            }
        }
        edits.append(&mut self.output.edits);
        edits.sort_by_key(|&(point, _)| point);
        let moved = edits.iter_mut().flat_map(|(_, Edit::Move { from, to })| [from, to]);
        for allocation in moved.chain(&mut self.output.allocs).filter(|allocation| allocation.is_stack()) {
            *allocation = Allocation::stack(SpillSlot::new(slots[allocation.index()]));
        }
        Output { edits, num_spillslots: busy_until.len(), ..self.output }
    }
}
