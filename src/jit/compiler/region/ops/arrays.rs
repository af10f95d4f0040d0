//! Elements of arrays.

use crate::ffi::layout::{self, array};
use crate::ffi::sys::*;
use crate::ffi::{ArrayKey, Operand, Str};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::{Check, check};
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::state::Shape;
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Helper, IntOp, KeyKind, Op, Reason, Relation, Value, Width};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;

type LazyCheck<Builder> = dyn Fn(&mut Builder) -> Check;

pub const KEYS: [Types; 2] = [Types::INT, Types::STRING];

pub fn element_at(address: Value) -> Place {
    Place { base: address, offset: 0, heap: Heap::ELEMENT }
}

impl Builder<'_> {
    pub fn header_field(&mut self, array: Value, offset: i32) -> Value {
        self.load(
            if matches!(offset, array::DATA | array::NEXT_INDEX) { Width::Word } else { Width::Bits32 },
            array,
            offset,
            Heap::ARRAY,
        )
    }

    pub fn is_packed(&mut self, array: Value) -> Check {
        let flags = self.header_field(array, array::FLAGS);
        self.compared(Relation::AnyBits, flags, HASH_FLAG_PACKED)
    }

    pub fn is_below_used(&mut self, array: Value, index: Value) -> Check {
        check(Relation::Below, index, self.header_field(array, array::USED))
    }

    pub fn nth_element(&mut self, array: Value, index: Value, size: i32) -> Value {
        let data = self.header_field(array, array::DATA);
        self.emit(Op::Element(size.ilog2() as u8), &[data, index])
    }

    /// The layouts that the current opline has met; both if there is no telling.
    pub fn layouts(&self) -> Seen {
        let both = Seen::PACKED | Seen::HASHED;
        Some(self.site().seen() & both).filter(|seen| self.speculates() && !seen.is_empty()).unwrap_or(both)
    }

    fn always_finds(&self) -> bool {
        self.observed(Port::Found).is_some_and(|found| !found.types.contains(Types::UNDEF)) && self.may_exit()
    }

    /// Takes the string as it is, even if it is written like an integer.
    pub fn find_name(&mut self, array: Val, key: Val) -> Value {
        let hash = self.literal(key).and_then(|it| it.as_str()?.known_hash()).map(|hash| self.int(hash as i64));
        let args: Vec<_> = [self.payload(array), self.payload(key)].into_iter().chain(hash).collect();
        self.emit(Op::Find(KeyKind::Name), &args)
    }

    /// The address of an element, or of an undefined value.
    pub fn find(&mut self, array: Val, key: Val) -> Value {
        let (table, index) = (self.payload(array), self.payload(key));
        if key.set() == Types::STRING {
            return if self.literal_name(key).is_some() {
                self.find_name(array, key)
            } else {
                self.emit(Op::Find(KeyKind::Text), &[table, index])
            };
        }
        let layouts = self.layouts();
        let kind = if self.speculates() && layouts.contains(Seen::HASHED) { KeyKind::Hashed } else { KeyKind::Int };
        let search = |builder: &mut Self| builder.emit(Op::Find(kind), &[table, index]);
        if layouts == Seen::HASHED {
            return search(self);
        }
        if layouts == Seen::PACKED && self.always_finds() {
            let is_packed = self.is_packed(table);
            self.expect(is_packed, Reason::Layout);
            let is_inside = self.is_below_used(table, index);
            self.expect(is_inside, Reason::Element);
            return self.nth_element(table, index, layout::ZVAL_SIZE);
        }
        let checks: [&dyn Fn(&mut Self) -> Check; 2] =
            [&|it| it.is_packed(table), &|it| it.is_below_used(table, index)];
        self.choose(&checks, |it| it.nth_element(table, index, layout::ZVAL_SIZE), !self.speculates(), search)
    }

    /// An element of an unallocated array; undefined if it has none. `None` if that takes the real array.
    fn fresh_element(&mut self, array: Val, key: Val) -> Option<Val> {
        let index = self.unallocated(array)?;
        let fresh = &self.state.fresh[index];
        let Shape::Array { keys, .. } = &fresh.shape else { return None };
        let field = match self.known_int(key) {
            Some(number) => {
                usize::try_from(number).ok().filter(|&number| keys.is_empty() && number < fresh.fields.len())
            }
            None => {
                let name = self.literal_name(key)?;
                keys.iter().position(|key| self.literals[key].as_str().is_some_and(|it| it.bytes() == name.bytes()))
            }
        };
        Some(match field {
            Some(field) => self.field(index, field),
            None => self.bare(Types::UNDEF),
        })
    }

    pub fn element(&mut self, array: Val, key: Val) -> Input {
        if let Some(val) = self.fresh_element(array, key) {
            return val.into();
        }
        let address = self.find(array, key);
        self.input_at(element_at(address), Types::VARIABLE.into(), Port::Found)
    }

    /// Gives the value as the result; null for an undefined one if the opline is quiet about that.
    pub fn conclude_fetch(&mut self, found: Input, is_quiet: bool) -> Lowered {
        if !is_quiet {
            return self.demand(found, Types::ANY).and_then(|val| self.conclude(val));
        }
        self.split(found, &[Types::ANY, Types::UNDEF], &|builder, val| {
            let result = if val.set() == Types::UNDEF { builder.bare(Types::NULL) } else { val };
            builder.conclude(result)
        })
    }

    pub fn read_element(&mut self) -> Lowered {
        let opcode = self.op().opcode();
        if opcode == ZEND_FETCH_DIM_FUNC_ARG {
            self.fetches_by_value()?;
        }
        self.op().op2().is_used().then_some(())?;
        let (container, key, is_quiet) = (self.input(Port::Op1), self.input(Port::Op2), opcode == ZEND_FETCH_DIM_IS);
        let strings =
            if opcode != ZEND_FETCH_LIST_R && (!is_quiet || container.is_recorded) && key.expected.contains(Types::INT)
            {
                Types::STRING
            } else {
                Types::empty()
            };
        let nothing = if is_quiet && (container.is_recorded || container.expected.code().is_some()) {
            Types::NULL | Types::UNDEF
        } else {
            Types::empty()
        };
        self.split(container, &[Types::ARRAY, strings, nothing], &|builder, container| match container.set() {
            Types::STRING => builder.string_offset(container, key, is_quiet),
            Types::ARRAY => builder.split(key, &KEYS, &|builder, key| {
                let found = builder.element(container, key);
                builder.conclude_fetch(found, is_quiet)
            }),
            _ => {
                let (_, null) = (builder.demand(key, Types::ANY)?, builder.bare(Types::NULL));
                builder.conclude(null)
            }
        })
    }

    pub fn isset_element(&mut self) -> Lowered {
        let (container, key) = (self.input(Port::Op1), self.input(Port::Op2));
        let is_isset = self.op().extended_value() & ZEND_ISEMPTY == 0;
        let others =
            if container.is_recorded || container.expected.code().is_some() { Types::all() } else { Types::empty() };
        let kinds = [
            Types::ARRAY,
            others & (Types::NULL | Types::UNDEF),
            if is_isset { others & Types::STRING } else { Types::empty() },
        ];
        self.split(container, &kinds, &|builder, container| match container.set() {
            Types::ARRAY => builder.split(key, &KEYS, &|builder, key| {
                let found = builder.element(container, key);
                builder.conclude_isset(found)
            }),
            Types::STRING => {
                let index = builder.demand(key, Types::INT)?;
                let (string, index) = (builder.payload(container), builder.payload(index));
                let is_negative = builder.compared(Relation::Less, index, 0);
                builder.expect(!is_negative, Reason::Value);
                let is_inside = check(Relation::Below, index, builder.length_of(string));
                builder.conclude_with_check(is_inside)
            }
            _ => builder.demand(key, Types::ANY).and_then(|_| builder.conclude_isset(container.into())),
        })
    }

    /// Whether the next index of a packed array is its next position, and it has room there.
    fn can_push(array: Value) -> [Box<LazyCheck<Self>>; 3] {
        [
            Box::new(move |it| it.is_packed(array)),
            Box::new(move |it| {
                check(Relation::Below, it.header_field(array, array::USED), it.header_field(array, array::CAPACITY))
            }),
            Box::new(move |it| {
                check(Relation::Equal, it.header_field(array, array::NEXT_INDEX), it.header_field(array, array::USED))
            }),
        ]
    }

    /// Returns the new element, which is not initialised.
    fn push(&mut self, array: Value) -> Value {
        let (used, count) = (self.header_field(array, array::USED), self.header_field(array, array::COUNT));
        let element = self.nth_element(array, used, layout::ZVAL_SIZE);
        let (used, count) = (self.compute(IntOp::Add, used, 1), self.compute(IntOp::Add, count, 1));
        self.store(Width::Bits32, array, array::COUNT, Heap::ARRAY, count);
        self.store(Width::Word, array, array::NEXT_INDEX, Heap::ARRAY, used);
        self.store(Width::Bits32, array, array::USED, Heap::ARRAY, used);
        element
    }

    /// The element after the last, which must be written before anything else happens.
    pub fn append(&mut self, array: Value) -> Place {
        let checks = Self::can_push(array);
        let checks: Vec<&dyn Fn(&mut Self) -> Check> = checks.iter().map(|check| &**check).collect();
        let element = self.choose(
            &checks,
            |it| it.push(array),
            self.layouts() != Seen::HASHED,
            |it| it.allocating(Helper::Append, &[array]),
        );
        let is_refused = self.is_zero(element);
        self.expect(!is_refused, Reason::Full);
        element_at(element)
    }

    /// A literal key that is not written like an integer.
    pub fn literal_name(&self, key: Val) -> Option<Str<'static>> {
        self.literal(key)?.as_str().filter(|&it| matches!(ArrayKey::of_string(it), ArrayKey::Str(_)))
    }

    /// Has the engine find the element with that key, or add it as null.
    pub fn insert(&mut self, array: Value, key: Val) -> Value {
        let helper = match key.set() {
            Types::INT => Helper::InsertIndex,
            _ if self.literal_name(key).is_some() => Helper::InsertName,
            _ => Helper::InsertKey,
        };
        let key = self.payload(key);
        self.allocating(helper, &[array, key])
    }

    /// Likewise, with packed arrays done here.
    fn find_or_add(&mut self, array: Value, key: Val) -> Value {
        let index = self.payload(key);
        let insert = |builder: &mut Self| builder.insert(array, key);
        if key.set() == Types::STRING || self.layouts() == Seen::HASHED {
            return insert(self);
        }
        let is_present = |builder: &mut Self| {
            let element = builder.nth_element(array, index, layout::ZVAL_SIZE);
            let tag = builder.load(Width::Bits32, element, layout::zval::TAG, Heap::ELEMENT.tags());
            !builder.is_zero(tag)
        };
        let checks: [&dyn Fn(&mut Self) -> Check; 3] =
            [&|it| it.is_packed(array), &|it| it.is_below_used(array, index), &is_present];
        self.choose(
            &checks,
            |it| it.nth_element(array, index, layout::ZVAL_SIZE),
            !self.speculates(),
            |builder| {
                if !builder.speculates() {
                    return insert(builder);
                }
                let (checks, is_next) = (Self::can_push(array), |it: &mut Self| {
                    check(Relation::Equal, index, it.header_field(array, array::USED))
                });
                let checks: Vec<&dyn Fn(&mut Self) -> Check> =
                    checks.iter().map(|check| &**check).chain([&is_next as _]).collect();
                let push_null = |builder: &mut Self| {
                    let (element, null) = (builder.push(array), builder.bare(Types::NULL));
                    builder.store_zval(element_at(element), null, Types::SLOT);
                    element
                };
                builder.choose(&checks, push_null, true, insert)
            },
        )
    }

    /// Lowers the rest of the opline with the element of op1 that op2 names. With `adds`, a missing one is null, and
    /// nothing may be left to the handler after that unless the element was there.
    fn with_writable_element(&mut self, adds: bool, lower: &dyn Fn(&mut Self, Place, Types) -> Lowered) -> Lowered {
        let (target, container, is_direct) = self.container()?;
        // A typed reference may not allow an array; for a typed property, the fetch before has seen to that.
        let may_create = adds && container.is_recorded && is_direct;
        let nothing = if may_create { Types::NULL | Types::UNDEF } else { Types::empty() };
        self.split(container, &[Types::ARRAY, nothing], &|builder, old| {
            let array = if old.set() == Types::ARRAY { old } else { builder.create_array(target) };
            builder.with_element_of(target, array, adds, lower)
        })
    }

    /// Op1 as the place of an array that is changed, with whether that is sure not to lie behind a reference.
    fn container(&mut self) -> Option<(Target, Input, bool)> {
        if matches!(self.op().op1(), Operand::Var(_)) && self.is_sometimes_reference(Port::Op1) {
            let place = self.pointee(Port::Op1).map(|place| self.past_any_reference(place))?;
            let (target, input) = self.target_at(place, (Types::ANY | Types::UNDEF).into(), Port::Op1);
            return Some((target, input, false));
        }
        self.target(Port::Op1).map(|(target, input)| (target, input, !matches!(target, Target::Referent(_))))
    }

    /// The handler would do the same first, so the opline can still be left to it.
    fn create_array(&mut self, target: Target) -> Val {
        let capacity = self.int(0);
        let array = self.allocating(Helper::NewArray, &[capacity]);
        let mut array = self.tagged(Types::ARRAY, array, IS_ARRAY_EX, Hold::Owned);
        array.ty.unique = true;
        self.replace_in_place(target, array);
        array
    }

    fn with_element_of(
        &mut self,
        target: Target,
        array: Val,
        adds: bool,
        lower: &dyn Fn(&mut Self, Place, Types) -> Lowered,
    ) -> Lowered {
        if !self.op().op2().is_used() {
            let array = adds.then(|| self.separate(target, array))?;
            let place = self.append(array);
            return lower(self, place, Types::UNDEF);
        }
        let key = self.input(Port::Op2);
        self.split(key, &KEYS, &|builder, key| {
            let may_add = adds && !builder.always_finds();
            let element = builder.separated_element(target, array, key, may_add);
            lower(builder, element_at(element), if may_add { Types::ANY | Types::REFERENCE } else { Types::VARIABLE })
        })
    }

    /// Separates the array, and finds or adds an element of it.
    fn separated_element(&mut self, target: Target, array: Val, key: Val, may_add: bool) -> Value {
        // Searching before the separation lets a test or a read just before share the search.
        let is_hashed = key.set() == Types::STRING || self.layouts() == Seen::HASHED;
        let has_been_found = self.observed(Port::Found).is_some_and(|found| found.types != Types::UNDEF);
        let early = (is_hashed && has_been_found).then(|| (self.payload(array), self.find(array, key)));
        let table = self.separate(target, array);
        let search = |builder: &mut Self| {
            if may_add {
                return builder.find_or_add(table, key);
            }
            let array = builder.tagged(Types::ARRAY, table, IS_ARRAY_EX, Hold::Heap);
            builder.find(array, key)
        };
        let Some((original, found)) = early else { return search(self) };
        if !may_add && table == original {
            return found;
        }
        let is_usable = |builder: &mut Self| {
            let tag = builder.load(Width::Bits32, found, layout::zval::TAG, Heap::ELEMENT.tags());
            if may_add { !builder.is_zero(tag) } else { builder.always(true) }
        };
        self.choose(&[&|_| check(Relation::Equal, table, original), &is_usable], |_| found, !may_add, search)
    }

    pub fn point_to_element(&mut self) -> Lowered {
        self.with_writable_element(self.op().opcode() != ZEND_FETCH_DIM_RW, &|builder, place, types| {
            if types == Types::UNDEF {
                let null = builder.bare(Types::NULL);
                builder.store_zval(place, null, Types::SLOT);
            } else {
                let val = builder.load_zval(place, types.into(), Hold::Heap);
                let is_missing = builder.has_type(val, Types::UNDEF);
                builder.require(!is_missing, Reason::Element);
            }
            let pointer = builder.pointer_to(place);
            builder.conclude(pointer)
        })
    }

    pub fn assign_element(&mut self) -> Lowered {
        let data = self.input(Port::Data);
        let new = self.demand(data, Types::ANY)?;
        // The value may be the very array, which the engine reads only after it has been separated.
        let may_be_container =
            new.set().contains(Types::ARRAY) && data.home.is_none() && self.operand(Port::Data).slot().is_some();
        if may_be_container {
            let container = self.container()?.1.val;
            let is_itself = check(Relation::Equal, self.bits(container), self.bits(new));
            self.expect(!is_itself, Reason::Shared);
        }
        self.payload(new);
        self.with_writable_element(true, &|builder, place, types| {
            let (target, old) = if types == Types::UNDEF {
                (Target::Memory(place), builder.bare(Types::UNDEF))
            } else {
                let (target, old) = builder.target_at(place, types.into(), Port::Found);
                let old = if types.contains(Types::UNDEF) {
                    builder.demand(old, Types::ANY)?
                } else {
                    builder.demand_loosely(old, Types::ANY)?
                };
                builder.allow_replacing(target, old, new.set());
                (target, old)
            };
            let new = builder.take(Port::Data, new);
            let result = builder.write(target, old, new);
            builder.conclude(result)
        })
    }

    pub fn update_element(&mut self) -> Lowered {
        self.with_writable_element(false, &|builder, place, types| {
            let (target, old) = builder.target_at(place, types.into(), Port::Found);
            builder.update(target, old, &|_, new| Some(new))
        })
    }

    /// `in_array()` over a constant haystack, whose values are the keys of op2.
    pub fn in_set(&mut self) -> Lowered {
        let (needle, set) = (self.input(Port::Op1), self.constant(self.op().op2_literal(0)?));
        let is_strict = self.op().extended_value() != 0;
        self.split(needle, &[Types::STRING, if is_strict { Types::INT } else { Types::empty() }], &|builder, needle| {
            let args = [builder.payload(set), builder.payload(needle)];
            let entry = if needle.set() == Types::INT {
                builder.emit(Op::Find(KeyKind::Int), &args)
            } else {
                builder.find_name(set, needle)
            };
            let tag = builder.load(Width::Bits32, entry, layout::zval::TAG, Heap::NONE);
            let is_missing = builder.is_zero(tag);
            builder.conclude_with_check(!is_missing)
        })
    }
}
