//! Jumps with one target.

use super::names::cached_fallback;
use super::truth::with_truth;
use crate::ffi::sys::*;
use crate::ffi::{Operand, engine, layout};
use crate::jit::compiler::model::{Checking, Committed, Lowered, Next, Val, check};
use crate::jit::ir::{Heap, Reason, Relation, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Commits, and then jumps or falls through.
fn commit_and_branch(cx: Checking, jumps: bool, change: impl FnOnce(&mut Committed)) -> Lowered {
    let next = if jumps { cx.jump_target() } else { cx.next_index() };
    cx.commit_to(|cx| {
        change(cx);
        Next::Opline(next)
    })
}

/// `goto`, `break`, and the end of an `if` that has an `else`
pub fn jump(cx: Checking) -> Lowered {
    commit_and_branch(cx, true, |_| {})
}

/// `if ($x)`, `while ($x)`, `$x && $y`, `$x || $y`
pub fn conditional_jump(mut cx: Checking) -> Lowered {
    let (input, jumps_if) = (cx.input(Port::Op1), matches!(cx.op().opcode(), ZEND_JMPNZ | ZEND_JMPNZ_EX));
    with_truth(cx, input, Types::ANY, &|cx, is_true| {
        cx.either(if jumps_if { !is_true } else { is_true }, &|mut cx, falls_through| {
            let is_true = falls_through != jumps_if;
            if input.is_direct() && cx.current_value(input).set().within(Types::BARE) {
                cx.learn(input, if is_true { Types::TRUE } else { Types::NULL | Types::FALSE });
            }
            let result = cx.bare(if is_true { Types::TRUE } else { Types::FALSE });
            commit_and_branch(cx, !falls_through, |cx| cx.conclude(result))
        })
    })
}

/// Jumps with op1 as the result, or falls through without it.
fn pass_on_if(cx: Checking, passes: bool, val: Val) -> Lowered {
    commit_and_branch(cx, passes, |cx| if passes { cx.move_to_result(val) } else { cx.consume(Port::Op1) })
}

/// `$x ?: $y`
pub fn jump_if_set(mut cx: Checking) -> Lowered {
    let input = cx.input(Port::Op1);
    with_truth(cx, input, Types::ANY, &|cx, is_true| {
        cx.either(is_true, &|mut cx, is_true| {
            let val = cx.current_value(input);
            pass_on_if(cx, is_true, val)
        })
    })
}

/// `$x ?? $y`
pub fn coalesce(mut cx: Checking) -> Lowered {
    let input = cx.input(Port::Op1);
    let input = input.with_val(cx.check_type_loosely(input, Types::ANY | Types::UNDEF)?);
    let is_set = cx.has_type(input.val, Types::ANY - Types::NULL);
    cx.either(is_set, &|mut cx, is_set| {
        let val = cx.learn(input, if is_set { Types::ANY - Types::NULL } else { Types::NULL | Types::UNDEF });
        pass_on_if(cx, is_set, val)
    })
}

/// The `?` of `$x?->y`
pub fn jump_if_null(mut cx: Checking) -> Lowered {
    let input = cx.input(Port::Op1);
    let input = input.with_val(cx.check_type(input, Types::ANY)?);
    let is_null = cx.has_type(input.val, Types::NULL);
    cx.either(!is_null, &|mut cx, is_set| {
        cx.learn(input, if is_set { Types::ANY - Types::NULL } else { Types::NULL });
        if is_set {
            return cx.commit(|_| {});
        }
        let result = match cx.op().extended_value() & ZEND_SHORT_CIRCUITING_CHAIN_MASK {
            ZEND_SHORT_CIRCUITING_CHAIN_EXPR => Types::NULL,
            ZEND_SHORT_CIRCUITING_CHAIN_ISSET => Types::FALSE,
            _ => Types::TRUE,
        };
        let result = cx.bare(result);
        commit_and_branch(cx, true, |cx| {
            cx.consume(Port::Op1);
            cx.set_result(result);
        })
    })
}

/// The start of `assert($x)`
pub fn jump_unless_asserting(mut cx: Checking) -> Lowered {
    let (globals, zero) = (cx.globals(), cx.int(0));
    let level = cx.load(Width::Word, globals, layout::globals::ASSERTIONS, Heap::TABLES);
    cx.either(check(Relation::Less, zero, level), &|mut cx, is_asserting| {
        let result = (!is_asserting).then(|| cx.bare(Types::TRUE));
        commit_and_branch(cx, !is_asserting, |cx| result.into_iter().for_each(|result| cx.set_result(result)))
    })
}

/// `trim($x)` in a namespace, which skips the ordinary call where no function there shadows the builtin
pub fn jump_if_builtin(mut cx: Checking) -> Lowered {
    let Operand::Const(key) = cx.op().op1() else { return None };
    let (slot, unshadowed) = (cx.op().extended_value(), cx.int(engine::FRAMELESS_VERDICTS.0));
    let verdict = cached_fallback(&mut cx, slot, key.as_str()?, unshadowed);
    let is_builtin = check(Relation::Equal, verdict, unshadowed);
    if !cx.may_exit() {
        return cx.either(is_builtin, &|cx, is_builtin| commit_and_branch(cx, is_builtin, |_| {}));
    }
    cx.assume(is_builtin, Reason::Target);
    jump(cx)
}
