//! All the memory that native code lives in or addresses directly: one reservation near the engine.

mod lock;
mod mapping;
pub mod notes;
mod space;

pub use mapping::write_through_aliases;
pub use space::{Area, Space};

use super::Residence;
use super::decline::Decline;
use super::ir::SCRATCH_WORDS;
use crate::ffi::{Op, engine, layout, sys};
use mapping::{PAGE, Sharing};
use std::cell::{Cell, UnsafeCell};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};

const ROUTINES_SIZE: usize = 2 * PAGE;
pub const HEAT_COUNTERS: usize = 1 << 15;
pub const MEMO_ENTRIES: usize = 1 << 14;

/// A remembered answer about a class and a name, in some scope or other context.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct MemoEntry {
    pub class: usize,
    pub key: usize,
    pub context: usize,
    pub answer: usize,
}

/// Each process has its own. Valid when zeroed.
#[repr(C)]
pub struct ProcessData {
    pub memo: [Cell<MemoEntry>; MEMO_ENTRIES],
    /// A bit for each entry that this request has filled.
    memo_used: [Cell<u64>; MEMO_ENTRIES / u64::BITS as usize],
    /// Every entry from the interpreter tests this.
    pub enabled: AtomicBool,
    /// See `runtime::stack`.
    pub stack_floor: Cell<usize>,
    /// What a look-up finds where there is no element.
    pub undefined: UnsafeCell<sys::zval>,
    /// Where a builtin that needs no frame on the VM's stack finds its arguments, and leaves its result.
    pub builtin_frame: UnsafeCell<[sys::zval; sys::ZEND_CALL_FRAME_SLOT as usize + 4]>,
    pub builtin_result: UnsafeCell<sys::zval>,
    /// For `tusk.jit_fail_guards`: the state of a random number generator.
    pub dice: Cell<u64>,
    /// Arguments of helpers that take a list.
    pub scratch: [Cell<usize>; SCRATCH_WORDS],
}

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
    pub process: &'static ProcessData,
    pub pool: &'static PoolData,
    shared: Space,
    private: Space,
}

impl Arena {
    pub fn new(buffer_size: usize) -> io::Result<Self> {
        let process_size = size_of::<ProcessData>().next_multiple_of(PAGE);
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
                process: &*(process as *const ProcessData),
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

    pub fn remember(&self, slot: &Cell<MemoEntry>, entry: MemoEntry) {
        let index = (slot.as_ptr().addr() - self.process.memo.as_ptr().addr()) / size_of::<MemoEntry>();
        self.process.memo_used[index / u64::BITS as usize].update(|used| used | 1 << (index % u64::BITS as usize));
        slot.set(entry);
    }

    pub fn forget_memos(&self) {
        for (used, slots) in self.process.memo_used.iter().zip(self.process.memo.chunks(u64::BITS as usize)) {
            while used.get() != 0 {
                slots[used.get().trailing_zeros() as usize].take();
                used.update(|used| used & (used - 1));
            }
        }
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
