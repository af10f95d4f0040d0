//! The JIT's one global.

use crate::ffi::sys;
use crate::jit::abi::Routines;
use crate::jit::arena::Arena;
use crate::jit::counts::Counts;
use crate::jit::{Config, Mode, Residence};
use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub struct Jit {
    pub config: Config,
    pub arena: Arena,
    pub routines: Routines,
    /// At start-up.
    pub calls_were_watched: bool,
    pub halt_op: usize,
    pub user_opcode_label: usize,
    pub map_base: usize,
    pub scripts_are_read_only: bool,
    /// The current request's.
    pub mode: Cell<Mode>,
    /// Copies of private closures that keep their oplines alive, since code may compare others' with them.
    pub pinned: RefCell<Vec<*mut sys::zend_op_array>>,
    /// How much of the main C stack native code may take.
    pub main_allowance: usize,
    pub counts: Option<Counts>,
}

static JIT: AtomicPtr<Jit> = AtomicPtr::new(ptr::null_mut());

pub fn publish(jit: Jit) {
    JIT.store(Box::leak(Box::new(jit)), Relaxed);
}

#[inline(always)]
pub fn started() -> Option<&'static Jit> {
    // SAFETY: it is never freed, and the JIT starts only where PHP runs on one thread.
    unsafe { JIT.load(Relaxed).as_ref() }
}

#[inline(always)]
pub fn jit() -> &'static Jit {
    started().expect("the JIT has started")
}

impl Jit {
    pub fn mode_of(&self, residence: Residence) -> Mode {
        if residence == Residence::Shared { self.config.mode } else { self.mode.get() }
    }

    pub fn unpin(&self) {
        for copy in self.pinned.take() {
            // SAFETY: each was pinned once, in this request, whose heap still exists.
            unsafe {
                if sys::tusk_frees_one_by_one() {
                    sys::destroy_op_array(copy);
                }
            }
        }
    }
}
