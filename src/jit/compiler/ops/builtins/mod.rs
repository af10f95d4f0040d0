//! Builtin functions, for arguments that they take without conversion or complaint. `crate::builtins` lists them.

mod arrays;
mod ending;
mod iterations;
mod markup;
mod numbers;
mod quiet;
mod stacks;
mod strings;
mod types;

use super::builtin_rows::{is_lowered, row};
use super::names::{assume_not_disabled, may_name_function};
use super::parameters::with_arguments;
use crate::builtins::Lowering;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Operand};
use crate::jit::compiler::model::{CallKind, Checking, Input, Lowered};
use crate::jit::ir::MathOp;
use crate::jit::profile::Port;
use crate::jit::types::Types;
pub use ending::Ending;
use stacks::Edit;

fn operands(cx: &mut Checking) -> Vec<(Port, Input)> {
    let ports = [(Port::Op1, true), (Port::Op2, cx.op().op2().is_used()), (Port::Data, cx.info().has_op_data())];
    ports.into_iter().filter(|it| it.1).map(|(port, _)| (port, cx.input(port))).collect()
}

/// `strlen($s)`, `count($a)` and the others that have an opcode of their own
pub fn lower_opcode(mut cx: Checking) -> Lowered {
    let lowering = match cx.op().opcode() {
        ZEND_STRLEN => Lowering::Length,
        ZEND_COUNT => Lowering::Count,
        ZEND_ARRAY_KEY_EXISTS => Lowering::KeyExists,
        _ => cx.op().op1().is_used().then_some(Lowering::ClassName)?,
    };
    let args: Vec<_> = operands(&mut cx).into_iter().map(|it| it.1).collect();
    lower(cx, lowering, &args, Ending::Opcode)
}

/// `trim($s)` and the others that the engine calls without a frame
pub fn lower_frameless(mut cx: Checking) -> Lowered {
    (!cx.environment().calls_are_watched()).then_some(())?;
    let function = cx.environment().frameless_function(cx.op()).filter(|&function| may_name_function(&cx, function))?;
    let operands = operands(&mut cx);
    operands.iter().try_for_each(|&(port, arg)| rule_out_destructor(&mut cx, port, arg))?;
    assume_not_disabled(&mut cx, function.address());
    let args: Vec<_> = operands.into_iter().map(|it| it.1).collect();
    lower_function(cx, function, &args, Ending::Opcode)
}

/// A frameless call that releases an operand is still in the backtrace, with the operands that its frame holds.
fn rule_out_destructor(cx: &mut Checking, port: Port, arg: Input) -> Option<()> {
    let (Operand::Tmp(_) | Operand::Var(_)) = cx.operand(port) else { return Some(()) };
    let val = cx.input_as_is(port)?.val;
    if val.is_owned() && cx.may_run_code(val) {
        arg.is_direct().then(|| cx.check_type_loosely(arg, Types::ANY - Types::CONTAINER))??;
    }
    Some(())
}

/// The `)` of `abs($x)`, where that is an ordinary call
pub fn lower_call(mut cx: Checking, function: Callable) -> Lowered {
    if let Some(iteration) = row(function)?.iteration.filter(|_| cx.may_attempt()) {
        let args = cx.arguments();
        return iterations::iterate(cx, iteration, &args);
    }
    let args = is_lowered(function).then(|| cx.arguments())?;
    lower_function(cx, function, &args, Ending::Call)
}

fn lower_function(cx: Checking, function: Callable, args: &[Input], ending: Ending) -> Lowered {
    let row = row(function)?;
    cx.first_of(|cx| lower(cx, row.lowering?, args, ending), |cx| quiet::call(cx, function, row.quiet?, args, ending))
}

/// As in `$f()`, which a builtin that looks at its caller's frame refuses.
fn is_called_by_value(cx: &Checking) -> bool {
    !matches!(cx.innermost_call().kind, CallKind::Direct { info, .. } if info & ZEND_CALL_DYNAMIC == 0)
}

fn lower(cx: Checking, lowering: Lowering, args: &[Input], ending: Ending) -> Lowered {
    match (lowering, args) {
        (Lowering::Length, &[string]) => strings::length(cx, string, ending),
        (Lowering::Ord, &[string]) => strings::ord(cx, string, ending),
        (Lowering::Chr, &[code]) => strings::chr(cx, code, ending),
        (Lowering::Substr, &[string, offset]) => strings::substr(cx, string, offset, None, ending),
        (Lowering::Substr, &[string, offset, length]) => strings::substr(cx, string, offset, Some(length), ending),

        (Lowering::Compare | Lowering::StartsWith | Lowering::EndsWith, &[left, right]) => {
            strings::compare(cx, lowering, left, right, ending)
        }
        (Lowering::Format, [format, values @ ..]) => markup::format(cx, format.val, values, ending),
        (Lowering::EscapeHtml, [string, options @ ..]) => markup::escape_html(cx, *string, options, ending),

        (Lowering::Abs, &[number]) => numbers::abs(cx, number, ending),
        (Lowering::Min, _) => numbers::min_or_max(cx, true, args, ending),
        (Lowering::Max, _) => numbers::min_or_max(cx, false, args, ending),
        (Lowering::Power, &[base, exponent]) => numbers::pow(cx, base, exponent, ending),
        (Lowering::IntDiv, &[dividend, divisor]) => numbers::intdiv(cx, dividend, divisor, ending),
        (Lowering::Floor, &[number]) => numbers::math(cx, MathOp::Floor, number, ending),
        (Lowering::Ceil, &[number]) => numbers::math(cx, MathOp::Ceil, number, ending),
        (Lowering::Sqrt, &[number]) => numbers::math(cx, MathOp::Sqrt, number, ending),

        (Lowering::Count, &[object]) if matches!(ending, Ending::Call) && types::expects_countable(&cx) => {
            types::count(cx, object)
        }
        (Lowering::Count, &[array]) => arrays::count(cx, array, ending),
        (Lowering::KeyExists, &[key, array]) => arrays::key_exists(cx, key, array, ending),
        (Lowering::InArray, &[needle, haystack]) => arrays::in_array(cx, needle, haystack.val, None, ending),
        (Lowering::InArray, &[needle, haystack, strict]) => {
            arrays::in_array(cx, needle, haystack.val, Some(strict.val), ending)
        }
        (Lowering::Push, &[array, element]) => stacks::push(cx, array.val, element, ending),
        (Lowering::Pop, &[array]) => stacks::edit(cx, Edit::Pop, array.val, ending),
        (Lowering::Shift, &[array]) => stacks::edit(cx, Edit::Shift, array.val, ending),
        (Lowering::Reset, &[array]) => stacks::edit(cx, Edit::Reset, array.val, ending),
        (Lowering::End, &[array]) => stacks::edit(cx, Edit::End, array.val, ending),

        (Lowering::Is(mask), &[value]) => types::has_type(cx, Types::of_mask(mask), value, ending),
        (Lowering::ClassName, &[object]) => types::class_name(cx, object, ending),
        (Lowering::HasMethod, &[object, name]) => types::has_method(cx, object, name, ending),
        (Lowering::IsCallable, &[value]) => types::is_callable(cx, value, ending),
        (Lowering::Arguments, []) if !is_called_by_value(&cx) => {
            with_arguments(cx, 0, &|cx, list| ending.finish(cx, list))
        }
        (Lowering::Assert, &[condition, description]) => types::assert(cx, condition, description.val, ending),
        _ => None,
    }
}
