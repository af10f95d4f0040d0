//! Visits a function's oplines in an order in which every path to one is known before it is lowered.

use super::merge::Path;
use super::state::{Key, Part, Position};
use super::value::{Lender, Local, Val};
use super::{Builder, Lowered};
use crate::ffi::{Slot, sys};
use crate::jit::ir::{Reason, Survivor};
use crate::jit::profile::Port;
use crate::jit::types::Types;
use crate::jit::{jit, runtime::entry};
use crate::optimizer::opcodes::Traits;
use crate::optimizer::{Block, Loop};
use smallvec::{SmallVec, smallvec};
use std::fmt::Write;
use std::ops::Range;

/// How many paths may each get their own copy of a small opline, to keep what they know.
const MAX_SEPARATE_PATHS: usize = 6;

impl Builder<'_> {
    /// Lowers a loop's body once, or the whole function.
    pub fn walk(&mut self, within: Option<Loop>) {
        let flow = self.unit().flow.clone();
        for &block in flow.members(within) {
            match flow.facts.loops.innermost(block) {
                Some(inner) if Some(inner) != within => self.build_loop(inner),
                _ => self.walk_oplines(flow.facts.cfg.oplines(block), Some(block)),
            }
        }
    }

    pub fn walk_oplines(&mut self, oplines: Range<u32>, block: Option<Block>) {
        let mut rest = oplines.clone();
        while let Some(index) = self.unit().pending.first_in(rest.clone()) {
            rest.start = index + 1;
            let mut paths: SmallVec<[Path; 1]> = self.unit_mut().pending.take(index).collect();
            if self.is_too_large() {
                continue;
            }
            self.unit_mut().index = index;
            if let Some(block) = block.filter(|_| index == oplines.start) {
                paths = paths.into_iter().filter_map(|path| self.prune(path, block)).collect();
            }
            if paths.len() > 1 && !self.keeps_apart(&paths) {
                paths = smallvec![self.merge(paths.into_vec())];
            }
            for path in paths {
                self.resume(path);
                self.lower_opline();
            }
        }
    }

    fn keeps_apart(&self, paths: &[Path]) -> bool {
        let has_own_callee =
            |path: &Path| path.state.frame().calls.last().is_some_and(|call| call.kind.known().is_some());
        let benefits = match self.op().opcode() {
            sys::ZEND_DO_FCALL => {
                paths.iter().all(has_own_callee)
                    && paths.windows(2).all(|pair| {
                        pair[0].state.frame().calls.last().map(|it| it.kind)
                            != pair[1].state.frame().calls.last().map(|it| it.kind)
                    })
            }
            sys::ZEND_RETURN => self.state_depth() != 0,
            _ => self.unit().info().has(Traits::SLIGHT),
        };
        benefits && paths.len() <= MAX_SEPARATE_PATHS && paths.iter().all(|path| !self.graph.blocks[path.block].cold)
    }

    fn state_depth(&self) -> usize {
        self.units.len() - 1
    }

    /// Drops what the block has no use for, where nothing could tell.
    pub fn prune(&mut self, path: Path, block: Block) -> Option<Path> {
        let flow = self.unit().flow.clone();
        let (function, start) = (self.unit().function, flow.facts.cfg.oplines(block).start);
        // On a path that can only throw, nothing reads a temporary, but unwinding still frees it.
        let is_live = |slot| flow.facts.is_live_in(block, slot) || function.unwinding_frees(slot, start);
        (self.block, self.state, self.is_reachable) = (path.block, path.state, true);
        // A rope's parts all belong to its first slot.
        if self.state.frame().temps.iter().any(|(temp, _)| !is_live(temp.0) && !matches!(temp.1, Part::Rope(_))) {
            self.state.frame_mut().temps.retain(|(temp, _)| is_live(temp.0) || matches!(temp.1, Part::Rope(_)));
        }
        if !self.state.frame().header.exists || !self.state.fresh.is_empty() {
            self.drop_dead_variables(is_live);
        }
        self.suspend()
    }

    /// Forgets the variables that no opline reads again, that the frame lacks, and that keep nothing alive.
    fn drop_dead_variables(&mut self, is_live: impl Fn(Slot) -> bool) {
        let function = self.unit().function;
        let holds_value = |&index: &u32| {
            self.state.frame().get(Key::Variable(index)).dirty().is_some_and(|val| val.set() != Types::UNDEF)
        };
        // Parameters show in backtraces.
        let locals = function.callable().parameter_count()..function.variable_count();
        let dead: SmallVec<[u32; 8]> = locals.filter(holds_value).filter(|&index| !is_live(Slot(index))).collect();
        if dead.is_empty() {
            return;
        }
        let is_in_use = |position: Position| {
            !matches!(position, Position::Field(..))
                && dead.iter().all(|&index| self.here(Key::Variable(index)) != position)
        };
        let holders = self.state.dirty_where(|val| val.fresh().is_some());
        let in_use: Vec<Val> = holders.into_iter().filter(|it| is_in_use(it.0)).map(|it| it.1).collect();
        for index in dead {
            let home = self.here(Key::Variable(index));
            let Some(val) = self.state.get(home).dirty().filter(|&val| self.is_inert(val, &in_use)) else { continue };
            self.recall_loans(Lender::Variable(index), val.hold);
            self.discard(val, Survivor::Ignore);
            let gone = if self.state.frame().header.exists {
                Local::InFrame(Types::UNCOUNTED.into())
            } else {
                Local::Dirty(self.bare(Types::UNDEF))
            };
            self.state.set(home, gone);
        }
        self.collect_garbage(self.unit().index);
    }

    /// Whether dropping the value frees nothing that exists, and shortens the life of no object that is still in use:
    /// such an object may yet be given a weak reference, or a property with a destructor.
    fn is_inert(&self, val: Val, in_use: &[Val]) -> bool {
        let Some(fresh) = self.unallocated(val).map(|index| &self.state.fresh[index]) else {
            return !val.may_be_counted();
        };
        let is_used_object = val.set() == Types::OBJECT && in_use.iter().any(|&user| self.reaches(user, fresh.id));
        !is_used_object && fresh.values().all(|field| self.is_inert(field, in_use))
    }

    fn lower_opline(&mut self) {
        let (function, index) = (self.unit().function, self.unit().index);
        self.log.opline(&self.graph, self.units[0].index, function, index);
        if self.plan.speculates
            && !self.plan.is_last
            && self.site().count() == 0
            && !self.unit().info().has(Traits::UNSEEN)
        {
            return self.exit_to(self.unit().index, Reason::NeverRan);
        }
        self.oplines += 1;
        self.trace();
        jit().counts.iter().for_each(|counts| self.count(counts.oplines()));
        self.unit_mut().needs_slow_path = false;
        if entry::is_hooked(function, index) {
            return self.call_handler();
        }
        self.arm(|builder| builder.lower_each_way(&[Port::Op1, Port::Op2]));
        let slow_paths = std::mem::take(&mut self.unit_mut().slow_paths);
        if !slow_paths.is_empty() {
            let path = self.merge(slow_paths);
            self.resume(path);
            self.call_handler();
        }
    }

    /// Lowers the rest of the opline on the current path, or else leaves it to the handler.
    pub fn arm(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) {
        match lower(self) {
            Some(()) if self.is_reachable => self.goto(self.unit().next_index()),
            Some(()) => {}
            None => self.take_slow_path(),
        }
    }

    /// Finishes the current opline, with that one next.
    pub fn goto(&mut self, target: u32) {
        self.collect_garbage(target);
        self.state.allocated.clear();
        if !self.close_loop(target)
            && let Some(path) = self.suspend()
        {
            self.unit_mut().pending.add(target, path);
        }
    }

    /// Sends the paths that wait at these oplines to the interpreter.
    pub fn abandon_pending(&mut self, test: impl Fn(u32) -> bool) {
        for (index, path) in self.unit_mut().pending.take_where(test) {
            self.resume(path);
            self.exit_to(index, Reason::End);
        }
    }

    fn trace(&mut self) {
        let (op, site, name, depth) = (self.op(), self.site(), self.unit().info().name(), self.state_depth());
        let Some(trace) = &mut self.trace else { return };
        let _ = write!(trace, "{:indent$}line {} {name}", "", op.line(), indent = 2 * depth + 2);
        for (port, observed) in Port::ALL.into_iter().filter_map(|port| Some((port, site.observed(port)?))) {
            let _ = write!(
                trace,
                " {}={}{}",
                format!("{port:?}").to_lowercase(),
                if observed.by_reference { "&" } else { "" },
                observed.types
            );
        }
        let callees = site.callees(op).into_iter().filter_map(|callee| callee.name());
        for name in site.classes(op).into_iter().map(|class| class.name()).chain(callees) {
            let _ = write!(trace, " {name}");
        }
        trace.push('\n');
    }
}
