//! Leaving a fast path: for the interpreter by a snapshot, or for the opline's handler and back.
//!
//! An opline makes all its checks before it changes anything that PHP code could see.

use super::Builder;
use super::emit::Check;
use super::fresh::object_size;
use super::state::{Call, CallKind, Frame, Part, Shape};
use super::value::{Local, Repr, Val};
use crate::ffi::{Operand, Slot, layout, sys};
use crate::jit::ir::{Action, Departure, Form, Helper, Op, Reason, Snapshot, SnapshotId, Step, Value};
use crate::jit::jit;
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;

/// How many unexplained exits make an opline keep its slow path in native code.
const FAILURES_TOLERATED: u32 = 8;

impl Builder<'_> {
    /// Whether the current opline may still bet on rare things not happening.
    pub fn may_exit(&self) -> bool {
        !self.plan.is_last
            && u32::from(self.site().failures()) < FAILURES_TOLERATED.min(jit().config.hot_side_exit.max(1))
    }

    /// Whether it has a profile to go by.
    pub fn speculates(&self) -> bool {
        self.plan.speculates && self.site().count() != 0
    }

    /// Leaving such a slow path to an exit, until that is taken often, keeps what the fast paths prove of types.
    fn slow_path_is_rare(&self) -> bool {
        let (op, info) = (self.op(), self.unit().info());
        let is_compound =
            matches!(op.opcode(), sys::ZEND_ASSIGN_OP | sys::ZEND_ASSIGN_DIM_OP | sys::ZEND_ASSIGN_OBJ_OP);
        info.has(Traits::COVERED) && !(is_compound && op.extended_value() == sys::ZEND_CONCAT)
    }

    /// For a check that takes a profile to promise, at most oplines.
    pub fn require(&mut self, check: Check, reason: Reason) {
        let is_promised = self.speculates() || reason != Reason::Unresolved && self.slow_path_is_rare();
        if is_promised && !self.unit().needs_slow_path { self.expect(check, reason) } else { self.or_slow_path(check) }
    }

    /// For a check that hardly ever fails, in any program.
    pub fn expect(&mut self, check: Check, reason: Reason) {
        if !self.may_exit() {
            self.or_slow_path(check);
        } else if self.decided(check) != Some(true) {
            self.exiting(Op::Guard(check.cond.into()), &[check.left, check.right], reason, self.unit().index);
        }
    }

    pub fn or_slow_path(&mut self, check: Check) {
        if self.decided(check) != Some(true) {
            let slow = self.fork(check, true);
            self.unit_mut().slow_paths.push(slow);
        }
    }

    pub fn take_slow_path(&mut self) {
        if let Some(path) = self.suspend() {
            self.unit_mut().slow_paths.push(path);
        }
    }

    pub fn exiting(&mut self, op: Op, args: &[Value], reason: Reason, resume: u32) -> Value {
        let snapshot = self.snapshot(self.unit().index, reason, resume);
        // A guard on an attempt that has already had its effect may be taken only where the attempt has failed.
        let follows_attempt = args.first().is_some_and(|&arg| self.graph.op(arg) == Op::Call(Helper::NewObject));
        if matches!(op, Op::Guard(_) | Op::Checked(_)) && reason != Reason::Full && !follows_attempt {
            self.fail_at_random(snapshot);
        }
        let value = self.graph.append(self.block, op, args);
        self.graph.insts[value].snapshot = Some(snapshot);
        value
    }

    /// Ends the path with the interpreter about to run that opline.
    pub fn exit_to(&mut self, opline: u32, reason: Reason) {
        let snapshot = self.snapshot(opline, reason, opline);
        let exit = self.graph.terminate(self.block, Op::Exit, &[], &[]);
        self.graph.insts[exit].snapshot = Some(snapshot);
        self.suspend();
    }

    pub fn poll_interrupt(&mut self, resume: u32) {
        self.exiting(Op::Poll, &[], Reason::Interrupt, resume);
    }

    fn snapshot(&mut self, opline: u32, reason: Reason, resume: u32) -> SnapshotId {
        let unit = self.unit();
        let departure = Departure {
            opline: unit.function.op(opline).address(),
            resume: resume as i32 - opline as i32,
            profile: unit.record.sites()[opline as usize].digest(),
            reason,
            depth: self.state.depth() as u8,
        };
        let state = std::mem::take(&mut self.state);
        let mut writer = Writer { zero: self.int(0), builder: self, state: &state, steps: Vec::new() };
        writer.write();
        let snapshot = Snapshot { departure, steps: writer.steps };
        self.state = state;
        match self.graph.snapshots.last() {
            Some((id, last)) if *last == snapshot => id,
            _ => self.graph.snapshots.push(snapshot),
        }
    }
}

struct Writer<'a, 'b> {
    builder: &'a mut Builder<'b>,
    state: &'a super::state::State,
    steps: Vec<Step<Value>>,
    zero: Value,
}

impl Writer<'_, '_> {
    fn plain(&mut self, action: Action, number: u32, sources: [Value; 2]) {
        self.steps.push(Step { action, form: Form::Tagged, borrowed: false, number, sources });
    }

    /// With `counts`, the interpreter expects a count of the value.
    fn value(&mut self, action: Action, number: u32, val: Val, counts: bool) {
        let (form, sources) = match val.repr {
            Repr::Bool(flag) => (Form::Bool, [flag, self.zero]),
            Repr::Fresh(id) => {
                (Form::Fresh, [self.builder.int(self.state.fresh_index(id).expect("it is alive") as u32), self.zero])
            }
            Repr::Plain { payload, tag } => match val.set().code() {
                Some(code) if self.builder.graph.constant(tag).is_none() => {
                    (Form::Headed, [payload, self.builder.int(code)])
                }
                _ => (Form::Tagged, [payload, tag]),
            },
        };
        self.steps.push(Step {
            action,
            form,
            borrowed: counts && !val.is_owned() && val.may_be_counted(),
            number,
            sources,
        });
    }

    fn dirty(&mut self, action: Action, number: u32, local: Local) {
        if let Some(val) = local.dirty() {
            self.value(action, number, val, true);
        }
    }

    fn write(&mut self) {
        let state = self.state;
        self.fresh_values();
        for (depth, frame) in state.frames.iter().enumerate().skip(state.real_depth()) {
            if !frame.header.exists {
                self.call(&frame.header);
                let caller = self.builder.units[depth - 1].op();
                let result = if let Operand::Unused(_) = caller.result() { 0 } else { caller.result_number() };
                let opline = self.builder.address(caller.address());
                self.plain(Action::Enter, result, [opline, self.zero]);
            }
            self.slots(frame);
            frame.calls.iter().filter(|call| !call.exists).for_each(|call| self.call(call));
        }
        state.garbage.iter().for_each(|&(val, _)| self.value(Action::Release, 0, val, false));
    }

    fn fresh_values(&mut self) {
        for fresh in &self.state.fresh {
            match &fresh.shape {
                Shape::Object(class) => {
                    let sources =
                        [self.builder.address(class.address()), self.builder.int(object_size(fresh.fields.len()))];
                    self.plain(Action::Object, fresh.owners, sources);
                    fresh
                        .fields
                        .iter()
                        .enumerate()
                        .for_each(|(index, &field)| self.dirty(Action::Property, object_size(index) as u32, field));
                }
                Shape::Array { keys, capacity } => {
                    let capacity = self.builder.int(*capacity);
                    self.plain(Action::Array, fresh.owners, [capacity, self.zero]);
                    for (index, &field) in fresh.fields.iter().enumerate() {
                        keys.get(index).into_iter().for_each(|&key| self.plain(Action::Key, 0, [key, self.zero]));
                        self.dirty(Action::Element, 0, field);
                    }
                }
            }
        }
        if !self.state.fresh.is_empty() {
            self.plain(Action::Frame, 0, [self.zero; 2]);
        }
    }

    fn slots(&mut self, frame: &Frame) {
        // A frame that is built here starts with its variables undefined.
        for (index, &local) in
            (0..).zip(&frame.variables).filter(|(_, local)| frame.header.exists || local.ty().set != Types::UNDEF)
        {
            self.dirty(Action::Zval, Slot(index).frame_offset(), local);
        }
        for &(temp, local) in &frame.temps {
            let action = match temp.1 {
                Part::Zval => Action::Zval,
                Part::Position => Action::Half,
                Part::Rope(_) => Action::Pointer,
            };
            self.dirty(action, temp.offset() as u32, local);
        }
    }

    fn call(&mut self, call: &Call) {
        let [callee, this] =
            [call.callee, call.this].map(|local| local.val().expect("a call that does not exist has its values"));
        if let CallKind::Direct { info, .. } = call.kind {
            let sources = [self.builder.payload(callee), self.builder.int(info)];
            self.plain(Action::Call, call.arg_count, sources);
            self.value(Action::Pointer, layout::frame::THIS as u32, this, info & sys::ZEND_CALL_RELEASE_THIS != 0);
        } else {
            self.value(Action::ClosureCall, call.arg_count, callee, true);
        }
        for (index, &arg) in (0..).zip(&call.args) {
            self.dirty(Action::Zval, Slot(index).frame_offset(), arg);
        }
    }
}
