//! What tusk tells about itself, for `tusk_status()` and `phpinfo()`.

use super::pool::Counter;
use super::{cache, in_force, late_start, opcache, report, request, server, settings};
use crate::ffi::ini;
use crate::jit::{self, Mode};
use crate::optimizer::{PASS_NAMES, SKIP_REASONS};
use ext_php_rs::boxed::ZBox;
use ext_php_rs::error::Result;
use ext_php_rs::types::ZendHashTable;
use std::sync::atomic::Ordering::Relaxed;

pub type Fields = Vec<(&'static str, Value)>;

pub enum Value {
    Flag(bool),
    Count(u64),
    Nanoseconds(u64),
    Word(&'static str),
    Lines(Vec<String>),
    Group(Fields),
}
use Value::{Count, Flag, Group, Lines, Nanoseconds, Word};

pub fn gather() -> Fields {
    late_start::catch_up();
    let jit = jit_status();
    vec![
        ("enabled", Flag(in_force::is_enabled())),
        ("notes", Lines(notes())),
        ("optimizer", Group(optimizer_fields())),
        ("jit", Group(jit_fields(&jit))),
    ]
}

fn jit_status() -> jit::Status {
    if server::get().has_jit() { jit::status() } else { jit::Status::default() }
}

fn optimizer_fields() -> Fields {
    let pool = server::get().pool.as_ref();
    let count = |counter| pool.map_or(0, |pool| pool.counter(counter).load(Relaxed));
    let changes = |index: usize| pool.map_or(0, |pool| pool.pass_counters()[index].load(Relaxed));
    let skipped = |index: usize| pool.map_or(0, |pool| pool.skip_counters()[index].load(Relaxed));
    let mut skips: Vec<_> = SKIP_REASONS.iter().enumerate().map(|(index, &reason)| (reason, skipped(index))).collect();
    skips.push(("error_handler_ran", count(Counter::Interrupted)));
    vec![
        ("enabled", Flag(in_force::is_enabled() && settings::switches().optimization.enabled)),
        ("functions", Count(count(Counter::Functions))),
        ("skipped", Count(skips.iter().map(|(_, count)| count).sum())),
        ("skips", occurrences(&skips)),
        ("oplines_before", Count(count(Counter::OplinesBefore))),
        ("oplines_after", Count(count(Counter::OplinesAfter))),
        ("time_ms", Nanoseconds(count(Counter::TimeNs))),
        ("passes", Group(PASS_NAMES.iter().enumerate().map(|(index, &name)| (name, Count(changes(index)))).collect())),
    ]
}

fn jit_fields(status: &jit::Status) -> Fields {
    let mode = match in_force::jit_mode() {
        None => "off",
        Some(Mode::Function) => "function",
        Some(Mode::Tracing) => "tracing",
    };
    let mut fields = vec![
        ("mode", Word(mode)),
        ("compiled", Count(status.compiled)),
        ("failed", Count(status.failed)),
        ("failures", occurrences(&status.failures)),
        ("side_exits", Count(status.side_exits)),
        ("native_entries", Count(status.native_entries)),
        ("code_bytes", Count(status.code_bytes)),
        ("buffer_size", Count(status.buffer_size)),
        ("buffer_used", Count(status.buffer_used)),
        ("time_ms", Nanoseconds(status.time_ns)),
        ("longest_ms", Nanoseconds(status.longest_ns)),
    ];
    if let Some(totals) = &status.counts {
        let handlers = totals.handlers.iter().map(|(&opcode, &count)| (opcode, Count(count))).collect();
        fields.extend([("native_oplines", Count(totals.oplines)), ("handlers", Group(handlers))]);
    }
    fields
}

fn occurrences(reasons: &[(&'static str, u64)]) -> Value {
    Group(reasons.iter().filter(|(_, count)| *count > 0).map(|&(reason, count)| (reason, Count(count))).collect())
}

/// What is off and why.
pub fn notes() -> Vec<String> {
    let (server, switches) = (server::get(), settings::switches());
    let mut notes = server.notes.clone();
    notes.extend(report::note());
    if server.pool.is_none() {
        return notes;
    }
    notes.extend(cache::note());
    if !switches.enable {
        notes.push("tusk is off for this request: tusk.enable is off".into());
    }
    if !switches.optimization.enabled {
        let is_inherited = opcache::optimizer_is_configured_off()
            && ini::configured("tusk.optimizer").is_none()
            && !server.settings.switches.optimization.enabled;
        let cause = if is_inherited { "opcache.optimization_level is 0" } else { "tusk.optimizer is off" };
        notes.push(format!("the optimizer is off: {cause}"));
    }
    if request::compiles_privately() {
        notes.push("this request changed the optimizer's settings, so it compiles its files without the cache".into());
    }
    match server.jit.get() {
        Some(Err(reason)) => notes.push(format!("the JIT is off: {reason}")),
        None => notes.push("the JIT is off: it starts after preloading".into()),
        Some(Ok(())) if switches.jit.is_none() => notes.push("the JIT is off: tusk.jit is off".into()),
        Some(Ok(())) if jit::has_late_watcher() => {
            notes.push("the JIT is off: an extension has begun to watch calls since PHP started".into());
        }
        Some(Ok(())) => {}
    }
    notes.extend(jit_status().notes);
    notes
}

fn milliseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e6
}

pub fn to_array(fields: Fields) -> Result<ZBox<ZendHashTable>> {
    let mut array = ZendHashTable::new();
    for (key, value) in fields {
        match value {
            Flag(flag) => array.insert(key, flag),
            Count(count) => array.insert(key, count as i64),
            Nanoseconds(time) => array.insert(key, milliseconds(time)),
            Word(word) => array.insert(key, word),
            Lines(lines) => array.insert(key, lines),
            Group(fields) => array.insert(key, to_array(fields)?),
        }?;
    }
    Ok(array)
}

/// A row for each value, labelled with its path.
pub fn append_rows(rows: &mut Vec<(String, String)>, prefix: &str, fields: Fields) {
    for (key, value) in fields {
        let label = format!("{prefix}{key}");
        match value {
            Flag(flag) => rows.push((label, if flag { "yes" } else { "no" }.into())),
            Count(count) => rows.push((label, count.to_string())),
            Nanoseconds(time) => rows.push((label, format!("{:.3}", milliseconds(time)))),
            Word(word) => rows.push((label, word.into())),
            Lines(lines) => rows.extend(lines.into_iter().map(|line| (label.clone(), line))),
            Group(fields) => append_rows(rows, &format!("{label}."), fields),
        }
    }
}
