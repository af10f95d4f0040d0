//! Finds what names mean. None of these runs PHP code or reports anything: zero sends native code to the engine.

use super::state::thread;
use crate::ffi::{Class, LiveObject, Op, Operand, Str, engine, sys};
use crate::jit::abi::MemoEntry;
use crate::jit::ir::{NO_CASE, property_answer};
use crate::jit::types::Types;
use std::cell::Cell;

/// Fills a run-time cache slot as the opline's handler would.
unsafe fn remember(cache: *mut usize, offset: u32, answer: Option<usize>) -> usize {
    // SAFETY: the offset is one that the compiler gave the opline in this cache.
    answer.inspect(|&answer| unsafe { *cache.byte_add(offset as usize) = answer }).unwrap_or(0)
}

pub unsafe extern "C" fn run_time_cache(_base: usize, function: *mut sys::zend_op_array) -> usize {
    // SAFETY: native code passes a live user function.
    unsafe { sys::tusk_run_time_cache(function) }.addr()
}

pub unsafe extern "C" fn find_function(cache: *mut usize, opline: usize) -> usize {
    // SAFETY: native code passes a live opline and its function's cache.
    unsafe {
        let op = Op::at(opline);
        let function = engine::function_named_by(op);
        if let Some(code) = function.and_then(|function| function.code()) {
            sys::tusk_run_time_cache(std::ptr::from_ref(code.raw()).cast_mut());
        }
        remember(cache, op.result_number(), function.map(|function| function.address()))
    }
}

pub unsafe extern "C" fn find_class(cache: *mut usize, opline: usize) -> usize {
    // SAFETY: as above.
    unsafe {
        let op = Op::at(opline);
        let Operand::Const(name) = op.op1() else { return 0 };
        remember(cache, op.class_slot(), engine::class_named_by(name).map(Class::address))
    }
}

pub unsafe extern "C" fn find_constant(cache: *mut usize, opline: usize) -> usize {
    // SAFETY: as above.
    unsafe {
        let op = Op::at(opline);
        remember(cache, op.extended_value(), engine::constant_named_by(op).map(|constant| constant.addr()))
    }
}

pub unsafe extern "C" fn find_frameless(cache: *mut usize, opline: usize) -> usize {
    // SAFETY: as above.
    unsafe {
        let op = Op::at(opline);
        let Operand::Const(name) = op.op1() else { return 0 };
        let (builtin, shadowed) = engine::FRAMELESS_VERDICTS;
        let verdict = if name.as_str().and_then(engine::find_function).is_some() { shadowed } else { builtin };
        remember(cache, op.extended_value(), Some(verdict as usize))
    }
}

unsafe fn name_in(key: usize) -> Str<'static> {
    // SAFETY: the caller passes a name with a `memo_tag`.
    unsafe { Str::from_raw((key & !(align_of::<sys::zend_string>() - 1)) as *const _) }
}

/// An answer of `None` is zero, and is not remembered.
unsafe fn answer(
    class: usize,
    key: usize,
    context: usize,
    entry: &Cell<MemoEntry>,
    find: impl FnOnce(Class, Str<'static>) -> Option<usize>,
) -> usize {
    // SAFETY: native code passes an object's class, and a name with a `memo_tag`.
    let (found, name) = unsafe { (Class::from_address(class), name_in(key)) };
    let Some(answer) = found.and_then(|class| find(class, name)) else { return 0 };
    thread().data().remember(entry, MemoEntry { class, key, context, answer });
    answer
}

/// Finds only instance methods that a call simply runs.
pub unsafe extern "C" fn find_method(
    object: *const sys::zend_object,
    key: usize,
    scope: usize,
    entry: &Cell<MemoEntry>,
) -> usize {
    // SAFETY: native code passes a live object and a function's scope.
    unsafe {
        answer((*object).ce.addr(), key, scope, entry, |class, name| {
            let found = class
                .method(name, Class::from_address(scope))
                .filter(|_| LiveObject::from_raw(object).has_standard_methods());
            let method = found.map(|found| found.member).filter(|method| !method.has_flag(sys::ZEND_ACC_STATIC));
            if let Some(method) = method.filter(|method| method.code().is_some()) {
                super::frames::run_time_cache(method);
            }
            Some(method.map_or(0, |method| method.address()))
        })
    }
}

pub unsafe extern "C" fn find_property(class: usize, key: usize, scope: usize, entry: &Cell<MemoEntry>) -> usize {
    // SAFETY: native code passes a function's scope.
    let seen_from = unsafe { Class::from_address(scope) };
    let find = |class: Class, name| {
        let property =
            class.property(name, seen_from).filter(|found| class.has_standard_members() && !found.member.has_hooks());
        Some(property.map_or(0, |found| {
            let types = found.member.declared_type().map_or(Types::ANY, |declared| Types::of_mask(declared.mask()));
            let untyped = if found.member.declared_type().is_none() { property_answer::UNTYPED } else { 0 };
            let writable = untyped
                | i64::from(types.bits()) << property_answer::WRITABLE_TYPES_SHIFT
                | property_answer::MODIFIABLE;
            (i64::from(found.member.offset()) | if found.member.restricts_writes() { 0 } else { writable }) as usize
        }))
    };
    // SAFETY: the arguments are passed on.
    unsafe { answer(class, key, scope, entry, find) }
}

/// That no class has the name is only remembered with the size of the class table, where native code gives that.
pub unsafe extern "C" fn is_instance(class: usize, key: usize, classes: usize, entry: &Cell<MemoEntry>) -> usize {
    let find = |class: Class, name| {
        engine::find_class(name).map(|other| class.is_a(other).into()).or((classes != 0).then_some(0))
    };
    // SAFETY: the arguments are passed on.
    unsafe { answer(class, key, classes, entry, find) }
}

pub unsafe extern "C" fn find_named_class(class: usize, key: usize, context: usize, entry: &Cell<MemoEntry>) -> usize {
    // SAFETY: native code passes a name with a `memo_tag`.
    let Some(found) = engine::find_class(unsafe { name_in(key) }) else { return 0 };
    thread().data().remember(entry, MemoEntry { class, key, context, answer: found.address() });
    found.address()
}

pub unsafe extern "C" fn class_of_name(name: *mut sys::zend_string) -> usize {
    // SAFETY: native code passes a live string.
    engine::find_class(unsafe { Str::from_raw(name) }).map_or(0, Class::address)
}

unsafe fn enum_case(class: usize, number: i64, text: *mut sys::zend_string) -> usize {
    let mut found = std::ptr::null_mut();
    // SAFETY: the caller passes an enum, and null or a live string.
    let is_known = unsafe { sys::tusk_enum_case(class as *mut _, number, text, &raw mut found) };
    if is_known { found.addr().max(NO_CASE) } else { 0 }
}

pub unsafe extern "C" fn find_case_of_int(class: usize, key: usize, number: i64, entry: &Cell<MemoEntry>) -> usize {
    // SAFETY: native code passes an enum.
    let answer = unsafe { enum_case(class, number, std::ptr::null_mut()) };
    if answer != 0 {
        thread().data().remember(entry, MemoEntry { class, key, context: number as usize, answer });
    }
    answer
}

pub unsafe extern "C" fn case_of_string(class: usize, text: *mut sys::zend_string) -> usize {
    // SAFETY: native code passes an enum and a live string.
    unsafe { enum_case(class, 0, text) }
}
