//! Looking into literals and the values of a running program, for as long as no PHP code runs.

use super::{Callable, Class, Str, Zval, sys};
use std::ptr;

#[derive(Clone, Copy)]
pub struct LiveArray<'a>(&'a sys::zend_array);

#[derive(Clone, Copy)]
pub enum ArrayKey<'a> {
    Int(i64),
    Str(Str<'a>),
}

impl<'a> ArrayKey<'a> {
    /// The key that a string stands for: an integer where it is written like one.
    #[inline]
    pub fn of_string(string: Str<'a>) -> Self {
        let mut index = 0;
        let is_word = string.bytes().first().is_none_or(|&first| first > b'9');
        // SAFETY: the string is alive, and `index` is only written.
        if !is_word && unsafe { sys::tusk_string_is_index(string.as_ptr(), &raw mut index) } {
            Self::Int(index as i64)
        } else {
            Self::Str(string)
        }
    }
}

impl<'a> LiveArray<'a> {
    pub fn as_ptr(self) -> *const sys::zend_array {
        self.0
    }

    pub fn is_packed(self) -> bool {
        self.0.flags() & sys::HASH_FLAG_PACKED != 0
    }

    pub fn is_shared(self) -> bool {
        self.0.gc.refcount > 1
    }

    pub fn count(self) -> u32 {
        self.0.nNumOfElements
    }

    pub fn used(self) -> u32 {
        self.0.nNumUsed
    }

    /// Whether its elements lie one after the other, with the keys of a list.
    #[inline]
    pub fn is_dense_list(self) -> bool {
        self.count() == 0 || self.is_packed() && self.count() == self.used()
    }

    pub fn get(self, key: ArrayKey) -> Option<Zval<'a>> {
        // SAFETY: the array and the key are alive, and the element lives as long as the array.
        unsafe {
            let element = match key {
                ArrayKey::Int(index) => sys::zend_hash_index_find(self.0, index as u64),
                ArrayKey::Str(name) => sys::zend_hash_find(self.0, name.as_ptr()),
            };
            element.as_ref().map(|element| Zval::from_raw(element))
        }
    }

    /// The key and value at a position, where a deleted element is undefined.
    pub fn at(self, position: u32) -> Option<(ArrayKey<'a>, Zval<'a>)> {
        // SAFETY: positions below `nNumUsed` are initialised, as values or as buckets by the layout.
        (position < self.used()).then(|| unsafe {
            let data = self.0.__bindgen_anon_1;
            if self.is_packed() {
                return (ArrayKey::Int(position.into()), Zval::from_raw(data.arPacked.add(position as usize)));
            }
            let bucket = &*data.arData.add(position as usize);
            let value = Zval::from_raw(&bucket.val);
            let has_name = !bucket.key.is_null() && value.type_code() != sys::IS_UNDEF;
            (if has_name { ArrayKey::Str(Str::from_raw(bucket.key)) } else { ArrayKey::Int(bucket.h as i64) }, value)
        })
    }

    pub fn entries(self) -> impl Iterator<Item = (ArrayKey<'a>, Zval<'a>)> {
        (0..self.used())
            .filter_map(move |position| self.at(position))
            .filter(|(_, value)| value.type_code() != sys::IS_UNDEF)
    }
}

#[derive(Clone, Copy)]
pub struct LiveObject<'a>(&'a sys::zend_object);

impl<'a> LiveObject<'a> {
    /// # Safety
    /// The object lives while the view is used.
    pub unsafe fn from_raw(object: *const sys::zend_object) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*object })
    }

    /// Whether its methods are its class's. An extension decides that for a whole class.
    pub fn has_standard_methods(self) -> bool {
        // SAFETY: handlers outlive their objects.
        let finder = unsafe { (*self.0.handlers).get_method };
        finder.is_some_and(|finder| finder as usize == sys::zend_std_get_method as *const () as usize)
    }

    pub fn class(self) -> Option<Class> {
        // SAFETY: an object's class outlives it.
        unsafe { Class::from_address(self.0.ce.addr()) }
    }

    pub fn closure_function(self) -> Option<Callable> {
        let address = ptr::from_ref(self.0).addr() + super::layout::closure::FUNCTION as usize;
        // SAFETY: a closure holds its function.
        (self.class()? == Class::closure()).then(|| unsafe { Callable::at(address) })
    }

    fn as_generator(self) -> Option<&'a sys::zend_generator> {
        // SAFETY: a generator starts with its object.
        (self.class()? == Class::generator()).then(|| unsafe { &*ptr::from_ref(self.0).cast() })
    }

    /// What a generator, or the one that it delegates to, has yielded last.
    fn latest_yield(self) -> Option<Zval<'a>> {
        let generator = self.as_generator()?;
        // SAFETY: a generator that delegates may know the innermost one, which it keeps alive.
        let root = || unsafe { generator.node.ptr.root.as_ref() };
        let innermost = if generator.node.parent.is_null() { generator } else { root()? };
        // SAFETY: the generator holds the value.
        Some(unsafe { Zval::from_raw(&innermost.value) }).filter(|value| value.type_code() != sys::IS_UNDEF)
    }

    /// The array in an `ArrayObject` or an `ArrayIterator`, whose own struct is private. `None` if it wraps another kind
    /// of object.
    ///
    /// # Safety
    /// It is of one of these classes, or of a descendant.
    pub unsafe fn wrapped_array_unchecked(self) -> Option<LiveArray<'a>> {
        // SAFETY: such an object tells the collector of one value, which is what it wraps.
        let held_by = |wrapper: Self| unsafe {
            let (mut held, mut count) = (ptr::null_mut(), 0);
            (*wrapper.0.handlers).get_gc?(ptr::from_ref(wrapper.0).cast_mut(), &raw mut held, &raw mut count);
            Some(Zval::from_raw(held))
        };
        let held = held_by(self)?;
        // `getIterator()` wraps the `ArrayObject` itself. A longer chain may be a circle.
        let inner = || held.live_object().filter(|it| it.class().is_some_and(Class::wraps_array));
        held.live_array().or_else(|| held_by(inner()?)?.live_array())
    }

    /// The same for any object.
    pub fn wrapped_array(self) -> Option<LiveArray<'a>> {
        // SAFETY: its class has been checked.
        self.class()?.wraps_array().then(|| unsafe { self.wrapped_array_unchecked() })?
    }

    pub fn dynamic_properties(self) -> Option<LiveArray<'a>> {
        // SAFETY: the object holds its table, if it has one.
        unsafe { self.0.properties.as_ref() }.map(LiveArray)
    }

    /// `offset` is that of one of its class's properties.
    pub fn property(self, property: super::Property) -> Option<Zval<'a>> {
        // SAFETY: an instance of the property's class has room for it.
        let value = || unsafe { Zval::from_raw(ptr::from_ref(self.0).byte_add(property.offset() as usize).cast()) };
        (self.class()?.is_a(property.owner()) && !property.has_hooks()).then(value)
    }
}

impl<'a> Zval<'a> {
    pub fn live_array(self) -> Option<LiveArray<'a>> {
        // SAFETY: the type selects the union's member.
        (self.type_code() == sys::IS_ARRAY).then(|| LiveArray(unsafe { &*self.raw().value.arr }))
    }

    pub fn live_object(self) -> Option<LiveObject<'a>> {
        // SAFETY: the type selects the union's member.
        (self.type_code() == sys::IS_OBJECT).then(|| LiveObject(unsafe { &*self.raw().value.obj }))
    }

    fn as_iterator(self) -> Option<&'a sys::zend_object_iterator> {
        self.live_object()?;
        // SAFETY: the engine only reads the value, and gives null for an object that is no iterator.
        unsafe { sys::zend_iterator_unwrap(ptr::from_ref(self.raw()).cast_mut()).as_ref() }
    }

    /// Where this is the engine's iterator for a generator, an `ArrayIterator` or a user's `Iterator`, that object.
    pub fn iterated_object(self) -> Option<Self> {
        let iterator = self.as_iterator()?;
        // SAFETY: an iterator has its functions, and holds its subject.
        let (step, object) = unsafe { ((*iterator.funcs).move_forward? as usize, Self::from_raw(&iterator.data)) };
        let is_known = |class: Class| class == Class::generator() || class.wraps_array();
        (step == super::engine::iterator_step_address() || is_known(object.live_object()?.class()?)).then_some(object)
    }

    /// Where it is the iterator for a generator or an `ArrayIterator`, the value that it is at.
    pub fn iterated_value(self) -> Option<Self> {
        let (iterator, object) = (self.as_iterator()?, self.iterated_object()?.live_object()?);
        object.latest_yield().or_else(|| {
            object.wrapped_array()?;
            // SAFETY: over an array, the function only gives the element's address, or null at the end.
            unsafe {
                (*iterator.funcs).get_current_data?(ptr::from_ref(iterator).cast_mut())
                    .as_ref()
                    .map(|it| Self::from_raw(it))
            }
        })
    }

    /// The variable that a fetch for writing left the address of, or this value.
    pub fn through_indirect(self) -> Self {
        // SAFETY: the type selects the union's member.
        if self.type_code() == sys::IS_INDIRECT { unsafe { Self::from_raw(self.raw().value.zv) } } else { self }
    }

    pub fn through_reference(self) -> Self {
        if self.type_code() == sys::IS_REFERENCE {
            // SAFETY: the type selects the union's member.
            unsafe { Self::from_raw(&(*self.raw().value.ref_).val) }
        } else {
            self
        }
    }

    /// The spare word: a foreach position, or a property's flags.
    pub fn extra(self) -> u32 {
        self.raw().extra()
    }
}

/// A frame that is about to run an opline.
#[derive(Clone, Copy)]
pub struct LiveFrame<'a>(&'a sys::zend_execute_data);

impl<'a> LiveFrame<'a> {
    /// # Safety
    /// `raw` is the current frame, of user code, and no PHP code runs during `'a`.
    pub unsafe fn from_raw(raw: *const sys::zend_execute_data) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*raw })
    }

    pub fn code(self) -> super::OpArray<'static> {
        // SAFETY: the frame is of user code.
        unsafe { super::OpArray::from_raw(self.0.func.cast()) }
    }

    /// An operand that the opline about to run reads.
    pub fn operand(self, operand: super::Operand<'a>) -> Option<Zval<'a>> {
        if let super::Operand::Const(literal) = operand {
            return Some(literal);
        }
        let offset = operand.slot()?.frame_offset() as usize;
        // SAFETY: an opline's operands lie in its frame, and are initialised when it runs.
        Some(unsafe { Zval::from_raw(ptr::from_ref(self.0).byte_add(offset).cast()) })
    }

    /// The class in op1 of a `NEW` that is about to run, where a `FETCH_CLASS` or a declaration has left one.
    pub fn class_to_instantiate(self, op: super::Op<'a>) -> Option<Class> {
        (op.opcode() == sys::ZEND_NEW && matches!(op.op1(), super::Operand::Var(_))).then_some(())?;
        // SAFETY: such an operand holds a class.
        unsafe { Class::from_address(self.operand(op.op1())?.bits() as usize) }
    }

    pub fn this(self) -> Option<Zval<'a>> {
        // SAFETY: the frame holds `This` for as long as it lives.
        Some(unsafe { Zval::from_raw(&self.0.This) }).filter(|this| this.type_code() == sys::IS_OBJECT)
    }

    pub fn called_scope(self) -> Option<Class> {
        match self.this() {
            Some(this) => this.live_object()?.class(),
            // SAFETY: without an object, `This` holds the called scope or null.
            None => unsafe { Class::from_address(self.0.This.value.ce.addr()) },
        }
    }

    /// An argument of the call that is about to be made.
    pub fn pending_argument(self, index: u32) -> Option<Zval<'a>> {
        // SAFETY: by then, a call's frame holds as many arguments as it counts.
        unsafe {
            let call = self.0.call.as_ref().filter(|call| index < call.This.u2.num_args)?;
            Some(Zval::from_raw(ptr::from_ref(call).byte_add(super::Slot(index).frame_offset() as usize).cast()))
        }
    }

    /// The function of the innermost call that is begun but not made.
    pub fn pending_callee(self) -> Option<Callable> {
        // SAFETY: a pending call's frame holds its function.
        unsafe { self.0.call.as_ref().map(|call| Callable::at(call.func.addr())) }
    }
}
