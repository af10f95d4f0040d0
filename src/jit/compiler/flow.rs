//! A function's blocks, grouped by loop.

use crate::ffi::{OpArray, Operand, sys};
use crate::jit::entries::body_index;
use crate::optimizer::opcodes::{self, Access};
use crate::optimizer::{Block, FlowFacts, Loop, proven_types};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub struct Flow {
    pub facts: FlowFacts,
    /// In reverse postorder: the blocks directly in each loop, and the headers of the loops directly in it.
    members: FxHashMap<Option<Loop>, Vec<Block>>,
    /// From each loop's first opline to its last, with whatever else lies between.
    spans: FxHashMap<Loop, Range<u32>>,
    /// Of each block that can be reached, in reverse postorder.
    ranks: SecondaryMap<Block, u32>,
    side_entries: FxHashMap<Option<Loop>, usize>,
    /// For each variable, whether an opline may change it once the arguments have been received.
    pub changes: Vec<bool>,
}

/// The flows of the functions that compilations have looked at, so that each entry does not analyse them again.
#[derive(Default)]
pub struct Flows {
    /// By the address of the oplines.
    known: RefCell<FxHashMap<usize, Option<Rc<Flow>>>>,
    oplines: Cell<usize>,
    /// For how many entries of each function types have been inferred.
    inferences: RefCell<FxHashMap<usize, u32>>,
}

/// Types are inferred for this many entries of a function, and then until that many oplines have been visited.
const INFERRED_ENTRIES: u32 = 4;
const INFERRED_OPLINES: u32 = 50_000;

impl Flows {
    /// `None` if the function holds an unknown opcode.
    pub fn of(&self, function: OpArray) -> Option<Rc<Flow>> {
        let analyse = || {
            self.oplines.update(|oplines| oplines + function.op_count() as usize);
            Flow::of(function).map(Rc::new)
        };
        self.known.borrow_mut().entry(function.opcodes_address()).or_insert_with(analyse).clone()
    }

    /// See `optimizer::proven_types`. Each answer takes a pass over the function, so a large one gives only a few.
    pub fn proven_types(&self, function: OpArray, entry: u32) -> Option<Vec<u32>> {
        let mut inferences = self.inferences.borrow_mut();
        let count = inferences.entry(function.opcodes_address()).or_default();
        *count += 1;
        (*count <= INFERRED_ENTRIES.max(INFERRED_OPLINES / function.op_count()))
            .then(|| proven_types(function, entry))?
    }

    pub fn has(&self, function: OpArray) -> bool {
        self.known.borrow().contains_key(&function.opcodes_address())
    }

    /// Call before other oplines can come to the function's address.
    pub fn forget(&self, function: OpArray) {
        self.inferences.borrow_mut().remove(&function.opcodes_address());
        if self.known.borrow_mut().remove(&function.opcodes_address()).is_some() {
            self.oplines.update(|oplines| oplines.saturating_sub(function.op_count() as usize));
        }
    }

    /// How large the functions are, together.
    pub fn oplines(&self) -> usize {
        self.oplines.get()
    }
}

pub struct LoopSummary {
    /// For each variable, whether the loop may change it.
    pub writes: Vec<bool>,
    pub oplines: Vec<u32>,
    pub has_inner_loops: bool,
}

impl Flow {
    fn of(function: OpArray) -> Option<Self> {
        let facts = FlowFacts::of(function)?;
        let mut members = FxHashMap::<_, Vec<_>>::default();
        for &block in facts.cfg.reverse_postorder() {
            let innermost = facts.loops.innermost(block);
            members.entry(innermost).or_default().push(block);
            if let Some(started) = innermost.filter(|_| facts.loops.is_header(block)) {
                members.entry(facts.loops.parent(started)).or_default().push(block);
            }
        }
        let mut spans = FxHashMap::<Loop, Range<u32>>::default();
        // A loop's header comes before its other blocks, so from the end each loop is whole before it joins its parent.
        for &block in facts.cfg.reverse_postorder().iter().rev() {
            let Some(innermost) = facts.loops.innermost(block) else { continue };
            let mut widen = |of, more: Range<u32>| {
                let span = spans.entry(of).or_insert(more.clone());
                *span = span.start.min(more.start)..span.end.max(more.end);
                span.clone()
            };
            let span = widen(innermost, facts.cfg.oplines(block));
            if let Some(parent) = facts.loops.parent(innermost).filter(|_| facts.loops.is_header(block)) {
                widen(parent, span);
            }
        }
        let mut ranks = SecondaryMap::<Block, u32>::new();
        (0..).zip(facts.cfg.reverse_postorder()).for_each(|(rank, &block)| ranks[block] = rank);
        let mut side_entries = FxHashMap::default();
        for &block in facts.cfg.reverse_postorder().iter().filter(|&&block| !facts.loops.is_header(block)) {
            if facts.cfg.predecessors(block).iter().any(|&from| ranks[from] >= ranks[block]) {
                *side_entries.entry(facts.loops.innermost(block)).or_default() += 1;
            }
        }
        let changes = written_variables(function, body_index(function)..function.op_count());
        Some(Self { facts, members, spans, ranks, side_entries, changes })
    }

    pub fn span(&self, of: Loop) -> Range<u32> {
        self.spans[&of].clone()
    }

    fn members(&self, of: Option<Loop>) -> &[Block] {
        self.members.get(&of).map_or(&[], Vec::as_slice)
    }

    /// Without those that come before `start`, or before the outermost loop that it is in.
    pub fn members_from(&self, of: Option<Loop>, start: Option<Block>) -> &[Block] {
        let (members, loops) = (self.members(of), &self.facts.loops);
        let Some(start) = start.filter(|_| of.is_none()) else { return members };
        let outermost = loops.innermost(start).and_then(|inner| loops.enclosing(inner).last());
        let first = self.ranks[outermost.map_or(start, |outermost| loops.header(outermost))];
        &members[members.partition_point(|&block| self.ranks[block] < first)..]
    }

    /// How many of the blocks directly in a loop, or in none, start a cycle that has other ways in, as `goto` allows.
    pub fn side_entries(&self, of: Option<Loop>) -> usize {
        self.side_entries.get(&of).copied().unwrap_or(0)
    }

    pub fn header_opline(&self, of: Loop) -> u32 {
        self.facts.cfg.oplines(self.facts.loops.header(of)).start
    }

    pub fn is_in_loop(&self, of: Loop, opline: u32) -> bool {
        self.facts.loops.contains(of, self.facts.cfg.block_at(opline))
    }

    pub fn summary(&self, function: OpArray, of: Loop) -> LoopSummary {
        let (mut loops, mut oplines, mut has_inner_loops) = (vec![of], Vec::new(), false);
        while let Some(current) = loops.pop() {
            for &block in self.members(Some(current)) {
                match self.facts.loops.innermost(block).filter(|&inner| inner != current) {
                    Some(inner) => loops.push(inner),
                    None => oplines.extend(self.facts.cfg.oplines(block)),
                }
            }
            has_inner_loops |= current != of;
        }
        // A `finally` block is in no loop, and yet runs in this one.
        let has_finally = oplines.iter().any(|&index| function.op(index).opcode() == sys::ZEND_FAST_CALL);
        let writes =
            if has_finally { self.changes.clone() } else { written_variables(function, oplines.iter().copied()) };
        LoopSummary { writes, oplines, has_inner_loops }
    }
}

fn written_variables(function: OpArray, oplines: impl Iterator<Item = u32>) -> Vec<bool> {
    let mut writes = vec![false; function.variable_count() as usize];
    oplines.flat_map(|index| modified_variables(function, index)).for_each(|(slot, _)| writes[slot as usize] = true);
    writes
}

/// The variables that an opline may change, and how.
pub fn modified_variables(function: OpArray<'_>, index: u32) -> impl Iterator<Item = (u32, Access)> {
    let op = function.op(index);
    let info = opcodes::info(op.opcode()).expect("a function with flow facts has only known opcodes");
    let data = if info.has_op_data() { function.op(index + 1).op1() } else { Operand::Unused(0) };
    let operands = [(op.op1(), info.op1), (op.op2(), info.op2), (data, info.data), (op.result(), Access::Set)];
    operands.into_iter().filter_map(|(operand, access)| match operand {
        Operand::Cv(slot) if access.may_modify() => Some((slot.0, access)),
        _ => None,
    })
}
