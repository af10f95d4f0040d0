//! Finds what a string names, where that string may have been made a moment ago. Zero sends native code to the engine.
//!
//! The memo has these answers by a sketch of the name, so each is checked against the name that it has itself.

use super::lookups::{instance_method, readied, without_method};
use super::state::thread;
use crate::ffi::{Callable, Class, LiveObject, Str, engine, sys};
use crate::jit::abi::{MEMO_ENTRIES, MemoEntry};

type Text = *mut sys::zend_string;

/// Each is odd, so that no class is at the address which it makes.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Class = 1,
    Function = 3,
    Method = 5,
    StaticMethod = 7,
}

/// In the place of a scope, for a method whoever may call it.
const ANY_SCOPE: usize = 1;

#[inline(always)]
fn sketch(name: &[u8]) -> usize {
    match name.first_chunk().zip(name.last_chunk()) {
        Some((&first, &last)) => {
            usize::from_ne_bytes(first).rotate_left(name.len() as u32) ^ usize::from_ne_bytes(last)
        }
        None => name.iter().fold(0, |word, &byte| word << u8::BITS | usize::from(byte)),
    }
}

#[inline(always)]
unsafe fn has_name(kind: Kind, answer: usize, name: Str) -> bool {
    // SAFETY: the answer is a class or a function, as its kind says, that lasts as long as the memo's entries.
    let own = unsafe {
        if kind == Kind::Class { Class::from_address(answer).map(Class::name) } else { Callable::at(answer).name() }
    };
    own.is_some_and(|own| own.as_ptr() == name.as_ptr() || own.bytes() == name.bytes())
}

#[inline(always)]
unsafe fn remembered(
    kind: Kind,
    [owner, context]: [usize; 2],
    name: Text,
    find: impl FnOnce(Str) -> Option<usize>,
) -> usize {
    const SPREAD: usize = 0x9e37_79b9_7f4a_7c15;
    // SAFETY: native code passes a live string, and `find` gives what the kind says.
    unsafe {
        let (name, data) = (Str::from_raw(name), thread().data());
        let (class, key) = (owner | kind as usize, sketch(name.bytes()));
        let slot =
            &data.memo[(class ^ key ^ context << 1).wrapping_mul(SPREAD) >> (usize::BITS - MEMO_ENTRIES.ilog2())];
        let entry = slot.get();
        if (entry.class, entry.key, entry.context) == (class, key, context) && has_name(kind, entry.answer, name) {
            return entry.answer;
        }
        let Some(answer) = find(name) else { return 0 };
        if has_name(kind, answer, name) {
            data.remember(slot, MemoEntry { class, key, context, answer });
        }
        answer
    }
}

/// Inside the class or a descendant, a callable may take its called scope from `$this`.
fn is_called_as_named(method: Callable, class: Class, scope: Option<Class>) -> bool {
    method.has_flag(sys::ZEND_ACC_STATIC) && !scope.is_some_and(|scope| scope.is_a(class))
}

fn qualified_method(name: &[u8], scope: Option<Class>) -> Option<Callable> {
    let colons = name.windows(2).rposition(|pair| pair == b"::")?;
    let class = engine::find_class_by_bytes(&name[..colons])
        .filter(|it| !it.is_internal() && !it.has_flag(sys::ZEND_ACC_TRAIT))?;
    let is_plain =
        |method: &Callable| method.has_flag(sys::ZEND_ACC_PUBLIC) && !method.has_flag(sys::ZEND_ACC_ABSTRACT);
    let method = class.any_method(&name[colons + 2..]).filter(is_plain)?;
    (method.scope() == Some(class) && is_called_as_named(method, class, scope)).then_some(method)
}

pub unsafe extern "C" fn class_of_name(name: Text) -> usize {
    // SAFETY: it finds a class.
    unsafe { remembered(Kind::Class, [0; 2], name, |name| engine::find_class(name).map(Class::address)) }
}

pub unsafe extern "C" fn function_of_name(name: Text, scope: usize) -> usize {
    // SAFETY: it finds a function. Native code passes a function's scope.
    unsafe {
        remembered(Kind::Function, [0; 2], name, |name| {
            let function = engine::find_function_in_any_case(name);
            function.or_else(|| qualified_method(name.bytes(), Class::from_address(scope))).map(readied)
        })
    }
}

pub unsafe extern "C" fn method_of_name(object: *const sys::zend_object, name: Text, scope: usize) -> usize {
    // SAFETY: it finds a function. Native code passes a live object and a function's scope.
    unsafe {
        remembered(Kind::Method, [(*object).ce.addr(), scope], name, |name| {
            instance_method(LiveObject::from_raw(object), name, Class::from_address(scope)).map(readied)
        })
    }
}

pub unsafe extern "C" fn static_method_of_name(class: usize, name: Text, scope: usize) -> usize {
    // SAFETY: it finds a function. Native code passes a class or zero, and a function's scope.
    unsafe {
        remembered(Kind::StaticMethod, [class, scope], name, |name| {
            let (class, scope) = (Class::from_address(class)?, Class::from_address(scope));
            let method = class.static_method(name, scope)?.member;
            is_called_as_named(method, class, scope).then(|| readied(method))
        })
    }
}

pub unsafe extern "C" fn has_method_of_name(object: *const sys::zend_object, name: Text) -> usize {
    // SAFETY: it finds a function. Native code passes a live object.
    unsafe {
        let (class, object) = ((*object).ce.addr(), LiveObject::from_raw(object));
        match remembered(Kind::Method, [class, ANY_SCOPE], name, |name| {
            Some(object.class()?.any_method(name.bytes())?.address())
        }) {
            0 => without_method(object),
            _ => 1,
        }
    }
}
