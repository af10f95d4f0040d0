//! The type of a parameter, a result or a property, as the source declares it.

use super::{Str, sys};
use std::slice;

#[derive(Clone, Copy)]
pub struct DeclaredType(sys::zend_type);

impl DeclaredType {
    pub(super) fn new(raw: sys::zend_type) -> Option<Self> {
        (raw.type_mask & sys::_ZEND_TYPE_MASK != 0).then_some(Self(raw))
    }

    fn has_flag(self, flags: u32) -> bool {
        self.0.type_mask & flags != 0
    }

    /// The `MAY_BE_*` bits of the types that it names, apart from classes.
    pub fn mask(self) -> u32 {
        self.0.type_mask & sys::_ZEND_TYPE_MAY_BE_MASK
    }

    pub fn names_classes(self) -> bool {
        self.has_flag(sys::_ZEND_TYPE_KIND_MASK)
    }

    /// The class that it names, if it names just one.
    pub fn only_class_name(self) -> Option<Str<'static>> {
        // SAFETY: the bit says that the pointer is to a name.
        self.has_flag(sys::_ZEND_TYPE_NAME_BIT).then(|| unsafe { Str::from_raw(self.0.ptr.cast()) })
    }

    /// Of a union or an intersection of classes.
    fn members(self) -> impl Iterator<Item = Self> {
        let list = self.0.ptr.cast::<sys::zend_type_list>();
        // SAFETY: the bit says that the pointer is to a list, which holds `num_types` types.
        let members = (self.has_flag(sys::_ZEND_TYPE_LIST_BIT))
            .then(|| unsafe { slice::from_raw_parts((&raw const (*list).types).cast(), (*list).num_types as usize) });
        members.unwrap_or_default().iter().copied().map(Self)
    }

    /// The classes any one of which satisfies it. Intersections are left out.
    pub fn class_names(self) -> Vec<Str<'static>> {
        match self.only_class_name() {
            Some(name) => vec![name],
            None if self.has_flag(sys::_ZEND_TYPE_INTERSECTION_BIT) => Vec::new(),
            None => self.members().flat_map(Self::class_names).collect(),
        }
    }

    /// Whether the type's class names admit an object, given which names that object is an instance of.
    pub fn admits_instance(self, is_instance_of: &dyn Fn(Str) -> bool) -> bool {
        match self.only_class_name() {
            Some(name) => is_instance_of(name),
            None if self.has_flag(sys::_ZEND_TYPE_INTERSECTION_BIT) => {
                self.members().all(|member| member.admits_instance(is_instance_of))
            }
            None => self.members().any(|member| member.admits_instance(is_instance_of)),
        }
    }

    /// How many words of the run-time cache a check of this type uses.
    pub fn cache_words(self) -> u32 {
        match self.only_class_name() {
            _ if cfg!(php85) => 0,
            Some(_) => 1,
            None => self.members().map(Self::cache_words).sum(),
        }
    }
}
