//! Takes one entry from bytecode to installed machine code.

use super::environment::Live;
use crate::ffi::{Op, OpArray, engine};
use crate::jit::arena::{Area, Space};
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::{self, Compiled, Placement};
use crate::jit::decline::Decline;
use crate::jit::entries;
use crate::jit::profile::Record;
use crate::jit::runtime::RegionState;
use crate::jit::runtime::entry::{self, EntryHeader, Role};
use crate::jit::{Mode, Residence, Tier, inspect, jit};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// The last version keeps every slow path in native code, so that nothing makes it exit for good.
const MAX_VERSIONS: u8 = 12;
/// An exit costs about as much as compiling this share of an opline, times the default `jit_hot_side_exit`.
const OPLINES_PER_PATIENCE: u32 = 4;
/// About as many as one call or iteration runs.
const OPLINES_PER_FUEL: u32 = 32;

pub enum Outcome {
    Compiled {
        body: usize,
    },
    /// Another worker is compiling, or this is no place to.
    Later,
    Never,
}

fn note_decline(decline: Decline) {
    let earlier = jit().arena.pool.declined[decline as usize].fetch_add(1, Relaxed);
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
    let (config, pool) = (&jit().config, jit().arena.pool);
    if record.is_excluded.load(Relaxed) || config.bisect_limit.is_some_and(|limit| pool.compiled.load(Relaxed) >= limit)
    {
        return Outcome::Never;
    }
    let space = jit().arena.space(record.residence());
    let Some(_held) = space.header.lock.try_acquire().filter(|_| !engine::stack_is_small()) else {
        return Outcome::Later;
    };
    if let Some(header) = EntryHeader::of(function.op(index)).filter(|header| header.is_native()) {
        return Outcome::Compiled { body: header.body };
    }

    let started = Instant::now();
    inspect::set_compiling(true);
    let attempt = |inlines| match catch_unwind(AssertUnwindSafe(|| install(function, index, record, space, inlines))) {
        Ok(result) => result,
        Err(_) if config.verify => std::process::abort(),
        Err(_) => Err(Decline::Panic),
    };
    let result =
        attempt(true).or_else(|decline| if decline == Decline::TooLarge { attempt(false) } else { Err(decline) });
    inspect::set_compiling(false);
    pool.time_ns.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
    match result {
        Ok(body) => {
            pool.compiled.fetch_add(1, Relaxed);
            Outcome::Compiled { body }
        }
        Err(decline) => {
            note_decline(decline);
            inspect::declined(function, record, index, decline);
            Outcome::Never
        }
    }
}

/// How many exits a region may take before it is compiled again: enough to have paid for that.
fn patience(versions: u8, oplines: u32) -> u32 {
    match jit().config.hot_side_exit {
        ..=1 => 1,
        exits => exits.saturating_mul(1 + oplines / OPLINES_PER_PATIENCE).saturating_mul(1 << (versions / 2)),
    }
}

/// How many calls and iterations pay for compiling a region thoroughly.
fn fuel(oplines: u32) -> i32 {
    let config = &jit().config;
    let runs = config.hot_loop.saturating_mul(config.very_hot).saturating_mul(1 + oplines / OPLINES_PER_FUEL);
    runs.try_into().unwrap_or(i32::MAX)
}

fn install(
    function: OpArray<'static>,
    index: u32,
    record: &'static Record,
    space: &Space,
    inlines: bool,
) -> Result<usize, Decline> {
    let (op, site, kind) = (function.op(index), &record.sites()[index as usize], entries::kind(function, index));
    let is_last = site.versions() + 1 >= MAX_VERSIONS;
    let speculates = jit().mode_of(record.residence()) == Mode::Tracing && site.count() != 0;
    let is_very_hot = record.is_very_hot.load(Relaxed) || jit().config.very_hot == 1;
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
    };
    // SAFETY: it is valid when zeroed.
    let state = &unsafe { space.allocate_in::<RegionState>(Area::States, 1) }.ok_or(Decline::BufferFull)?[0];
    let [hot, cold, exit_records] = [Area::Hot, Area::Cold, Area::Exits].map(|area| space.top(area));
    let Compiled { region, code } = compiler::compile(&plan, &Live, Placement { hot, cold, exit_records, state })?;
    let parts = [(Area::Exits, &code.exit_records), (Area::Cold, &code.cold), (Area::Hot, &code.hot)];
    if parts.iter().any(|(area, bytes)| !space.has_room(*area, bytes.len())) {
        return Err(Decline::BufferFull);
    }
    parts.iter().try_for_each(|(area, bytes)| space.append(*area, bytes))?;
    inspect::compiled(&plan, &region, &code);

    state.opline.store(op.address(), Relaxed);
    state.handler.store(code.handler, Relaxed);
    state.patience.store(if is_last { 0 } else { patience(site.versions(), region.oplines) }, Relaxed);
    state.fuel.store(if is_very_hot { i32::MAX } else { fuel(region.oplines) }, Relaxed);
    site.note_version();
    entry::install(op, code.handler, record.residence());
    Ok(code.body)
}
