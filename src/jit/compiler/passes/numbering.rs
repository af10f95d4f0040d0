//! Value numbering: shares computations and loads, forwards stores, and drops tests whose outcome is known.
//!
//! Each alias class has a version that every write to it advances, and a load is keyed by the version that it reads.

use super::params::{Aliases, resolve};
use super::ranges::Range;
use crate::jit::ir::{
    Access, Args, Block, Cond, Dominators, Graph, Heap, IntOp, Kind, Op, Order, Relation, Value, Width,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A switch tests one value thousands of times. Only this many of the first tests, and of the latest, are looked at.
const NARROWINGS_READ: usize = 16;

type Versions = [u32; Heap::CLASSES];

/// Each fact holds in the blocks that its own dominates; blocks are named by their position.
struct Numbering<'a> {
    graph: &'a mut Graph,
    order: &'a Order,
    dominators: Dominators,
    aliases: Aliases,
    values: FxHashMap<(Op, Args, u32), (Value, usize)>,
    outcomes: FxHashMap<(Relation, Value, Value), (bool, usize)>,
    ranges: SecondaryMap<Value, Range>,
    narrowed: FxHashMap<Value, SmallVec<[(Range, usize); 2]>>,
    here: usize,
    versions: Versions,
    latest_version: u32,
}

pub fn run(graph: &mut Graph, order: &Order) {
    let mut pass = Numbering {
        dominators: order.dominators(),
        aliases: graph.value_table(None.into()),
        values: FxHashMap::with_capacity_and_hasher(graph.insts.len() / 2, Default::default()),
        outcomes: FxHashMap::with_capacity_and_hasher(graph.insts.len() / 8, Default::default()),
        ranges: graph.value_table(Range::ALL),
        narrowed: FxHashMap::with_capacity_and_hasher(graph.insts.len() / 8, Default::default()),
        here: 0,
        versions: [0; Heap::CLASSES],
        latest_version: 0,
        order,
        graph,
    };
    let mut versions_after = vec![None; order.blocks.len()];
    for (position, &block) in order.blocks.iter().enumerate() {
        pass.here = position;
        if pass.enter(block, &versions_after) {
            let mut insts = std::mem::take(&mut pass.graph.blocks[block].insts);
            insts.retain(|&value| pass.visit(block, value));
            pass.graph.blocks[block].insts = insts;
            versions_after[position] = Some(pass.versions);
        }
    }
    let aliases = pass.aliases;
    graph.rename(|value| resolve(&aliases, value));
}

impl Numbering<'_> {
    /// Returns whether the block can still be reached.
    fn enter(&mut self, block: Block, versions_after: &[Option<Versions>]) -> bool {
        let order = self.order;
        let arrives = |from: &Block| {
            versions_after[order.position(*from)].is_some() && self.graph.blocks[*from].successors.contains(&block)
        };
        let sources: SmallVec<[Block; 4]> = order.predecessors[block].iter().copied().filter(arrives).collect();
        let mut incoming = sources.iter().filter_map(|&from| versions_after[order.position(from)].as_ref());
        let Some(&first) = incoming.next() else { return block == Graph::ENTRY };
        self.versions = first;
        self.latest_version += 1;
        for other in incoming {
            for (version, other) in self.versions.iter_mut().zip(other).filter(|(version, other)| *version != *other) {
                *version = self.latest_version.max(*other);
            }
        }
        let body = order.loop_body(block);
        let insts = body.iter().flat_map(|&member| &self.graph.blocks[member].insts);
        self.write(insts.fold(Heap::NONE, |all, &value| all | self.graph.op(value).effects().writes));

        if let [from] = sources[..]
            && let branch = &self.graph.insts[self.graph.terminator(from)]
            && let Op::Branch(test) = branch.op
        {
            let is_taken = self.graph.blocks[from].successors[0] == block;
            self.assume(if is_taken { test.cond } else { !test.cond }, branch.args[0], branch.args[1]);
        }
        for (index, param) in self.graph.blocks[block].params.clone().into_iter().enumerate() {
            self.ranges[param] = self.param_range(block, index, &sources);
        }
        true
    }

    /// A loop's counter that only ever steps one way, without overflow, keeps its first value as a bound.
    fn param_range(&self, block: Block, index: usize, sources: &[Block]) -> Range {
        let argument = |from: Block| self.graph.insts[self.graph.terminator(from)].args[index];
        let first = sources.iter().map(|&from| self.range(argument(from))).reduce(Range::join).unwrap_or(Range::ALL);
        let back_edges = self.order.predecessors[block].iter().filter(|&&from| self.order.is_back_edge(from, block));
        back_edges.fold(first, |range, &from| {
            let step = &self.graph.insts[argument(from)];
            let steps_param = step.args.first() == Some(&self.graph.blocks[block].params[index]);
            match (step.op, step.args.get(1).and_then(|&amount| self.graph.constant(amount))) {
                (Op::Checked(IntOp::Add), Some(0..)) if steps_param => Range::new(range.low, i64::MAX),
                (Op::Checked(IntOp::Sub), Some(0..)) if steps_param => Range::new(i64::MIN, range.high),
                _ => Range::ALL,
            }
        })
    }

    fn holds_here(&self, home: usize) -> bool {
        self.dominators.dominates(home, self.here)
    }

    fn write(&mut self, heap: Heap) {
        self.latest_version += 1;
        heap.classes().for_each(|class| self.versions[class] = self.latest_version);
    }

    fn version(&self, reads: Heap) -> u32 {
        // An initialising store cannot change what an earlier load gave.
        (reads.without(Heap::NEW) | Heap::REGISTERS).classes().map(|class| self.versions[class]).max().unwrap_or(0)
    }

    fn range(&self, value: Value) -> Range {
        if let Op::Const(number) = self.graph.op(value) {
            return Range::new(number, number);
        }
        let all = self.narrowed.get(&value).map_or(&[][..], |all| all);
        let (first, later) = all.split_at(all.len().min(NARROWINGS_READ));
        let latest = &later[later.len().saturating_sub(NARROWINGS_READ)..];
        let narrowed = first.iter().chain(latest).filter(|&&(_, home)| self.holds_here(home));
        narrowed.fold(self.ranges[value], |range, &(narrower, _)| range.meet(narrower))
    }

    fn assume(&mut self, cond: Cond, left: Value, right: Value) {
        self.outcomes.insert((cond.relation, left, right), (cond.holds, self.here));
        if !matches!(cond.relation, Relation::Less | Relation::Below | Relation::Equal) {
            return;
        }
        let before = [self.range(left), self.range(right)];
        let after: [Range; 2] = before[0].assume(cond, before[1]).into();
        for (index, value) in [left, right].into_iter().enumerate() {
            if after[index] != before[index] && !self.graph.op(value).is_blockless() {
                self.narrowed.entry(value).or_default().push((after[index], self.here));
            }
        }
    }

    fn decide(&self, cond: Cond, left: Value, right: Value) -> Option<bool> {
        let known = |relation| {
            self.outcomes.get(&(relation, left, right)).filter(|&&(_, home)| self.holds_here(home)).map(|it| it.0)
        };
        let in_bounds = || {
            (cond.relation == Relation::Below && known(Relation::Less)? && self.range(left).low >= 0).then_some(true)
        };
        self.graph
            .decide(cond, left, right)
            .or_else(|| Some(known(cond.relation).or_else(in_bounds)? == cond.holds))
            .or_else(|| self.range(left).decide(cond, self.range(right)))
    }

    /// Returns whether the instruction stays.
    fn visit(&mut self, block: Block, value: Value) -> bool {
        let aliases = &self.aliases;
        self.graph.insts[value].args.iter_mut().for_each(|arg| *arg = resolve(aliases, *arg));
        let (op, args) = (self.graph.op(value), &self.graph.insts[value].args[..]);
        match op {
            Op::Guard(test) => {
                let stays = self.decide(test.cond, args[0], args[1]) != Some(true);
                if stays {
                    self.assume(test.cond, args[0], args[1]);
                }
                return stays;
            }
            Op::Branch(test) => {
                if let Some(is_taken) = self.decide(test.cond, args[0], args[1]) {
                    self.graph.blocks[block].successors.remove(usize::from(is_taken));
                    self.graph.insts[value].op = Op::Jump;
                    self.graph.insts[value].args.clear();
                }
                return true;
            }
            Op::Store(access) => {
                let (base, stored) = (args[0], args[1]);
                self.write(access.heap);
                self.forward(access, base, stored);
                return true;
            }
            _ => {}
        }
        let effects = op.effects();
        if effects.kind == Kind::Effect || effects.reads.overlaps(Heap::VOLATILE) {
            self.write(effects.writes);
            return true;
        }
        let names_frame = args.iter().any(|&arg| matches!(self.graph.op(arg), Op::Frame)) && !matches!(op, Op::Load(_));
        // Filling a cache may run out of memory, and say where. That has no part in its answer.
        let reads = if matches!(op, Op::Cached(..)) { effects.reads.without(Heap::WHEREABOUTS) } else { effects.reads };
        let key = (op, Args::from_slice(args), self.version(if names_frame { reads | Heap::FRAME } else { reads }));
        let earlier = self.values.get(&key).filter(|&&(_, home)| self.holds_here(home)).map(|it| it.0);
        if let Some(same) = earlier.or_else(|| self.graph.fold(op, &key.1)) {
            self.aliases[value] = same.into();
            return false;
        }
        if effects.writes != Heap::NONE {
            self.write(effects.writes);
        }
        self.ranges[value] = self.result_range(value);
        self.values.insert(key, (value, self.here));
        true
    }

    /// A narrow store is forwarded too: what is stored in one always fits it.
    fn forward(&mut self, access: Access, base: Value, stored: Value) {
        if access.heap != Heap::NEW && access.heap != Heap::NONE {
            let key = (Op::Load(access), Args::from_slice(&[base]), self.version(access.heap));
            self.values.insert(key, (stored, self.here));
        }
    }

    /// Also drops the check of an operation that cannot overflow.
    fn result_range(&mut self, value: Value) -> Range {
        let inst = &self.graph.insts[value];
        match inst.op {
            Op::Int(op) | Op::Checked(op) => {
                let Some(range) = self.range(inst.args[0]).apply(op, self.range(inst.args[1])) else {
                    return Range::ALL;
                };
                self.graph.insts[value].op = Op::Int(op);
                self.graph.insts[value].snapshot = None;
                range
            }
            Op::Load(Access { width: Width::Byte, .. }) => Range::new(0, u8::MAX.into()),
            Op::Load(Access { width: Width::Bits32, .. }) => Range::new(0, u32::MAX.into()),
            Op::Test(_) => Range::new(0, 1),
            _ => Range::ALL,
        }
    }
}
