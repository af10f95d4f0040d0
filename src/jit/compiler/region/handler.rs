//! The slow path of every opline: the engine's own handler, with the VM's state in place.

use super::Builder;
use super::flow::modified_variables;
use super::state::{Call, Key, Part, Temp};
use super::value::Local;
use crate::ffi::{Operand, engine, sys};
use crate::jit::ir::{Op, Relation};
use crate::jit::types::Types;
use crate::jit::{jit, runtime::entry};
use crate::optimizer::opcodes::{self, Traits};
use smallvec::{SmallVec, smallvec};

impl Builder<'_> {
    pub fn call_handler(&mut self) {
        let (op, info, index) = (self.op(), self.unit().info(), self.unit().index);
        let is_hooked = entry::is_hooked(self.unit().function, index);
        let makes_call = info.has(Traits::ENDS_CALL) && op.opcode() != sys::ZEND_CALLABLE_CONVERT;
        if makes_call && !is_hooked && !engine::calls_are_watched() {
            self.call_unknown();
            return self.goto(index + 1);
        }
        if let Some(counter) = jit().counts.as_ref().and_then(|counts| counts.slow_path(self.unit().function, index)) {
            self.count(counter);
        }
        self.sync();
        if !self.is_cold() {
            self.forget_registers();
        }
        let args = [self.address(entry::engine_handler(op).1), self.address(op.address())];
        let successors = self.handler_successors();
        let next = match successors[..] {
            [only] if only > index => self.emit(Op::Step(only - index), &args),
            _ => self.emit(Op::Handler, &args),
        };
        self.note_handler_effects();
        if is_hooked {
            self.distrust_handler();
        }
        if let [only] = successors[..]
            && only > index
        {
            return self.goto(only);
        }
        for successor in successors {
            let address = self.unit().function.op(successor).address();
            let is_next = self.compared(Relation::Equal, next, address as i64);
            let others = self.fork(is_next, false);
            self.note_edge_effects(successor);
            self.goto(successor);
            self.resume(others);
        }
        let returns = matches!(op.opcode(), sys::ZEND_RETURN | sys::ZEND_RETURN_BY_REF | sys::ZEND_GENERATOR_CREATE)
            && self.state.depth() == 0;
        self.graph.terminate(self.block, if returns { Op::Returned } else { Op::Dispatch }, &[next], &[]);
        self.suspend();
    }

    /// The oplines that the handler runs: a few go on with the next if it is of their kind.
    fn handled_oplines(&self) -> std::ops::Range<u32> {
        let (function, index, opcode) = (self.unit().function, self.unit().index, self.op().opcode());
        let repeats = matches!(opcode, sys::ZEND_RECV_INIT | sys::ZEND_BIND_GLOBAL);
        index..(index + 1..).find(|&next| !repeats || function.op(next).opcode() != opcode).unwrap_or(index + 1)
    }

    /// Where native code goes on. Any other opline that the handler gives is left to the interpreter.
    fn handler_successors(&self) -> SmallVec<[u32; 2]> {
        let (unit, op) = (self.unit(), self.op());
        let (function, index) = (unit.function, unit.index);
        let mut successors = match op.opcode() {
            sys::ZEND_YIELD | sys::ZEND_YIELD_FROM | sys::ZEND_GENERATOR_CREATE => return SmallVec::new(),
            sys::ZEND_FAST_CALL => return opcodes::jump_targets(function, index),
            // It skips the call if there is no constructor.
            sys::ZEND_NEW if function.op(index + 1).opcode() == sys::ZEND_DO_FCALL => {
                return smallvec![index + 1, index + 2];
            }
            _ if op.branches_for_next() => {
                opcodes::jump_targets(function, index + 1).into_iter().chain([index + 2]).collect()
            }
            _ => opcodes::jump_targets(function, index),
        };
        if unit.info().falls_through() && !op.branches_for_next() {
            successors.push(unit.next_index().max(self.handled_oplines().end));
        }
        successors.sort_unstable();
        successors.dedup();
        successors
    }

    fn note_handler_effects(&mut self) {
        let (op, info, function) = (self.op(), self.unit().info(), self.unit().function);
        for (variable, access) in self.handled_oplines().flat_map(|index| modified_variables(function, index)) {
            let local = self.state.frame_mut().get_mut(Key::Variable(variable));
            let kept = local.ty().set & Types::REFERENCE
                | if access.may_make_reference() { Types::REFERENCE } else { Types::empty() };
            let binds = matches!(op.opcode(), sys::ZEND_BIND_GLOBAL | sys::ZEND_SEND_REF);
            *local = Local::InFrame(if binds { Types::REFERENCE } else { Types::ANY | Types::UNDEF | kept }.into());
        }
        self.forget_exposed_variables();

        let data = if info.has_op_data() { function.op(self.unit().index + 1).op1() } else { Operand::Unused(0) };
        let kept = if info.keeps_op1() || op.opcode() == sys::ZEND_ROPE_ADD { Operand::Unused(0) } else { op.op1() };
        let used_up: SmallVec<[_; 3]> = [kept, op.op2(), data].into_iter().filter_map(Operand::slot).collect();
        self.state.frame_mut().temps.retain(|it| !used_up.contains(&it.0.0));
        self.note_handler_result();
        self.note_handler_calls();
    }

    /// Another extension's handler has the frame, so it may have changed any variable, and given any result.
    fn distrust_handler(&mut self) {
        self.state.frame_mut().variables.fill(Local::InFrame(Types::VARIABLE.into()));
        if !self.op().branches_for_next() && self.unit().info().result_types != 0 {
            self.forget_temp(self.op().result(), Part::Zval, None);
        }
    }

    fn forget_temp(&mut self, operand: Operand, part: Part, types: Option<Types>) {
        if let Operand::Tmp(slot) | Operand::Var(slot) = operand {
            let temp = Temp(slot, part);
            self.state
                .set(self.here(Key::Temp(temp)), types.map_or(temp.unknown(), |types| Local::InFrame(types.into())));
        }
    }

    fn note_handler_result(&mut self) {
        let (op, info) = (self.op(), self.unit().info());
        match op.opcode() {
            sys::ZEND_ROPE_INIT => return self.forget_temp(op.result(), Part::Rope(0), None),
            sys::ZEND_ROPE_ADD => return self.forget_temp(op.result(), Part::Rope(op.extended_value()), None),
            sys::ZEND_FE_RESET_R | sys::ZEND_FE_RESET_RW => self.forget_temp(op.result(), Part::Position, None),
            sys::ZEND_FE_FETCH_R | sys::ZEND_FE_FETCH_RW => {
                self.forget_temp(op.op1(), Part::Position, None);
                self.forget_temp(op.op2(), Part::Zval, None);
                if op.opcode() == sys::ZEND_FE_FETCH_RW {
                    self.forget_temp(op.op1(), Part::Zval, None);
                }
            }
            sys::ZEND_VERIFY_RETURN_TYPE | sys::ZEND_SEPARATE => self.forget_temp(op.op1(), Part::Zval, None),
            _ => {}
        }
        let types =
            Some(Types::of_mask(info.result_types)).filter(|types| !types.is_empty() && !info.has(Traits::INDIRECT));
        if !op.branches_for_next() {
            self.forget_temp(op.result(), Part::Zval, types);
        }
    }

    fn note_handler_calls(&mut self) {
        use sys::*;
        let (op, info) = (self.op(), self.unit().info());
        let calls = &mut self.state.frame_mut().calls;
        let sends_one = matches!(
            op.opcode(),
            ZEND_SEND_VAL
                | ZEND_SEND_VAL_EX
                | ZEND_SEND_VAR
                | ZEND_SEND_VAR_EX
                | ZEND_SEND_REF
                | ZEND_SEND_VAR_NO_REF
                | ZEND_SEND_VAR_NO_REF_EX
                | ZEND_SEND_FUNC_ARG
        ) && matches!(op.op2(), Operand::Unused(_));
        match calls.last_mut() {
            _ if info.has(Traits::OPENS_CALL) => calls.push(Call::opaque()),
            _ if info.has(Traits::ENDS_CALL) => drop(calls.pop()),
            Some(call) if sends_one && call.kind != super::state::CallKind::Opaque => {
                let by_value = call.kind.known().is_some_and(|callee| !callee.takes_reference(op.op2_number() - 1));
                call.args
                    .push(Local::InFrame(if by_value { Types::ANY } else { Types::ANY | Types::REFERENCE }.into()));
            }
            Some(call) if info.has(Traits::IN_CALL) && !op.result().is_used() || op.opcode() == ZEND_CHECK_FUNC_ARG => {
                *call = Call::opaque()
            }
            _ => {}
        }
    }

    fn note_edge_effects(&mut self, successor: u32) {
        if self.op().opcode() == sys::ZEND_NEW && successor == self.unit().index + 2 {
            self.state.frame_mut().calls.pop();
        }
    }
}
