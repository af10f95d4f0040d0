//! The status in Prometheus's text format, for `tusk_metrics()`.

use super::status::{Fields, Value};
use std::collections::BTreeSet;
use std::fmt::Write;

const COUNTER: &str = "counter";
const GAUGE: &str = "gauge";

/// The path in the status, the name, the type, the label, and the help. The label's values are the keys that a `*` in
/// the path stands for, or else the words that are at the path.
struct Metric(&'static str, &'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const METRICS: &[Metric] = &[
    Metric("enabled",                  "enabled",                           GAUGE,   "",       "Whether tusk is on."),
    Metric("notes",                    "note",                              GAUGE,   "note",   "Something that is off or ignored, and why."),
    Metric("optimizer.enabled",        "optimizer_enabled",                 GAUGE,   "",       "Whether the optimizer is on."),
    Metric("optimizer.functions",      "optimizer_functions_total",         COUNTER, "",       "Functions optimized."),
    Metric("optimizer.skips.*",        "optimizer_skips_total",             COUNTER, "reason", "Functions left as they were."),
    Metric("optimizer.oplines_before", "optimizer_oplines_before_total",    COUNTER, "",       "The size of the optimized functions, as PHP compiled them."),
    Metric("optimizer.oplines_after",  "optimizer_oplines_after_total",     COUNTER, "",       "The size of the optimized functions."),
    Metric("optimizer.time_ms",        "optimizer_cpu_seconds_total",       COUNTER, "",       "CPU time spent optimizing."),
    Metric("optimizer.passes.*",       "optimizer_changes_total",           COUNTER, "pass",   "Changes that each pass made."),
    Metric("jit.mode",                 "jit_mode",                          GAUGE,   "mode",   "The JIT's mode."),
    Metric("jit.compiled",             "jit_compilations_total",            COUNTER, "",       "Compilations that succeeded."),
    Metric("jit.failures.*",           "jit_failures_total",                COUNTER, "reason", "Compilations declined."),
    Metric("jit.side_exits",           "jit_side_exits_total",              COUNTER, "",       "Exits from native code to the interpreter."),
    Metric("jit.code_bytes",           "jit_code_bytes",                    GAUGE,   "",       "Native code in the buffer."),
    Metric("jit.buffer_size",          "jit_buffer_size_bytes",             GAUGE,   "",       "The buffer's size."),
    Metric("jit.buffer_used",          "jit_buffer_used_bytes",             GAUGE,   "",       "Code, exits and profiles in the buffer."),
    Metric("jit.buffer_fill",          "jit_buffer_fill_ratio",             GAUGE,   "",       "How full the buffer is. At 1, no more is compiled."),
    Metric("jit.time_ms",              "jit_cpu_seconds_total",             COUNTER, "",       "CPU time spent compiling."),
    Metric("jit.longest_ms",           "jit_longest_compilation_seconds",   GAUGE,   "",       "CPU time of the longest compilation."),
    Metric("jit.requests",             "jit_requests_total",                COUNTER, "",       "Requests served with the JIT on."),
    Metric("jit.warm",                 "jit_warm",                          GAUGE,   "",       "Whether recent requests had few compilations and exits."),
    Metric("jit.recent.requests",      "jit_recent_requests",               GAUGE,   "",       "The requests that count as recent."),
    Metric("jit.recent.compiled",      "jit_recent_compilations",           GAUGE,   "",       "Compilations in recent requests."),
    Metric("jit.recent.side_exits",    "jit_recent_side_exits",             GAUGE,   "",       "Exits in recent requests."),
    Metric("control.share",            "control_share_ratio",               GAUGE,   "",       "The share of requests that run without native code."),
    Metric("control.*.requests",       "control_compared_requests",         GAUGE,   "group",  "The requests that are compared."),
    Metric("control.*.cpu_ms",         "control_request_cpu_seconds",       GAUGE,   "group",  "Mean CPU time of a compared request."),
    Metric("control.*.margin_ms",      "control_request_margin_seconds",    GAUGE,   "group",  "The margin of error of that mean, at 95% confidence."),
    Metric("control.*.total_requests", "control_requests_total",            COUNTER, "group",  "Requests measured."),
    Metric("control.*.total_cpu_ms",   "control_cpu_seconds_total",         COUNTER, "group",  "CPU time of the requests measured."),
    Metric("control.speedup",          "control_speedup_ratio",             GAUGE,   "",       "CPU time of a request without native code, over that with it."),
    Metric("control.margin",           "control_speedup_margin_ratio",      GAUGE,   "",       "The margin of error of the speedup, for chance and for the cost of measuring."),
];

/// The label's value and the number of each sample at `path` below `value`.
fn samples<'a>(value: &'a Value, path: &[&str], label: &'a str) -> Vec<(&'a str, f64)> {
    match value {
        Value::Group(fields) | Value::Occurrences(fields) => {
            let Some((&step, rest)) = path.split_first() else { return Vec::new() };
            let matching = fields.iter().filter(|(key, _)| step == "*" || step == *key);
            matching.flat_map(|(key, value)| samples(value, rest, if step == "*" { key } else { label })).collect()
        }
        _ if !path.is_empty() => Vec::new(),
        Value::Unknown => Vec::new(),
        &Value::Flag(flag) => vec![(label, flag.into())],
        &Value::Count(count) => vec![(label, count as f64)],
        &Value::Nanoseconds(time) => vec![(label, time as f64 / 1e9)],
        &Value::Ratio(ratio) => vec![(label, ratio)],
        Value::Word(word) => vec![(word, 1.0)],
        Value::Lines(lines) => BTreeSet::from_iter(lines).into_iter().map(|line| (line.as_str(), 1.0)).collect(),
    }
}

fn write_metric(text: &mut String, &Metric(_, name, kind, label, help): &Metric, samples: Vec<(&str, f64)>) {
    let _ = writeln!(text, "# HELP tusk_{name} {help}\n# TYPE tusk_{name} {kind}");
    for (value, number) in samples {
        let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let labels = if label.is_empty() { String::new() } else { format!("{{{label}=\"{value}\"}}") };
        let _ = writeln!(text, "tusk_{name}{labels} {number}");
    }
}

pub fn render(status: Fields) -> String {
    let (status, mut text) = (Value::Group(status), String::new());
    let version = Metric("", "build_info", GAUGE, "version", "The version of tusk.");
    write_metric(&mut text, &version, vec![(env!("CARGO_PKG_VERSION"), 1.0)]);
    for metric in METRICS {
        write_metric(&mut text, metric, samples(&status, &metric.0.split('.').collect::<Vec<_>>(), ""));
    }
    text
}
