//! Keeps native code to a small share of each C stack, so that recursion through C goes nearly as deep as without it.
//!
//! Every entry from the interpreter puts a `NativeFrame` on the stack. The outermost one sets a floor, one allowance
//! below itself, and beyond that floor the interpreter does not enter. While a stack has no native frame, the word that
//! holds the floor holds the allowance instead, which is less than any address on a stack.

use super::state::thread;
use crate::ffi::{engine, limits, sys, unit};
use crate::jit::abi::MAX_ALLOWANCE;
use std::mem::MaybeUninit;

/// Native code gets one part in this many.
const SHARE: usize = 16;
/// Waiting for the interpreter is optional, so it leaves this much to the entries that callbacks make.
const KEPT_FOR_CALLBACKS: usize = 64 << 10;
const NEEDED_BY_COMPILER: usize = 256 << 10;

fn allowance(stack_size: usize) -> usize {
    (stack_size / SHARE).clamp(1, MAX_ALLOWANCE)
}

pub fn main_allowance() -> usize {
    limits::stack().map_or(MAX_ALLOWANCE, allowance)
}

/// Whether this is the stack of a fiber or a thread that the compiler might overflow.
pub fn is_too_small_to_compile() -> bool {
    let own =
        if engine::fiber_is_running() { allowance(engine::fiber_stack_size()) } else { thread().stack_allowance.get() };
    own < allowance(NEEDED_BY_COMPILER)
}

/// Whether that many bytes lie between the caller, which native code has called, and the floor.
#[inline(always)]
fn has_room(bytes: usize) -> bool {
    let marker = MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr() > thread().data().stack_floor.get() + bytes
}

/// Whether native code may wait on this stack while the interpreter finishes a call.
pub fn has_room_to_nest() -> bool {
    has_room(KEPT_FOR_CALLBACKS)
}

/// Whether the runtime may recurse further. The engine's own recursion may take less for each level.
#[inline(always)]
pub fn has_room_to_recurse() -> bool {
    has_room(0)
}

unsafe extern "C" fn switch_floors(from: *mut sys::zend_fiber_context, to: *mut sys::zend_fiber_context) {
    let (floor, slot) = (&thread().data().stack_floor, unit::reserved_slot());
    // SAFETY: the engine passes two live contexts. Our word is zero in one that has not run, whose stack was just made.
    unsafe {
        (*from).reserved[slot] = floor.get() as *mut _;
        floor.set(match (*to).reserved[slot].addr() {
            0 => allowance(engine::fiber_stack_size()),
            kept => kept,
        });
    }
}

pub fn watch_fibers() {
    // SAFETY: at start-up, on the one thread. The engine forgets its observers when it shuts down.
    unsafe { sys::zend_observer_fiber_switch_register(Some(switch_floors)) };
}
