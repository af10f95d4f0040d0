//! Releasing a frame's variables as its function returns, in the engine's order.

use super::door::Door;
use super::garbage::{self, discard, recall_loans};
use super::state::{CallKind, Key, Temp};
use super::value::{Hold, Lender, Local, Place, Val};
use super::values::Values;
use super::variables::{remove_temp, set_temp, set_variable};
use crate::ffi::Slot;
use crate::jit::config::Tier;
use crate::jit::ir::{Heap, Op, Survivor, Value};
use crate::jit::types::Types;

/// Takes a variable's value out, with its count.
pub fn move_out(values: &mut Values, variable: u32) -> Val {
    let home = values.here(Key::Variable(variable));
    let (val, null) = (values.peek(home), values.bare(Types::NULL));
    recall_loans(values, Lender::Variable(variable), Hold::Owned);
    values.state.set(home, Local::Dirty(null));
    val
}

/// Ends an inlined call, whose frame does not exist. What it held becomes its caller's garbage.
pub fn leave_inlined(values: &mut Values, result: Option<Val>) -> Option<Val> {
    let variables = values.function().variable_count();
    // While it is in the frame, it gets a count like any other copy if its lender goes.
    let extra: Vec<_> = values.extra_arguments().collect();
    let holder = Temp::zval(values.function().extra_argument(extra.len() as u32));
    values.state.frame_mut().temps.retain(|it| extra.contains(&it.0));
    result.into_iter().for_each(|result| set_temp(values, holder, result));

    for index in 0..variables {
        if values.state.frame().get(Key::Variable(index)).val().is_some_and(Val::may_be_counted) {
            bequeath(values, index);
            let nothing = values.bare(Types::UNDEF);
            set_variable(values, index, nothing);
        }
    }
    for temp in extra {
        let argument = remove_temp(values, temp);
        discard(values, argument, Survivor::Ignore);
    }
    let call = values.own_call();
    let keeper = if matches!(call.kind, CallKind::Closure { .. }) { call.callee } else { call.this };
    let keeper = keeper.val().expect("the frame does not exist");
    recall_loans(values, Lender::This, keeper.hold);
    discard(values, keeper, Survivor::Root);

    let result = result.map(|_| remove_temp(values, holder));
    values.state.frames.pop();
    result
}

/// Moves a variable's count to the last variable that borrows from it, where the value's life ends.
fn bequeath(values: &mut Values, index: u32) {
    let (depth, frame) = (values.state.depth(), values.state.frame());
    let value_of = |index| frame.get(Key::Variable(index)).dirty();
    let borrowed = |later| value_of(later).filter(|val| val.hold == Hold::Lent(depth, Lender::Variable(index)));
    let heir = (index + 1..frame.variables.len() as u32).rev().find_map(|later| Some((later, borrowed(later)?)));
    if let Some((val, (heir, copy))) = value_of(index).filter(|val| val.is_owned()).zip(heir) {
        let variables = &mut values.state.frame_mut().variables;
        variables[heir as usize] = Local::Dirty(copy.held(Hold::Owned));
        variables[index as usize] = Local::Dirty(val.held(Hold::Lent(depth, Lender::Variable(heir))));
    }
}

/// Gives the region's result to a caller that wants it.
pub fn deliver(values: &mut Values, val: Val, destination: Value) {
    values.materialize(val);
    let owned = values.own(val);
    values.store_zval(Place { base: destination, offset: 0, heap: Heap::NEW }, owned, Types::SLOT);
}

/// Likewise, or drops it where `destination` is null. Returns whether that may throw.
pub fn deliver_or_drop(values: &mut Values, val: Val, destination: Value) -> bool {
    let may_throw = val.is_owned() && values.may_run_code(val);
    values.materialize(val);
    let (choice, is_unwanted) = (values.choice(val.is_owned()), values.is_zero(destination));
    values.only_if(&choice, !is_unwanted);
    deliver(values, val, destination);
    values.otherwise(&choice, destination);
    if may_throw {
        let door = Door::at_return(values);
        garbage::release_through(values, &door, val, Survivor::Ignore);
    } else if val.is_owned() && val.set().intersects(Types::CONTAINER) {
        Door::release_inert(values, val);
    } else if val.is_owned() {
        garbage::release_string(values, val);
    }
    values.end_choice(choice, destination);
    may_throw
}

/// Whether this return had better share its release of the variables with the function's other returns.
pub fn is_worth_sharing(values: &Values) -> bool {
    let counted = values.state.frame().variables.iter().filter(|local| local.ty().set.intersects(Types::COUNTED));
    let is_plain = values.state.garbage.is_empty() && values.state.fresh.is_empty();
    values.plan().tier == Tier::Quick && is_plain && counted.count() > 2
}

/// Releases the variables of the region's own frame, and ends the path.
pub fn leave_frame(values: &mut Values, may_have_thrown: bool) {
    // What an unallocated value holds may outlive the variable that lent it.
    values.own_where(|val| val.set().intersects(Types::CONTAINER) && val.hold.may_end_with_frame());
    let may_run_code = !values.state.garbage.is_empty()
        || values.state.frame().variables.iter().any(|local| local.ty().set.intersects(Types::CONTAINER));
    let door = Door::after_return(values, may_run_code);
    let mut has_called = garbage::collect_through(values, &door);
    for index in 0..values.function().variable_count() {
        let home = values.here(Key::Variable(index));
        match values.state.get(home) {
            local if !local.ty().set.intersects(Types::COUNTED) => continue,
            local @ (Local::InFrame(_) | Local::Cached(_))
                if values.plan().tier == Tier::Quick || local.ty().set.contains(Types::REFERENCE) =>
            {
                has_called = true;
                door.emit(values, Op::ReleaseVariable(Slot(index).frame_offset() as i32), &[]);
                continue;
            }
            // Reading it again is cheaper than keeping it across a call.
            Local::Cached(val) if has_called => values.state.set(home, Local::InFrame(val.ty)),
            _ => {}
        }
        let val = values.peek(home);
        discard(values, val, Survivor::Root);
        values.state.set(home, Local::InFrame(Types::UNDEF.into()));
        has_called |= garbage::collect_through(values, &door);
    }
    values.emit(Op::Return(may_run_code || may_have_thrown), &[]);
}
