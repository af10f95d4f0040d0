//! SSA over machine words and floats, with explicit guards, memory accesses and reference counting.
#![forbid(unsafe_code)]

mod cond;
mod display;
mod fold;
mod heap;
mod helper;
mod op;
mod order;
mod snapshot;
mod verify;

pub use cond::{Cond, Relation};
pub use heap::Heap;
pub use helper::Helper;
pub use op::{Access, Bank, Callee, FloatOp, IntOp, KeyKind, Kind, MathOp, Op, Survivor, Test, Width};
pub use order::{Dominators, Order};
pub use snapshot::{Action, Departure, Form, MAX_FRESH, Reason, Snapshot, Step};
pub use verify::verify;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An instruction, and its result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SnapshotId(u32);
entity_impl!(SnapshotId, "s");

pub type Args = SmallVec<[Value; 4]>;

#[derive(Clone)]
pub struct Inst {
    pub op: Op,
    /// For a jump, the values of its target's parameters.
    pub args: Args,
    pub snapshot: Option<SnapshotId>,
}

#[derive(Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    /// The last is the terminator.
    pub insts: Vec<Value>,
    /// Only a jump's successor has parameters or other predecessors. A branch's first is taken if its test holds.
    pub successors: SmallVec<[Block; 2]>,
    pub cold: bool,
    /// Where it would like to be laid out.
    pub rank: u32,
}

#[derive(Default)]
pub struct Graph {
    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub snapshots: PrimaryMap<SnapshotId, Snapshot>,
    floating: FxHashMap<Op, Value>,
}

impl Graph {
    pub const ENTRY: Block = Block(0);

    pub fn new_block(&mut self, cold: bool) -> Block {
        self.blocks.push(BlockData { cold, ..BlockData::default() })
    }

    /// An instruction that is in no block yet.
    pub fn new_inst(&mut self, op: Op, args: &[Value]) -> Value {
        self.insts.push(Inst { op, args: Args::from_slice(args), snapshot: None })
    }

    pub fn append(&mut self, block: Block, op: Op, args: &[Value]) -> Value {
        let value = self.new_inst(op, args);
        self.blocks[block].insts.push(value);
        value
    }

    pub fn add_param(&mut self, block: Block, bank: Bank) -> Value {
        let value = self.new_inst(Op::Param(bank), &[]);
        self.blocks[block].params.push(value);
        value
    }

    pub fn terminate(&mut self, block: Block, op: Op, args: &[Value], successors: &[Block]) -> Value {
        self.blocks[block].successors = SmallVec::from_slice(successors);
        self.append(block, op, args)
    }

    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].insts.last().expect("a finished block has a terminator")
    }

    pub fn floating(&mut self, op: Op) -> Value {
        let insts = &mut self.insts;
        *self.floating.entry(op).or_insert_with(|| insts.push(Inst { op, args: Args::new(), snapshot: None }))
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.floating(Op::Const(value))
    }

    pub fn float(&mut self, value: f64) -> Value {
        self.floating(Op::FloatConst(value.to_bits()))
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.insts[value].op
    }

    pub fn bank(&self, value: Value) -> Bank {
        self.op(value).bank().expect("only results are used")
    }

    /// The bits of a constant of either bank.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<i64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits),
            Op::FloatConst(bits) => Some(bits as i64),
            _ => None,
        }
    }

    /// Its arguments, then what its snapshot holds.
    #[inline]
    pub fn inputs(&self, value: Value) -> impl Iterator<Item = Value> {
        let inst = &self.insts[value];
        let steps = inst.snapshot.map_or(&[][..], |id| &self.snapshots[id].steps);
        inst.args.iter().copied().chain(steps.iter().flat_map(|step| step.sources))
    }

    /// Replaces every use of every value.
    pub fn rename(&mut self, new_name: impl Fn(Value) -> Value) {
        let arguments = self.insts.values_mut().flat_map(|inst| &mut inst.args);
        let sources = self.snapshots.values_mut().flat_map(|it| &mut it.steps).flat_map(|step| &mut step.sources);
        for value in arguments.chain(sources) {
            *value = new_name(*value);
        }
    }
}
