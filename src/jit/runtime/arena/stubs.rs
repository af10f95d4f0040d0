//! The counting stubs of one space. They depend on no script, and are never dropped.
//!
//! A command needs a hundred, and writing code takes two system calls. So they are written a page at a time, before it
//! is known which of the engine's handlers each will stand in for.

use super::mapping::{self, Sharing};
use crate::jit::abi::{EngineHandler, EntryHeader, Original, Role, STUB_SIZE};
use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicUsize};

/// Of the smallest size. Where pages are larger, each is written in several parts.
const PER_PAGE: usize = 4096 / STUB_SIZE;
/// Enough for each of the engine's handlers in each role.
const MOST: usize = 3584;
const SLOTS: usize = MOST.next_power_of_two();
const ROLES: usize = Role::Idle as usize + 1;
pub const AREA_SIZE: usize = MOST * STUB_SIZE;
const _: () = assert!(AREA_SIZE.is_multiple_of(64 << 10), "it fills pages of any size");

/// Valid when zeroed.
#[repr(C)]
pub struct Table {
    written: AtomicUsize,
    /// For each role, the number of its next unused stub. One that starts a page means that it has none.
    spare: [AtomicUsize; ROLES],
    page_roles: [AtomicU8; MOST / PER_PAGE],
    /// The stubs in use, by a hash of their role and label. Each has its number and one.
    slots: [AtomicU16; SLOTS],
    originals: [Original; MOST],
}

#[derive(Clone, Copy)]
pub struct Stubs {
    pub(super) table: &'static Table,
    pub(super) start: usize,
    pub(super) sharing: Sharing,
}

impl Stubs {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + AREA_SIZE
    }

    fn handler(self, number: usize) -> usize {
        self.start + number * STUB_SIZE + size_of::<EntryHeader>()
    }

    /// The stub's handler, or else the slot that would name it.
    #[inline]
    fn search(self, role: Role, label: usize) -> Result<usize, &'static AtomicU16> {
        let mut index = label / size_of::<usize>() + role as usize;
        loop {
            let slot = &self.table.slots[index % SLOTS];
            let number = usize::from(slot.load(Acquire)).checked_sub(1).ok_or(slot)?;
            let has_role = self.table.page_roles[number / PER_PAGE].load(Relaxed) == role as u8;
            if has_role && self.table.originals[number].label.load(Relaxed) == label {
                return Ok(self.handler(number));
            }
            index += 1;
        }
    }

    #[inline]
    pub fn find(self, role: Role, label: usize) -> Option<usize> {
        self.search(role, label).ok()
    }

    /// Returns the stub's handler. `assemble` makes the code of a page of them, for its address and its originals.
    /// The caller holds the space's lock.
    pub fn add(
        self,
        role: Role,
        (label, function): EngineHandler,
        assemble: impl FnOnce(usize, &[Original]) -> Vec<u8>,
    ) -> io::Result<usize> {
        let (table, spare) = (self.table, &self.table.spare[role as usize]);
        let slot = match self.search(role, label) {
            Ok(handler) => return Ok(handler),
            Err(slot) => slot,
        };
        let mut number = spare.load(Relaxed);
        if number.is_multiple_of(PER_PAGE) {
            number = table.written.load(Relaxed);
            let originals = table.originals.get(number..number + PER_PAGE).ok_or(io::ErrorKind::StorageFull)?;
            let address = self.start + number * STUB_SIZE;
            // SAFETY: the page is unused, and the lock keeps other writers away.
            unsafe { mapping::write_code(address, &assemble(address, originals), self.sharing) }?;
            table.page_roles[number / PER_PAGE].store(role as u8, Relaxed);
            table.written.store(number + PER_PAGE, Relaxed);
        }
        spare.store(number + 1, Relaxed);
        table.originals[number].label.store(label, Relaxed);
        table.originals[number].function.store(function, Relaxed);
        slot.store(number as u16 + 1, Release);
        Ok(self.handler(number))
    }
}
