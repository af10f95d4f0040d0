//! The slow path of every opline: the engine's own handler, and what the state must allow for after it.

use super::calls;
use super::door::Door;
use super::frames;
use super::state::{CallKind, Key, Part, Path, PendingCall, Temp};
use super::value::Local;
use super::values::Values;
use crate::ffi::Operand;
use crate::ffi::sys::*;
use crate::jit::compiler::flow::modified_variables;
use crate::jit::ir::{Callee, Op, Symbol};
use crate::jit::types::Types;
use crate::optimizer::opcodes::{self, Traits};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// Ends the current path. Returns those that go on in native code, each with its next opline.
pub fn run(values: &mut Values) -> SmallVec<[(Path, u32); 2]> {
    let (op, function, index, environment) = (values.op(), values.function(), values.index(), values.environment());
    let is_hooked = environment.is_hooked(function, index);
    let makes_call = values.info().has(Traits::ENDS_CALL) && op.opcode() != ZEND_CALLABLE_CONVERT;
    if makes_call && !is_hooked && !environment.calls_are_watched() {
        calls::call_php(values, Callee::Any, None, (Types::ANY | Types::REFERENCE).into());
        return smallvec![(Path::suspend(values), index + 1)];
    }
    environment.slow_path_counter(function, index).into_iter().for_each(|counter| values.count(counter));
    let door = Door::for_handler(values);
    // In a cold block the call saves the registers.
    if !values.is_cold() {
        frames::forget_registers(values);
    }
    let args = [Symbol::Handler(function, index), Symbol::Opline(function, index)].map(|it| values.address(it));
    let successors = successors(values);
    let only = successors.first().copied().filter(|&first| successors.len() == 1 && first > index);
    let next = door.emit(values, only.map_or(Op::Handler, |only| Op::Step(only - index)), &args);
    note_variables(values, is_hooked);
    door.close(values);
    note_temporaries(values, is_hooked);
    note_calls(values);
    if let Some(only) = only {
        return smallvec![(Path::suspend(values), only)];
    }

    let mut paths = SmallVec::new();
    for successor in successors {
        let is_next = values.points_to(next, Symbol::Opline(function, successor));
        let others = Path::fork(values, is_next, false);
        if op.opcode() == ZEND_NEW && successor == index + 2 {
            values.state.frame_mut().calls.pop();
        }
        paths.push((Path::suspend(values), successor));
        others.resume(values);
    }
    let returns = matches!(op.opcode(), ZEND_RETURN | ZEND_RETURN_BY_REF | ZEND_GENERATOR_CREATE);
    let end = if returns && values.state.depth() == 0 { Op::Returned } else { Op::Dispatch };
    values.emit(end, &[next]);
    paths
}

/// The oplines that the handler runs: a few go on with the next if it is of their kind.
fn handled_oplines(values: &Values) -> Range<u32> {
    let (function, index, opcode) = (values.function(), values.index(), values.op().opcode());
    let repeats = matches!(opcode, ZEND_RECV_INIT | ZEND_BIND_GLOBAL);
    index..(index + 1..).find(|&next| !repeats || function.op(next).opcode() != opcode).unwrap_or(index + 1)
}

/// Where native code goes on. Any other opline that the handler gives is left to the interpreter.
fn successors(values: &Values) -> SmallVec<[u32; 2]> {
    let (op, function, index) = (values.op(), values.function(), values.index());
    let mut successors = match op.opcode() {
        _ if values.info().has(Traits::SUSPENDS) => return SmallVec::new(),
        ZEND_FAST_CALL => return opcodes::jump_targets(function, index),
        // It skips the call if there is no constructor.
        ZEND_NEW if function.op(index + 1).opcode() == ZEND_DO_FCALL => return smallvec![index + 1, index + 2],
        _ if op.branches_for_next() => {
            opcodes::jump_targets(function, index + 1).into_iter().chain([index + 2]).collect()
        }
        _ => opcodes::jump_targets(function, index),
    };
    if values.info().falls_through() && !op.branches_for_next() {
        successors.push(values.next_index().max(handled_oplines(values).end));
    }
    successors.sort_unstable();
    successors.dedup();
    successors
}

/// Another extension's handler has the frame, so it may change any variable.
fn note_variables(values: &mut Values, is_hooked: bool) {
    if is_hooked {
        return values.state.frame_mut().variables.fill(Local::InFrame(Types::VARIABLE.into()));
    }
    let (function, binds) = (values.function(), matches!(values.op().opcode(), ZEND_BIND_GLOBAL | ZEND_SEND_REF));
    for (variable, access) in handled_oplines(values).flat_map(|index| modified_variables(function, index)) {
        let local = values.state.frame_mut().get_mut(Key::Variable(variable));
        let may_be_reference = access.may_make_reference() || local.ty().set.contains(Types::REFERENCE);
        let types = if may_be_reference { Types::VARIABLE } else { Types::ANY | Types::UNDEF };
        *local = Local::InFrame(if binds { Types::REFERENCE } else { types }.into());
    }
}

fn note_temporaries(values: &mut Values, is_hooked: bool) {
    let (op, info) = (values.op(), values.info());
    let data = info.has_op_data().then(|| values.function().op(values.index() + 1).op1());
    let first = (!info.keeps_op1() && op.opcode() != ZEND_ROPE_ADD).then(|| op.op1());
    let second = (op.opcode() != ZEND_FAST_CALL).then(|| op.op2());
    let used_up: SmallVec<[_; 3]> = [first, second, data].into_iter().filter_map(|it| it?.slot()).collect();
    values.state.frame_mut().temps.retain(|it| !used_up.contains(&it.0.0));

    if op.opcode() == ZEND_RECV_VARIADIC {
        // It may have converted them.
        for temp in values.extra_arguments() {
            *values.state.frame_mut().get_mut(Key::Temp(temp)) = Local::InFrame(Types::ANY.into());
        }
    }
    let mut forget = |operand, part, types: Option<Types>| {
        if let Operand::Tmp(slot) | Operand::Var(slot) = operand {
            let local = types.map_or(Temp(slot, part).unknown(), |types| Local::InFrame(types.into()));
            *values.state.frame_mut().get_mut(Key::Temp(Temp(slot, part))) = local;
        }
    };
    match op.opcode() {
        ZEND_ROPE_INIT => return forget(op.result(), Part::Rope(0), None),
        ZEND_ROPE_ADD => return forget(op.result(), Part::Rope(op.extended_value()), None),
        ZEND_FE_RESET_R | ZEND_FE_RESET_RW | ZEND_FAST_CALL => forget(op.result(), Part::Position, None),
        ZEND_FE_FETCH_R | ZEND_FE_FETCH_RW => {
            forget(op.op1(), Part::Position, None);
            forget(op.op2(), Part::Zval, None);
            if op.opcode() == ZEND_FE_FETCH_RW {
                forget(op.op1(), Part::Zval, None);
            }
        }
        ZEND_VERIFY_RETURN_TYPE | ZEND_SEPARATE => forget(op.op1(), Part::Zval, None),
        _ => {}
    }
    if !op.branches_for_next() {
        let is_told = !is_hooked && !info.has(Traits::INDIRECT);
        forget(op.result(), Part::Zval, Some(Types::of_mask(info.result_types)).filter(|it| is_told && !it.is_empty()));
    }
}

fn note_calls(values: &mut Values) {
    const SENDS: [u32; 8] = [
        ZEND_SEND_VAL,
        ZEND_SEND_VAL_EX,
        ZEND_SEND_VAR,
        ZEND_SEND_VAR_EX,
        ZEND_SEND_REF,
        ZEND_SEND_VAR_NO_REF,
        ZEND_SEND_VAR_NO_REF_EX,
        ZEND_SEND_FUNC_ARG,
    ];
    let (op, info) = (values.op(), values.info());
    let sends_by_position = SENDS.contains(&op.opcode()) && matches!(op.op2(), Operand::Unused(_));
    let calls = &mut values.state.frame_mut().calls;
    match calls.last_mut() {
        _ if info.has(Traits::OPENS_CALL) => calls.push(PendingCall::opaque()),
        _ if info.has(Traits::ENDS_CALL) => drop(calls.pop()),
        Some(call) if sends_by_position && call.kind != CallKind::Opaque => {
            let by_value = call.kind.known().is_some_and(|callee| !callee.takes_reference(op.op2_number() - 1));
            call.args.push(Local::InFrame(if by_value { Types::ANY } else { Types::ANY | Types::REFERENCE }.into()));
        }
        // Named and unpacked arguments, and a check of the argument's mode, change the frame in ways not followed here.
        Some(call) if info.has(Traits::IN_CALL) && !op.result().is_used() || op.opcode() == ZEND_CHECK_FUNC_ARG => {
            *call = PendingCall::opaque()
        }
        _ => {}
    }
}
