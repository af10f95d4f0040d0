//! Decides when an entry is recorded, compiled, and compiled again.

use crate::ffi::{Op, OpArray};
use crate::jit::entries;
use crate::jit::entries::EntryKind;
use crate::jit::profile::Record;
use crate::jit::runtime::compile::{self, Outcome};
use crate::jit::runtime::entry::{self, EntryHeader, Role};
use crate::jit::{Mode, Residence, Trigger, jit};
use std::sync::atomic::Ordering::Relaxed;

/// A counter with this bit has run out.
const HOT: u32 = 1 << (u32::BITS - 1);
/// How many runs of an entry are recorded, at most, before it is first compiled.
const SAMPLES: u32 = 32;

pub enum Verdict {
    /// Go on in the native code at this address.
    Run(usize),
    Record,
    Interpret,
}

fn threshold(role: Role) -> Option<u32> {
    let config = &jit().config;
    match role {
        // What `load` leaves uncompiled, another worker was compiling, or was killed before it could.
        Role::CountsCalls if config.trigger != Trigger::Counters => Some(1),
        Role::CountsCalls => Some(config.hot_func.max(1)),
        Role::CountsIterations => Some(config.hot_loop.max(1)),
        Role::Idle | Role::Native | Role::NativeLoop => None,
    }
}

/// What a stub adds to its counter each time.
pub fn weight(role: Role) -> Option<u32> {
    threshold(role).map(|threshold| HOT.div_ceil(threshold))
}

fn fire_next_time(op: Op) {
    jit().arena.heat(op.address()).store(HOT - 1, Relaxed);
}

pub fn adopt(functions: &[OpArray], residence: Residence) {
    for &function in functions {
        // Opcache may have put a new script where an old one was.
        Record::forget(jit().arena.space(residence), function);
        let entries = entries::all(function);
        for &index in &entries {
            entry::set_role(function.op(index), entries::kind(function, index).counting_role(), residence);
        }
    }
    if jit().config.trigger == Trigger::Load {
        for (&function, record) in functions.iter().filter_map(|function| Some((function, Record::of(*function)?))) {
            for index in
                entries::all(function).into_iter().filter(|&index| entries::kind(function, index) != EntryKind::Loop)
            {
                compile_or_idle(function.unbounded(), index, record);
            }
        }
    }
}

fn compile_or_idle(function: OpArray<'static>, index: u32, record: &'static Record) -> Option<usize> {
    match compile::region(function, index, record) {
        Outcome::Compiled { body } => return Some(body),
        Outcome::Later => {}
        Outcome::Never => entry::set_role(function.op(index), Role::Idle, record.residence()),
    }
    None
}

/// The function's entry, or else the outermost loop around this one, if it runs often enough to be compiled in this
/// loop's place. A loop that gets hot again after that is compiled by itself.
fn busy_entry_around(function: OpArray, index: u32) -> Option<Op> {
    let is_busy = |&op: &Op| {
        let weight = EntryHeader::of(op).and_then(|header| weight(header.role));
        weight.is_some_and(|weight| jit().arena.heat(op.address()).load(Relaxed) / weight >= SAMPLES)
    };
    let mut outer: Vec<_> =
        entries::backward_jumps(function).filter(|it| it.start < index && index < it.end).map(|it| it.start).collect();
    outer.push(entries::body_index(function));
    outer.sort_unstable();
    outer.into_iter().map(|index| function.op(index)).find(is_busy)
}

pub fn on_hot(function: OpArray<'static>, index: u32) -> Verdict {
    let (op, kind, pool) = (function.op(index), entries::kind(function, index), jit().arena.pool);
    jit().arena.heat(op.address()).store(0, Relaxed);
    let Some(record) = Record::of(function) else {
        entry::residence(function).inspect(|&residence| compile::give_up_for_room(op, residence));
        return Verdict::Interpret;
    };
    let site = &record.sites()[index as usize];
    let records = jit().mode_of(record.residence()) == Mode::Tracing && !record.is_excluded.load(Relaxed);
    if jit().config.trigger == Trigger::Profile {
        if !pool.first_request_is_over.load(Relaxed) {
            if kind == EntryKind::Function {
                record.calls.fetch_add(1, Relaxed);
                pool.profiled_calls.fetch_add(1, Relaxed);
            }
            return if records && u32::from(site.count()) < SAMPLES { Verdict::Record } else { Verdict::Interpret };
        }
        if f64::from(record.calls.load(Relaxed))
            <= jit().config.prof_threshold * pool.profiled_calls.load(Relaxed) as f64
        {
            entry::set_role(op, Role::Idle, record.residence());
            return Verdict::Interpret;
        }
    }
    if kind == EntryKind::Loop
        && site.versions() == 0
        && let Some(outer) = busy_entry_around(function, index)
    {
        site.note_version();
        fire_next_time(outer);
        return Verdict::Interpret;
    }
    if records && Some(site.count().into()) < threshold(kind.counting_role()).min(Some(SAMPLES)) {
        fire_next_time(op);
        return Verdict::Record;
    }
    let Some(body) = compile_or_idle(function, index, record) else { return Verdict::Interpret };
    pool.native_entries.fetch_add(jit().config.verify.into(), Relaxed);
    Verdict::Run(body)
}

/// Has the entry compiled again when it is next reached, unless that has happened since `handler` was installed.
pub fn retire(op: Op, handler: usize) {
    let installed = EntryHeader::of(op).filter(|_| op.raw().handler.addr() == handler);
    if let Some((header, residence)) = installed.zip(jit().arena.residence_of(handler)) {
        fire_next_time(op);
        let role = if header.role == Role::NativeLoop { Role::CountsIterations } else { Role::CountsCalls };
        entry::set_role(op, role, residence);
    }
}
