//! The code and data of the scripts of one residence: all workers', or one request's.
//!
//! Each area fills a run of pages, and then takes another from those that all areas have in common.

use super::lock::Lock;
use super::mapping::{self, Sharing, page_size};
use super::pages::Pages;
use super::stubs::{self, Stubs};
use crate::jit::profile::{Note, Notes, Topic};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering::Relaxed};
use std::{io, ptr, slice};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Hot,
    Cold,
    Exits,
    /// What native code reads and counts of its own standing, close together.
    States,
    /// A byte for each region. A site's thousands of them fit in a few lines of the processor's cache.
    Flags,
    Profiles,
}

impl Area {
    const COUNT: usize = Self::Profiles as usize + 1;

    fn holds_code(self) -> bool {
        matches!(self, Self::Hot | Self::Cold)
    }

    fn alignment(self) -> usize {
        match self {
            Self::Hot | Self::Cold => CODE_ALIGNMENT,
            // A page of 64 KB could not count a block for each of its bytes.
            Self::Flags => 2,
            Self::Exits | Self::States | Self::Profiles => align_of::<usize>(),
        }
    }
}

/// Something that a space has given out, and can take back.
#[derive(Debug)]
pub struct Block {
    area: Area,
    pub bytes: Range<usize>,
}

const RECORD_BUCKETS: usize = 2048;
/// Native entries are aligned to it.
const CODE_ALIGNMENT: usize = 32;
/// A run is this share of the capacity, within bounds, so that the areas' unfilled runs never amount to much.
const RUNS_PER_SPACE: usize = 64;
const LARGEST_RUN: usize = 1 << 20;

/// The pages that an area is filling.
#[repr(C)]
struct Run {
    start: AtomicUsize,
    top: AtomicUsize,
    end: AtomicUsize,
    /// The bytes that the area has given out, in all its runs.
    used: AtomicUsize,
}

/// Valid when zeroed.
#[repr(C)]
pub struct Header {
    /// Whoever appends to an area, or to the stubs, holds it.
    pub lock: Lock,
    /// The record of the function that the lock's holder is compiling.
    pub compiling: AtomicUsize,
    /// Held briefly, for the runs and the pages.
    pages_lock: Lock,
    runs: [Run; Area::COUNT],
    taken_pages: AtomicUsize,
    is_full: AtomicBool,
    has_held_code: AtomicBool,

    /// Which stretches of code were inlined from which function, while the report is on.
    pub inlined_code: Notes,
    /// See `late_classes`.
    pub late_classes: Notes,
    /// Held briefly, to change a chain.
    pub records_lock: Lock,
    /// Chains of function records.
    pub records: [AtomicUsize; RECORD_BUCKETS],
    stubs: stubs::Table,
}

pub struct Space {
    pub header: &'static Header,
    claims: &'static [AtomicU16],
    /// Where the stubs start.
    stubs: usize,
    /// Where code and data may lie. In a private space the two are the same.
    code: Range<usize>,
    data: Range<usize>,
    /// The most that code and data take together.
    capacity: usize,
    sharing: Sharing,
}

impl Space {
    /// Rights belong to a process, so a shared page is set aside for code or for data before workers fork. Each of
    /// the two can have three quarters of the capacity.
    fn page_bytes(capacity: usize, sharing: Sharing) -> usize {
        match sharing {
            Sharing::Shared => 2 * (capacity / 4 * 3).next_multiple_of(page_size()),
            Sharing::Private => capacity.next_multiple_of(page_size()),
        }
    }

    fn header_size(page_bytes: usize) -> usize {
        (size_of::<Header>() + page_bytes / page_size() * size_of::<AtomicU16>()).next_multiple_of(page_size())
    }

    pub fn size(capacity: usize, sharing: Sharing) -> usize {
        let page_bytes = Self::page_bytes(capacity, sharing);
        Self::header_size(page_bytes) + stubs::AREA_SIZE + page_bytes
    }

    /// # Safety
    /// `Self::size` bytes at `start` are reserved and unused.
    pub unsafe fn new(start: usize, capacity: usize, sharing: Sharing) -> io::Result<Self> {
        let page_bytes = Self::page_bytes(capacity, sharing);
        let stubs = start + Self::header_size(page_bytes);
        let (first, end) = (stubs + stubs::AREA_SIZE, stubs + stubs::AREA_SIZE + page_bytes);
        let (code, data) = match sharing {
            Sharing::Shared => (first..first + page_bytes / 2, first + page_bytes / 2..end),
            Sharing::Private => (first..end, first..end),
        };
        // SAFETY: the caller's promise. The header, and the counts that follow it, are valid when zeroed.
        let (header, claims) = unsafe {
            mapping::commit(start..end, sharing)?;
            // Private pages get their rights as they are written, and shared ones may be written by another process.
            let rights = if sharing == Sharing::Shared { mapping::EXECUTABLE } else { libc::PROT_NONE };
            mapping::protect(stubs..data.start, rights)?;
            let header = start as *const Header;
            (&*header, slice::from_raw_parts(header.add(1).cast(), page_bytes / page_size()))
        };
        [&header.lock, &header.pages_lock, &header.records_lock].into_iter().for_each(Lock::initialise);
        Ok(Self { header, claims, stubs, code, data, capacity, sharing })
    }

    /// All its code and data.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.stubs..self.data.end
    }

    #[inline]
    pub fn stubs(&self) -> Stubs {
        Stubs { table: &self.header.stubs, start: self.stubs, sharing: self.sharing }
    }

    pub fn used(&self, area: Area) -> usize {
        self.run(area).used.load(Relaxed)
    }

    pub fn all_used(&self) -> usize {
        self.header.runs.iter().map(|run| run.used.load(Relaxed)).sum()
    }

    /// The bytes of the pages that hold anything, or that an area is filling.
    fn taken(&self) -> usize {
        self.header.taken_pages.load(Relaxed) * page_size()
    }

    /// From 0 to 1: the largest share that is taken of the capacity, of the room for code and of that for data.
    pub fn fill(&self) -> f64 {
        let code = self.used(Area::Hot) + self.used(Area::Cold);
        let data = self.all_used().saturating_sub(code);
        let limits = [(self.taken(), self.capacity), (code, self.code.len()), (data, self.data.len())];
        limits.into_iter().map(|(used, room)| used as f64 / room as f64).fold(self.is_full().into(), f64::max).min(1.0)
    }

    /// Whether something has found no room, and nothing has been freed since.
    pub fn is_full(&self) -> bool {
        self.header.is_full.load(Relaxed)
    }

    fn run(&self, area: Area) -> &Run {
        &self.header.runs[area as usize]
    }

    fn pages(&self) -> Pages<'_> {
        Pages { start: self.code.start, claims: self.claims, taken: &self.header.taken_pages }
    }

    fn run_size(&self) -> usize {
        (self.capacity / RUNS_PER_SPACE).min(LARGEST_RUN).next_multiple_of(page_size())
    }

    /// The caller holds the pages' lock. Should it die halfway, some pages are lost until the space is emptied.
    fn top_with_room(&self, area: Area, size: usize) -> io::Result<usize> {
        let (run, pages) = (self.run(area), self.pages());
        if run.top.load(Relaxed) + size.max(1) <= run.end.load(Relaxed) {
            return Ok(run.top.load(Relaxed));
        }
        pages.release(&(run.start.load(Relaxed)..run.end.swap(0, Relaxed)));
        let least = size.max(1).next_multiple_of(page_size());
        let most = (least + self.run_size() - page_size()).min(self.capacity.saturating_sub(self.taken()));
        let within = if area.holds_code() { &self.code } else { &self.data };
        let Some(found) = pages.find(within, least / page_size()..=most / page_size()) else {
            self.header.is_full.store(true, Relaxed);
            return Err(io::ErrorKind::StorageFull.into());
        };
        if area.holds_code() {
            self.header.has_held_code.store(true, Relaxed);
        } else if self.sharing == Sharing::Private && self.header.has_held_code.load(Relaxed) {
            // SAFETY: whatever code was on these pages has been freed.
            unsafe { mapping::protect(found.clone(), mapping::WRITABLE) }?;
        }
        pages.claim(&found);
        run.start.store(found.start, Relaxed);
        run.top.store(found.start, Relaxed);
        run.end.store(found.end, Relaxed);
        Ok(found.start)
    }

    /// Where the next `append` will put its bytes, if they are no more than `size`. The caller holds the lock.
    pub fn make_room(&self, area: Area, size: usize) -> io::Result<usize> {
        let _held = self.header.pages_lock.acquire().ok_or(io::ErrorKind::ResourceBusy)?;
        self.top_with_room(area, size.next_multiple_of(area.alignment()))
    }

    /// Room for which all but the largest regions' parts are small enough.
    pub fn usual_room(&self) -> usize {
        self.run_size() / 8
    }

    fn take(&self, area: Area, size: usize) -> io::Result<Block> {
        let _held = self.header.pages_lock.acquire().ok_or(io::ErrorKind::ResourceBusy)?;
        let size = size.next_multiple_of(area.alignment());
        let start = self.top_with_room(area, size)?;
        self.run(area).top.store(start + size, Relaxed);
        self.run(area).used.fetch_add(size, Relaxed);
        self.pages().claim(&(start..start + size));
        Ok(Block { area, bytes: start..start + size })
    }

    /// The caller holds the lock.
    pub fn append(&self, area: Area, bytes: &[u8]) -> io::Result<Block> {
        let block = self.take(area, bytes.len())?;
        // SAFETY: the block was just taken, and the lock keeps other writers of code away.
        unsafe {
            match area {
                _ if bytes.is_empty() => {}
                Area::Hot | Area::Cold => mapping::write_code(block.bytes.start, bytes, self.sharing)?,
                _ => ptr::copy_nonoverlapping(bytes.as_ptr(), block.bytes.start as *mut u8, bytes.len()),
            }
        }
        Ok(block)
    }

    /// Zeroed bytes, aligned for a word unless they are flags. Needs no lock.
    pub fn allocate(&self, area: Area, size: usize) -> Option<Block> {
        assert!(!area.holds_code());
        let block = self.take(area, size).ok()?;
        // SAFETY: the block was just taken.
        unsafe { ptr::write_bytes(block.bytes.start as *mut u8, 0, block.bytes.len()) };
        Some(block)
    }

    /// For the header's own lists, whose notes stay until the space is emptied.
    pub fn add_note(&self, list: fn(&Header) -> &Notes, topic: Topic, text: &str) -> Option<&'static Note> {
        let block = self.allocate(Area::Profiles, Note::size(text))?;
        // SAFETY: the block is the note's alone.
        unsafe { list(self.header).add(block.bytes.start, topic, text) }
    }

    /// # Safety
    /// The block is of this space, which has not been emptied since, and nothing will read or run its bytes again.
    pub unsafe fn free(&self, block: Block) {
        let Some(_held) = self.header.pages_lock.acquire() else { return };
        self.pages().release(&block.bytes);
        self.run(block.area).used.fetch_sub(block.bytes.len(), Relaxed);
        self.header.is_full.store(false, Relaxed);
    }

    /// Drops everything but the stubs. No opline may lead into the space's code.
    pub fn empty(&self) {
        let header = self.header;
        header.is_full.store(false, Relaxed);
        if self.taken() != 0 {
            header.compiling.store(0, Relaxed);
            header.inlined_code.clear();
            header.late_classes.clear();
            header.records.iter().for_each(|bucket| bucket.store(0, Relaxed));
            header.runs.iter().flat_map(|run| [&run.end, &run.used]).for_each(|word| word.store(0, Relaxed));
            self.pages().clear(&(self.code.start..self.data.end));
            header.taken_pages.store(0, Relaxed);
        }
    }
}
