//! Emits each of a region's instructions, and the handler that leads to them.

use super::calls::{self, Next};
use super::counts::{self, Settling};
use super::exits::Exits;
use super::frames::{self, Prologue};
use super::writer::{ALIGNMENT, Addresses, CCall, Writer};
use super::{arrays, boundary, caches, layout, returns};
use crate::ffi::layout::globals;
use crate::jit::abi::{EngineHandler, EntryHeader, RegionState, Role};
use crate::jit::compiler::machine::{Condition, Conversion, Instructions, Location, Memory, Operand, Target};
use crate::jit::compiler::registers::{Allocation, Item};
use crate::jit::config::Tier;
use crate::jit::decline::Decline;
use crate::jit::ir::{Block, EnginePart, Graph, Op, Order, Routine, Saved, Survivor, Symbol, Test, Value, Width};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use std::mem::offset_of;

/// A region that the passes have finished with.
pub struct Job<'a> {
    pub graph: &'a Graph,
    pub order: &'a Order,
    pub tier: Tier,
    pub role: Role,
    /// Of the opline that the region starts at.
    pub handler: EngineHandler,
    /// For a region that calls can enter.
    pub prologue: Option<Prologue>,
    pub verifies: bool,
    pub wants_lines: bool,
}

/// Where a region's parts are going to be put.
#[derive(Clone, Copy)]
pub struct Placement {
    pub hot: usize,
    pub cold: usize,
    pub exit_records: usize,
    pub state: &'static RegionState,
}

/// A region's bytes, made for its `Placement`.
pub struct Code {
    pub hot: Vec<u8>,
    pub cold: Vec<u8>,
    pub hot_address: usize,
    pub cold_address: usize,
    /// Where each instruction's code starts, if lines are wanted.
    pub starts: Vec<(usize, Value)>,
    pub exit_records: Vec<u8>,
    /// How much of `hot` comes before the handler's header, which is data.
    pub instruction_bytes: usize,
    pub handler: usize,
    pub body: usize,
}

pub fn region<M: Instructions>(job: &Job, addresses: Addresses, placement: Placement) -> Result<Code, Decline> {
    let allocation = Allocation::new(job.graph, job.order, &M::MACHINE, job.tier, job.verifies)?;
    let saved = if allocation.uses_floats() { Saved::IntsAndFloats } else { Saved::Ints };
    let mut w = Writer::<M>::new(addresses, placement.hot, saved);
    let mut emitter = Emitter {
        job,
        allocation: &allocation,
        placement,
        body: w.a.label(),
        operands: Operands { graph: job.graph, addresses, globals: w.globals(), allocated: Vec::new() },
        w,
        exits: Exits::new(placement.exit_records, placement.state),
        labels: job.graph.block_table(Default::default()),
        next: None,
        starts: Vec::new(),
    };
    let [hot_blocks, cold_blocks] = emitter.label_blocks();
    emitter.w.begin_hot_code();
    if let Some(prologue) = job.prologue {
        frames::prologue(&mut emitter.w, prologue, placement.state, emitter.body);
    }
    emitter.blocks(&hot_blocks);
    emitter.w.end_hot_code();

    let w = &mut emitter.w;
    let instruction_bytes = w.a.here() - placement.hot;
    let body = w.a.address_of(emitter.body).expect("a region's body is hot");
    let original = boundary::original(w, job.handler);
    let header = EntryHeader { role: job.role, original, start: placement.hot, body, region: Some(placement.state) };
    let handler = boundary::region_handler(w, &header, job.verifies);
    let hot_bytes = w.a.start_section(placement.cold);
    emitter.blocks(&cold_blocks);

    let mut hot = emitter.w.finish();
    Ok(Code {
        cold: hot.split_off(hot_bytes),
        hot,
        hot_address: placement.hot,
        cold_address: placement.cold,
        starts: emitter.starts,
        exit_records: emitter.exits.bytes,
        instruction_bytes,
        handler,
        body,
    })
}

/// The current instruction's inputs and its result.
struct Operands<'a> {
    graph: &'a Graph,
    addresses: Addresses<'a>,
    globals: Location,
    allocated: Vec<(Value, Location)>,
}

impl Operands<'_> {
    fn locate<M: Instructions>(&self, value: Value) -> Location {
        match self.graph.op(value) {
            Op::Frame => Location::Int(M::FRAME),
            Op::Const(bits) => Location::Constant(bits),
            Op::FloatConst(bits) => Location::Constant(bits as i64),
            Op::Address(_) => match self.graph.symbol(value).expect("it is an address") {
                Symbol::Engine(EnginePart::Globals) => self.globals,
                symbol => Location::address((self.addresses)(symbol)),
            },
            _ => self.allocated.iter().find(|it| it.0 == value).expect("every input is an operand").1,
        }
    }

    /// Whether the instruction's snapshot reads the location.
    fn snapshot_reads(&self, value: Value, location: Location) -> bool {
        let mut held = self.graph.inputs(value).skip(self.graph.insts[value].args.len());
        held.any(|input| self.allocated.contains(&(input, location)))
    }
}

struct Emitter<'a, M> {
    job: &'a Job<'a>,
    allocation: &'a Allocation,
    placement: Placement,
    w: Writer<'a, M>,
    exits: Exits,
    /// Where the interpreter comes in.
    body: Target,
    labels: SecondaryMap<Block, Option<Target>>,
    /// The block that is laid out after the current one.
    next: Option<Target>,
    operands: Operands<'a>,
    starts: Vec<(usize, Value)>,
}

impl<M: Instructions> Emitter<'_, M> {
    /// Returns the blocks as `layout::arrange` does.
    fn label_blocks(&mut self) -> [Vec<(Block, bool)>; 2] {
        let (graph, order) = (self.job.graph, self.job.order);
        // A block that only jumps forward lends its label to its target.
        let mut is_empty = SecondaryMap::<Block, bool>::new();
        for (position, &block) in order.blocks.iter().enumerate().rev() {
            let data = &graph.blocks[block];
            let only_jumps =
                graph.op(data.insts[0]) == Op::Jump && position != 0 && self.allocation.items(position).count() == 1;
            let target = only_jumps.then(|| self.labels[data.successors[0]]).flatten();
            is_empty[block] = target.is_some();
            self.labels[block] = Some(target.unwrap_or_else(|| self.w.a.label()));
        }
        layout::arrange(graph, order, |block| is_empty[block])
    }

    fn blocks(&mut self, blocks: &[(Block, bool)]) {
        for (index, &(block, starts_loop)) in blocks.iter().enumerate() {
            if starts_loop {
                self.w.a.align(ALIGNMENT);
            }
            self.w.a.bind(self.label(block));
            self.w.is_cold = self.job.graph.blocks[block].cold;
            self.next = blocks.get(index + 1).map(|next| self.label(next.0));
            for item in self.allocation.items(self.job.order.position(block)) {
                match item {
                    Item::Move { to, from } => self.w.a.transfer(to, from),
                    Item::Inst(value, inst) => {
                        if self.job.wants_lines {
                            self.starts.push((self.w.a.here(), value));
                        }
                        self.operands.allocated.clear();
                        self.operands.allocated.extend(self.allocation.locations(inst));
                        self.inst(block, value);
                    }
                }
            }
        }
    }

    fn inst(&mut self, block: Block, value: Value) {
        let graph = self.job.graph;
        let op = graph.op(value);
        // A jump's arguments have been moved to its target's parameters.
        let inputs = if matches!(op, Op::Jump) { &[][..] } else { &graph.insts[value].args };
        let args: SmallVec<[Location; 4]> = inputs.iter().map(|&arg| self.operands.locate::<M>(arg)).collect();
        let result = op.bank().map_or(Location::Int(M::A), |_| self.operands.locate::<M>(value));
        let (Location::Int(to) | Location::Float(to)) = result else { unreachable!("results are in registers") };
        let (w, pair) = (&mut self.w, || [args[0], args[1]]);
        match op {
            Op::Const(_) | Op::FloatConst(_) | Op::Address(_) | Op::Frame | Op::Param(_) => {
                unreachable!("{op} is in no block")
            }
            Op::Copy(_) => w.a.transfer(result, args[0]),
            Op::Int(op) => w.a.int(op, to, args[0], args[1]),
            Op::Checked(op) => {
                let exit = self.exit(value);
                self.w.a.checked(op, to, pair(), exit, self.operands.snapshot_reads(value, result));
            }
            Op::Float(op) => w.a.float(op, to, args[0], args[1]),
            Op::Math(op) => w.a.math(op, to, args[0]),
            Op::IntToFloat => w.a.convert(Conversion::IntToFloat, to, args[0]),
            Op::Truncate => w.a.convert(Conversion::Truncate, to, args[0]),
            Op::FloatBits => w.a.convert(Conversion::FloatBits, to, args[0]),
            Op::FloatFromBits => w.a.convert(Conversion::FloatFromBits, to, args[0]),
            Op::Element(shift) => w.a.element(shift, to, args[0], args[1]),
            Op::Test(test) => {
                let condition = self.condition(value, test, pair());
                self.w.a.test(condition, to);
            }
            Op::Select(cond) => {
                let condition = self.condition(value, cond.into(), pair());
                self.w.a.select(condition, to, args[2], args[3]);
            }
            Op::Load(access) => {
                let memory = self.field(value, args[0], access.offset);
                self.w.a.load(access.width, to, memory);
            }
            Op::Store(access) => {
                let memory = self.field(value, args[0], access.offset);
                self.w.a.store(access.width, memory, args[1]);
            }

            Op::Cached(helper, offset) => caches::cached(w, helper, offset, to, &args),
            Op::Memo(helper) => caches::memo(w, helper, to, &args),
            Op::Find(kind) => arrays::find(w, kind, to, &args),
            Op::Call(helper) => {
                w.keeping_if_cold(|w| w.call_c(CCall::helper(helper, &args)));
                w.a.copy(to, M::A);
            }

            Op::AddRef => counts::add_ref(w, pair()),
            Op::ReleaseString => counts::release(w, pair(), Survivor::Ignore, Settling::Free),
            Op::Release(survivor) => {
                let record = self.exit_record(value);
                counts::release(&mut self.w, pair(), survivor, Settling::OrExit(record));
            }
            Op::ReleaseInPlace(survivor) => counts::release(w, pair(), survivor, Settling::InPlace),
            Op::ReleaseVariable(offset) => counts::release_variable(w, offset),

            Op::Guard(test) => {
                let (exit, condition) = (self.exit(value), self.condition(value, test, pair()));
                self.w.a.jump_if(!condition, exit);
            }
            Op::Poll => self.poll(value),
            Op::CheckException => w.a.jump_if(w.has_thrown(), w.routine(Routine::Rethrow)),
            Op::Handler => calls::handler(w, pair(), Next::Into(to)),
            Op::Step(count) => calls::handler(w, pair(), Next::Expected(count)),

            Op::PushFrame => frames::push(w, to, args[0], args[1], args[2]),
            Op::PopFrame => frames::pop(w, args[0]),
            Op::SetFrame => frames::make_current(w, args[0]),
            Op::CallPhp(callee) => calls::php(w, callee, &args, self.placement.hot),
            Op::CallBuiltin => calls::builtin(w, &args),
            Op::CallQuietly => calls::quietly(w, args[0]),
            Op::Body => w.a.bind(self.body),

            Op::Jump => self.goto(self.label(graph.blocks[block].successors[0])),
            Op::Branch(test) => self.branch(block, test, pair()),
            Op::Exit => {
                let exit = self.exit(value);
                self.w.a.jump(exit);
            }
            Op::Dispatch => {
                w.a.set(M::OPLINE, args[0]);
                w.jump_to_routine(Routine::Leave);
            }
            Op::Return(may_have_thrown) => returns::finish(w, may_have_thrown),
            Op::Returned => returns::after_handler(w, args[0]),
        }
    }

    fn label(&self, block: Block) -> Target {
        self.labels[block].expect("reachable blocks have labels")
    }

    fn goto(&mut self, target: Target) {
        if self.next != Some(target) {
            self.w.a.jump(target);
        }
    }

    /// A field of the instruction's first argument, which is at `base`. May put that in `B`.
    fn field(&mut self, value: Value, base: Location, offset: i32) -> Memory {
        let graph = self.job.graph;
        match graph.symbol(graph.insts[value].args[0]) {
            Some(symbol) if symbol.is_per_thread() => self.w.per_thread(symbol, offset, M::B),
            _ => self.w.field(base, offset),
        }
    }

    /// May put the base of the test's memory in `B`.
    fn condition(&mut self, value: Value, test: Test, [left, right]: [Location; 2]) -> Condition {
        let (width, left) = match test.memory {
            Some(access) => (access.width, Operand::Memory(self.field(value, left, access.offset))),
            None => (Width::Word, left.into()),
        };
        Condition { cond: test.cond, width, left, right: right.into() }
    }

    fn branch(&mut self, block: Block, test: Test, args: [Location; 2]) {
        let blocks = &self.job.graph.blocks;
        let (successors, value) = (&blocks[block].successors, self.job.graph.terminator(block));
        let (taken, other, condition) =
            (self.label(successors[0]), self.label(successors[1]), self.condition(value, test, args));
        if self.next == Some(taken) || blocks[successors[1]].cold && self.next != Some(other) {
            self.w.a.jump_if(!condition, other);
            self.goto(taken);
        } else {
            self.w.a.jump_if(condition, taken);
            self.goto(other);
        }
    }

    fn poll(&mut self, value: Value) {
        let exit = self.exit(value);
        self.w.a.jump_if(!Condition::is(Width::Byte, self.w.global(globals::INTERRUPT), 0), exit);
        if self.job.tier == Tier::Quick {
            let fuel = Memory::at(self.placement.state.address() + offset_of!(RegionState, fuel));
            self.w.a.count_and_jump_if_negative(fuel, -1, exit);
        }
    }

    fn exit_record(&mut self, value: Value) -> usize {
        let graph = self.job.graph;
        let snapshot = &graph.snapshots[graph.insts[value].snapshot.expect("exits have snapshots")];
        self.exits.record(snapshot, |source| self.operands.locate::<M>(source))
    }

    /// Where to jump to leave through the current instruction's snapshot.
    fn exit(&mut self, value: Value) -> Target {
        let record = self.exit_record(value);
        self.exits.stub(&mut self.w, record)
    }
}
