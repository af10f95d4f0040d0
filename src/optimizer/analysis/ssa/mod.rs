//! Static single assignment form, as side tables over the oplines.
//!
//! An operand is found by its opline and its position: 0 for op1, 1 for op2, 2 for the result. An opline that changes
//! a variable uses the old value and defines the new one at the same position. Variables that can be reached by name
//! have no values at all.

mod build;
mod placement;
mod repair;

use super::cfg::Block;
use super::conditions::Test;
use crate::ffi::Slot;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use std::ops::Range;

pub const OP1: usize = 0;
pub const OP2: usize = 1;
pub const RESULT: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A place where a value is used: an opline's operand, or one of a phi's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Site(u32);
entity_impl!(Site);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    /// What the slot holds when the function starts.
    Entry,
    Opline(u32),
    Phi(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Opline { index: usize, position: usize },
    Phi(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PhiKind {
    /// One source for each predecessor. With a single one this is a pi: the value as a branch has narrowed it.
    Merge,
    /// No sources: an exception or a `finally` may have left anything in the variable.
    Unknown { may_be_reference: bool },
}

pub struct Phi {
    pub kind: PhiKind,
    pub block: Block,
    pub value: Value,
    sites: Range<u32>,
}

struct ValueData {
    slot: Slot,
    definition: Definition,
    first_use: PackedOption<Site>,
}

#[derive(Clone, Copy, Default)]
struct SiteData {
    value: PackedOption<Value>,
    previous: PackedOption<Site>,
    next: PackedOption<Site>,
}

pub struct Ssa {
    values: PrimaryMap<Value, ValueData>,
    /// Three for each opline, and then the phis'.
    sites: Vec<SiteData>,
    definitions: Vec<[PackedOption<Value>; 3]>,
    /// Sorted by block.
    pub phis: Vec<Phi>,
    phi_starts: Vec<u32>,
    phi_of_site: Vec<u32>,
    /// What each block's branch tests.
    tests: Vec<Option<Test>>,
    /// Each variable's value before the opline that the builder was asked about.
    pub probed: Vec<Value>,
}

impl Ssa {
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        self.values.keys()
    }

    pub fn slot(&self, value: Value) -> Slot {
        self.values[value].slot
    }

    pub fn definition(&self, value: Value) -> Definition {
        self.values[value].definition
    }

    pub fn defining_opline(&self, value: Value) -> Option<usize> {
        if let Definition::Opline(index) = self.definition(value) { Some(index as usize) } else { None }
    }

    pub fn used(&self, opline: usize, position: usize) -> Option<Value> {
        self.sites[opline * 3 + position].value.expand()
    }

    pub fn defined(&self, opline: usize, position: usize) -> Option<Value> {
        self.definitions[opline][position].expand()
    }

    pub fn all_used(&self, opline: usize) -> impl Iterator<Item = Value> {
        self.sites[opline * 3..][..3].iter().filter_map(|site| site.value.expand())
    }

    pub fn all_defined(&self, opline: usize) -> [Option<Value>; 3] {
        let [op1, op2, result] = self.definitions[opline];
        [op1.expand(), op2.expand(), result.expand()]
    }

    pub fn defines_any(&self, opline: usize) -> bool {
        self.definitions[opline].iter().any(PackedOption::is_some)
    }

    pub fn phis_of(&self, block: Block) -> Range<usize> {
        match self.phi_starts.get(block.index()..block.index() + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// In the order of the block's predecessors.
    pub fn sources(&self, phi: usize) -> impl Iterator<Item = Value> {
        let sites = &self.phis[phi].sites;
        self.sites[sites.start as usize..sites.end as usize].iter().filter_map(|site| site.value.expand())
    }

    pub fn test(&self, block: Block) -> Option<Test> {
        *self.tests.get(block.index())?
    }

    fn use_sites(&self, value: Value) -> impl Iterator<Item = Site> {
        std::iter::successors(self.values[value].first_use.expand(), |site| self.sites[site.index()].next.expand())
    }

    pub fn users(&self, value: Value) -> impl Iterator<Item = User> {
        self.use_sites(value).map(|site| match site.index().checked_sub(self.definitions.len() * 3) {
            Some(beyond) => User::Phi(self.phi_of_site[beyond] as usize),
            None => User::Opline { index: site.index() / 3, position: site.index() % 3 },
        })
    }

    pub fn only_user(&self, value: Value) -> Option<User> {
        let mut users = self.users(value);
        users.next().filter(|_| users.next().is_none())
    }
}
