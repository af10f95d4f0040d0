//! Names native code for perf and gdb. Each looks at one process, so every worker also names what the others compiled.

mod elf;
mod perf;
mod symbol;

pub use perf::Perf;

use crate::ffi::debugger;
use crate::ffi::engine;
use crate::ffi::journal::Journal;
use crate::jit::compiler::log::Log;
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::{Code, cpu::UNWINDING};
use crate::jit::config::Residence;
use crate::jit::runtime::{arena, state::server};
use std::ops::Range;
use std::process;
use std::sync::{Mutex, PoisonError};
use symbol::Symbol;

/// What this process has told the tools. A fork inherits it, but needs files of its own.
struct Symbols {
    /// `None` stands for the shared space being emptied.
    shared: Journal<Option<Symbol>>,
    position: u64,
    process: u32,
    perf: Option<Perf>,
    tools: Tools,
    routines: Symbol,
    private: Vec<Symbol>,
}

struct Tools {
    gdb: bool,
    perf: Option<perf::Writer>,
    /// The object files that gdb has, each with the address of its code.
    in_gdb: Vec<(usize, Vec<u8>)>,
}

static SYMBOLS: Mutex<Option<Symbols>> = Mutex::new(None);

fn with_symbols(work: impl FnOnce(&mut Symbols)) {
    if let Some(symbols) = SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
        symbols.catch_up();
        work(symbols);
        symbols.catch_up();
    }
}

pub fn start(perf: Option<Perf>, gdb: bool, routines: &[u8]) {
    if perf == Some(Perf::Jitdump) {
        arena::write_through_aliases();
    }
    let symbols = Journal::new().map(|shared| Symbols {
        shared,
        position: 0,
        process: 0,
        perf,
        tools: Tools { perf: None, gdb, in_gdb: Vec::new() },
        routines: Symbol::new("tusk routines".into(), server().arena.routines.start, routines),
        private: Vec::new(),
    });
    let symbols = symbols.inspect_err(|error| engine::log(&format!("tusk: cannot name native code: {error}")));
    *SYMBOLS.lock().unwrap_or_else(PoisonError::into_inner) = symbols.ok();
}

pub fn catch_up() {
    with_symbols(|_| {});
}

pub fn add_region(plan: &Plan, log: &Log, code: &Code) {
    let name = plan.function.place(plan.entry);
    let cold = Symbol::new(format!("{name} cold"), code.cold_address, &code.cold);
    for mut symbol in
        [Symbol::new(name, code.hot_address, &code.hot), cold].into_iter().filter(|it| !it.code.is_empty())
    {
        let range = symbol.range();
        for &(address, value) in code.starts.iter().filter(|start| range.contains(&start.0)) {
            let (function, opline) =
                log.origin(value).map_or((plan.function, plan.entry), |it| (it.function, it.opline));
            symbol.lines.push((address as u64, function.op(opline).line(), function.filename().to_string()));
        }
        symbol.lines.dedup_by(|later, earlier| (later.1, &later.2) == (earlier.1, &earlier.2));
        with_symbols(|symbols| match plan.record.residence() {
            Residence::Shared => symbols.shared.append(&Some(symbol)),
            Residence::Private => {
                symbols.tools.add(&symbol);
                symbols.private.push(symbol);
            }
        });
    }
}

pub fn forget(residence: Residence, span: &Range<usize>) {
    with_symbols(|symbols| match residence {
        Residence::Shared => symbols.shared.append(&None),
        Residence::Private => {
            symbols.private.retain(|symbol| !span.contains(&symbol.range().start));
            symbols.tools.forget(span);
        }
    });
}

impl Tools {
    fn add(&mut self, symbol: &Symbol) {
        if let Some(perf) = &mut self.perf {
            perf.add(symbol);
        }
        if self.gdb {
            let frames = match server().arena.routines.contains(&symbol.range().start) {
                true => UNWINDING.of_routines(symbol.range(), debugger::inside_interpreter()),
                false => UNWINDING.of_region(symbol.range()),
            };
            let object = elf::object(&symbol.name, symbol.range(), &frames);
            debugger::register_with_gdb(&object);
            self.in_gdb.push((symbol.range().start, object));
        }
    }

    /// perf's files only grow.
    fn forget(&mut self, span: &Range<usize>) {
        if self.in_gdb.extract_if(.., |it| span.contains(&it.0)).count() != 0 {
            debugger::unregister_all_with_gdb();
            self.in_gdb.iter().for_each(|(_, object)| debugger::register_with_gdb(object));
        }
    }
}

impl Symbols {
    fn catch_up(&mut self) {
        if self.process != process::id() {
            (self.process, self.position) = (process::id(), 0);
            debugger::unregister_all_with_gdb();
            self.tools.perf = self.perf.and_then(perf::Writer::open);
            self.tools.in_gdb.clear();
            [&self.routines].into_iter().chain(&self.private).for_each(|symbol| self.tools.add(symbol));
        }
        let news = self.shared.read(&mut self.position);
        let last_emptied = news.iter().rposition(Option::is_none);
        if last_emptied.is_some() {
            self.tools.forget(&server().arena.shared.span());
        }
        news[last_emptied.unwrap_or(0)..].iter().flatten().for_each(|symbol| self.tools.add(symbol));
    }
}
