//! The JIT's state, by how long it lasts and who shares it.

use super::allowance::Allowance;
use super::arena::{Arena, Block};
use super::counts::Counts;
use super::listener::Listener;
use crate::ffi::sys;
use crate::jit::abi::{ExitRecord, Routines, ThreadData};
use crate::jit::compiler::flow::Flows;
use crate::jit::config::{Config, Mode, Residence};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::time::Instant;

/// What is decided at start-up, and is the same in every worker and thread. Its fields never change.
pub struct Server {
    pub config: Config,
    pub arena: Arena,
    pub routines: Routines,
    /// The addresses of the functions that native code calls, by `CFunction::index`.
    pub c_functions: Vec<usize>,
    pub listener: &'static dyn Listener,
    pub counts: Option<Counts>,
    pub calls_were_watched: bool,
    pub halt_op: usize,
    pub user_opcode_label: usize,
    pub scripts_are_read_only: bool,
}

/// What belongs to a thread that runs PHP, through all its requests.
pub struct Thread {
    data: Cell<Option<&'static ThreadData>>,
    /// The address of the pointer to the request's table of per-request pointers.
    pub map_base: Cell<usize>,
    /// How much of its own C stack native code may take.
    pub stack_allowance: Cell<usize>,
    /// The CPU time that it may spend on compiling.
    pub allowance: Cell<Allowance>,
    pub clock_read_at: Cell<Option<Instant>>,
    /// Those that the allowance has yet to pay for.
    pub recorded_steps: Cell<u32>,
    /// The exit to take before anything looks at the frames, while a release runs without them.
    pub pending_exit: Cell<Option<&'static ExitRecord>>,
    /// The address of the native frame that has that exit's registers.
    pub pending_native: Cell<usize>,
    /// Whether the pending exit was taken for the collector, which no recompilation would avoid.
    pub collector_ran: Cell<bool>,
    /// The address of the `Callback` that the innermost sort compares by.
    pub comparison: Cell<usize>,
    request: Request,
}

/// What ends with a request.
pub struct Request {
    pub mode: Cell<Mode>,
    /// Those of the functions that it has compiled lately.
    pub flows: RefCell<Option<Flows>>,
    /// What private functions own, by the address of their oplines.
    pub belongings: RefCell<FxHashMap<usize, Belongings>>,
    /// Those of functions that have been freed. Their code may still have a few instructions to run.
    pub abandoned: RefCell<Vec<Belongings>>,
}

#[derive(Default)]
pub struct Belongings {
    /// Its profile and its code.
    pub blocks: Vec<Block>,
    /// Copies of the closures that its profile names, which keep their oplines alive.
    pub pins: Vec<sys::zend_op_array>,
    /// Its code may be running long after the function is freed, so all this stays until the request ends.
    pub outlives_function: bool,
}

static SERVER: AtomicPtr<Server> = AtomicPtr::new(ptr::null_mut());

/// Threads could share a server as it is.
const _: fn(&Server) -> &dyn Sync = |server| server;

struct OnlyThread(Thread);

// SAFETY: the JIT starts only where PHP runs on one thread.
unsafe impl Sync for OnlyThread {}

static THREAD: OnlyThread = OnlyThread(Thread {
    data: Cell::new(None),
    map_base: Cell::new(0),
    stack_allowance: Cell::new(0),
    allowance: Cell::new(Allowance::new()),
    clock_read_at: Cell::new(None),
    recorded_steps: Cell::new(0),
    pending_exit: Cell::new(None),
    pending_native: Cell::new(0),
    collector_ran: Cell::new(false),
    comparison: Cell::new(0),
    request: Request {
        mode: Cell::new(Mode::Tracing),
        flows: RefCell::new(None),
        belongings: RefCell::new(FxHashMap::with_hasher(FxBuildHasher)),
        abandoned: RefCell::new(Vec::new()),
    },
});

/// `data` is the calling thread's.
pub fn publish(server: Server, data: &'static ThreadData) {
    thread().data.set(Some(data));
    request().mode.set(server.config.mode);
    SERVER.store(Box::leak(Box::new(server)), Relaxed);
}

#[inline(always)]
pub fn started() -> Option<&'static Server> {
    // SAFETY: it is never freed.
    unsafe { SERVER.load(Relaxed).as_ref() }
}

#[inline(always)]
pub fn server() -> &'static Server {
    started().expect("the JIT has started")
}

#[inline(always)]
pub fn thread() -> &'static Thread {
    &THREAD.0
}

#[inline(always)]
pub fn request() -> &'static Request {
    &thread().request
}

impl Thread {
    /// The part that native code addresses.
    #[inline(always)]
    pub fn data(&self) -> &'static ThreadData {
        self.data.get().expect("the JIT has started")
    }
}

/// Shared code is compiled in the server's mode, whatever a request asks for.
pub fn mode_of(residence: Residence) -> Mode {
    if residence == Residence::Shared { server().config.mode } else { request().mode.get() }
}
