//! What tusk tells about itself, for `tusk_status()`, `phpinfo()` and `tusk_metrics()`.

use super::control::{self, Control};
use super::pool::Counter;
use super::warmth::Warmth;
use super::{cache, in_force, late_start, opcache, refusals, report, request, server, settings};
use crate::ffi::{host, ini};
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
    Ratio(f64),
    Unknown,
    Word(&'static str),
    Lines(Vec<String>),
    Group(Fields),
    /// Counts by reason. Only the metrics list those that are zero, so that an alert can see them rise.
    Occurrences(Fields),
}
use Value::{Count, Flag, Group, Lines, Nanoseconds, Occurrences, Ratio, Unknown, Word};

pub fn gather() -> Fields {
    late_start::catch_up();
    let jit = jit_status();
    vec![
        ("enabled", Flag(in_force::is_enabled())),
        ("notes", Lines(notes())),
        ("optimizer", Group(optimizer_fields())),
        ("jit", Group(jit_fields(&jit))),
        ("control", Group(control_fields())),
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
        ("skips", Occurrences(counts(&skips))),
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
    let warmth = server::get().pool.as_ref().and_then(|pool| pool.warmth.as_ref());
    let recent = warmth.map(|warmth| warmth.recent(status)).unwrap_or_default();
    let recent_fields =
        [("requests", recent.requests), ("compiled", recent.compiled), ("side_exits", recent.side_exits)];
    let mut fields = vec![
        ("mode", Word(mode)),
        ("compiled", Count(status.compiled)),
        ("failed", Count(status.failed)),
        ("failures", Occurrences(counts(&status.failures))),
        ("side_exits", Count(status.side_exits)),
        ("native_entries", Count(status.native_entries)),
        ("code_bytes", Count(status.code_bytes)),
        ("buffer_size", Count(status.buffer_size)),
        ("buffer_used", Count(status.buffer_used)),
        ("buffer_fill", Ratio(status.buffer_fill)),
        ("time_ms", Nanoseconds(status.time_ns)),
        ("longest_ms", Nanoseconds(status.longest_ns)),
        ("requests", Count(warmth.map_or(0, Warmth::requests))),
        ("warm", Flag(recent.is_warm())),
        ("recent", Group(counts(&recent_fields))),
    ];
    if let Some(totals) = &status.counts {
        let handlers = totals.handlers.iter().map(|(&opcode, &count)| (opcode, Count(count))).collect();
        fields.extend([("native_oplines", Count(totals.oplines)), ("handlers", Group(handlers))]);
    }
    fields
}

fn control_fields() -> Fields {
    let comparison = server::get().control().map(Control::compare).unwrap_or_default();
    let group = |group: control::Group| {
        Group(vec![
            ("requests", Count(group.requests)),
            ("cpu_ms", if group.requests == 0 { Unknown } else { Nanoseconds(group.mean_ns as u64) }),
            ("margin_ms", group.margin_ns.map_or(Unknown, |margin| Nanoseconds(margin as u64))),
            ("total_requests", Count(group.total_requests)),
            ("total_cpu_ms", Nanoseconds(group.total_ns)),
        ])
    };
    let (speedup, margin) = comparison.speedup().unzip();
    vec![
        ("share", Ratio(comparison.share)),
        ("this_request", Flag(in_force::is_control())),
        ("native", group(comparison.native)),
        ("interpreted", group(comparison.interpreted)),
        ("speedup", speedup.map_or(Unknown, Ratio)),
        ("margin", margin.map_or(Unknown, Ratio)),
    ]
}

fn counts(counts: &[(&'static str, u64)]) -> Fields {
    counts.iter().map(|&(key, count)| (key, Count(count))).collect()
}

fn without_zeros(mut fields: Fields) -> Fields {
    fields.retain(|(_, value)| !matches!(value, Count(0)));
    fields
}

/// What is off and why.
pub fn notes() -> Vec<String> {
    let (server, switches) = (server::get(), settings::switches());
    let mut notes = server.notes.clone();
    notes.extend(refusals::notes());
    notes.extend(report::note());
    if server.pool.is_none() {
        return notes;
    }
    notes.extend(cache::note());
    if server.settings.control_share > 0.0 && host::is_command_line() {
        notes.push("tusk.control_share is ignored: it compares the requests of a server".into());
    }
    if !switches.enable {
        notes.push("tusk is off for this request: tusk.enable is off".into());
        if opcache::has_shared_memory() {
            notes
                .push("opcache's own optimizer and JIT stay off: only tusk.enable=0 in php.ini gives them back".into());
        }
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
        Some(Err(reason)) => {
            notes.push(format!("the JIT is off: {reason}"));
            if opcache::has_lost_its_jit() {
                notes.push("opcache's JIT is configured, but off: tusk.enable=0 in php.ini gives it back".into());
            }
        }
        None => notes.push("the JIT is off: it starts after preloading".into()),
        Some(Ok(())) if switches.jit.is_none() => notes.push("the JIT is off: tusk.jit is off".into()),
        Some(Ok(())) if switches.has_own_exclusions => notes.push(
            "the JIT is off: this pool has its own tusk.jit_exclude, and pools share their native code. \
             Set it in php.ini to keep the other functions native"
                .into(),
        ),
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
            Ratio(ratio) => array.insert(key, ratio),
            Unknown => array.insert(key, ()),
            Word(word) => array.insert(key, word),
            Lines(lines) => array.insert(key, lines),
            Group(fields) => array.insert(key, to_array(fields)?),
            Occurrences(fields) => array.insert(key, to_array(without_zeros(fields))?),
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
            Ratio(ratio) => rows.push((label, format!("{ratio:.3}"))),
            Unknown => rows.push((label, "not known".into())),
            Word(word) => rows.push((label, word.into())),
            Lines(lines) => rows.extend(lines.into_iter().map(|line| (label.clone(), line))),
            Group(fields) => append_rows(rows, &format!("{label}."), fields),
            Occurrences(fields) => append_rows(rows, &format!("{label}."), without_zeros(fields)),
        }
    }
}
