//! Writes small graphs by hand, for tests.

use super::cond::{Cond, IntOp, Relation};
use super::graph::Graph;
use super::heap::Heap;
use super::op::{Access, Bank, Op, Width};
use super::snapshot::{Action, Departure, Form, Reason, Snapshot, Step};
use super::value::{Block, Value};

/// A graph that is being written, one block at a time.
pub struct Sketch {
    pub graph: Graph,
    pub block: Block,
}

impl Sketch {
    /// With some values of which nothing is known.
    pub fn new<const COUNT: usize>() -> (Self, [Value; COUNT]) {
        let mut graph = Graph::new();
        let block = graph.new_block(false);
        let mut sketch = Self { graph, block };
        let frame = sketch.graph.blockless(Op::Frame);
        let inputs = std::array::from_fn(|index| sketch.load(frame, 16 * index as i32, Heap::SLOT));
        (sketch, inputs)
    }

    pub fn blocks<const COUNT: usize>(&mut self) -> [Block; COUNT] {
        std::array::from_fn(|_| self.graph.new_block(false))
    }

    pub fn at(&mut self, block: Block) -> &mut Self {
        self.block = block;
        self
    }

    pub fn ints<const COUNT: usize>(&mut self, numbers: [i64; COUNT]) -> [Value; COUNT] {
        numbers.map(|number| self.graph.int(number))
    }

    pub fn params<const COUNT: usize>(&mut self, block: Block) -> [Value; COUNT] {
        std::array::from_fn(|_| self.graph.add_param(block, Bank::Int))
    }

    pub fn emit(&mut self, op: Op, args: &[Value]) -> Value {
        self.graph.append(self.block, op, args)
    }

    pub fn load(&mut self, base: Value, offset: i32, heap: Heap) -> Value {
        self.emit(Op::Load(Access { width: Width::Word, offset, heap }), &[base])
    }

    pub fn store(&mut self, base: Value, offset: i32, heap: Heap, value: Value) {
        self.emit(Op::Store(Access { width: Width::Word, offset, heap }), &[base, value]);
    }

    /// Its snapshot holds `held`.
    pub fn exiting(&mut self, op: Op, args: &[Value], reason: Reason, held: &[Value]) -> Value {
        let (value, [tag]) = (self.emit(op, args), self.ints([0]));
        let step =
            |&it| Step { action: Action::Zval, form: Form::Tagged, borrowed: false, number: 0, sources: [it, tag] };
        let departure = Departure { opline: 0, resume: 0, profile: 0, reason, depth: 0 };
        let snapshot = self.graph.snapshots.push(Snapshot { departure, steps: held.iter().map(step).collect() });
        self.graph.insts[value].snapshot = Some(snapshot);
        value
    }

    pub fn guard(&mut self, relation: Relation, left: Value, right: Value) {
        self.exiting(Op::Guard(Cond::from(relation).into()), &[left, right], Reason::Value, &[]);
    }

    pub fn checked_add(&mut self, left: Value, right: Value) -> Value {
        self.exiting(Op::Checked(IntOp::Add), &[left, right], Reason::Overflow, &[])
    }

    pub fn exit(&mut self, held: &[Value]) {
        self.exiting(Op::Exit, &[], Reason::End, held);
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.graph.terminate(self.block, Op::Jump, args, &[target]);
    }

    /// Returns the blocks for when it holds and when not.
    pub fn branch(&mut self, relation: Relation, left: Value, right: Value) -> [Block; 2] {
        let targets = self.blocks();
        self.graph.terminate(self.block, Op::Branch(Cond::from(relation).into()), &[left, right], &targets);
        targets
    }
}
