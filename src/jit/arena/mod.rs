//! All the memory that native code lives in or addresses directly: one reservation near the engine.

mod lock;
mod mapping;
pub mod notes;
mod space;

pub use mapping::write_through_aliases;
pub use space::{Area, Space};

use super::Residence;
use super::abi::{HEAT_COUNTERS, ThreadData};
use super::decline::Decline;
use crate::ffi::{Op, engine, layout, sys};
use mapping::{PAGE, Sharing};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};

const ROUTINES_SIZE: usize = 2 * PAGE;

/// All workers share it. Valid when zeroed.
#[repr(C)]
pub struct PoolData {
    pub compiled: AtomicU64,
    pub declined: [AtomicU64; Decline::ALL.len()],
    pub side_exits: AtomicU64,
    pub native_entries: AtomicU64,
    pub time_ns: AtomicU64,
    /// For the `profile` trigger.
    pub profiled_calls: AtomicU64,
    pub first_request_is_over: AtomicBool,
    /// Indexed by an opline's address; an entry is hot when its counter's top bit is set.
    pub heat: [AtomicU32; HEAT_COUNTERS],
}

pub struct Arena {
    pub routines: usize,
    pub process: &'static ThreadData,
    pub pool: &'static PoolData,
    shared: Space,
    private: Space,
}

impl Arena {
    pub fn new(buffer_size: usize) -> io::Result<Self> {
        let process_size = size_of::<ThreadData>().next_multiple_of(PAGE);
        let pool_size = size_of::<PoolData>().next_multiple_of(PAGE);
        let space_size = Space::size(buffer_size);
        let routines =
            mapping::reserve_near(engine::globals().addr(), ROUTINES_SIZE + process_size + pool_size + 2 * space_size)?;
        let process = routines + ROUTINES_SIZE;
        let pool = process + process_size;
        let shared = pool + pool_size;
        // SAFETY: the ranges divide the reservation, and both structures are valid when zeroed.
        unsafe {
            mapping::commit(routines..pool, Sharing::Private)?;
            mapping::commit(pool..shared, Sharing::Shared)?;
            Ok(Self {
                routines,
                process: &*(process as *const ThreadData),
                pool: &*(pool as *const PoolData),
                shared: Space::new(shared, buffer_size, Sharing::Shared)?,
                private: Space::new(shared + space_size, buffer_size, Sharing::Private)?,
            })
        }
    }

    pub fn install_routines(&self, code: &[u8]) -> io::Result<()> {
        assert!(code.len() <= ROUTINES_SIZE);
        // SAFETY: the range is set aside for them, and this runs once.
        unsafe { mapping::write_code(self.routines, code) }
    }

    pub fn space(&self, residence: Residence) -> &Space {
        match residence {
            Residence::Shared => &self.shared,
            Residence::Private => &self.private,
        }
    }

    #[inline]
    pub fn holds(&self, address: usize) -> bool {
        self.shared.holds(address) || self.private.holds(address)
    }

    /// Covers every handler of ours.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.shared.start(Area::Stubs)..self.private.start(Area::Cold)
    }

    pub fn residence_of(&self, address: usize) -> Option<Residence> {
        [Residence::Shared, Residence::Private].into_iter().find(|&residence| self.space(residence).holds(address))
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
