//! Appending IR to the current block, and control flow that leaves the interpreter's state alone.

use super::Builder;
use crate::ffi::{engine, layout};
use crate::jit::ir::{Access, Bank, Block, Cond, Heap, Helper, IntOp, Op, Relation, Value, Width};
use std::sync::atomic::AtomicU64;

/// A condition with its arguments.
#[derive(Clone, Copy)]
pub struct Check {
    pub cond: Cond,
    pub left: Value,
    pub right: Value,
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

/// The end of alternatives that each give one word. None of them may change the state.
pub struct Join {
    block: Block,
    result: Value,
    is_cold: bool,
}

impl Builder<'_> {
    pub fn emit(&mut self, op: Op, args: &[Value]) -> Value {
        self.graph.fold(op, args).unwrap_or_else(|| self.graph.append(self.block, op, args))
    }

    pub fn int(&mut self, value: impl Into<i64>) -> Value {
        self.graph.int(value.into())
    }

    pub fn address(&mut self, address: usize) -> Value {
        self.graph.int(address as i64)
    }

    pub fn frame_pointer(&mut self) -> Value {
        self.graph.blockless(Op::Frame)
    }

    pub fn globals(&mut self) -> Value {
        self.address(engine::global_address(0))
    }

    pub fn compute(&mut self, op: IntOp, left: Value, right: impl Into<i64>) -> Value {
        let right = self.int(right);
        self.emit(Op::Int(op), &[left, right])
    }

    pub fn load(&mut self, width: Width, base: Value, offset: i32, heap: Heap) -> Value {
        self.emit(Op::Load(Access { width, offset, heap }), &[base])
    }

    pub fn store(&mut self, width: Width, base: Value, offset: i32, heap: Heap, value: Value) {
        self.emit(Op::Store(Access { width, offset, heap }), &[base, value]);
    }

    /// A word of the innermost existing frame's header that stays as it is.
    pub fn frame_field(&mut self, offset: i32) -> Value {
        let frame = self.frame_pointer();
        self.load(Width::Word, frame, offset, Heap::FRAME)
    }

    pub fn save_opline_at(&mut self, opline: usize) {
        let (frame, opline) = (self.frame_pointer(), self.address(opline));
        self.store(Width::Word, frame, layout::frame::OPLINE, Heap::NONE, opline);
    }

    pub fn save_opline(&mut self) {
        self.save_opline_at(self.op().address());
    }

    /// Calls a helper that may run out of memory, so that the error names the right line.
    pub fn allocating(&mut self, helper: Helper, args: &[Value]) -> Value {
        let opline = self.op().address_for_fatal_errors();
        self.allocating_at(opline, self.file_address(), |builder| builder.emit(Op::Call(helper), args))
    }

    pub fn file_address(&self) -> usize {
        self.unit().function.filename().as_ptr().addr()
    }

    /// See `runtime::errors`.
    pub fn allocating_at<T>(&mut self, opline: usize, file: usize, allocate: impl FnOnce(&mut Self) -> T) -> T {
        let frame_file = self.units[self.state.real_depth()].function.filename().as_ptr().addr();
        let name_file = |builder: &mut Self, name| {
            if file != frame_file && engine::delays_out_of_memory() {
                let (globals, name) = (builder.globals(), builder.address(name));
                builder.store(Width::Word, globals, layout::globals::FILE, Heap::NONE, name);
            }
        };
        self.save_opline_at(opline);
        name_file(self, file);
        let result = allocate(self);
        name_file(self, 0);
        result
    }

    pub fn count(&mut self, counter: &'static AtomicU64) {
        let address = self.address(counter.as_ptr().addr());
        let count = self.load(Width::Word, address, 0, Heap::VOLATILE);
        let count = self.compute(IntOp::Add, count, 1);
        self.store(Width::Word, address, 0, Heap::VOLATILE, count);
    }

    pub fn compared(&mut self, relation: Relation, left: Value, right: impl Into<i64>) -> Check {
        check(relation, left, self.int(right))
    }

    pub fn is_zero(&mut self, value: Value) -> Check {
        self.compared(Relation::Equal, value, 0)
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

    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
        self.rank += 1;
        self.graph.blocks[block].rank = self.rank;
    }

    pub fn is_cold(&self) -> bool {
        self.graph.blocks[self.block].cold
    }

    /// Goes on where the check holds, and returns the block where it does not.
    pub fn branch(&mut self, check: Check, other_is_cold: bool) -> Block {
        let (taken, other) =
            (self.graph.new_block(self.is_cold()), self.graph.new_block(self.is_cold() || other_is_cold));
        self.graph.terminate(self.block, Op::Branch(check.cond.into()), &[check.left, check.right], &[taken, other]);
        self.switch_to(taken);
        other
    }

    pub fn new_join(&mut self) -> Join {
        let block = self.graph.new_block(self.is_cold());
        Join { block, result: self.graph.add_param(block, Bank::Int), is_cold: self.is_cold() }
    }

    pub fn give(&mut self, join: &Join, value: Value) {
        self.graph.terminate(self.block, Op::Jump, &[value], &[join.block]);
    }

    pub fn joined(&mut self, join: Join) -> Value {
        self.graph.blocks[join.block].cold = join.is_cold;
        self.switch_to(join.block);
        join.result
    }

    /// `usual` where all the checks hold, each made only if those before did; otherwise `fallback`.
    pub fn choose(
        &mut self,
        checks: &[&dyn Fn(&mut Self) -> Check],
        usual: impl FnOnce(&mut Self) -> Value,
        fallback_is_cold: bool,
        fallback: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (join, otherwise) = (self.new_join(), self.graph.new_block(self.is_cold() || fallback_is_cold));
        for check in checks {
            let check = check(self);
            let failed = self.branch(check, fallback_is_cold);
            self.graph.blocks[failed].rank = u32::MAX;
            self.graph.terminate(failed, Op::Jump, &[], &[otherwise]);
        }
        let value = usual(self);
        self.give(&join, value);
        self.switch_to(otherwise);
        let value = fallback(self);
        self.give(&join, value);
        self.joined(join)
    }
}
