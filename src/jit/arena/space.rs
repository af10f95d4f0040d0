//! The code and data of the scripts of one residence: all workers', or this process's.

use super::lock::Lock;
use super::mapping::{self, PAGE, Sharing};
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::{ptr, slice};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    /// Counting stubs. They depend on no script, and are never dropped.
    Stubs,
    Hot,
    Cold,
    Exits,
    /// What native code reads and counts of its own standing, close together.
    States,
    Profiles,
}

const AREAS: [Area; 6] = [Area::Stubs, Area::Hot, Area::Cold, Area::Exits, Area::States, Area::Profiles];
const STUB_AREA_SIZE: usize = 512 << 10;
const STUB_SLOTS: usize = 4096;
const RECORD_BUCKETS: usize = 2048;
/// Native entries are aligned to it.
pub const CODE_ALIGNMENT: usize = 32;

/// Valid when zeroed.
#[repr(C)]
pub struct Header {
    pub lock: Lock,
    used: [AtomicUsize; AREAS.len()],
    /// Which stretches of code were inlined from which function, while the report is on.
    pub inlined_code: super::notes::Notes,
    /// See `late_classes`.
    pub late_classes: super::notes::Notes,
    /// Offsets of stubs, by a hash of the handler that they stand in for.
    pub stubs: [AtomicU32; STUB_SLOTS],
    /// Chains of function records.
    pub records: [AtomicUsize; RECORD_BUCKETS],
}

pub struct Space {
    pub header: &'static Header,
    areas: [Range<usize>; AREAS.len()],
}

const HEADER_SIZE: usize = size_of::<Header>().next_multiple_of(PAGE);

impl Space {
    fn area_size(area: Area, buffer_size: usize) -> usize {
        let sixty_fourths = match area {
            Area::Stubs => return STUB_AREA_SIZE,
            Area::Hot | Area::Exits => 18,
            Area::Cold => 12,
            Area::States => 1,
            Area::Profiles => 15,
        };
        (buffer_size / 64 * sixty_fourths).next_multiple_of(PAGE)
    }

    pub fn size(buffer_size: usize) -> usize {
        HEADER_SIZE + AREAS.iter().map(|&area| Self::area_size(area, buffer_size)).sum::<usize>()
    }

    /// # Safety
    /// `Self::size(buffer_size)` bytes at `start` are reserved and unused.
    pub unsafe fn new(start: usize, buffer_size: usize, sharing: Sharing) -> io::Result<Self> {
        let mut end = start + HEADER_SIZE;
        let areas = AREAS.map(|area| {
            let start = end;
            end += Self::area_size(area, buffer_size);
            start..end
        });
        // SAFETY: the caller's promise, and a header is valid when zeroed.
        let header = unsafe {
            mapping::commit(start..end, sharing)?;
            mapping::protect(areas[Area::Stubs as usize].start..areas[Area::Cold as usize].end, mapping::EXECUTABLE)?;
            &*(start as *const Header)
        };
        header.lock.initialise();
        Ok(Self { header, areas })
    }

    #[inline]
    pub fn start(&self, area: Area) -> usize {
        self.areas[area as usize].start
    }

    #[inline]
    pub fn holds(&self, address: usize) -> bool {
        (self.start(Area::Stubs)..self.areas[Area::Profiles as usize].end).contains(&address)
    }

    pub fn used(&self, area: Area) -> usize {
        self.header.used[area as usize].load(Relaxed)
    }

    /// Where the next `append` will put its bytes.
    pub fn top(&self, area: Area) -> usize {
        self.start(area) + self.used(area)
    }

    pub fn has_room(&self, area: Area, size: usize) -> bool {
        self.top(area) + size.next_multiple_of(CODE_ALIGNMENT) <= self.areas[area as usize].end
    }

    /// The caller holds the lock.
    pub fn append(&self, area: Area, bytes: &[u8]) -> io::Result<()> {
        if !self.has_room(area, bytes.len()) {
            return Err(io::ErrorKind::StorageFull.into());
        }
        // SAFETY: the bytes from the top on are unused, and the lock keeps other writers away.
        unsafe {
            match area {
                _ if bytes.is_empty() => {}
                Area::Exits => ptr::copy_nonoverlapping(bytes.as_ptr(), self.top(area) as *mut u8, bytes.len()),
                _ => mapping::write_code(self.top(area), bytes)?,
            }
        }
        self.header.used[area as usize].fetch_add(bytes.len().next_multiple_of(CODE_ALIGNMENT), Relaxed);
        Ok(())
    }

    /// Needs no lock. The values live until the space is emptied.
    ///
    /// # Safety
    /// A zeroed `T` is valid.
    pub unsafe fn allocate<T>(&self, count: usize) -> Option<&'static [T]> {
        // SAFETY: the caller's promise.
        unsafe { self.allocate_in(Area::Profiles, count) }
    }

    /// # Safety
    /// A zeroed `T` is valid, and the area holds no code.
    pub unsafe fn allocate_in<T>(&self, area: Area, count: usize) -> Option<&'static [T]> {
        let size = (size_of::<T>() * count).next_multiple_of(size_of::<usize>());
        let (area, used) = (&self.areas[area as usize], &self.header.used[area as usize]);
        let grown = |used: usize| (used + size <= area.len()).then_some(used + size);
        let address = area.start + used.fetch_update(Relaxed, Relaxed, grown).ok()?;
        // SAFETY: the bytes were just claimed, and the caller vouches for zeroes.
        unsafe {
            ptr::write_bytes(address as *mut u8, 0, size);
            Some(slice::from_raw_parts(address as *const T, count))
        }
    }

    /// Drops everything but the stubs. No opline may lead into the space's code.
    pub fn empty(&self) {
        if self.used(Area::Profiles) != 0 {
            self.header.late_classes.clear();
            self.header.records.iter().for_each(|bucket| bucket.store(0, Relaxed));
            self.header.used[Area::Hot as usize..].iter().for_each(|used| used.store(0, Relaxed));
        }
    }
}
