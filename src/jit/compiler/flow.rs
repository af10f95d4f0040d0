//! A function's blocks, grouped by loop.

use crate::ffi::{OpArray, Operand};
use crate::optimizer::opcodes::{self, Access};
use crate::optimizer::{Block, FlowFacts, Loop};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

pub struct Flow {
    pub facts: FlowFacts,
    /// In reverse postorder: the blocks directly in each loop, and the headers of the loops directly in it.
    members: FxHashMap<Option<Loop>, Vec<Block>>,
    /// From each loop's first opline to its last, with whatever else lies between.
    spans: FxHashMap<Loop, Range<u32>>,
}

/// The flows of the functions that one compilation has looked at. They outlast each build of its region.
#[derive(Default)]
pub struct Flows(RefCell<FxHashMap<usize, Option<Rc<Flow>>>>);

impl Flows {
    /// `None` if the function holds an unknown opcode.
    pub fn of(&self, function: OpArray) -> Option<Rc<Flow>> {
        self.0.borrow_mut().entry(function.opcodes_address()).or_insert_with(|| Flow::of(function).map(Rc::new)).clone()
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
        Some(Self { facts, members, spans })
    }

    pub fn span(&self, of: Loop) -> Range<u32> {
        self.spans[&of].clone()
    }

    pub fn members(&self, of: Option<Loop>) -> &[Block] {
        self.members.get(&of).map_or(&[], Vec::as_slice)
    }

    pub fn header_opline(&self, of: Loop) -> u32 {
        self.facts.cfg.oplines(self.facts.loops.header(of)).start
    }

    pub fn is_in_loop(&self, of: Loop, opline: u32) -> bool {
        self.facts.loops.contains(of, self.facts.cfg.block_at(opline))
    }

    pub fn summary(&self, function: OpArray, of: Loop) -> LoopSummary {
        let mut summary = LoopSummary {
            writes: vec![false; function.variable_count() as usize],
            oplines: Vec::new(),
            has_inner_loops: false,
        };
        let mut loops = vec![of];
        while let Some(current) = loops.pop() {
            for &block in self.members(Some(current)) {
                match self.facts.loops.innermost(block).filter(|&inner| inner != current) {
                    Some(inner) => loops.push(inner),
                    None => summary.oplines.extend(self.facts.cfg.oplines(block)),
                }
            }
            summary.has_inner_loops |= current != of;
        }
        for &index in &summary.oplines {
            for (slot, _) in modified_variables(function, index) {
                summary.writes[slot as usize] = true;
            }
        }
        summary
    }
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
