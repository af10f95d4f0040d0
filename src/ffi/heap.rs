//! Rust's allocator. Analysing one short function takes dozens of small tables, so freed ones are kept for the next.

use super::threads::IS_THREAD_SAFE;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Blocks come in powers of two, from this size, which is also their alignment.
const SMALLEST: usize = 16;
const LARGEST: usize = 16 * 1024;
const CLASSES: usize = (LARGEST.ilog2() as usize + 1).next_power_of_two();
/// Bounds the bytes of each shelf, and so what a process holds on to: under 3 MB in all.
const MOST_KEPT: usize = 256 * 1024;
/// For a block that is allocated only to see whether it can be. Once glibc has freed a large block of up to 32 MB, each
/// of its pools keeps twice that much at its end, where a thread's pool cannot be trimmed.
pub const LEAST_TRIAL: usize = if IS_THREAD_SAFE { 33 << 20 } else { 0 };

/// Free blocks of one size, linked through their first words.
struct Shelf {
    first: Cell<*mut u8>,
    count: Cell<usize>,
}

struct Heap([Shelf; CLASSES]);

// SAFETY: `shelf` gives none in a thread-safe build, and in any other PHP, and so tusk, runs on one thread.
unsafe impl Sync for Heap {}

// Tests run on many threads.
#[cfg_attr(not(test), global_allocator)]
static HEAP: Heap = Heap::new();

impl Heap {
    const fn new() -> Self {
        Self([const { Shelf { first: Cell::new(ptr::null_mut()), count: Cell::new(0) } }; CLASSES])
    }

    /// The shelf for a request, and what is asked of the system in its place.
    #[inline]
    fn shelf(&self, layout: Layout) -> Option<(&Shelf, Layout)> {
        (!IS_THREAD_SAFE && layout.size() <= LARGEST && layout.align() <= SMALLEST).then_some(())?;
        let class = ((layout.size() - 1) | (SMALLEST - 1)).ilog2() as usize + 1;
        // SAFETY: both are small powers of two.
        Some((&self.0[class % CLASSES], unsafe { Layout::from_size_align_unchecked(1 << class, SMALLEST) }))
    }

    fn empty_shelves(&self) {
        let layouts =
            (SMALLEST.ilog2()..=LARGEST.ilog2()).flat_map(|class| Layout::from_size_align(1 << class, SMALLEST));
        for (shelf, whole) in layouts.filter_map(|layout| self.shelf(layout)) {
            while shelf.count.get() != 0 {
                // SAFETY: the shelf has a block, which came from the system with this layout.
                unsafe { System.dealloc(self.alloc(whole), whole) };
            }
        }
    }
}

// SAFETY: a block is always as large as its class, and is on a shelf only while it is free.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a shelved block holds the link that `dealloc` wrote; no layout has a size of zero.
        unsafe {
            let Some((shelf, whole)) = self.shelf(layout) else { return System.alloc(layout) };
            let block = shelf.first.get();
            if block.is_null() {
                return System.alloc(whole);
            }
            shelf.first.set(*block.cast());
            shelf.count.set(shelf.count.get() - 1);
            block
        }
    }

    /// The system's large blocks are zeroed already, and take no memory until they are written.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, and a block from `alloc` has the size that was asked for.
        unsafe {
            if self.shelf(layout).is_none() {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` with this layout, so it has room for a link.
        unsafe {
            match self.shelf(layout) {
                Some((shelf, whole)) if shelf.count.get() * whole.size() < MOST_KEPT => {
                    *block.cast() = shelf.first.replace(block);
                    shelf.count.set(shelf.count.get() + 1);
                }
                Some((_, whole)) => System.dealloc(block, whole),
                None => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the new layout is valid, and that the block has the old one.
        unsafe {
            let new_layout = Layout::from_size_align_unchecked(new_size, layout.align());
            match (self.shelf(layout), self.shelf(new_layout)) {
                (None, None) => System.realloc(block, layout, new_size),
                (Some((_, old)), Some((_, new))) if old == new => block,
                _ => {
                    let moved = self.alloc(new_layout);
                    if !moved.is_null() {
                        ptr::copy_nonoverlapping(block, moved, layout.size().min(new_size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

/// When the first compilation ended whose memory has not been given back.
static UNTRIMMED_SINCE: Mutex<Option<Instant>> = Mutex::new(None);

/// Threads each have a pool of `malloc`, and their requests may never end, so they give pages back from here.
pub fn note_compilation() {
    if let Ok(mut since) = UNTRIMMED_SINCE.try_lock() {
        since.get_or_insert_with(Instant::now);
    }
    if IS_THREAD_SAFE {
        give_back_pages();
    }
}

/// `malloc` would keep the pages of the largest compilation for good. Giving them back locks each of its pools in turn,
/// and the next compilation has to fault them in again, so it is done seldom.
pub fn give_back_pages() {
    const INTERVAL: Duration = Duration::from_secs(1);
    if UNTRIMMED_SINCE.try_lock().is_ok_and(|mut since| since.take_if(|time| time.elapsed() >= INTERVAL).is_some()) {
        HEAP.empty_shelves();
        // SAFETY: it touches only free memory, and any thread may call it.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_growing_block_keeps_its_bytes_and_a_freed_one_is_reused() {
        let (heap, bytes) = (Heap::new(), |size| Layout::from_size_align(size, 1).unwrap());
        // SAFETY: each block is used within the size that it was last given.
        unsafe {
            let first = heap.alloc(bytes(1));
            let mut block = first;
            for size in 1..3 * LARGEST {
                *block.add(size - 1) = size as u8;
                block = heap.realloc(block, bytes(size), size + 1);
            }
            assert!((1..3 * LARGEST).all(|size| *block.add(size - 1) == size as u8));
            heap.dealloc(block, bytes(3 * LARGEST));
            assert_eq!(heap.alloc(bytes(SMALLEST)) == first, !IS_THREAD_SAFE);
        }
        let shelved = || heap.0.iter().map(|shelf| shelf.count.get()).sum::<usize>();
        assert_eq!(shelved() != 0, !IS_THREAD_SAFE);
        heap.empty_shelves();
        assert_eq!(shelved(), 0);
    }
}
