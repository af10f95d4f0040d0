//! Specialises the calls of known functions, and folds those of functions that only return a constant.

use super::Function;
use crate::ffi::symbols::{OVERRIDES_MAY_WARN, calls_are_observed};
use crate::ffi::zend::*;
use crate::ffi::{Passing, Zval};
use crate::optimizer::analysis::calls::{Call, Calls};
use crate::optimizer::analysis::ssa::OP1;
use crate::optimizer::analysis::world::Callee;
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::opcodes::Traits;

pub fn specialise(code: &mut Code, calls: &Calls) -> u32 {
    if !code.may_know_callees {
        return 0;
    }
    let (mut changes, mut next) = (0, 0);
    while let Some(index) = code.find(next, |inst| inst.has(Traits::IN_CALL | Traits::ENDS_CALL)) {
        next = index + 1;
        let Some((call, callee)) = calls.at(index).and_then(|call| Some((call, call.callee?))) else { continue };
        changes += u32::from(match code.insts[index].opcode {
            ZEND_CHECK_FUNC_ARG => fetch_by_value(code, calls, call, callee, index).is_some(),
            _ if index == call.end as usize => choose_call(code, call, callee),
            _ => choose_send(code, callee, index).is_some(),
        });
    }
    changes
}

/// `None` for a named argument, and for one beyond those that an override must take the same way.
fn passing(callee: Callee, argument: Arg) -> Option<Passing> {
    let Arg::Unused(number) = argument else { return None };
    callee.signature.passing(number).or(callee.is_exact.then_some(Passing::Value))
}

fn choose_send(code: &mut Code, callee: Callee, index: usize) -> Option<()> {
    let inst = &mut code.insts[index];
    matches!(inst.opcode, ZEND_SEND_VAL_EX | ZEND_SEND_VAR_EX | ZEND_SEND_VAR_NO_REF_EX).then_some(())?;
    inst.opcode = match (inst.opcode, passing(callee, inst.op2)?) {
        (ZEND_SEND_VAL_EX, Passing::Value | Passing::Either) => ZEND_SEND_VAL,
        (ZEND_SEND_VAR_EX | ZEND_SEND_VAR_NO_REF_EX, Passing::Value) => ZEND_SEND_VAR,
        (ZEND_SEND_VAR_EX, _) => ZEND_SEND_REF,
        (ZEND_SEND_VAR_NO_REF_EX, Passing::Reference) => ZEND_SEND_VAR_NO_REF,
        _ => return None,
    };
    Some(())
}

/// Turns the fetches of an argument that waited to learn how it is passed into plain reads.
fn fetch_by_value(code: &mut Code, calls: &Calls, call: &Call, callee: Callee, check: usize) -> Option<()> {
    (passing(callee, code.insts[check].op2)? == Passing::Value).then_some(())?;
    let is_own = |&index: &usize| calls.at(index).is_some_and(|owner| owner.init == call.init);
    let send =
        (check..call.end as usize).filter(is_own).find(|&index| code.insts[index].opcode == ZEND_SEND_FUNC_ARG)?;
    // `f($a[])` is an error that only the undecided fetch reports.
    let appends =
        |index: usize| code.insts[index].opcode == ZEND_FETCH_DIM_FUNC_ARG && code.insts[index].op2.is_unused();
    (!(check..send).filter(is_own).any(appends)).then_some(())?;
    for index in (check..=send).filter(is_own) {
        let inst = &mut code.insts[index];
        match inst.opcode {
            ZEND_CHECK_FUNC_ARG => inst.erase(),
            ZEND_SEND_FUNC_ARG => inst.opcode = ZEND_SEND_VAR,
            ZEND_FETCH_FUNC_ARG => inst.opcode = ZEND_FETCH_R,
            ZEND_FETCH_DIM_FUNC_ARG => (inst.opcode, inst.extended) = (ZEND_FETCH_DIM_R, 0),
            opcode => {
                inst.opcode =
                    if opcode == ZEND_FETCH_OBJ_FUNC_ARG { ZEND_FETCH_OBJ_R } else { ZEND_FETCH_STATIC_PROP_R };
                inst.extended &= !ZEND_FETCH_OBJ_FLAGS;
            }
        }
    }
    Some(())
}

fn choose_call(code: &mut Code, call: &Call, callee: Callee) -> bool {
    let (mut init, mut end) = (code.insts[call.init as usize], code.insts[call.end as usize]);
    let before = (init.opcode, end.opcode);
    if let (ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_NS_FCALL_BY_NAME, Arg::Const(name)) = (init.opcode, init.op2) {
        // Its frame size is filled in once the callee has been optimized too.
        (init.opcode, init.op2) = (ZEND_INIT_FCALL, Arg::Const(name + 1));
    }
    let is_generic = matches!(end.opcode, ZEND_DO_FCALL | ZEND_DO_FCALL_BY_NAME);
    if is_generic && init.opcode != ZEND_NEW && (callee.is_exact || !OVERRIDES_MAY_WARN) {
        let chosen = callee.signature.call_opcode(init.opcode, !end.result.is_unused());
        // `DO_FCALL_BY_NAME` is only for functions.
        if chosen != ZEND_DO_FCALL_BY_NAME {
            end.opcode = chosen;
        }
    }
    (code.insts[call.init as usize], code.insts[call.end as usize]) = (init, end);
    before != (init.opcode, end.opcode)
}

/// What a function returns, if taking untyped arguments and returning that is all it does.
pub fn constant_result<'a>(code: &Code<'a>) -> Option<Zval<'a>> {
    (!code.source.has_flag(ZEND_ACC_HAS_TYPE_HINTS)).then_some(())?;
    let first = code.insts.iter().find(|inst| match inst.opcode {
        ZEND_RECV | ZEND_NOP => false,
        ZEND_RECV_INIT => code.constant(inst.op2).is_some_and(|default| default.type_code() == IS_CONSTANT_AST),
        _ => true,
    })?;
    code.constant(first.op1).filter(|_| first.opcode == ZEND_RETURN)
}

pub fn fold(function: &mut Function) -> u32 {
    if !function.code.may_know_callees {
        return 0;
    }
    function.rewrite(
        |inst| inst.opcode == ZEND_DO_UCALL,
        |function, index| {
            let call = function.analysis.calls.at(index)?;
            let callee = call.callee?;
            let value = function.world.summary(callee).constant.filter(|_| !calls_are_observed())?;
            let needs_object = function.code.insts[call.init as usize].opcode == ZEND_INIT_STATIC_METHOD_CALL
                && !callee.signature.has_flag(ZEND_ACC_STATIC);
            let has_arguments = function.code.insts[call.init as usize].extended >= callee.signature.required_count();
            // An internal ancestor may refuse every call, as SPL's classes do until their constructor has run.
            let may_be_refused = function.code.insts[call.init as usize].opcode == ZEND_INIT_METHOD_CALL
                && !callee.signature.declaring_class()?.has_standard_handlers();
            (has_arguments && !needs_object && !may_be_refused).then_some(())?;
            function.replace_call(index, value)
        },
    )
}

impl<'a> Function<'_, 'a> {
    /// Removes the call that ends at `index` in favour of its known result, unless its arguments' fate could show.
    pub(super) fn replace_call(&mut self, index: usize, value: Zval<'a>) -> Option<()> {
        debug_assert!(self.code.insts[index].has(Traits::ENDS_CALL));
        let call = self.analysis.calls.at(index)?;
        let (init, sends) = (call.init as usize, self.analysis.calls.plain_sends(self.code, call)?);
        let can_go = |&send: &usize| {
            let typed = self.typed();
            typed.takes_quietly(send, OP1)
                && self.can_release(send, OP1)
                && (!typed.operand(send, OP1).may_have_destructor() || index - init == sends.len() + 1)
        };
        sends.iter().all(can_go).then_some(())?;
        for send in sends {
            self.release(send, OP1);
            self.erase(send);
        }
        self.erase(init);
        self.replace_by_constant(index, value);
        Some(())
    }
}
