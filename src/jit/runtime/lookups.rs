//! Finds what names mean. None of these runs PHP code or reports anything: zero sends native code to the engine.

use super::state::thread;
use crate::ffi::{Callable, Class, LiveObject, Op, Operand, Str, engine, sys};
use crate::jit::abi::MemoEntry;
use crate::jit::ir::{FallbackSlot, NO_CASE, UNDECIDED, property_answer};
use crate::jit::types::Types;
use std::cell::Cell;

/// Where the memo is to keep an answer. `None` for a name that may not last.
pub type Entry<'a> = Option<&'a Cell<MemoEntry>>;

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
        remember(cache, op.result_number(), engine::function_named_by(op).map(readied))
    }
}

pub unsafe extern "C" fn find_global_function(cache: *mut usize, key: *mut sys::zend_string, offset: u32) -> usize {
    // SAFETY: native code passes a function's cache, and the literal and the offset of one of its oplines.
    unsafe { remember(cache, offset, engine::find_function(Str::from_raw(key)).map(readied)) }
}

pub unsafe extern "C" fn find_class(cache: *mut usize, key: *mut sys::zend_string, offset: u32) -> usize {
    // SAFETY: as above.
    unsafe { remember(cache, offset, engine::find_class_by_key(Str::from_raw(key)).map(Class::address)) }
}

pub unsafe extern "C" fn find_constant(cache: *mut usize, opline: usize) -> usize {
    // SAFETY: native code passes a live opline and its function's cache.
    unsafe {
        let op = Op::at(opline);
        remember(cache, op.extended_value(), engine::constant_named_by(op).map(|constant| constant.addr()))
    }
}

pub unsafe extern "C" fn find_fallback(cache: *mut usize, opline: usize, answer: usize, slot: FallbackSlot) -> usize {
    // SAFETY: as above.
    unsafe {
        if !thread().shadows.may_have(slot.group()) {
            return remember(cache, slot.offset(), Some(answer));
        }
        // Only `JMP_FRAMELESS` has the name there.
        let Operand::Const(name) = Op::at(opline).op1() else { return find_function(cache, opline) };
        let (builtin, shadowed) = engine::FRAMELESS_VERDICTS;
        let verdict = if name.as_str().and_then(engine::find_function).is_some() { shadowed } else { builtin };
        remember(cache, slot.offset(), Some(verdict as usize))
    }
}

unsafe fn name_in(key: usize) -> Str<'static> {
    // SAFETY: the caller passes a name with a `memo_tag`.
    unsafe { Str::from_raw((key & !(align_of::<sys::zend_string>() - 1)) as *const _) }
}

fn keep(entry: Entry, answer: MemoEntry) {
    entry.into_iter().for_each(|entry| thread().data().remember(entry, answer));
}

/// An answer of `None` is zero, and is not remembered.
unsafe fn answer(
    class: usize,
    key: usize,
    context: usize,
    entry: Entry,
    find: impl FnOnce(Class, Str<'static>) -> Option<usize>,
) -> usize {
    // SAFETY: native code passes an object's class, and a name with a `memo_tag`.
    let (found, name) = unsafe { (Class::from_address(class), name_in(key)) };
    let Some(answer) = found.and_then(|class| find(class, name)) else { return 0 };
    keep(entry, MemoEntry { class, key, context, answer });
    answer
}

/// The function's address, once it is ready for the interpreter to call.
pub fn readied(function: Callable) -> usize {
    if function.code().is_some() {
        // SAFETY: it is a user function.
        unsafe { super::frames::run_time_cache(function) };
    }
    function.address()
}

/// Only an instance method that a call simply runs.
pub fn instance_method(object: LiveObject, name: Str, scope: Option<Class>) -> Option<Callable> {
    let found = object.class()?.method(name, scope).filter(|_| object.has_standard_methods())?;
    Some(found.member).filter(|method| !method.has_flag(sys::ZEND_ACC_STATIC))
}

pub unsafe extern "C" fn find_method(object: *const sys::zend_object, key: usize, scope: usize, entry: Entry) -> usize {
    // SAFETY: native code passes a live object and a function's scope.
    unsafe {
        answer((*object).ce.addr(), key, scope, entry, |_, name| {
            Some(instance_method(LiveObject::from_raw(object), name, Class::from_address(scope)).map_or(0, readied))
        })
    }
}

pub unsafe extern "C" fn find_static_method(class: usize, key: usize, scope: usize, entry: Entry) -> usize {
    // SAFETY: native code passes a class and a function's scope.
    unsafe {
        answer(class, key, scope, entry, |class, name| {
            Some(class.static_method(name, Class::from_address(scope)).map_or(0, |found| readied(found.member)))
        })
    }
}

/// What `method_exists()` says where the object's class has no such method.
pub fn without_method(object: LiveObject) -> usize {
    if object.has_standard_methods() { 0 } else { UNDECIDED as usize }
}

pub unsafe extern "C" fn has_method(object: *const sys::zend_object, key: usize, none: usize, entry: Entry) -> usize {
    // SAFETY: native code passes a live object.
    unsafe {
        answer((*object).ce.addr(), key, none, entry, |class, name| {
            Some(class.any_method(name.bytes()).map_or_else(|| without_method(LiveObject::from_raw(object)), |_| 1))
        })
    }
}

pub unsafe extern "C" fn lacks_property(class: usize, key: usize, scope: usize, entry: Entry) -> usize {
    // SAFETY: native code passes a function's scope.
    let seen_from = unsafe { Class::from_address(scope) };
    let lacks = |class: Class, name: Str| {
        let is_plain = class.has_standard_members()
            && !class.has_flag(sys::ZEND_ACC_USE_GUARDS)
            && name.bytes().first() != Some(&0);
        // Who may see a protected one that has been declared again differs between versions.
        let is_hidden =
            || !class.declares_property(name) || seen_from.is_none() && class.property(name, None).is_none();
        Some((is_plain && is_hidden()).into())
    };
    // SAFETY: the arguments are passed on.
    unsafe { answer(class, key, scope, entry, lacks) }
}

pub unsafe extern "C" fn inherits_from(class: usize, ancestor: usize) -> usize {
    // SAFETY: native code passes two classes.
    unsafe { (class == ancestor || sys::instanceof_function_slow(class as *const _, ancestor as *const _)).into() }
}

pub unsafe extern "C" fn load_class(opline: usize) {
    // SAFETY: the frames are in place, and the current one is at this opline, whose class has its lowercase spelling after it.
    unsafe {
        let Operand::Const(name) = Op::at(opline).op1() else { return };
        let [name, key] = [0, 1].map(|index| (*std::ptr::from_ref(name.raw()).add(index)).counted().cast());
        let frame = (*engine::globals()).current_execute_data;
        sys::zend_fetch_class_by_name(
            name,
            key,
            (sys::ZEND_FETCH_CLASS_DEFAULT | sys::ZEND_FETCH_CLASS_EXCEPTION) as _,
        );
        super::frames::clear_result_if_thrown(frame, Op::at(opline));
    }
}

pub unsafe extern "C" fn find_property(class: usize, key: usize, scope: usize, entry: Entry) -> usize {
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
pub unsafe extern "C" fn is_instance(class: usize, key: usize, classes: usize, entry: Entry) -> usize {
    let find = |class: Class, name| {
        engine::find_class(name).map(|other| class.is_a(other).into()).or((classes != 0).then_some(0))
    };
    // SAFETY: the arguments are passed on.
    unsafe { answer(class, key, classes, entry, find) }
}

pub unsafe extern "C" fn find_named_class(class: usize, key: usize, context: usize, entry: Entry) -> usize {
    // SAFETY: native code passes a name with a `memo_tag`.
    let Some(found) = engine::find_class(unsafe { name_in(key) }) else { return 0 };
    keep(entry, MemoEntry { class, key, context, answer: found.address() });
    found.address()
}

unsafe fn enum_case(class: usize, number: i64, text: *mut sys::zend_string) -> usize {
    let mut found = std::ptr::null_mut();
    // SAFETY: the caller passes an enum, and null or a live string.
    let is_known = unsafe { sys::tusk_enum_case(class as *mut _, number, text, &raw mut found) };
    if is_known { found.addr().max(NO_CASE) } else { 0 }
}

pub unsafe extern "C" fn find_case_of_int(class: usize, key: usize, number: i64, entry: Entry) -> usize {
    // SAFETY: native code passes an enum.
    let answer = unsafe { enum_case(class, number, std::ptr::null_mut()) };
    if answer != 0 {
        keep(entry, MemoEntry { class, key, context: number as usize, answer });
    }
    answer
}

pub unsafe extern "C" fn case_of_string(class: usize, text: *mut sys::zend_string) -> usize {
    // SAFETY: native code passes an enum and a live string.
    unsafe { enum_case(class, 0, text) }
}
