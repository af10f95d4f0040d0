//! Builds the IR of a region, a function or a loop with what is inlined into it, by following the bytecode with a
//! model of the interpreter's state. Function and tracing mode differ only in whether it may go by the profile.
#![forbid(unsafe_code)]

mod boxing;
mod emit;
mod exits;
mod flow;
mod frames;
mod fresh;
mod handler;
mod loops;
mod merge;
mod names;
mod operands;
mod ops;
mod ownership;
mod pending;
mod places;
mod state;
mod stress;
mod value;
mod walk;

use crate::ffi::{Op, OpArray, Slot, Zval};
use crate::jit::compiler::log::Log;
use crate::jit::decline::Decline;
use crate::jit::entries;
use crate::jit::entries::EntryKind;
use crate::jit::ir::{self, Block, Graph, Value};
use crate::jit::profile::{Record, Site};
use crate::jit::types::Types;
use crate::jit::{Tier, jit};
use crate::optimizer::opcodes::{self, OpInfo};
use flow::Flow;
use loops::{Hints, OpenLoop};
use merge::Path;
use names::Scope;
use pending::Pending;
use rustc_hash::FxHashMap;
use state::{Call, Frame, State};
use std::rc::Rc;
use value::{Local, Type};

const MAX_INSTRUCTIONS: usize = 400_000;
const MAX_BUILDS: usize = 24;

pub struct Plan {
    pub function: OpArray<'static>,
    pub record: &'static Record,
    pub entry: u32,
    pub kind: EntryKind,
    pub tier: Tier,
    /// Whether to go by the profile.
    pub speculates: bool,
    pub inlines: bool,
    /// No later version will come, so nothing may exit for being unexpected.
    pub is_last: bool,
}

impl Plan {
    /// Whether the function's oplines only ever run in its own class, or in none.
    pub fn has_one_scope(&self) -> bool {
        matches!(Scope::of_root(self.function, self.record), Scope::Proven(_))
    }
}

pub struct Region {
    pub graph: Graph,
    /// How many were lowered.
    pub oplines: u32,
    pub trace: String,
    pub log: Log,
}

/// `None` where an opline has no fast path from here, and nothing has happened that its handler would do again.
type Lowered = Option<()>;

/// The region's function, or one inlined call.
struct Unit {
    function: OpArray<'static>,
    record: &'static Record,
    flow: Rc<Flow>,
    scope: Scope,
    /// Tells this call apart from the others in the region.
    key: u64,
    /// The opline being lowered.
    index: u32,
    /// Its profile shows cases that its fast paths lack.
    needs_slow_path: bool,
    slow_paths: Vec<Path>,
    pending: Pending,
    loops: Vec<OpenLoop>,
    /// The paths that have left it; for an inlined call, with the result if the caller wants it.
    returns: Vec<(Path, Option<value::Val>)>,
}

impl Unit {
    fn new(function: OpArray<'static>, record: &'static Record, flow: Rc<Flow>, scope: Scope, key: u64) -> Self {
        let (slow_paths, pending, loops, returns) = Default::default();
        Self {
            function,
            record,
            flow,
            scope,
            key,
            index: 0,
            needs_slow_path: false,
            slow_paths,
            pending,
            loops,
            returns,
        }
    }

    fn op(&self) -> Op<'static> {
        self.function.op(self.index)
    }

    fn info(&self) -> &'static OpInfo {
        opcodes::info(self.op().opcode()).expect("a function with flow facts has only known opcodes")
    }

    fn next_index(&self) -> u32 {
        self.index + 1 + u32::from(self.info().has_op_data())
    }
}

/// What outlasts one build of a region.
#[derive(Default)]
struct Memory {
    hints: Hints,
    flows: FxHashMap<usize, Option<Rc<Flow>>>,
}

struct Builder<'a> {
    plan: &'a Plan,
    hints: &'a mut Hints,
    flows: &'a mut FxHashMap<usize, Option<Rc<Flow>>>,
    graph: Graph,
    units: Vec<Unit>,

    /// The current path.
    block: Block,
    state: State,
    is_reachable: bool,
    nowhere: Block,

    /// The strings and arrays that constants point to.
    literals: FxHashMap<Value, Zval<'static>>,
    /// The byte of each string that is known to have only one.
    single_bytes: FxHashMap<Value, Value>,
    /// What the result of a fetch for writing points to.
    pointees: FxHashMap<Value, boxing::Place>,

    rank: u32,
    fresh_count: u32,
    loop_depth: u32,
    oplines: u32,
    must_rebuild: bool,
    trace: Option<String>,
    log: Log,
}

pub fn build(plan: &Plan) -> Result<Region, Decline> {
    let mut memory = Memory::default();
    for _ in 0..MAX_BUILDS {
        let mut builder = Builder::new(plan, &mut memory);
        builder.build()?;
        if !builder.must_rebuild {
            return Ok(Region {
                graph: builder.graph,
                oplines: builder.oplines,
                trace: builder.trace.unwrap_or_default(),
                log: builder.log,
            });
        }
    }
    Err(Decline::TooLarge)
}

impl<'a> Builder<'a> {
    fn new(plan: &'a Plan, memory: &'a mut Memory) -> Self {
        let mut graph = Graph::default();
        Self {
            plan,
            hints: &mut memory.hints,
            flows: &mut memory.flows,
            block: graph.new_block(false),
            nowhere: graph.new_block(true),
            graph,
            units: Vec::new(),
            state: State::default(),
            is_reachable: true,
            literals: FxHashMap::default(),
            single_bytes: FxHashMap::default(),
            pointees: FxHashMap::default(),
            rank: 0,
            fresh_count: 0,
            loop_depth: 0,
            oplines: 0,
            must_rebuild: false,
            trace: jit().config.dumps.trace.then(String::new),
            log: Log::default(),
        }
    }

    fn unit(&self) -> &Unit {
        self.units.last().expect("there is a unit while building")
    }

    fn unit_mut(&mut self) -> &mut Unit {
        self.units.last_mut().expect("there is a unit while building")
    }

    fn op(&self) -> Op<'static> {
        self.unit().op()
    }

    fn site(&self) -> &'static Site {
        &self.unit().record.sites()[self.unit().index as usize]
    }

    fn flow_of(&mut self, function: OpArray) -> Option<Rc<Flow>> {
        self.flows.entry(function.opcodes_address()).or_insert_with(|| Flow::of(function).map(Rc::new)).clone()
    }

    fn is_too_large(&self) -> bool {
        self.graph.insts.len() > MAX_INSTRUCTIONS
    }

    fn build(&mut self) -> Result<(), Decline> {
        let Plan { function, record, entry, kind, .. } = *self.plan;
        let flow = self.flow_of(function).ok_or(Decline::UnknownOpcode)?;
        self.units.push(Unit::new(function, record, flow.clone(), Scope::of_root(function, record), 0));
        if kind == EntryKind::Function && entry != 0 {
            self.receive_arguments();
        }
        self.emit(ir::Op::Body, &[]);
        // A profile says more than inference can, and sooner.
        let infers = kind != EntryKind::Function && !self.plan.speculates && !flow.facts.has_dynamic_locals();
        let inferred = infers.then(|| crate::optimizer::proven_types(function, entry)).flatten().unwrap_or_default();
        self.state = self.entry_state(|builder, index| {
            let types =
                inferred.get(index as usize).map(|&mask| Types::of_mask(mask)).filter(|types| !types.is_empty());
            // Earlier native code may never have stored a value that nothing reads.
            let is_live = flow.facts.is_live_in(flow.facts.cfg.block_at(entry), Slot(index));
            let types = types.map(|types| if is_live { types } else { types | Types::UNCOUNTED });
            let known = builder.type_at_entry(index);
            types.filter(|types| types.within(known.set)).map_or(known, |set| Type { set, ..known })
        });
        self.unit_mut().index = entry;
        if kind == EntryKind::Function {
            self.poll_interrupt(entry);
        }
        self.goto(entry);
        match flow.facts.loops.innermost(flow.facts.cfg.block_at(entry)).filter(|_| kind == EntryKind::Loop) {
            Some(entered) => self.build_loop(entered),
            None => self.walk(None),
        }
        self.abandon_pending(|_| true);
        self.finish_returns();
        if self.is_too_large() { Err(Decline::TooLarge) } else { Ok(()) }
    }

    /// The code for callers that have not checked their arguments, which runs on into the body.
    fn receive_arguments(&mut self) {
        let (callable, body) = (self.plan.function.callable(), self.plan.entry);
        self.state = self.entry_state(|_, index| match index {
            _ if index >= body => Types::UNDEF.into(),
            _ if callable.takes_reference(index) => Types::VARIABLE.into(),
            _ => (Types::ANY | Types::UNDEF).into(),
        });
        self.goto(0);
        self.walk_oplines(0..body, None);
        let paths: Vec<_> = self.unit_mut().pending.take(body).collect();
        let block = self.graph.new_block(false);
        for path in paths {
            self.resume(path);
            self.sync();
            self.graph.terminate(self.block, ir::Op::Jump, &[], &[block]);
        }
        self.switch_to(block);
    }

    fn entry_state(&mut self, type_of: impl Fn(&Self, u32) -> Type) -> State {
        let variables =
            (0..self.plan.function.variable_count()).map(|index| Local::InFrame(type_of(self, index))).collect();
        let frame =
            Frame { header: Call::opaque(), variables, temps: Vec::new(), calls: Vec::new(), scope_is_checked: false };
        State { frames: vec![Rc::new(frame)], ..State::default() }
    }

    /// What is proven of a variable however the interpreter comes to the entry.
    fn type_at_entry(&self, index: u32) -> Type {
        let Plan { function, entry, kind, .. } = *self.plan;
        let (cfg, callable) = (&self.unit().flow.facts.cfg, function.callable());
        let block = cfg.block_at(entry);
        let is_jumped_to = cfg.oplines(block).start == entry
            && cfg.predecessors(block).iter().any(|&from| cfg.oplines(from).end > entry);
        let is_first_time = kind == EntryKind::Function && !is_jumped_to && function.function_name().is_some();
        let is_never_changed = || {
            !self.unit().flow.facts.has_dynamic_locals()
                && (entries::body_index(function)..function.op_count())
                    .all(|opline| flow::modified_variables(function, opline).all(|it| it.0 != index))
        };
        match index {
            _ if !is_first_time && (index >= entries::body_index(function) || !is_never_changed()) => {
                Types::VARIABLE.into()
            }
            _ if index >= entries::body_index(function) => Types::UNDEF.into(),
            // An argument that a named one skipped, or that C code passed, need not be a reference.
            _ if callable.takes_reference(index) => (Types::ANY | Types::REFERENCE).into(),
            _ => self.declared(callable.parameter_type(index), self.proven_scope()),
        }
    }
}
