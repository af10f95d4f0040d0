//! What values put off until it is needed: the allocation of new objects, arrays and closures, and the counts of copies.

use super::context::Opline;
use super::state::{Fresh, Position, Shape, object_size};
use super::value::{FreshId, Hold, Local, Place, Repr, Type, Val};
use super::values::Values;
use crate::ffi::{engine, layout, sys};
use crate::jit::ir::{Call, Heap, MAX_FRESH, Op, Symbol, ThreadPart, Value, Width};
use crate::jit::types::Types;

impl Values<'_> {
    /// `None` once it has been allocated.
    pub fn unallocated(&self, val: Val) -> Option<&Fresh> {
        Some(&self.state.fresh[self.state.fresh_index(val.fresh()?)?])
    }

    /// Allocates the value now, if that has been put off.
    pub fn materialize(&mut self, val: Val) {
        if let Some(id) = val.fresh() {
            self.allocate(id);
        }
    }

    /// Allocates what an unallocated value holds, but not the value itself.
    pub fn materialize_fields(&mut self, val: Val) {
        let fields: Vec<_> = self.unallocated(val).into_iter().flat_map(Fresh::values).collect();
        fields.into_iter().for_each(|field| self.materialize(field));
    }

    /// The first of an allocated closure's variables. Nothing may use it if there are none.
    pub fn closure_variables(&mut self, closure: Value) -> Value {
        let table =
            self.load(Width::Word, closure, layout::closure::FUNCTION + layout::function::STATICS, Heap::TABLES);
        self.load(Width::Word, table, layout::array::DATA, Heap::TABLES)
    }

    /// Whether the value is, or holds, that unallocated one.
    pub fn reaches(&self, val: Val, target: Val) -> bool {
        let holds_it = |fresh: &Fresh| fresh.values().any(|field| self.reaches(field, target));
        val.fresh().is_some() && val.fresh() == target.fresh() || self.unallocated(val).is_some_and(holds_it)
    }

    /// Whether giving up the last count of the value could run a destructor, or clear a weak reference.
    pub fn may_run_code(&self, val: Val) -> bool {
        match self.unallocated(val) {
            Some(fresh) => fresh.values().any(|field| field.hold != Hold::Lasting && self.may_run_code(field)),
            None => val.set().intersects(Types::CONTAINER),
        }
    }

    /// The value as it is now, though it was read before it was allocated.
    pub(super) fn refreshed(&mut self, val: Val) -> Val {
        match self.state.allocated.iter().find(|it| Some(it.0) == val.fresh()) {
            Some(&(_, payload)) => Val { repr: Repr::Plain { payload, tag: self.tag(val) }, ..val },
            None => val,
        }
    }

    /// The value with a count of its own.
    pub(super) fn own(&mut self, val: Val) -> Val {
        let val = self.refreshed(val);
        if val.is_owned() || !val.may_be_counted() {
            return val;
        }
        match val.fresh().and_then(|id| self.state.fresh_index(id)) {
            Some(index) => self.state.fresh[index].owners += 1,
            None => {
                let args = [self.payload(val), self.tag(val)];
                self.emit(Op::AddRef, &args);
            }
        }
        val.held(Hold::Owned)
    }

    pub(super) fn own_at(&mut self, position: Position) {
        if let Some(val) = self.state.get(position).dirty() {
            let owned = self.own(val);
            self.state.set(position, Local::Dirty(owned));
        }
    }

    pub(super) fn own_where(&mut self, test: impl Fn(Val) -> bool) {
        for (position, _) in self.state.dirty_where(test) {
            self.own_at(position);
        }
    }

    pub(super) fn new_fresh(&mut self, ty: Type, shape: Shape, fields: Vec<Val>) -> Val {
        if self.state.fresh.len() == MAX_FRESH {
            self.allocate(self.state.fresh[0].id);
        }
        let fields = fields.into_iter().map(|field| Local::Dirty(self.refreshed(field))).collect();
        self.fresh_count += 1;
        let (id, origin) = (FreshId(self.fresh_count), self.current().opline());
        self.state.fresh.push(Fresh { id, shape, fields, owners: 1, origin });
        Val { ty, repr: Repr::Fresh(id), hold: Hold::Owned }
    }

    /// Oldest first, so that objects mostly get the ids that they would have had.
    pub fn allocate_all(&mut self) {
        while let Some(fresh) = self.state.fresh.first() {
            self.allocate(fresh.id);
        }
    }

    pub(super) fn allocate(&mut self, id: FreshId) -> Value {
        if let Some(&(_, payload)) = self.state.allocated.iter().find(|it| it.0 == id) {
            return payload;
        }
        let index = self.state.fresh_index(id).expect("a value in use is alive");
        let Fresh { shape, fields, owners, origin, .. } = self.state.fresh.remove(index);
        let fields: Vec<Val> = fields.into_iter().filter_map(Local::val).map(|field| self.own(field)).collect();
        let is_object = matches!(shape, Shape::Object(_));
        // An object made for this one's constructor gets the later id, as it would have.
        let is_younger =
            |field: Val| is_object && field.set() == Types::OBJECT && field.fresh().is_some_and(|it| it.0 > id.0);
        fields.iter().filter(|&&field| !is_younger(field)).for_each(|&field| self.materialize(field));

        let (payload, first, stride) = allocating(self, origin, |values| allocate_shape(values, &shape, &fields));
        if owners != 1 {
            let owners = self.int(owners);
            self.store(Width::Bits32, payload, layout::counted::REFCOUNT, Heap::NEW, owners);
        }
        let place = |number: i32| Place { offset: first.offset + number * stride, ..first };
        for (number, &field) in (0..).zip(&fields) {
            let field = if is_younger(field) { self.bare(Types::NULL) } else { field };
            match &shape {
                Shape::Object(_) => initialise_property(self, place(number), field),
                Shape::WithTable(_) => {
                    let table = self.payload(field);
                    self.store(Width::Word, payload, layout::object::DYNAMIC_PROPERTIES, Heap::NEW, table);
                }
                Shape::Array { .. } => self.store_zval(place(number), field, Types::SLOT),
                Shape::Closure(closure) => match closure.offsets.get(number as usize) {
                    Some(&offset) => self.store_zval(Place { offset, ..first }, field, Types::SLOT),
                    None if field.set() == Types::OBJECT => {
                        let this = Place { base: payload, offset: layout::closure::THIS, heap: Heap::NEW };
                        self.store_zval(this, field, Types::SLOT);
                    }
                    None => {}
                },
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
}

/// Brackets code that may run out of memory, so that the error names the opline's line and file. See `runtime::errors`.
pub(super) fn allocating<T>(values: &mut Values, opline: Opline, allocate: impl FnOnce(&mut Values) -> T) -> T {
    let file = Symbol::FileName(opline.function);
    let frame_file = Symbol::FileName(values.activations[values.state.real_depth()].function);
    let overrides_file = file != frame_file && engine::delays_out_of_memory();
    let override_file = |values: &mut Values, name: Option<Symbol>| {
        if overrides_file {
            let name = match name {
                Some(name) => values.address(name),
                None => values.int(0),
            };
            let globals = values.globals();
            values.store(Width::Word, globals, layout::globals::FILE, Heap::WHEREABOUTS, name);
        }
    };
    values.save_opline(opline.for_fatal_errors());
    override_file(values, Some(file));
    let result = allocate(values);
    override_file(values, None);
    result
}

fn emit_call(values: &mut Values, call: Call) -> Value {
    let (helper, args) = call.into_parts();
    values.emit(Op::Call(helper), &args)
}

/// Calls a helper that may allocate, on behalf of the current opline.
pub(super) fn call_helper(values: &mut Values, call: Call) -> Value {
    let opline = values.current().opline();
    allocating(values, opline, |values| emit_call(values, call))
}

pub(super) fn fill_scratch(values: &mut Values, words: &[Value]) {
    let scratch = values.address(Symbol::Thread(ThreadPart::Scratch));
    for (index, &word) in (0..).zip(words) {
        values.store(Width::Word, scratch, index * layout::WORD_SIZE, Heap::SCRATCH, word);
    }
}

/// Returns the value, the place of its first field, and the distance between fields.
fn allocate_shape(values: &mut Values, shape: &Shape, fields: &[Val]) -> (Value, Place, i32) {
    let count = fields.len();
    match shape {
        Shape::WithTable(class) => allocate_shape(values, &Shape::Object(*class), &[]),
        Shape::Closure(closure) => {
            let (function, scope) =
                (values.address(Symbol::Function(closure.function)), values.class_address(closure.scope));
            let called_scope = values.payload(fields[closure.called_scope_index()]);
            let object = emit_call(values, Call::AllocateClosure { function, scope, called_scope });
            (object, Place { base: values.closure_variables(object), offset: 0, heap: Heap::NEW }, 0)
        }
        Shape::Array { capacity, .. } if count == 0 => {
            let capacity = values.int(*capacity);
            let array = emit_call(values, Call::NewArray { capacity });
            (array, Place::element(array), 0)
        }
        Shape::Object(class) => {
            let (class, size) = (values.address(Symbol::Class(*class)), values.int(object_size(count)));
            let object = emit_call(values, Call::AllocateObject { class, size });
            (object, Place { base: object, offset: layout::FIRST_PROPERTY, heap: Heap::NEW }, layout::ZVAL_SIZE)
        }
        Shape::Array { keys, capacity } => {
            fill_scratch(values, keys);
            let (count, capacity) = (values.int(count as u32), values.int(*capacity));
            let (call, stride) = if keys.is_empty() {
                (Call::AllocateList { count, capacity }, layout::ZVAL_SIZE)
            } else {
                (Call::AllocateMap { count, capacity }, layout::BUCKET_SIZE)
            };
            let array = emit_call(values, call);
            let base = values.load(Width::Word, array, layout::array::DATA, Heap::ARRAY);
            (array, Place { base, offset: 0, heap: Heap::NEW }, stride)
        }
    }
}

/// Writes the tag and the property's flags, which follow it, as one word.
fn initialise_property(values: &mut Values, place: Place, val: Val) {
    let is_unset = val.set() == Types::UNDEF;
    let tag = if is_unset { values.int(i64::from(sys::IS_PROP_UNINIT) << u32::BITS) } else { values.tag(val) };
    if !val.set().within(Types::BARE) {
        let bits = values.bits(val);
        values.store(Width::Word, place.base, place.offset + layout::zval::VALUE, place.heap, bits);
    }
    values.store(Width::Word, place.base, place.offset + layout::zval::TAG, place.heap, tag);
}
