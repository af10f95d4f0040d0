//! All the memory that native code lives in or addresses directly: one reservation near the engine.

mod capacities;
mod lock;
mod mapping;
mod pages;
mod private;
mod space;
mod stubs;
#[cfg(test)]
mod tests;

pub use capacities::Capacities;
pub use mapping::write_through_aliases;
pub use space::{Area, Block, Space};

use crate::ffi::threads::IS_THREAD_SAFE;
use crate::ffi::{Op, layout, sys};
use crate::jit::abi::{HEAT_COUNTERS, ThreadData};
use crate::jit::decline::Decline;
use mapping::{Sharing, page_size};
use private::PrivateSpaces;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::{io, iter};

const ROUTINES_SIZE: usize = 8 << 10;

/// All workers share it. Valid when zeroed.
#[repr(C)]
pub struct PoolData {
    pub compiled: AtomicU64,
    pub declined: [AtomicU64; Decline::ALL.len()],
    pub side_exits: AtomicU64,
    pub native_entries: AtomicU64,
    pub time_ns: AtomicU64,
    pub longest_ns: AtomicU64,
    /// For the `profile` trigger.
    pub profiled_calls: AtomicU64,
    pub first_request_is_over: AtomicBool,
    /// A value that nothing writes.
    undefined: [u64; size_of::<sys::zval>() / size_of::<u64>()],
    /// Indexed by an opline's address; an entry is hot when its counter's top bit is set.
    pub heat: [AtomicU32; HEAT_COUNTERS],
}

impl PoolData {
    /// What a look-up finds where there is no element.
    pub fn undefined(&self) -> *mut sys::zval {
        self.undefined.as_ptr().cast_mut().cast()
    }
}

pub struct Arena {
    pub routines: Range<usize>,
    pub pool: &'static PoolData,
    pub capacities: Capacities,
    /// The address of the only thread's data. In a thread-safe build, each has its own elsewhere.
    pub thread_data: Option<usize>,
    pub shared: Space,
    pub private: PrivateSpaces,
}

/// Of the routines, the thread's data and the pool's.
fn fixed_sizes() -> [usize; 3] {
    let thread_size = if IS_THREAD_SAFE { 0 } else { size_of::<ThreadData>() };
    [ROUTINES_SIZE, thread_size, size_of::<PoolData>()].map(|size| size.next_multiple_of(page_size()))
}

/// Returns the address, and the capacities that there was room for.
fn reserve(anchor: usize, capacities: Capacities) -> io::Result<(usize, Capacities)> {
    let spaces = Space::size(capacities.shared, Sharing::Shared) + PrivateSpaces::size(capacities);
    match mapping::reserve_near(anchor, fixed_sizes().iter().sum::<usize>() + spaces) {
        Ok(address) => Ok((address, capacities)),
        Err(error) => reserve(anchor, capacities.halved().ok_or(error)?),
    }
}

impl Arena {
    /// It lies within reach of `anchor`.
    pub fn new(anchor: usize, wanted: Capacities) -> io::Result<Self> {
        let (routines, capacities) = reserve(anchor, wanted)?;
        let [routines_size, thread_size, pool_size] = fixed_sizes();
        let thread = routines + routines_size;
        let pool = thread + thread_size;
        let shared = pool + pool_size;
        let private = shared + Space::size(capacities.shared, Sharing::Shared);
        // SAFETY: the ranges divide the reservation, and the pool's data is valid when zeroed.
        unsafe {
            mapping::commit(routines..pool, Sharing::Private)?;
            mapping::commit(pool..shared, Sharing::Shared)?;
            // The first few files touch nearly every page of the counters.
            mapping::populate(pool..shared);
            Ok(Self {
                routines: routines..thread,
                pool: &*(pool as *const PoolData),
                capacities,
                shared: Space::new(shared, capacities.shared, Sharing::Shared)?,
                private: PrivateSpaces::new(private, capacities)?,
                thread_data: (!IS_THREAD_SAFE).then_some(thread),
            })
        }
    }

    pub fn install_routines(&self, code: &[u8]) -> io::Result<()> {
        assert!(code.len() <= self.routines.len());
        // SAFETY: the range is set aside for them, and this runs once.
        unsafe { mapping::write_code(self.routines.start, code, Sharing::Private) }
    }

    pub fn spaces(&self) -> impl Iterator<Item = &Space> + Clone {
        iter::once(&self.shared).chain(self.private.iter())
    }

    /// Covers every handler of ours.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.shared.span().start..self.private.span.end
    }

    pub fn heat(&self, opline: usize) -> &AtomicU32 {
        &self.pool.heat[opline / size_of::<sys::zend_op>() % HEAT_COUNTERS]
    }
}

/// Makes `handler` an opline's handler, while other workers may be running the opline. Returns whether it could.
///
/// # Safety
/// `handler` does what the opline's own does. `read_only` says whether its page is write-protected.
pub unsafe fn set_handler(op: Op, handler: usize, read_only: bool) -> bool {
    let field = op.address() + layout::op::HANDLER as usize;
    let page = field..field + size_of::<usize>();
    // SAFETY: the caller's promise; the field is an aligned word, and the page gets its rights back.
    unsafe {
        if read_only && mapping::protect(page.clone(), mapping::WRITABLE).is_err() {
            return false;
        }
        AtomicUsize::from_ptr(field as *mut usize).store(handler, Ordering::Release);
        if read_only {
            // A page that stays writable only loses a debugging aid.
            let _ = mapping::protect(page, libc::PROT_READ);
        }
    }
    true
}
