//! Reading an opline's operands, narrowing their types, and giving it its result.

use super::boxing::Place;
use super::state::{Key, Part, Position, Temp};
use super::value::{Hold, Local, Type, Val};
use super::{Builder, Lowered};
use crate::ffi::{Class, Operand, Slot, layout};
use crate::jit::ir::{Heap, IntOp, Reason, Relation, Survivor};
use crate::jit::profile::{Observed, Port};
use crate::jit::types::Types;

/// A value that has not been checked yet: it may be undefined, or a reference that was not expected.
#[derive(Clone, Copy)]
pub struct Input {
    pub val: Val,
    /// The types to have fast paths for.
    pub expected: Types,
    /// Whether a profile says so.
    pub is_recorded: bool,
    /// What a declaration allows, where the engine does not enforce it on every route. Checks let nothing else through.
    pub declared: Types,
    /// Where what is learned about it is kept. `None` for what lies behind a reference, or in the heap.
    pub home: Option<Position>,
}

impl From<Val> for Input {
    fn from(val: Val) -> Self {
        let expected = val.set() & (Types::ANY | Types::UNDEF);
        Self { val, expected, is_recorded: false, declared: Types::all(), home: None }
    }
}

impl Input {
    pub fn declared_as(self, declared: Types) -> Self {
        let fits = self.expected.intersects(declared);
        let expected = if fits { self.expected & declared } else { declared };
        Self { expected, is_recorded: self.is_recorded && fits, declared, ..self }
    }
}

pub fn zval_of(slot: Slot) -> Key {
    Key::Temp(Temp(slot, Part::Zval))
}

impl Builder<'_> {
    pub fn operand(&self, port: Port) -> Operand<'static> {
        match port {
            Port::Op1 => self.op().op1(),
            Port::Op2 => self.op().op2(),
            Port::Data | Port::Found => self.unit().function.op(self.unit().index + 1).op1(),
        }
    }

    pub fn home_of(&self, operand: Operand) -> Option<Position> {
        Some(self.here(if let Operand::Cv(slot) = operand { Key::Variable(slot.0) } else { zval_of(operand.slot()?) }))
    }

    pub fn observed(&self, port: Port) -> Option<Observed> {
        self.site().observed(port).filter(|_| self.speculates())
    }

    /// An operand that is not `$this`.
    pub fn input(&mut self, port: Port) -> Input {
        let operand = self.operand(port);
        if let Operand::Const(literal) = operand {
            return self.constant(literal).into();
        }
        let home = self.home_of(operand).expect("the operand is used");
        if let (Operand::Tmp(_), Local::InFrame(ty)) = (operand, self.state.get(home))
            && ty.set == Types::SLOT
        {
            self.state.set(home, Local::InFrame((Types::ANY | Types::REFERENCE).into()));
        }
        let val = self.peek(home);
        self.examine(val, Some(home), port).0
    }

    /// Goes through a reference if one is expected, and then also returns the place of its value.
    pub fn examine(&mut self, val: Val, home: Option<Position>, port: Port) -> (Input, Option<Place>) {
        let observed = self.observed(port);
        let may_be_reference = val.set().contains(Types::REFERENCE);
        let always_is = val.set() == Types::REFERENCE || may_be_reference && observed.is_some_and(|it| !it.direct);
        let (val, home, place) = if always_is {
            let is_reference = self.has_type(val, Types::REFERENCE);
            self.require(is_reference, Reason::Type);
            let reference = self.learn(Input { home, ..val.into() }, Types::REFERENCE);
            let place =
                Place { base: self.payload(reference), offset: layout::reference::VALUE, heap: Heap::REFERENCE };
            (self.load_zval(place, Types::ANY.into(), Hold::Heap), None, Some(place))
        } else {
            self.unit_mut().needs_slow_path |= may_be_reference && observed.is_some_and(|it| it.by_reference);
            (val, home, None)
        };
        let input = Input { home, ..val.into() };
        // A function's profile covers all its callers, and may not fit this one.
        let recorded = observed.map(|it| it.types & input.expected).filter(|types| !types.is_empty());
        (Input { expected: recorded.unwrap_or(input.expected), is_recorded: recorded.is_some(), ..input }, place)
    }

    pub fn is_sometimes_reference(&self, port: Port) -> bool {
        self.observed(port).is_some_and(|it| it.direct && it.by_reference)
    }

    /// Lowers the opline both ways for each of these operands that is a variable, and only sometimes a reference.
    pub fn lower_each_way(&mut self, ports: &[Port]) -> Lowered {
        let [port, rest @ ..] = ports else { return self.lower() };
        let (Operand::Cv(slot), true) = (self.operand(*port), self.is_sometimes_reference(*port)) else {
            return self.lower_each_way(rest);
        };
        let home = self.here(Key::Variable(slot.0));
        let val = self.peek(home);
        let is_reference = self.has_type(val, Types::REFERENCE);
        self.either(is_reference, &|builder, is_reference| {
            let types = if is_reference { Types::REFERENCE } else { Types::all() - Types::REFERENCE };
            builder.learn(Input { home: Some(home), ..val.into() }, types);
            builder.lower_each_way(rest)
        })
    }

    /// The place itself, or that of the value of a reference in it.
    pub fn past_any_reference(&mut self, place: Place) -> Place {
        let val = self.load_zval(place, Types::VARIABLE.into(), Hold::Heap);
        let (is_reference, reference) = (self.has_type(val, Types::REFERENCE), self.payload(val));
        let behind = self.compute(IntOp::Add, reference, layout::reference::VALUE);
        let direct = self.compute(IntOp::Add, place.base, place.offset);
        Place { base: self.select(is_reference, behind, direct), offset: 0, heap: place.heap | Heap::REFERENCE }
    }

    /// The zval at a place, through a reference or not where both were seen.
    pub fn input_at(&mut self, mut place: Place, mut ty: Type, port: Port) -> Input {
        if ty.set.contains(Types::REFERENCE) && self.is_sometimes_reference(port) {
            (place, ty.set) = (self.past_any_reference(place), ty.set - Types::REFERENCE);
        }
        let val = self.load_zval(place, ty, Hold::Heap);
        self.examine(val, None, port).0
    }

    /// The input as it is now.
    pub fn current(&mut self, input: Input) -> Val {
        match input.home {
            Some(Position::Frame(_, Key::This(_))) => self.this(),
            Some(home) => self.peek(home),
            None => self.refreshed(input.val),
        }
    }

    /// Notes that on this path the input has one of these types.
    pub fn learn(&mut self, input: Input, types: Types) -> Val {
        let val = self.current(input);
        let narrowed = self.narrow(val, types);
        if let Some(home) = input.home.filter(|_| narrowed != val) {
            self.state.set(home, self.state.get(home).with(narrowed));
        }
        narrowed
    }

    pub fn learn_class(&mut self, input: Input, object: Val, class: Class) -> Val {
        if let Some(home) = input.home {
            let ty = self.state.get_mut(home).ty_mut();
            (ty.class, ty.exact) = (Some(class), true);
        }
        Val { ty: Type::exactly(Types::OBJECT, class), ..object }
    }

    /// Checks that the object is of that very class.
    pub fn require_class(&mut self, input: Input, object: Val, class: Class) -> Val {
        let actual = self.class_of(object);
        let is_expected = self.compared(Relation::Equal, actual, class.address() as i64);
        self.require(is_expected, Reason::Class);
        self.learn_class(input, object, class)
    }

    /// Whether any of the types is expected. Notes it if the profile has others too.
    fn expects(&mut self, input: Input, handled: Types) -> Option<Types> {
        let possible = self.current(input).set() & input.declared;
        let expected = Some(input.expected & possible).filter(|it| !it.is_empty()).unwrap_or(possible);
        self.unit_mut().needs_slow_path |= input.is_recorded && !expected.within(handled);
        Some(expected & handled).filter(|types| !types.is_empty())
    }

    fn require_type(&mut self, input: Input, types: Types) -> Val {
        let (val, types) = (self.current(input), types & input.declared);
        let has_type = self.has_type(val, types);
        let reason = if input.home.is_some() { Reason::Type } else { Reason::Element };
        // Without a profile, only an undefined variable or a stray reference is too rare to have a slow path for.
        let is_rare = input.home.is_some() && (val.set() - types).within(Types::UNDEF | Types::INDIRECT | Types::ERROR);
        if is_rare && !self.unit().needs_slow_path {
            self.expect(has_type, reason)
        } else {
            self.require(has_type, reason)
        }
        self.learn(input, types)
    }

    /// The value, checked to have one of the types, and just one where the profile shows no other.
    pub fn demand(&mut self, input: Input, handled: Types) -> Option<Val> {
        let expected = self.expects(input, handled)?;
        let is_stable = input.is_recorded && self.may_exit() && (expected.code().is_some() || expected == Types::BOOL);
        Some(self.require_type(
            input,
            if is_stable {
                if expected.within(Types::BOOL) { Types::BOOL & handled } else { expected }
            } else {
                handled
            },
        ))
    }

    /// Likewise, where knowing the one type would not be worth a check.
    pub fn demand_loosely(&mut self, input: Input, handled: Types) -> Option<Val> {
        self.expects(input, handled).map(|_| self.require_type(input, handled))
    }

    pub fn read(&mut self, port: Port, handled: Types) -> Option<Val> {
        let input = self.input(port);
        self.demand(input, handled)
    }

    /// Lowers the rest of the opline once for each kind of value that the input is expected to be.
    pub fn split(&mut self, input: Input, kinds: &[Types], lower: &dyn Fn(&mut Self, Val) -> Lowered) -> Lowered {
        let expected = self.expects(input, kinds.iter().fold(Types::empty(), |all, &kind| all | kind))?;
        let mut kinds = kinds.iter().copied().filter(|kind| kind.intersects(expected)).peekable();
        let mut input = input;
        while let Some(kind) = kinds.next() {
            if kinds.peek().is_none() {
                let val = self.demand(Input { expected: expected & kind, ..input }, kind)?;
                return lower(self, val);
            }
            let val = self.current(input);
            let has_type = self.has_type(val, kind);
            let others = self.fork(has_type, false);
            let val = self.learn(input, kind);
            self.arm(|builder| lower(builder, val));
            self.resume(others);
            input.val = self.learn(input, Types::all() - kind);
        }
        None
    }

    /// Lowers the rest of the opline on both sides of a check.
    pub fn either(&mut self, check: super::emit::Check, lower: &dyn Fn(&mut Self, bool) -> Lowered) -> Lowered {
        if let Some(holds) = self.decided(check) {
            return lower(self, holds);
        }
        let other = self.fork(check, false);
        self.arm(|builder| lower(builder, true));
        self.resume(other);
        lower(self, false)
    }

    /// Takes a temporary out of the state.
    pub fn remove_temp(&mut self, temp: Temp) -> Val {
        let val = self.peek(self.here(Key::Temp(temp)));
        self.state.frame_mut().temps.retain(|it| it.0 != temp);
        val
    }

    /// Uses up an operand, if it is a temporary.
    pub fn consume(&mut self, port: Port) {
        if let Operand::Tmp(slot) | Operand::Var(slot) = self.operand(port) {
            let val = self.remove_temp(Temp(slot, Part::Zval));
            self.discard(val, Survivor::Ignore);
        }
    }

    pub fn consume_all(&mut self) {
        self.consume(Port::Op1);
        self.consume(Port::Op2);
        if self.unit().info().has_op_data() {
            self.consume(Port::Data);
        }
    }

    /// Whether an operand that has been checked turned out to be a reference or a pointer.
    pub fn is_behind_reference(&self, operand: Operand) -> bool {
        let indirections = Types::REFERENCE | Types::INDIRECT;
        self.home_of(operand).is_some_and(|home| self.state.get(home).ty().set.within(indirections))
    }

    /// Uses up an operand whose value, checked as `val`, goes somewhere else.
    pub fn take(&mut self, port: Port, val: Val) -> Val {
        let operand = self.operand(port);
        let is_behind_reference = self.is_behind_reference(operand);
        match operand {
            Operand::Cv(slot) if !is_behind_reference => self.lend(slot.0),
            Operand::Tmp(slot) | Operand::Var(slot) if !is_behind_reference => self.remove_temp(Temp(slot, Part::Zval)),
            _ => {
                self.consume(port);
                val
            }
        }
    }

    pub fn set_temp(&mut self, temp: Temp, val: Val) {
        let val = self.refreshed(val);
        self.state.set(self.here(Key::Temp(temp)), Local::Dirty(val));
    }

    pub fn wants_result(&self) -> bool {
        self.op().result().is_used()
    }

    /// The result may have an operand's slot, so the operands are used up first.
    pub fn set_result(&mut self, val: Val) {
        match self.op().result() {
            Operand::Tmp(slot) | Operand::Var(slot) => self.set_temp(Temp(slot, Part::Zval), val),
            Operand::Cv(slot) => {
                // The optimizer writes a result to a variable only where that holds nothing to release.
                let home = self.here(Key::Variable(slot.0));
                let local = self.state.get(home);
                if local.ty().set.intersects(Types::COUNTED) {
                    let nothing = if local.dirty().is_some() {
                        Local::Dirty(self.bare(Types::UNDEF))
                    } else {
                        Local::InFrame(Types::UNCOUNTED.into())
                    };
                    self.state.set(home, nothing);
                }
                self.set_variable(slot.0, val);
            }
            _ if val.is_owned() => self.discard(val, Survivor::Ignore),
            _ => {}
        }
    }

    /// Uses up both operands and gives the result.
    pub fn conclude(&mut self, result: Val) -> Lowered {
        if !self.unit().info().keeps_op1() {
            self.consume(Port::Op1);
        }
        self.consume(Port::Op2);
        self.set_result(result);
        Some(())
    }

    pub fn conclude_with_check(&mut self, check: super::emit::Check) -> Lowered {
        let result = self.boolean(check);
        self.conclude(result)
    }

    pub fn conclude_with(&mut self, ty: Types, payload: crate::jit::ir::Value) -> Lowered {
        let result = self.typed(ty, payload);
        self.conclude(result)
    }
}
