//! Writing to variables, elements and properties.

use super::Builder;
use super::boxing::Place;
use super::operands::Input;
use super::state::{Key, Position};
use super::value::{Hold, Lender, Local, Val};
use crate::ffi::{Operand, Slot, engine, layout, sys};
use crate::jit::ir::{Heap, Helper, IntOp, Reason, Relation, Survivor, Width};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;

#[derive(Clone, Copy)]
pub enum Target {
    Variable(u32),
    Memory(Place),
    /// The value of a reference, which typed properties may constrain.
    Referent(Place),
    /// Of an unallocated object.
    Field(Val, usize),
}

impl Builder<'_> {
    /// Replaces a variable's value, even if that is a reference.
    pub fn set_variable(&mut self, index: u32, val: Val) {
        let (position, lender) = (self.here(Key::Variable(index)), Lender::Variable(index));
        let (local, exists) = (self.state.get(position), self.state.frame().header.exists);
        // Code that reaches variables by name finds the frame through the symbol table, even after a fatal error.
        let stays_out = !exists || self.unallocated(val).is_some() && !self.unit().flow.facts.has_dynamic_locals();
        if !stays_out {
            self.payload(val);
        }
        let needs_count = exists || val.hold == Hold::Lent(self.state.depth(), lender);
        let val = if needs_count { self.own(val) } else { self.refreshed(val) };
        if local.ty().set.intersects(Types::COUNTED) {
            let old = self.peek(position);
            self.recall_loans(lender, old.hold);
            self.discard(old, Survivor::Root);
        }
        let in_frame = if local.dirty().is_some() { Types::UNCOUNTED } else { local.ty().set };
        if exists && (!stays_out || in_frame.intersects(Types::COUNTED)) {
            let (place, stored) = (self.slot_place(Slot(index)), if stays_out { self.bare(Types::NULL) } else { val });
            self.store_zval(place, stored, in_frame);
        }
        self.state.set(position, if stays_out { Local::Dirty(val) } else { Local::Cached(val) });
    }

    /// A place to write, with what it holds now, through a reference if one is expected.
    pub fn target_at(&mut self, place: Place, ty: super::value::Type, port: Port) -> (Target, Input) {
        let val = self.load_zval(place, ty, Hold::Heap);
        let (input, referent) = self.examine(val, None, port);
        (referent.map_or(Target::Memory(place), Target::Referent), input)
    }

    /// An operand that the opline writes: a variable, or the result of a fetch for writing.
    pub fn target(&mut self, port: Port) -> Option<(Target, Input)> {
        let operand = self.operand(port);
        if let Operand::Cv(slot) = operand {
            let home = self.home_of(operand)?;
            let val = self.peek(home);
            let (input, referent) = self.examine(val, Some(home), port);
            return Some((referent.map_or(Target::Variable(slot.0), Target::Referent), input));
        }
        let place = self.pointee(port)?;
        Some(self.target_at(place, Types::VARIABLE.into(), port))
    }

    /// What an operand points to, which is checked to be the result of a fetch for writing.
    pub fn pointee(&mut self, port: Port) -> Option<Place> {
        let home = self.home_of(self.operand(port))?;
        let val = self.peek(home);
        let address = self.payload(val);
        let place = self.pointees.get(&address).copied().filter(|_| val.set() == Types::INDIRECT);
        // A pointer of unknown origin may be to a variable whose value is cached.
        if !val.set().contains(Types::INDIRECT) || place.is_none() && self.units[0].flow.facts.has_dynamic_locals() {
            return None;
        }
        let is_indirect = self.has_type(val, Types::INDIRECT);
        self.require(is_indirect, Reason::Type);
        self.learn(Input { home: Some(home), ..val.into() }, Types::INDIRECT);
        Some(place.unwrap_or(Place { base: address, offset: 0, heap: Heap::ANY_ZVAL }))
    }

    /// The result of a fetch for writing.
    pub fn pointer_to(&mut self, place: Place) -> Val {
        let address = self.compute(IntOp::Add, place.base, place.offset);
        self.pointees.insert(address, place);
        self.typed(Types::INDIRECT, address)
    }

    /// Checks that no destructor of `old` can change the opline's result.
    fn rule_out_late_result(&mut self, target: Target, old: Val) {
        let is_private = matches!(target, Target::Variable(_)) && !self.unit().flow.facts.has_dynamic_locals();
        let gives_it = self.wants_result() && self.op().opcode() != sys::ZEND_FE_FETCH_R;
        if engine::ASSIGNS_RESULT_LAST && gives_it && !is_private {
            let may_run_code = self.has_type(old, Types::OBJECT | Types::ARRAY);
            self.require(!may_run_code, Reason::Destructor);
        }
    }

    /// Checks that `old` may give way to a value of these types, which a typed reference may not allow.
    pub fn allow_replacing(&mut self, target: Target, old: Val, new: Types) {
        self.rule_out_late_result(target, old);
        let keeps_type = old.set() == new && new.code().is_some() && new != Types::OBJECT;
        if let (Target::Referent(place), false) = (target, keeps_type) {
            let sources = self.load(Width::Word, place.base, layout::reference::TYPE_SOURCES, Heap::TABLES);
            let is_untyped = self.is_zero(sources);
            self.expect(is_untyped, Reason::Shared);
        }
    }

    /// Replaces `old`, which is no reference. Returns a copy of the new value.
    pub fn write(&mut self, target: Target, old: Val, new: Val) -> Val {
        match target {
            Target::Variable(index) => {
                self.set_variable(index, new);
                if self.wants_result() { self.lend(index) } else { new.held(Hold::Lasting) }
            }
            Target::Memory(place) | Target::Referent(place) => {
                self.payload(new);
                let new = self.own(new);
                self.store_zval(place, new, old.set());
                self.discard(old.held(Hold::Owned), Survivor::Root);
                new.held(Hold::Heap)
            }
            Target::Field(object, field) => {
                let index = self.unallocated(object).expect("nothing allocates it between finding and writing a field");
                let new = self.refreshed(new);
                let old = std::mem::replace(&mut self.state.fresh[index].fields[field], Local::Dirty(new));
                self.discard(old.val().expect("fields are in registers"), Survivor::Root);
                self.field(index, field)
            }
        }
    }

    /// Call before changing a string or array in place where its count is 1: makes the count true.
    pub fn count_copies(&mut self, target: Target, types: Types) {
        match target {
            Target::Variable(index) => {
                self.recall_loans(Lender::Variable(index), Hold::Owned);
                self.own_at(self.here(Key::Variable(index)));
            }
            _ => self.own_heap_borrows(types),
        }
    }

    /// Puts a value in the target's place whose count it takes over.
    pub fn replace_in_place(&mut self, target: Target, val: Val) {
        match target {
            Target::Variable(index) if !self.state.frame().header.exists => {
                self.state.set(self.here(Key::Variable(index)), Local::Dirty(val))
            }
            Target::Variable(index) => {
                let place = self.slot_place(Slot(index));
                self.store_zval(place, val, Types::SLOT);
                self.state.set(self.here(Key::Variable(index)), Local::Cached(val));
            }
            Target::Memory(place) | Target::Referent(place) => self.store_zval(place, val, Types::SLOT),
            Target::Field(..) => unreachable!("an object is allocated before its strings or arrays change in place"),
        }
    }

    /// The target's array, which nothing else refers to.
    pub fn separate(&mut self, target: Target, array: Val) -> crate::jit::ir::Value {
        let mut payload = self.payload(array);
        if array.ty.unique {
            return payload;
        }
        let home: Option<Position> =
            if let Target::Variable(index) = target { Some(self.here(Key::Variable(index))) } else { None };
        self.count_copies(target, Types::ARRAY);
        if let Some(home) = home.filter(|_| self.state.frame().header.exists) {
            self.flush(home);
        }
        let count = self.load(Width::Bits32, payload, layout::counted::REFCOUNT, Heap::REFCOUNT);
        let is_unique = self.compared(Relation::Equal, count, 1);
        // A call's profile says nothing of its arguments.
        let is_profiled = self.speculates() && !self.unit().info().has(Traits::ENDS_CALL);
        if is_profiled && !self.site().seen().contains(Seen::SHARED) && self.may_exit() {
            self.expect(is_unique, Reason::Shared);
        } else {
            let original = payload;
            payload = self.choose(
                &[&|_| is_unique],
                |_| original,
                true,
                |builder| {
                    let copy = builder.allocating(Helper::SeparateArray, &[original]);
                    let (state, val) =
                        (builder.state.clone(), builder.tagged(Types::ARRAY, copy, sys::IS_ARRAY_EX, Hold::Owned));
                    builder.replace_in_place(target, val);
                    builder.state = state;
                    copy
                },
            );
        }
        if let Some(home) = home {
            let mut val = self.tagged(Types::ARRAY, payload, sys::IS_ARRAY_EX, Hold::Owned);
            val.ty.unique = true;
            self.state.set(home, self.state.get(home).with(val));
        }
        payload
    }
}
