//! Appending IR to the current block, and control flow that leaves the interpreter's state alone.
//!
//! What is public here only computes. Stores and calls are for the model, and for a fast path that has committed.

use super::context::Context;
use crate::ffi::{Class, Zval, layout};
use crate::jit::ir::{
    Access, Bank, Block, Call, Cond, EnginePart, Graph, Heap, IntOp, Kind, Op, Relation, Symbol, Value, Width,
};
use std::ops::Deref;

/// A condition with its arguments.
#[derive(Clone, Copy)]
pub struct Check {
    pub(super) cond: Cond,
    pub(super) left: Value,
    pub(super) right: Value,
}

impl std::ops::Not for Check {
    type Output = Self;

    fn not(self) -> Self {
        Self { cond: !self.cond, ..self }
    }
}

pub fn check(relation: Relation, left: Value, right: Value) -> Check {
    Check { cond: relation.into(), left, right }
}

/// Alternatives that each give one word. None of them may change the model's state.
pub struct Choice {
    end: Block,
    result: Value,
    /// Where the conditions of the first alternative lead when they fail.
    fallback: Block,
    fallback_is_cold: bool,
}

pub struct Code<'a> {
    pub(super) context: Context<'a>,
    pub(super) graph: Graph,
    pub(super) block: Block,
    rank: u32,
    /// The current opline has made a change, on this path, that PHP code could see.
    pub(super) has_changed: bool,
    /// Such a change has been emitted since an attempt last took note.
    pub(super) has_stored: bool,
}

impl<'a> Deref for Code<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

impl<'a> Code<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        let mut graph = Graph::new();
        Self { context, block: graph.new_block(false), graph, rank: 0, has_changed: false, has_stored: false }
    }

    pub fn int(&mut self, value: impl Into<i64>) -> Value {
        self.graph.int(value.into())
    }

    pub fn float(&mut self, value: f64) -> Value {
        self.graph.float(value)
    }

    pub fn address(&mut self, symbol: Symbol) -> Value {
        self.graph.address(symbol)
    }

    /// Zero for none.
    pub fn class_address(&mut self, class: Option<Class>) -> Value {
        match class {
            Some(class) => self.address(Symbol::Class(class)),
            None => self.int(0),
        }
    }

    /// The innermost VM frame that exists.
    pub fn frame_pointer(&mut self) -> Value {
        self.graph.blockless(Op::Frame)
    }

    pub fn globals(&mut self) -> Value {
        self.address(Symbol::Engine(EnginePart::Globals))
    }

    pub fn known(&self, value: Value) -> Option<i64> {
        self.graph.constant(value)
    }

    /// The lasting string or array that a word is known to point to.
    pub fn literal_at(&self, value: Value) -> Option<Zval<'static>> {
        if let Symbol::Literal(literal) = self.graph.symbol(value)? { Some(literal) } else { None }
    }

    /// An instruction that changes nothing.
    pub fn compute(&mut self, op: Op, args: &[Value]) -> Value {
        assert!(op.effects().kind != Kind::Effect, "{op} is a change, which needs a commit");
        self.emit(op, args)
    }

    /// A helper that changes nothing.
    pub fn ask(&mut self, call: Call) -> Value {
        let (helper, args) = call.into_parts();
        self.compute(Op::Call(helper), &args)
    }

    pub fn with_constant(&mut self, op: IntOp, left: Value, right: impl Into<i64>) -> Value {
        let right = self.int(right);
        self.emit(Op::Int(op), &[left, right])
    }

    pub fn load(&mut self, width: Width, base: Value, offset: i32, heap: Heap) -> Value {
        self.emit(Op::Load(Access { width, offset, heap }), &[base])
    }

    /// A word of the innermost existing frame's header that stays as it is.
    pub fn frame_field(&mut self, offset: i32) -> Value {
        let frame = self.frame_pointer();
        self.load(Width::Word, frame, offset, Heap::FRAME)
    }

    pub fn compared(&mut self, relation: Relation, left: Value, right: impl Into<i64>) -> Check {
        check(relation, left, self.int(right))
    }

    pub fn is_zero(&mut self, value: Value) -> Check {
        self.compared(Relation::Equal, value, 0)
    }

    pub fn points_to(&mut self, value: Value, symbol: Symbol) -> Check {
        check(Relation::Equal, value, self.address(symbol))
    }

    pub fn always(&mut self, holds: bool) -> Check {
        let flag = self.int(holds);
        !self.is_zero(flag)
    }

    pub fn decided(&self, check: Check) -> Option<bool> {
        self.graph.decide(check.cond, check.left, check.right)
    }

    /// 1 or 0.
    pub fn flag(&mut self, check: Check) -> Value {
        self.emit(Op::Test(check.cond.into()), &[check.left, check.right])
    }

    pub fn is_set(&mut self, flag: Value) -> Check {
        match (self.graph.op(flag), &self.graph.insts[flag].args[..]) {
            (Op::Test(test), &[left, right]) => Check { cond: test.cond, left, right },
            _ => !self.is_zero(flag),
        }
    }

    pub fn select(&mut self, check: Check, if_it_holds: Value, otherwise: Value) -> Value {
        self.emit(Op::Select(check.cond), &[check.left, check.right, if_it_holds, otherwise])
    }

    /// Starts the first alternative: `choice`, any number of `only_if`, `otherwise`, then `end_choice`.
    pub fn choice(&mut self, fallback_is_cold: bool) -> Choice {
        let (end, fallback) = (self.new_block(false), self.new_block(fallback_is_cold));
        Choice { end, result: self.graph.add_param(end, Bank::Int), fallback, fallback_is_cold }
    }

    pub fn only_if(&mut self, choice: &Choice, check: Check) {
        let failed = self.branch(check, choice.fallback_is_cold);
        self.graph.blocks[failed].rank = u32::MAX;
        self.graph.terminate(failed, Op::Jump, &[], &[choice.fallback]);
    }

    /// Ends the first alternative with its value, and starts the fallback.
    pub fn otherwise(&mut self, choice: &Choice, value: Value) {
        self.graph.terminate(self.block, Op::Jump, &[value], &[choice.end]);
        self.switch_to(choice.fallback);
    }

    /// A further alternative, for where the check holds. The current one goes on where it does not.
    pub fn give_if(&mut self, choice: &Choice, check: Check, value: Value) {
        let rest = self.branch(check, false);
        self.graph.terminate(self.block, Op::Jump, &[value], &[choice.end]);
        self.switch_to(rest);
    }

    pub fn end_choice(&mut self, choice: Choice, value: Value) -> Value {
        self.graph.terminate(self.block, Op::Jump, &[value], &[choice.end]);
        self.switch_to(choice.end);
        choice.result
    }

    pub(super) fn emit(&mut self, op: Op, args: &[Value]) -> Value {
        assert!(!op.runs_php(), "{op} can run PHP code, so it must go through a `Door`");
        if op.effects().writes.overlaps(Heap::OBSERVABLE) {
            (self.has_changed, self.has_stored) = (true, true);
        }
        self.graph.fold(op, args).unwrap_or_else(|| self.graph.append(self.block, op, args))
    }

    pub(super) fn store(&mut self, width: Width, base: Value, offset: i32, heap: Heap, value: Value) {
        assert!(heap != Heap::NONE, "a store says what it writes");
        self.emit(Op::Store(Access { width, offset, heap }), &[base, value]);
    }

    pub(super) fn save_opline(&mut self, opline: Symbol) {
        let (frame, opline) = (self.frame_pointer(), self.address(opline));
        self.store(Width::Word, frame, layout::frame::OPLINE, Heap::WHEREABOUTS, opline);
    }

    pub(super) fn count(&mut self, counter: Symbol) {
        let address = self.address(counter);
        let count = self.load(Width::Word, address, 0, Heap::VOLATILE);
        let count = self.with_constant(IntOp::Add, count, 1);
        self.store(Width::Word, address, 0, Heap::VOLATILE, count);
    }

    pub(super) fn is_cold(&self) -> bool {
        self.graph.blocks[self.block].cold
    }

    fn new_block(&mut self, is_colder: bool) -> Block {
        self.graph.new_block(self.is_cold() || is_colder)
    }

    /// Blocks are laid out in the order in which they were last switched to.
    pub(super) fn switch_to(&mut self, block: Block) {
        self.block = block;
        self.rank += 1;
        self.graph.blocks[block].rank = self.rank;
    }

    /// Goes on where the check holds, and returns the block where it does not.
    pub(super) fn branch(&mut self, check: Check, other_is_cold: bool) -> Block {
        let (taken, other) = (self.new_block(false), self.new_block(other_is_cold));
        self.graph.terminate(self.block, Op::Branch(check.cond.into()), &[check.left, check.right], &[taken, other]);
        self.switch_to(taken);
        other
    }
}
