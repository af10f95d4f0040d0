//! Calling PHP code from a fast path that has more to do afterwards, in an attempt (`model/attempts.rs`).

use super::inlining::{inlinable_callback, takes_plainly};
use super::targets::begin_borrowing;
use crate::ffi::Callable;
use crate::jit::compiler::model::{Checking, Committed, Hold, Lowered, Next, Step, Val};
use std::rc::Rc;

pub fn step(lower: impl Fn(Checking) -> Lowered + 'static) -> Step {
    Rc::new(lower)
}

/// Whether `call_back` would inline the function, for that many arguments.
pub fn can_call_back(cx: &Checking, function: Callable, arg_count: u32) -> bool {
    takes_plainly(function, arg_count) && inlinable_callback(cx, function).is_some()
}

/// Inlines a method of an object, or a closure, and goes on with `then`.
/// The object and the arguments must stay alive until the callback has returned.
pub fn call_back(mut cx: Checking, function: Callable, object: Val, args: &[Val], then: Step) -> Lowered {
    let verdict = Ok(inlinable_callback(&cx, function)?);
    cx.note_inlining(function.code()?, &verdict);
    let callee = verdict.ok()?;
    cx.proceed(|cx: &mut Committed| {
        begin_borrowing(cx, function, object.held(Hold::Lasting), args.len() as u32);
        args.iter().for_each(|argument| cx.send(argument.held(Hold::Lasting)));
        cx.enter(&callee);
        Next::Callback(callee, then)
    })
}
