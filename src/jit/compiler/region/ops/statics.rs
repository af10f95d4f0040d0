//! Constants and static properties, through the run-time cache that their handlers fill.

use crate::ffi::sys::*;
use crate::ffi::{Operand, engine, layout};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Helper, IntOp, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

fn names_late_bound_class(class: Operand) -> bool {
    matches!(class, Operand::Unused(fetch) if fetch & ZEND_FETCH_CLASS_MASK == ZEND_FETCH_CLASS_STATIC)
}

impl Builder<'_> {
    fn conclude_constant(&mut self, base: Value, offset: i32) -> Lowered {
        let val = self.load_zval(Place { base, offset, heap: Heap::NONE }, Types::ANY.into(), Hold::Lasting);
        self.conclude(val)
    }

    pub fn fetch_constant(&mut self) -> Lowered {
        let constant = self.cached(Helper::FindConstant, self.op().extended_value());
        // `defined()` may share the slot, and marks a missing constant with its lowest bit.
        let (is_missing, is_marked) =
            (self.is_zero(constant), self.compared(Relation::AnyBits, constant, CACHE_SPECIAL));
        self.expect(!is_missing, Reason::Unresolved);
        self.expect(!is_marked, Reason::Unresolved);
        self.conclude_constant(constant, layout::constant::VALUE)
    }

    /// The handler remembers the constant, or how many constants there were when it was missing.
    pub fn is_defined(&mut self) -> Lowered {
        let (cache, globals) = (self.run_time_cache(), self.globals());
        let entry = self.load(Width::Word, cache, self.op().extended_value() as i32, Heap::TABLES);
        let (is_empty, is_missing) = (self.is_zero(entry), self.compared(Relation::AnyBits, entry, CACHE_SPECIAL));
        self.or_slow_path(!is_empty);
        self.either(is_missing, &|builder, is_missing| {
            if is_missing {
                let constants = builder.load(Width::Word, globals, layout::globals::CONSTANTS, Heap::NONE);
                let count = builder.load(Width::Bits32, constants, layout::array::COUNT, Heap::TABLES);
                let is_current =
                    check(Relation::Equal, builder.compute(IntOp::Sar, entry, CACHE_SPECIAL.count_ones()), count);
                builder.or_slow_path(is_current);
            }
            let is_defined = builder.always(!is_missing);
            builder.conclude_with_check(is_defined)
        })
    }

    /// The word at `index` of the opline's cache entry, which starts with the class that it is for.
    fn cached_member(&mut self, class: Operand, slot: u32, index: i32) -> Option<Value> {
        let cache = self.run_time_cache();
        match class {
            _ if names_late_bound_class(class) => {
                let called = self.called_scope()?;
                let (called, cached) = (self.payload(called), self.load(Width::Word, cache, slot as i32, Heap::TABLES));
                self.require(check(Relation::Equal, cached, called), Reason::Unresolved);
            }
            Operand::Const(_) | Operand::Unused(_) => {}
            _ => return None,
        }
        let member = self.load(Width::Word, cache, slot as i32 + index * layout::WORD_SIZE, Heap::TABLES);
        let is_missing = self.is_zero(member);
        self.require(!is_missing, Reason::Unresolved);
        Some(member)
    }

    pub fn fetch_class_constant(&mut self) -> Lowered {
        let op = self.op();
        let name = op.op2_literal(0)?.as_str()?;
        // Only a literal is worth a check of the class.
        let is_literal = match op.op1() {
            Operand::Const(class) => {
                engine::class_named_by(class).is_some_and(|class| class.literal_constant(name, Some(class)).is_some())
            }
            _ => true,
        };
        if let Some(class) = is_literal.then(|| self.class_operand()).flatten()
            && let Some(literal) = self.seen_from_scope(|scope| class.literal_constant(name, scope))
        {
            let val = self.constant(literal);
            return self.conclude(val);
        }
        let value = self.cached_member(op.op1(), op.extended_value(), 1)?;
        self.conclude_constant(value, 0)
    }

    fn static_member(&mut self, index: i32) -> Option<Value> {
        let op = self.op();
        let keeper = self.unit().function.op(self.unit().index + u32::from(op.opcode() == ZEND_ASSIGN_STATIC_PROP_OP));
        matches!(op.op1(), Operand::Const(_))
            .then(|| self.cached_member(op.op2(), keeper.extended_value() & !ZEND_FETCH_OBJ_FLAGS, index))?
    }

    pub fn read_static(&mut self) -> Lowered {
        if self.op().opcode() == ZEND_FETCH_STATIC_PROP_FUNC_ARG {
            self.fetches_by_value()?;
        }
        let place = Place { base: self.static_member(1)?, offset: 0, heap: Heap::STATIC };
        let found = self.input_at(place, Types::VARIABLE.into(), Port::Found);
        self.conclude_fetch(found, false)
    }

    /// With its description, checked to let any scope that sees it write it.
    fn writable_static(&mut self) -> Option<(Place, Value)> {
        let (place, property) =
            (Place { base: self.static_member(1)?, offset: 0, heap: Heap::STATIC }, self.static_member(2)?);
        let flags = self.load(Width::Bits32, property, layout::property::FLAGS, Heap::NONE);
        let is_restricted = self.compared(Relation::AnyBits, flags, engine::ACC_RESTRICTED_SET);
        self.expect(!is_restricted, Reason::Property);
        Some((place, property))
    }

    fn require_static_takes(&mut self, property: Value, val: Val) {
        let mask = self.load(Width::Bits32, property, layout::property::TYPE_MASK, Heap::NONE);
        let (is_typed, any) = (self.compared(Relation::AnyBits, mask, _ZEND_TYPE_MASK), self.int(Types::ANY.bits()));
        let fits = check(Relation::HasTypeIn, self.tag(val), self.select(is_typed, mask, any));
        self.require(fits, Reason::Property);
    }

    pub fn assign_static(&mut self) -> Lowered {
        let ((place, property), new) = (self.writable_static()?, self.read(Port::Data, Types::ANY)?);
        self.require_static_takes(property, new);
        let (target, old) = self.target_at(place, Types::VARIABLE.into(), Port::Found);
        let old = self.demand(old, Types::ANY)?;
        self.allow_replacing(target, old, new.set());
        let new = self.take(Port::Data, new);
        let result = self.write(target, old, new);
        self.conclude(result)
    }

    pub fn update_static(&mut self) -> Lowered {
        let (place, property) = self.writable_static()?;
        let (target, old) = self.target_at(place, Types::VARIABLE.into(), Port::Found);
        // A result of the old value's type needs no check, provided that the old value did fit.
        self.require_static_takes(property, old.val);
        self.update(target, old, &|_, _| None)
    }

    pub fn point_to_static(&mut self) -> Lowered {
        (self.op().extended_value() & ZEND_FETCH_REF == 0).then_some(())?;
        let place = self.writable_static()?.0;
        let found = self.input_at(place, Types::VARIABLE.into(), Port::Found);
        self.demand(found, Types::ARRAY | Types::OBJECT)?;
        let pointer = self.pointer_to(place);
        self.conclude(pointer)
    }
}
