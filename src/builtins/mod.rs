//! The one table of what the optimizer and the JIT know of PHP's builtin functions.
#![forbid(unsafe_code)]

mod row;
mod table;

pub use row::{Argument, Builtin, Domain, Lowering, Quiet};

/// `name` is in lowercase.
pub fn named(name: &[u8]) -> Option<&'static Builtin> {
    table::BUILTINS.binary_search_by(|row| row.name.as_bytes().cmp(name)).ok().map(|index| &table::BUILTINS[index])
}
