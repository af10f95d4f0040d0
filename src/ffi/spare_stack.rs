//! A C stack for tusk's own work. A fiber's may be as small as 16K, and a thread's not much larger.

use super::threads::IS_THREAD_SAFE;
use super::{limits, sys};

/// Pages that are never touched cost nothing.
const BYTES: usize = 1024 * 1024;

/// Runs `work`, on another stack if this one may be small. `work` must not run PHP code or bail out.
pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
    let is_small_thread = || IS_THREAD_SAFE && limits::stack().is_some_and(|size| size < BYTES);
    // SAFETY: reads a global.
    if !unsafe { sys::tusk_is_on_fiber_stack() } && !is_small_thread() {
        return work();
    }
    // SAFETY: the engine's limit is about the other stack, and is back before any PHP code runs.
    unsafe {
        let limit = sys::tusk_exchange_stack_limit(std::ptr::null_mut());
        let result = stacker::grow(BYTES, work);
        sys::tusk_exchange_stack_limit(limit);
        result
    }
}
