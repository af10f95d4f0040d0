//! A C stack for tusk's own work. A fiber's may be as small as 16K.

use super::sys;

/// Pages that are never touched cost nothing.
const BYTES: usize = 1024 * 1024;

/// Runs `work`, on another stack if this one is a fiber's. `work` must not run PHP code or bail out.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: reads a global.
    if !unsafe { sys::tusk_is_on_fiber_stack() } {
        return work();
    }
    // SAFETY: the engine's limit is about the fiber's stack, and is back before any PHP code runs.
    unsafe {
        let limit = sys::tusk_exchange_stack_limit(std::ptr::null_mut());
        let result = stacker::grow(BYTES, work);
        sys::tusk_exchange_stack_limit(limit);
        result
    }
}
