//! One build serves every patch release of its PHP version, so what differs between those is found out at run time.

use super::sys;
use std::ffi::CStr;
use std::sync::LazyLock;

/// An error says why this build must keep out of this engine. Call during start-up.
pub fn check() -> Result<(), String> {
    // SAFETY: the engine declares its constants before it starts any extension.
    if unsafe { sys::tusk_fits_engine() } {
        return Ok(());
    }
    let built = CStr::from_bytes_with_nul(sys::PHP_VERSION).unwrap_or_default().to_string_lossy();
    Err(format!("it was built for PHP {built}, and the engine of this {} differs: build it again", version()))
}

pub fn version() -> String {
    // SAFETY: as above, and a constant's text is terminated.
    unsafe { CStr::from_ptr(sys::tusk_running_version()) }.to_string_lossy().into_owned()
}

/// Whether the check of a result's type unwraps a reference even where the value's type is in the declared mask.
pub fn return_check_always_unwraps() -> bool {
    // SAFETY: it runs one handler on a frame of its own, which allocates nothing and cannot throw.
    static ANSWER: LazyLock<bool> = LazyLock::new(|| unsafe { sys::tusk_return_check_always_unwraps() });
    *ANSWER
}
