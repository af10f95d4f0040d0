//! Visits a function's oplines in an order in which every path to one is known before it is lowered.
//!
//! The first iteration of a small innermost loop is built apart. Its loads and guards then dominate the loop, so value
//! numbering removes the invariant ones from it, and types have settled by the time the header is made.

use super::budget::{Budget, Spent};
use super::hints::Hints;
use super::pending::{Paths, Pending};
use super::{entry, trace};
use crate::ffi::sys;
use crate::jit::compiler::flow::LoopSummary;
use crate::jit::compiler::model::{Activation, Checking, LoopHeader, Lowered, Model, Next, Path, Step, Type, Val};
use crate::jit::compiler::ops;
use crate::jit::config::Tier;
use crate::jit::entries::EntryKind;
use crate::jit::ir::Reason;
use crate::optimizer::opcodes::{self, Traits};
use crate::optimizer::{Block, Loop};
use std::ops::Range;

/// How many paths may each get their own copy of a small opline, to keep what they know.
const MAX_SEPARATE_PATHS: usize = 6;
const MAX_SEPARATE_OPLINES: usize = 6;
const MAX_PEELED_OPLINES: usize = 150;
/// Beyond this many oplines in the region, no more loops are peeled.
const PEELING_BUDGET: u32 = 1500;

/// The walk's own part of the region's function, or of one inlined call.
#[derive(Default)]
struct Visit {
    pending: Pending,
    /// The loops that are being built, by the oplines of their headers.
    loops: Vec<(u32, LoopHeader)>,
    /// The paths that have left it; for an inlined call, with the result if the caller wants it.
    returns: Vec<(Path, Option<Val>)>,
    /// For a `finally` block, those that have reached its end.
    finished: Vec<Path>,
}

/// One build of a region.
pub struct Walk<'a, 'h> {
    model: Model<'a>,
    visit: Visit,
    hints: &'h mut Hints,
    budget: &'h mut Budget,
    /// The top of the current attempt's loop.
    attempt_loop: Option<LoopHeader>,
    must_rebuild: bool,
    trace: String,
}

/// Regions, blocks and oplines.
impl<'a, 'h> Walk<'a, 'h> {
    pub fn new(model: Model<'a>, hints: &'h mut Hints, budget: &'h mut Budget) -> Self {
        Self {
            model,
            visit: Visit::default(),
            hints,
            budget,
            attempt_loop: None,
            must_rebuild: false,
            trace: String::new(),
        }
    }

    /// `variables` are their types at the entry. Gives `None` if a loop has added to the hints, and needs another build.
    pub fn run(mut self, variables: &[Type]) -> Result<Option<(Model<'a>, String)>, Spent> {
        let (plan, flow) = (self.model.plan(), self.model.current().flow.clone());
        if plan.kind == EntryKind::Function && plan.entry != 0 {
            self.receive_arguments();
        }
        self.model.begin_body();
        self.model.move_to(plan.entry);
        let path = self.model.start(variables.iter().copied());
        let path = if plan.kind == EntryKind::Function { self.model.poll(path, plan.entry) } else { path };
        self.go_to(path, plan.entry);
        match flow.facts.loops.innermost(flow.facts.cfg.block_at(plan.entry)).filter(|_| plan.kind == EntryKind::Loop) {
            Some(entered) => self.build_loop(entered),
            None => self.walk(None),
        }
        if self.is_too_large() {
            return Err(Spent);
        }
        self.leave_everywhere();
        if !self.visit.returns.is_empty() {
            self.model.return_together(self.visit.returns.drain(..).map(|it| it.0).collect());
        }
        if self.must_rebuild {
            self.budget.note_rebuild(&self.model);
        }
        Ok((!self.must_rebuild).then_some((self.model, self.trace)))
    }

    fn is_too_large(&self) -> bool {
        self.budget.is_spent(&self.model)
    }

    /// The code for callers that have not checked their arguments, which runs on into the body.
    fn receive_arguments(&mut self) {
        let plan = self.model.plan();
        let path = self.model.start(entry::unchecked_types(plan));
        self.go_to(path, 0);
        self.walk_oplines(0..plan.entry, None);
        self.model.join_for_body(self.visit.pending.take(plan.entry));
    }

    /// Lowers a loop's body once, or the whole function.
    fn walk(&mut self, within: Option<Loop>) {
        let flow = self.model.current().flow.clone();
        // An entry in the middle of a long function must not cost as much as the function.
        let start = self.visit.pending.only_opline().map(|opline| flow.facts.cfg.block_at(opline));
        for &block in flow.members_from(within, start) {
            if self.visit.pending.is_empty() || self.is_too_large() {
                return;
            }
            match flow.facts.loops.innermost(block) {
                Some(inner) if Some(inner) != within => self.build_loop(inner),
                _ => self.walk_oplines(flow.facts.cfg.oplines(block), Some(block)),
            }
        }
    }

    fn walk_oplines(&mut self, oplines: Range<u32>, block: Option<Block>) {
        let mut next = oplines.start;
        while let Some(index) = self.visit.pending.first_in(next..oplines.end) {
            next = index + 1;
            let mut paths = self.visit.pending.take(index);
            if self.is_too_large() || self.model.attempt_has_failed() {
                continue;
            }
            self.model.move_to(index);
            if let Some(block) = block.filter(|_| index == oplines.start) {
                paths = paths.into_iter().map(|path| self.model.prune(path, block)).collect();
            }
            if paths.len() > 1 && !self.keeps_apart(&paths) {
                paths = self.merge(paths);
            }
            paths.into_iter().for_each(|path| self.lower_opline(path));
        }
    }

    /// Paths whose pending calls differ would meet with an opaque one. Where that is about to be made, they do not meet.
    fn merge(&mut self, mut paths: Paths) -> Paths {
        let mut shapes = Vec::new();
        for shape in paths.iter().map(Path::call_shape) {
            if !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        if shapes.len() == 1 || shapes.len() > MAX_SEPARATE_PATHS || !self.call_ends_soon() {
            return vec![self.model.merge(paths)];
        }
        let mut merge_alike =
            |shape| self.model.merge(paths.extract_if(.., |path| path.call_shape() == shape).collect());
        shapes.into_iter().map(&mut merge_alike).collect()
    }

    /// Whether only a few oplines, none of which jumps or begins a call, come before the end of the innermost call.
    fn call_ends_soon(&self) -> bool {
        let oplines = self.model.function().ops().skip(self.model.index() as usize).take(MAX_SEPARATE_OPLINES);
        let mut infos = oplines.filter_map(|op| opcodes::info(op.opcode()));
        let end = infos.find(|info| info.may_jump() || info.has(Traits::OPENS_CALL) || info.has(Traits::ENDS_CALL));
        self.model.plan().speculates && end.is_some_and(|info| info.has(Traits::ENDS_CALL))
    }

    fn keeps_apart(&self, paths: &Paths) -> bool {
        let has_callee = |path: &Path| path.call_kind().is_some_and(|kind| kind.known().is_some());
        let benefits = match self.model.op().opcode() {
            sys::ZEND_DO_FCALL => {
                paths.iter().all(has_callee) && paths.windows(2).all(|pair| pair[0].call_kind() != pair[1].call_kind())
            }
            sys::ZEND_RETURN => self.model.activations().len() > 1,
            _ => self.model.info().has(Traits::SLIGHT),
        };
        benefits && paths.len() <= MAX_SEPARATE_PATHS && paths.iter().all(|path| !self.model.is_cold(path))
    }

    fn lower_opline(&mut self, path: Path) {
        let (plan, index) = (self.model.plan(), self.model.index());
        self.model.note_origin();
        self.budget.note_opline(&self.model);
        let never_ran = self.model.site().count() == 0 && !self.model.info().has(Traits::UNSEEN);
        if plan.speculates && !plan.is_last && never_ran {
            return self.model.exit_to(path, index, Reason::NeverRan);
        }
        if self.model.options().traces {
            self.trace += &trace::line(&self.model);
        }
        self.lower(path, &ops::lower);
    }

    /// Lowers the current opline, or one step of it.
    fn lower(&mut self, path: Path, lower: &dyn Fn(Checking) -> Lowered) {
        if self.model.attempt_has_failed() {
            return;
        }
        let outcomes = self.model.lower(path, lower);
        outcomes.finished.into_iter().for_each(|(path, next)| self.follow(path, next));
        self.leave_to_handler(outcomes.slow);
    }

    fn leave_to_handler(&mut self, paths: Vec<Path>) {
        match paths.first().map(Path::is_in_attempt) {
            None => {}
            Some(true) => paths.into_iter().for_each(|path| self.model.abandon(path)),
            Some(false) => {
                let path = self.model.merge(paths);
                self.model.call_handler(path).into_iter().for_each(|(path, next)| self.go_to(path, next));
            }
        }
    }

    fn follow(&mut self, path: Path, next: Next) {
        match next {
            _ if self.model.attempt_has_failed() => {}
            Next::Opline(next) => self.go_to(path, next),
            Next::Callee(callee) => {
                for (path, result) in self.walk_callee(path, callee) {
                    let path = self.model.receive_result(path, result);
                    self.go_to(path, self.model.next_index());
                }
            }
            Next::Attempt(first) => self.attempt(path, &first),
            Next::Callback(callee, then) => self.call_back(path, callee, &then),
            Next::Loop(body) => self.repeat(path, &body),
            Next::Repeat => self.go_around(path),
            Next::Finally => self.walk_finally(path),
            Next::AfterFinally => self.visit.finished.push(path),
            Next::Caller(result) => self.visit.returns.push((path, result)),
            Next::Return { may_have_thrown } => self
                .visit
                .returns
                .extend(self.model.return_unless_shared(path, may_have_thrown).map(|path| (path, None))),
            Next::Nowhere => {}
        }
    }

    /// Gives the paths that have returned from it.
    fn walk_callee(&mut self, path: Path, callee: Activation) -> Vec<(Path, Option<Val>)> {
        let (callers_visit, call) = (std::mem::take(&mut self.visit), self.model.index());
        // The interpreter returns to the opline after its caller's, which must not be an `OP_DATA`.
        self.model.move_to(self.model.next_index() - 1);
        self.model.push_activation(callee);
        self.budget.has_inlined = true;
        self.go_to(path, 0);
        self.walk(None);
        self.leave_everywhere();
        self.model.pop_activation();
        self.model.move_to(call);
        self.model.note_origin();
        let returns = std::mem::replace(&mut self.visit, callers_visit).returns;
        if self.model.attempt_has_failed() { Vec::new() } else { returns }
    }

    /// Lowers a `finally` block for this path alone, as if it stood in the place of the current opline.
    fn walk_finally(&mut self, path: Path) {
        let (outer, origin, mark) =
            (std::mem::take(&mut self.visit), self.model.index(), self.model.enter_finally(&path));
        self.go_to(path, self.model.jump_target());
        self.walk(None);
        self.leave_everywhere();
        self.model.leave_finally(mark);
        self.model.move_to(origin);
        self.model.note_origin();
        let inner = std::mem::replace(&mut self.visit, outer);
        if !self.model.attempt_has_failed() {
            self.visit.returns.extend(inner.returns);
            inner.finished.into_iter().for_each(|path| self.go_to(path, origin + 1));
        }
    }

    /// Finishes the current opline, with that one next.
    fn go_to(&mut self, path: Path, next: u32) {
        let path = self.model.finish_opline(path, next);
        let Some((_, header)) = self.visit.loops.iter().find(|it| it.0 == next) else {
            return self.visit.pending.add(next, path);
        };
        let path = self.model.prune(path, self.model.current().flow.facts.cfg.block_at(next));
        let (path, hint) = (self.model.poll(path, next), self.hints.of(&self.model, next));
        self.must_rebuild |= !self.model.close_loop(path, header, hint);
    }

    /// Sends the paths that wait at these oplines to the interpreter.
    fn leave_at(&mut self, oplines: Vec<u32>) {
        for index in oplines {
            for path in self.visit.pending.take(index) {
                if self.ends_quietly_at(index) {
                    self.model.move_to(index);
                    self.model.hand_over(path);
                } else {
                    self.model.exit_to(path, index, Reason::End);
                }
            }
        }
    }

    /// An exit costs more than a short loop gains. A loop's region needs none where it ends: no native caller waits for
    /// it, and what follows has been recorded or will not be.
    fn ends_quietly_at(&self, index: u32) -> bool {
        let plan = self.model.plan();
        plan.kind == EntryKind::Loop
            && self.model.activations().len() == 1
            && !(plan.speculates && plan.record.sites()[index as usize].is_new())
    }

    fn leave_everywhere(&mut self) {
        self.leave_at(self.visit.pending.oplines_in(0..u32::MAX).collect());
    }
}

/// Loops.
impl Walk<'_, '_> {
    /// Where paths wait inside a loop, other than at its header.
    fn waiting_inside(&self, target: Loop) -> Vec<u32> {
        let flow = &self.model.current().flow;
        let is_inside = |&index: &u32| index != flow.header_opline(target) && flow.is_in_loop(target, index);
        self.visit.pending.oplines_in(flow.span(target)).filter(is_inside).collect()
    }

    fn walk_once_around(&mut self, target: Loop) {
        self.walk(Some(target));
        self.leave_at(self.waiting_inside(target));
    }

    fn build_loop(&mut self, target: Loop) {
        let flow = self.model.current().flow.clone();
        let (start, enters_midway) = (flow.header_opline(target), !self.waiting_inside(target).is_empty());
        if !enters_midway && self.visit.pending.first_in(start..start + 1).is_none() {
            return;
        }
        let summary = flow.summary(self.model.function(), target);
        let peels = self.is_worth_peeling(&summary);
        self.model.enter_loop();
        if enters_midway || peels {
            self.walk_once_around(target);
        }
        let paths = self.visit.pending.take(start);
        if !paths.is_empty() {
            self.model.move_to(start);
            let paths = paths.into_iter().map(|path| self.model.prune(path, flow.facts.loops.header(target))).collect();
            let (path, hint) = (self.model.merge(paths), self.hints.of(&self.model, start));
            let (header, path) = self.model.open_loop(path, hint, &summary.writes, peels);
            self.visit.loops.push((start, header));
            self.visit.pending.add(start, path);
            self.walk_once_around(target);
            self.visit.loops.pop();
        }
        self.model.leave_loop();
    }

    fn is_worth_peeling(&self, summary: &LoopSummary) -> bool {
        let (plan, sites) = (self.model.plan(), self.model.current().record.sites());
        let size =
            summary.oplines.iter().filter(|&&index| !plan.speculates || sites[index as usize].count() != 0).count();
        plan.tier == Tier::Thorough
            && !summary.has_inner_loops
            && size <= if plan.speculates { MAX_PEELED_OPLINES } else { MAX_PEELED_OPLINES / 3 }
            && self.model.lowered_oplines() < PEELING_BUDGET
            && !ops::calls_out(&self.model, &summary.oplines)
    }
}

/// Attempts: see `model/attempts.rs`.
impl Walk<'_, '_> {
    fn attempt(&mut self, path: Path, first: &Step) {
        self.lower(path, &**first);
        let index = self.model.index();
        match self.model.end_attempt() {
            None => {
                self.hints.failed_attempts.push(self.model.current().opline());
                self.must_rebuild = true;
            }
            Some(paths) if self.model.may_exit() => {
                paths.into_iter().for_each(|path| self.model.exit_to(path, index, Reason::Callback))
            }
            Some(paths) => self.leave_to_handler(paths),
        }
    }

    fn call_back(&mut self, path: Path, callee: Activation, then: &Step) {
        let mut paths = Vec::new();
        for (path, result) in self.walk_callee(path, callee) {
            let path = self.model.receive_callback_result(path, result.expect("an attempt wants each result"));
            paths.push(self.model.finish_opline(path, self.model.index()));
        }
        if !paths.is_empty() {
            let path = self.model.merge(paths);
            self.lower(path, &**then);
        }
    }

    fn repeat(&mut self, path: Path, body: &Step) {
        let hint = self.hints.of(&self.model, self.model.index());
        let (header, path) = self.model.open_attempt_loop(path, hint);
        self.attempt_loop = Some(header);
        self.model.enter_loop();
        self.lower(path, &**body);
        self.model.leave_loop();
    }

    fn go_around(&mut self, path: Path) {
        let (index, header) = (self.model.index(), self.attempt_loop.as_ref().expect("a loop has been opened"));
        let (path, hint) = (self.model.finish_opline(path, index), self.hints.of(&self.model, index));
        self.must_rebuild |= !self.model.close_loop(path, header, hint);
    }
}
