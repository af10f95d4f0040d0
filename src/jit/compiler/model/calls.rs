//! Pending calls: beginning them, sending their arguments, and making them.

use super::context::Activation;
use super::door::Door;
use super::frames;
use super::state::{CallKind, Frame, PendingCall, Temp};
use super::value::{Local, Place, Type, Val};
use super::values::Values;
use crate::ffi::{layout, sys};
use crate::jit::ir::{Args, Callee, Heap, IntOp, Op, Value, Width};
use crate::jit::types::Types;
use std::rc::Rc;

pub fn begin(values: &mut Values, kind: CallKind, callee: Val, this: Val, arg_count: u32) {
    let (callee, this) = (Local::Dirty(callee), Local::Dirty(values.refreshed(this)));
    values.state.frame_mut().calls.push(PendingCall { kind, callee, this, arg_count, args: Vec::new(), exists: false });
}

/// Sends the argument that the current opline numbers.
pub fn send(values: &mut Values, argument: Val) {
    let exists = values.innermost_call().exists;
    let argument = values.refreshed(argument);
    if exists {
        values.materialize(argument);
        let (argument, base) = (values.own(argument), values.pending_frame());
        let place = Place { base, offset: values.op().result_number() as i32, heap: Heap::NEW };
        values.store_zval(place, argument, Types::SLOT);
    }
    if let Some(call) = values.state.frame_mut().calls.last_mut().filter(|call| call.kind != CallKind::Opaque) {
        call.args.push(if exists { Local::InFrame(argument.ty) } else { Local::Dirty(argument) });
    }
}

/// Those that it skips are undefined, and the call's flags say so, as the engine has it for a named argument.
pub fn send_at(values: &mut Values, position: u32, argument: Val) {
    let (argument, skipped) = (values.refreshed(argument), values.bare(Types::UNDEF));
    let call = values.state.frame_mut().calls.last_mut().filter(|call| !call.exists).expect("a call is in registers");
    if let (CallKind::Direct { info, .. }, true) = (&mut call.kind, position > call.arg_count) {
        *info |= sys::ZEND_CALL_MAY_HAVE_UNDEF;
    }
    call.arg_count = call.arg_count.max(position + 1);
    call.args.resize(call.arg_count as usize, Local::Dirty(skipped));
    call.args[position as usize] = Local::Dirty(argument);
}

/// Sets or clears the flag of the pending call that tells the fetches of its next argument what to do.
pub fn set_argument_mode(values: &mut Values, by_reference: bool) {
    let flag = if by_reference { sys::ZEND_CALL_SEND_ARG_BY_REF } else { 0 };
    match values.state.frame_mut().calls.last_mut() {
        Some(PendingCall { kind: CallKind::Direct { info, .. }, exists, .. }) => {
            let old = std::mem::replace(info, *info & !sys::ZEND_CALL_SEND_ARG_BY_REF | flag);
            if old == *info || !*exists {
                return;
            }
        }
        Some(PendingCall { kind: CallKind::Closure { .. }, .. }) => {
            return assert!(!by_reference, "the state has no flags for a closure's call");
        }
        _ => {}
    }
    let call = values.pending_frame();
    let info = values.load(Width::Bits32, call, layout::frame::INFO, Heap::VOLATILE);
    let info = values.with_constant(IntOp::And, info, !sys::ZEND_CALL_SEND_ARG_BY_REF);
    let info = values.with_constant(IntOp::Or, info, flag);
    values.store(Width::Bits32, call, layout::frame::INFO, Heap::VOLATILE, info);
}

/// Makes the innermost pending call, of a builtin.
pub fn call_builtin(values: &mut Values, substitute: Option<Value>, result: Type) {
    let (door, frame) = Door::for_call(values);
    let destination = values.result_address(values.state.depth());
    let args: Args = [frame, destination].into_iter().chain(substitute).collect();
    door.emit(values, Op::CallBuiltin, &args);
    after_call(values, door, result);
}

/// Makes the innermost pending call. `target` is the second argument that this kind of callee needs.
pub fn call_php(values: &mut Values, callee: Callee, target: Option<Value>, result: Type) {
    let (door, frame) = Door::for_call(values);
    let (caller, destination) = (values.frame_pointer(), values.result_address(values.state.depth()));
    values.store(Width::Word, frame, layout::frame::RETURN_VALUE, Heap::NEW, destination);
    values.store(Width::Word, frame, layout::frame::PREVIOUS, Heap::NEW, caller);
    let args: Args = [frame].into_iter().chain(target).collect();
    door.emit(values, Op::CallPhp(callee), &args);
    after_call(values, door, result);
}

fn after_call(values: &mut Values, door: Door, result: Type) {
    frames::forget_registers(values);
    door.close(values);
    if let Some(home) = values.home_of(values.op().result()) {
        values.state.set(home, Local::InFrame(result));
    }
}

/// Makes the innermost pending call, whose arguments are all sent, a frame that does not exist.
pub fn enter_inlined(values: &mut Values, callee: &Activation) {
    frames::lower_stack(values, values.state.stack().count() - 1);
    let mut header = values.state.frame_mut().calls.pop().expect("an inlined call has been begun");
    let (mut variables, function) = (std::mem::take(&mut header.args), callee.function);
    let extra = variables.split_off(variables.len().min(function.callable().parameter_count() as usize));
    if let (CallKind::Direct { info, .. }, false) = (&mut header.kind, extra.is_empty()) {
        *info |= sys::ZEND_CALL_FREE_EXTRA_ARGS;
    }
    variables.resize(function.variable_count() as usize, Local::Dirty(values.bare(Types::UNDEF)));
    let temps = (0..).map(|index| Temp::zval(function.extra_argument(index))).zip(extra).collect();
    values.state.frames.push(Rc::new(Frame { temps, ..Frame::new(header, variables) }));
}
