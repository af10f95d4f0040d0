//! What is to be compiled, and how.

use super::environment::Environment;
use crate::ffi::{Class, OpArray, sys};
use crate::jit::config::{Residence, Tier};
use crate::jit::entries::EntryKind;
use crate::jit::profile::Record;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub struct Plan {
    pub function: OpArray<'static>,
    pub record: &'static Record,
    pub entry: u32,
    pub kind: EntryKind,
    pub residence: Residence,
    pub tier: Tier,
    /// Whether to go by the profile.
    pub speculates: bool,
    pub inlines: bool,
    /// No later version will come, so nothing may exit for being unexpected.
    pub is_last: bool,
    /// After this many exits that its profile does not explain, an opline keeps its slow path in native code.
    pub failures_tolerated: u32,
}

/// The class that a function runs in.
#[derive(Clone, Copy)]
pub enum Scope {
    Proven(Option<Class>),
    /// Its oplines could run in another too.
    Likely(Option<Class>),
    Unknown,
}

impl Plan {
    /// Of the region's own function. Traits, closures and classes that are linked in each request share its oplines.
    pub fn scope(&self, environment: &dyn Environment) -> Scope {
        let (function, is_private) = (self.function, self.residence == Residence::Private);
        let is_copied =
            function.has_flag(sys::ZEND_ACC_CLOSURE | sys::ZEND_ACC_TRAIT_CLONE) || function.function_name().is_none();
        let unless_it_varies =
            |class| if self.record.scope_varies.load(Relaxed) { Scope::Unknown } else { Scope::Likely(class) };
        match function.callable().scope() {
            None if function.callable().scope_address() != 0 => Scope::Unknown,
            Some(class) if class.has_flag(sys::ZEND_ACC_TRAIT) => Scope::Unknown,
            Some(class) if !is_private && !environment.is_shared_class(class) => Scope::Unknown,
            class if is_copied => unless_it_varies(class),
            Some(class) if !is_private && !class.stands_alone() => unless_it_varies(Some(class)),
            class => Scope::Proven(class),
        }
    }

    /// Whether the function's oplines only ever run in its own class, or in none.
    pub fn has_one_scope(&self, environment: &dyn Environment) -> bool {
        matches!(self.scope(environment), Scope::Proven(_))
    }
}
