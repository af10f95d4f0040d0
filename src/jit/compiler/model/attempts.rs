//! Attempts: inlining the PHP code that the engine would call from C, for as long as that can be taken back.
//!
//! A callback of `array_map()` or a magic method returns to C code that has more to do, so the interpreter could not
//! finish it after an exit. An attempt therefore never exits from inside. Where a check fails it is abandoned: what it has
//! done is undone, and the whole opline is left to the engine. One that needs a frame, or has a check after a change
//! which cannot be undone, has failed: the region is built again without it.
//!
//! Nothing else runs meanwhile, and no container in the heap is replaced. So the opline's operands, and all that they
//! hold, stay alive throughout.

use super::garbage;
use super::state::{Attempt, CallKind, Key, PendingCall, Position, Progress};
use super::value::{Hold, Local, Place, Val};
use super::values::Values;
use crate::jit::ir::{Heap, Survivor};
use crate::jit::types::Types;

/// The first of the values that an attempt keeps is the result of its latest callback.
pub const RESULT: usize = 0;

/// Keeps its values as the arguments of a call that is never made, so that paths and loops join them as any other.
pub fn begin(values: &mut Values, kept: &[Val]) {
    let (nothing, null) = (values.int(0), values.bare(Types::NULL));
    let word = Local::Dirty(values.typed(Types::WORD, nothing));
    let args: Vec<_> = [null].iter().chain(kept).map(|&val| Local::Dirty(val)).collect();
    let kind = CallKind::Direct { known: None, info: 0 };
    let holder = PendingCall { kind, callee: word, this: word, arg_count: args.len() as u32, args, exists: false };
    values.state.frame_mut().calls.push(holder);
    values.state.attempt =
        Some(Attempt { depth: values.state.depth(), undo: Vec::new(), progress: Progress::Reversible });
}

/// For the attempt's own opline, between its callbacks.
pub fn kept_at(values: &Values, index: usize) -> Position {
    values.here(Key::Arg(values.state.frame().calls.len() - 1, index))
}

/// Likewise, for an argument of the call that the opline makes.
pub fn argument_at(values: &Values, index: usize) -> Position {
    values.here(Key::Arg(values.state.frame().calls.len() - 2, index))
}

pub fn is_kept(values: &Values) -> impl Fn(Position) -> bool + use<> {
    let (depth, holder) = (values.state.depth(), values.state.frame().calls.len() - 1);
    move |position| matches!(position, Position::Frame(at, Key::Arg(call, _)) if (at, call) == (depth, holder))
}

pub fn replace_kept(values: &mut Values, index: usize, val: Val) -> Val {
    let (position, val) = (kept_at(values, index), values.refreshed(val));
    std::mem::replace(values.state.get_mut(position), Local::Dirty(val)).val().expect("kept values are in registers")
}

/// The result may borrow from an operand that the callback took to be lasting.
pub fn receive_result(values: &mut Values, result: Val) {
    values.materialize(result);
    let result = if result.hold == Hold::Heap { result } else { values.own(result) };
    let old = replace_kept(values, RESULT, result);
    garbage::discard(values, old, Survivor::Ignore);
}

/// Gives what it still keeps.
pub fn end(values: &mut Values) -> Vec<Val> {
    values.state.attempt = None;
    let holder = values.state.frame_mut().calls.pop().expect("an attempt has been begun");
    holder.args.into_iter().filter_map(Local::val).collect()
}

/// Call after code that may have stored something. What the attempt's own opline stores, no callback can reach.
pub fn note_stores(values: &mut Values, progress: Progress) {
    let (has_stored, is_inside) = (std::mem::take(&mut values.has_stored), values.state.is_in_callback());
    if let Some(attempt) = values.state.attempt.as_mut().filter(|_| has_stored && is_inside) {
        attempt.progress = attempt.progress.max(progress);
    }
}

/// Writes a value over another, so that an attempt can take that back where neither has a count.
pub fn overwrite(values: &mut Values, place: Place, old: Val, new: Val) {
    let had_stored = values.has_stored;
    values.store_zval(place, new, old.set());
    // An element moves when its array grows or is separated.
    let is_simple =
        (old.set() | new.set()).within(Types::UNCOUNTED - Types::UNDEF) && !place.heap.overlaps(Heap::ELEMENT);
    if is_simple && values.state.is_in_callback() {
        values.state.attempt.iter_mut().for_each(|attempt| attempt.undo.push((place, old)));
        values.has_stored = had_stored;
    }
}

/// Brings an abandoned path back to the start of the attempt's opline.
pub fn roll_back(values: &mut Values) {
    let attempt = values.state.attempt.as_mut().expect("the path is in an attempt");
    let (depth, undo) = (attempt.depth, std::mem::take(&mut attempt.undo));
    undo.into_iter().rev().for_each(|(place, old)| values.store_zval(place, old, Types::SLOT));
    let frames = values.state.frames.split_off(depth + 1);
    let holder = values.state.frame_mut().calls.pop().expect("an attempt has been begun");
    let locals = frames.iter().flat_map(|frame| frame.locals().map(|it| it.1)).chain(holder.args);
    values
        .state
        .garbage
        .extend(locals.filter_map(Local::val).filter(|val| val.is_owned()).map(|val| (val, Survivor::Ignore)));
    garbage::collect(values, values.index());
    values.state.attempt = None;
    values.state.allocated.clear();
}
