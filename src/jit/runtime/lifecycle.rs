//! What the JIT does when the server starts, when a request starts or ends, and when code is loaded or freed.

use super::arena::{Arena, Capacities};
use super::counts::Counts;
use super::environment::FixedAddresses;
use super::listener::Listener;
use super::state::{self, Server, request, started, thread};
use super::{belongings, entry, errors, handlers, helpers, records, release, stack, trigger};
use crate::ffi::{OpArray, census, engine, limits};
use crate::jit::abi::Role;
use crate::jit::compiler;
use crate::jit::config::{Config, Mode, Residence};
use crate::jit::entries;
use crate::jit::ir::CFunction;
use std::sync::atomic::Ordering::Relaxed;

/// Returns the code of the shared routines, or why there is no JIT.
pub fn start(config: Config, listener: &'static dyn Listener) -> Result<Vec<u8>, String> {
    engine::locate_globals();
    let refused = |error| format!("the system refused memory for its code ({error})");
    let capacities = Capacities::of(config.buffer_size, config.has_shared_scripts, limits::address_space());
    let (arena, data) = Arena::new(engine::globals().addr(), capacities).map_err(refused)?;
    let c_functions: Vec<_> = CFunction::all().map(helpers::address_of).collect();
    let fixed = FixedAddresses { pool: arena.pool, thread: data, c_functions: &c_functions };
    let (routines, code) = compiler::routines(&|symbol| fixed.of(symbol), arena.routines.start, arena.span());
    arena.install_routines(&code).map_err(refused)?;
    let counts = config.dumps.counts.then(Counts::new).transpose().map_err(refused)?;
    census::take();
    release::watch_collector();
    errors::watch_errors();
    stack::watch_fibers();
    let server = Server {
        config,
        arena,
        routines,
        c_functions,
        listener,
        counts,
        calls_were_watched: engine::calls_are_watched(),
        halt_op: engine::halt_op_address(),
        user_opcode_label: engine::user_opcode_label(),
        scripts_are_read_only: engine::protects_shared_scripts(),
    };
    state::publish(server, data);
    thread().map_base.set(engine::map_base_address());
    thread().stack_allowance.set(stack::main_allowance());
    Ok(code)
}

/// Takes the JIT's hooks out of the engine.
pub fn stop() {
    release::stop_watching_collector();
    errors::stop_watching_errors();
}

/// Call before a request's first PHP code runs.
pub fn begin_request() {
    if started().is_some() {
        census::compare();
        thread().data().stack_floor.set(thread().stack_allowance.get());
    }
}

/// Whether an extension has begun to watch calls since start-up, as one that a pool loads may. Shared code that was
/// compiled without it would go past it.
pub fn has_late_watcher() -> bool {
    started().is_some_and(|server| !server.calls_were_watched && engine::calls_are_watched())
}

/// Sets the mode of the current request; `None` stops native code, also where it is running.
pub fn set_mode(mode: Option<Mode>) {
    let Some(server) = started() else { return };
    request().mode.set(mode.unwrap_or(server.config.mode));
    if thread().data().enabled.swap(mode.is_some(), Relaxed) && mode.is_none() {
        engine::raise_interrupt();
    }
}

/// Whether `adopt` has seen the script whose top-level code is `main`.
pub fn is_adopted(main: OpArray) -> bool {
    started().is_some() && handlers::residence(main).is_some()
}

/// Starts counting, or compiles, a newly loaded script's functions. Its top-level code comes last.
pub fn adopt(functions: &[OpArray], residence: Residence) {
    if let Some(server) = started() {
        belongings::free_abandoned();
        server.listener.adopted(functions);
        trigger::adopt(functions, residence);
    }
}

/// Leaves a function to the interpreter from now on.
pub fn exclude(function: OpArray) {
    if let Some(record) = started().and_then(|_| records::of(function)) {
        record.is_excluded.store(true, Relaxed);
        for index in entries::all(function) {
            entry::set_role(function.op(index), Role::Idle, record.residence());
        }
    }
}

/// Drops the code of a private function whose oplines are about to be freed.
pub fn forget(function: OpArray) {
    if started().is_some() && records::forget(function, Residence::Private) {
        // They know a name by its address, and the function's names may be freed with it.
        thread().data().forget_memos();
    }
}

/// Call when the request's last PHP code has run, while its heap still exists.
pub fn end_request() {
    let Some(server) = started() else { return };
    request().flows.take();
    belongings::end_request();
    server.counts.iter().for_each(Counts::report);
    empty(server, Residence::Private);
    thread().data().forget_memos();
    server.arena.pool.first_request_is_over.store(true, Relaxed);
}

/// Empties the shared arena after opcache has restarted. Preloaded code outlives a restart, so not for that.
pub fn reset_shared() {
    started().inspect(|server| empty(server, Residence::Shared));
}

fn empty(server: &Server, residence: Residence) {
    server.listener.emptying(residence);
    server.arena.space(residence).empty();
}
