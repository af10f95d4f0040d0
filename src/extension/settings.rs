//! The `tusk.*` settings: one table of their names, defaults and meanings.

use super::cache::Location;
use super::opcache;
use super::patterns::Patterns;
use super::values::{self, Parsed};
use crate::ffi::ini::{self, Definition, Listener, Stage};
use crate::ffi::threads::per_thread;
use crate::jit::inspect::Perf;
use crate::jit::{Mode, Trigger};
use crate::optimizer::{PASS_NAMES, PassSet};
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What decides the bytecode that a file compiles to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimization {
    pub enabled: bool,
    pub disabled_passes: PassSet,
}

/// When a file that opcache does not store is optimized.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OptimizerTrigger {
    Auto,
    Load,
}

/// The settings that a request may change.
#[derive(Clone, Copy)]
pub struct Switches {
    pub enable: bool,
    pub optimization: Optimization,
    pub jit: Option<Mode>,
    /// Whether its `tusk.jit_exclude` has a pattern that php.ini's lacks. Native code is shared, and inlines what it
    /// likes, so the only way to leave those functions interpreted is to run none of it.
    pub has_own_exclusions: bool,
}

#[derive(Clone, Copy)]
pub enum Dump {
    Before,
    After,
    Ssa,
    Trace,
    Ir,
    Asm,
    Exits,
    Counts,
}

/// In the order of `Dump`.
const DUMP_NAMES: [&str; 8] = ["before", "after", "ssa", "trace", "ir", "asm", "exits", "counts"];

#[derive(Clone, PartialEq, Eq)]
pub enum Reporting {
    Off,
    /// Only through `tusk_report()`.
    OnDemand,
    AtExit(PathBuf),
}

#[derive(Clone)]
pub struct Settings {
    pub switches: Switches,
    pub optimizer_trigger: OptimizerTrigger,
    pub cache: Option<Location>,
    pub cache_size: u64,
    pub trigger: Trigger,
    pub hot_func: Option<u32>,
    pub hot_loop: u32,
    pub hot_side_exit: Option<u32>,
    pub very_hot: u32,
    pub prof_threshold: f64,
    pub buffer_size: usize,
    pub exclude: Patterns,
    pub bisect_limit: Option<u64>,
    pub fail_guards: u32,
    pub control_share: f64,
    pub verify: bool,
    dumps: u32,
    pub dump_filter: Patterns,
    pub perf: Option<Perf>,
    pub gdb: bool,
    pub report: Reporting,
}

impl Settings {
    pub fn dumps(&self, dump: Dump) -> bool {
        self.dumps & 1 << dump as u32 != 0
    }

    /// Whether files that are not cached are optimized as they load. To ask for the optimizer's dumps, or for native code
    /// of everything, is to ask for that too.
    pub fn optimizes_at_load(&self) -> bool {
        self.optimizer_trigger == OptimizerTrigger::Load
            || self.trigger == Trigger::Load
            || [Dump::Before, Dump::After, Dump::Ssa].into_iter().any(|dump| self.dumps(dump))
    }
}

per_thread! {
    /// All that can differ from `CONFIGURED`. `None` until the thread first looks.
    static SWITCHES: Cell<Option<Switches>> = Cell::new(None);
}

/// Blank until registration, which applies each setting's default or configured value.
static CONFIGURED: Mutex<Settings> = Mutex::new(Settings {
    switches: Switches {
        enable: false,
        optimization: Optimization { enabled: false, disabled_passes: PassSet(0) },
        jit: None,
        has_own_exclusions: false,
    },
    optimizer_trigger: OptimizerTrigger::Auto,
    cache: None,
    cache_size: 0,
    trigger: Trigger::Counters,
    hot_func: None,
    hot_loop: 0,
    hot_side_exit: None,
    very_hot: 0,
    prof_threshold: 0.0,
    buffer_size: 0,
    exclude: Patterns::NONE,
    bisect_limit: None,
    fail_guards: 0,
    control_share: 0.0,
    verify: false,
    dumps: 0,
    dump_filter: Patterns::NONE,
    perf: None,
    gdb: false,
    report: Reporting::Off,
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum SetBy {
    Request,
    /// An FPM pool, or the web server's configuration.
    Pool,
    Server,
}
use SetBy::{Pool, Request, Server};

/// The name, the default, who may change it, and how a value is stored.
struct Setting(&'static CStr, &'static CStr, SetBy, fn(&mut Settings, &str) -> Parsed<()>);

const OPTIMIZER: &CStr = c"tusk.optimizer";
pub const EXCLUDE: &CStr = c"tusk.jit_exclude";

#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    Setting(c"tusk.enable",             c"1",        Request, |s, text| set(&mut s.switches.enable, values::switch(text))),
    Setting(OPTIMIZER,                  c"1",        Request, |s, text| set(&mut s.switches.optimization.enabled, values::switch(text))),
    Setting(c"tusk.disable_passes",     c"",         Request, |s, text| set(&mut s.switches.optimization.disabled_passes, passes(text))),
    Setting(c"tusk.jit",                c"tracing",  Request, |s, text| set(&mut s.switches.jit, values::jit_mode(text))),
    Setting(c"tusk.optimizer_trigger",  c"auto",     Server,  |s, text| set(&mut s.optimizer_trigger, optimizer_trigger(text))),
    Setting(c"tusk.cache",              c"",         Server,  |s, text| set(&mut s.cache, Ok(cache(text)))),
    Setting(c"tusk.cache_size",         c"256M",     Server,  |s, text| set(&mut s.cache_size, cache_size(text))),
    Setting(c"tusk.jit_trigger",        c"counters", Server,  |s, text| set(&mut s.trigger, trigger(text))),
    Setting(c"tusk.jit_hot_func",       c"auto",     Server,  |s, text| set(&mut s.hot_func, threshold_or_auto(text))),
    Setting(c"tusk.jit_hot_loop",       c"500",      Server,  |s, text| set(&mut s.hot_loop, threshold(text))),
    Setting(c"tusk.jit_hot_side_exit",  c"auto",     Server,  |s, text| set(&mut s.hot_side_exit, threshold_or_auto(text))),
    Setting(c"tusk.jit_very_hot",       c"800",      Server,  |s, text| set(&mut s.very_hot, threshold(text))),
    Setting(c"tusk.jit_prof_threshold", c"0.005",    Server,  |s, text| set(&mut s.prof_threshold, values::share(text))),
    Setting(c"tusk.jit_buffer_size",    c"128M",     Server,  |s, text| set(&mut s.buffer_size, buffer_size(text))),
    Setting(EXCLUDE,                    c"",         Pool,    |s, text| set(&mut s.exclude, Ok(Patterns::parse(text)))),
    Setting(c"tusk.jit_bisect_limit",   c"",         Server,  |s, text| set(&mut s.bisect_limit, bisect_limit(text))),
    Setting(c"tusk.jit_fail_guards",    c"0",        Server,  |s, text| set(&mut s.fail_guards, odds(text))),
    Setting(c"tusk.control_share",      c"0",        Server,  |s, text| set(&mut s.control_share, values::share_or_percentage(text))),
    Setting(c"tusk.verify",             c"0",        Server,  |s, text| set(&mut s.verify, values::switch(text))),
    Setting(c"tusk.dump",               c"",         Server,  |s, text| set(&mut s.dumps, values::subset(text, &DUMP_NAMES))),
    Setting(c"tusk.dump_filter",        c"",         Server,  |s, text| set(&mut s.dump_filter, Ok(Patterns::parse(text)))),
    Setting(c"tusk.perf",               c"",         Server,  |s, text| set(&mut s.perf, perf(text))),
    Setting(c"tusk.gdb",                c"0",        Server,  |s, text| set(&mut s.gdb, values::switch(text))),
    Setting(c"tusk.report",             c"",         Server,  |s, text| set(&mut s.report, Ok(reporting(text)))),
];

fn set<T>(field: &mut T, value: Parsed<T>) -> Parsed<()> {
    value.map(|value| *field = value)
}

fn passes(text: &str) -> Parsed<PassSet> {
    values::subset(text, &PASS_NAMES).map(PassSet)
}

fn optimizer_trigger(text: &str) -> Parsed<OptimizerTrigger> {
    values::choice(text, &["auto", "load"]).map(|index| [OptimizerTrigger::Auto, OptimizerTrigger::Load][index])
}

fn cache(text: &str) -> Option<Location> {
    match values::switch(text) {
        Ok(on) => on.then_some(Location::UsersCache),
        Err(_) => Some(Location::Folder(values::unquoted(text).into())),
    }
}

fn cache_size(text: &str) -> Parsed<u64> {
    values::quantity(text, 64 << 10..=u64::MAX).ok_or_else(|| "a size of 64K or more".into())
}

fn trigger(text: &str) -> Parsed<Trigger> {
    values::choice(text, &["counters", "load", "profile"])
        .map(|index| [Trigger::Counters, Trigger::Load, Trigger::Profile][index])
}

fn threshold(text: &str) -> Parsed<u32> {
    const MOST: u64 = 1_000_000_000;
    values::quantity(text, 1..=MOST).map(|count| count as u32).ok_or_else(|| format!("a whole number from 1 to {MOST}"))
}

fn threshold_or_auto(text: &str) -> Parsed<Option<u32>> {
    let number = |_| threshold(text).map(Some).map_err(|wanted| format!("auto or {wanted}"));
    values::choice(text, &["auto"]).map(|_| None).or_else(number)
}

/// At 1, a function that leaves at its first guard would be no test of the others.
fn odds(text: &str) -> Parsed<u32> {
    if values::is_off(text) { Ok(0) } else { threshold(text).map(|odds| odds.max(2)) }
}

/// Native code reaches all of the buffer, and the engine, with 32-bit offsets.
fn buffer_size(text: &str) -> Parsed<usize> {
    values::quantity(text, 64 << 10..=1 << 30).map(|size| size as usize).ok_or_else(|| "a size from 64K to 1G".into())
}

fn bisect_limit(text: &str) -> Parsed<Option<u64>> {
    match values::quantity(text, 0..=u64::MAX) {
        None if !values::is_off(text) => Err("a number of compilations, or nothing for no limit".into()),
        limit => Ok(limit),
    }
}

fn perf(text: &str) -> Parsed<Option<Perf>> {
    values::switch(text).map(|on| on.then_some(Perf::Map)).or_else(|_| {
        values::choice(text, &["map", "jitdump", "off"]).map(|index| [Perf::Map, Perf::Jitdump].get(index).copied())
    })
}

fn reporting(text: &str) -> Reporting {
    match values::switch(text) {
        Ok(false) => Reporting::Off,
        Ok(true) => Reporting::OnDemand,
        Err(_) => Reporting::AtExit(values::unquoted(text).into()),
    }
}

fn lock() -> MutexGuard<'static, Settings> {
    CONFIGURED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As php.ini has them.
pub fn snapshot() -> Settings {
    lock().clone()
}

pub fn report() -> Reporting {
    lock().report.clone()
}

pub fn control_share() -> f64 {
    lock().control_share
}

/// The present request's.
pub fn switches() -> Switches {
    SWITCHES.update(|switches| switches.or_else(|| Some(lock().switches)));
    SWITCHES.get().expect("they were just set")
}

pub fn register(listener: Listener, module: c_int, module_type: c_int) {
    let definitions = SETTINGS.iter().map(|&Setting(name, default, set_by, _)| Definition {
        name,
        default: if name == OPTIMIZER && opcache::optimizer_is_configured_off() { c"0" } else { default },
        per_request: set_by == Request,
    });
    ini::register(definitions, listener, module, module_type);
}

fn find(name: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.0.to_bytes() == name.as_bytes())
}

/// The names in php.ini that look like ours and are not.
pub fn unknown_names() -> Vec<String> {
    ini::configured_names("tusk.").into_iter().filter(|name| find(name).is_none()).collect()
}

/// php.ini's settings and the request's switches, with one of them given a new value.
pub fn with_change(name: &str, text: &str, stage: Stage) -> Result<Settings, String> {
    let &Setting(_, _, set_by, store) = find(name).expect("only the table's settings are registered");
    let is_change = || ini::value(name).is_none_or(|value| values::unquoted(&value) != values::unquoted(text));
    if set_by == Server && matches!(stage, Stage::Pool | Stage::Activate) && is_change() {
        return Err(format!("{name} holds for the whole server: set it in php.ini"));
    }
    // Parsing a size allocates and can bail out, so the lock is not held meanwhile.
    let mut settings = Settings { switches: switches(), ..snapshot() };
    store(&mut settings, text).map_err(|accepted| format!("{name} cannot be {text:?}: expected {accepted}"))?;
    Ok(settings)
}

/// Call during start-up.
pub fn configure(settings: Settings) {
    switch_to(settings.switches);
    *lock() = settings;
}

/// For the calling thread alone.
pub fn switch_to(switches: Switches) {
    SWITCHES.set(Some(switches));
}
