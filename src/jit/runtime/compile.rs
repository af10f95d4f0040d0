//! Takes one entry from bytecode to installed machine code.

use super::arena::{Area, Space};
use super::environment::Live;
use super::state::{self, mode_of, request, server};
use super::{belongings, entry, handlers, pace, stack};
use crate::ffi::{Op, OpArray, engine, heap, sys};
use crate::jit::abi::{RegionState, Role};
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::{self, Compiled, Placement};
use crate::jit::config::{Mode, Residence, Tier};
use crate::jit::decline::{Decline, Failure};
use crate::jit::profile::Record;
use crate::jit::{entries, ir};
use crate::optimizer::system_has_room;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The last version keeps every slow path in native code, so that nothing makes it exit for good.
const MAX_VERSIONS: u8 = 12;
const FAILURES_TOLERATED: u32 = 8;
/// A region waits for `jit_hot_side_exit` more exits for each so many oplines, since it costs that much more to compile.
const OPLINES_PER_PATIENCE: u32 = 4;
/// About as many as one call or iteration runs.
const OPLINES_PER_FUEL: u32 = 32;

/// Analyses are kept for functions of about this many oplines together.
const KEPT_OPLINES: usize = 200_000;

const MEMORY_PER_OPLINE: usize = 8 << 10;
const MEMORY_FOR_INLINING: usize = 16 << 20;
const MEMORY_FOR_ANY_REGION: usize = 256 << 20;

pub enum Outcome {
    Compiled {
        body: usize,
    },
    /// Another worker is compiling, or this is no place to.
    Later,
    Never,
}

#[derive(Clone, Copy)]
struct Installed {
    body: usize,
    /// Of its code and its exits.
    bytes: u32,
}

/// Rust aborts where the system refuses an allocation, so a compilation starts only with room for the largest region
/// that the function could make.
fn has_memory_for(function: OpArray) -> bool {
    system_has_room(MEMORY_FOR_INLINING + (function.op_count() as usize * MEMORY_PER_OPLINE).min(MEMORY_FOR_ANY_REGION))
}

fn note_decline(decline: Decline) {
    let earlier = server().arena.pool.declined[decline as usize].fetch_add(1, Relaxed);
    if let Some(note) = decline.note().filter(|_| earlier == 0) {
        engine::log(&format!("tusk: {note}"));
    }
}

/// For an entry whose function there was no room to profile.
pub fn give_up_for_room(op: Op, residence: Residence) {
    note_decline(Decline::BufferFull);
    entry::set_role(op, Role::Idle, residence);
}

pub fn region(function: OpArray<'static>, index: u32, record: &'static Record) -> Outcome {
    let (config, pool) = (&server().config, server().arena.pool);
    if record.is_excluded.load(Relaxed) || config.bisect_limit.is_some_and(|limit| pool.compiled.load(Relaxed) >= limit)
    {
        return Outcome::Never;
    }
    let space = state::space(record.residence());
    let Some(_held) = space.header.lock.try_acquire().filter(|_| !stack::is_too_small_to_compile()) else {
        return Outcome::Later;
    };
    if let Some(header) = handlers::header(function.op(index)).filter(|header| header.is_native()) {
        return Outcome::Compiled { body: header.body };
    }

    let listener = server().listener;
    listener.set_compiling(true);
    let attempt = |inlines| match catch_unwind(AssertUnwindSafe(|| install(function, index, record, space, inlines))) {
        Ok(result) => result,
        Err(_) if config.verify => std::process::abort(),
        Err(_) => Err(Decline::Panic.into()),
    };
    let (result, spent) = pace::timed(function, record, || {
        let result = unless_fatal(space, record, || {
            has_memory_for(function).then_some(()).ok_or(Decline::MemoryShort)?;
            let result =
                attempt(true).or_else(|failure| if failure.can_shrink { attempt(false) } else { Err(failure) });
            result.map_err(|failure| failure.decline)
        });
        (result.map(|installed| installed.body), result.ok().map(|installed| installed.bytes))
    });
    heap::note_compilation();
    listener.set_compiling(false);
    pool.time_ns.fetch_add(spent.as_nanos() as u64, Relaxed);
    pool.longest_ns.fetch_max(spent.as_nanos() as u64, Relaxed);
    match result {
        Ok(body) => {
            pool.compiled.fetch_add(1, Relaxed);
            Outcome::Compiled { body }
        }
        Err(decline) => {
            note_decline(decline);
            listener.declined(function, record, index, decline);
            Outcome::Never
        }
    }
}

/// Compiles, unless a process has died of compiling this function: the next would, too. The caller holds the lock.
fn unless_fatal(
    space: &Space,
    record: &Record,
    work: impl FnOnce() -> Result<Installed, Decline>,
) -> Result<Installed, Decline> {
    let unfinished = space.header.compiling.swap(ptr::from_ref(record).addr(), Relaxed);
    // SAFETY: it is zero, or the address of a record of this space that the lock's last holder left there.
    if let Some(record) = unsafe { (unfinished as *const Record).as_ref() } {
        record.is_fatal.store(true, Relaxed);
    }
    let result = if record.is_fatal.load(Relaxed) { Err(Decline::Died) } else { work() };
    space.header.compiling.store(0, Relaxed);
    result
}

/// Compiles for the addresses at which the space's next code will lie, and again if the code turns out not to fit there.
fn compile_to_fit(plan: &Plan, space: &Space, state: &'static RegionState) -> Result<Compiled, Failure> {
    let mut kept = request().flows.borrow_mut();
    kept.take_if(|flows| flows.oplines() > KEPT_OPLINES && !flows.has(plan.function));
    let environment = Live { flows: kept.get_or_insert_default() };
    let mut sizes = [space.usual_room(); PARTS.len()];
    loop {
        let tops = |sizes: [usize; PARTS.len()]| -> Result<_, Decline> {
            let top = |part: usize| space.make_room(PARTS[part], sizes[part]);
            Ok([top(0)?, top(1)?, top(2)?])
        };
        let [hot, cold, exit_records] = tops(sizes)?;
        let compiled = compiler::compile(plan, &environment, Placement { hot, cold, exit_records, state })?;
        sizes = parts(&compiled).map(<[u8]>::len);
        if tops(sizes)? == [hot, cold, exit_records] {
            return Ok(compiled);
        }
    }
}

const PARTS: [Area; 3] = [Area::Hot, Area::Cold, Area::Exits];

fn parts(Compiled { code, .. }: &Compiled) -> [&[u8]; PARTS.len()] {
    [&code.hot, &code.cold, &code.exit_records]
}

/// Whether the region of a closure calls a handler that ends the call. That may free the closure and then run the
/// destructor of its `$this`, while the handler has yet to return to the region.
fn may_outlive_function(function: OpArray, graph: &ir::Graph) -> bool {
    function.has_flag(sys::ZEND_ACC_CLOSURE)
        && (function.has_flag(sys::ZEND_ACC_GENERATOR) || graph.insts.values().any(|inst| inst.op == ir::Op::Returned))
}

/// How many exits a region may take before it is compiled again: enough to have paid for that.
fn patience(versions: u8, oplines: u32, residence: Residence) -> u32 {
    match server().config.thresholds(residence).exits {
        ..=1 => 1,
        exits => exits.saturating_mul(1 + oplines / OPLINES_PER_PATIENCE).saturating_mul(1 << (versions / 2)),
    }
}

/// How many calls and iterations pay for compiling a region thoroughly.
fn fuel(oplines: u32) -> i32 {
    let config = &server().config;
    let runs = config.hot_loop.saturating_mul(config.very_hot).saturating_mul(1 + oplines / OPLINES_PER_FUEL);
    runs.try_into().unwrap_or(i32::MAX)
}

fn new_state(record: &Record) -> Option<&'static RegionState> {
    let flag = belongings::allocate(record, Area::Flags, size_of::<AtomicBool>())? as *const AtomicBool;
    let state = belongings::allocate(record, Area::States, size_of::<RegionState>())? as *mut RegionState;
    // SAFETY: both were just allocated, and last as long as the code. The flag is valid when zeroed.
    unsafe {
        state.write(RegionState::new(&*flag));
        Some(&*state)
    }
}

fn install(
    function: OpArray<'static>,
    index: u32,
    record: &'static Record,
    space: &Space,
    inlines: bool,
) -> Result<Installed, Failure> {
    let (op, site, kind) = (function.op(index), &record.sites()[index as usize], entries::kind(function, index));
    let is_last = site.versions() + 1 >= MAX_VERSIONS;
    let speculates = mode_of(record.residence()) == Mode::Tracing && site.count() != 0;
    let is_very_hot = record.is_very_hot.load(Relaxed) || server().config.very_hot == 1;
    let tier = if is_very_hot && inlines { Tier::Thorough } else { Tier::Quick };
    let plan = Plan {
        function,
        record,
        entry: index,
        kind,
        residence: record.residence(),
        tier,
        speculates,
        inlines,
        is_last,
        failures_tolerated: server().config.thresholds(record.residence()).exits.min(FAILURES_TOLERATED),
    };
    let state = new_state(record).ok_or(Decline::BufferFull)?;
    let compiled = compile_to_fit(&plan, space, state)?;
    for (area, bytes) in PARTS.into_iter().zip(parts(&compiled)) {
        belongings::keep(record, space.append(area, bytes)?);
    }
    let bytes = parts(&compiled).iter().map(|part| part.len() as u32).sum();
    let Compiled { region, code } = compiled;
    if may_outlive_function(function, &region.graph) {
        belongings::keep_until_request_ends(record);
    }
    server().listener.compiled(&plan, &region, &code);

    state.opline.store(op.address(), Relaxed);
    state.handler.store(code.handler, Relaxed);
    state.patience.store(if is_last { 0 } else { patience(site.versions(), region.oplines, plan.residence) }, Relaxed);
    state.fuel.store(if is_very_hot { i32::MAX } else { fuel(region.oplines) }, Relaxed);
    site.note_version();
    entry::install(op, code.handler, record.residence());
    Ok(Installed { body: code.body, bytes })
}
