//! Giving values up. A copy borrows its value, and takes a count only when its lender could let go.
//!
//! What an opline gives up waits in the garbage, in the engine's order, until the opline has done all else.

use super::door::Door;
use super::exits;
use super::value::{Hold, Lender, Local, Val};
use super::values::Values;
use crate::jit::ir::{Op, Reason, Survivor};
use crate::jit::types::Types;

/// Call before anything that could free or change a value of these types that only the heap holds.
pub fn own_heap_borrows(values: &mut Values, types: Types) {
    values.own_where(|val| val.hold == Hold::Heap && val.set().intersects(types));
}

/// The lender is about to lose its value, which it held like this.
pub fn recall_loans(values: &mut Values, lender: Lender, hold: Hold) {
    let loan = Hold::Lent(values.state.depth(), lender);
    for (position, val) in values.state.dirty_where(|val| val.hold == loan) {
        let val = if hold == Hold::Owned { values.own(val) } else { val.held(hold) };
        values.state.set(position, Local::Dirty(val));
    }
}

/// Gives up the value when the current opline is done. Call in the order in which the engine releases.
pub fn discard(values: &mut Values, val: Val, survivor: Survivor) {
    // The engine's copy would keep a borrowed value alive while the earlier garbage is destroyed.
    let follows_destructor = || values.state.garbage.iter().any(|&(earlier, _)| values.may_run_code(earlier));
    if val.is_owned() || may_lose_lender(values, val) && follows_destructor() {
        let val = values.own(val);
        values.state.garbage.push((val, survivor));
    }
}

/// Whether other code could take away what keeps this borrowed value alive, and notice that.
fn may_lose_lender(values: &Values, val: Val) -> bool {
    let is_exposed = match val.hold {
        Hold::Heap => true,
        Hold::Lent(0, Lender::Variable(_)) => values.has_exposed_variables(),
        _ => false,
    };
    is_exposed && val.set().intersects(Types::CONTAINER)
}

/// Takes what is unallocated out of the garbage, leaving what it alone owned.
fn drop_unallocated(values: &mut Values) {
    let mut index = 0;
    while let Some(&(val, _)) = values.state.garbage.get(index) {
        let val = values.refreshed(val);
        let Some(id) = val.fresh() else {
            values.state.garbage[index].0 = val;
            index += 1;
            continue;
        };
        values.own_where(|val| val.hold == Hold::Heap && val.fresh().is_some());
        let (at, fresh) = (values.state.fresh_index(id).expect("an owned value is alive"), &mut values.state.fresh);
        fresh[at].owners -= 1;
        let fields = if fresh[at].owners == 0 { fresh.remove(at).fields } else { Vec::new() };
        let later = values.state.garbage.split_off(index + 1);
        values.state.garbage.pop();
        fields.into_iter().filter_map(Local::val).for_each(|field| discard(values, field, Survivor::Root));
        values.state.garbage.extend(later);
    }
}

/// Releases the garbage. The interpreter would go on at `resume`, should some of it have a destructor.
pub fn collect(values: &mut Values, resume: u32) {
    if values.state.garbage.is_empty() {
        return;
    }
    drop_unallocated(values);
    let types = values.state.garbage.iter().fold(Types::empty(), |all, (val, _)| all | val.set());
    let frees_others = types.intersects(Types::CONTAINER);
    own_heap_borrows(values, if frees_others { Types::COUNTED } else { types & Types::STRING });

    if let Some(attempt) = values.state.attempt.as_ref().filter(|_| frees_others) {
        // What it has changed may be among what is freed, or be a cycle by now.
        values.attempt_has_failed |= !attempt.has_changed_nothing();
        return std::mem::take(&mut values.state.garbage)
            .into_iter()
            .for_each(|(val, _)| Door::release_inert(values, val));
    }
    if frees_others && !values.may_exit() {
        let door = Door::open(values);
        collect_through(values, &door);
        values.emit(Op::CheckException, &[]);
        return door.close(values);
    }
    // Each snapshot has the garbage that is left.
    while !values.state.garbage.is_empty() {
        let (val, survivor) = values.state.garbage.remove(0);
        if val.set().intersects(Types::CONTAINER) {
            let args = [values.payload(val), values.tag(val)];
            exits::leaving(values, Op::Release(fit(survivor, val)), &args, Reason::Destructor, resume);
        } else {
            release_string(values, val);
        }
    }
}

/// Releases the garbage without leaving native code. Returns whether there was any.
pub fn collect_through(values: &mut Values, door: &Door) -> bool {
    drop_unallocated(values);
    let garbage = std::mem::take(&mut values.state.garbage);
    garbage.iter().for_each(|&(val, survivor)| release_through(values, door, val, survivor));
    !garbage.is_empty()
}

pub fn release_through(values: &mut Values, door: &Door, val: Val, survivor: Survivor) {
    if val.set().intersects(Types::CONTAINER) {
        let args = [values.payload(val), values.tag(val)];
        door.emit(values, Op::ReleaseInPlace(fit(survivor, val)), &args);
    } else {
        release_string(values, val);
    }
}

/// For a value that is no container.
pub fn release_string(values: &mut Values, val: Val) {
    if val.may_be_counted() {
        let args = [values.payload(val), values.tag(val)];
        values.emit(Op::ReleaseString, &args);
    }
}

fn fit(survivor: Survivor, val: Val) -> Survivor {
    let may_be_reference = val.set().contains(Types::REFERENCE);
    if survivor == Survivor::Root && may_be_reference { Survivor::RootThroughReference } else { survivor }
}
