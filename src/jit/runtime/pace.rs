//! What compiling costs, and whether the thread can afford it now.
#![forbid(unsafe_code)]

use super::allowance::Claim;
use super::state::{server, thread};
use crate::ffi::{Op, OpArray, limits};
use crate::jit::config::Trigger;
use crate::jit::profile::Record;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A threshold that is set below this asks for code at once, whatever it costs.
const EAGER_BELOW: u32 = 100;

/// Rough costs of compiling. The clock has the last word, up to `ceiling`.
const PER_REGION: Duration = Duration::from_micros(100);
const PER_ANALYSED_OPLINE: Duration = Duration::from_nanos(500);
const PER_LOWERED_OPLINE: Duration = Duration::from_micros(6);
const MOST_PER_BYTE: Duration = Duration::from_nanos(500);
const PER_RECORDED_STEP: Duration = Duration::from_nanos(25);
const PER_SCANNED_OPLINE: Duration = Duration::from_nanos(10);

/// What a run in the interpreter is taken to cost for each of its function's oplines, up to that many.
const LOST_PER_OPLINE: Duration = Duration::from_nanos(15);
const MOST_OPLINES_PER_RUN: u32 = 200;

/// About as long as a command runs, at the most, for each opline that it loads.
const YOUTH_PER_OPLINE: Duration = Duration::from_micros(12);

/// A function of more oplines is mostly generated code, which runs each of them seldom and gains less.
const LARGE: u32 = 1500;
/// How many times its cost such a function is charged, and code that has been freed is charged again.
const LARGE_WEIGHT: u32 = 3;
const FREED_WEIGHT: u32 = 2;

fn weight(function: OpArray) -> u32 {
    if function.op_count() > LARGE { LARGE_WEIGHT } else { 1 }
}

pub fn is_paced() -> bool {
    let config = &server().config;
    let is_eager = config.hot_func.unwrap_or(EAGER_BELOW).min(config.hot_loop) < EAGER_BELOW;
    let must_repeat = config.verify || config.bisect_limit.is_some();
    config.trigger == Trigger::Counters && !is_eager && !must_repeat
}

/// Like the function's last compilation, with what has been recorded since.
fn estimate(function: OpArray, record: Option<&Record>) -> Duration {
    let (last, new) = record.map_or((0, 0), |it| (it.last_cost_us.load(Relaxed), it.newly_recorded.load(Relaxed)));
    let first = PER_REGION + PER_ANALYSED_OPLINE * function.op_count();
    PER_LOWERED_OPLINE * new + if last == 0 { first } else { Duration::from_micros(last.into()) }
}

/// Whether the function may be recorded or compiled now. `lost` is what interpreting it has cost since it was first hot.
pub fn affords<'a>(function: OpArray, lost: Duration, find_record: impl FnOnce() -> Option<&'a Record>) -> bool {
    charge(PER_RECORDED_STEP * thread().recorded_steps.take() * weight(function), thread().claim.get());
    let is_covered = |cost| {
        let claim = if lost >= cost { Claim::Overdue } else { Claim::Bet };
        has_earned(cost, claim).then_some(claim)
    };
    // Most refusals need no look at the record, which is seldom in the CPU's cache.
    let claim =
        || is_covered(PER_REGION).and_then(|_| is_covered(estimate(function, find_record()) * weight(function)));
    !is_paced() || claim().map(|claim| thread().claim.set(claim)).is_some()
}

/// Likewise for an entry whose counter has run out, which it does once in that many runs.
pub fn affords_entry<'a>(
    function: OpArray,
    entry: Op,
    runs: u32,
    find_record: impl FnOnce() -> Option<&'a Record>,
) -> bool {
    let refusals = thread().refusals.of(entry);
    let lost_each_time = LOST_PER_OPLINE * function.op_count().min(MOST_OPLINES_PER_RUN) * runs;
    let is_afforded = affords(function, lost_each_time * refusals.get().into(), find_record);
    refusals.update(|count| count.saturating_add((!is_afforded).into()));
    is_afforded
}

fn has_earned(cost: Duration, claim: Claim) -> bool {
    let thread = thread();
    let wait = thread.allowance.get().wait_for(cost, claim);
    if wait.is_zero() {
        return true;
    }
    // The CPU's clock takes a system call, and is never ahead of the wall's.
    let now = Instant::now();
    if thread.clock_read_at.get().is_none_or(|earlier| now - earlier >= wait) {
        thread.clock_read_at.set(Some(now));
        thread.allowance.update(|it| it.earning_until(limits::cpu_time()));
    }
    thread.allowance.get().covers(cost, claim)
}

/// A command that loads hundreds of files makes many functions hot, and mostly ends before their code could pay.
pub fn note_loaded(functions: &[OpArray]) {
    let oplines = functions.iter().map(|function| function.op_count()).sum();
    thread().allowance.update(|it| it.younger_by(YOUTH_PER_OPLINE * oplines));
}

/// A program that frees compiled code, as one that evaluates many short scripts does, has had little time to gain by it.
pub fn note_freed(record: &Record) {
    charge(Duration::from_micros(record.last_cost_us.load(Relaxed).into()) * FREED_WEIGHT, Claim::Bet);
}

/// For one look at each of the function's oplines.
pub fn note_scanned(function: OpArray) {
    charge(PER_SCANNED_OPLINE * function.op_count(), thread().claim.get());
}

fn charge(cost: Duration, claim: Claim) {
    thread().allowance.update(|it| it.spending(cost, claim));
}

/// The most that a compilation's size explains. The rest is the machine's doing, such as paging the compiler in, and
/// says nothing of the next one.
fn ceiling(function: OpArray, bytes: u32) -> Duration {
    4 * (PER_REGION + PER_ANALYSED_OPLINE * function.op_count()) + MOST_PER_BYTE * bytes
}

/// Times a compilation, which tells how many bytes it has made if it has not declined.
pub fn timed<T>(function: OpArray, record: &Record, compile: impl FnOnce() -> (T, Option<u32>)) -> (T, Duration) {
    let start = limits::cpu_time();
    let (result, bytes) = compile();
    let end = limits::cpu_time();
    let cost = bytes.map_or(end - start, |bytes| ceiling(function, bytes).min(end - start));
    thread().allowance.update(|it| it.earning_until(start).pausing_until(end));
    charge(cost * weight(function), thread().claim.get());
    record.last_cost_us.store(cost.as_micros().clamp(1, u32::MAX.into()) as u32, Relaxed);
    record.newly_recorded.store(0, Relaxed);
    (result, end - start)
}
