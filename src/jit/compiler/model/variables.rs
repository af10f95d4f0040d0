//! Writing to variables, temporaries, elements and properties.

use super::garbage::{discard, own_heap_borrows, recall_loans};
use super::state::{Key, Temp};
use super::value::{Hold, Lender, Local, Place, Val};
use super::values::Values;
use super::{attempts, frames};
use crate::ffi::Slot;
use crate::jit::ir::Survivor;
use crate::jit::types::Types;

#[derive(Clone, Copy)]
pub enum Target {
    Variable(u32),
    Memory(Place),
    /// The value of a reference, which typed properties may constrain.
    Referent(Place),
    /// Of an unallocated object.
    Field(Val, usize),
}

pub fn set_temp(values: &mut Values, temp: Temp, val: Val) {
    let (val, home) = (values.refreshed(val), values.here(Key::Temp(temp)));
    values.state.set(home, Local::Dirty(val));
}

pub fn remove_temp(values: &mut Values, temp: Temp) -> Val {
    let val = values.temp(temp);
    values.state.frame_mut().temps.retain(|it| it.0 != temp);
    val
}

/// A copy of a variable's value.
pub fn lend(values: &mut Values, variable: u32) -> Val {
    let home = values.here(Key::Variable(variable));
    let val = values.peek(home);
    if val.ty.unique {
        values.state.get_mut(home).ty_mut().unique = false;
    }
    let loan = Hold::Lent(values.state.depth(), Lender::Variable(variable));
    val.held(if val.hold == Hold::Lasting { Hold::Lasting } else { loan })
}

/// Replaces a variable's value, even if that is a reference.
pub fn set_variable(values: &mut Values, index: u32, val: Val) {
    let (home, lender) = (values.here(Key::Variable(index)), Lender::Variable(index));
    let (local, exists) = (values.state.get(home), values.own_call().exists);
    // Code that reaches variables by name finds the frame through the symbol table, even after a fatal error.
    let stays_out = !exists || values.unallocated(val).is_some() && !values.current().flow.facts.has_dynamic_locals();
    if !stays_out {
        values.materialize(val);
    }
    let needs_count = exists || val.hold == Hold::Lent(values.state.depth(), lender);
    let val = if needs_count { values.own(val) } else { values.refreshed(val) };
    if local.ty().set.intersects(Types::COUNTED) {
        let old = values.peek(home);
        recall_loans(values, lender, old.hold);
        discard(values, old, Survivor::Root);
    }
    let in_frame = if local.dirty().is_some() { Types::UNCOUNTED } else { local.ty().set };
    if exists && (!stays_out || in_frame.intersects(Types::COUNTED)) {
        let (place, stored) = (values.slot_place(Slot(index)), if stays_out { values.bare(Types::NULL) } else { val });
        values.store_zval(place, stored, in_frame);
    }
    values.state.set(home, if stays_out { Local::Dirty(val) } else { Local::Cached(val) });
}

/// Gives the current opline's result. That may have an operand's slot, so the operands are used up first.
pub fn set_result(values: &mut Values, val: Val) {
    use crate::ffi::Operand::{Cv, Tmp, Var};
    match values.op().result() {
        Tmp(slot) | Var(slot) => set_temp(values, Temp::zval(slot), val),
        Cv(slot) => {
            // The optimizer writes a result to a variable only where that holds nothing to release.
            let home = values.here(Key::Variable(slot.0));
            let nothing = match values.state.get(home) {
                local if !local.ty().set.intersects(Types::COUNTED) => None,
                Local::Dirty(_) => Some(Local::Dirty(values.bare(Types::UNDEF))),
                _ => Some(Local::InFrame(Types::UNCOUNTED.into())),
            };
            nothing.into_iter().for_each(|nothing| values.state.set(home, nothing));
            set_variable(values, slot.0, val);
        }
        _ if val.is_owned() => discard(values, val, Survivor::Ignore),
        _ => {}
    }
}

/// Replaces `old`, which is no reference. Returns a copy of the new value.
pub fn write(values: &mut Values, target: Target, old: Val, new: Val) -> Val {
    match target {
        Target::Variable(index) => {
            set_variable(values, index, new);
            if values.wants_result() { lend(values, index) } else { new.held(Hold::Lasting) }
        }
        Target::Memory(place) | Target::Referent(place) => {
            values.materialize(new);
            let new = values.own(new);
            attempts::overwrite(values, place, old, new);
            discard(values, old.held(Hold::Owned), Survivor::Root);
            new.held(Hold::Heap)
        }
        Target::Field(object, field) => {
            let index = object.fresh().and_then(|id| values.state.fresh_index(id));
            let index = index.expect("nothing allocates an object between finding and writing a field");
            let new = values.refreshed(new);
            let old = std::mem::replace(&mut values.state.fresh[index].fields[field], Local::Dirty(new));
            discard(values, old.val().expect("fields are in registers"), Survivor::Root);
            values.state.fresh[index].field(field)
        }
    }
}

/// Call before changing a string or array in place where its count is 1: makes the count true.
pub fn count_copies(values: &mut Values, target: Target, types: Types) {
    let Target::Variable(index) = target else { return own_heap_borrows(values, types) };
    recall_loans(values, Lender::Variable(index), Hold::Owned);
    values.own_at(values.here(Key::Variable(index)));
}

/// Likewise, and makes the frame hold what the variable does.
pub fn settle_for_change(values: &mut Values, target: Target, types: Types) {
    count_copies(values, target, types);
    if let (Target::Variable(index), true) = (target, values.own_call().exists) {
        frames::flush(values, values.here(Key::Variable(index)));
    }
}

/// Writes a value, with its count, over one whose count has gone elsewhere. Leaves the state as it is.
pub fn store_over(values: &mut Values, target: Target, val: Val) {
    let place = match target {
        Target::Variable(_) if !values.own_call().exists => return,
        Target::Variable(index) => values.slot_place(Slot(index)),
        Target::Memory(place) | Target::Referent(place) => place,
        Target::Field(..) => unreachable!("an object is allocated before its strings or arrays change in place"),
    };
    values.store_zval(place, val, Types::SLOT);
}

/// Tells the state of what `store_over` wrote.
pub fn note_stored(values: &mut Values, target: Target, val: Val) {
    if let Target::Variable(index) = target {
        let local = if values.own_call().exists { Local::Cached(val) } else { Local::Dirty(val) };
        values.state.set(values.here(Key::Variable(index)), local);
    }
}
