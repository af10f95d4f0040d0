//! A region's instructions, blocks and snapshots.

use super::op::{Bank, Op};
use super::snapshot::Snapshot;
use super::symbol::{Symbol, SymbolId};
use super::value::{Args, Block, SnapshotId, Value};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    /// The constants, addresses and the frame, each made once.
    blockless: FxHashMap<Op, Value>,
    symbols: PrimaryMap<SymbolId, Symbol>,
    addresses: FxHashMap<Symbol, Value>,
}

impl Graph {
    pub const ENTRY: Block = Block::FIRST;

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

    pub fn blockless(&mut self, op: Op) -> Value {
        let insts = &mut self.insts;
        *self.blockless.entry(op).or_insert_with(|| insts.push(Inst { op, args: Args::new(), snapshot: None }))
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.blockless(Op::Const(value))
    }

    pub fn float(&mut self, value: f64) -> Value {
        self.blockless(Op::FloatConst(value.to_bits()))
    }

    pub fn address(&mut self, symbol: Symbol) -> Value {
        let (insts, symbols) = (&mut self.insts, &mut self.symbols);
        let add = || insts.push(Inst { op: Op::Address(symbols.push(symbol)), args: Args::new(), snapshot: None });
        *self.addresses.entry(symbol).or_insert_with(add)
    }

    /// What the value is the address of, where that is known.
    #[inline]
    pub fn symbol(&self, value: Value) -> Option<Symbol> {
        if let Op::Address(id) = self.op(value) { Some(self.symbols[id]) } else { None }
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
