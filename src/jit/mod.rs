//! The JIT compiler. The `runtime` fills a `profile`, and has the `compiler` turn it into machine code by way of the
//! `ir`. `inspect` listens to the runtime.

mod abi;
mod compiler;
mod config;
mod decline;
mod entries;
pub mod inspect;
mod ir;
#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod machine_tests;
mod profile;
mod runtime;
mod types;

pub use compiler::cpu::obstacle;
pub use config::{Config, Dumps, Mode, Residence, Trigger};
pub use entries::may_repeat;
pub use runtime::late_classes;
pub use runtime::lifecycle::{
    adopt, begin_request, end_request, exclude, forget, has_late_watcher, is_adopted, reset_shared, set_mode, stop,
};
pub use runtime::status::{Status, status};

/// Maps the code arena. Call once, before workers fork, and unless there is an `obstacle`.
/// The error says why there is no JIT.
pub fn start(config: Config, options: inspect::Options) -> Result<(), String> {
    let routines = runtime::lifecycle::start(config, Box::leak(Box::new(options)))?;
    inspect::started(options, &routines);
    Ok(())
}
