//! All that the compiler knows of the world beyond the bytecode and its profile.

use super::flow::Flows;
use crate::ffi::{Callable, Class, Op, OpArray, Str, Zval};
use crate::jit::ir::Symbol;
use crate::jit::profile::Record;

#[derive(Clone, Copy)]
pub struct Options {
    /// Check the compiler's own rules, and panic where one is broken.
    pub verifies: bool,
    /// For tests: one guard in this many fails though it holds. None does at zero.
    pub fail_guards: u32,
    /// Count the oplines that run, for `tusk.dump=counts`.
    pub counts: bool,
    /// List the oplines that are lowered, for `tusk.dump=trace`.
    pub traces: bool,
    /// Keep track of which opline each instruction comes from.
    pub wants_lines: bool,
}

pub trait Environment {
    fn options(&self) -> Options;
    /// What earlier compilations have found out about functions.
    fn flows(&self) -> &Flows;

    /// `None` for a function that the JIT has not adopted, or has no room to profile.
    fn record(&self, function: OpArray) -> Option<&'static Record>;
    /// Whether its entries have the JIT's handlers, which native code can call.
    fn is_adopted(&self, function: OpArray) -> bool;
    fn has_native_code(&self, function: OpArray) -> bool;

    /// Whether an extension is told of calls, so that they must go through the engine's handlers.
    fn calls_are_watched(&self) -> bool;
    /// Whether the interpreter would call another extension's handler for this opline.
    fn is_hooked(&self, function: OpArray, index: u32) -> bool;

    /// What names mean in the current request. Nothing is autoloaded.
    fn class_named(&self, name: Str) -> Option<Class>;
    fn class_of_operand(&self, name: Zval) -> Option<Class>;
    fn function_named(&self, name: Str) -> Option<Callable>;
    fn function_called_by(&self, op: Op) -> Option<Callable>;
    fn frameless_function(&self, op: Op) -> Option<Callable>;

    /// Whether every request of every worker finds it at this address.
    fn is_shared_class(&self, class: Class) -> bool;
    fn is_shared_function(&self, function: Callable) -> bool;
    /// Whether a top-level class is declared by an opline, and not when its file loads.
    fn is_declared_late(&self, class: Class) -> bool;
    /// Whether a worker can disable the builtin or class at this address. It then has a `Symbol::ChangeFlag`.
    fn may_be_disabled(&self, address: usize) -> bool;

    /// A new counter for `tusk.dump=counts`, while there is room.
    fn slow_path_counter(&self, function: OpArray, index: u32) -> Option<Symbol>;
    /// For the back end.
    fn address_of(&self, symbol: Symbol) -> usize;
}
