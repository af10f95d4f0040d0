//! The first phase of a fast path. It reads operands and checks what it assumes of them, and changes nothing.
//!
//! Wherever a check fails, the whole opline is run again by its handler: in the interpreter after an exit, or in native
//! code on the opline's slow path.

use super::attempts;
use super::code::{Check, check};
use super::committed::Committed;
use super::context::Activation;
use super::exits;
use super::frames;
use super::ledger::Ledger;
use super::state::{CallKind, Key, Path, Position, Progress};
use super::value::{Hold, Local, Place, Type, Val};
use super::values::Values;
use super::variables::{self, Target};
use crate::ffi::{Callable, Class, OpArray, Operand, layout, sys};
use crate::jit::compiler::log::{Log, NotInlined};
use crate::jit::ir::{Call, Heap, IntOp, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

/// Shows that a path has committed and finished its opline. Only `Checking::commit_to` makes one.
pub struct Done(());

/// `None` declines: the path goes to the opline's handler.
pub type Lowered = Option<Done>;

/// A part of an attempt's opline, between its callbacks.
pub type Step = Rc<dyn Fn(Checking) -> Lowered>;

/// Where a path goes once its opline is done.
pub enum Next {
    Opline(u32),
    /// To the start of a call that is inlined.
    Callee(Activation),
    /// Out of an inlined call, with the result if the caller wants it.
    Caller(Option<Val>),
    /// Out of the region's own frame, whose variables are still to be released.
    Return {
        may_have_thrown: bool,
    },
    /// Into an attempt, with its first step.
    Attempt(Step),
    /// To the start of an attempt's callback, after which the step comes.
    Callback(Activation, Step),
    /// To the top of an attempt's loop, which is that step, and back there.
    Loop(Step),
    Repeat,
    /// Into a `finally` block, and out of it to the opline after the one that led there.
    Finally,
    AfterFinally,
    /// It has ended.
    Nowhere,
}

/// A value that has not been checked yet: it may be undefined, or a reference that was not expected.
#[derive(Clone, Copy)]
pub struct Input {
    pub val: Val,
    /// The types to have fast paths for.
    pub expected: Types,
    /// Whether a profile says so.
    pub is_recorded: bool,
    /// What a declaration allows, where the engine does not enforce it on every route. Checks let nothing else through.
    declared: Types,
    /// Where what is learned about it is kept. `None` for what lies behind a reference, or in the heap.
    home: Option<Position>,
}

impl From<Val> for Input {
    fn from(val: Val) -> Self {
        let expected = val.set() & (Types::ANY | Types::UNDEF);
        Self { val, expected, is_recorded: false, declared: Types::all(), home: None }
    }
}

impl Input {
    /// Whether it is a variable, temporary or argument itself, and not something that one points to.
    pub fn is_direct(self) -> bool {
        self.home.is_some()
    }

    pub fn with_val(self, val: Val) -> Self {
        Self { val, ..self }
    }

    pub fn expecting(self, expected: Types) -> Self {
        Self { expected, ..self }
    }

    pub fn declared_as(self, declared: Types) -> Self {
        let fits = self.expected.intersects(declared);
        let expected = if fits { self.expected & declared } else { declared };
        Self { expected, is_recorded: self.is_recorded && fits, declared, ..self }
    }
}

/// What became of the paths through one opline.
#[derive(Default)]
pub struct Outcomes {
    pub finished: Vec<(Path, Next)>,
    /// Those that are left to the handler.
    pub slow: Vec<Path>,
    /// The profile shows cases that the fast paths lack, so failing checks had better not exit.
    needs_slow_path: bool,
}

pub struct Checking<'v, 'a> {
    values: &'v mut Values<'a>,
    outcomes: &'v mut Outcomes,
    log: &'v mut Log,
}

impl<'a> Deref for Checking<'_, 'a> {
    type Target = Values<'a>;

    fn deref(&self) -> &Values<'a> {
        self.values
    }
}

impl DerefMut for Checking<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.values
    }
}

/// Committing, and going several ways.
impl<'a> Checking<'_, 'a> {
    /// Ends the current path, whatever `lower` does.
    pub(super) fn run(values: &mut Values<'a>, log: &mut Log, lower: impl FnOnce(Checking) -> Lowered) -> Outcomes {
        let mut outcomes = Outcomes::default();
        values.has_stored = false;
        Checking { values, outcomes: &mut outcomes, log }.finish_path(lower);
        outcomes
    }

    fn reborrow(&mut self) -> Checking<'_, 'a> {
        Checking { values: self.values, outcomes: self.outcomes, log: self.log }
    }

    fn finish_path(&mut self, lower: impl FnOnce(Checking) -> Lowered) {
        if lower(self.reborrow()).is_none() {
            exits::assert_unchanged(self.values);
            self.outcomes.slow.push(Path::suspend(self.values));
        }
    }

    /// Makes the opline's changes, and goes where they say.
    pub fn commit_to(self, change: impl FnOnce(&mut Committed) -> Next) -> Lowered {
        self.end_path(Ledger::close, change)
    }

    /// Ends one step of an attempt, which leaves the opline's operands as they are.
    pub fn proceed(self, change: impl FnOnce(&mut Committed) -> Next) -> Lowered {
        self.end_path(Ledger::close_step, change)
    }

    fn end_path(self, close: fn(Ledger, &Values), change: impl FnOnce(&mut Committed) -> Next) -> Lowered {
        let mut committed = Committed::new(self.values);
        let next = change(&mut committed);
        close(committed.into_ledger(), self.values);
        attempts::note_stores(self.values, Progress::Final);
        if let Some(attempt) = self.values.state.attempt.as_mut().filter(|it| it.progress == Progress::Closing) {
            attempt.progress = Progress::Final;
        }
        self.outcomes.finished.push((Path::suspend(self.values), next));
        Some(Done(()))
    }

    pub fn may_attempt(&self) -> bool {
        let is_unwatched = !self.environment().calls_are_watched();
        self.state.attempt.is_none() && self.speculates() && is_unwatched && !self.has_failed_attempt()
    }

    /// Begins an attempt, which keeps the values that `start` makes after its `RESULT`.
    pub fn attempt(self, start: impl FnOnce(&mut Committed) -> Vec<Val>, first: Step) -> Lowered {
        self.proceed(|cx| {
            let kept = start(cx);
            cx.begin_attempt(kept);
            Next::Attempt(first)
        })
    }

    pub fn kept(&mut self, index: usize) -> Input {
        self.input_from(attempts::kept_at(self.values, index))
    }

    /// An argument of the call that an attempt's opline makes, between its callbacks.
    pub fn attempted_argument(&mut self, index: u32) -> Val {
        let position = attempts::argument_at(self.values, index as usize);
        self.peek(position)
    }

    /// Makes the opline's changes, and goes on to the next opline.
    pub fn commit(self, change: impl FnOnce(&mut Committed)) -> Lowered {
        let next = Next::Opline(self.next_index());
        self.commit_to(|cx| {
            change(cx);
            next
        })
    }

    /// Ends an opline that changes nothing, and gives a value that it does not own.
    pub fn conclude(self, result: Val) -> Lowered {
        self.commit(|cx| cx.conclude(result))
    }

    pub fn conclude_with(mut self, types: Types, payload: Value) -> Lowered {
        let result = self.typed(types, payload);
        self.conclude(result)
    }

    pub fn conclude_with_check(mut self, check: Check) -> Lowered {
        let result = self.boolean(check);
        self.conclude(result)
    }

    /// Makes a change that the handler would make first of all, and would find made: an array in the place of null, or
    /// a null element under a new key. The opline can still be run again, so checks may follow.
    pub fn prepare<T>(&mut self, change: impl FnOnce(&mut Committed) -> T) -> T {
        self.prepare_as(Progress::Final, change)
    }

    /// Likewise, to find an element or add it as null, where the opline's later checks hold for null.
    pub fn prepare_element(&mut self, change: impl FnOnce(&mut Committed) -> Value) -> Value {
        self.prepare_as(Progress::Closing, change)
    }

    fn prepare_as<T>(&mut self, progress: Progress, change: impl FnOnce(&mut Committed) -> T) -> T {
        exits::assert_unchanged(self.values);
        let mut committed = Committed::new(self.values);
        let result = change(&mut committed);
        committed.into_ledger().close_preparation(self.values);
        self.values.has_changed = false;
        attempts::note_stores(self.values, progress);
        result
    }

    /// Lowers the rest of the opline where the check holds. This path goes on where it does not.
    pub fn when(&mut self, check: Check, lower: impl FnOnce(Checking) -> Lowered) {
        let others = Path::fork(self.values, check, false);
        self.finish_path(lower);
        others.resume(self.values);
    }

    /// Likewise, out of the way of the usual path.
    pub fn when_rarely(&mut self, check: Check, lower: impl FnOnce(Checking) -> Lowered) {
        let rare = Path::fork(self.values, !check, true);
        let usual = Path::suspend(self.values);
        rare.resume(self.values);
        self.finish_path(lower);
        usual.resume(self.values);
    }

    /// Lowers the rest of the opline on both sides of a check.
    pub fn either(mut self, check: Check, lower: &dyn Fn(Checking, bool) -> Lowered) -> Lowered {
        if let Some(holds) = self.decided(check) {
            return lower(self, holds);
        }
        self.when(check, |cx| lower(cx, true));
        lower(self, false)
    }

    /// Lowers the rest of the opline once for each kind of value that the input is expected to be.
    pub fn split(mut self, mut input: Input, kinds: &[Types], lower: &dyn Fn(Checking, Val) -> Lowered) -> Lowered {
        let expected = self.expected_among(input, kinds.iter().fold(Types::empty(), |all, &kind| all | kind))?;
        let mut kinds = kinds.iter().copied().filter(|kind| kind.intersects(expected)).peekable();
        while let Some(kind) = kinds.next() {
            if kinds.peek().is_none() {
                let val = self.check_type(input.expecting(expected & kind), kind)?;
                return lower(self, val);
            }
            let val = self.current_value(input);
            let has_type = self.has_type(val, kind);
            self.when(has_type, |mut cx| {
                let val = cx.learn(input, kind);
                lower(cx, val)
            });
            input.val = self.learn(input, Types::all() - kind);
        }
        None
    }

    /// Tries `second` where `first` declines.
    pub fn first_of(
        mut self,
        first: impl FnOnce(Checking) -> Lowered,
        second: impl FnOnce(Checking) -> Lowered,
    ) -> Lowered {
        first(self.reborrow()).or_else(|| second(self))
    }
}

/// Checks. Each is a guard where an exit is likely to be rare, and otherwise a branch to the slow path.
impl Checking<'_, '_> {
    /// For a check that hardly ever fails, in any program.
    pub fn assume(&mut self, check: Check, reason: Reason) {
        if !self.may_exit() {
            self.or_slow_path(check);
        } else if self.decided(check) != Some(true) {
            exits::guard(self.values, check, reason);
        }
    }

    /// For a check that it takes a profile to promise.
    pub fn speculate(&mut self, check: Check, reason: Reason) {
        // Where the fast paths cover nearly all, an exit keeps what they prove of types even without a profile.
        let op = self.op();
        let is_compound =
            matches!(op.opcode(), sys::ZEND_ASSIGN_OP | sys::ZEND_ASSIGN_DIM_OP | sys::ZEND_ASSIGN_OBJ_OP);
        let is_covered = self.info().has(Traits::COVERED) && !(is_compound && op.extended_value() == sys::ZEND_CONCAT);
        let is_promised = self.speculates() || reason != Reason::Unresolved && is_covered;
        if is_promised && !self.outcomes.needs_slow_path {
            self.assume(check, reason)
        } else {
            self.or_slow_path(check)
        }
    }

    /// For a check that may well fail.
    pub fn or_slow_path(&mut self, check: Check) {
        if self.decided(check) != Some(true) {
            exits::assert_unchanged(self.values);
            self.outcomes.slow.push(Path::fork(self.values, check, true));
        }
    }

    /// Integer arithmetic that exits if it overflows. The opline may exit.
    pub fn without_overflow(&mut self, op: IntOp, args: [Value; 2]) -> Value {
        let folded = self.graph.fold(Op::Checked(op), &args);
        if folded.is_none() && self.state.attempt.is_some() {
            self.assume(!check(Relation::Overflows(op), args[0], args[1]), Reason::Overflow);
            return self.compute(Op::Int(op), &args);
        }
        folded.unwrap_or_else(|| exits::guarding(self.values, Op::Checked(op), &args, Reason::Overflow))
    }

    /// Which of the types are expected. Notes it if the profile has others too.
    fn expected_among(&mut self, input: Input, handled: Types) -> Option<Types> {
        let possible = self.current_value(input).set() & input.declared;
        let expected = Some(input.expected & possible).filter(|it| !it.is_empty()).unwrap_or(possible);
        self.outcomes.needs_slow_path |= input.is_recorded && !expected.within(handled);
        Some(expected & handled).filter(|types| !types.is_empty())
    }

    fn narrow_by_check(&mut self, input: Input, types: Types) -> Val {
        let (val, types) = (self.current_value(input), types & input.declared);
        let has_type = self.has_type(val, types);
        let reason = if input.is_direct() { Reason::Type } else { Reason::Element };
        // Without a profile, only an undefined variable or a stray pointer is too rare to have a slow path for.
        let is_rare = input.is_direct() && (val.set() - types).within(Types::UNDEF | Types::INDIRECT | Types::ERROR);
        if is_rare && !self.outcomes.needs_slow_path {
            self.assume(has_type, reason)
        } else {
            self.speculate(has_type, reason)
        }
        self.learn(input, types)
    }

    /// The value, checked to have one of the types, and just one where the profile shows no other.
    pub fn check_type(&mut self, input: Input, handled: Types) -> Option<Val> {
        let expected = self.expected_among(input, handled)?;
        let is_stable = input.is_recorded && self.may_exit() && (expected.code().is_some() || expected == Types::BOOL);
        let stable = if expected.within(Types::BOOL) { Types::BOOL & handled } else { expected };
        Some(self.narrow_by_check(input, if is_stable { stable } else { handled }))
    }

    pub fn checked_payload(&mut self, input: Input, handled: Types) -> Option<Value> {
        self.check_type(input, handled).map(|val| self.payload(val))
    }

    /// As `check_type`, where knowing the one type would not be worth a check.
    pub fn check_type_loosely(&mut self, input: Input, handled: Types) -> Option<Val> {
        self.expected_among(input, handled).map(|_| self.narrow_by_check(input, handled))
    }

    /// The target's array, which nothing else refers to. `was_shared` is false where a profile says that it never was.
    pub fn separate(&mut self, target: Target, array: Val, was_shared: bool) -> Value {
        let original = self.payload(array);
        if array.ty.unique {
            return original;
        }
        self.prepare(|cx| variables::settle_for_change(cx, target, Types::ARRAY));
        let count = self.load(Width::Bits32, original, layout::counted::REFCOUNT, Heap::REFCOUNT);
        let is_unique = self.compared(Relation::Equal, count, 1);
        let payload = if !was_shared && self.may_exit() {
            self.assume(is_unique, Reason::Shared);
            original
        } else {
            // Nothing can tell a copy from its original.
            self.prepare_as(Progress::Reversible, |cx| {
                let choice = cx.choice(true);
                cx.only_if(&choice, is_unique);
                cx.otherwise(&choice, original);
                let copy = cx.call(Call::SeparateArray { array: original });
                let val = cx.owned_array(copy);
                variables::store_over(cx, target, val);
                cx.end_choice(choice, copy)
            })
        };
        let mut val = self.owned_array(payload);
        val.ty.unique = true;
        variables::note_stored(self.values, target, val);
        payload
    }
}

/// Reading operands, and remembering what checks have shown of them.
impl Checking<'_, '_> {
    /// An operand that is not `$this`, through a reference if one is expected.
    pub fn input(&mut self, port: Port) -> Input {
        let operand = self.operand(port);
        if let Operand::Const(literal) = operand {
            return self.constant(literal).into();
        }
        let home = self.home_of(operand).expect("the operand is used");
        if let (Operand::Tmp(_), Local::InFrame(Type { set: Types::SLOT, .. })) = (operand, self.state.get(home)) {
            self.state.set(home, Local::InFrame((Types::ANY | Types::REFERENCE).into()));
        }
        let input = self.input_from(home);
        self.examine(input, port).0
    }

    pub fn read(&mut self, port: Port, handled: Types) -> Option<Val> {
        let input = self.input(port);
        self.check_type(input, handled)
    }

    fn input_from(&mut self, home: Position) -> Input {
        Input { home: Some(home), ..self.peek(home).into() }
    }

    /// A variable or temporary, even if it holds a reference or a pointer.
    pub fn input_as_is(&mut self, port: Port) -> Option<Input> {
        Some(self.input_from(self.home_of(self.operand(port))?))
    }

    pub fn variable(&mut self, index: u32) -> Input {
        self.input_from(self.here(Key::Variable(index)))
    }

    /// For oplines that only compile where there is a `$this`.
    pub fn this_input(&mut self) -> Input {
        let is_closure = matches!(self.own_call().kind, CallKind::Closure { .. });
        Input {
            home: (!is_closure).then(|| self.here(Key::This(None))),
            ..self.this_or_called_scope(Types::OBJECT).into()
        }
    }

    /// The arguments of the innermost pending call, whose frame is taken back into registers.
    pub fn arguments(&mut self) -> Vec<Input> {
        self.take_back_innermost_frame();
        let (calls, depth) = (self.state.frame().calls.len(), self.state.depth());
        let homes = (0..self.innermost_call().args.len()).map(|it| Position::Frame(depth, Key::Arg(calls - 1, it)));
        homes.map(|home| self.input_from(home)).collect()
    }

    /// The `$this` of the innermost pending call, once `arguments` has taken that back.
    pub fn receiver(&self) -> Option<Val> {
        self.innermost_call().this.val().filter(|this| this.set() == Types::OBJECT)
    }

    /// The innermost frame or pending call is about to end without the VM's help.
    pub fn take_back_innermost_frame(&mut self) {
        let height = self.state.stack().count() - 1;
        self.prepare(|cx| frames::lower_stack(cx, height));
    }

    /// Goes through a reference if one is expected, and then also returns the place of its value.
    pub fn examine(&mut self, input: Input, port: Port) -> (Input, Option<Place>) {
        let (val, observed) = (input.val, self.observed(port));
        let may_be_reference = val.set().contains(Types::REFERENCE);
        let always_is = val.set() == Types::REFERENCE || may_be_reference && observed.is_some_and(|it| !it.direct);
        let (input, place) = if always_is {
            let is_reference = self.has_type(val, Types::REFERENCE);
            self.speculate(is_reference, Reason::Type);
            let reference = self.learn(input, Types::REFERENCE);
            let place = Place::referent(self.payload(reference));
            (self.load_zval(place, Types::ANY, Hold::Heap).into(), Some(place))
        } else {
            self.outcomes.needs_slow_path |= may_be_reference && observed.is_some_and(|it| it.by_reference);
            (Input { home: input.home, ..val.into() }, None)
        };
        // A function's profile covers all its callers, and may not fit this one.
        let recorded = observed.map(|it| it.types & input.expected).filter(|types| !types.is_empty());
        (Input { expected: recorded.unwrap_or(input.expected), is_recorded: recorded.is_some(), ..input }, place)
    }

    /// The input as it is now.
    pub fn current_value(&mut self, input: Input) -> Val {
        match input.home {
            Some(Position::Frame(_, Key::This(_))) => self.this_or_called_scope(Types::OBJECT),
            Some(home) => self.peek(home),
            None => self.refreshed(input.val),
        }
    }

    /// Notes that on this path the input has one of these types.
    pub fn learn(&mut self, input: Input, types: Types) -> Val {
        let val = self.current_value(input);
        let narrowed = self.narrow(val, types);
        if let Some(home) = input.home.filter(|_| narrowed != val) {
            let local = self.state.get(home).with(narrowed);
            self.state.set(home, local);
        }
        narrowed
    }

    /// Likewise, that it is an instance of a class, or of that very class.
    pub fn learn_class(&mut self, input: Input, class: Option<Class>, exact: bool) {
        if let Some(home) = input.home {
            let ty = self.state.get_mut(home).ty_mut();
            (ty.class, ty.exact) = (class, exact);
        }
    }

    /// Notes that the input's array may be about to get a copy.
    pub fn unlearn_uniqueness(&mut self, input: Input) {
        if let Some(home) = input.home.filter(|&home| self.state.get(home).ty().unique) {
            self.state.get_mut(home).ty_mut().unique = false;
        }
    }

    /// Notes that the innermost pending call, which is not opaque, is of this function.
    pub fn learn_callee(&mut self, callee: Callable) {
        match self.state.frame_mut().calls.last_mut().map(|call| &mut call.kind) {
            Some(CallKind::Direct { known, .. } | CallKind::Closure { known }) => *known = Some(callee),
            _ => unreachable!("nothing is kept of an opaque call"),
        }
    }

    /// Checks, once for each frame, that the function runs in the class that it is being compiled for.
    pub fn assume_scope(&mut self, class: Option<Class>, actual: impl FnOnce(&mut Values) -> Value) {
        if !self.is_scope_checked() {
            let is_expected = check(Relation::Equal, actual(self), self.class_address(class));
            self.assume(is_expected, Reason::Scope);
            self.state.frame_mut().scope_is_checked = true;
        }
    }

    pub fn is_scope_checked(&self) -> bool {
        self.state.frame().scope_is_checked
    }

    /// Whether a backtrace would miss the value of one of the current function's parameters.
    pub fn lacks_parameter(&self) -> bool {
        self.state.lacks_parameter(self.function())
    }

    pub fn note_inlining(&mut self, callee: OpArray<'static>, verdict: &Result<Activation, NotInlined>) {
        let caller = self.values.current();
        self.log.call(caller.record, caller.index, callee, verdict.as_ref().err().copied());
    }
}
