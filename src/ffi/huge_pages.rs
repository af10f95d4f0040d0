//! Backs a command's two heaps with huge pages.
//!
//! A command fills megabytes of fresh memory, `malloc`'s with the extensions' classes and the engine's with compiled
//! code, and the faults for their 4K pages take a tenth of a short run. Many kernels give huge pages only when asked.

use super::sys;
use super::threads::IS_THREAD_SAFE;
use std::ffi::c_void;
use std::fs;
use std::hint::black_box;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The engine gave its chunks the size and alignment of a huge page.
const PAGE: usize = sys::ZEND_MM_CHUNK_SIZE as usize;

/// The untouched bytes between what `malloc` had used and its huge pages. Freeing them would have them used first.
static PADDING: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

/// Has `malloc` go on in a huge page. Call before the extensions start. With another `malloc` than glibc's, it only
/// gains nothing.
pub fn prepare_c_heap() {
    // Each thread's pool would keep as much spare, and those cannot be trimmed.
    if IS_THREAD_SAFE {
        return;
    }
    // SAFETY: the block is ours while it is advised on, and is never read.
    unsafe {
        // glibc maps a large block apart, until it has freed a larger one. From then on it also keeps that much spare.
        libc::free(black_box(libc::malloc(3 * PAGE)));
        let block = libc::malloc(2 * PAGE);
        if !block.is_null() {
            let padding = block.align_offset(PAGE);
            libc::madvise(block.byte_add(padding), PAGE, libc::MADV_HUGEPAGE);
            PADDING.store(libc::realloc(block, padding.max(1)), Relaxed);
        }
    }
}

/// For the engine's heap. Call during start-up.
pub fn start() {
    // SAFETY: start-up is single-threaded, and `stop` is called before this library is unloaded.
    let first_chunk = unsafe { sys::tusk_advise_new_chunks() };
    if !first_chunk.is_null() && are_given_on_request() {
        // SAFETY: the chunk is mapped, and keeps its contents. Kernels before Linux 6.1 refuse, which does no harm.
        unsafe { libc::madvise(first_chunk, PAGE, libc::MADV_COLLAPSE) };
    }
}

pub fn stop() {
    // SAFETY: the heap is still there, and can free what it was given. Nothing uses the padding.
    unsafe {
        sys::tusk_stop_advising();
        libc::free(PADDING.swap(std::ptr::null_mut(), Relaxed));
    }
}

/// Under `always` the first chunk is huge already, and converting it would overrule `never`.
fn are_given_on_request() -> bool {
    fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").is_ok_and(|modes| modes.contains("[madvise]"))
}
