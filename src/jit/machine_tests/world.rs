//! Stands in for the engine and the runtime: memory for code and data, and C functions that note their calls.

use crate::ffi::layout::{self, globals};
use crate::ffi::sys;
use crate::ffi::threads::{self, IS_THREAD_SAFE};
use crate::jit::abi::{ExitRecord, MAX_ALLOWANCE, NativeFrame, RegionState, Routines, ThreadData};
use crate::jit::compiler::cpu::Assembler as Cpu;
use crate::jit::compiler::lower::{self, Job};
use crate::jit::compiler::machine::Location::{self, Constant, Float, Int};
use crate::jit::compiler::machine::{MacroAssembler, Memory, Target};
use crate::jit::compiler::{self, Code, Placement};
use crate::jit::ir::{
    CFunction, EnginePart, IntOp, MAX_ARGUMENTS, PoolPart, Routine, Saved, Service, Symbol, ThreadPart, Width,
};
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// Code has this much for each of its parts.
const PART: usize = 64 << 10;
/// The stand-ins, the routines, and the hot and cold code of two regions.
const CODE: usize = 6 * PART;
const DATA: usize = 16 << 20;
/// Too far from the code for any instruction to name.
const FAR: usize = 5 << 30;
const OPLINES: usize = 8;

/// A call of a C function, with what the registers for arguments held.
pub type Called = (CFunction, [i64; MAX_ARGUMENTS]);

/// What a run has done, beyond changing memory.
#[derive(Default)]
pub struct Trace {
    pub calls: Vec<Called>,
    /// The first source of each step of the snapshot that it left through.
    pub exit: Option<Vec<i64>>,
    /// Where the interpreter was to go on.
    pub opline: usize,
}

thread_local! {
    static TRACE: RefCell<Trace> = RefCell::default();
    static REPLY: Cell<i64> = const { Cell::new(0) };
    /// The address of the word in which a stand-in leaves its function's index, and the opline after an exit.
    static CONTEXT: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    /// The address of the running world's data, which stands in for a thread's block of globals.
    static BLOCK: Cell<usize> = const { Cell::new(0) };
}

extern "C" fn note_call(first: i64, second: i64, third: i64, fourth: i64) -> i64 {
    // SAFETY: the word belongs to the world that is running.
    let index = unsafe { *(CONTEXT.get().0 as *const usize) };
    let function = CFunction::all().nth(index).expect("the stand-in has left its index");
    TRACE.with_borrow_mut(|trace| trace.calls.push((function, [first, second, third, fourth])));
    REPLY.get()
}

extern "C" fn on_exit(native: &NativeFrame, exit: &ExitRecord) -> usize {
    TRACE.with_borrow_mut(|trace| trace.exit = Some(exit.steps(native).map(|step| step.sources[0]).collect()));
    CONTEXT.get().1
}

#[repr(C)]
struct Next(usize, usize);

extern "C" fn leave_to_interpreter(_native: usize, _frame: usize, opline: usize) -> Next {
    Next(0, opline)
}

/// Overwrites all that C may, but for its result.
fn clobber(a: &mut Cpu) {
    const JUNK: Location = Constant(0x0bad_0bad_0bad_0bad);
    Cpu::MACHINE.caller_saved.iter().chain([&Cpu::B]).for_each(|&register| a.set(register, JUNK));
    Cpu::MACHINE.floats.iter().for_each(|&register| a.transfer(Float(register), JUNK));
}

pub struct World {
    base: usize,
    top: Cell<usize>,
    thread: usize,
    /// Points to that.
    thread_word: usize,
    undefined: usize,
    pub state: &'static RegionState,
    pub globals: usize,
    /// Points to the request's table.
    pub request_table: usize,
    /// The frame that each run starts in.
    pub frame: usize,
    oplines: usize,
    function_index: usize,
    exit_records: usize,
    stand_ins: Vec<usize>,
    /// An opline's handler that goes on to the next.
    pub handler: usize,
    interpreter: usize,
    routines: Option<Routines>,
    regions: Cell<usize>,
}

impl World {
    /// The oplines that a run ends at: after an exit, and the one that `EnginePart::Halt` names.
    pub const AFTER_EXIT: usize = OPLINES - 2;
    pub const HALT: usize = OPLINES - 1;

    pub fn new() -> Self {
        let base = reserve(FAR + PART);
        protect(base + CODE..base + CODE + DATA, libc::PROT_WRITE);
        protect(base + FAR..base + FAR + PART, libc::PROT_WRITE);
        let top = Cell::new(base + CODE);
        let allocate = |size: usize| top.replace(top.get() + size.next_multiple_of(16));
        let mut world = Self {
            base,
            thread: allocate(size_of::<ThreadData>()),
            thread_word: allocate(size_of::<usize>()),
            undefined: allocate(size_of::<sys::zval>()),
            // SAFETY: the memory is new, and a flag is valid when zeroed.
            state: unsafe {
                let state = allocate(size_of::<RegionState>()) as *mut RegionState;
                state.write(RegionState::new(&*(allocate(size_of::<bool>()) as *const _)));
                &*state
            },
            globals: allocate(size_of::<sys::zend_executor_globals>()),
            request_table: allocate(size_of::<usize>()),
            frame: allocate(PART),
            oplines: allocate(OPLINES * layout::OP_SIZE as usize),
            function_index: allocate(size_of::<usize>()),
            exit_records: allocate(2 * PART),
            stand_ins: Vec::new(),
            handler: 0,
            interpreter: 0,
            routines: None,
            regions: Cell::new(0),
            top,
        };
        world.set(world.thread_word, 0, world.thread as i64);
        world.write_stand_ins();
        let (routines, code) = compiler::routines(&|symbol| world.address_of(symbol), base + PART, base..base + CODE);
        install(base + PART, &code);
        world.routines = Some(routines);
        world
    }

    fn write_stand_ins(&mut self) {
        let mut a = Cpu::new(self.base);
        for function in CFunction::all() {
            self.stand_ins.push(a.here());
            a.store(Width::Word, Memory::at(self.function_index), Constant(function.index() as i64));
            a.begin_calls(Cpu::B);
            a.call(Target::Address(note_call as *const () as usize));
            a.end_calls(Cpu::B);
            clobber(&mut a);
            a.return_from_routine();
        }
        self.stand_ins[CFunction::Service(Service::OnExit).index()] = on_exit as *const () as usize;
        for service in [Service::Step, Service::Unwind] {
            self.stand_ins[CFunction::Service(service).index()] = leave_to_interpreter as *const () as usize;
        }

        self.handler = a.here();
        a.update(IntOp::Add, Cpu::OPLINE, Constant(layout::OP_SIZE.into()));
        clobber(&mut a);
        a.return_from_routine();

        // A C function of a frame, a region's body and `Enter`, which gives the opline whose handler is jumped to.
        self.interpreter = a.here();
        a.begin_calls(Cpu::B);
        a.push(&[Cpu::FRAME, Cpu::OPLINE]);
        a.copy(Cpu::FRAME, Cpu::ARGUMENTS[0]);
        a.copy(Cpu::A, Cpu::ARGUMENTS[1]);
        a.jump_to_register(Cpu::ARGUMENTS[2]);
        (0..OPLINES).for_each(|index| self.set(self.opline(index), layout::op::HANDLER, a.here() as i64));
        a.set(Cpu::A, Int(Cpu::OPLINE));
        a.pop(&[Cpu::FRAME, Cpu::OPLINE]);
        a.end_calls(Cpu::B);
        a.return_from_routine();
        install(self.base, &a.finish());
    }

    pub fn address_of(&self, symbol: Symbol) -> usize {
        let routines = || self.routines.as_ref().expect("the routines are written");
        let (block, thread) = if IS_THREAD_SAFE { (self.base + CODE, 0) } else { (0, self.thread) };
        match symbol {
            Symbol::Engine(EnginePart::Globals) => self.globals - block,
            Symbol::Engine(EnginePart::RequestTable) => self.request_table - block,
            Symbol::Engine(EnginePart::ThreadData) => self.thread_word - block,
            Symbol::Engine(EnginePart::ThreadBlock) => BLOCK.with(Cell::as_ptr).addr().wrapping_sub(threads::pointer()),
            Symbol::Engine(EnginePart::Halt) => self.opline(Self::HALT),
            Symbol::Thread(part) => thread + ThreadData::offset_of(part),
            Symbol::Pool(PoolPart::Undefined) => self.undefined,
            // The code that counts there is written, but never run.
            Symbol::Pool(_) => self.function_index,
            Symbol::CFunction(function) => self.stand_ins[function.index()],
            Symbol::Bridge(function) => routines().bridge(function),
            Symbol::Routine(routine, saved) => routines().start(routine, saved),
            _ => unreachable!("no test needs this symbol"),
        }
    }

    /// Where a symbol that is a thread's own really is.
    pub fn thread_part(&self, part: ThreadPart) -> usize {
        self.thread + ThreadData::offset_of(part)
    }

    pub fn opline(&self, index: usize) -> usize {
        self.oplines + index * layout::OP_SIZE as usize
    }

    /// Zeroed, and near the code.
    pub fn allocate(&self, size: usize) -> usize {
        self.top.replace(self.top.get() + size.next_multiple_of(16))
    }

    /// Memory whose address takes a whole word to name.
    pub fn far(&self) -> usize {
        self.base + FAR
    }

    fn checked<T>(&self, base: usize, offset: i32) -> *mut T {
        let start = base.wrapping_add_signed(offset as isize);
        let holds = |area: Range<usize>| area.start <= start && start + size_of::<T>() <= area.end;
        assert!(holds(self.base + CODE..self.base + CODE + DATA) || holds(self.far()..self.far() + PART));
        start as *mut T
    }

    pub fn get(&self, base: usize, offset: i32) -> i64 {
        // SAFETY: the address is in this world's data.
        unsafe { self.checked::<i64>(base, offset).read_unaligned() }
    }

    pub fn set(&self, base: usize, offset: i32, word: i64) {
        // SAFETY: as above.
        unsafe { self.checked::<i64>(base, offset).write_unaligned(word) };
    }

    pub fn get32(&self, base: usize, offset: i32) -> u32 {
        self.get(base, offset) as u32
    }

    pub fn set32(&self, base: usize, offset: i32, number: u32) {
        // SAFETY: as above.
        unsafe { self.checked::<u32>(base, offset).write_unaligned(number) };
    }

    /// What every C function gives from now on.
    pub fn reply_with(&self, word: i64) {
        REPLY.set(word);
    }

    /// The code lasts until the second after it is installed.
    pub fn install(&self, job: &Job) -> Code {
        let slot = self.regions.replace(self.regions.get() + 1) % 2;
        let (hot, exit_records) = (self.base + (2 + 2 * slot) * PART, self.exit_records + slot * PART);
        let placement = Placement { hot, cold: hot + PART, exit_records, state: self.state };
        let code = lower::region::<Cpu>(job, &|symbol| self.address_of(symbol), placement).expect("it is small");
        install(placement.hot, &code.hot);
        install(placement.cold, &code.cold);
        assert!([&code.hot, &code.cold, &code.exit_records].iter().all(|part| part.len() <= PART));
        // SAFETY: the slot has that much room.
        unsafe { (exit_records as *mut u8).copy_from(code.exit_records.as_ptr(), code.exit_records.len()) };
        code
    }

    /// Enters the code as the interpreter would.
    pub fn run(&self, code: &Code) -> Trace {
        BLOCK.set(self.base + CODE);
        self.set(self.thread_part(ThreadPart::StackFloor), 0, MAX_ALLOWANCE as i64);
        self.set(self.globals, globals::CURRENT_FRAME, self.frame as i64);
        CONTEXT.set((self.function_index, self.opline(Self::AFTER_EXIT)));
        let enter = self.address_of(Symbol::Routine(Routine::Enter, Saved::Ints));
        // SAFETY: `write_stand_ins` wrote this function. That the code behaves is what is being tested.
        let opline = unsafe {
            let interpreter: extern "C" fn(usize, usize, usize) -> usize = std::mem::transmute(self.interpreter);
            interpreter(self.frame, code.body, enter)
        };
        Trace { opline, ..TRACE.take() }
    }
}

/// Address space that is never given back.
pub fn reserve(size: usize) -> usize {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: it asks for new memory.
    let mapping = unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_NONE, flags, -1, 0) };
    assert_ne!(mapping, libc::MAP_FAILED);
    mapping.addr()
}

fn protect(range: Range<usize>, rights: libc::c_int) {
    // SAFETY: the range is part of what a test has reserved.
    assert_eq!(unsafe { libc::mprotect(range.start as *mut _, range.len(), libc::PROT_READ | rights) }, 0);
}

/// `address` starts a page of what the caller has reserved.
pub fn install(address: usize, code: &[u8]) {
    let pages = address..address + code.len().max(1);
    protect(pages.clone(), libc::PROT_WRITE);
    // SAFETY: the pages are writable, and none of their code is running.
    let written = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, code.len()) };
    written.copy_from_slice(code);
    protect(pages, libc::PROT_EXEC);
    dynasmrt::cache_control::synchronize_icache(written);
}
