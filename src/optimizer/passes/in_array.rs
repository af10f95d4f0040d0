//! Turns `in_array()` over a constant haystack into a lookup in a hash table.

use super::Function;
use crate::ffi::symbols::calls_are_observed;
use crate::ffi::zend::*;
use crate::ffi::{Callable, Constants, Zval};
use crate::optimizer::analysis::ssa::{OP1, RESULT, User};
use crate::optimizer::code::{Arg, Inst};

pub fn run(function: &mut Function) -> u32 {
    if !function.code.literals.iter().any(|literal| literal.value.type_code() == IS_ARRAY) {
        return 0;
    }
    let is_call = |inst: &Inst| matches!(inst.opcode, ZEND_DO_ICALL | ZEND_FRAMELESS_ICALL_2 | ZEND_FRAMELESS_ICALL_3);
    function.rewrite(is_call, |function, index| match function.code.insts[index].opcode {
        ZEND_DO_ICALL => replace_call(function, index),
        _ => replace_frameless_call(function, index),
    })
}

fn is_in_array(callee: Callable) -> bool {
    callee.name_bytes() == b"in_array" && !calls_are_observed()
}

/// The table and the strictness, where a lookup is exactly a search. `needle` and `strict` are the oplines that
/// pass those.
fn lookup<'a>(
    function: &Function<'_, 'a>,
    needle: usize,
    haystack: Arg,
    strict: Option<usize>,
) -> Option<(Zval<'a>, bool)> {
    let is_strict =
        match strict.map(|index| function.code.constant(function.code.insts[index].op1).map(Zval::type_code)) {
            None | Some(Some(IS_FALSE)) => false,
            Some(Some(IS_TRUE)) => true,
            Some(_) => return None,
        };
    let haystack = function.code.constant(haystack)?;
    let elements = haystack.live_array()?;
    // Loosely, a number equals strings other than itself.
    let is_word = |value: Zval| value.as_str().is_some_and(|text| !Constants::is_numeric(text));
    (is_strict || elements.entries().all(|(_, value)| is_word(value))).then_some(())?;
    // An error handler, a destructor or an object's `__toString()` would see that the call is gone. An ordinary call
    // has not begun when its argument is found to be undefined.
    let inst = &function.code.insts[needle];
    (function.typed().takes_quietly(needle, OP1) || inst.opcode == ZEND_SEND_VAR && inst.op1.is_variable())
        .then_some(())?;
    (is_strict || !function.typed().input(needle, OP1).may_be(MAY_BE_OBJECT)).then_some(())?;
    Some((function.world.constants.flipped(haystack)?, is_strict))
}

fn write_lookup<'a>(function: &mut Function<'_, 'a>, index: usize, result: Arg, (table, is_strict): (Zval<'a>, bool)) {
    let op2 = function.code.add_literal(table);
    let inst = &mut function.code.insts[index];
    *inst = Inst { op2, extended: is_strict.into(), ..inst.unary(ZEND_IN_ARRAY, inst.op1, result) };
}

/// A test takes the branch after it by itself only if its result is a `TMP`.
fn result_as_tmp(function: &mut Function, index: usize) {
    let Some(user) =
        function.analysis.ssa.defined(index, RESULT).and_then(|value| function.analysis.ssa.only_user(value))
    else {
        return;
    };
    let User::Opline { index: user, .. } = user else { return };
    if let (ZEND_JMPZ | ZEND_JMPNZ, Some(slot)) =
        (function.code.insts[user].opcode, function.code.insts[index].result.temporary())
    {
        function.code.insts[index].result = Arg::Tmp(slot);
        function.code.insts[user].op1 = Arg::Tmp(slot);
    }
}

fn replace_call(function: &mut Function, index: usize) -> Option<()> {
    let call = function
        .analysis
        .calls
        .at(index)
        .filter(|call| call.callee.is_some_and(|callee| is_in_array(callee.signature)))?;
    let (init, sends) = (call.init as usize, function.analysis.calls.plain_sends(function.code, call)?);
    let (needle, result) = (*sends.first()?, function.code.insts[index].result);
    // The lookup takes the needle's place, so nothing may happen between there and the call.
    let is_idle = |at: usize| sends.contains(&at) || function.code.insts[at].opcode == ZEND_NOP;
    (matches!(sends.len(), 2 | 3) && !result.is_unused() && (needle..index).all(is_idle)).then_some(())?;
    let found = lookup(function, needle, function.code.insts[sends[1]].op1, sends.get(2).copied())?;

    let value = function.analysis.ssa.defined(index, RESULT);
    for erased in [init, index].into_iter().chain(sends[1..].iter().copied()) {
        function.erase(erased);
    }
    write_lookup(function, needle, result, found);
    function.analysis.ssa.set_definition(needle, RESULT, value);
    result_as_tmp(function, needle);
    Some(())
}

fn replace_frameless_call(function: &mut Function, index: usize) -> Option<()> {
    let inst = function.code.insts[index];
    (inst.op2.is_const() && is_in_array(function.world.frameless(&inst)?)).then_some(())?;
    let strict = inst.info().has_op_data().then_some(index + 1);
    let found = lookup(function, index, inst.op2, strict)?;
    strict.into_iter().for_each(|data| function.code.insts[data].erase());
    write_lookup(function, index, inst.result, found);
    Some(())
}
