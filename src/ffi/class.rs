//! Linked classes, and the engine's rules for finding their members from a scope.

use super::engine::{self, find};
use super::registry::Registry;
use super::{Callable, DeclaredType, Str, Zval, census, layout, sys};
use std::{iter, ptr, slice};

/// A linked class. It lives at least until the end of the request.
#[derive(Clone, Copy)]
pub struct Class(&'static sys::zend_class_entry);

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

/// A member, and whether another scope could find a different one or none.
#[derive(Clone, Copy)]
pub struct Found<T> {
    pub member: T,
    pub depends_on_scope: bool,
}

/// A method that the engine calls for an operator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    OffsetGet,
    OffsetSet,
    OffsetExists,
    Count,
    Invoke,
    ToString,
    Get,
    Set,
    Isset,
    Next,
    Valid,
    Current,
    Key,
}

impl Class {
    /// # Safety
    /// `address` is zero or that of a class of this request.
    pub unsafe fn from_address(address: usize) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { (address as *const sys::zend_class_entry).as_ref() }
            .map(Self)
            .filter(|class| class.has_flag(sys::ZEND_ACC_LINKED))
    }

    pub fn closure() -> Self {
        // SAFETY: registered at start-up, and permanent.
        Self(unsafe { &*sys::zend_ce_closure })
    }

    pub fn generator() -> Self {
        // SAFETY: registered at start-up, and permanent.
        Self(unsafe { &*sys::zend_ce_generator })
    }

    pub fn address(self) -> usize {
        ptr::from_ref(self.0).addr()
    }

    pub fn name(self) -> Str<'static> {
        // SAFETY: every class has a name, for as long as it lives.
        unsafe { Str::from_raw(self.0.name) }
    }

    pub fn has_flag(self, flags: u32) -> bool {
        self.0.ce_flags & flags != 0
    }

    pub fn is_internal(self) -> bool {
        self.0.type_ as u32 == sys::ZEND_INTERNAL_CLASS
    }

    /// Whether every request of every worker finds it at this address.
    pub fn is_shared(self) -> bool {
        // opcache also shares a class that inherits from one which only some processes have.
        self.lineage().all(|class| {
            if class.is_internal() {
                census::is_in_every_process(class.address(), class.module())
            } else {
                class.has_flag(sys::ZEND_ACC_IMMUTABLE)
            }
        })
    }

    /// The extension that made an internal class; none once `disable_classes` has named it.
    pub(super) fn module(self) -> Option<&'static sys::zend_module_entry> {
        self.is_internal().then_some(())?;
        // SAFETY: an internal class's `info` has its module, which outlives it.
        unsafe { self.0.info.internal.module.as_ref() }
    }

    pub fn parent(self) -> Option<Self> {
        // SAFETY: once linked, the union holds the parent.
        unsafe { self.0.__bindgen_anon_1.parent.as_ref() }.map(Self)
    }

    /// Whether declaring it looks up no other class, so that its source alone says what it is.
    pub fn stands_alone(self) -> bool {
        self.parent().is_none() && self.0.num_interfaces == 0 && self.0.num_traits == 0
    }

    /// Whether it stands at the top level of that file, outside any condition.
    pub fn is_declared_by(self, file: Str) -> bool {
        // SAFETY: a user class's `info` names its file.
        !self.is_internal()
            && self.has_flag(sys::ZEND_ACC_TOP_LEVEL)
            && unsafe { self.0.info.user.filename } == file.as_ptr()
    }

    fn lineage(self) -> impl Iterator<Item = Self> {
        let interfaces = (0..self.0.num_interfaces as usize).map(move |index| {
            // SAFETY: once linked, the union holds `num_interfaces` classes.
            Self(unsafe { &**self.0.__bindgen_anon_3.interfaces.add(index) })
        });
        iter::successors(Some(self), |class| class.parent()).chain(interfaces)
    }

    pub fn is_a(self, other: Self) -> bool {
        self.lineage().any(|class| class == other)
    }

    /// Whether it, an ancestor or an interface was declared under this name.
    pub fn is_a_named(self, name: Str) -> bool {
        self.lineage().any(|class| class.name().bytes().eq_ignore_ascii_case(name.bytes()))
    }

    /// Whether the engine's own code creates its objects, reads their properties and frees them.
    pub fn is_plain(self) -> bool {
        // SAFETY: for a class that is no interface, the union holds `create_object`.
        let standard =
            !self.has_flag(sys::ZEND_ACC_INTERFACE) && unsafe { self.0.__bindgen_anon_2.create_object }.is_none();
        #[cfg(php83)]
        let standard = standard && ptr::eq(self.0.default_object_handlers, &raw const sys::std_object_handlers);
        standard && !self.has_flag(sys::ZEND_ACC_ENUM | sys::ZEND_ACC_TRAIT)
    }

    /// Whether its objects find properties and methods by the standard rules.
    pub fn has_standard_members(self) -> bool {
        self.is_plain() || self.has_flag(sys::ZEND_ACC_ENUM)
    }

    pub fn is_instantiable(self) -> bool {
        self.is_plain() && !self.has_flag(sys::ZEND_ACC_IMPLICIT_ABSTRACT_CLASS | sys::ZEND_ACC_EXPLICIT_ABSTRACT_CLASS)
    }

    pub fn has_destructor(self) -> bool {
        !self.0.destructor.is_null()
    }

    pub fn has_clone_method(self) -> bool {
        !self.0.clone.is_null()
    }

    /// Of each object, private ones of its ancestors included.
    pub fn slot_count(self) -> usize {
        self.0.default_properties_count as usize
    }

    /// Static, private or inherited ones included.
    pub fn declares_property(self, name: Str) -> bool {
        find(&self.0.properties_info, name).is_some()
    }

    /// Those that it has inherited included.
    fn properties(self) -> impl Iterator<Item = Property> {
        // SAFETY: the table holds pointers to the class's properties, by their names.
        unsafe { Registry::from_raw(&self.0.properties_info).pointers().map(|info| Property(&*info)) }
    }

    /// Whether some of an object's properties are not public.
    pub fn has_hidden_slots(self) -> bool {
        let is_shown = |it: &Property| it.has_flag(sys::ZEND_ACC_PUBLIC) && !it.has_flag(sys::ZEND_ACC_STATIC);
        self.properties().filter(is_shown).count() != self.slot_count()
    }

    /// Whether a name means one of its properties to some scopes, and an ancestor's private one to that ancestor.
    pub fn shadows_private_property(self) -> bool {
        self.properties().any(|it| it.has_flag(sys::ZEND_ACC_CHANGED))
    }

    /// `ArrayObject` or `ArrayIterator` itself. A descendant may have methods of its own in the handlers' way.
    pub fn wraps_array(self) -> bool {
        self.is_internal() && matches!(self.name().bytes(), b"ArrayObject" | b"ArrayIterator")
    }

    /// Whether, as with `stdClass`, a property is no more than an entry in its object's table.
    pub fn has_only_dynamic_properties(self) -> bool {
        let declares_none = self.slot_count() == 0 && self.0.properties_info.nNumOfElements == 0;
        let has_no_magic = !self.has_flag(sys::ZEND_ACC_USE_GUARDS);
        self.is_plain() && declares_none && has_no_magic && self.has_flag(sys::ZEND_ACC_ALLOW_DYNAMIC_PROPERTIES)
    }

    /// The instance method that the standard handlers call, whatever the scope.
    pub fn protocol_method(self, protocol: Protocol) -> Option<Callable> {
        // SAFETY: the interfaces are registered at start-up.
        unsafe {
            let (interface, name) = match protocol {
                Protocol::OffsetGet => (sys::zend_ce_arrayaccess, "offsetget"),
                Protocol::OffsetSet => (sys::zend_ce_arrayaccess, "offsetset"),
                Protocol::OffsetExists => (sys::zend_ce_arrayaccess, "offsetexists"),
                Protocol::Count => (sys::zend_ce_countable, "count"),
                Protocol::Next => (sys::zend_ce_iterator, "next"),
                Protocol::Valid => (sys::zend_ce_iterator, "valid"),
                Protocol::Current => (sys::zend_ce_iterator, "current"),
                Protocol::Key => (sys::zend_ce_iterator, "key"),
                Protocol::Get => (ptr::null_mut(), "__get"),
                Protocol::Set => (ptr::null_mut(), "__set"),
                Protocol::Isset => (ptr::null_mut(), "__isset"),
                Protocol::Invoke => (ptr::null_mut(), "__invoke"),
                Protocol::ToString => (ptr::null_mut(), "__tostring"),
            };
            (self.is_plain() && Self::from_address(interface.addr()).is_none_or(|it| self.is_a(it))).then_some(())?;
            self.any_method(name.as_bytes()).filter(|method| !method.has_flag(sys::ZEND_ACC_STATIC))
        }
    }

    /// Whoever may call it.
    pub fn any_method(self, name: &[u8]) -> Option<Callable> {
        // SAFETY: the table holds pointers to the class's methods.
        unsafe {
            Callable::from_raw(
                sys::zend_hash_str_find_ptr_lc(&self.0.function_table, name.as_ptr().cast(), name.len()).cast(),
            )
        }
    }

    pub fn constructor(self) -> Option<Callable> {
        // SAFETY: a class's methods live as long as it does.
        (!self.0.constructor.is_null()).then(|| unsafe { Callable::at(self.0.constructor.addr()) })
    }

    /// A new object's properties, unless some are still to be evaluated in some request.
    pub fn default_properties(self) -> Option<impl ExactSizeIterator<Item = Zval<'static>>> {
        let table = match self.0.default_properties_count as usize {
            0 => &[],
            // SAFETY: the table holds that many values.
            count => unsafe { slice::from_raw_parts(self.0.default_properties_table, count) },
        };
        // SAFETY: defaults do not change once they are evaluated.
        self.has_flag(sys::ZEND_ACC_CONSTANTS_UPDATED)
            .then(|| table.iter().map(|value| unsafe { Zval::from_raw(value) }))
    }

    /// Applies the visibility rules that properties and methods share.
    fn resolve<T: Copy>(
        self,
        scope: Option<Self>,
        lookup: impl Fn(Self) -> Option<(T, u32, Self)>,
    ) -> Option<Found<T>> {
        let (member, flags, owner) = lookup(self)?;
        let depends_on_scope = flags & (sys::ZEND_ACC_CHANGED | sys::ZEND_ACC_PRIVATE | sys::ZEND_ACC_PROTECTED) != 0;
        let found = |member| Some(Found { member, depends_on_scope });
        if !depends_on_scope || scope == Some(owner) {
            return found(member);
        }
        if let Some(scope) = scope.filter(|&scope| scope != self && self.is_a(scope))
            && let Some((private, flags, owner)) = lookup(scope)
            && flags & sys::ZEND_ACC_PRIVATE != 0
            && owner == scope
        {
            return found(private);
        }
        let related = scope.is_some_and(|scope| scope.is_a(owner) || owner.is_a(scope));
        if flags & sys::ZEND_ACC_PUBLIC != 0 || (flags & sys::ZEND_ACC_PROTECTED != 0 && related) {
            return found(member);
        }
        None
    }

    /// The declared instance property that `$object->name` means in `scope`.
    pub fn property(self, name: Str, scope: Option<Self>) -> Option<Found<Property>> {
        let found = self.resolve(scope, |class| {
            // SAFETY: the table holds pointers to the class's properties.
            let property = Property(unsafe { &*(find(&class.0.properties_info, name)?.bits() as *const _) });
            Some((property, property.0.flags, property.owner()))
        });
        found.filter(|found| !found.member.has_flag(sys::ZEND_ACC_STATIC))
    }

    /// The method that `$object->name()` means in `scope`.
    pub fn method(self, name: Str, scope: Option<Self>) -> Option<Found<Callable>> {
        self.resolve(scope, |class| {
            // SAFETY: the table holds pointers to the class's methods.
            let method = unsafe { Callable::at(engine::find_in_any_case(&class.0.function_table, name)?) };
            Some((method, method.flags(), method.scope()?))
        })
    }

    /// The method that `Class::name()` means in `scope`, where a scope's private methods take no precedence.
    pub fn static_method(self, name: Str, scope: Option<Self>) -> Option<Found<Callable>> {
        let found = self.method(name, scope).filter(|_| self.0.get_static_method.is_none())?;
        let own = engine::find_in_any_case(&self.0.function_table, name)?;
        let callable = !found.member.has_flag(sys::ZEND_ACC_ABSTRACT) && !self.has_flag(sys::ZEND_ACC_TRAIT);
        (found.member.address() == own && callable).then_some(found)
    }

    /// The value of a constant that needs no evaluation and gives no warning.
    pub fn literal_constant(self, name: Str, scope: Option<Self>) -> Option<Found<Zval<'static>>> {
        // SAFETY: the table holds pointers to constants, which keep their flags in the value's spare word.
        let (value, flags, owner) = unsafe {
            let constant = &*(find(&self.0.constants_table, name)?.bits() as *const sys::zend_class_constant);
            (Zval::from_raw(&constant.value), constant.value.u2.constant_flags, Self(&*constant.ce))
        };
        let depends_on_scope = flags & sys::ZEND_ACC_PUBLIC == 0;
        let visible = !depends_on_scope
            || scope == Some(owner)
            || (flags & sys::ZEND_ACC_PROTECTED != 0 && scope.is_some_and(|scope| scope.is_a(owner)));
        let quiet = flags & sys::ZEND_ACC_DEPRECATED == 0 && !self.has_flag(sys::ZEND_ACC_TRAIT | sys::ZEND_ACC_ENUM);
        (visible && quiet && value.type_code() <= sys::IS_ARRAY).then_some(Found { member: value, depends_on_scope })
    }
}

#[derive(Clone, Copy)]
pub struct Property(pub(super) &'static sys::zend_property_info);

impl Property {
    /// In bytes from the start of the object.
    pub fn offset(self) -> i32 {
        self.0.offset as i32
    }

    pub fn index(self) -> usize {
        ((self.offset() - layout::FIRST_PROPERTY) / layout::ZVAL_SIZE) as usize
    }

    pub fn has_flag(self, flags: u32) -> bool {
        self.0.flags & flags != 0
    }

    pub fn owner(self) -> Class {
        // SAFETY: a property's class outlives it.
        Class(unsafe { &*self.0.ce })
    }

    pub fn declared_type(self) -> Option<DeclaredType> {
        DeclaredType::new(self.0.type_)
    }

    /// Public, and read and written with nothing in between but its type's check.
    pub fn is_plain(self) -> bool {
        self.has_flag(sys::ZEND_ACC_PUBLIC)
            && !self.has_flag(sys::ZEND_ACC_STATIC)
            && !self.restricts_writes()
            && !self.has_hooks()
    }

    /// Whether only some scopes may write it, or only once.
    pub fn restricts_writes(self) -> bool {
        self.has_flag(sys::ZEND_ACC_READONLY | engine::ACC_RESTRICTED_SET)
    }

    #[cfg(php84)]
    fn hooks(self) -> Option<&'static [*mut sys::zend_function]> {
        // SAFETY: where there are hooks, there is an entry for each kind.
        (!self.0.hooks.is_null())
            .then(|| unsafe { slice::from_raw_parts(self.0.hooks, sys::ZEND_PROPERTY_HOOK_COUNT as usize) })
    }

    #[cfg(not(php84))]
    fn hooks(self) -> Option<&'static [*mut sys::zend_function]> {
        None
    }

    pub fn has_hooks(self) -> bool {
        self.hooks().is_some()
    }

    /// The `get` hook, which the engine keeps first.
    pub fn getter(self) -> Option<Callable> {
        let hook = *self.hooks()?.first()?;
        // SAFETY: hooks live as long as their class.
        (!hook.is_null()).then(|| unsafe { Callable::at(hook.addr()) })
    }
}

impl super::OpArray<'_> {
    #[cfg(php84)]
    fn hooked_property(self) -> *const sys::zend_property_info {
        self.raw().prop_info
    }

    #[cfg(not(php84))]
    fn hooked_property(self) -> *const sys::zend_property_info {
        ptr::null()
    }

    pub fn is_hook(self) -> bool {
        !self.hooked_property().is_null()
    }

    pub fn is_hook_of(self, property: Property) -> bool {
        ptr::eq(self.hooked_property(), property.0) && !self.has_flag(sys::ZEND_ACC_CLOSURE)
    }
}
