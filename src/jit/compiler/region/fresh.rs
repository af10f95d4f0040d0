//! Objects and array literals that stay in registers until something needs their address.

use super::Builder;
use super::boxing::Place;
use super::state::{Fresh, Shape};
use super::value::{FreshId, Hold, Local, Repr, Type, Val};
use crate::ffi::{layout, sys};
use crate::jit::ir::{Heap, Helper, MAX_FRESH, Op, Value, Width};
use crate::jit::jit;
use crate::jit::types::Types;

/// Each costs a register or a spill slot, and a place in every snapshot.
pub const MAX_FIELDS: usize = 12;

pub fn object_size(fields: usize) -> i32 {
    layout::FIRST_PROPERTY + fields as i32 * layout::ZVAL_SIZE
}

impl Builder<'_> {
    pub fn new_fresh(&mut self, ty: Type, shape: Shape, fields: Vec<Local>) -> Val {
        if self.state.fresh.len() == MAX_FRESH {
            self.allocate(self.state.fresh[0].id);
        }
        self.fresh_count += 1;
        let id = FreshId(self.fresh_count);
        self.state.fresh.push(Fresh {
            id,
            shape,
            fields,
            owners: 1,
            opline: self.op().address(),
            file: self.file_address(),
        });
        Val { ty, repr: Repr::Fresh(id), hold: Hold::Owned }
    }

    /// Its index in the state, if it is still unallocated.
    pub fn unallocated(&self, val: Val) -> Option<usize> {
        self.state.fresh_index(val.fresh()?)
    }

    /// The value as it is now, though it was read before it was allocated.
    pub fn refreshed(&mut self, val: Val) -> Val {
        match self.state.allocated.iter().find(|it| Some(it.0) == val.fresh()) {
            Some(&(_, payload)) => Val { repr: Repr::Plain { payload, tag: self.tag(val) }, ..val },
            None => val,
        }
    }

    /// A copy of a field of an unallocated value.
    pub fn field(&mut self, index: usize, field: usize) -> Val {
        let val = self.state.fresh[index].fields[field].val().expect("fields are in registers");
        val.held(if val.is_owned() { Hold::Heap } else { val.hold })
    }

    /// Whether the value is, or holds, the unallocated one.
    pub fn reaches(&self, val: Val, target: FreshId) -> bool {
        let through = |index: usize| self.state.fresh[index].values().any(|field| self.reaches(field, target));
        val.fresh() == Some(target) || self.unallocated(val).is_some_and(through)
    }

    pub fn allocate_all(&mut self) {
        while let Some(fresh) = self.state.fresh.first() {
            self.allocate(fresh.id);
        }
    }

    pub fn allocate(&mut self, id: FreshId) -> Value {
        if let Some(&(_, payload)) = self.state.allocated.iter().find(|it| it.0 == id) {
            return payload;
        }
        let index = self.state.fresh_index(id).expect("a value in use is alive");
        let Fresh { shape, fields, owners, opline, file, .. } = self.state.fresh.remove(index);
        let fields: Vec<Val> = fields.into_iter().filter_map(Local::val).map(|field| self.own(field)).collect();
        // An object made for this one's constructor gets the later id, as it would have.
        let is_younger = |field: Val| {
            matches!(shape, Shape::Object(_))
                && field.set() == Types::OBJECT
                && field.fresh().is_some_and(|it| it.0 > id.0)
        };
        for &field in fields.iter().filter(|&&field| !is_younger(field)) {
            self.payload(field);
        }

        let (payload, first, stride) =
            self.allocating_at(opline, file, |builder| builder.allocate_shape(&shape, fields.len()));
        if owners != 1 {
            let owners = self.int(owners);
            self.store(Width::Bits32, payload, layout::counted::REFCOUNT, Heap::NONE, owners);
        }
        let place = |number: i32| Place { offset: first.offset + number * stride, ..first };
        for (number, &field) in (0..).zip(&fields) {
            if matches!(shape, Shape::Object(_)) {
                let field = if is_younger(field) { self.bare(Types::NULL) } else { field };
                self.initialise_property(place(number), field)
            } else {
                self.store_zval(place(number), field, Types::SLOT)
            }
        }
        for (number, &field) in (0..).zip(&fields).filter(|it| is_younger(*it.1)) {
            self.store_zval(place(number), field, Types::NULL);
        }
        self.state.allocated.push((id, payload));
        for (position, val) in self.state.dirty_where(|val| val.fresh() == Some(id)) {
            let val = self.refreshed(val);
            self.state.set(position, Local::Dirty(val));
        }
        payload
    }

    /// Returns the value, the place of its first field, and the distance between fields.
    fn allocate_shape(&mut self, shape: &Shape, count: usize) -> (Value, Place, i32) {
        match shape {
            Shape::Object(class) => {
                let args = [self.address(class.address()), self.int(object_size(count))];
                let object = self.emit(Op::Call(Helper::AllocateObject), &args);
                (object, Place { base: object, offset: layout::FIRST_PROPERTY, heap: Heap::NONE }, layout::ZVAL_SIZE)
            }
            Shape::Array { keys, capacity } => {
                self.fill_scratch(keys);
                let (helper, stride) = if keys.is_empty() {
                    (Helper::AllocateList, layout::ZVAL_SIZE)
                } else {
                    (Helper::AllocateMap, layout::BUCKET_SIZE)
                };
                let args = [self.int(count as u32), self.int(*capacity)];
                let array = self.emit(Op::Call(helper), &args);
                (
                    array,
                    Place {
                        base: self.load(Width::Word, array, layout::array::DATA, Heap::ARRAY),
                        offset: 0,
                        heap: Heap::NONE,
                    },
                    stride,
                )
            }
        }
    }

    pub fn fill_scratch(&mut self, words: &[Value]) {
        let scratch = self.address(jit().arena.process.scratch.as_ptr().addr());
        for (index, &word) in (0..).zip(words) {
            self.store(Width::Word, scratch, index * layout::WORD_SIZE, Heap::NONE, word);
        }
    }

    /// Writes the tag and the property's flags, which follow it, as one word.
    pub fn initialise_property(&mut self, place: Place, val: Val) {
        let tag = if val.set() == Types::UNDEF {
            self.int(i64::from(sys::IS_PROP_UNINIT) << u32::BITS)
        } else {
            self.tag(val)
        };
        if !val.set().within(Types::BARE) {
            let bits = self.bits(val);
            self.store(Width::Word, place.base, place.offset + layout::zval::VALUE, place.heap, bits);
        }
        self.store(Width::Word, place.base, place.offset + layout::zval::TAG, place.heap.tags(), tag);
    }
}
