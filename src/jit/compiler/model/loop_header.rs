//! The state at the top of a loop, which every back edge must be brought to.
//!
//! A header takes the types that the loop is entered with, before its body has been seen. Where a back edge brings
//! others, it leaves a hint, and the region is built again.

use super::frames;
use super::merge::{Form, Storage, conform};
use super::state::{Fresh, Key, Part, Path, Position, Temp};
use super::value::{Hold, Local, Type};
use super::values::Values;
use super::variables::set_temp;
use crate::ffi::sys;
use crate::jit::ir::{Args, Block, Op};
use crate::jit::types::Types;
use rustc_hash::FxHashMap;

/// What earlier builds found that a loop's header must allow for.
#[derive(Default)]
pub struct Hint {
    forms: FxHashMap<Position, (Type, Hold)>,
    height: usize,
    allocates_all: bool,
}

pub struct LoopHeader {
    block: Block,
    height: usize,
    fresh: Vec<Fresh>,
    /// With which of each one's two words are parameters.
    locals: Vec<(Position, Local, [bool; 2])>,
}

/// Counters, sums and collections usually keep their type.
const STEADY_TYPES: [Types; 5] = [Types::INT, Types::FLOAT, Types::ARRAY, Types::STRING, Types::REFERENCE];

fn holds_fresh(local: Local) -> bool {
    local.val().is_some_and(|val| val.fresh().is_some())
}

/// Unallocated values, and what holds them, stay exactly as they are throughout the loop.
fn is_fixed(position: Position, local: Local) -> bool {
    matches!(position, Position::Field(..)) || holds_fresh(local)
}

impl LoopHeader {
    /// Ends the current path with a jump to a new header, at the current opline, and returns the path from there.
    /// `is_written` says what the loop may change, and `has_run` that its first iteration has been built.
    pub(super) fn open(
        values: &mut Values,
        hint: &Hint,
        is_written: &dyn Fn(Position) -> bool,
        has_run: bool,
    ) -> (Self, Path) {
        frames::raise_stack(values, hint.height);
        if hint.allocates_all {
            values.allocate_all();
        }
        // A `foreach` keeps its position in a register.
        if let (sys::ZEND_FE_FETCH_R, Some(iterator)) = (values.op().opcode(), values.op().op1().slot()) {
            let val = values.temp(Temp(iterator, Part::Position));
            set_temp(values, Temp(iterator, Part::Position), val);
        }
        let unallocated = values.state.dirty_where(|val| val.fresh().is_some());
        unallocated.into_iter().filter(|it| is_written(it.0)).for_each(|(_, val)| values.materialize(val));

        let (block, mut state) = (values.graph.new_block(false), values.state.clone());
        let (mut arguments, mut locals) = (Args::new(), Vec::new());
        for (position, local) in values.state.locals(0).collect::<Vec<_>>() {
            if is_fixed(position, local) {
                locals.push((position, local, [false; 2]));
                continue;
            }
            let form = header_form(values, hint, position, is_written(position) && !has_run);
            let (mut words, set) = (conform(values, position, form), form.ty.set);
            let type_decides =
                [set.within(Types::BARE) && set != Types::BOOL, set.tag().is_some() || set == Types::BOOL];
            let varies = |word: usize| is_written(position) || !values.graph.op(words[word]).is_blockless();
            let is_param = [0, 1].map(|word| form.storage != Storage::InFrame && !type_decides[word] && varies(word));
            for word in words.iter_mut().zip(is_param).filter_map(|(word, is_param)| is_param.then_some(word)) {
                arguments.push(*word);
                let bank = values.graph.bank(*word);
                *word = values.graph.add_param(block, bank);
            }
            state.set(position, form.local(words));
            locals.push((position, form.local(words), is_param));
        }
        let entry = Path::suspend(values).block;
        values.graph.terminate(entry, Op::Jump, &arguments, &[block]);
        state.allocated.clear();
        (Self { block, height: state.height(), fresh: state.fresh.clone(), locals }, Path { block, state })
    }

    /// Ends the current path with a jump back. Returns false if it does not fit, having added to the hint.
    pub(super) fn close(&self, values: &mut Values, hint: &mut Hint) -> bool {
        values.attempt_has_failed |= values.state.attempt.as_ref().is_some_and(|it| !it.has_changed_nothing());
        if !self.align_shape(values, hint) || !self.covers_types(values, hint) {
            return false;
        }
        let mut arguments = Args::new();
        for &(position, local, is_param) in self.locals.iter().filter(|it| !is_fixed(it.0, it.1)) {
            let words = conform(values, position, Form::of(local));
            arguments.extend([0, 1].into_iter().filter(|&word| is_param[word]).map(|word| words[word]));
        }
        let latch = Path::suspend(values).block;
        values.graph.terminate(latch, Op::Jump, &arguments, &[self.block]);
        true
    }

    /// Brings the stack, and what is unallocated, into the header's shape.
    fn align_shape(&self, values: &mut Values, hint: &mut Hint) -> bool {
        let height = values.state.height();
        // Frames that each iteration needs are better made once.
        if height > self.height && !values.is_cold() {
            hint.height = height;
            return false;
        }
        frames::raise_stack(values, self.height);
        frames::lower_stack(values, self.height);
        while let Some(new) = values.state.fresh.iter().find(|fresh| self.fresh.iter().all(|old| old.id != fresh.id)) {
            values.allocate(new.id);
        }
        let has_moved = |&(position, local, _): &(Position, Local, _)| {
            let now = values.state.get(position);
            (holds_fresh(local) || holds_fresh(now)) && now != local
        };
        if values.state.fresh != self.fresh || self.locals.iter().any(has_moved) {
            hint.allocates_all = true;
            return false;
        }
        // The header takes any temporary that it does not list to be in the frame.
        for (position, _) in values.state.dirty_where(|_| true) {
            if self.locals.iter().all(|listed| listed.0 != position) {
                frames::flush(values, position);
            }
        }
        true
    }

    fn covers_types(&self, values: &Values, hint: &mut Hint) -> bool {
        let mut covers = true;
        for &(position, local, _) in &self.locals {
            let (wanted, actual) = (Form::of(local), Form::of(values.state.get(position)));
            let (ty, hold) = (wanted.ty.join(actual.ty), wanted.hold.join(actual.hold));
            if wanted.ty.covers(actual.ty) && (wanted.storage != Storage::Dirty || hold == wanted.hold) {
                continue;
            }
            covers = false;
            // A second miss gives up on the type, so that builds are few.
            let give_up = |(old_type, old_hold): &mut (Type, Hold)| {
                let is_value = ty.set.within(Types::VARIABLE) && ty.set != old_type.set;
                let set = old_type.set | ty.set | if is_value { Types::ANY } else { Types::empty() };
                (*old_type, *old_hold) = (set.into(), old_hold.join(hold));
            };
            hint.forms.entry(position).and_modify(give_up).or_insert((ty, hold));
        }
        covers
    }
}

/// With `is_unsettled`, the loop writes it and has not run yet.
fn header_form(values: &Values, hint: &Hint, position: Position, is_unsettled: bool) -> Form {
    let mut form = Form::of(values.state.get(position));
    let is_variable = matches!(position, Position::Frame(_, Key::Variable(_)));
    // Betting on any other type would only cost another build.
    if is_unsettled && is_variable && !STEADY_TYPES.contains(&form.ty.set) {
        (form.ty, form.hold) = ((form.ty.set | Types::ANY).into(), Hold::Owned);
    }
    if let Some(&(ty, hold)) = hint.forms.get(&position) {
        (form.ty, form.hold) = (form.ty.join(ty), form.hold.join(hold));
    }
    let is_at_hand = values.state.is_at_hand(position);
    if is_at_hand && is_variable || form.storage == Storage::Cached {
        let is_cached = is_at_hand && form.storage != Storage::InFrame && Form::is_worth_caching(form.ty);
        let storage = if is_cached { Storage::Cached } else { Storage::InFrame };
        form = Form { storage, ..Form::of(Local::InFrame(form.ty)) };
    }
    form
}
