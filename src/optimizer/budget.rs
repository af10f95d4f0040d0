//! Bounds the work and the memory that one function may take.
//!
//! A walk over the oplines is linear, and is not counted. Whatever could come back to them more than a few times counts
//! its steps here. Running out unwinds to `within`, which is safe because all work is done on a copy of the function.

use super::options::Skip;
use crate::ffi::heap::LEAST_TRIAL;
use std::cell::Cell;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

const STEPS_PER_OPLINE: usize = 512;
const FREE_STEPS: usize = 200_000;
/// Three times what the working copy and its analyses usually take.
const BYTES_PER_OPLINE: usize = 1024;
/// Less than this comes out of what the allocator already holds.
const SMALLEST_PROBE: usize = 256 * 1024;

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Runs `work` on a function of this size. Other panics pass through.
pub fn within<T>(oplines: u32, work: impl FnOnce() -> T) -> Result<T, Skip> {
    let outer = STEPS_LEFT.replace(FREE_STEPS + oplines as usize * STEPS_PER_OPLINE);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        claim(oplines as usize * BYTES_PER_OPLINE);
        work()
    }));
    STEPS_LEFT.set(outer);
    outcome.map_err(|cause| *cause.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

#[inline]
pub fn spend(steps: usize) {
    STEPS_LEFT.with(|left| left.set(left.get().checked_sub(steps).unwrap_or_else(|| give_up(Skip::OverBudget))));
}

/// Call before making a table that is not in proportion to the oplines.
pub fn claim(bytes: usize) {
    if !system_has_room(bytes) {
        give_up(Skip::LowMemory);
    }
}

/// Adds to such a table, which may grow to twice its size and then be copied.
#[inline]
pub fn push<T>(table: &mut Vec<T>, item: T) {
    if table.len() == table.capacity() {
        claim(4 * size_of_val(&table[..]));
    }
    table.push(item);
}

/// An allocation that the system refuses ends the process, so this asks first.
#[allow(clippy::unnecessary_min_or_max, reason = "`LEAST_TRIAL` is 0 only without threads")]
pub fn system_has_room(bytes: usize) -> bool {
    bytes < SMALLEST_PROBE || black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes.max(LEAST_TRIAL)).is_ok()
}

#[cold]
fn give_up(reason: Skip) -> ! {
    resume_unwind(Box::new(reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_grow_with_the_function_and_are_not_shared() {
        assert_eq!(within(1, || spend(FREE_STEPS + STEPS_PER_OPLINE)), Ok(()));
        assert_eq!(within(1, || (0..3).for_each(|_| spend(FREE_STEPS / 2))), Err(Skip::OverBudget));
        assert_eq!(within(1000, || (0..3).for_each(|_| spend(FREE_STEPS / 2))), Ok(()));
    }

    #[test]
    fn refused_memory_is_a_reason_and_a_fault_is_not() {
        assert_eq!(within(1, || claim(1 << 60)), Err(Skip::LowMemory));
        assert!(catch_unwind(|| within(1, || resume_unwind(Box::new("a fault")))).is_err());
    }
}
