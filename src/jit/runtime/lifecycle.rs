//! What the JIT does when the server starts, when a request starts or ends, and when code is loaded or freed.

use super::allowance::Allowance;
use super::arena::{Arena, Capacities};
use super::counts::Counts;
use super::environment::FixedAddresses;
use super::listener::Listener;
use super::state::{self, SERVER, Server, request, server, started, thread};
use super::{belongings, entry, errors, handlers, helpers, records, release, stack, trigger};
use crate::ffi::threads::{self, IS_THREAD_SAFE};
use crate::ffi::{OpArray, census, engine, heap, limits};
use crate::jit::abi::Role;
use crate::jit::compiler;
use crate::jit::config::{Config, Mode, Residence};
use crate::jit::entries;
use crate::jit::ir::CFunction;
use std::sync::atomic::Ordering::Relaxed;

/// Returns the code of the shared routines, or why there is no JIT.
pub fn start(config: Config, listener: &'static dyn Listener) -> Result<Vec<u8>, String> {
    if IS_THREAD_SAFE && threads::block_offset().is_none() {
        return Err("this thread-safe PHP does not say where native code can find a thread's globals".into());
    }
    let refused = |error| format!("the system refused memory for its code ({error})");
    let capacities = Capacities::of(config.buffer_size, config.has_shared_scripts, limits::address_space());
    let arena = Arena::new(engine::empty_array_address(), capacities).map_err(refused)?;
    let c_functions: Vec<_> = CFunction::all().map(helpers::address_of).collect();
    let fixed = FixedAddresses { arena: &arena, c_functions: &c_functions };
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
    SERVER.set(Some(server));
    begin_thread();
    threads::on_start(begin_thread);
    Ok(code)
}

fn begin_thread() {
    state::attach_thread(&server().arena);
    request().mode.set(server().config.mode);
    if server().config.has_shared_scripts {
        thread().allowance.update(Allowance::lasting);
    }
    thread().map_base.set(engine::map_base_address());
    thread().stack_allowance.set(stack::main_allowance());
}

/// Takes the JIT's hooks out of the engine.
pub fn stop() {
    release::stop_watching_collector();
    errors::stop_watching_errors();
    SERVER.set(None);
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
    if thread().data().enabled.replace(mode.is_some()) && mode.is_none() {
        engine::raise_interrupt();
    }
}

/// Whether `adopt` has seen the script whose top-level code is `main`.
pub fn is_adopted(main: OpArray) -> bool {
    started().is_some() && handlers::residence(main).is_some()
}

/// Starts counting, or compiles, a newly loaded script's functions. Its top-level code comes last.
pub fn adopt(functions: &[OpArray], residence: Residence) {
    let Some(server) = started() else { return };
    belongings::free_abandoned();
    server.listener.adopted(functions);
    if residence == Residence::Private {
        request().private_space.update(|space| space.or_else(|| server.arena.private.lend()));
    }
    if state::space_if_any(residence).is_some() {
        trigger::adopt(functions, residence);
    }
}

/// Leaves a function to the interpreter from now on.
pub fn exclude(function: OpArray) {
    if let Some(record) = started().and_then(|_| records::of(function)) {
        record.is_excluded.store(true, Relaxed);
        for (index, _) in entries::all(function) {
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
    if let Some(space) = request().private_space.take() {
        server.listener.emptying(Residence::Private, space.span());
        server.arena.private.take_back(space);
    }
    thread().data().forget_memos();
    thread().shadows.end_request();
    heap::give_back_pages();
    server.arena.pool.first_request_is_over.store(true, Relaxed);
}

/// Empties the shared arena after opcache has restarted. Preloaded code outlives a restart, so not for that.
pub fn reset_shared() {
    if let Some(server) = started() {
        server.listener.emptying(Residence::Shared, server.arena.shared.span());
        server.arena.shared.empty();
    }
}
