//! What is decided once, when PHP starts, and inherited by every worker.

use super::control::Control;
use super::pool::Pool;
use super::settings::{self, Dump, Settings};
use super::{neighbours, opcache};
use crate::ffi::{OpArray, Published, engine, host, unit};
use crate::jit::{self, Mode, inspect};
use std::sync::OnceLock;

pub struct Server {
    /// As php.ini has them. The shared cache is only ever filled under these.
    pub settings: Settings,
    /// `None` while tusk stays out.
    pub pool: Option<Pool>,
    pub notes: Vec<String>,
    /// Whether the JIT may have scripts that are not in opcache's shared memory.
    pub compiles_private_code: bool,
    /// Set after preloading; an error says why there is no JIT.
    pub jit: OnceLock<Result<(), String>>,
}

static SERVER: Published<Server> = Published::none();

pub fn get() -> &'static Server {
    SERVER.get().expect("the module has started")
}

fn publish(pool: Result<Pool, String>) -> &'static Server {
    let unknown = settings::unknown_names().into_iter();
    let mut notes: Vec<_> = unknown.map(|name| format!("{name} is not a setting of tusk, and is ignored")).collect();
    let pool = pool.map_err(|reason| notes.push(format!("tusk is off: {reason}"))).ok();
    let copier = neighbours::copying_functions();
    notes.extend(copier.filter(|_| pool.is_some()).map(|name| {
        format!("the JIT leaves out files that are not in opcache's shared memory: {name} copies their functions to other threads")
    }));
    let settings = settings::snapshot();
    SERVER.set(Some(Server { settings, pool, notes, compiles_private_code: copier.is_none(), jit: OnceLock::new() }));
    get()
}

/// Leaves the engine and opcache as they are.
pub fn stay_out(reason: &str) {
    publish(Err(reason.into()));
}

/// Call once every extension has started. False if tusk stays out.
pub fn start() -> bool {
    let server = publish(claim_resources());
    if server.pool.is_some() {
        host::key_file_cache(&format!("{:?}", server.settings.switches.optimization));
    }
    server.pool.is_some()
}

fn claim_resources() -> Result<Pool, String> {
    if let Some(name) = neighbours::needing_original_code() {
        return Err(format!("{name} is active, and needs to see the code as it was written"));
    }
    if !unit::reserve_slot() {
        return Err("other extensions have taken all of the engine's op_array slots".into());
    }
    Pool::new(opcache::Setup::read(), settings::control_share())
        .map_err(|error| format!("cannot set up shared memory: {error}"))
}

impl Server {
    pub fn has_jit(&self) -> bool {
        matches!(self.jit.get(), Some(Ok(())))
    }

    pub fn control(&self) -> Option<&Control> {
        self.pool.as_ref()?.control.as_ref()
    }

    /// Call after preloading, before workers fork.
    pub fn start_jit(&self, inspect: inspect::Options) {
        self.jit.get_or_init(|| {
            if let Some(reason) = jit::obstacle() {
                return Err(reason);
            }
            if !host::has_hybrid_vm() {
                return Err("it needs PHP's hybrid VM, which a PHP built with GCC has".into());
            }
            jit::start(self.jit_config(), inspect)
                .inspect_err(|reason| engine::log(&format!("tusk: the JIT is off: {reason}")))
        });
    }

    fn jit_config(&self) -> jit::Config {
        let settings = &self.settings;
        jit::Config {
            mode: settings.switches.jit.unwrap_or(Mode::Tracing),
            trigger: settings.trigger,
            hot_func: settings.hot_func,
            hot_loop: settings.hot_loop,
            hot_side_exit: settings.hot_side_exit,
            very_hot: settings.very_hot,
            prof_threshold: settings.prof_threshold,
            buffer_size: settings.buffer_size,
            has_shared_scripts: opcache::has_shared_memory(),
            is_command_line: host::is_command_line(),
            bisect_limit: settings.bisect_limit,
            fail_guards: settings.fail_guards,
            verify: settings.verify,
            dumps: jit::Dumps {
                trace: settings.dumps(Dump::Trace),
                ir: settings.dumps(Dump::Ir),
                asm: settings.dumps(Dump::Asm),
                exits: settings.dumps(Dump::Exits),
                counts: settings.dumps(Dump::Counts),
            },
            is_excluded: |function| get().settings.exclude.select(function),
            is_dumped,
        }
    }
}

pub fn is_dumped(function: OpArray) -> bool {
    let filter = &get().settings.dump_filter;
    filter.is_empty() || filter.select(function)
}
