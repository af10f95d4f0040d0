//! PHP's default autoloader, `spl_autoload()`, runs a file among the variables of whichever function needed the class.
//!
//! Nearly any opline can need a class, and few programs use that autoloader. So functions share their variables with
//! it only from the first sign of it in a request on. That is decided as their file is compiled, and stays with them.

use super::in_force;
use crate::ffi::registry::Registry;
use crate::ffi::threads::per_thread;
use crate::ffi::unit::Unit;
use crate::ffi::{BuiltinHandler, OpArray, Published, sys};
use crate::optimizer;
use std::cell::Cell;

per_thread! {
    static IS_IN_PLAY: Cell<bool> = Cell::new(false);
}

// The builtins' own handlers.
static NEXT_REGISTER: Published<BuiltinHandler> = Published::none();
static NEXT_AUTOLOAD: Published<BuiltinHandler> = Published::none();

/// Call during start-up.
pub fn watch() {
    // SAFETY: start-up is single-threaded, and the function table holds live functions.
    unsafe {
        let functions = Registry::from_raw(sys::tusk_function_table());
        if let Some(builtin) = functions.pointer::<sys::zend_internal_function>("spl_autoload_register") {
            NEXT_REGISTER.set((*builtin).handler.replace(register));
        }
        if let Some(builtin) = functions.pointer::<sys::zend_internal_function>("spl_autoload") {
            NEXT_AUTOLOAD.set((*builtin).handler.replace(autoload));
        }
    }
}

pub fn begin_request() {
    IS_IN_PLAY.set(false);
}

/// Call before the optimizer or the JIT sees a unit that was just compiled.
pub fn prepare(unit: &mut Unit) {
    if IS_IN_PLAY.get() || unit.op_arrays().into_iter().any(optimizer::may_use_default_autoloader) {
        IS_IN_PLAY.set(true);
        unit.share_locals_with_autoloader();
    }
}

unsafe extern "C" fn register(call: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the engine's own arguments go to the handler that we replaced.
    unsafe {
        IS_IN_PLAY.set(IS_IN_PLAY.get() || sys::tusk_registers_default_autoloader(call));
        NEXT_REGISTER.get().expect("a builtin has a handler")(call, result);
    }
}

/// A function that was compiled before any sign of this autoloader relies on nothing else touching its variables. The
/// file then gets variables of its own.
unsafe extern "C" fn autoload(call: *mut sys::zend_execute_data, result: *mut sys::zval) {
    IS_IN_PLAY.set(true);
    // SAFETY: the engine passes a live frame, whose callers are live too. Nothing is owned when the handler runs.
    unsafe {
        let scope = sys::tusk_closed_scope(call);
        if !scope.is_null() && relies_on_locals(OpArray::from_raw((*scope).func.cast())) {
            sys::tusk_call_apart(NEXT_AUTOLOAD.get().copied(), call, result, scope);
        } else {
            NEXT_AUTOLOAD.get().expect("a builtin has a handler")(call, result);
        }
    }
}

fn relies_on_locals(function: OpArray) -> bool {
    (function.is_optimized() || in_force::jit_mode().is_some()) && !optimizer::reaches_locals_by_name(function)
}
