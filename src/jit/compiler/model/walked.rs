//! The model as the walk sees it: paths go in, and come out one opline further on.

use super::checking::{Checking, Lowered, Outcomes};
use super::code::Code;
use super::context::{Activation, Context, Opline};
use super::loop_header::{Hint, LoopHeader};
use super::state::{Frame, Key, Path, PendingCall, Position, State};
use super::value::{Local, Type, Val};
use super::values::Values;
use super::{attempts, exits, frames, garbage, handler, merge, pruning, returning, variables};
use crate::jit::compiler::environment::Environment;
use crate::jit::compiler::flow::Flows;
use crate::jit::compiler::log::Log;
use crate::jit::compiler::plan::Plan;
use crate::jit::ir::{Graph, Op, Reason, Symbol};
use crate::optimizer::Block;
use smallvec::SmallVec;
use std::ops::Deref;
use std::rc::Rc;

pub struct Model<'a> {
    values: Values<'a>,
    log: Log,
}

impl<'a> Deref for Model<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.values.code.context
    }
}

impl<'a> Model<'a> {
    pub fn new(
        plan: &'a Plan,
        environment: &'a dyn Environment,
        flows: &'a Flows,
        root: Activation,
        failed_attempts: Vec<Opline>,
    ) -> Self {
        Self {
            values: Values::new(Code::new(Context::new(plan, environment, flows, root, failed_attempts))),
            log: Log::default(),
        }
    }

    pub fn finish(self) -> (Graph, Log) {
        (self.values.code.graph, self.log)
    }

    pub fn instruction_count(&self) -> usize {
        self.values.graph.insts.len()
    }

    pub fn is_cold(&self, path: &Path) -> bool {
        self.values.graph.blocks[path.block].cold
    }

    fn context_mut(&mut self) -> &mut Context<'a> {
        &mut self.values.code.context
    }

    pub fn move_to(&mut self, opline: u32) {
        self.context_mut().activations.last_mut().expect("the region's own function is always there").index = opline;
    }

    pub fn push_activation(&mut self, callee: Activation) {
        self.context_mut().activations.push(callee);
    }

    pub fn pop_activation(&mut self) {
        self.context_mut().activations.pop();
    }

    pub fn enter_loop(&mut self) {
        self.context_mut().loop_depth += 1;
    }

    pub fn leave_loop(&mut self) {
        self.context_mut().loop_depth -= 1;
    }

    /// Goes on with a path, and gives it back without changing its place in the layout.
    fn extend(&mut self, path: Path, action: impl FnOnce(&mut Values)) -> Path {
        (self.values.block, self.values.state) = (path.block, path.state);
        action(&mut self.values);
        Path::suspend(&mut self.values)
    }

    /// Starts a path where the last one stands, with variables of these types that are all in the frame.
    pub fn start(&mut self, variables: impl Iterator<Item = Type>) -> Path {
        let frame = Frame::new(PendingCall::opaque(), variables.map(Local::InFrame).collect());
        Path { block: self.values.block, state: State { frames: vec![Rc::new(frame)], ..State::default() } }
    }

    /// Leads the paths that have received the arguments into the function's body, where other callers come in too.
    pub fn join_for_body(&mut self, paths: Vec<Path>) {
        let body = self.values.graph.new_block(false);
        for path in paths {
            path.resume(&mut self.values);
            frames::sync(&mut self.values);
            let block = self.values.block;
            self.values.graph.terminate(block, Op::Jump, &[], &[body]);
        }
        self.values.switch_to(body);
    }

    /// Marks where the interpreter comes in.
    pub fn begin_body(&mut self) {
        self.values.emit(Op::Body, &[]);
    }

    /// Leaves for the interpreter, which goes on at `resume`, if an interrupt is pending.
    pub fn poll(&mut self, path: Path, resume: u32) -> Path {
        self.extend(path, |values| exits::leaving(values, Op::Poll, &[], Reason::Interrupt, resume))
    }

    /// In an attempt, this abandons it.
    pub fn exit_to(&mut self, path: Path, opline: u32, reason: Reason) {
        if path.is_in_attempt() {
            return self.abandon(path);
        }
        path.resume(&mut self.values);
        exits::exit_to(&mut self.values, opline, reason);
    }

    /// Writes the frame, and has the interpreter go on at the current opline. The runtime hears nothing of it.
    pub fn hand_over(&mut self, path: Path) {
        path.resume(&mut self.values);
        frames::sync(&mut self.values);
        let current = self.values.current();
        let opline = Symbol::Opline(current.function, current.index);
        let opline = self.values.address(opline);
        self.values.emit(Op::Dispatch, &[opline]);
    }

    /// Call before anything is emitted for the current opline.
    pub fn note_origin(&mut self) {
        if self.options().wants_lines {
            let (root, current) = (self.values.activations[0].index, self.values.current());
            self.log.opline(&self.values.graph, root, current.function, current.index);
        }
    }

    /// Lowers the current opline.
    pub fn lower(&mut self, path: Path, lower: impl FnOnce(Checking) -> Lowered) -> Outcomes {
        path.resume(&mut self.values);
        self.context_mut().lowered_oplines += 1;
        if self.options().counts {
            self.values.count(Symbol::OplineCounter);
        }
        Checking::run(&mut self.values, &mut self.log, lower)
    }

    /// Has the engine run the current opline. Returns the paths that go on, each with its next opline.
    pub fn call_handler(&mut self, path: Path) -> SmallVec<[(Path, u32); 2]> {
        path.resume(&mut self.values);
        handler::run(&mut self.values)
    }

    /// Releases what the current opline has given up. `next` is the opline that follows.
    pub fn finish_opline(&mut self, path: Path, next: u32) -> Path {
        self.extend(path, |values| {
            garbage::collect(values, next);
            values.state.allocated.clear();
        })
    }

    /// Gives the current opline, a call, the result of its inlined callee.
    pub fn receive_result(&mut self, path: Path, result: Option<Val>) -> Path {
        self.extend(path, |values| result.into_iter().for_each(|result| variables::set_result(values, result)))
    }

    /// Releases the variables of the region's own frame and returns, or gives the path back if that had better be shared.
    pub fn return_unless_shared(&mut self, path: Path, may_have_thrown: bool) -> Option<Path> {
        let mut is_shared = false;
        let path = self.extend(path, |values| {
            is_shared = returning::is_worth_sharing(values);
            if is_shared {
                values.state.frame_mut().temps.clear()
            } else {
                returning::leave_frame(values, may_have_thrown)
            }
        });
        is_shared.then_some(path)
    }

    pub fn return_together(&mut self, paths: Vec<Path>) {
        self.merge(paths).resume(&mut self.values);
        returning::leave_frame(&mut self.values, true);
    }

    pub fn prune(&mut self, path: Path, block: Block) -> Path {
        self.extend(path, |values| pruning::prune(values, block))
    }

    /// Keeps the path's temporaries from being pruned, until `leave_finally` gets what this returns.
    pub fn enter_finally(&mut self, path: &Path) -> usize {
        let (mark, depth) = (self.values.spared.len(), path.state.depth());
        self.values.spared.extend(path.state.frame().temps.iter().map(|it| (depth, it.0.0)));
        mark
    }

    pub fn leave_finally(&mut self, mark: usize) {
        self.values.spared.truncate(mark);
    }

    pub fn merge(&mut self, paths: Vec<Path>) -> Path {
        merge::merge(&mut self.values, paths)
    }

    /// See `LoopHeader::open`.
    pub fn open_loop(&mut self, path: Path, hint: &Hint, writes: &[bool], has_run: bool) -> (LoopHeader, Path) {
        path.resume(&mut self.values);
        let depth = self.values.state.depth();
        let is_written = |position| match position {
            Position::Frame(at, Key::Variable(index)) => at == depth && writes[index as usize],
            Position::Frame(at, Key::Temp(_)) => at == depth,
            _ => false,
        };
        LoopHeader::open(&mut self.values, hint, &is_written, has_run)
    }

    /// Ends the path with a jump back. Returns false if it does not fit, having added to the hint.
    pub fn close_loop(&mut self, path: Path, header: &LoopHeader, hint: &mut Hint) -> bool {
        path.resume(&mut self.values);
        header.close(&mut self.values, hint)
    }
}

/// Attempts.
impl Model<'_> {
    pub fn abandon(&mut self, path: Path) {
        path.abandon(&mut self.values);
    }

    /// If so, its paths may be in any state.
    pub fn attempt_has_failed(&self) -> bool {
        self.values.attempt_has_failed
    }

    pub fn receive_callback_result(&mut self, path: Path, result: Val) -> Path {
        self.extend(path, |values| attempts::receive_result(values, result))
    }

    /// Only what the attempt keeps changes in its loop.
    pub fn open_attempt_loop(&mut self, path: Path, hint: &Hint) -> (LoopHeader, Path) {
        path.resume(&mut self.values);
        let is_kept = attempts::is_kept(&self.values);
        LoopHeader::open(&mut self.values, hint, &is_kept, true)
    }

    /// The paths that have abandoned it, back at the start of its opline. `None` if it has failed.
    pub fn end_attempt(&mut self) -> Option<Vec<Path>> {
        let mut paths = std::mem::take(&mut self.values.abandoned);
        if !self.values.attempt_has_failed {
            paths = paths.into_iter().map(|path| self.extend(path, attempts::roll_back)).collect();
        }
        (!std::mem::take(&mut self.values.attempt_has_failed)).then_some(paths)
    }
}
