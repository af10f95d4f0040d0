//! What is known of a builtin: its row in the table, or what it does to a generator or to one of SPL's lists.

use crate::builtins::{self, Builtin, Substitute};
use crate::ffi::{Callable, Class};
use crate::jit::ir::Helper;

/// `None` also where another extension has replaced the builtin.
pub fn row(function: Callable) -> Option<&'static Builtin> {
    builtins::named(function.name()?.bytes()).filter(|_| function.is_stock_builtin())
}

/// Whether a call of it may need no frame.
pub fn is_lowered(function: Callable) -> bool {
    row(function).is_some_and(|row| row.lowering.is_some() || row.quiet.is_some())
}

/// The helper that runs in the place of its own code.
pub fn substitute(function: Callable) -> Option<Helper> {
    match generator_method(function) {
        Some(GeneratorMethod::Next) => return Some(Helper::NextOfGenerator),
        Some(GeneratorMethod::Send) => return Some(Helper::SendToGenerator),
        _ => {}
    }
    Some(match row(function)?.substitute? {
        Substitute::MapElements => Helper::MapElements,
        Substitute::FilterElements => Helper::FilterElements,
        Substitute::Walk => Helper::Walk,
        Substitute::Forward => Helper::CallUserFunc,
        Substitute::ForwardArray => Helper::CallUserFuncArray,
        Substitute::SortList => Helper::SortList,
        Substitute::SortValues => Helper::SortValues,
        Substitute::SortKeys => Helper::SortKeys,
    })
}

/// What a method of `SplDoublyLinkedList`, `SplQueue` or `SplStack` does.
#[derive(Clone, Copy, PartialEq)]
pub enum ListMethod {
    Add,
    /// It throws for an empty list.
    Take,
    Count,
    IsEmpty,
}

pub fn list_method(method: Callable) -> Option<ListMethod> {
    let is_of_list = matches!(method.scope()?.name().bytes(), b"SplDoublyLinkedList" | b"SplQueue");
    let kind = match method.name().filter(|_| is_of_list)?.bytes() {
        b"push" | b"unshift" | b"enqueue" => ListMethod::Add,
        b"pop" | b"shift" | b"dequeue" | b"top" | b"bottom" => ListMethod::Take,
        b"count" => ListMethod::Count,
        b"isEmpty" => ListMethod::IsEmpty,
        _ => return None,
    };
    method.is_stock_method().then_some(kind)
}

#[derive(Clone, Copy, PartialEq)]
pub enum GeneratorMethod {
    Valid,
    Current,
    Key,
    Next,
    Send,
}

impl GeneratorMethod {
    /// Whether it only looks, once the generator has started.
    pub fn is_question(self) -> bool {
        matches!(self, Self::Valid | Self::Current | Self::Key)
    }
}

pub fn generator_method(method: Callable) -> Option<GeneratorMethod> {
    let kind = match method.name().filter(|_| method.scope() == Some(Class::generator()))?.bytes() {
        b"valid" => GeneratorMethod::Valid,
        b"current" => GeneratorMethod::Current,
        b"key" => GeneratorMethod::Key,
        b"next" => GeneratorMethod::Next,
        b"send" => GeneratorMethod::Send,
        _ => return None,
    };
    method.is_stock_method().then_some(kind)
}
