//! What can be known while a file is compiled: its classes before they are linked, and what extensions have defined.

use super::{Callable, Property, Str, Zval, sys};
use std::ptr;

/// A subclass can mark its override of a method `#[\Deprecated]`, which only `DO_FCALL` reports.
pub const OVERRIDES_MAY_WARN: bool = cfg!(php84);
/// Later versions leave a suspended generator at its `yield`, and serve a builtin's signal inside its call.
pub const PAUSES_AT_NEXT_OPLINE: bool = !cfg!(php84);

/// A class that may not be linked yet. Lookups find only the members that it declares itself.
#[derive(Clone, Copy)]
pub struct ClassView<'a>(pub(super) &'a sys::zend_class_entry);

impl PartialEq for ClassView<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl<'a> ClassView<'a> {
    pub fn builtin(lower_case_name: &[u8]) -> Option<Self> {
        // SAFETY: the shim returns only classes that last as long as the process.
        unsafe { sys::tusk_builtin_class(lower_case_name.as_ptr().cast(), lower_case_name.len()).as_ref().map(Self) }
    }

    pub fn name(self) -> Str<'a> {
        // SAFETY: every class has a name, which lives as long as it does.
        unsafe { Str::from_raw(self.0.name) }
    }

    pub fn has_flag(self, flags: u32) -> bool {
        self.0.ce_flags & flags != 0
    }

    pub fn is_builtin(self) -> bool {
        self.0.type_ as u32 == sys::ZEND_INTERNAL_CLASS
    }

    fn has_parent(self) -> bool {
        // SAFETY: both members of the union are pointers.
        unsafe { !self.0.__bindgen_anon_1.parent.is_null() }
    }

    /// Whether `is_match` accepts the name of the class, or of a class or interface that it is known to extend.
    pub fn has_ancestor(self, is_match: &dyn Fn(Str) -> bool) -> bool {
        let (parent, interfaces) = (self.0.__bindgen_anon_1, self.0.__bindgen_anon_3);
        let mut indices = 0..self.0.num_interfaces as usize;
        // SAFETY: the flags say whether the unions hold classes or still their names.
        unsafe {
            is_match(self.name())
                || match self.has_parent() {
                    true if self.has_flag(sys::ZEND_ACC_RESOLVED_PARENT | sys::ZEND_ACC_LINKED) => {
                        Self(&*parent.parent).has_ancestor(is_match)
                    }
                    true => is_match(Str::from_raw(parent.parent_name)),
                    false => false,
                }
                || if self.has_flag(sys::ZEND_ACC_RESOLVED_INTERFACES | sys::ZEND_ACC_LINKED) {
                    indices.any(|index| is_match(Self(&**interfaces.interfaces.add(index)).name()))
                } else {
                    indices.any(|index| is_match(Str::from_raw((*interfaces.interface_names.add(index)).name)))
                }
        }
    }

    /// Whether no internal ancestor can have replaced the handlers that find properties and methods.
    pub fn has_standard_handlers(self) -> bool {
        // SAFETY: both members of the union are function pointers.
        let is_custom = unsafe { self.0.__bindgen_anon_2.create_object.is_some() };
        !is_custom && (self.has_flag(sys::ZEND_ACC_LINKED) || !self.has_parent())
    }

    /// Whether an instance is nothing but its properties: making, using and freeing one runs no code and cannot fail.
    pub fn is_plain_record(self) -> bool {
        let unfit = sys::ZEND_ACC_INTERFACE
            | sys::ZEND_ACC_TRAIT
            | sys::ZEND_ACC_ENUM
            | sys::ZEND_ACC_IMPLICIT_ABSTRACT_CLASS
            | sys::ZEND_ACC_EXPLICIT_ABSTRACT_CLASS;
        self.has_flag(sys::ZEND_ACC_LINKED)
            && self.has_flag(sys::ZEND_ACC_CONSTANTS_UPDATED)
            && !self.has_flag(unfit)
            && !self.has_parent()
            && self.has_standard_handlers()
            && [self.0.constructor, self.0.destructor, self.0.__get, self.0.__set].iter().all(|method| method.is_null())
    }

    /// Null if there is none.
    fn member<T>(members: &sys::HashTable, name: Str) -> *const T {
        // SAFETY: it only looks the name up.
        unsafe { sys::tusk_member(members, name.as_ptr()) }.cast()
    }

    /// `method` is one of the class's, or null.
    fn own(self, method: *const sys::zend_function) -> Option<Callable> {
        // SAFETY: a method lives as long as its class.
        unsafe { Callable::from_raw(method) }.filter(|method| method.declaring_class() == Some(self))
    }

    pub fn method(self, lower_case_name: Str) -> Option<Callable> {
        self.own(Self::member(&self.0.function_table, lower_case_name))
    }

    pub fn constructor(self) -> Option<Callable> {
        self.own(self.0.constructor)
    }

    pub fn property(self, name: Str) -> Option<Property> {
        // SAFETY: the table holds the class's properties.
        let property = unsafe { Self::member::<sys::zend_property_info>(&self.0.properties_info, name).as_ref() }?;
        ptr::eq(property.ce, self.0).then_some(Property(property))
    }

    /// What a new instance holds in a plain property of this class; `None` if it starts uninitialized.
    pub fn default_value(self, property: Property) -> Option<Zval<'a>> {
        assert!(ptr::eq(property.0.ce, self.0) && property.is_plain());
        // SAFETY: each instance property has its place in the table.
        let value = unsafe { Zval::from_raw(self.0.default_properties_table.add(property.index())) };
        (value.type_code() != sys::IS_UNDEF).then_some(value)
    }

    /// A constant's value, which may be an expression still, and its `ZEND_ACC_*` flags.
    pub fn constant(self, name: Str) -> Option<(Zval<'a>, u32)> {
        // SAFETY: the table holds the class's constants.
        let constant = unsafe { Self::member::<sys::zend_class_constant>(&self.0.constants_table, name).as_ref() }?;
        // SAFETY: a constant lives as long as its class, and keeps its flags in its value's spare word.
        ptr::eq(constant.ce, self.0)
            .then(|| unsafe { (Zval::from_raw(&constant.value), constant.value.u2.constant_flags) })
    }
}

/// A constant that an extension defined when the server started.
pub fn persistent_constant(name: Str) -> Option<Zval<'static>> {
    // SAFETY: a persistent constant lasts as long as the process.
    unsafe { sys::tusk_persistent_constant(name.as_ptr()).as_ref().map(|value| Zval::from_raw(value)) }
}

/// Observers must see every call, and they keep a temporary of their own at the end of each frame.
pub fn calls_are_observed() -> bool {
    // SAFETY: reads a number that is fixed at start-up.
    unsafe { sys::tusk_calls_are_observed() }
}

/// The bytes at the start of every run-time cache that belong to extensions.
pub fn reserved_cache_bytes() -> u32 {
    // SAFETY: reads a number that is fixed at start-up.
    unsafe { sys::zend_op_array_extension_handles as u32 * size_of::<usize>() as u32 }
}

/// The opcodes that other extensions have taken over with `zend_set_user_opcode_handler()`.
pub struct HookedOpcodes(Vec<u32>);

impl HookedOpcodes {
    pub fn now() -> Self {
        // SAFETY: the engine's table has an entry for every byte.
        let is_hooked = |&opcode: &u8| unsafe { sys::zend_get_user_opcode_handler(opcode) }.is_some();
        Self((0..=sys::ZEND_VM_LAST_OPCODE as u8).filter(is_hooked).map(u32::from).collect())
    }

    pub fn include_any(&self, mut opcodes: impl Iterator<Item = u32>) -> bool {
        !self.0.is_empty() && opcodes.any(|opcode| self.0.contains(&opcode))
    }
}

/// Call when start-up ends. An extension that `dl()` or an FPM pool loads later is not one that all requests have.
pub fn count_lasting_modules() {
    // SAFETY: start-up is single-threaded.
    unsafe { sys::tusk_count_lasting_modules() }
}
