//! What the table of builtins says of a function.

use crate::builtins::{self, Builtin};
use crate::ffi::Callable;

/// `None` also where another extension has replaced the builtin.
pub fn row(function: Callable) -> Option<&'static Builtin> {
    builtins::named(function.name()?.bytes()).filter(|_| function.is_stock_builtin())
}

/// Whether a call of it may need no frame.
pub fn is_lowered(function: Callable) -> bool {
    row(function).is_some_and(|row| row.lowering.is_some() || row.quiet.is_some())
}
