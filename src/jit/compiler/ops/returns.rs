//! Returning, from an inlined call or from the region's own frame.

use super::type_checks::{plain_types, satisfy, scope_for};
use crate::ffi::sys::*;
use crate::ffi::{Operand, layout, release};
use crate::jit::compiler::model::{Checking, Committed, Lowered, Next, Temp, Val};
use crate::jit::ir::Reason;
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `return $x`, in a function that declares what it returns
pub fn verify_return_type(mut cx: Checking) -> Lowered {
    let (operand, function) = (cx.op().op1(), cx.function());
    (operand.is_used() && !function.has_flag(ZEND_ACC_RETURN_REFERENCE)).then_some(())?;
    let (input, declared) = (cx.input(Port::Op1), function.callable().return_type());
    let (scope, plain) = (scope_for(&mut cx, declared), plain_types(declared));
    satisfy(cx, input, declared, scope, true, &|cx, val, is_converted| {
        let keeps_reference = !is_converted && val.set().intersects(plain) && !release::return_check_always_unwraps();
        match operand {
            Operand::Const(_) => cx.commit(|cx| cx.set_result(val)),
            _ if !input.is_direct() && keeps_reference => val.set().within(plain).then(|| cx.commit(|_| {}))?,
            // The operand lets go of its reference, if it has one, for a copy of the value.
            _ if !input.is_direct() || is_converted => cx.commit(|cx| replace_operand(cx, val)),
            _ => cx.commit(|_| {}),
        }
    })
}

fn replace_operand(cx: &mut Committed, val: Val) {
    let copy = cx.own(val);
    match cx.op().op1() {
        Operand::Cv(slot) => cx.set_variable(slot.0, copy),
        operand => {
            cx.consume(Port::Op1);
            cx.set_temp(Temp::zval(operand.slot().expect("it is a temporary")), copy);
        }
    }
}

/// `return $x`
pub fn return_value(mut cx: Checking) -> Lowered {
    (cx.function().function_name().is_some() && !cx.environment().calls_are_watched()).then_some(())?;
    let [.., caller, _] = cx.activations() else { return return_to_caller(cx) };
    let is_wanted = caller.op().result().is_used() || cx.is_callback();
    cx.take_back_innermost_frame();
    let input = cx.input(Port::Op1);
    let val = cx.check_type_loosely(input, Types::ANY)?;
    if !is_wanted {
        return drop_result(cx);
    }
    let movable = movable_variable(&mut cx, val);
    cx.commit_to(|cx| {
        let result = take_result(cx, val, movable);
        Next::Caller(cx.leave(Some(result)))
    })
}

/// The temporary that is returned, if releasing it could run other code.
fn temporary_with_destructor(cx: &mut Checking) -> Option<(Temp, Val)> {
    let (Operand::Tmp(slot) | Operand::Var(slot)) = cx.op().op1() else { return None };
    let val = cx.temp(Temp::zval(slot));
    (val.is_owned() && cx.may_run_code(val)).then_some((Temp::zval(slot), val))
}

/// `f();`, where `f` is inlined. A temporary dies while the callee is still current; a variable dies in its turn.
fn drop_result(mut cx: Checking) -> Lowered {
    let dying = temporary_with_destructor(&mut cx);
    (dying.is_none() || cx.may_exit()).then_some(())?;
    cx.commit_to(|cx| {
        cx.consume(Port::Op1);
        if let Some((temp, _)) = dying {
            // After a destructor the interpreter runs this opline, which must find nothing left to release.
            let null = cx.bare(Types::NULL);
            cx.set_temp(temp, null);
            cx.collect_garbage_and_repeat();
        }
        Next::Caller(cx.leave(None))
    })
}

/// The variable that is returned, where its value can move out without the cycle collector hearing of that.
fn movable_variable(cx: &mut Checking, val: Val) -> Option<u32> {
    let (variable, is_acyclic) = (cx.variable_operand()?, val.set() == Types::STRING || cx.unallocated(val).is_some());
    let own = cx.variable(variable).val;
    (is_acyclic && own.set() != Types::REFERENCE && own.is_owned()).then_some(variable)
}

fn take_result(cx: &mut Committed, val: Val, movable: Option<u32>) -> Val {
    match movable {
        Some(variable) => cx.move_out(variable),
        None => cx.take(Port::Op1, val),
    }
}

/// Whether only the handler could drop the result exactly, should the caller not want it: a variable must die in its
/// turn, and a temporary's destructor sees the parameters.
fn is_hard_to_drop(cx: &mut Checking, val: Val) -> bool {
    match temporary_with_destructor(cx) {
        Some((_, operand)) => cx.lacks_parameter() || operand.set() == Types::REFERENCE,
        None => cx.variable_operand().is_some() && cx.unallocated(val).is_some() && cx.may_run_code(val),
    }
}

fn return_to_caller(mut cx: Checking) -> Lowered {
    let (val, destination) = (cx.read(Port::Op1, Types::ANY)?, cx.frame_field(layout::frame::RETURN_VALUE));
    let must_be_wanted = is_hard_to_drop(&mut cx, val);
    if must_be_wanted {
        let is_unwanted = cx.is_zero(destination);
        cx.assume(!is_unwanted, Reason::Destructor);
    }
    let movable = movable_variable(&mut cx, val);
    cx.commit_to(|cx| {
        let result = take_result(cx, val, movable);
        Next::Return { may_have_thrown: cx.deliver(destination, result, must_be_wanted) }
    })
}
