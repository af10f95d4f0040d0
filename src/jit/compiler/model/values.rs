//! PHP values: making them, testing their types, finding them in the frames, and counting references to them.

use super::code::{Check, Code};
use super::state::{CallKind, ClosureShape, Fresh, Key, Part, Path, PendingCall, Position, State, Temp};
use super::value::{Hold, Lender, Local, Place, Repr, Type, Val};
use crate::ffi::{Callable, Operand, RequestPointer, Slot, Zval, layout, sys};
use crate::jit::ir::{Bank, EnginePart, Heap, Helper, IntOp, Op, Relation, Symbol, Value, Width};
use crate::jit::types::Types;
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut};

pub struct Values<'a> {
    pub(super) code: Code<'a>,
    /// Of the current path.
    pub(super) state: State,
    /// The byte of each string that is known to have only one.
    single_bytes: FxHashMap<Value, Value>,
    /// What the result of a fetch for writing points to.
    pointees: FxHashMap<Value, Place>,
    pub(super) fresh_count: u32,
    /// The paths that have left the current attempt, and whether it has done what no attempt may.
    pub(super) abandoned: Vec<Path>,
    pub(super) attempt_has_failed: bool,
    /// By depth, the temporaries of frames that are in a `finally` block. Its liveness knows nothing of what follows it.
    pub(super) spared: Vec<(usize, Slot)>,
}

impl<'a> Deref for Values<'a> {
    type Target = Code<'a>;

    fn deref(&self) -> &Code<'a> {
        &self.code
    }
}

impl DerefMut for Values<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.code
    }
}

/// Making values, and taking them apart.
impl<'a> Values<'a> {
    pub(super) fn new(code: Code<'a>) -> Self {
        let (state, single_bytes, pointees, abandoned, spared) = Default::default();
        Self { code, state, single_bytes, pointees, fresh_count: 0, abandoned, attempt_has_failed: false, spared }
    }

    /// For a type that decides its tag. Where it is counted, it is owned.
    pub fn typed(&mut self, ty: impl Into<Type>, payload: Value) -> Val {
        let ty = ty.into();
        let tag = self.int(ty.set.tag().expect("the type decides the tag"));
        Val { ty, repr: Repr::Plain { payload, tag }, hold: Hold::Owned }.held(Hold::Owned)
    }

    pub fn tagged(&mut self, set: Types, payload: Value, tag: u32, hold: Hold) -> Val {
        Val { ty: set.into(), repr: Repr::Plain { payload, tag: self.int(tag) }, hold }
    }

    pub(super) fn owned_array(&mut self, payload: Value) -> Val {
        self.tagged(Types::ARRAY, payload, sys::IS_ARRAY_EX, Hold::Owned)
    }

    /// Null, true, false or undefined.
    pub fn bare(&mut self, set: Types) -> Val {
        let payload = self.int(0);
        self.typed(set, payload)
    }

    pub fn boolean(&mut self, check: Check) -> Val {
        match self.decided(check) {
            Some(holds) => self.bare(if holds { Types::TRUE } else { Types::FALSE }),
            None => Val { ty: Types::BOOL.into(), repr: Repr::Bool(self.flag(check)), hold: Hold::Lasting },
        }
    }

    /// A string whose header says whether it is interned.
    pub fn string(&mut self, payload: Value, hold: Hold) -> Val {
        let flags = self.load(Width::Bits32, payload, layout::counted::TYPE_INFO, Heap::NONE);
        let is_interned = self.compared(Relation::AnyBits, flags, sys::IS_STR_INTERNED);
        let (interned, counted) = (self.int(sys::IS_STRING), self.int(sys::IS_STRING_EX));
        let tag = self.select(is_interned, interned, counted);
        Val { ty: Types::STRING.into(), repr: Repr::Plain { payload, tag }, hold }
    }

    /// The engine's interned string of that one byte.
    pub fn byte_string(&mut self, byte: Value) -> Val {
        let table = self.address(Symbol::Engine(EnginePart::SingleByteStrings));
        let entry = self.compute(Op::Element(layout::WORD_SIZE.ilog2() as u8), &[table, byte]);
        let string = self.load(Width::Word, entry, 0, Heap::NONE);
        self.single_bytes.insert(string, byte);
        self.tagged(Types::STRING, string, sys::IS_STRING, Hold::Lasting)
    }

    pub fn only_byte(&self, string: Value) -> Option<Value> {
        self.single_bytes.get(&string).copied()
    }

    /// The result of a fetch for writing.
    pub fn pointer_to(&mut self, place: Place) -> Val {
        let address = self.with_constant(IntOp::Add, place.base, place.offset);
        self.pointees.insert(address, place);
        self.typed(Types::INDIRECT, address)
    }

    pub fn pointee(&self, address: Value) -> Option<Place> {
        self.pointees.get(&address).copied()
    }

    /// `literal` lives as long as the code.
    pub fn constant(&mut self, literal: Zval<'static>) -> Val {
        let set = Types::of_code(literal.type_code());
        let payload = match literal.as_float() {
            Some(number) => self.float(number),
            None if set.intersects(Types::COUNTED) => self.address(Symbol::Literal(literal)),
            None => self.int(if set.within(Types::BARE) { 0 } else { literal.bits() }),
        };
        self.tagged(set, payload, literal.type_info(), Hold::Lasting)
    }

    /// The string or array that a value is known to be.
    pub fn literal(&self, val: Val) -> Option<Zval<'static>> {
        let Repr::Plain { payload, .. } = val.repr else { return None };
        self.literal_at(payload).filter(|literal| Types::of_code(literal.type_code()) == val.set())
    }

    pub fn known_int(&self, val: Val) -> Option<i64> {
        let Repr::Plain { payload, .. } = val.repr else { return None };
        self.known(payload).filter(|_| val.set() == Types::INT)
    }

    /// Allocates the value if that has been put off.
    pub fn payload(&mut self, val: Val) -> Value {
        match val.repr {
            Repr::Plain { payload, .. } => payload,
            Repr::Bool(_) => self.int(0),
            Repr::Fresh(id) => self.allocate(id),
        }
    }

    /// The payload as memory has it.
    pub fn bits(&mut self, val: Val) -> Value {
        let payload = self.payload(val);
        if self.graph.bank(payload) == Bank::Float { self.compute(Op::FloatBits, &[payload]) } else { payload }
    }

    pub fn tag(&mut self, val: Val) -> Value {
        match val.repr {
            Repr::Plain { tag, .. } => tag,
            Repr::Bool(flag) => self.with_constant(IntOp::Add, flag, sys::IS_FALSE),
            Repr::Fresh(_) => self.int(val.set().tag().unwrap_or(sys::IS_ARRAY_EX)),
        }
    }

    pub fn as_float(&mut self, number: Val) -> Value {
        let payload = self.payload(number);
        if number.set() == Types::INT { self.compute(Op::IntToFloat, &[payload]) } else { payload }
    }

    pub fn class_of(&mut self, object: Val) -> Value {
        if let Some(class) = object.ty.exact_class() {
            return self.address(Symbol::Class(class));
        }
        let payload = self.payload(object);
        self.load(Width::Word, payload, layout::object::CLASS, Heap::NONE)
    }

    pub fn has_type(&mut self, val: Val, wanted: Types) -> Check {
        let (inside, outside) = (val.set() & wanted, val.set() - wanted);
        if inside.is_empty() || outside.is_empty() {
            return self.always(outside.is_empty());
        }
        if let Repr::Bool(flag) = val.repr {
            let is_true = self.is_set(flag);
            return if inside == Types::TRUE { is_true } else { !is_true };
        }
        let tag = self.tag(val);
        match (inside.code(), outside.code()) {
            (Some(code), _) => self.compared(Relation::HasType, tag, code),
            (_, Some(code)) => !self.compared(Relation::HasType, tag, code),
            _ => self.compared(Relation::HasTypeIn, tag, inside.bits()),
        }
    }

    /// The value where it is known to have one of these types.
    pub fn narrow(&mut self, val: Val, wanted: Types) -> Val {
        let set = val.set() & wanted;
        if set == val.set() || set.is_empty() {
            return val;
        }
        let payload = match self.payload(val) {
            _ if set.within(Types::BARE) => self.int(0),
            bits if set == Types::FLOAT => self.compute(Op::FloatFromBits, &[bits]),
            payload => payload,
        };
        let tag = match set.tag() {
            Some(tag) => self.int(tag),
            None => self.tag(val),
        };
        Val { ty: Type { set, ..val.ty }, repr: Repr::Plain { payload, tag }, hold: val.hold }.held(val.hold)
    }

    /// What nothing uses is dropped later, so this costs only what is asked of the value.
    pub fn load_zval(&mut self, place: Place, ty: impl Into<Type>, hold: Hold) -> Val {
        let (ty, Place { base, offset, heap }) = (ty.into(), place);
        let payload = self.load(Width::Word, base, offset + layout::zval::VALUE, heap);
        let tag = self.load(Width::Bits32, base, offset + layout::zval::TAG, heap.tags());
        let val = Val { ty: Type { set: Types::all(), ..ty }, repr: Repr::Plain { payload, tag }, hold };
        self.narrow(val, ty.set)
    }

    /// Writes the value as it is, and counts nothing. `old` is what the zval is known to hold.
    pub(super) fn store_zval(&mut self, place: Place, val: Val, old: Types) {
        if !val.set().within(Types::BARE) {
            let bits = self.bits(val);
            self.store(Width::Word, place.base, place.offset + layout::zval::VALUE, place.heap, bits);
        }
        if old != val.set() || old.tag().is_none() {
            let tag = self.tag(val);
            self.store(Width::Bits32, place.base, place.offset + layout::zval::TAG, place.heap.tags(), tag);
        }
    }
}

/// Finding values in the current frame, which may not exist.
impl Values<'_> {
    pub(super) fn here(&self, key: Key) -> Position {
        Position::Frame(self.state.depth(), key)
    }

    pub(super) fn home_of(&self, operand: Operand) -> Option<Position> {
        let temp = || Some(Key::Temp(Temp(operand.slot()?, Part::Zval)));
        Some(self.here(if let Operand::Cv(slot) = operand { Key::Variable(slot.0) } else { temp()? }))
    }

    /// What is known of a variable or temporary.
    pub fn type_of(&self, operand: Operand) -> Option<Types> {
        Some(self.state.get(self.home_of(operand)?).ty().set)
    }

    /// Whether an operand that has been checked turned out to be a reference or a pointer.
    pub fn is_behind_reference(&self, operand: Operand) -> bool {
        self.type_of(operand).is_some_and(|types| types.within(Types::REFERENCE | Types::INDIRECT))
    }

    /// In the innermost frame that exists.
    pub fn slot_place(&mut self, slot: Slot) -> Place {
        Place { base: self.frame_pointer(), offset: slot.frame_offset() as i32, heap: Heap::SLOT }
    }

    /// The value of a variable or temporary, loading it if only the innermost existing frame has it.
    pub(super) fn peek(&mut self, position: Position) -> Val {
        let local = self.state.get(position);
        if let Some(val) = local.val() {
            return val;
        }
        let base = self.frame_pointer();
        let val = match position {
            Position::Frame(_, Key::Variable(index) | Key::Temp(Temp(Slot(index), Part::Zval))) => {
                let place = self.slot_place(Slot(index));
                self.load_zval(place, local.ty(), Hold::Owned)
            }
            Position::Frame(_, Key::Temp(temp @ Temp(_, Part::Position))) => {
                let position = self.load(Width::Bits32, base, temp.offset(), Heap::SLOT);
                self.typed(Types::INT, position)
            }
            Position::Frame(_, Key::Temp(temp)) => {
                let string = self.load(Width::Word, base, temp.offset(), Heap::SLOT.with_tags());
                self.string(string, Hold::Owned)
            }
            _ => unreachable!("a call's values are loaded when it is taken back"),
        };
        self.state.set(position, Local::Cached(val));
        val
    }

    /// A temporary's value, which stays where it is.
    pub fn temp(&mut self, temp: Temp) -> Val {
        self.peek(self.here(Key::Temp(temp)))
    }

    /// Whether the current function runs in an attempt, which must know of no destructor.
    pub fn is_in_callback(&self) -> bool {
        self.state.is_in_callback()
    }

    /// Whether an attempt's opline has called it itself.
    pub fn is_callback(&self) -> bool {
        self.state.attempt.as_ref().is_some_and(|attempt| attempt.depth + 1 == self.state.depth())
    }

    /// The call that made the current frame.
    pub fn own_call(&self) -> &PendingCall {
        &self.state.frame().header
    }

    /// Where the state keeps the arguments that an inlined call has beyond its parameters.
    pub fn extra_arguments(&self) -> impl Iterator<Item = Temp> + use<> {
        self.state.frame().extra_arguments(self.function())
    }

    /// A generator may be entered with pending calls that the state does not list.
    pub fn innermost_call(&self) -> PendingCall {
        self.state.frame().calls.last().cloned().unwrap_or_else(PendingCall::opaque)
    }

    /// The frame of the innermost pending call that exists.
    pub fn pending_frame(&mut self) -> Value {
        let base = self.frame_pointer();
        self.load(Width::Word, base, layout::frame::CALL, Heap::SLOT)
    }

    /// The declaration of the innermost pending call's closure, while that is unallocated.
    pub fn pending_declaration(&self) -> Option<Callable> {
        Some(self.unallocated(self.state.frame().calls.last()?.callee.dirty()?)?.closure()?.function)
    }

    /// The function of the innermost pending call, or one with the same signature and oplines.
    pub fn pending_function(&mut self) -> Value {
        if let Some(function) = self.pending_declaration() {
            return self.address(Symbol::Function(function));
        }
        let call = self.innermost_call();
        let Some(callee) = call.callee.dirty() else {
            let frame = self.pending_frame();
            return self.load(Width::Word, frame, layout::frame::FUNCTION, Heap::SLOT);
        };
        let payload = self.payload(callee);
        match call.kind {
            CallKind::Closure { .. } => self.with_constant(IntOp::Add, payload, layout::closure::FUNCTION),
            _ => payload,
        }
    }

    /// The closure that an inlined frame runs, while it is unallocated.
    pub fn unallocated_closure(&self) -> Option<(&Fresh, &ClosureShape)> {
        let fresh = self.unallocated(self.own_call().callee.dirty()?)?;
        Some((fresh, fresh.closure()?))
    }

    /// The closure that an inlined frame runs, while the frame does not exist. This allocates it.
    pub fn closure_in_registers(&mut self) -> Option<Value> {
        let call = self.own_call();
        let closure = call.callee.dirty().filter(|_| matches!(call.kind, CallKind::Closure { .. }))?;
        Some(self.payload(closure))
    }

    /// What the frame has in the place of `$this`: an object, or a called scope as a word.
    pub fn this_or_called_scope(&mut self, set: Types) -> Val {
        let (local, loan) = (self.own_call().this, Hold::Lent(self.state.depth(), Lender::This));
        let bound = self.unallocated_closure().map(|(fresh, closure)| fresh.field(closure.this_index()));
        if let Some(this) = bound.filter(|this| this.set() == set) {
            return this.held(loan);
        }
        let payload = match (self.closure_in_registers(), local.dirty()) {
            (Some(closure), _) => self.load(Width::Word, closure, layout::closure::THIS, Heap::NONE),
            (None, Some(val)) => return val.held(loan),
            (None, None) => self.frame_field(layout::frame::THIS),
        };
        self.typed(Type { set, ..local.ty() }, payload).held(loan)
    }

    /// Whether it is the current frame's `$this`, which that frame keeps alive.
    pub fn is_this(&self, val: Val) -> bool {
        val.hold == Hold::Lent(self.state.depth(), Lender::This)
    }

    /// Where the opline that the activation at `depth` is at wants a call's result. Its frame is the innermost.
    pub(super) fn result_address(&mut self, depth: usize) -> Value {
        let Some(slot) = self.activations[depth].op().result().slot() else { return self.int(0) };
        let base = self.frame_pointer();
        self.with_constant(IntOp::Add, base, slot.frame_offset())
    }

    pub fn request_table(&mut self) -> Value {
        let base = self.address(Symbol::Engine(EnginePart::RequestTable));
        self.load(Width::Word, base, 0, Heap::TABLES)
    }

    /// Sets it up first if this request has not.
    pub fn run_time_cache_of(&mut self, function: Callable) -> Value {
        let address = self.address(Symbol::Function(function));
        let (base, offset) = match function.run_time_cache() {
            RequestPointer::InPlace => (address, layout::function::RUN_TIME_CACHE),
            RequestPointer::InTable(offset) => (self.request_table(), offset),
        };
        self.compute(Op::Cached(Helper::RunTimeCache, offset), &[base, address])
    }
}
