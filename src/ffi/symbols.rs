//! What the compiler knows of functions, classes and their declared types.

use super::{OpArray, Str, Zval, sys};
use std::{ptr, slice};

/// A subclass can mark its override of a method `#[\Deprecated]`, which only `DO_FCALL` reports.
pub const OVERRIDES_MAY_WARN: bool = cfg!(php84);
/// Later versions leave a suspended generator at its `yield`, and serve a builtin's signal inside its call.
pub const PAUSES_AT_NEXT_OPLINE: bool = !cfg!(php84);

#[derive(Clone, Copy)]
pub struct DeclaredType<'a>(&'a sys::zend_type);

impl<'a> DeclaredType<'a> {
    fn of(declared: &'a sys::zend_type) -> Option<Self> {
        (declared.type_mask & sys::_ZEND_TYPE_MASK != 0).then_some(Self(declared))
    }

    /// The `MAY_BE_*` bits, which leave out class names.
    pub fn mask(self) -> u32 {
        self.0.type_mask & sys::_ZEND_TYPE_MAY_BE_MASK
    }

    pub fn names_classes(self) -> bool {
        self.0.type_mask & sys::_ZEND_TYPE_KIND_MASK != 0
    }

    /// The class, where the type names exactly one.
    pub fn class_name(self) -> Option<Str<'a>> {
        // SAFETY: the bit says that `ptr` is a name.
        (self.0.type_mask & sys::_ZEND_TYPE_NAME_BIT != 0).then(|| unsafe { Str::from_raw(self.0.ptr.cast()) })
    }

    fn members(self) -> impl Iterator<Item = Self> {
        let is_list = self.0.type_mask & sys::_ZEND_TYPE_LIST_BIT != 0;
        let list = self.0.ptr.cast::<sys::zend_type_list>();
        // SAFETY: the bit says that `ptr` is a list, which holds `num_types` types.
        let members = is_list
            .then(|| unsafe { slice::from_raw_parts((&raw const (*list).types).cast(), (*list).num_types as usize) });
        members.unwrap_or_default().iter().map(Self)
    }

    /// Whether the type's class names admit an object, given which names that object is an instance of.
    pub fn admits_instance(self, is_instance_of: &dyn Fn(Str) -> bool) -> bool {
        match self.class_name() {
            Some(name) => is_instance_of(name),
            None if self.0.type_mask & sys::_ZEND_TYPE_INTERSECTION_BIT != 0 => {
                self.members().all(|member| member.admits_instance(is_instance_of))
            }
            None => self.members().any(|member| member.admits_instance(is_instance_of)),
        }
    }

    /// How many words of the run-time cache a check of this type uses.
    pub fn cache_words(self) -> u32 {
        match self.class_name() {
            _ if cfg!(php85) => 0,
            Some(_) => 1,
            None => self.members().map(Self::cache_words).sum(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Reference,
    /// By reference where the argument is a variable.
    Either,
}

/// A user function or a builtin, as its callers see it.
#[derive(Clone, Copy)]
pub struct Signature<'a>(&'a sys::_zend_function__bindgen_ty_1);

impl<'a> Signature<'a> {
    /// # Safety
    /// `raw` is null, or points to a function that stays alive for `'a`.
    unsafe fn from_raw(raw: *const sys::zend_function) -> Option<Self> {
        // SAFETY: every kind of function starts with the common part.
        unsafe { raw.cast::<sys::_zend_function__bindgen_ty_1>().as_ref().map(Self) }
    }

    pub fn of(function: OpArray<'a>) -> Self {
        // SAFETY: an op_array starts with the common part.
        Self(unsafe { &*ptr::from_ref(function.raw()).cast() })
    }

    pub fn builtin(lower_case_name: &[u8]) -> Option<Self> {
        // SAFETY: the shim returns only functions that last as long as the process.
        unsafe { Self::from_raw(sys::tusk_builtin_function(lower_case_name.as_ptr().cast(), lower_case_name.len())) }
    }

    /// The builtin behind a frameless call's `extended_value`.
    pub fn frameless(number: u32) -> Option<Self> {
        // SAFETY: the compiler took the number from the engine's table, which lasts as long as the process.
        unsafe { Self::from_raw(sys::tusk_frameless_function(number)) }
    }

    pub fn as_ptr(self) -> *const sys::zend_function {
        ptr::from_ref(self.0).cast()
    }

    pub fn is_builtin(self) -> bool {
        u32::from(self.0.type_) == sys::ZEND_INTERNAL_FUNCTION
    }

    pub fn has_flag(self, flags: u32) -> bool {
        self.0.fn_flags & flags != 0
    }

    pub fn name(self) -> &'a [u8] {
        // SAFETY: a name lives as long as its function.
        unsafe { self.0.function_name.as_ref().map_or(&[], |name| Str::from_raw(name).bytes()) }
    }

    pub fn scope(self) -> Option<ClassView<'a>> {
        // SAFETY: a function's scope outlives it.
        unsafe { self.0.scope.as_ref().map(ClassView) }
    }

    pub fn required_count(self) -> u32 {
        self.0.required_num_args
    }

    /// With the variadic one.
    pub fn parameter_count(self) -> u32 {
        self.0.num_args + u32::from(self.has_flag(sys::ZEND_ACC_VARIADIC))
    }

    /// Of the parameter that takes argument `number`, counted from 1.
    fn raw_type(self, number: u32) -> Option<&'a sys::zend_type> {
        let index = number.checked_sub(1)?.min(self.0.num_args);
        // SAFETY: there is an entry for each parameter, and those of builtins have the same layout.
        (index < self.parameter_count()).then(|| unsafe { &(*self.0.arg_info.add(index as usize)).type_ })
    }

    pub fn parameter_type(self, number: u32) -> Option<DeclaredType<'a>> {
        DeclaredType::of(self.raw_type(number)?)
    }

    /// `None` where no parameter takes the argument.
    pub fn passing(self, number: u32) -> Option<Passing> {
        let mode = self.raw_type(number)?.type_mask >> sys::_ZEND_SEND_MODE_SHIFT;
        Some(match mode & (sys::ZEND_SEND_BY_REF | sys::ZEND_SEND_PREFER_REF) {
            sys::ZEND_SEND_BY_VAL => Passing::Value,
            sys::ZEND_SEND_BY_REF => Passing::Reference,
            _ => Passing::Either,
        })
    }

    /// Tentative types promise nothing, and are left out.
    pub fn return_type(self) -> Option<DeclaredType<'a>> {
        // SAFETY: the flag says that an entry for the result comes before the parameters'.
        let declared =
            self.has_flag(sys::ZEND_ACC_HAS_RETURN_TYPE).then(|| unsafe { &(*self.0.arg_info.sub(1)).type_ })?;
        DeclaredType::of(declared).filter(|_| declared.type_mask & sys::_ZEND_IS_TENTATIVE_BIT == 0)
    }

    /// The opcode with which the compiler would call this function, had it known it.
    pub fn call_opcode(self, init_opcode: u32, is_result_used: bool) -> u32 {
        // SAFETY: the function is alive, and is only read.
        unsafe { sys::tusk_call_opcode(init_opcode as u8, self.as_ptr(), is_result_used) }.into()
    }
}

#[derive(Clone, Copy)]
pub struct PropertyView<'a>(&'a sys::zend_property_info);

impl<'a> PropertyView<'a> {
    pub fn has_flag(self, flags: u32) -> bool {
        self.0.flags & flags != 0
    }

    pub fn declared_type(self) -> Option<DeclaredType<'a>> {
        DeclaredType::of(&self.0.type_)
    }

    /// Public, and read and written with nothing in between but its type's check.
    pub fn is_plain(self) -> bool {
        #[cfg(php84)]
        if !self.0.hooks.is_null() || self.has_flag(sys::ZEND_ACC_PPP_SET_MASK) {
            return false;
        }
        self.has_flag(sys::ZEND_ACC_PUBLIC) && !self.has_flag(sys::ZEND_ACC_STATIC | sys::ZEND_ACC_READONLY)
    }
}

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

    fn member<T>(members: &'a sys::HashTable, name: Str) -> Option<&'a T> {
        // SAFETY: each caller names the type that its table holds.
        unsafe { sys::tusk_member(members, name.as_ptr()).cast::<T>().as_ref() }
    }

    fn own(self, method: Option<Signature<'a>>) -> Option<Signature<'a>> {
        method.filter(|method| method.scope() == Some(self))
    }

    pub fn method(self, lower_case_name: Str) -> Option<Signature<'a>> {
        self.own(Self::member(&self.0.function_table, lower_case_name).map(Signature))
    }

    pub fn constructor(self) -> Option<Signature<'a>> {
        // SAFETY: a constructor lives as long as its class.
        self.own(unsafe { Signature::from_raw(self.0.constructor) })
    }

    pub fn property(self, name: Str) -> Option<PropertyView<'a>> {
        let property: &sys::zend_property_info = Self::member(&self.0.properties_info, name)?;
        ptr::eq(property.ce, self.0).then_some(PropertyView(property))
    }

    /// What a new instance holds in a plain property of this class; `None` if it starts uninitialized.
    pub fn default_value(self, property: PropertyView) -> Option<Zval<'a>> {
        assert!(ptr::eq(property.0.ce, self.0) && property.is_plain());
        let index = (property.0.offset as usize - std::mem::offset_of!(sys::zend_object, properties_table))
            / size_of::<sys::zval>();
        // SAFETY: each instance property has its place in the table.
        let value = unsafe { Zval::from_raw(self.0.default_properties_table.add(index)) };
        (value.type_code() != sys::IS_UNDEF).then_some(value)
    }

    /// A constant's value, which may be an expression still, and its `ZEND_ACC_*` flags.
    pub fn constant(self, name: Str) -> Option<(Zval<'a>, u32)> {
        let constant: &sys::zend_class_constant = Self::member(&self.0.constants_table, name)?;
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
