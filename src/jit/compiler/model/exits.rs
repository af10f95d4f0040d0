//! Leaving for the interpreter: guards, polls and the snapshots that they take with them.

use super::code::{Check, check};
use super::state::{CallKind, Frame, Part, Path, PendingCall, Shape, State, object_size};
use super::value::{Local, Repr, Val};
use super::values::Values;
use crate::ffi::{Slot, layout};
use crate::jit::ir::{
    Action, Departure, Form, Heap, IntOp, Op, Reason, Relation, Snapshot, SnapshotId, Step, Symbol, ThreadPart, Value,
    Width,
};
use crate::jit::types::Types;

/// Call before the current opline is given up, to be run again from its start.
pub fn assert_unchanged(values: &Values) {
    assert!(!values.has_changed, "{} checks after it has committed", values.info().name());
}

/// An instruction that leaves where it fails, for the interpreter to run the current opline.
pub fn guarding(values: &mut Values, op: Op, args: &[Value], reason: Reason) -> Value {
    assert_unchanged(values);
    let snapshot = snapshot(values, values.index(), reason, values.index());
    fail_at_random(values, snapshot);
    append(values, op, args, snapshot)
}

pub fn guard(values: &mut Values, check: Check, reason: Reason) {
    if values.state.attempt.is_some() {
        return Path::fork(values, check, true).abandon(values);
    }
    guarding(values, Op::Guard(check.cond.into()), &[check.left, check.right], reason);
}

/// An instruction that may leave once the current opline is done, for the interpreter to go on at `resume`.
pub fn leaving(values: &mut Values, op: Op, args: &[Value], reason: Reason, resume: u32) {
    let snapshot = snapshot(values, values.index(), reason, resume);
    append(values, op, args, snapshot);
}

/// Ends the path with the interpreter about to run that opline.
pub fn exit_to(values: &mut Values, opline: u32, reason: Reason) {
    let snapshot = snapshot(values, opline, reason, opline);
    append(values, Op::Exit, &[], snapshot);
}

fn append(values: &mut Values, op: Op, args: &[Value], snapshot: SnapshotId) -> Value {
    let block = values.block;
    let value = values.graph.append(block, op, args);
    values.graph.insts[value].snapshot = Some(snapshot);
    value
}

/// `tusk.jit_fail_guards` leaves at guards that hold, so that tests reach every snapshot.
fn fail_at_random(values: &mut Values, snapshot: SnapshotId) {
    /// Of a linear congruential generator.
    const MULTIPLIER: i64 = 6_364_136_223_846_793_005;
    let Some(limit) = u64::MAX.checked_div(values.options().fail_guards.into()) else { return };
    let dice = values.address(Symbol::Thread(ThreadPart::Dice));
    let old = values.load(Width::Word, dice, 0, Heap::VOLATILE);
    let scaled = values.with_constant(IntOp::Mul, old, MULTIPLIER);
    let new = values.with_constant(IntOp::Add, scaled, 1);
    values.store(Width::Word, dice, 0, Heap::VOLATILE, new);
    let passes = check(Relation::Below, values.int(limit as i64), new);
    append(values, Op::Guard(passes.cond.into()), &[passes.left, passes.right], snapshot);
}

fn snapshot(values: &mut Values, opline: u32, reason: Reason, resume: u32) -> SnapshotId {
    values.attempt_has_failed |= values.state.attempt.is_some();
    let departure = Departure {
        opline: values.function().op(opline).address(),
        resume: resume as i32 - opline as i32,
        profile: values.current().record.sites()[opline as usize].digest(),
        reason,
        depth: values.state.depth() as u8,
    };
    let state = std::mem::take(&mut values.state);
    let mut writer = Writer { zero: values.int(0), values, state: &state, steps: Vec::new() };
    writer.write();
    let snapshot = Snapshot { departure, steps: writer.steps };
    values.state = state;
    match values.graph.snapshots.last() {
        Some((id, last)) if *last == snapshot => id,
        _ => values.graph.snapshots.push(snapshot),
    }
}

/// Turns the state into the steps that would give it to the interpreter.
struct Writer<'a, 'b> {
    values: &'a mut Values<'b>,
    state: &'a State,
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
                (Form::Fresh, [self.values.int(self.state.fresh_index(id).expect("it is alive") as u32), self.zero])
            }
            Repr::Plain { payload, tag } => match val.set().code() {
                Some(code) if self.values.known(tag).is_none() => (Form::Headed, [payload, self.values.int(code)]),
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
                let caller = &self.values.activations[depth - 1];
                let (result, opline) = (caller.op().result().slot().map_or(0, Slot::frame_offset), caller.opline());
                let opline = self.values.address(opline.symbol());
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
                        [self.values.address(Symbol::Class(*class)), self.values.int(object_size(fresh.fields.len()))];
                    self.plain(Action::Object, fresh.owners, sources);
                    fresh
                        .fields
                        .iter()
                        .enumerate()
                        .for_each(|(index, &field)| self.dirty(Action::Property, object_size(index) as u32, field));
                }
                Shape::WithTable(class) => {
                    let sources = [self.values.address(Symbol::Class(*class)), self.values.int(object_size(0))];
                    self.plain(Action::Object, fresh.owners, sources);
                    self.dirty(Action::Pointer, layout::object::DYNAMIC_PROPERTIES as u32, fresh.fields[0]);
                }
                Shape::Closure(closure) => {
                    let function = self.values.address(Symbol::Function(closure.function));
                    let scope = self.values.class_address(closure.scope);
                    self.plain(Action::Closure, fresh.owners, [function, scope]);
                    for (&offset, &field) in closure.offsets.iter().zip(&fresh.fields) {
                        self.dirty(Action::Capture, offset as u32, field);
                    }
                    self.dirty(Action::Property, layout::closure::THIS as u32, fresh.fields[closure.this_index()]);
                    let called_scope = fresh.fields[closure.called_scope_index()];
                    self.dirty(Action::Pointer, layout::closure::CALLED_SCOPE as u32, called_scope);
                }
                Shape::Array { keys, capacity } => {
                    let capacity = self.values.int(*capacity);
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

    fn call(&mut self, call: &PendingCall) {
        let [callee, this] =
            [call.callee, call.this].map(|local| local.val().expect("a call that does not exist has its values"));
        if let CallKind::Direct { info, .. } = call.kind {
            let sources = [self.values.payload(callee), self.values.int(info)];
            self.plain(Action::Call, call.arg_count, sources);
            self.value(Action::Pointer, layout::frame::THIS as u32, this, call.kind.releases_this());
        } else {
            self.value(Action::ClosureCall, call.arg_count, callee, true);
        }
        for (index, &arg) in (0..).zip(&call.args) {
            self.dirty(Action::Zval, Slot(index).frame_offset(), arg);
        }
    }
}
