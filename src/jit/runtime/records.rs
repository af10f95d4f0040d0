//! Finds a function's record by its oplines, and finds room for what is added to one.

use super::arena::{Area, Block, Space};
use super::state::{self, request, server};
use super::{belongings, handlers, pace};
use crate::ffi::{Callable, Class, OpArray, sys};
use crate::jit::config::Residence;
use crate::jit::profile::{Note, Noted, Notes, Record, Seen, Site, Targets, Topic};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{iter, ptr, slice};

fn bucket(space: &Space, opcodes: usize) -> &'static AtomicUsize {
    let records = &space.header.records;
    &records[opcodes / size_of::<sys::zend_op>() % records.len()]
}

/// Each record of a chain, with the link that leads to it.
fn chain(bucket: &'static AtomicUsize) -> impl Iterator<Item = (&'static AtomicUsize, &'static Record)> {
    // SAFETY: a chain links records of its space, each complete before it is linked.
    let follow = |link: &'static AtomicUsize| Some((link, unsafe { (link.load(Acquire) as *const Record).as_ref() }?));
    iter::successors(follow(bucket), move |(_, record)| follow(&record.next))
}

fn find_in(space: &Space, opcodes: usize) -> Option<&'static Record> {
    chain(bucket(space, opcodes)).map(|(_, record)| record).find(|record| record.opcodes == opcodes)
}

/// `None` for a function that has not been hot.
pub fn find(function: OpArray) -> Option<&'static Record> {
    find_in(state::space(handlers::residence(function)?), function.opcodes_address())
}

/// `None` for a function that was not adopted, or where there is no room.
pub fn of(function: OpArray) -> Option<&'static Record> {
    let residence = handlers::residence(function)?;
    let space = state::space(residence);
    find_in(space, function.opcodes_address()).or_else(|| {
        let is_excluded = (server().config.is_excluded)(function);
        let (record, block) = create(space, function, residence, is_excluded)?;
        belongings::keep(record, block);
        Some(record)
    })
}

fn create(
    space: &Space,
    function: OpArray,
    residence: Residence,
    is_excluded: bool,
) -> Option<(&'static Record, Block)> {
    let (site_count, list_count) = (function.op_count() as usize, Record::list_count(function));
    let size = size_of::<Record>() + site_count * size_of::<Site>() + list_count * size_of::<Notes>();
    let block = space.allocate(Area::Profiles, size)?;
    // SAFETY: the block has room for the three, and sites and lists are valid when zeroed.
    let record = unsafe {
        let place = block.bytes.start as *mut Record;
        let sites: &[Site] = slice::from_raw_parts(place.add(1).cast(), site_count);
        let lists = slice::from_raw_parts(sites.as_ptr_range().end.cast(), list_count);
        place.write(Record::new(function, residence, sites, lists));
        &*place
    };
    record.is_excluded.store(is_excluded, Relaxed);
    let (_held, bucket) = (space.header.records_lock.acquire()?, bucket(space, record.opcodes));
    // Another worker may have been quicker.
    let record = find_in(space, record.opcodes).unwrap_or_else(|| {
        record.next.store(bucket.load(Relaxed), Relaxed);
        bucket.store(ptr::from_ref(record).addr(), Release);
        record
    });
    Some((record, block))
}

fn unlink(space: &Space, opcodes: usize) -> Option<&'static Record> {
    find_in(space, opcodes)?;
    let _held = space.header.records_lock.acquire()?;
    let (link, record) = chain(bucket(space, opcodes)).find(|(_, record)| record.opcodes == opcodes)?;
    link.store(record.next.load(Relaxed), Release);
    Some(record)
}

/// Drops the record of a function whose oplines are gone. Returns whether it had one.
pub fn forget(function: OpArray, residence: Residence) -> bool {
    let unlinked = state::space_if_any(residence).and_then(|space| unlink(space, function.opcodes_address()));
    let Some(record) = unlinked else { return false };
    request().flows.borrow().iter().for_each(|flows| flows.forget(function));
    if residence == Residence::Private {
        pace::note_freed(record);
        belongings::abandon(record.opcodes);
    }
    true
}

/// The name of the file that holds a recorded opline.
pub fn file_of(residence: Residence, opline: usize) -> Option<*mut sys::zend_string> {
    let mut records = state::space_if_any(residence)?.header.records.iter().flat_map(chain);
    records.find(|(_, record)| record.site_at(opline).is_some()).map(|(_, record)| record.file as *mut _)
}

/// `None` if there is no room.
pub fn add_note(record: &Record, topic: Topic, text: &str) -> Option<&'static Note> {
    let address = belongings::allocate(record, Area::Profiles, Note::size(text))?;
    record.has_notes.store(true, Relaxed);
    // SAFETY: the bytes are the note's alone, and last as long as the record.
    unsafe { record.notes_near(topic.opline).add(address, topic, text) }
}

/// `address` is `None` for a target that the record may not name.
fn note_target(record: &Record, site: &Site, address: Option<usize>) -> Noted {
    let attach = || {
        let address = belongings::allocate(record, Area::Profiles, size_of::<Targets>())?;
        // SAFETY: they are valid when zeroed, and last as long as the site.
        site.attach(unsafe { &*(address as *const Targets) })
    };
    let noted = address.and_then(|address| Some(site.targets().or_else(attach)?.note(address)));
    if noted.is_none_or(|noted| noted == Noted::NoRoom) {
        site.note(Seen::OTHER_TARGET);
    }
    noted.unwrap_or(Noted::NoRoom)
}

pub fn note_class(record: &Record, site: &Site, class: Option<Class>) {
    note_target(record, site, class.filter(|&class| record.may_name(class)).map(Class::address));
}

pub fn note_length(record: &Record, site: &Site, length: Option<u32>) {
    note_target(record, site, length.map(|length| length as usize + 1));
}

pub fn note_callee(record: &Record, site: &Site, callee: Callable) {
    let is_private = record.residence() == Residence::Private;
    if !callee.has_flag(sys::ZEND_ACC_CLOSURE) {
        let lasts = callee.is_shared() || is_private && !callee.is_transient();
        note_target(record, site, lasts.then(|| callee.address()));
        return;
    }
    let is_usable = |code: &OpArray| is_private || handlers::residence(*code) == Some(Residence::Shared);
    let closure = callee.code().filter(is_usable);
    if let (Noted::First, Some(closure)) = (note_target(record, site, closure.and_then(prototype)), closure) {
        belongings::pin(record, closure);
    }
}

/// The address of the function that stands for every closure with these oplines, for as long as they live.
fn prototype(closure: OpArray) -> Option<usize> {
    let record = of(closure)?;
    if record.prototype.load(Acquire) == 0 {
        let address = belongings::allocate(record, Area::Profiles, size_of::<sys::zend_op_array>())?;
        // SAFETY: the bytes were allocated for it, and nobody reads them yet.
        unsafe { (address as *mut sys::zend_op_array).write(closure.bare_copy()) };
        record.prototype.store(address, Release);
    }
    Some(record.prototype.load(Acquire))
}

#[cfg(test)]
mod tests {
    use super::super::arena::{Arena, Capacities};
    use super::*;

    fn private_space() -> &'static Space {
        let arena = Arena::new(private_space as *const () as usize, Capacities::of(1 << 20, false, None)).unwrap();
        Box::leak(Box::new(arena)).private.lend().unwrap()
    }

    /// For a function of 100 oplines at that address, which nothing reads.
    fn record_at(space: &Space, opcodes: usize) -> &'static Record {
        // SAFETY: a zeroed op_array is valid, and only its own fields are read.
        unsafe {
            let raw = sys::zend_op_array { opcodes: opcodes as *mut _, last: 100, ..std::mem::zeroed() };
            create(space, OpArray::from_raw(&raw), Residence::Private, false).unwrap().0
        }
    }

    #[test]
    fn a_forgotten_record_leaves_its_chain_and_its_neighbours_stay() {
        let space = private_space();
        let in_one_chain = [1, 2, 3].map(|it| it * space.header.records.len() * size_of::<sys::zend_op>());
        let listed = || chain(bucket(space, 0)).map(|(_, record)| record.opcodes).collect::<Vec<_>>();
        let records = in_one_chain.map(|opcodes| record_at(space, opcodes));
        assert!(ptr::eq(record_at(space, in_one_chain[1]), records[1]));
        assert!(ptr::eq(unlink(space, in_one_chain[1]).unwrap(), records[1]));
        assert!(unlink(space, in_one_chain[1]).is_none());
        assert_eq!(listed(), [in_one_chain[2], in_one_chain[0]]);
        assert!(!ptr::eq(record_at(space, in_one_chain[1]), records[1]));
    }

    #[test]
    fn notes_and_targets_may_lie_before_their_record() {
        let space = private_space();
        let [note, targets] = [(); 2].map(|()| space.allocate(Area::Profiles, 100).unwrap().bytes.start);
        let (record, topic) = (record_at(space, 4096), Topic { kind: 1, opline: 99, key: 7 });
        // SAFETY: each block is large enough, zeroed, and used for nothing else.
        unsafe {
            record.notes_near(99).add(note, topic, "words").unwrap();
            record.sites()[99].attach(&*(targets as *const Targets)).unwrap();
        }
        assert_eq!(record.notes().map(Note::text).collect::<Vec<_>>(), ["words"]);
        assert!(record.notes_near(99).find(topic).is_some() && record.notes_near(0).find(topic).is_none());
        let noted = [1, 2, 1, 3, 4, 5, 6, 7].map(|target| record.sites()[99].targets().unwrap().note(target));
        assert_eq!((noted[1], noted[2], noted[6], noted[7]), (Noted::First, Noted::Again, Noted::First, Noted::NoRoom));
        assert_eq!(record.sites()[99].digest(), 6);
    }
}
