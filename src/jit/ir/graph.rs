//! A region's instructions, blocks and snapshots.

use super::op::{Bank, Op};
use super::snapshot::Snapshot;
use super::symbol::{Symbol, SymbolId};
use super::value::{Args, Block, SnapshotId, Value};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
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

pub struct Graph {
    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub snapshots: PrimaryMap<SnapshotId, Snapshot>,
    /// The constants, addresses and the frame, each made once. Most are integers, which are quicker to find apart.
    ints: FxHashMap<i64, Value>,
    blockless: FxHashMap<Op, Value>,
    symbols: PrimaryMap<SymbolId, Symbol>,
    addresses: FxHashMap<Symbol, Value>,
}

/// A map that is filled key by key would grow key by key.
fn table<K: EntityRef, V: Clone>(length: usize, default: V) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::with_default(default);
    table.resize(length);
    table
}

impl Graph {
    pub const ENTRY: Block = Block::FIRST;

    /// With room for a region of the usual size.
    pub fn new() -> Self {
        Self {
            insts: PrimaryMap::with_capacity(256),
            blocks: PrimaryMap::with_capacity(64),
            snapshots: PrimaryMap::with_capacity(32),
            ints: FxHashMap::with_capacity_and_hasher(48, Default::default()),
            blockless: FxHashMap::default(),
            symbols: PrimaryMap::with_capacity(24),
            addresses: FxHashMap::with_capacity_and_hasher(24, Default::default()),
        }
    }

    pub fn value_table<V: Clone>(&self, default: V) -> SecondaryMap<Value, V> {
        table(self.insts.len(), default)
    }

    pub fn block_table<V: Clone>(&self, default: V) -> SecondaryMap<Block, V> {
        table(self.blocks.len(), default)
    }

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

    #[inline]
    pub fn blockless(&mut self, op: Op) -> Value {
        let insts = &mut self.insts;
        let add = || insts.push(Inst { op, args: Args::new(), snapshot: None });
        match op {
            Op::Const(number) => *self.ints.entry(number).or_insert_with(add),
            _ => *self.blockless.entry(op).or_insert_with(add),
        }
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
