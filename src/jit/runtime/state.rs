//! The JIT's state, by how long it lasts and who shares it.

use super::allowance::{Allowance, Claim};
use super::arena::{Arena, Block, Space};
use super::counts::Counts;
use super::listener::Listener;
use super::refusals::Refusals;
use super::shadows::Shadows;
use crate::ffi::threads::{IS_THREAD_SAFE, per_thread};
use crate::ffi::{Published, engine, sys};
use crate::jit::abi::{EngineHandler, ExitRecord, Routines, ThreadData};
use crate::jit::compiler::flow::Flows;
use crate::jit::config::{Config, Mode, Residence};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;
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
    /// Holds that data, unless the arena does.
    own_data: OnceCell<Box<ThreadData>>,
    /// The address of the pointer to the request's table of per-request pointers.
    pub map_base: Cell<usize>,
    /// How much of its own C stack native code may take.
    pub stack_allowance: Cell<usize>,
    /// The CPU time that it may spend on compiling.
    pub allowance: Cell<Allowance>,
    pub clock_read_at: Cell<Option<Instant>>,
    /// That of the recording or compilation that was allowed last.
    pub claim: Cell<Claim>,
    pub refusals: Refusals,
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
    /// The latest of `HANDLE_EXCEPTION`, and of `CATCH`.
    pub searching_handlers: [Cell<EngineHandler>; 2],
    pub shadows: Shadows,
    request: Request,
}

/// What ends with a request.
pub struct Request {
    pub mode: Cell<Mode>,
    /// From its first private script on.
    pub private_space: Cell<Option<&'static Space>>,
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

pub static SERVER: Published<Server> = Published::none();

per_thread! {
    static THREAD: Thread = Thread::new();
}

/// Call on each thread, before `thread`.
pub fn attach_thread(arena: &Arena) {
    let thread: &'static Thread = &THREAD;
    // SAFETY: the data is valid when zeroed, as the arena's is. The word among the globals is ours.
    unsafe {
        let data = match arena.thread_data {
            Some(address) => &*(address as *const ThreadData),
            None => thread.own_data.get_or_init(|| Box::new_zeroed().assume_init()),
        };
        thread.data.set(Some(data));
        if IS_THREAD_SAFE {
            data.owner.set(ptr::from_ref(thread).expose_provenance());
            *engine::own_word() = ptr::from_ref(data).expose_provenance();
        }
    }
}

#[inline(always)]
pub fn started() -> Option<&'static Server> {
    SERVER.get()
}

#[inline(always)]
pub fn server() -> &'static Server {
    started().expect("the JIT has started")
}

/// Once the JIT has started.
#[inline(always)]
pub fn thread() -> &'static Thread {
    if !IS_THREAD_SAFE {
        return &THREAD;
    }
    // SAFETY: every thread has been attached. This way is native code's, and shorter than `THREAD`'s.
    unsafe { &*((*(*engine::own_word() as *const ThreadData)).owner.get() as *const Thread) }
}

#[inline(always)]
pub fn request() -> &'static Request {
    &thread().request
}

impl Thread {
    const fn new() -> Self {
        Self {
            data: Cell::new(None),
            own_data: OnceCell::new(),
            map_base: Cell::new(0),
            stack_allowance: Cell::new(0),
            allowance: Cell::new(Allowance::new()),
            clock_read_at: Cell::new(None),
            claim: Cell::new(Claim::Bet),
            refusals: Refusals::new(),
            recorded_steps: Cell::new(0),
            pending_exit: Cell::new(None),
            pending_native: Cell::new(0),
            collector_ran: Cell::new(false),
            comparison: Cell::new(0),
            searching_handlers: [const { Cell::new((0, 0)) }; 2],
            shadows: Shadows::new(),
            request: Request {
                mode: Cell::new(Mode::Tracing),
                private_space: Cell::new(None),
                flows: RefCell::new(None),
                belongings: RefCell::new(FxHashMap::with_hasher(FxBuildHasher)),
                abandoned: RefCell::new(Vec::new()),
            },
        }
    }

    /// The part that native code addresses.
    #[inline(always)]
    pub fn data(&self) -> &'static ThreadData {
        self.data.get().expect("the JIT has started")
    }
}

/// `None` for a request that has no private script.
#[inline]
pub fn space_if_any(residence: Residence) -> Option<&'static Space> {
    match residence {
        Residence::Shared => Some(&server().arena.shared),
        Residence::Private => request().private_space.get(),
    }
}

/// Of a function that has been adopted.
#[inline]
pub fn space(residence: Residence) -> &'static Space {
    space_if_any(residence).expect("a private function's request has a space")
}

/// `None` for an address in neither of this request's spaces.
#[inline]
pub fn residence_of(address: usize) -> Option<Residence> {
    let holds = |&residence: &Residence| space_if_any(residence).is_some_and(|space| space.span().contains(&address));
    [Residence::Shared, Residence::Private].into_iter().find(holds)
}

/// Shared code is compiled in the server's mode, whatever a request asks for.
pub fn mode_of(residence: Residence) -> Mode {
    if residence == Residence::Shared { server().config.mode } else { request().mode.get() }
}
