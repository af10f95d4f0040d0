//! The profile of one function, which all copies of it share.

use super::notes::{Note, Notes};
use super::site::Site;
use crate::ffi::{Callable, Class, OpArray, sys};
use crate::jit::config::Residence;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

/// A large function has many notes, and each exit looks for one.
const OPLINES_PER_LIST: u32 = 32;

pub struct Record {
    /// The address of the function's oplines.
    pub opcodes: usize,
    /// The address of the name of its file.
    pub file: usize,
    /// The next record in the same chain of its space's table.
    pub next: AtomicUsize,
    /// A lasting copy of a closure's function, which stands for every closure made from it.
    pub prototype: AtomicUsize,
    sites: &'static [Site],
    notes: &'static [Notes],
    scope: AtomicUsize,
    pub calls: AtomicU32,
    /// What its last compilation cost, and how many oplines have first been seen to run since.
    pub last_cost_us: AtomicU32,
    pub newly_recorded: AtomicU32,
    residence: Residence,
    pub has_notes: AtomicBool,
    pub scope_varies: AtomicBool,
    pub is_excluded: AtomicBool,
    pub is_very_hot: AtomicBool,
    /// A process died while it compiled the function.
    pub is_fatal: AtomicBool,
}

impl Record {
    /// How many lists of notes `new` needs.
    pub fn list_count(function: OpArray) -> usize {
        function.op_count().div_ceil(OPLINES_PER_LIST) as usize
    }

    pub fn new(function: OpArray, residence: Residence, sites: &'static [Site], notes: &'static [Notes]) -> Self {
        Self {
            opcodes: function.opcodes_address(),
            file: function.raw().filename.addr(),
            next: 0.into(),
            prototype: 0.into(),
            sites,
            notes,
            scope: 0.into(),
            calls: 0.into(),
            last_cost_us: 0.into(),
            newly_recorded: 0.into(),
            residence,
            has_notes: false.into(),
            scope_varies: false.into(),
            is_excluded: false.into(),
            is_very_hot: false.into(),
            is_fatal: false.into(),
        }
    }

    pub fn residence(&self) -> Residence {
        self.residence
    }

    pub fn sites(&self) -> &'static [Site] {
        self.sites
    }

    pub fn site_at(&self, opline: usize) -> Option<&'static Site> {
        self.sites.get(opline.wrapping_sub(self.opcodes) / size_of::<sys::zend_op>())
    }

    /// The list that holds an opline's notes, among those of its neighbours.
    pub fn notes_near(&self, opline: u32) -> &'static Notes {
        &self.notes[(opline / OPLINES_PER_LIST) as usize]
    }

    pub fn notes(&self) -> impl Iterator<Item = &'static Note> + use<> {
        self.notes.iter().flat_map(Notes::iter)
    }

    /// Whether the class lasts as long as this record, for everyone who reads it.
    pub fn may_name(&self, class: Class) -> bool {
        self.residence == Residence::Private || class.is_shared()
    }

    /// Notes the class that the function runs in.
    pub fn note_scope(&self, function: Callable) {
        let scope = function.scope_address();
        let lasts = || scope == 0 || function.scope().is_some_and(|class| self.may_name(class));
        // Offset by one, so that "no class" differs from "not seen".
        match self.scope.load(Relaxed) {
            0 if lasts() => self.scope.store(scope + 1, Relaxed),
            seen if seen != scope + 1 => self.scope_varies.store(true, Relaxed),
            _ => {}
        }
    }

    /// The one class, or none, that the function has been seen to run in, if its code may name that.
    pub fn usual_scope(&self) -> Option<Option<Class>> {
        let address = self.scope.load(Relaxed).checked_sub(1).filter(|_| !self.scope_varies.load(Relaxed))?;
        // SAFETY: a class that does not last as long as the record is noted as varying.
        Some(unsafe { Class::from_address(address) })
    }
}
