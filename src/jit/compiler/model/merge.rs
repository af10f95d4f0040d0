//! Joining paths: each brings its state to a common form, and what differs becomes block parameters.

use super::frames;
use super::state::{CallKind, Fresh, Key, Path, PendingCall, Position, Progress, State};
use super::value::{FreshId, Hold, Local, Repr, Type, Val};
use super::values::Values;
use crate::jit::ir::{Args, Op, Value};
use crate::jit::types::Types;
use std::rc::Rc;

/// Finding what more paths than this all leave unallocated would take too long.
const MAX_PATHS_COMPARED: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    InFrame,
    Cached,
    Dirty,
}

/// How every path must hold a local.
#[derive(Clone, Copy)]
pub struct Form {
    pub ty: Type,
    pub hold: Hold,
    pub storage: Storage,
}

impl Form {
    pub fn of(local: Local) -> Self {
        let storage = match local {
            Local::InFrame(_) => Storage::InFrame,
            Local::Cached(_) => Storage::Cached,
            Local::Dirty(_) => Storage::Dirty,
        };
        let in_frame = if local.ty().set.intersects(Types::COUNTED) { Hold::Owned } else { Hold::Lasting };
        Self { ty: local.ty(), hold: local.dirty().map_or(in_frame, |val| val.hold), storage }
    }

    /// A register is worth it for a value that needs no tag test.
    pub fn is_worth_caching(ty: Type) -> bool {
        ty.set.code().is_some() || ty.set == Types::BOOL
    }

    pub fn local(self, [payload, tag]: [Value; 2]) -> Local {
        let repr = if self.ty.set == Types::BOOL { Repr::Bool(payload) } else { Repr::Plain { payload, tag } };
        let val = Val { ty: self.ty, repr, hold: self.hold };
        match self.storage {
            Storage::InFrame => Local::InFrame(self.ty),
            Storage::Cached => Local::Cached(val),
            Storage::Dirty => Local::Dirty(val),
        }
    }
}

fn on_each(values: &mut Values, paths: &mut [Path], mut action: impl FnMut(&mut Values, usize)) {
    for (index, path) in paths.iter_mut().enumerate() {
        values.block = path.block;
        std::mem::swap(&mut values.state, &mut path.state);
        action(values, index);
        std::mem::swap(&mut values.state, &mut path.state);
    }
}

/// Brings a local into a form that covers it, and returns its payload and tag as that form has them.
pub fn conform(values: &mut Values, position: Position, form: Form) -> [Value; 2] {
    let zero = values.int(0);
    match form.storage {
        Storage::Dirty if form.hold == Hold::Owned => values.own_at(position),
        Storage::Dirty => {}
        _ => frames::flush(values, position),
    }
    if form.storage == Storage::InFrame {
        return [zero; 2];
    }
    let val = values.peek(position);
    let payload = match form.ty.set {
        Types::BOOL => {
            let is_true = values.has_type(val, Types::TRUE);
            return [if let Repr::Bool(flag) = val.repr { flag } else { values.flag(is_true) }, zero];
        }
        Types::FLOAT => values.payload(val),
        _ => values.bits(val),
    };
    [payload, values.tag(val)]
}

pub fn merge(values: &mut Values, mut paths: Vec<Path>) -> Path {
    if paths.len() == 1 {
        return paths.remove(0);
    }
    let is_cold: Vec<bool> = paths.iter().map(|path| values.graph.blocks[path.block].cold).collect();
    let all_cold = is_cold.iter().all(|&cold| cold);
    // Slow paths adapt to the others.
    let leads: Vec<bool> = is_cold.iter().map(|&cold| !cold || all_cold).collect();
    for path in &paths {
        values.switch_to(path.block);
    }
    align_stacks(values, &mut paths, &leads);
    align_fresh(values, &mut paths);

    let (block, mut state) = (values.graph.new_block(all_cold), paths[0].state.clone());
    let mut arguments = vec![Args::new(); paths.len()];
    let mut words = vec![[values.int(0); 2]; paths.len()];
    for position in differences(&paths) {
        let form = common_form(&paths, &leads, position);
        on_each(values, &mut paths, |values, index| words[index] = conform(values, position, form));
        let joined = [0, 1].map(|word| {
            if words.iter().all(|other| other[word] == words[0][word]) {
                return words[0][word];
            }
            arguments.iter_mut().zip(&words).for_each(|(arguments, words)| arguments.push(words[word]));
            let bank = values.graph.bank(words[0][word]);
            values.graph.add_param(block, bank)
        });
        state.set(position, form.local(joined));
    }
    for (path, arguments) in paths.iter().zip(arguments) {
        values.graph.terminate(path.block, Op::Jump, &arguments, &[block]);
    }
    for depth in 0..state.frames.len() {
        if state.frames[depth].scope_is_checked && paths.iter().any(|path| !path.state.frames[depth].scope_is_checked) {
            state.frame_at(depth).scope_is_checked = false;
        }
    }
    if let Some(attempt) =
        state.attempt.as_mut().filter(|_| paths.iter().any(|it| it.state.attempt != paths[0].state.attempt))
    {
        attempt.progress = Progress::Final;
    }
    state.allocated.clear();
    Path { block, state }
}

/// Makes the same frames and calls exist on every path.
fn align_stacks(values: &mut Values, paths: &mut [Path], leads: &[bool]) {
    let mut kinds: Vec<_> = paths[0].state.stack().map(|(depth, index, call)| (depth, index, call.kind)).collect();
    for path in &paths[1..] {
        for ((depth, index, kind), (.., other)) in kinds.iter_mut().zip(path.state.stack()) {
            // A name may give two functions' arguments different positions.
            let is_alike = paths[0].state.frames[*depth].call(*index).arg_count == other.arg_count;
            *kind = if is_alike { kind.join(other.kind) } else { CallKind::Opaque };
        }
    }
    let opaque = kinds.iter().rposition(|kind| kind.2 == CallKind::Opaque).map_or(0, |last| last + 1);
    let height = paths.iter().zip(leads).filter(|it| *it.1).map(|it| it.0.state.height()).fold(opaque, usize::max);
    on_each(values, paths, |values, _| {
        frames::raise_stack(values, height);
        frames::lower_stack(values, height);
        for &(depth, index, kind) in &kinds {
            let own = values.state.frames[depth].call(index).kind;
            if own != kind {
                frames::ready_callee(values, own);
                let call = values.state.frame_at(depth).call_mut(index);
                *call =
                    if kind == CallKind::Opaque { PendingCall::opaque() } else { PendingCall { kind, ..call.clone() } };
            }
        }
    });
}

/// Allocates whatever is not unallocated, with the same owners, on every path.
fn align_fresh(values: &mut Values, paths: &mut [Path]) {
    if paths.len() > MAX_PATHS_COMPARED {
        return on_each(values, paths, |values, _| values.allocate_all());
    }
    while let Some((index, id)) =
        (0..paths.len()).find_map(|index| Some((index, stray_fresh(paths, &paths[index].state)?)))
    {
        on_each(values, &mut paths[index..=index], |values, _| {
            values.allocate(id);
        });
    }
}

fn stray_fresh(paths: &[Path], state: &State) -> Option<FreshId> {
    if state.fresh.is_empty() {
        return None;
    }
    let differs = |index: usize| {
        let fresh = &state.fresh[index];
        let alike = |other: &Fresh| {
            (other.id, other.owners, other.fields.len()) == (fresh.id, fresh.owners, fresh.fields.len())
                && other.shape == fresh.shape
        };
        paths.iter().any(|path| !path.state.fresh.get(index).is_some_and(alike))
    };
    if let Some(index) = (0..state.fresh.len()).find(|&index| differs(index)) {
        // One that all have may only be out of step because of another path's stray.
        let is_everywhere = |id| paths.iter().all(|path| path.state.fresh_index(id).is_some());
        let stray = state.fresh.iter().map(|fresh| fresh.id).find(|&id| !is_everywhere(id));
        let others_have_strays = paths.iter().any(|path| path.state.fresh.iter().any(|fresh| !is_everywhere(fresh.id)));
        return stray.or((!others_have_strays).then_some(state.fresh[index].id));
    }
    let disagrees =
        |&(position, val): &(Position, Val)| paths.iter().any(|path| path.state.get(position) != Local::Dirty(val));
    state.dirty_where(|val| val.fresh().is_some()).into_iter().find(disagrees).and_then(|(_, val)| val.fresh())
}

fn differences(paths: &[Path]) -> Vec<Position> {
    let first = &paths[0].state;
    let mut positions = Vec::new();
    for (depth, frame) in first.frames.iter().enumerate() {
        let others =
            || paths[1..].iter().map(|path| &path.state.frames[depth]).filter(|other| !Rc::ptr_eq(other, frame));
        if others().next().is_none() {
            continue;
        }
        frame.locals().for_each(|(key, local)| {
            if others().any(|other| other.get(key) != local) {
                positions.push(Position::Frame(depth, key));
            }
        });
        for &(temp, _) in
            others().flat_map(|other| &other.temps).filter(|it| frame.temps.iter().all(|own| own.0 != it.0))
        {
            if !positions.contains(&Position::Frame(depth, Key::Temp(temp))) {
                positions.push(Position::Frame(depth, Key::Temp(temp)));
            }
        }
    }
    let fields = first
        .locals(first.frames.len())
        .filter(|&(position, local)| paths.iter().any(|path| path.state.get(position) != local));
    positions.extend(fields.map(|it| it.0));
    positions
}

fn common_form(paths: &[Path], leads: &[bool], position: Position) -> Form {
    let forms = || paths.iter().map(|path| Form::of(path.state.get(position)));
    let ty = forms().map(|form| form.ty).reduce(Type::join).expect("there are paths");
    let hold = forms().map(|form| form.hold).fold(Hold::Lasting, Hold::join);
    let leaders = || forms().zip(leads).filter(|it| *it.1).map(|it| it.0.storage);
    let storage = match position {
        _ if !paths[0].state.is_at_hand(position) => {
            if leaders().any(|it| it == Storage::Dirty) {
                Storage::Dirty
            } else {
                Storage::InFrame
            }
        }
        Position::Frame(_, Key::Temp(_)) if leaders().any(|it| it == Storage::Dirty) => Storage::Dirty,
        _ if Form::is_worth_caching(ty) && leaders().all(|it| it != Storage::InFrame) => Storage::Cached,
        _ => Storage::InFrame,
    };
    Form { ty, storage, hold: if storage == Storage::Dirty { hold } else { Form::of(Local::InFrame(ty)).hold } }
}
