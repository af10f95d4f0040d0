//! Wraps a few instructions in a region that feeds them, keeps their results, and checks what they leave alone.

use super::world::{Called, World};
use crate::jit::abi::Role;
use crate::jit::compiler::Code;
use crate::jit::compiler::lower::{Job, Prologue};
use crate::jit::config::Tier;
use crate::jit::ir::{Access, Bank, CFunction, Heap, Op, Order, Reason, Sketch, Value, Width, verify};

#[rustfmt::skip]
pub const INTS: [i64; 28] = [
    0, 1, -1, 2, -2, 3, 7, 63, 64, 127, 128, -128, -129, 255, 256, 0x7fff_ffff, 0x8000_0000, -0x8000_0000, -0x8000_0001,
    0xffff_ffff, 1 << 32, (1 << 53) + 1, i64::MAX, i64::MIN, i64::MIN + 1,
    -4096, 0x12_3456, 0x1234_5678_9abc_def1,
];

#[rustfmt::skip]
const FLOATS: [f64; 17] = [
    0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, -2.5, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
    i64::MAX as f64, i64::MIN as f64, (i64::MAX - 1023) as f64, 4_503_599_627_370_497.0,
];

/// Floats by their bits.
pub fn edge_values(bank: Bank) -> Vec<i64> {
    if bank == Bank::Int { INTS.to_vec() } else { FLOATS.iter().map(|float| float.to_bits() as i64).collect() }
}

/// What surrounds the instructions, which decides their registers.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub tier: Tier,
    pub is_cold: bool,
    /// How many values of each bank live across them.
    pub bystanders: usize,
}

impl Setting {
    pub const PLAIN: Self = Self { tier: Tier::Quick, is_cold: false, bystanders: 0 };

    /// From no bystanders to more than any processor has registers.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let kinds = [Tier::Quick, Tier::Thorough].into_iter().flat_map(|tier| [(tier, false), (tier, true)]);
        kinds.flat_map(|(tier, is_cold)| [0, 1, 2, 5, 8, 13, 33].map(|bystanders| Self { tier, is_cold, bystanders }))
    }
}

/// Where in the world's frame the words of each kind start.
const INPUTS: i32 = 0x1000;
const OUTPUTS: i32 = 0x2000;
const BYSTANDERS: i32 = 0x3000;
const WORD: i32 = size_of::<i64>() as i32;

fn word(bank: Bank, start: i32, index: usize) -> Access {
    let width = if bank == Bank::Int { Width::Word } else { Width::Float };
    Access { width, offset: start + index as i32 * WORD, heap: Heap::SLOT }
}

fn bystander(index: usize) -> i64 {
    0x4141_0000_0000_0000 + index as i64
}

pub struct Program<'a> {
    pub ir: Sketch,
    pub prologue: Option<Prologue>,
    world: &'a World,
    setting: Setting,
    /// The world's frame as a constant, since the instructions may change the current one.
    words: Value,
    bystanders: Vec<Value>,
    inputs: usize,
}

impl<'a> Program<'a> {
    pub fn new(world: &'a World, setting: Setting) -> Self {
        let (mut ir, []) = Sketch::new();
        let words = ir.graph.int(world.frame as i64);
        ir.emit(Op::Body, &[]);
        let banks = [Bank::Int, Bank::Float].into_iter().cycle().take(2 * setting.bystanders);
        let bystanders =
            banks.enumerate().map(|(index, bank)| ir.emit(Op::Load(word(bank, BYSTANDERS, index)), &[words])).collect();
        let block = ir.graph.new_block(setting.is_cold);
        ir.jump(block, &[]);
        ir.at(block);
        Self { ir, prologue: None, world, setting, words, bystanders, inputs: 0 }
    }

    /// The next of the words that a run is given.
    pub fn input(&mut self, bank: Bank) -> Value {
        self.inputs += 1;
        self.ir.emit(Op::Load(word(bank, INPUTS, self.inputs - 1)), &[self.words])
    }

    pub fn inputs<const COUNT: usize>(&mut self) -> [Value; COUNT] {
        std::array::from_fn(|_| self.input(Bank::Int))
    }

    /// The next input, or the constant in its place.
    pub fn operand(&mut self, bank: Bank, constant: Option<i64>) -> Value {
        let Some(bits) = constant else { return self.input(bank) };
        self.inputs += 1;
        self.ir.graph.blockless(if bank == Bank::Int { Op::Const(bits) } else { Op::FloatConst(bits as u64) })
    }

    pub fn address(&mut self, address: usize) -> Value {
        self.ir.graph.int(address as i64)
    }

    /// An instruction whose snapshot holds `held`.
    pub fn exiting(&mut self, op: Op, args: &[Value], held: &[Value]) -> Value {
        self.ir.exiting(op, args, Reason::Value, &[&self.bystanders, held].concat())
    }

    /// Ends the region, with these results.
    pub fn finish(mut self, outputs: &[Value]) -> Native<'a> {
        for (index, &value) in self.bystanders.iter().chain(outputs).enumerate() {
            self.ir.emit(Op::Store(word(self.ir.graph.bank(value), OUTPUTS, index)), &[self.words, value]);
        }
        let end = self.address(self.world.opline(Outcome::END));
        self.end_with(Op::Dispatch, &[end], outputs.len())
    }

    /// Ends it with a terminator of the test's own.
    pub fn leave(self, op: Op, args: &[Value]) -> Native<'a> {
        self.end_with(op, args, 0)
    }

    fn end_with(mut self, op: Op, args: &[Value], outputs: usize) -> Native<'a> {
        if op.has_snapshot() {
            self.exiting(op, &[], args);
        } else {
            self.ir.emit(op, args);
        }
        let (graph, tier, prologue) = (&self.ir.graph, self.setting.tier, self.prologue);
        verify(graph).expect("the test's graph is valid");
        let (order, role, handler) = (&Order::of(graph), Role::Native, (0, 0));
        let job = Job { graph, order, tier, role, handler, prologue, verifies: true, wants_lines: false };
        Native { world: self.world, code: self.world.install(&job), bystanders: self.bystanders.len(), outputs }
    }
}

pub struct Native<'a> {
    pub code: Code,
    world: &'a World,
    bystanders: usize,
    outputs: usize,
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// With its results.
    Finished(Vec<i64>),
    /// With what the snapshot held.
    Exited(Vec<i64>),
    /// For the interpreter, at the world's opline of this index.
    Left(usize),
}

impl Outcome {
    /// The opline that a region hands over when it has finished.
    const END: usize = World::AFTER_EXIT - 1;
}

impl Native<'_> {
    /// Panics if a bystander has changed.
    pub fn run_with_calls(&self, inputs: &[i64]) -> (Outcome, Vec<Called>) {
        let (world, offset) = (self.world, |start, index| start + index as i32 * WORD);
        inputs.iter().enumerate().for_each(|(index, &input)| world.set(world.frame, offset(INPUTS, index), input));
        (0..self.bystanders).for_each(|index| world.set(world.frame, offset(BYSTANDERS, index), bystander(index)));
        let outputs = (0..self.bystanders + self.outputs).map(|index| offset(OUTPUTS, index));
        outputs.clone().for_each(|offset| world.set(world.frame, offset, 0x5ca1e));

        let trace = world.run(&self.code);
        let beyond_bystanders = |mut words: Vec<i64>| {
            let rest = words.split_off(self.bystanders);
            assert_eq!(words, (0..self.bystanders).map(bystander).collect::<Vec<_>>(), "a register was clobbered");
            rest
        };
        let index = (0..=World::HALT).find(|&index| world.opline(index) == trace.opline).expect("it is an opline");
        let outcome = match trace.exit {
            Some(held) => Outcome::Exited(beyond_bystanders(held)),
            None if index == Outcome::END => {
                Outcome::Finished(beyond_bystanders(outputs.map(|offset| world.get(world.frame, offset)).collect()))
            }
            None => Outcome::Left(index),
        };
        (outcome, trace.calls)
    }

    /// Also panics if it calls C.
    pub fn run(&self, inputs: &[i64]) -> Outcome {
        let (outcome, calls) = self.run_with_calls(inputs);
        assert_eq!(calls, []);
        outcome
    }
}

/// Each call's function, with its first `count` arguments.
pub fn with_arguments(calls: &[Called], count: usize) -> Vec<(CFunction, Vec<i64>)> {
    calls.iter().map(|(function, args)| (*function, args[..count].to_vec())).collect()
}
