//! The running process, as the compiler sees it.

use super::arena::Arena;
use super::state::{Server, server};
use super::{handlers, late_classes, records};
use crate::ffi::{Callable, Class, Op, OpArray, Str, Zval, census, engine, threads};
use crate::jit::abi::{EntryHeader, ThreadData};
use crate::jit::compiler::environment::{Environment, Options};
use crate::jit::compiler::flow::Flows;
use crate::jit::entries::body_index;
use crate::jit::ir::{EnginePart, PoolPart, Symbol};
use crate::jit::profile::Record;

pub struct Live<'a> {
    pub flows: &'a Flows,
}

fn entry_header(function: OpArray) -> Option<&'static EntryHeader> {
    handlers::header(function.op(body_index(function)))
}

/// The symbols that the shared routines need, which have their addresses before the JIT has started.
pub struct FixedAddresses<'a> {
    pub arena: &'a Arena,
    pub c_functions: &'a [usize],
}

impl FixedAddresses<'_> {
    #[inline]
    pub fn of(&self, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Engine(EnginePart::Globals) => engine::place_of(engine::globals().addr()),
            Symbol::Engine(EnginePart::ThreadBlock) => threads::block_offset().expect("the JIT has started"),
            Symbol::Engine(EnginePart::ThreadData) => engine::place_of(engine::own_word().addr()),
            Symbol::Engine(EnginePart::RequestTable) => engine::place_of(engine::map_base_address()),
            Symbol::Engine(EnginePart::Halt) => engine::halt_op_address(),
            Symbol::Engine(EnginePart::EmptyArray) => engine::empty_array_address(),
            Symbol::Engine(EnginePart::EmptyString) => engine::empty_string().as_ptr().addr(),
            Symbol::Engine(EnginePart::IteratorStep) => engine::iterator_step_address(),
            Symbol::Engine(EnginePart::SingleByteStrings) => engine::single_byte_strings_address(),
            Symbol::Thread(part) => self.arena.thread_data.unwrap_or(0) + ThreadData::offset_of(part),
            Symbol::Pool(PoolPart::Heat) => self.arena.pool.heat.as_ptr().addr(),
            Symbol::Pool(PoolPart::NativeEntries) => self.arena.pool.native_entries.as_ptr().addr(),
            Symbol::Pool(PoolPart::Undefined) => self.arena.pool.undefined().addr(),
            Symbol::CFunction(function) => self.c_functions[function.index()],
            _ => unreachable!("{symbol} has no fixed address"),
        }
    }
}

impl Environment for Live<'_> {
    fn options(&self) -> Options {
        let config = &server().config;
        Options {
            verifies: config.verify,
            fail_guards: config.fail_guards,
            counts: config.dumps.counts,
            traces: config.dumps.trace,
            wants_lines: server().listener.wants_lines(),
        }
    }

    fn flows(&self) -> &Flows {
        self.flows
    }

    fn record(&self, function: OpArray) -> Option<&'static Record> {
        records::of(function)
    }

    fn is_adopted(&self, function: OpArray) -> bool {
        handlers::residence(function).is_some()
    }

    fn has_native_code(&self, function: OpArray) -> bool {
        entry_header(function).is_some_and(EntryHeader::is_native)
    }

    fn calls_are_watched(&self) -> bool {
        engine::calls_are_watched()
    }

    fn is_hooked(&self, function: OpArray, index: u32) -> bool {
        handlers::is_hooked(function, index)
    }

    fn class_named(&self, name: Str) -> Option<Class> {
        engine::find_class(name)
    }

    fn class_of_operand(&self, name: Zval) -> Option<Class> {
        engine::class_named_by(name)
    }

    fn function_named(&self, name: Str) -> Option<Callable> {
        engine::find_function_in_any_case(name)
    }

    fn function_called_by(&self, op: Op) -> Option<Callable> {
        engine::function_named_by(op)
    }

    fn frameless_function(&self, op: Op) -> Option<Callable> {
        engine::frameless_function(op)
    }

    fn is_shared_class(&self, class: Class) -> bool {
        class.is_shared()
    }

    fn is_shared_function(&self, function: Callable) -> bool {
        function.is_shared()
    }

    fn is_declared_late(&self, class: Class) -> bool {
        late_classes::has(class.name())
    }

    fn may_be_disabled(&self, address: usize) -> bool {
        census::change_flag(address).is_some()
    }

    fn slow_path_counter(&self, function: OpArray, index: u32) -> Option<Symbol> {
        Some(Symbol::SlowPathCounter(server().counts.as_ref()?.slow_path(function, index)?.as_ptr().addr()))
    }

    fn address_of(&self, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Engine(_) | Symbol::Thread(_) | Symbol::Pool(_) | Symbol::CFunction(_) => {
                let Server { arena, c_functions, .. } = server();
                FixedAddresses { arena, c_functions }.of(symbol)
            }
            Symbol::Routine(routine, saved) => server().routines.start(routine, saved),
            Symbol::Bridge(function) => server().routines.bridge(function),
            Symbol::Class(class) => class.address(),
            Symbol::Function(function) => function.address(),
            Symbol::Opline(function, index) => function.op(index).address(),
            Symbol::Literal(value) => value.bits() as usize,
            Symbol::MemoKey(name, helper) => name.as_ptr().addr() | helper.memo_tag(),
            Symbol::FileName(function) => function.filename().as_ptr().addr(),
            Symbol::Handler(function, index) => handlers::engine_handler(function.op(index)).1,
            Symbol::HandlerLabel(function, index) => handlers::engine_handler(function.op(index)).0,
            Symbol::Builtin(function) => function.handler().expect("a builtin has a handler"),
            // Should another worker have retired that code meanwhile, this is its stub's, which interprets the call.
            Symbol::NativeCode(function) => entry_header(function).expect("the function is adopted").start,
            Symbol::ChangeFlag(address) => census::change_flag(address).expect("it may be disabled").as_ptr().addr(),
            Symbol::OplineCounter => server().counts.as_ref().expect("oplines are counted").oplines().as_ptr().addr(),
            Symbol::SlowPathCounter(address) => address,
        }
    }
}
