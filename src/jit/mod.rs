//! The JIT compiler: `profile` → `region` → `ir` and `passes` → `x64`, with `runtime` and the `arena`.

mod abi;
mod arena;
mod compiler;
mod config;
pub mod counts;
mod decline;
mod dump;
mod entries;
pub mod inspect;
mod ir;
#[cfg(test)]
mod machine_tests;
mod profile;
mod runtime;
mod types;

pub use config::{Config, Dumps, Mode, Residence, Status, Tier, Trigger};
pub use runtime::late_classes;

use crate::ffi::{OpArray, census, engine};
use arena::{Area, Arena};
use compiler::cpu;
use decline::Decline;
use profile::Record;
use runtime::entry::{self, Role};
use runtime::state::{self, Jit, jit, started};
use runtime::trigger;
use std::sync::atomic::Ordering::Relaxed;

/// Maps the code arena. Call once, before workers fork; the error says why there is no JIT.
pub fn start(config: Config) -> Result<(), String> {
    if let Some(feature) = cpu::missing_feature() {
        return Err(format!("this processor lacks {feature}"));
    }
    engine::locate_globals();
    let refused = |error| format!("the system refused memory for its code ({error})");
    let arena = Arena::new(config.buffer_size).map_err(refused)?;
    let (routines, code) =
        compiler::routines(&|symbol| runtime::fixed_address(&arena, symbol), arena.routines, arena.span());
    arena.install_routines(&code).map_err(refused)?;
    let counts = config.dumps.counts.then(counts::Counts::new).transpose().map_err(refused)?;
    census::take();
    runtime::install_hooks();
    state::publish(Jit {
        mode: config.mode.into(),
        config,
        arena,
        routines,
        calls_were_watched: engine::calls_are_watched(),
        halt_op: engine::halt_op_address(),
        user_opcode_label: engine::user_opcode_label(),
        map_base: engine::map_base_address(),
        scripts_are_read_only: engine::protects_shared_scripts(),
        pinned: Default::default(),
        main_allowance: runtime::stack::main_allowance(),
        counts,
    });
    inspect::started(&code);
    Ok(())
}

/// Takes the JIT's hooks out of the engine.
pub fn stop() {
    runtime::remove_hooks();
}

/// Call before a request's first PHP code runs.
pub fn begin_request() {
    if let Some(jit) = started() {
        census::compare();
        jit.arena.process.stack_floor.set(jit.main_allowance);
    }
}

/// Whether an extension has begun to watch calls since start-up, as one that a pool loads may. Shared code that was
/// compiled without it would go past it.
pub fn has_late_watcher() -> bool {
    started().is_some_and(|jit| !jit.calls_were_watched && engine::calls_are_watched())
}

/// Sets the mode of the current request; `None` stops native code, also where it is running.
pub fn set_mode(mode: Option<Mode>) {
    let Some(jit) = started() else { return };
    jit.mode.set(mode.unwrap_or(jit.config.mode));
    if jit.arena.process.enabled.swap(mode.is_some(), Relaxed) && mode.is_none() {
        engine::raise_interrupt();
    }
}

/// Whether `adopt` has seen the script whose top-level code is `main`.
pub fn is_adopted(main: OpArray) -> bool {
    started().is_some() && entry::residence(main).is_some()
}

/// Starts counting, or compiles, a newly loaded script's functions. Its top-level code comes last.
pub fn adopt(functions: &[OpArray], residence: Residence) {
    if started().is_some() {
        inspect::adopted(functions);
        trigger::adopt(functions, residence);
    }
}

/// Leaves a function to the interpreter from now on.
pub fn exclude(function: OpArray) {
    if let Some(record) = started().and_then(|_| Record::of(function)) {
        record.is_excluded.store(true, Relaxed);
        entries::all(function)
            .into_iter()
            .for_each(|index| entry::set_role(function.op(index), Role::Idle, record.residence()));
    }
}

/// Drops the code of a private function whose oplines are about to be freed.
pub fn forget(function: OpArray) {
    if let Some(jit) = started()
        && Record::forget(jit.arena.space(Residence::Private), function)
    {
        // They know a name by its address, and the function's names may be freed with it.
        jit.arena.process.forget_memos();
    }
}

/// Call when the request's last PHP code has run, while its heap still exists.
pub fn end_request() {
    let Some(jit) = started() else { return };
    jit.unpin();
    jit.counts.iter().for_each(counts::Counts::report);
    inspect::emptying(Residence::Private);
    jit.arena.space(Residence::Private).empty();
    jit.arena.process.forget_memos();
    jit.arena.pool.first_request_is_over.store(true, Relaxed);
}

/// Empties the shared arena after opcache has restarted. Preloaded code outlives a restart, so not for that.
pub fn reset_shared() {
    if let Some(jit) = started() {
        inspect::emptying(Residence::Shared);
        jit.arena.space(Residence::Shared).empty();
    }
}

pub fn status() -> Status {
    let Some(jit) = started() else { return Status::default() };
    let (pool, spaces) = (jit.arena.pool, [Residence::Shared, Residence::Private].map(|it| jit.arena.space(it)));
    let declined = Decline::ALL.map(|decline| (decline, pool.declined[decline as usize].load(Relaxed)));
    let declined = declined.into_iter().filter(|&(_, count)| count != 0);
    Status {
        compiled: pool.compiled.load(Relaxed),
        failed: declined.clone().map(|(_, count)| count).sum(),
        side_exits: pool.side_exits.load(Relaxed),
        native_entries: pool.native_entries.load(Relaxed),
        code_bytes: spaces.iter().map(|space| (space.used(Area::Hot) + space.used(Area::Cold)) as u64).sum(),
        buffer_size: jit.config.buffer_size as u64,
        time_ns: pool.time_ns.load(Relaxed),
        failures: declined.clone().map(|(decline, count)| (decline.name(), count)).collect(),
        notes: declined.filter_map(|(decline, _)| decline.note()).map(str::to_owned).collect(),
    }
}
