//! An assembler that knows tusk's symbols, calls C, and puts what is rare off until the end.

use crate::ffi::layout::globals;
use crate::ffi::threads::IS_THREAD_SAFE;
use crate::jit::compiler::machine::{Condition, Location, MacroAssembler, Memory, Register, Target};
use crate::jit::compiler::registers::moves::{self, Move};
use crate::jit::ir::{CFunction, EnginePart, Helper, PoolPart, Request, Routine, Saved, Symbol, ThreadPart, Width};
use smallvec::SmallVec;

/// Tells where a symbol is.
pub type Addresses<'a> = &'a dyn Fn(Symbol) -> usize;

/// Of routines and of loops.
pub const ALIGNMENT: usize = 16;

/// A C function with as many arguments as it takes.
pub struct CCall(CFunction, SmallVec<[Location; 4]>);

impl CCall {
    pub fn helper(helper: Helper, args: &[Location]) -> Self {
        assert_eq!(args.len(), helper.arity(), "the arguments of {helper:?}");
        Self(CFunction::Helper(helper), SmallVec::from_slice(args))
    }
}

impl From<Request<Location>> for CCall {
    fn from(request: Request<Location>) -> Self {
        let (service, args) = request.into_parts();
        Self(CFunction::Service(service), args)
    }
}

type Deferred<'a, M> = Box<dyn FnOnce(&mut Writer<'a, M>) + 'a>;

pub struct Writer<'a, M> {
    pub a: M,
    /// Which version of the routines this code calls.
    pub saved: Saved,
    /// In a cold block, calls of C keep every allocatable register.
    pub is_cold: bool,
    addresses: Addresses<'a>,
    globals: usize,
    /// By `Routine` and `Saved`, while the routines themselves are being written.
    routine_labels: Vec<[Target; Saved::ALL.len()]>,
    deferred: Vec<(Target, Deferred<'a, M>)>,
    /// What is to follow the hot blocks; `None` while none of those is being written.
    nearby: Option<Vec<(Target, Deferred<'a, M>)>>,
}

impl<'a, M: MacroAssembler> Writer<'a, M> {
    pub fn new(addresses: Addresses<'a>, at: usize, saved: Saved) -> Self {
        let globals = addresses(Symbol::Engine(EnginePart::Globals));
        let (routine_labels, deferred) = Default::default();
        Self { a: M::new(at), saved, is_cold: false, addresses, globals, routine_labels, deferred, nearby: None }
    }

    pub fn for_routines(addresses: Addresses<'a>, at: usize) -> Self {
        let mut writer = Self::new(addresses, at, Saved::Ints);
        writer.routine_labels = Routine::ALL.iter().map(|_| Saved::ALL.map(|_| writer.a.label())).collect();
        writer
    }

    pub fn address_of(&self, symbol: Symbol) -> usize {
        (self.addresses)(symbol)
    }

    /// A field of the executor's globals, for code that has a native frame.
    pub fn global(&self, offset: i32) -> Memory {
        match M::GLOBALS {
            Some(globals) => Memory::Based(globals, offset),
            None => Memory::at(self.globals.wrapping_add_signed(offset as isize)),
        }
    }

    /// Where the address of the executor's globals is, for code that has a native frame.
    pub fn globals(&self) -> Location {
        M::GLOBALS.filter(|_| IS_THREAD_SAFE).map_or(Location::address(self.globals), Location::Int)
    }

    /// A field of the structure at `base`. May put the base in `B`.
    pub fn field(&mut self, base: Location, offset: i32) -> Memory {
        if base == self.globals() { self.global(offset) } else { self.a.field(base, offset) }
    }

    /// Takes over from the interpreter.
    pub fn open_native_frame(&mut self) {
        self.a.open_native_frame();
        match M::GLOBALS {
            Some(globals) if IS_THREAD_SAFE => {
                self.load_thread_block(globals);
                self.a.address(globals, Memory::Based(globals, self.globals as i32));
            }
            Some(globals) => self.a.set(globals, Location::address(self.globals)),
            None => {}
        }
    }

    fn load_thread_block(&mut self, to: Register) {
        self.a.load_thread_word(to, self.address_of(Symbol::Engine(EnginePart::ThreadBlock)) as i32);
    }

    /// A field of a symbol that is the thread's own, for code that has a native frame. May put its base in `scratch`.
    pub fn per_thread(&mut self, symbol: Symbol, offset: i32, scratch: Register) -> Memory {
        let place = self.address_of(symbol).wrapping_add_signed(offset as isize);
        match symbol {
            Symbol::Engine(EnginePart::Globals) => self.global(offset),
            _ if !IS_THREAD_SAFE => Memory::at(place),
            Symbol::Thread(_) => {
                let data = self.per_thread(Symbol::Engine(EnginePart::ThreadData), 0, scratch);
                self.a.load(Width::Word, scratch, data);
                Memory::Based(scratch, place as i32)
            }
            _ => self.global(place.wrapping_sub(self.globals) as i32),
        }
    }

    pub fn thread(&mut self, part: ThreadPart, scratch: Register) -> Memory {
        self.per_thread(Symbol::Thread(part), 0, scratch)
    }

    /// Likewise, for code that the interpreter has just jumped to.
    pub fn thread_from_interpreter(&mut self, part: ThreadPart, scratch: Register) -> Memory {
        let place = self.address_of(Symbol::Thread(part));
        if !IS_THREAD_SAFE {
            return Memory::at(place);
        }
        self.load_thread_block(scratch);
        self.load_word(scratch, scratch, self.address_of(Symbol::Engine(EnginePart::ThreadData)) as i32);
        Memory::Based(scratch, place as i32)
    }

    pub fn pool(&self, part: PoolPart) -> Memory {
        Memory::at(self.address_of(Symbol::Pool(part)))
    }

    /// Whether an exception is pending.
    pub fn has_thrown(&self) -> Condition {
        !Condition::is_null(self.global(globals::EXCEPTION))
    }

    pub fn routine(&self, routine: Routine) -> Target {
        let saved = if routine.has_versions() { self.saved } else { Saved::Ints };
        match self.routine_labels.get(routine as usize) {
            Some(labels) => labels[saved as usize],
            None => Target::Address(self.address_of(Symbol::Routine(routine, saved))),
        }
    }

    /// Starts a routine that no code runs on into.
    pub fn begin_routine(&mut self, routine: Routine) {
        self.a.align(ALIGNMENT);
        self.a.bind(self.routine(routine));
    }

    /// Likewise, for a part of one.
    pub fn begin_part(&mut self) -> Target {
        let label = self.a.label();
        self.a.align(ALIGNMENT);
        self.a.bind(label);
        label
    }

    pub fn call_routine(&mut self, routine: Routine) {
        self.a.call(self.routine(routine));
    }

    pub fn jump_to_routine(&mut self, routine: Routine) {
        self.a.jump(self.routine(routine));
    }

    /// Emits `code` after all else, and returns its label.
    pub fn out_of_line(&mut self, code: impl FnOnce(&mut Self) + 'a) -> Target {
        let label = self.a.label();
        self.deferred.push((label, Box::new(code)));
        label
    }

    /// Likewise for a slow path that most requests take. Hot code gets it right behind itself, where it seldom costs a
    /// page of its own, and often no line of the processor's cache.
    pub fn nearby(&mut self, code: impl FnOnce(&mut Self) + 'a) -> Target {
        let label = self.a.label();
        self.nearby.as_mut().unwrap_or(&mut self.deferred).push((label, Box::new(code)));
        label
    }

    pub fn begin_hot_code(&mut self) {
        self.nearby = Some(Vec::new());
    }

    /// No code runs on into this.
    pub fn end_hot_code(&mut self) {
        for (label, code) in self.nearby.take().unwrap_or_default() {
            self.a.bind(label);
            code(self);
        }
    }

    pub fn load_word(&mut self, to: Register, base: Register, offset: i32) {
        self.a.load(Width::Word, to, Memory::Based(base, offset));
    }

    pub fn store_word(&mut self, to: Memory, from: Register) {
        self.a.store(Width::Word, to, Location::Int(from));
    }

    /// Puts the arguments in place, and gives where to go.
    fn prepare(&mut self, CCall(function, args): CCall) -> Target {
        let spare = Location::Int(M::B);
        let passing = (0..).zip(args).map(|(index, from)| Move { to: Location::Int(M::ARGUMENTS[index]), from, spare });
        moves::resolve(passing, |to, from| self.a.transfer(to, from));
        let address = self.address_of(Symbol::CFunction(function));
        // Code that runs seldom has its indirect calls mispredicted, where a jump that all of it shares is not.
        let takes_bridge = !self.a.reaches(address) && self.routine_labels.is_empty();
        Target::Address(if takes_bridge { self.address_of(Symbol::Bridge(function)) } else { address })
    }

    /// Clobbers what the C calling convention allows. The result is in `A`.
    pub fn call_c(&mut self, call: impl Into<CCall>) {
        let target = self.prepare(call.into());
        self.a.call(target);
    }

    /// Likewise, in the place of a routine's return.
    pub fn tail_call_c(&mut self, call: impl Into<CCall>) {
        let target = self.prepare(call.into());
        self.a.tail_call(target);
    }

    /// Like `call_c`, but keeps every allocatable register.
    pub fn call_keeping(&mut self, call: impl Into<CCall>) {
        self.call_routine(Routine::Save);
        self.call_c(call);
        self.call_routine(Routine::Restore);
    }

    /// `code` clobbers what a C call does. In a cold block, the registers are kept around it.
    pub fn keeping_if_cold(&mut self, code: impl FnOnce(&mut Self)) {
        if self.is_cold {
            self.call_routine(Routine::Save);
        }
        code(self);
        if self.is_cold {
            self.call_routine(Routine::Restore);
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        while let Some((label, code)) = self.deferred.pop() {
            self.a.bind(label);
            code(&mut self);
        }
        self.a.finish()
    }
}
