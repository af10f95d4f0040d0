//! Backs a command's heap with huge pages.
//!
//! A command fills megabytes of fresh heap with compiled code, and the faults for its 4K pages take a tenth of a short
//! run. The engine's chunks have the size and alignment of a huge page, but many kernels give one only when asked.

use super::sys;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A script of fewer files seldom fills its first chunk.
const FILES_THAT_FILL_A_CHUNK: usize = 5;

static FILES: AtomicUsize = AtomicUsize::new(0);

/// Call during start-up.
pub fn start() {
    // SAFETY: start-up is single-threaded, and `stop` is called before this library is unloaded.
    unsafe { sys::tusk_advise_new_chunks() }
}

pub fn stop() {
    // SAFETY: the heap is still there, and can free what it was given.
    unsafe { sys::tusk_stop_advising() }
}

/// Call for each file that is loaded. The first chunk was in use before `start`, and has to be converted.
pub fn note_file() {
    // SAFETY: only computes an address.
    let chunk = unsafe { sys::tusk_first_chunk() };
    if !chunk.is_null() && FILES.fetch_add(1, Relaxed) == FILES_THAT_FILL_A_CHUNK && are_given_on_request() {
        // SAFETY: the chunk is mapped, and keeps its contents. Kernels before Linux 6.1 refuse, which does no harm.
        unsafe { libc::madvise(chunk, sys::ZEND_MM_CHUNK_SIZE as usize, libc::MADV_COLLAPSE) };
    }
}

/// Under `always` the chunk is huge already, and converting it would overrule `never`.
fn are_given_on_request() -> bool {
    fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").is_ok_and(|modes| modes.contains("[madvise]"))
}
