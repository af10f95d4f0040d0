//! Making values, testing their types, and moving them to and from zvals.

use super::Builder;
use super::emit::Check;
use super::value::{Hold, Repr, Type, Val};
use crate::ffi::{Zval, layout, sys};
use crate::jit::ir::{Bank, Heap, IntOp, Op, Relation, Value, Width};
use crate::jit::types::Types;

/// Where a zval is.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Value,
    pub offset: i32,
    pub heap: Heap,
}

impl Builder<'_> {
    /// For a type that decides its tag. Where it is counted, it is owned.
    pub fn typed(&mut self, ty: impl Into<Type>, payload: Value) -> Val {
        let ty = ty.into();
        let tag = self.int(ty.set.tag().expect("the type decides the tag"));
        Val { ty, repr: Repr::Plain { payload, tag }, hold: Hold::Owned }.held(Hold::Owned)
    }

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

    pub fn tagged(&mut self, set: Types, payload: Value, tag: u32, hold: Hold) -> Val {
        Val { ty: set.into(), repr: Repr::Plain { payload, tag: self.int(tag) }, hold }
    }

    /// An owned string, whose header says whether it is interned.
    pub fn string(&mut self, payload: Value) -> Val {
        let flags = self.load(Width::Bits32, payload, layout::counted::TYPE_INFO, Heap::NONE);
        let is_interned = self.compared(Relation::AnyBits, flags, sys::IS_STR_INTERNED);
        let (interned, counted) = (self.int(sys::IS_STRING), self.int(sys::IS_STRING_EX));
        let tag = self.select(is_interned, interned, counted);
        Val { ty: Types::STRING.into(), repr: Repr::Plain { payload, tag }, hold: Hold::Owned }
    }

    /// `literal` lives as long as the code.
    pub fn constant(&mut self, literal: Zval<'static>) -> Val {
        let set = Types::of_code(literal.type_code());
        let payload = match literal.as_float() {
            Some(number) => self.graph.float(number),
            None => self.int(if set.within(Types::BARE) { 0 } else { literal.bits() }),
        };
        if set.intersects(Types::COUNTED) {
            self.literals.insert(payload, literal);
        }
        self.tagged(set, payload, literal.type_info(), Hold::Lasting)
    }

    /// The string or array that a value is known to be.
    pub fn literal(&self, val: Val) -> Option<Zval<'static>> {
        let Repr::Plain { payload, .. } = val.repr else { return None };
        self.literals.get(&payload).copied().filter(|literal| Types::of_code(literal.type_code()) == val.set())
    }

    pub fn known_int(&self, val: Val) -> Option<i64> {
        let Repr::Plain { payload, .. } = val.repr else { return None };
        self.graph.constant(payload).filter(|_| val.set() == Types::INT)
    }

    /// Allocates it if need be.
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
        if self.graph.bank(payload) == Bank::Float { self.emit(Op::FloatBits, &[payload]) } else { payload }
    }

    pub fn tag(&mut self, val: Val) -> Value {
        match val.repr {
            Repr::Plain { tag, .. } => tag,
            Repr::Bool(flag) => self.compute(IntOp::Add, flag, sys::IS_FALSE),
            Repr::Fresh(_) => self.int(val.set().tag().unwrap_or(sys::IS_ARRAY_EX)),
        }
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
            bits if set == Types::FLOAT => self.emit(Op::FloatFromBits, &[bits]),
            payload => payload,
        };
        let tag = match set.tag() {
            Some(tag) => self.int(tag),
            None => self.tag(val),
        };
        Val { ty: Type { set, ..val.ty }, repr: Repr::Plain { payload, tag }, hold: val.hold }.held(val.hold)
    }

    /// What nothing uses is dropped later, so this costs only what is asked of the value.
    pub fn load_zval(&mut self, place: Place, ty: Type, hold: Hold) -> Val {
        let payload = self.load(Width::Word, place.base, place.offset + layout::zval::VALUE, place.heap);
        let tag = self.load(Width::Bits32, place.base, place.offset + layout::zval::TAG, place.heap.tags());
        let val = Val { ty: Type { set: Types::all(), ..ty }, repr: Repr::Plain { payload, tag }, hold };
        self.narrow(val, ty.set)
    }

    /// Moves the value in as it is. `old` is what the zval is known to hold.
    pub fn store_zval(&mut self, place: Place, val: Val, old: Types) {
        if !val.set().within(Types::BARE) {
            let bits = self.bits(val);
            self.store(Width::Word, place.base, place.offset + layout::zval::VALUE, place.heap, bits);
        }
        if old != val.set() || old.tag().is_none() {
            let tag = self.tag(val);
            self.store(Width::Bits32, place.base, place.offset + layout::zval::TAG, place.heap.tags(), tag);
        }
    }

    pub fn as_float(&mut self, number: Val) -> Value {
        let payload = self.payload(number);
        if number.set() == Types::INT { self.emit(Op::IntToFloat, &[payload]) } else { payload }
    }

    pub fn class_of(&mut self, object: Val) -> Value {
        if let Some(class) = object.ty.exact_class() {
            return self.address(class.address());
        }
        let payload = self.payload(object);
        self.load(Width::Word, payload, layout::object::CLASS, Heap::NONE)
    }
}
