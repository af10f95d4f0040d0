//! The JIT compiler's face to the extension. The back end is not written yet: `start` says so.

mod config;

use crate::ffi::OpArray;
pub use config::{Config, Dumps, Mode, Residence, Status, Trigger};

/// Maps the code arena. Call once, before workers fork; the error says why there is no JIT.
pub fn start(_config: Config) -> Result<(), String> {
    Err("this build has no back end".into())
}

/// Sets the mode of the current request; `None` stops native code, also where it is running.
pub fn set_mode(_mode: Option<Mode>) {}

/// Whether `adopt` has seen the script whose top-level code is `main`.
pub fn is_adopted(_main: OpArray) -> bool {
    false
}

/// Starts counting, or compiles, a newly loaded script's functions. Its top-level code comes last.
pub fn adopt(_functions: &[OpArray], _residence: Residence) {}

/// Leaves a function to the interpreter from now on.
pub fn exclude(_function: OpArray) {}

/// Drops the code of a private function whose oplines are about to be freed.
pub fn forget(_function: OpArray) {}

/// Call when the request's last PHP code has run, while its heap still exists.
pub fn end_request() {}

/// Empties the shared arena after opcache has restarted. Code below `first_free` was preloaded and lives on.
pub fn reset_shared(_first_free: usize) {}

pub fn status() -> Status {
    Status::default()
}
