//! Lays out a region's blocks and emits each instruction, with what is rare put off until the cold section.

use super::assembler::*;
use super::registers::{Allocation, Item, Location, Locations};
use super::routines::{Keeping, Routines, native_word};
use crate::jit::compiler::environment::Environment;
use crate::jit::ir::{Block, Departure, Graph, Op, Order, Step, Value};
use crate::jit::runtime::{ExitRecord, NativeFrame, Origin, RegionState};
use crate::jit::{Tier, jit};
use cranelift_entity::SecondaryMap;

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

pub struct Emitter<'a> {
    pub a: Assembler,
    pub graph: &'a Graph,
    pub environment: &'a dyn Environment,
    pub routines: &'static Routines,
    pub keeping: Keeping,
    /// Where calls come in.
    pub start: usize,
    /// Where the interpreter comes in.
    pub body: Target,
    pub is_cold: bool,
    locations: Locations,
    labels: SecondaryMap<Block, Option<Target>>,
    /// The block that is laid out after the current one.
    next: Option<Target>,
    deferred: Vec<Deferred<'a>>,
    floats: Vec<(i64, Target)>,
    pub region: &'static RegionState,
    pub tier: Tier,
    pub exit_records: Vec<u8>,
    /// Where each instruction's code starts, if anyone will ask.
    pub starts: Vec<(usize, Value)>,
    exit_records_address: usize,
    last_exit: Option<(Departure, Vec<Step<Origin>>, usize)>,
    last_exit_stub: Option<(usize, Target)>,
}

/// The blocks that have code, hot and cold, with each loop's test moved to its end. Each has a flag that says
/// whether a loop starts there.
fn layout(graph: &Graph, order: &Order, is_empty: impl Fn(Block) -> bool) -> [Vec<(Block, bool)>; 2] {
    let (cold, mut hot): (Vec<_>, Vec<_>) =
        order.blocks.iter().map(|&block| (block, false)).partition(|it| graph.blocks[it.0].cold);
    for &header in order.blocks.iter().filter(|&&block| !graph.blocks[block].cold) {
        let latches = order.predecessors[header]
            .iter()
            .filter(|&&from| order.is_back_edge(from, header) && !graph.blocks[from].cold);
        let Some(&latch) = latches.max_by_key(|&&from| order.position(from)) else { continue };
        let index = |block| hot.iter().position(|it| it.0 == block).expect("both are hot");
        let (first, last) = (index(header), index(latch));
        let leaves = |&to: &Block| order.position(to) > order.position(latch) && !graph.blocks[to].cold;
        if first < last && graph.blocks[header].successors.iter().any(leaves) && !is_empty(latch) {
            hot[first..=last].rotate_left(1);
        }
        hot[first].1 = true;
    }
    [hot, cold].map(|blocks| blocks.into_iter().filter(|it| !is_empty(it.0)).collect())
}

impl<'a> Emitter<'a> {
    pub fn new(
        graph: &'a Graph,
        environment: &'a dyn Environment,
        allocation: &Allocation,
        region: &'static RegionState,
        tier: Tier,
        hot: usize,
        exit_records_address: usize,
    ) -> Self {
        let (mut a, routines) = (Assembler::new(hot), &jit().routines);
        Self {
            body: a.label(),
            a,
            graph,
            environment,
            routines,
            keeping: routines.keeping[usize::from(allocation.uses_floats())],
            is_cold: false,
            locations: Locations::new(),
            labels: SecondaryMap::new(),
            next: None,
            deferred: Vec::new(),
            floats: Vec::new(),
            region,
            tier,
            start: hot,
            exit_records: Vec::new(),
            starts: Vec::new(),
            exit_records_address,
            last_exit: None,
            last_exit_stub: None,
        }
    }

    /// Calls `between` after the hot blocks, to start the cold section.
    pub fn emit(&mut self, order: &Order, allocation: &Allocation, between: impl FnOnce(&mut Self)) {
        let graph = self.graph;
        // A block that only jumps forward lends its label to its target.
        let mut is_empty = SecondaryMap::<Block, bool>::new();
        for (position, &block) in order.blocks.iter().enumerate().rev() {
            let data = &graph.blocks[block];
            let only_jumps =
                graph.op(data.insts[0]) == Op::Jump && position != 0 && allocation.items(position).count() == 1;
            let target = only_jumps.then(|| self.labels[data.successors[0]]).flatten();
            is_empty[block] = target.is_some();
            self.labels[block] = Some(target.unwrap_or_else(|| self.a.label()));
        }
        let [hot, cold] = layout(graph, order, |block| is_empty[block]);
        self.blocks(&hot, order, allocation);
        between(self);
        self.blocks(&cold, order, allocation);
        self.is_cold = true;
        while let Some(deferred) = self.deferred.pop() {
            deferred(self);
        }
        self.a.align(size_of::<f64>());
        for (bits, label) in std::mem::take(&mut self.floats) {
            self.a.bind(label);
            self.a.bytes(&bits.to_ne_bytes());
        }
    }

    fn blocks(&mut self, blocks: &[(Block, bool)], order: &Order, allocation: &Allocation) {
        for (index, &(block, starts_loop)) in blocks.iter().enumerate() {
            if starts_loop {
                self.a.align(16);
            }
            self.a.bind(self.label(block));
            self.is_cold = self.graph.blocks[block].cold;
            self.next = blocks.get(index + 1).map(|next| self.label(next.0));
            for item in allocation.items(order.position(block)) {
                match item {
                    Item::Move { to, from } => self.transfer(to, from),
                    Item::Inst(value, locations) => {
                        if jit().config.inspect.wants_lines() {
                            self.starts.push((self.a.here(), value));
                        }
                        self.locations = locations;
                        self.inst(block, value);
                    }
                }
            }
        }
    }

    fn inst(&mut self, block: Block, value: Value) {
        let op = self.graph.op(value);
        let args: smallvec::SmallVec<[Location; 4]> = if op == Op::Jump {
            Default::default()
        } else {
            self.graph.insts[value].args.iter().map(|&arg| self.location(arg)).collect()
        };
        let result = op.bank().map(|_| self.location(value));
        let to = match result {
            Some(Location::Int(register) | Location::Float(register)) => register,
            _ => RAX,
        };
        match op {
            Op::Const(_) | Op::FloatConst(_) | Op::Address(_) | Op::Frame | Op::Param(_) => {
                unreachable!("{op} is in no block")
            }
            Op::Copy(_) => self.transfer(self.location(value), args[0]),
            Op::Int(op) => self.int(op, to, args[0], args[1]),
            Op::Checked(op) => self.checked(value, op, to, args[0], args[1]),
            Op::Float(op) => self.float(op, to, args[0], args[1]),
            Op::Math(op) => self.math(op, to, args[0]),
            Op::IntToFloat | Op::Truncate | Op::FloatBits | Op::FloatFromBits => self.convert(op, to, args[0]),
            Op::Element(shift) => self.element(shift, to, args[0], args[1]),
            Op::Test(test) => self.test_value(test, to, args[0], args[1]),
            Op::Select(cond) => self.select(cond, to, &args),
            Op::Load(access) => self.load(access, to, args[0]),
            Op::Store(access) => self.store(access, args[0], args[1]),
            Op::Cached(helper, offset) => self.cached(helper, offset, to, args[0], args[1]),
            Op::Memo(helper) => self.memo(helper, to, &args),
            Op::Find(kind) => self.find(kind, to, &args),
            Op::Call(helper) => self.call_helper(helper, to, &args),
            Op::AddRef => self.add_ref(args[0], args[1]),
            Op::ReleaseString | Op::Release(_) | Op::ReleaseInPlace(_) => self.release(value, args[0], args[1]),
            Op::Guard(test) => {
                let exit = self.exit_stub(value);
                self.jump_unless(test, args[0], args[1], exit);
            }
            Op::CheckException => self.check_exception(),
            Op::Handler | Op::Step(_) => self.handler(op, to, args[0], args[1]),
            Op::PushFrame => self.push_frame(to, args[0], args[1], args[2]),
            Op::PopFrame => self.pop_frame(args[0]),
            Op::SetFrame => self.set_frame(args[0]),
            Op::CallPhp(callee) => self.call_php(callee, &args),
            Op::CallBuiltin => self.call_builtin(&args),
            Op::CallQuietly => self.call_quietly(&args),
            Op::Poll => self.poll(value),
            Op::ReleaseVariable(offset) => self.release_variable(offset),
            Op::Body => self.a.bind(self.body),
            Op::Jump => self.goto(self.label(self.graph.blocks[block].successors[0])),
            Op::Branch(test) => self.branch(block, test, args[0], args[1]),
            Op::Exit => {
                let exit = self.exit_stub(value);
                self.a.jump(exit);
            }
            Op::Dispatch => {
                self.transfer(Location::Int(OPLINE), args[0]);
                self.a.jump(self.routines.leave);
            }
            Op::Return(may_have_thrown) => self.finish_return(may_have_thrown),
            Op::Returned => self.returned(args[0]),
        }
    }

    pub fn label(&self, block: Block) -> Target {
        self.labels[block].expect("reachable blocks have labels")
    }

    pub fn falls_into(&self, target: Target) -> bool {
        self.next == Some(target)
    }

    pub fn goto(&mut self, target: Target) {
        if !self.falls_into(target) {
            self.a.jump(target);
        }
    }

    pub fn location(&self, value: Value) -> Location {
        match self.graph.op(value) {
            Op::Frame => Location::Int(FRAME),
            Op::Const(bits) => Location::Constant(bits),
            Op::Address(_) => {
                let symbol = self.graph.symbol(value).expect("it is an address");
                Location::Constant(self.environment.address_of(symbol) as i64)
            }
            Op::FloatConst(bits) => Location::Constant(bits as i64),
            _ => self.locations.iter().find(|it| it.0 == value).expect("every input is an operand").1,
        }
    }

    /// Emits `code` in the cold section, and returns its label.
    pub fn out_of_line(&mut self, code: impl FnOnce(&mut Self) + 'a) -> Target {
        let label = self.a.label();
        self.deferred.push(Box::new(move |emitter| {
            emitter.a.bind(label);
            code(emitter);
        }));
        label
    }

    pub fn float_constant(&mut self, bits: i64) -> Memory {
        let known = self.floats.iter().find(|it| it.0 == bits).map(|it| it.1);
        Memory::Near(known.unwrap_or_else(|| {
            self.floats.push((bits, self.a.label()));
            self.floats[self.floats.len() - 1].1
        }))
    }

    /// Keeps the flags.
    pub fn transfer(&mut self, to: Location, from: Location) {
        match (to, from) {
            _ if to == from => {}
            (Location::Int(to), Location::Int(from)) => self.a.copy(to, from),
            (Location::Int(to), Location::Spill(slot)) => self.a.load(to, native_word(slot)),
            (Location::Int(to), Location::Constant(value)) => self.a.constant(to, value),
            (Location::Spill(slot), Location::Int(from)) => self.a.store(native_word(slot), from),
            (Location::Float(to), Location::Float(from)) => asm!(self.a; vmovaps Rx(to), Rx(from)),
            (Location::Float(to), Location::Spill(slot)) => self.a.load_float(to, native_word(slot)),
            (Location::Float(to), Location::Constant(0)) => asm!(self.a; vxorps Rx(to), Rx(to), Rx(to)),
            (Location::Float(to), Location::Constant(bits)) => {
                let constant = self.float_constant(bits);
                self.a.load_float(to, constant);
            }
            (Location::Spill(slot), Location::Float(from)) => self.a.store_float(native_word(slot), from),
            _ => unreachable!("no move goes from {from:?} to {to:?}"),
        }
    }

    /// The value's register; `scratch` if it has none.
    pub fn in_register(&mut self, value: Location, scratch: Register) -> Register {
        if let Location::Int(register) = value {
            return register;
        }
        self.transfer(Location::Int(scratch), value);
        scratch
    }

    pub fn in_float_register(&mut self, value: Location) -> Register {
        if let Location::Float(register) = value {
            return register;
        }
        self.transfer(Location::Float(FLOAT_SCRATCH), value);
        FLOAT_SCRATCH
    }

    /// Whether the current instruction's snapshot reads the register.
    pub fn snapshot_reads(&self, value: Value, register: Register) -> bool {
        let held = self.graph.inputs(value).skip(self.graph.insts[value].args.len());
        held.map(|input| self.location(input)).any(|location| location == Location::Int(register))
    }

    /// Writes the current instruction's snapshot, unless the last one was the same, and returns its address.
    pub fn exit_record(&mut self, value: Value) -> usize {
        let snapshot = &self.graph.snapshots[self.graph.insts[value].snapshot.expect("exits have snapshots")];
        let origin = |source| match self.location(source) {
            Location::Int(register) => Origin::Word(NativeFrame::int_register(register)),
            Location::Float(register) => Origin::Word(NativeFrame::float_register(register)),
            Location::Spill(slot) => Origin::Word(slot),
            Location::Constant(bits) => Origin::Constant(bits),
        };
        let steps: Vec<_> = snapshot.steps.iter().map(|step| step.map(origin)).collect();
        if let Some(last) = self.last_exit.as_ref().filter(|last| last.0 == snapshot.departure && last.1 == steps) {
            return last.2;
        }
        let address = self.exit_records_address + self.exit_records.len();
        ExitRecord::write(&mut self.exit_records, snapshot.departure, self.region, &steps);
        self.last_exit = Some((snapshot.departure, steps, address));
        address
    }

    pub fn exit_stub(&mut self, value: Value) -> Target {
        let record = self.exit_record(value);
        if let Some((_, stub)) = self.last_exit_stub.filter(|last| last.0 == record) {
            return stub;
        }
        let stub = self.out_of_line(move |emitter| {
            emitter.a.address(RAX, record);
            emitter.a.jump(emitter.keeping.exit);
        });
        self.last_exit_stub = Some((record, stub));
        stub
    }
}
