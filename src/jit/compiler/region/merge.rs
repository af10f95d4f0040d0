//! Paths, and joining them: each brings its state to a common form, and what differs becomes block parameters.

use super::Builder;
use super::emit::Check;
use super::state::{Call, CallKind, Key, Position, State};
use super::value::{Hold, Local, Repr, Type, Val};
use crate::jit::ir::{Args, Block, Op, Value};
use crate::jit::types::Types;
use std::rc::Rc;

/// Code that is to be continued.
pub struct Path {
    pub block: Block,
    pub state: State,
}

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

impl Builder<'_> {
    /// Ends the current path here. Until the next `resume`, code goes to a block that nothing reaches.
    pub fn suspend(&mut self) -> Option<Path> {
        let path = std::mem::take(&mut self.is_reachable)
            .then(|| Path { block: self.block, state: std::mem::take(&mut self.state) });
        self.block = self.nowhere;
        path
    }

    pub fn resume(&mut self, path: Path) {
        self.switch_to(path.block);
        self.state = path.state;
        self.is_reachable = true;
    }

    /// Goes on where the check holds, and returns the path where it does not.
    pub fn fork(&mut self, check: Check, other_is_cold: bool) -> Path {
        Path { block: self.branch(check, other_is_cold), state: self.state.clone() }
    }

    fn on_each(&mut self, paths: &mut [Path], mut action: impl FnMut(&mut Self, usize)) {
        for (index, path) in paths.iter_mut().enumerate() {
            self.block = path.block;
            std::mem::swap(&mut self.state, &mut path.state);
            action(self, index);
            std::mem::swap(&mut self.state, &mut path.state);
        }
    }

    /// Brings a local into a form that covers it, and returns its payload and tag as that form has them.
    pub fn conform(&mut self, position: Position, form: Form) -> [Value; 2] {
        let zero = self.int(0);
        match form.storage {
            Storage::Dirty if form.hold == Hold::Owned => self.own_at(position),
            Storage::Dirty => {}
            _ => self.flush(position),
        }
        if form.storage == Storage::InFrame {
            return [zero; 2];
        }
        let val = self.peek(position);
        let payload = match form.ty.set {
            Types::BOOL => {
                let is_true = self.has_type(val, Types::TRUE);
                return [if let Repr::Bool(flag) = val.repr { flag } else { self.flag(is_true) }, zero];
            }
            Types::FLOAT => self.payload(val),
            _ => self.bits(val),
        };
        [payload, self.tag(val)]
    }

    pub fn merge(&mut self, mut paths: Vec<Path>) -> Path {
        if paths.len() == 1 {
            return paths.remove(0);
        }
        let is_cold: Vec<bool> = paths.iter().map(|path| self.graph.blocks[path.block].cold).collect();
        let all_cold = is_cold.iter().all(|&cold| cold);
        // Slow paths adapt to the others.
        let leads: Vec<bool> = is_cold.iter().map(|&cold| !cold || all_cold).collect();
        for path in &paths {
            self.switch_to(path.block);
        }
        self.align_stacks(&mut paths, &leads);
        self.align_fresh(&mut paths);

        let (block, mut state) = (self.graph.new_block(all_cold), paths[0].state.clone());
        let mut arguments = vec![Args::new(); paths.len()];
        let mut words = vec![[self.int(0); 2]; paths.len()];
        for position in differences(&paths) {
            let form = common_form(&paths, &leads, position);
            self.on_each(&mut paths, |builder, index| words[index] = builder.conform(position, form));
            let joined = [0, 1].map(|word| {
                if words.iter().all(|other| other[word] == words[0][word]) {
                    return words[0][word];
                }
                arguments.iter_mut().zip(&words).for_each(|(arguments, words)| arguments.push(words[word]));
                self.graph.add_param(block, self.graph.bank(words[0][word]))
            });
            state.set(position, form.local(joined));
        }
        for (path, arguments) in paths.iter().zip(arguments) {
            self.graph.terminate(path.block, Op::Jump, &arguments, &[block]);
        }
        for depth in 0..state.frames.len() {
            if state.frames[depth].scope_is_checked
                && paths.iter().any(|path| !path.state.frames[depth].scope_is_checked)
            {
                state.frame_at(depth).scope_is_checked = false;
            }
        }
        state.allocated.clear();
        Path { block, state }
    }

    /// Makes the same frames and calls exist on every path.
    fn align_stacks(&mut self, paths: &mut [Path], leads: &[bool]) {
        let mut kinds: Vec<_> = paths[0].state.stack().map(|(depth, index, call)| (depth, index, call.kind)).collect();
        for path in &paths[1..] {
            kinds.iter_mut().zip(path.state.stack()).for_each(|(kind, other)| kind.2 = kind.2.join(other.2.kind));
        }
        let opaque = kinds.iter().rposition(|kind| kind.2 == CallKind::Opaque).map_or(0, |last| last + 1);
        let height = paths.iter().zip(leads).filter(|it| *it.1).map(|it| it.0.state.height()).fold(opaque, usize::max);
        self.on_each(paths, |builder, _| {
            builder.raise_stack(height);
            builder.lower_stack(height);
            for &(depth, index, kind) in &kinds {
                let own = builder.state.frames[depth].call(index).kind;
                if own != kind {
                    builder.ready_callee(own);
                    let call = builder.state.frame_at(depth).call_mut(index);
                    *call = if kind == CallKind::Opaque { Call::opaque() } else { Call { kind, ..call.clone() } };
                }
            }
        });
    }

    /// Allocates whatever is not unallocated, with the same owners, on every path.
    fn align_fresh(&mut self, paths: &mut [Path]) {
        while let Some((index, id)) =
            (0..paths.len()).find_map(|index| Some((index, stray_fresh(paths, &paths[index].state)?)))
        {
            self.on_each(&mut paths[index..=index], |builder, _| {
                builder.allocate(id);
            });
        }
    }
}

fn stray_fresh(paths: &[Path], state: &State) -> Option<super::value::FreshId> {
    if state.fresh.is_empty() {
        return None;
    }
    let differs = |index: usize| {
        let fresh = &state.fresh[index];
        let alike = |other: &super::state::Fresh| {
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

/// Whether the local can be loaded from, and written to, the frame that native code has at hand.
pub fn is_at_hand(state: &State, position: Position) -> bool {
    matches!(position, Position::Frame(depth, Key::Variable(_) | Key::Temp(_)) if depth == state.real_depth())
}

fn common_form(paths: &[Path], leads: &[bool], position: Position) -> Form {
    let forms = || paths.iter().map(|path| Form::of(path.state.get(position)));
    let ty = forms().map(|form| form.ty).reduce(Type::join).expect("there are paths");
    let hold = forms().map(|form| form.hold).fold(Hold::Lasting, Hold::join);
    let leaders = || forms().zip(leads).filter(|it| *it.1).map(|it| it.0.storage);
    let storage = match position {
        _ if !is_at_hand(&paths[0].state, position) => {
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
