//! Dropping what the next block has no use for, where nothing could tell. Paths that hold less join more cheaply.

use super::garbage::{self, discard, recall_loans};
use super::state::{Key, Part, Position, Temp};
use super::value::{Lender, Local, Val};
use super::values::Values;
use crate::ffi::Slot;
use crate::jit::ir::Survivor;
use crate::jit::types::Types;
use crate::optimizer::Block;
use smallvec::SmallVec;

pub fn prune(values: &mut Values, block: Block) {
    let (flow, function) = (values.current().flow.clone(), values.function());
    let start = flow.facts.cfg.oplines(block).start;
    // On a path that can only throw, nothing reads a temporary, but unwinding still frees it.
    let is_read = |slot| flow.facts.is_live_in(block, slot) || function.unwinding_frees(slot, start);
    let depth = values.state.depth();
    let spared: SmallVec<[Slot; 4]> = values.spared.iter().filter(|it| it.0 == depth).map(|it| it.1).collect();
    let is_live = |slot| slot >= function.extra_argument(0) || spared.contains(&slot) || is_read(slot);
    // A rope's parts all belong to its first slot.
    let stays = |&(Temp(slot, part), _): &(Temp, Local)| is_live(slot) || matches!(part, Part::Rope(_));
    if !values.state.frame().temps.iter().all(stays) {
        values.state.frame_mut().temps.retain(stays);
    }
    if spared.is_empty() && (!values.own_call().exists || !values.state.fresh.is_empty()) {
        drop_dead_variables(values, is_live);
    }
}

/// Forgets the variables that no opline reads again, that the frame lacks, and that keep nothing alive.
fn drop_dead_variables(values: &mut Values, is_live: impl Fn(Slot) -> bool) {
    let (function, frame) = (values.function(), values.state.frame());
    let holds_value = |&index: &u32| frame.get(Key::Variable(index)).dirty().is_some_and(|it| it.set() != Types::UNDEF);
    // Parameters show in backtraces.
    let locals = function.callable().parameter_count()..function.variable_count();
    let dead: SmallVec<[u32; 8]> = locals.filter(holds_value).filter(|&index| !is_live(Slot(index))).collect();
    if dead.is_empty() {
        return;
    }
    let is_dead = |position| dead.iter().any(|&index| values.here(Key::Variable(index)) == position);
    let holders = values.state.dirty_where(|val| val.fresh().is_some()).into_iter();
    let in_use: Vec<Val> =
        holders.filter(|&(at, _)| !matches!(at, Position::Field(..)) && !is_dead(at)).map(|it| it.1).collect();
    for index in dead {
        let home = values.here(Key::Variable(index));
        let Some(val) = values.state.get(home).dirty().filter(|&val| is_inert(values, val, &in_use)) else { continue };
        recall_loans(values, Lender::Variable(index), val.hold);
        discard(values, val, Survivor::Ignore);
        let gone = if values.own_call().exists {
            Local::InFrame(Types::UNCOUNTED.into())
        } else {
            Local::Dirty(values.bare(Types::UNDEF))
        };
        values.state.set(home, gone);
    }
    garbage::collect(values, values.index());
}

/// Whether dropping the value frees nothing that exists, and shortens the life of no object that is still in use:
/// such an object may yet be given a weak reference, or a property with a destructor.
fn is_inert(values: &Values, val: Val, in_use: &[Val]) -> bool {
    let Some(fresh) = values.unallocated(val) else { return !val.may_be_counted() };
    let is_used_object = val.set() == Types::OBJECT && in_use.iter().any(|&user| values.reaches(user, val));
    !is_used_object && fresh.values().all(|field| is_inert(values, field, in_use))
}
