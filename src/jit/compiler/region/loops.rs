//! Loops. A header takes the types that its entry has; a back edge that brings others widens them for the next build.
//!
//! The first iteration of a small innermost loop is built apart. Its loads and guards then dominate the loop, so value
//! numbering removes the invariant ones from it, and types have settled by the time the header is made.

use super::Builder;
use super::flow::LoopSummary;
use super::merge::{Form, Path, Storage, is_at_hand};
use super::state::{Fresh, Key, Part, Position, Temp};
use super::value::{Hold, Local, Type};
use crate::ffi::sys;
use crate::jit::Tier;
use crate::jit::ir::{Args, Block, Op};
use crate::jit::types::Types;
use crate::optimizer::Loop;
use rustc_hash::FxHashMap;

const MAX_PEELED_OPLINES: usize = 150;
/// Beyond this many oplines in the region, no more loops are peeled.
const PEELING_BUDGET: u32 = 1500;

/// What earlier builds found that a loop's header must allow for.
#[derive(Default)]
pub struct Hint {
    forms: FxHashMap<Position, (Type, Hold)>,
    height: usize,
    allocates_all: bool,
}

/// By the inlined call that a loop is in, and its header's opline.
pub type Hints = FxHashMap<(u64, u32), Hint>;

pub struct OpenLoop {
    header: u32,
    block: Block,
    height: usize,
    fresh: Vec<Fresh>,
    /// With which of each one's two words are parameters.
    locals: Vec<(Position, Local, [bool; 2])>,
}

impl Builder<'_> {
    pub fn build_loop(&mut self, target: Loop) {
        let flow = self.unit().flow.clone();
        let header = flow.header_opline(target);
        let is_inside = |index| index != header && flow.is_in_loop(target, index);
        let enters_midway = self.unit().pending.oplines().any(is_inside);
        if !enters_midway && self.unit().pending.first_in(header..header + 1).is_none() {
            return;
        }
        let summary = flow.summary(self.unit().function, target);
        let peels = self.is_worth_peeling(&summary);
        self.loop_depth += 1;
        if enters_midway || peels {
            self.walk(Some(target));
            self.abandon_pending(is_inside);
        }
        let paths: Vec<_> = self.unit_mut().pending.take(header).collect();
        if !paths.is_empty() {
            self.unit_mut().index = header;
            let paths =
                paths.into_iter().filter_map(|path| self.prune(path, flow.facts.loops.header(target))).collect();
            let path = self.merge(paths);
            self.resume(path);
            self.open_loop(header, &summary, peels);
            self.walk(Some(target));
            self.abandon_pending(is_inside);
            self.unit_mut().loops.pop();
        }
        self.loop_depth -= 1;
    }

    fn is_worth_peeling(&mut self, summary: &LoopSummary) -> bool {
        let sites = self.unit().record.sites();
        let size = summary
            .oplines
            .iter()
            .filter(|&&index| !self.plan.speculates || sites[index as usize].count() != 0)
            .count();
        self.plan.tier == Tier::Thorough
            && !summary.has_inner_loops
            && size <= if self.plan.speculates { MAX_PEELED_OPLINES } else { MAX_PEELED_OPLINES / 3 }
            && self.oplines < PEELING_BUDGET
            && !self.calls_out(&summary.oplines)
    }

    fn hint(&mut self, header: u32) -> &mut Hint {
        self.hints.entry((self.unit().key, header)).or_default()
    }

    fn open_loop(&mut self, header: u32, summary: &LoopSummary, is_peeled: bool) {
        let Hint { height, allocates_all, .. } = *self.hint(header);
        self.raise_stack(height);
        if allocates_all {
            self.allocate_all();
        }
        let (depth, first) = (self.state.depth(), self.unit().function.op(header));
        if let (sys::ZEND_FE_FETCH_R, Some(iterator)) = (first.opcode(), first.op1().slot()) {
            let position = Temp(iterator, Part::Position);
            let val = self.peek(self.here(Key::Temp(position)));
            self.set_temp(position, val);
        }
        let is_written = |position| match position {
            Position::Frame(at, Key::Variable(index)) => at == depth && summary.writes[index as usize],
            Position::Frame(at, Key::Temp(_)) => at == depth,
            _ => false,
        };
        for (position, val) in self.state.dirty_where(|val| val.fresh().is_some()) {
            if is_written(position) {
                self.payload(val);
            }
        }

        let (block, mut state) = (self.graph.new_block(false), self.state.clone());
        let (mut arguments, mut locals) = (Args::new(), Vec::new());
        for (position, local) in self.state.locals(0).collect::<Vec<_>>() {
            if matches!(position, Position::Field(..)) || local.val().is_some_and(|val| val.fresh().is_some()) {
                locals.push((position, local, [false; 2]));
                continue;
            }
            let form = self.header_form(header, position, is_written(position) && !is_peeled);
            let words = self.conform(position, form);
            let is_fixed = [
                form.ty.set.within(Types::BARE) && form.ty.set != Types::BOOL,
                form.ty.set.tag().is_some() || form.ty.set == Types::BOOL,
            ];
            let varies = |word: usize| is_written(position) || !self.graph.op(words[word]).is_blockless();
            let is_param = [0, 1].map(|word| form.storage != Storage::InFrame && !is_fixed[word] && varies(word));
            let local = form.local([0, 1].map(|word| {
                if !is_param[word] {
                    return words[word];
                }
                arguments.push(words[word]);
                self.graph.add_param(block, self.graph.bank(words[word]))
            }));
            state.set(position, local);
            locals.push((position, local, is_param));
        }
        self.graph.terminate(self.block, Op::Jump, &arguments, &[block]);
        self.suspend();
        state.allocated.clear();
        let open = OpenLoop { header, block, height: state.height(), fresh: state.fresh.clone(), locals };
        self.unit_mut().loops.push(open);
        self.unit_mut().pending.add(header, Path { block, state });
    }

    /// With `is_unsettled`, the loop writes it and has not run yet.
    fn header_form(&mut self, header: u32, position: Position, is_unsettled: bool) -> Form {
        let mut form = Form::of(self.state.get(position));
        let is_variable = matches!(position, Position::Frame(_, Key::Variable(_)));
        // Counters, sums and collections usually keep their type; anything else would only cost another build.
        if is_unsettled
            && is_variable
            && ![Types::INT, Types::FLOAT, Types::ARRAY, Types::STRING, Types::REFERENCE].contains(&form.ty.set)
        {
            (form.ty, form.hold) = ((form.ty.set | Types::ANY).into(), Hold::Owned);
        }
        if let Some(&(ty, hold)) = self.hint(header).forms.get(&position) {
            (form.ty, form.hold) = (form.ty.join(ty), form.hold.join(hold));
        }
        let is_at_hand = is_at_hand(&self.state, position);
        if is_at_hand && is_variable || form.storage == Storage::Cached {
            let is_cached = is_at_hand && form.storage != Storage::InFrame && Form::is_worth_caching(form.ty);
            form = Form {
                storage: if is_cached { Storage::Cached } else { Storage::InFrame },
                ..Form::of(Local::InFrame(form.ty))
            };
        }
        form
    }

    /// Ends the path with a jump back, if `target` starts a loop that is being built.
    pub fn close_loop(&mut self, target: u32) -> bool {
        let Some(index) = self.unit().loops.iter().position(|open| open.header == target) else { return false };
        let (flow, current) = (self.unit().flow.clone(), self.unit().index);
        let path = self.suspend().and_then(|path| self.prune(path, flow.facts.cfg.block_at(target)));
        self.resume(path.expect("pruning keeps the path"));
        self.poll_interrupt(target);
        let open = self.unit_mut().loops.remove(index);
        if self.fits(&open) {
            let mut arguments = Args::new();
            for &(position, local, is_param) in open
                .locals
                .iter()
                .filter(|it| !matches!(it.0, Position::Field(..)) && it.1.val().is_none_or(|val| val.fresh().is_none()))
            {
                let words = self.conform(position, Form::of(local));
                arguments.extend([0, 1].into_iter().filter(|&word| is_param[word]).map(|word| words[word]));
            }
            self.graph.terminate(self.block, Op::Jump, &arguments, &[open.block]);
        } else {
            self.must_rebuild = true;
        }
        self.unit_mut().loops.insert(index, open);
        self.unit_mut().index = current;
        self.suspend();
        true
    }

    /// Brings the stack and what is unallocated into the header's shape. Whatever does not fit goes into the hint.
    fn fits(&mut self, open: &OpenLoop) -> bool {
        let height = self.state.height();
        if height > open.height && !self.is_cold() {
            self.hint(open.header).height = height;
            return false;
        }
        self.raise_stack(open.height);
        self.lower_stack(open.height);
        while let Some(fresh) = self.state.fresh.iter().find(|fresh| open.fresh.iter().all(|old| old.id != fresh.id)) {
            self.allocate(fresh.id);
        }
        let holds_fresh = |local: Local| local.val().is_some_and(|val| val.fresh().is_some());
        let moved = |&(position, local, _): &(Position, Local, _)| {
            (holds_fresh(local) || holds_fresh(self.state.get(position))) && self.state.get(position) != local
        };
        if self.state.fresh != open.fresh || open.locals.iter().any(moved) {
            self.hint(open.header).allocates_all = true;
            return false;
        }

        // The header takes any temporary that it does not list to be in the frame.
        for (position, _) in self.state.dirty_where(|_| true) {
            if open.locals.iter().all(|listed| listed.0 != position) {
                self.flush(position);
            }
        }

        let mut fits = true;
        for &(position, local, _) in &open.locals {
            let (wanted, actual) = (Form::of(local), Form::of(self.state.get(position)));
            if wanted.ty.covers(actual.ty)
                && (wanted.storage != Storage::Dirty || wanted.hold.join(actual.hold) == wanted.hold)
            {
                continue;
            }
            fits = false;
            let joined = (wanted.ty.join(actual.ty), wanted.hold.join(actual.hold));
            // A second miss gives up on the type, so that builds are few.
            let give_up = |(ty, _): &mut (Type, Hold)| {
                let is_value = joined.0.set.within(Types::VARIABLE) && joined.0.set != ty.set;
                (ty.join(joined.0).set | if is_value { Types::ANY } else { Types::empty() }).into()
            };
            self.hint(open.header)
                .forms
                .entry(position)
                .and_modify(|old| *old = (give_up(old), old.1.join(joined.1)))
                .or_insert(joined);
        }
        fits
    }
}
