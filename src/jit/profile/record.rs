//! The profile of one function, found by the oplines that all its copies share.

use super::site::{Seen, Site, Targets};
use crate::ffi::{Callable, Class, Op, OpArray, census, sys};
use crate::jit::arena::Space;
use crate::jit::arena::notes::Notes;
use crate::jit::{Residence, jit, runtime::entry};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::{iter, ptr, slice};

/// Valid when zeroed.
#[repr(C)]
pub struct Record {
    /// Zero once the function is gone.
    opcodes: AtomicUsize,
    next: AtomicUsize,
    sites: AtomicUsize,
    /// A lasting copy of a closure's function, which stands for every closure made from it.
    prototype: AtomicUsize,
    scope: AtomicUsize,
    file: AtomicUsize,
    op_count: AtomicU32,
    pub calls: AtomicU32,
    pub notes: Notes,
    pub scope_varies: AtomicBool,
    pub is_excluded: AtomicBool,
    pub is_very_hot: AtomicBool,
}

fn bucket(space: &Space, opcodes: usize) -> &'static AtomicUsize {
    let records = &space.header.records;
    &records[opcodes / size_of::<sys::zend_op>() % records.len()]
}

fn chain(bucket: &AtomicUsize) -> impl Iterator<Item = &'static Record> + use<> {
    // SAFETY: a chain links records of its space, each complete before it is linked.
    let follow = |link: &AtomicUsize| unsafe { (link.load(Acquire) as *const Record).as_ref() };
    iter::successors(follow(bucket), move |record| follow(&record.next))
}

impl Record {
    pub fn find(space: &Space, function: OpArray) -> Option<&'static Self> {
        let opcodes = function.opcodes_address();
        chain(bucket(space, opcodes)).find(|record| record.opcodes.load(Relaxed) == opcodes)
    }

    /// `None` for a function that was not adopted, or where there is no room.
    pub fn of(function: OpArray) -> Option<&'static Self> {
        let space = jit().arena.space(entry::residence(function)?);
        Self::find(space, function).or_else(|| Self::create(space, function))
    }

    fn create(space: &Space, function: OpArray) -> Option<&'static Self> {
        // SAFETY: both are valid when zeroed.
        let (record, sites) =
            unsafe { (&space.allocate::<Self>(1)?[0], space.allocate::<Site>(function.op_count() as usize)?) };
        record.opcodes.store(function.opcodes_address(), Relaxed);
        record.sites.store(sites.as_ptr().addr(), Relaxed);
        record.file.store(function.filename().as_ptr().addr(), Relaxed);
        record.op_count.store(function.op_count(), Relaxed);
        record.is_excluded.store((jit().config.is_excluded)(function), Relaxed);
        let link = |first| {
            record.next.store(first, Relaxed);
            Some(ptr::from_ref(record).addr())
        };
        bucket(space, function.opcodes_address()).fetch_update(Release, Relaxed, link).ok().map(|_| record)
    }

    /// Returns whether it had one.
    pub fn forget(space: &Space, function: OpArray) -> bool {
        iter::from_fn(|| Self::find(space, function)).inspect(|record| record.opcodes.store(0, Relaxed)).count() != 0
    }

    /// The name of the file that holds a recorded opline.
    pub fn file_of(residence: Residence, opline: usize) -> Option<*mut sys::zend_string> {
        let mut records = jit().arena.space(residence).header.records.iter().flat_map(chain);
        records.find(|record| record.site_at(opline).is_some()).map(|record| record.file.load(Relaxed) as *mut _)
    }

    pub fn residence(&self) -> Residence {
        jit().arena.residence_of(ptr::from_ref(self).addr()).expect("records live in the arena")
    }

    pub fn sites(&self) -> &'static [Site] {
        // SAFETY: they were allocated with the record.
        unsafe { slice::from_raw_parts(self.sites.load(Relaxed) as *const Site, self.op_count.load(Relaxed) as usize) }
    }

    pub fn site_at(&self, opline: usize) -> Option<&'static Site> {
        self.sites().get(opline.wrapping_sub(self.opcodes.load(Relaxed)) / size_of::<sys::zend_op>())
    }

    /// Notes the class that the function runs in.
    pub fn note_scope(&self, function: Callable) {
        let scope = function.scope_address();
        let lasts = || {
            scope == 0
                || function.scope().is_some_and(|class| class.is_shared() || self.residence() == Residence::Private)
        };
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

    fn targets(site: &Site) -> Option<&'static Targets> {
        let distance = site.targets.load(Acquire) as usize;
        // SAFETY: a distance is only stored for targets in the same area.
        (distance != 0).then(|| unsafe { &*((ptr::from_ref(site).addr() + distance) as *const Targets) })
    }

    fn note_target(&self, site: &Site, address: Option<usize>) {
        let allocate = || {
            // SAFETY: they are valid when zeroed.
            let targets = &unsafe { jit().arena.space(self.residence()).allocate::<Targets>(1) }?[0];
            site.targets.store((ptr::from_ref(targets).addr() - ptr::from_ref(site).addr()) as u32, Release);
            Some(targets)
        };
        if !address.is_some_and(|address| Self::targets(site).or_else(allocate).is_some_and(|it| it.note(address))) {
            site.note(Seen::OTHER_TARGET);
        }
    }

    pub(super) fn note_class(&self, site: &Site, class: Option<Class>) {
        let lasts = |class: &Class| class.is_shared() || self.residence() == Residence::Private;
        self.note_target(site, class.filter(lasts).map(Class::address));
    }

    pub(super) fn note_callee(&self, site: &Site, callee: Callable) {
        let is_private = self.residence() == Residence::Private;
        let address = if callee.has_flag(sys::ZEND_ACC_CLOSURE) {
            let usable = |(_, record): &(OpArray, &Self)| is_private || record.residence() == Residence::Shared;
            let closure = callee.code().and_then(|code| Some((code, Self::of(code)?))).filter(usable);
            closure.and_then(|(code, record)| record.prototype(code))
        } else {
            let lasts = callee.is_shared() || is_private && !callee.is_transient();
            lasts.then(|| callee.address())
        };
        self.note_target(site, address);
    }

    fn prototype(&self, closure: OpArray) -> Option<usize> {
        if self.prototype.load(Acquire) == 0 {
            let space = jit().arena.space(self.residence());
            // SAFETY: the copy is written before anyone reads it. What it points to is opcache's, or is pinned here.
            unsafe {
                let copy = space.allocate::<sys::zend_op_array>(1)?.as_ptr().addr() as *mut sys::zend_op_array;
                copy.write(sys::zend_op_array {
                    scope: ptr::null_mut(),
                    static_variables: ptr::null_mut(),
                    ..*closure.raw()
                });
                if !closure.raw().refcount.is_null() {
                    sys::tusk_function_pin(copy);
                    jit().pinned.borrow_mut().push(copy);
                }
                self.prototype.store(copy.addr(), Release);
            }
        }
        Some(self.prototype.load(Acquire))
    }

    fn ranked(site: &Site) -> impl Iterator<Item = usize> {
        let targets = Self::targets(site).map(Targets::ranked).unwrap_or_default();
        // Another pool may have recorded a builtin that this one has freed.
        targets.into_iter().map(|(address, _)| address).filter(|&address| !census::is_changed(address))
    }
}

impl Site {
    /// The classes seen, the most frequent first, at an opline that records classes.
    pub fn classes(&self, op: Op) -> Vec<Class> {
        if super::observe::records_callee(op) {
            return Vec::new();
        }
        // SAFETY: such an opline notes only classes that last as long as its record.
        Record::ranked(self).filter_map(|address| unsafe { Class::from_address(address) }).collect()
    }

    /// Likewise for a call's functions. A closure stands for all that share its oplines.
    pub fn callees(&self, op: Op) -> Vec<Callable> {
        if !super::observe::records_callee(op) {
            return Vec::new();
        }
        // SAFETY: such an opline notes only functions that last as long as its record.
        Record::ranked(self).map(|address| unsafe { Callable::at(address) }).collect()
    }

    /// Changes whenever something new is seen.
    pub fn digest(&self) -> u16 {
        self.knowledge() + Record::targets(self).map_or(0, Targets::count) as u16
    }
}
