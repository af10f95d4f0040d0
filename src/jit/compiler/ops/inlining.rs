//! Lowering a callee in its caller's region, with a frame only from where something could look at it.

use super::builtin_rows::{GeneratorMethod, generator_method, is_lowered, list_method};
use super::enums::finds_case;
use super::objects::take_object;
use super::targets::begin_known;
use crate::ffi::sys::*;
use crate::ffi::{Callable, Op, OpArray, Operand, Property};
use crate::jit::compiler::log::NotInlined;
use crate::jit::compiler::model::{Activation, Checking, Context, Lowered, Next, Val};
use crate::jit::compiler::plan::Scope;
use crate::jit::config::Tier;
use crate::jit::entries;
use crate::jit::ir::MAX_INLINING_DEPTH;
use crate::jit::profile::{Port, Record, Seen, Site};
use crate::optimizer::opcodes::{self, Traits};
use std::sync::atomic::Ordering::Relaxed;

/// The most oplines that a callee may bring in, with its own callees: if it needs a frame after all, if it needs none,
/// and if it needs none and is called in a loop. Those that have not run do not count.
fn size_limits(tier: Tier) -> [usize; 3] {
    if tier == Tier::Quick { [8, 24, 24] } else { [24, 80, 200] }
}
/// A function of this size is inlined into itself, once.
const MAX_RECURSIVE_SIZE: usize = 60;
/// Beyond this many oplines in the region, the limits are the quick tier's; beyond twice that, nothing is inlined.
const BUDGET: u32 = 400;
/// Each is in every snapshot.
const MAX_VARIABLES: u32 = 24;

const NEEDS_FRAME: u32 = ZEND_ACC_GENERATOR | ZEND_ACC_RETURN_REFERENCE;

fn needs_no_frame(builtin: Callable) -> bool {
    let asks_generator = || generator_method(builtin).is_some_and(GeneratorMethod::is_question);
    is_lowered(builtin) || finds_case(builtin) || list_method(builtin).is_some() || asks_generator()
}

/// The oplines of a function that would be lowered.
fn lowered(
    code: OpArray<'static>,
    record: &Record,
    speculates: bool,
) -> impl Iterator<Item = (Op<'static>, &'static Site)> {
    code.ops().zip(record.sites()).filter(move |(_, site)| !speculates || site.count() != 0)
}

/// Takes the function's oplines, with those of all that it calls, out of `room`. `None` if they are more than that, or
/// if it calls something that needs a frame.
fn fit_whole(cx: &Context, code: OpArray<'static>, room: &mut usize) -> Option<()> {
    let (record, speculates) =
        (cx.environment().record(code).filter(|_| !code.has_flag(NEEDS_FRAME))?, cx.plan().speculates);
    for (op, site) in lowered(code, record, speculates) {
        *room = room.checked_sub(1)?;
        if opcodes::info(op.opcode())?.has(Traits::ENDS_CALL) {
            (speculates && !site.seen().contains(Seen::OTHER_TARGET)).then_some(())?;
            site.callees(op).into_iter().try_for_each(|callee| match callee.code() {
                Some(code) => fit_whole(cx, code, room),
                None => needs_no_frame(callee).then_some(()),
            })?;
        }
    }
    Some(())
}

/// `copies` is how many calls of it are under way.
fn check_size(
    cx: &Context,
    code: OpArray<'static>,
    record: &Record,
    copies: usize,
    is_in_loop: bool,
) -> Result<(), NotInlined> {
    let speculates = cx.plan().speculates;
    // Each of several targets would bring in its own callees, and those theirs.
    let is_one_of_several = cx.activations().iter().any(|it| it.site().callees(it.op()).len() > 2);
    let is_roomy = cx.lowered_oplines() < BUDGET && !is_one_of_several && speculates;
    let tier = if is_roomy { cx.plan().tier } else { Tier::Quick };
    let [with_frame, frameless, in_loop] = size_limits(tier);
    let with_frame = match () {
        () if tier == Tier::Thorough && copies == 1 => MAX_RECURSIVE_SIZE,
        () if speculates && !is_one_of_several => with_frame,
        () => 0,
    };
    let mut room = if is_in_loop { in_loop } else { frameless };
    match () {
        () if lowered(code, record, speculates).nth(with_frame).is_none() => Ok(()),
        () if fit_whole(cx, code, &mut room).is_some() => Ok(()),
        () if is_one_of_several => Err(NotInlined::SeveralTargets),
        () if speculates => Err(NotInlined::TooLarge),
        () => Err(NotInlined::NoProfile),
    }
}

/// The callee at its first opline, as a direct call would run it.
fn inlinable(cx: &Context, code: OpArray<'static>, is_in_loop: bool) -> Result<Activation, NotInlined> {
    use NotInlined::*;
    let unless = |holds: bool, refusal| holds.then_some(()).ok_or(refusal);
    let copies = cx.activations().iter().filter(|it| it.function.opcodes_address() == code.opcodes_address()).count();
    unless(!code.has_flag(NEEDS_FRAME), NeedsFrame)?;
    unless(cx.plan().inlines, RegionFull)?;
    unless(copies < 2, Recursive)?;
    unless(cx.activations().len() <= MAX_INLINING_DEPTH, TooDeep)?;
    unless(code.variable_count() <= MAX_VARIABLES, ManyVariables)?;
    let record = cx.environment().record(code).filter(|record| !record.is_excluded.load(Relaxed)).ok_or(Excluded)?;
    unless(!cx.plan().speculates || record.sites()[entries::body_index(code) as usize].count() != 0, NeverRan)?;
    unless(cx.lowered_oplines() < 2 * BUDGET, RegionFull)?;
    check_size(cx, code, record, copies, is_in_loop)?;
    let flow = cx.flows().of(code).filter(|flow| !flow.facts.has_dynamic_locals()).ok_or(DynamicLocals)?;
    let scope = if code.has_flag(ZEND_ACC_CLOSURE) {
        record.usual_scope().map_or(Scope::Unknown, Scope::Likely)
    } else {
        Scope::Proven(code.callable().scope())
    };
    Ok(Activation { function: code, record, flow, scope, index: 0 })
}

/// The same for an attempt, in which it must not need a frame or have a loop.
pub fn inlinable_callback(cx: &Context, function: Callable) -> Option<Activation> {
    let code = function.code().filter(|&code| cx.environment().is_adopted(code))?;
    let [.., mut room] = size_limits(Tier::Thorough);
    fit_whole(cx, code, &mut room).filter(|()| entries::backward_jumps(code).next().is_none())?;
    inlinable(cx, code, true).ok()
}

/// Whether the function takes that many arguments, by value, and without a notice.
pub fn takes_plainly(function: Callable, arg_count: u32) -> bool {
    let fits = (function.required_count()..=function.parameter_count()).contains(&arg_count);
    fits && !function.has_call_notice() && (0..arg_count).all(|index| !function.takes_reference(index))
}

/// Whether some of a loop's oplines call code that would leave nothing in registers.
pub fn calls_out(cx: &Context, oplines: &[u32]) -> bool {
    let stays_inside = |callee: Callable| {
        callee.code().map_or_else(|| needs_no_frame(callee), |code| inlinable(cx, code, true).is_ok())
    };
    oplines.iter().any(|&index| {
        let (op, site) = (cx.function().op(index), &cx.current().record.sites()[index as usize]);
        if !cx.plan().speculates {
            return matches!(op.opcode(), ZEND_DO_FCALL | ZEND_DO_UCALL);
        }
        opcodes::info(op.opcode()).is_some_and(|info| info.has(Traits::ENDS_CALL))
            && !site.callees(op).into_iter().all(stays_inside)
    })
}

/// Makes the innermost pending call, whose arguments are all sent.
pub fn inline(mut cx: Checking, code: OpArray<'static>) -> Lowered {
    let verdict = inlinable(&cx, code, cx.is_in_loop());
    cx.note_inlining(code, &verdict);
    let callee = verdict.ok()?;
    cx.commit_to(|cx| {
        cx.enter(&callee);
        Next::Callee(callee)
    })
}

/// Inlines a method that the current opline calls on op1, with operands as its arguments. Its result is the opline's.
///
/// A method that is not inlined is left to the handler, so that endless recursion ends as the engine ends it.
pub fn inline_implicit_call(mut cx: Checking, object: Val, method: Callable, args: &[(Port, Val)]) -> Lowered {
    let (code, count) = (method.code().filter(|&code| cx.environment().is_adopted(code))?, args.len() as u32);
    // A callee that throws leaves its result undefined, which a variable must not become.
    let has_temporary_result = !matches!(cx.op().result(), Operand::Cv(_));
    (takes_plainly(method, count) && has_temporary_result && !cx.environment().calls_are_watched()).then_some(())?;
    let verdict = Ok(inlinable(&cx, code, cx.is_in_loop()).ok()?);
    cx.note_inlining(code, &verdict);
    let callee = verdict.ok()?;
    cx.commit_to(|cx| {
        let this = take_object(cx, object);
        begin_known(cx, method, this, count);
        for &(port, val) in args {
            let argument = cx.take(port, val);
            cx.send(argument);
        }
        cx.enter(&callee);
        Next::Callee(callee)
    })
}

/// `$o->p`, where that has a `get` hook
pub fn inline_getter(cx: Checking, object: Val, property: Property) -> Lowered {
    // Inside a property's own hooks, its name means its slot.
    let is_plain_read = cx.op().opcode() == ZEND_FETCH_OBJ_R && !cx.function().is_hook();
    inline_implicit_call(cx, object, property.getter().filter(|_| is_plain_read && object.ty.exact)?, &[])
}
