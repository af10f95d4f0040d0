//! Decides when an entry is recorded, compiled, and compiled again.

use super::compile::{self, Outcome};
use super::entry::{self, HOT, counting_role, threshold, weight};
use super::state::{self, mode_of, server};
use super::{handlers, pace, records};
use crate::ffi::{Op, OpArray};
use crate::jit::abi::Role;
use crate::jit::config::{Mode, Residence, Trigger};
use crate::jit::entries::{self, EntryKind};
use crate::jit::profile::Record;
use crate::optimizer::opcodes::{self, Traits};
use std::sync::atomic::Ordering::Relaxed;

/// How many runs of an entry are recorded, at most, before it is first compiled.
const SAMPLES: u32 = 32;

/// With the `return null` that the compiler adds.
const SLIGHT_OPLINES: u32 = 6;

pub enum Verdict {
    /// Go on in the native code at this address.
    Run(usize),
    Record,
    Interpret,
}

fn fire_next_time(op: Op) {
    server().arena.heat(op.address()).store(HOT - 1, Relaxed);
}

pub fn adopt(functions: &[OpArray], residence: Residence) {
    if residence == Residence::Private {
        pace::note_loaded(functions);
    }
    for &function in functions {
        // Opcache may have put a new script where an old one was. The engine says when it frees any other.
        if residence == Residence::Shared {
            records::forget(function, residence);
        }
        for (index, kind) in entries::all(function) {
            let (op, heat) = (function.op(index), server().arena.heat(function.op(index).address()));
            entry::set_role(op, counting_role(kind), residence);
            // A file that is included again and again comes to the same address, and has earned nothing by that.
            if residence == Residence::Private {
                state::thread().refusals.of(op).set(0);
                if heat.load(Relaxed) != 0 {
                    heat.store(0, Relaxed);
                }
            }
        }
    }
    if server().config.trigger == Trigger::Load {
        for &function in functions {
            let record = records::of(function);
            for (index, _) in entries::all(function).into_iter().filter(|&(_, kind)| kind != EntryKind::Loop) {
                match record {
                    Some(record) => _ = compile_or_idle(function.unbounded(), index, record),
                    None => compile::give_up_for_room(function.op(index), residence),
                }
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
fn busy_entry_around(function: OpArray, index: u32, residence: Residence) -> Option<Op> {
    let is_busy = |&op: &Op| {
        let weight = handlers::header(op).and_then(|header| weight(header.role, residence));
        weight.is_some_and(|weight| server().arena.heat(op.address()).load(Relaxed) / weight >= SAMPLES)
    };
    Some(function.op(entries::body_index(function))).filter(is_busy).or_else(|| {
        pace::note_scanned(function);
        let outer = entries::backward_jumps(function).filter(|it| it.start < index && index < it.end);
        outer.map(|it| function.op(it.start)).filter(is_busy).min_by_key(|op| op.address())
    })
}

/// Whether the way into native code and back would cost the interpreter more than the function's few oplines do.
fn is_slight(function: OpArray) -> bool {
    let runs_more = |op: Op| opcodes::info(op.opcode()).is_none_or(|info| info.has(Traits::ENDS_CALL));
    function.op_count() - entries::body_index(function) <= SLIGHT_OPLINES
        && entries::all(function).len() == 1
        && !function.ops().any(runs_more)
}

/// `has_interpreted_caller`: the frame was pushed by the interpreter, and not by native code or by C.
pub fn on_hot(function: OpArray<'static>, index: u32, has_interpreted_caller: bool) -> Verdict {
    let (op, kind, pool) = (function.op(index), entries::kind(function, index), server().arena.pool);
    server().arena.heat(op.address()).store(0, Relaxed);
    let gains_nothing = || has_interpreted_caller && pace::is_paced() && is_slight(function);
    let Some(residence) = handlers::residence(function) else { return Verdict::Interpret };
    let runs = threshold(counting_role(kind), residence).unwrap_or(0);
    if gains_nothing() || !pace::affords_entry(function, op, runs, || records::find(function)) {
        return Verdict::Interpret;
    }
    let Some(record) = records::of(function) else {
        compile::give_up_for_room(op, residence);
        return Verdict::Interpret;
    };
    let site = &record.sites()[index as usize];
    let is_tracing = mode_of(record.residence()) == Mode::Tracing && !record.is_excluded.load(Relaxed);
    if server().config.trigger == Trigger::Profile {
        if !pool.first_request_is_over.load(Relaxed) {
            if kind == EntryKind::Function {
                record.calls.fetch_add(1, Relaxed);
                pool.profiled_calls.fetch_add(1, Relaxed);
            }
            return if is_tracing && u32::from(site.count()) < SAMPLES { Verdict::Record } else { Verdict::Interpret };
        }
        if f64::from(record.calls.load(Relaxed))
            <= server().config.prof_threshold * pool.profiled_calls.load(Relaxed) as f64
        {
            entry::set_role(op, Role::Idle, record.residence());
            return Verdict::Interpret;
        }
    }
    if kind == EntryKind::Loop
        && site.versions() == 0
        && let Some(outer) = busy_entry_around(function, index, residence)
    {
        site.note_version();
        fire_next_time(outer);
        return Verdict::Interpret;
    }
    if is_tracing && u32::from(site.count()) < runs.min(SAMPLES) {
        fire_next_time(op);
        return Verdict::Record;
    }
    let Some(body) = compile_or_idle(function, index, record) else { return Verdict::Interpret };
    pool.native_entries.fetch_add(server().config.verify.into(), Relaxed);
    Verdict::Run(body)
}

/// Has the entry compiled again when it is next reached, unless that has happened since `handler` was installed.
pub fn retire(op: Op, handler: usize) {
    let installed = handlers::header(op).filter(|_| op.raw().handler.addr() == handler);
    if let Some((header, residence)) = installed.zip(state::residence_of(handler)) {
        fire_next_time(op);
        let role = if header.role == Role::NativeLoop { Role::CountsIterations } else { Role::CountsCalls };
        entry::set_role(op, role, residence);
    }
}
