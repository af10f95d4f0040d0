//! What happens to a script between the compiler and its first run.

use super::pool::{Counter, Pool};
use super::settings::{self, Dump, Optimization};
use super::{autoloader, history, in_force, late_start, opcache, report, server};
use crate::ffi::threads::per_thread;
use crate::ffi::unit::{StoredScript, Unit};
use crate::ffi::{Sharing, host, limits, spare_stack};
use crate::jit::{self, Residence};
use crate::optimizer::{self, Options};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

per_thread! {
    /// The cached scripts that this request has loaded with its JIT off. Counting their calls would only slow it down.
    static WAITING: RefCell<BTreeSet<usize>> = RefCell::new(BTreeSet::new());
}

/// opcache is about to store the script, for requests with any settings.
pub fn compiled_for_cache(pool: &Pool, mut unit: Unit) {
    let optimization = server::get().settings.switches.optimization;
    if receive(&mut unit) && optimization.enabled {
        spare_stack::with_room(|| optimize(pool, &mut unit, optimization, cache_sharing()));
    }
}

/// False for a script that has been here before.
fn receive(unit: &mut Unit) -> bool {
    let is_new = unit.first_visit();
    if is_new {
        autoloader::prepare(unit);
    }
    is_new
}

fn cache_sharing() -> Sharing {
    if opcache::has_file_cache() {
        Sharing::Processes
    } else if host::sapi_name() == "fpm-fcgi" {
        Sharing::Pools
    } else {
        Sharing::Workers
    }
}

/// `may_have_run`: an error handler interrupted the compiler, and may have called or copied the new functions.
pub fn compiled_privately(pool: &Pool, mut unit: Unit, may_have_run: bool) {
    let optimization = settings::switches().optimization;
    // A script for which opcache had no room has been optimized already.
    if receive(&mut unit)
        && optimization.enabled
        && in_force::is_enabled()
        && server::get().settings.optimizes_at_load()
    {
        if may_have_run {
            pool.counter(Counter::Interrupted).fetch_add(unit.op_arrays().len() as u64, Relaxed);
        } else {
            spare_stack::with_room(|| optimize(pool, &mut unit, optimization, Sharing::Request));
        }
    }
    start_jit_for(|| jit::may_repeat(&unit.op_arrays()));
    // Also while the JIT is off, since the request may turn it on.
    if server::get().has_jit() && server::get().compiles_private_code {
        jit::adopt(&unit.op_arrays(), Residence::Private);
    }
}

fn start_jit_for(may_repeat: impl FnOnce() -> bool) {
    if late_start::is_put_off() && may_repeat() {
        late_start::catch_up();
    }
}

/// May bail out.
pub fn found_in_cache(pool: &Pool, script: StoredScript) {
    start_jit_for(|| jit::may_repeat(&script.unit().op_arrays()));
    if !server::get().has_jit() {
        return;
    }
    pool.note_loaded(script);
    let may_adopt = || if script.is_shared() { pool.may_adopt(script) } else { server::get().compiles_private_code };
    if jit::is_adopted(script.main()) || !may_adopt() {
        return;
    }
    if in_force::jit_mode().is_some() {
        adopt(script);
    } else {
        WAITING.borrow_mut().insert(script.address());
    }
}

/// Call when the request turns its JIT on.
pub fn adopt_waiting() {
    let addresses = WAITING.take();
    // SAFETY: opcache keeps a script until the end of each request that has loaded it.
    let scripts = addresses.into_iter().map(|address| unsafe { StoredScript::at(address) });
    scripts.filter(|script| !jit::is_adopted(script.main())).for_each(adopt);
}

pub fn end_request() {
    WAITING.borrow_mut().clear();
}

fn adopt(script: StoredScript) {
    if script.is_shared() {
        script.late_classes().for_each(jit::late_classes::add);
    }
    jit::adopt(&script.unit().op_arrays(), if script.is_shared() { Residence::Shared } else { Residence::Private });
}

fn optimize(pool: &Pool, unit: &mut Unit, optimization: Optimization, sharing: Sharing) {
    let (settings, for_cache) = (&server::get().settings, sharing != Sharing::Request);
    let options = Options {
        disabled: optimization.disabled_passes,
        verify: settings.verify,
        dump_before: settings.dumps(Dump::Before) || for_cache && pool.opcache.dumps_before,
        dump_after: settings.dumps(Dump::After) || for_cache && pool.opcache.dumps_after,
        dump_ssa: settings.dumps(Dump::Ssa),
        is_dumped: server::is_dumped,
        remember: history::remember,
    };
    let before = report::before_optimizing(unit);
    let start = limits::cpu_time();
    let report = unit.rewrite(sharing, |script| optimizer::optimize(script, &options));
    pool.count(&report, limits::cpu_time() - start);
    report::after_optimizing(unit, before);
}
