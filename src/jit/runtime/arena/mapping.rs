//! Address space near the engine, and writing to pages that are otherwise not writable.

use crate::ffi::threads::IS_THREAD_SAFE;
use dynasmrt::cache_control;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{io, ptr, slice};

const REACH: usize = i32::MAX as usize;
/// Room for the engine's own image within reach of the far end of a reservation.
const IMAGE_ALLOWANCE: usize = 64 << 20;
const SEARCH_STEP: usize = 32 << 20;

/// An arm64 kernel may have pages of 4, 16 or 64 KB.
#[inline]
pub fn page_size() -> usize {
    if cfg!(target_arch = "x86_64") {
        return 4096;
    }
    // SAFETY: it only asks.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Forked processes see each other's writes.
    Shared,
    Private,
}

fn check(status: libc::c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Reserves `size` bytes from which 32-bit displacements reach `anchor`.
pub fn reserve_near(anchor: usize, size: usize) -> io::Result<usize> {
    let anchor = anchor / SEARCH_STEP * SEARCH_STEP;
    let gaps = (IMAGE_ALLOWANCE..REACH.saturating_sub(size + 2 * IMAGE_ALLOWANCE)).step_by(SEARCH_STEP);
    // Below first: the C heap grows upwards from the end of the image.
    let below = gaps.clone().filter_map(|gap| anchor.checked_sub(gap + size));
    for address in below.chain(gaps.rev().map(|gap| anchor + gap)) {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without MAP_FIXED the address is a hint, and nothing that is mapped gets replaced.
        unsafe {
            let mapped = libc::mmap(address as *mut _, size, libc::PROT_NONE, flags, -1, 0);
            if mapped.addr() == address {
                return Ok(address);
            }
            if mapped == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::munmap(mapped, size);
        }
    }
    Err(io::Error::other("no address range of that size is within 2 GB of PHP's code"))
}

/// Backs part of a reservation with zeroed memory, readable and writable.
///
/// # Safety
/// `range` is part of a reservation, and nothing in it is in use.
pub unsafe fn commit(range: Range<usize>, sharing: Sharing) -> io::Result<()> {
    let sharing = match sharing {
        Sharing::Shared => libc::MAP_SHARED,
        Sharing::Private => libc::MAP_PRIVATE,
    };
    let flags = sharing | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
    // SAFETY: the caller's promise.
    let mapped = unsafe { libc::mmap(range.start as *mut _, range.len(), WRITABLE, flags, -1, 0) };
    check((mapped == libc::MAP_FAILED).into())
}

/// One call for a range of committed pages costs less than a fault for each. Kernels before Linux 5.14 refuse.
pub fn populate(range: Range<usize>) {
    // SAFETY: no contents change.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_POPULATE_WRITE) };
}

/// # Safety
/// Nothing needs other rights to the pages that `range` touches.
pub unsafe fn protect(range: Range<usize>, rights: libc::c_int) -> io::Result<()> {
    let start = range.start / page_size() * page_size();
    // SAFETY: the caller's promise.
    check(unsafe { libc::mprotect(start as *mut _, range.end.next_multiple_of(page_size()) - start, rights) })
}

pub const EXECUTABLE: libc::c_int = libc::PROT_READ | libc::PROT_EXEC;
pub const WRITABLE: libc::c_int = libc::PROT_READ | libc::PROT_WRITE;

/// Rights belong to a process, so other workers go on running the same pages meanwhile. Other threads could not, so
/// where they may be running a page, its rights stay as they are.
///
/// # Safety
/// The bytes at `address` are in a code area and unused. No other thread runs the code of a private one.
pub unsafe fn write_code(address: usize, code: &[u8], sharing: Sharing) -> io::Result<()> {
    let range = address..address + code.len();
    // SAFETY: the caller's promise, and this thread runs no native code until the rights are back.
    unsafe {
        if IS_THREAD_SAFE && sharing == Sharing::Shared {
            write_through_alias(address, code)?;
        } else if !USES_ALIASES.load(Relaxed) || write_through_alias(address, code).is_err() {
            protect(range.clone(), WRITABLE)?;
            ptr::copy_nonoverlapping(code.as_ptr(), address as *mut u8, code.len());
            protect(range, EXECUTABLE)?;
        }
        make_fetchable(slice::from_raw_parts(address as *const u8, code.len()));
    }
    Ok(())
}

/// On arm64, instructions are not fetched through the data cache, and the kernel sees to that only when a page first
/// becomes executable. This cleans the data cache and invalidates the instruction caches, by the address at which the
/// code will run, and waits until every core has done so. Only then is the code's address published, with a release.
///
/// The architecture also asks for a barrier on each core that runs the code, against instructions that it has fetched
/// ahead. This core has it here. For the others we rely on how they get there: only by a jump to an address that they
/// have just loaded, which cannot be predicted before it has once been taken. Shared code is not rewritten until opcache
/// has restarted, and each worker has returned from the kernel since, which is such a barrier. For the same reason no
/// core has read a stub's `Original` ahead of its first jump to that stub.
fn make_fetchable(code: &[u8]) {
    cache_control::synchronize_icache(code);
    cache_control::prepare_for_execution(code);
}

static USES_ALIASES: AtomicBool = AtomicBool::new(false);

/// perf takes shared pages that become executable again for a new file, which hides the names in a jitdump.
pub fn write_through_aliases() {
    USES_ALIASES.store(true, Relaxed);
}

/// Writes through a second mapping, which lasts only as long as that takes. Fails for private memory.
///
/// # Safety
/// As for `write_code`.
unsafe fn write_through_alias(address: usize, code: &[u8]) -> io::Result<()> {
    let (offset, size) = (address % page_size(), (address % page_size() + code.len()).next_multiple_of(page_size()));
    // SAFETY: the caller's promise. With an old size of zero the pages stay where they are too.
    unsafe {
        let alias = libc::mremap((address - offset) as *mut _, 0, size, libc::MREMAP_MAYMOVE);
        check((alias == libc::MAP_FAILED).into())?;
        let written = protect(alias.addr()..alias.addr() + size, WRITABLE)
            .map(|()| ptr::copy_nonoverlapping(code.as_ptr(), alias.cast::<u8>().add(offset), code.len()));
        libc::munmap(alias, size);
        written
    }
}
