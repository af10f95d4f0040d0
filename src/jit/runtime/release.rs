//! Frees values for native code, which gives the interpreter its state only if other code is about to run.

use super::session::{NativeFrame, Session};
use super::state::thread;
use super::{exits, frames, rebuild, stack};
use crate::ffi::{LiveFrame, Op, Published, engine, layout, sys};
use crate::jit::abi::ExitRecord;
use crate::jit::ir::Action;
use std::ptr;

type Counted = *mut sys::zend_refcounted;

static ENGINE_COLLECTOR: Published<unsafe extern "C" fn() -> libc::c_int> = Published::none();

#[cold]
unsafe fn show_frames(for_collector: bool) {
    // SAFETY: while an exit is pending, its native frame is on the stack with the registers saved.
    unsafe {
        if let Some(exit) = thread().pending_exit.take() {
            rebuild::rebuild(exit, &*(thread().pending_native.get() as *const _));
            thread().collector_ran.set(for_collector);
        }
    }
}

unsafe fn unallocated_objects() -> u32 {
    thread().pending_exit.get().map_or(0, |exit| {
        // SAFETY: while an exit is pending, its native frame is on the stack with the registers saved.
        let actions =
            exit.steps(unsafe { &*(thread().pending_native.get() as *const NativeFrame) }).map(|step| step.action);
        let is_allocation =
            |action: &Action| !matches!(action, Action::Frame | Action::Zval | Action::Call | Action::ClosureCall);
        // A snapshot starts with them.
        actions.take_while(is_allocation).filter(|action| matches!(action, Action::Object | Action::Closure)).count()
            as u32
    })
}

unsafe extern "C" fn collect_cycles() -> libc::c_int {
    // SAFETY: the engine wants a collection, and that is the function which it would have called.
    unsafe {
        show_frames(true);
        ENGINE_COLLECTOR.get().expect("the engine has a collector")()
    }
}

/// A decrement that is not the last can start the collector, which reads frames and runs destructors.
pub fn watch_collector() {
    // SAFETY: at start-up, on the one thread, as the hook is meant to be used.
    unsafe { ENGINE_COLLECTOR.set(ptr::replace(&raw mut sys::gc_collect_cycles, Some(collect_cycles))) };
}

/// An extension that hooked earlier, and has shut down earlier, has taken ours out with its own.
pub fn stop_watching_collector() {
    // SAFETY: at shutdown, on the one thread.
    unsafe {
        if sys::gc_collect_cycles.map(|hook| hook as *const ()) == Some(collect_cycles as *const ()) {
            sys::gc_collect_cycles = ENGINE_COLLECTOR.get().copied();
        }
    }
}

/// Finishes a release whose decrement native code has done. Returns zero to go on there, or the opline to leave for.
pub unsafe extern "C" fn settle_quietly(
    native: *mut NativeFrame,
    exit: &'static ExitRecord,
    counted: Counted,
) -> usize {
    thread().pending_exit.set(Some(exit));
    thread().pending_native.set(native.addr());
    // SAFETY: native code owned the value, and its stub saved the registers for this exit.
    unsafe {
        settle(counted);
        if thread().pending_exit.take().is_none() { leave_after_release(&mut *native, exit) } else { 0 }
    }
}

#[cold]
unsafe fn leave_after_release(native: &mut NativeFrame, exit: &ExitRecord) -> usize {
    // SAFETY: `show_frames` has rebuilt the state, whose innermost frame is current.
    unsafe {
        let frame = (*engine::globals()).current_execute_data;
        rebuild::finish_releases(exit, native);
        let root = exits::root_frame(frame, exit);
        native.session = Session::finishing(root, (*root).prev_execute_data);
        if !thread().collector_ran.get() {
            exits::note(exit, LiveFrame::from_raw(frame));
        }
        // A function that is returning is past its own `catch`.
        let is_returning = Op::at(exit.departure.opline).opcode() == sys::ZEND_RETURN;
        let goes_on = (*engine::globals()).exception.is_null() || is_returning;
        if goes_on { exits::resume_address(exit) } else { frames::rethrow(frame) }
    }
}

/// Frees a value whose count has reached zero, or tells the collector of one whose count has not.
#[inline(always)]
pub unsafe extern "C" fn settle(counted: Counted) {
    // SAFETY: the caller has just given up a count of it.
    unsafe { if (*counted).gc.refcount == 0 { destroy(counted) } else { offer_to_collector(counted) } }
}

#[inline(always)]
unsafe fn offer_to_collector(mut counted: Counted) {
    // SAFETY: the value is alive, and so is whatever a reference holds.
    unsafe {
        if (*counted).gc.type_info() == sys::GC_REFERENCE {
            let inner = &(*counted.cast::<sys::zend_reference>()).val;
            if u32::from(inner.type_flags()) & sys::IS_TYPE_COLLECTABLE == 0 {
                return;
            }
            counted = inner.counted();
        }
        if (*counted).gc.may_be_new_root() {
            sys::gc_possible_root(counted);
        }
    }
}

#[inline(always)]
pub(super) unsafe fn release_counted(counted: Counted) {
    // SAFETY: the caller owns a count.
    unsafe {
        (*counted).gc.refcount -= 1;
        settle(counted);
    }
}

#[inline(always)]
pub(super) unsafe fn release(value: *const sys::zval) {
    // SAFETY: the caller owns the value.
    unsafe {
        if (*value).is_counted() {
            release_counted((*value).counted());
        }
    }
}

/// As the engine releases arguments: without telling the collector.
#[inline(always)]
pub(super) unsafe fn release_unrooted(value: *const sys::zval) {
    // SAFETY: the caller owns the value.
    unsafe {
        if (*value).is_counted() {
            let counted = (*value).counted();
            (*counted).gc.refcount -= 1;
            if (*counted).gc.refcount == 0 {
                destroy(counted);
            }
        }
    }
}

#[cold]
unsafe fn destroy_in_engine(counted: Counted) {
    // SAFETY: the value is dead, and once the frames are in place any code may run.
    unsafe {
        show_frames(false);
        sys::rc_dtor_func(counted);
    }
}

#[inline(always)]
pub(super) unsafe fn destroy(counted: Counted) {
    // SAFETY: the value is dead, and its header says what it is.
    unsafe {
        match (*counted).gc.type_info() & sys::GC_TYPE_MASK {
            sys::IS_STRING => sys::tusk_heap_free(counted.cast()),
            sys::IS_OBJECT => destroy_object(counted.cast()),
            sys::IS_ARRAY => destroy_array(counted.cast()),
            sys::IS_REFERENCE => destroy_reference(counted.cast()),
            _ => destroy_in_engine(counted),
        }
    }
}

#[inline(never)]
unsafe fn destroy_reference(reference: *mut sys::zend_reference) {
    // SAFETY: the reference is dead, and owned its value.
    unsafe {
        release(&raw const (*reference).val);
        sys::tusk_reference_free(reference);
    }
}

#[inline(always)]
unsafe fn withdraw_from_collector(counted: Counted) {
    // SAFETY: the header says whether the collector holds it.
    unsafe {
        if (*counted).gc.type_info() & sys::GC_INFO_MASK != 0 {
            sys::gc_remove_from_buffer(counted);
        }
    }
}

#[inline(never)]
unsafe fn destroy_array(array: *mut sys::zend_array) {
    // SAFETY: the array is dead. Its first `nNumUsed` elements are initialised, and follow the hash part.
    unsafe {
        let holds_values =
            (*array).pDestructor.is_some_and(|it| it as usize == sys::zval_ptr_dtor as *const () as usize);
        if (*array).iterator_count() != 0 || !holds_values || !stack::has_room_to_recurse() {
            return destroy_in_engine(array.cast());
        }
        withdraw_from_collector(array.cast());
        let (flags, elements, buckets, used) =
            ((*array).flags(), (*array).elements(), (*array).buckets(), (*array).nNumUsed as usize);
        if flags & sys::HASH_FLAG_PACKED != 0 {
            (0..used).for_each(|index| release(elements.add(index)));
        } else if flags & sys::HASH_FLAG_STATIC_KEYS != 0 {
            (0..used).for_each(|index| release(&raw const (*buckets.add(index)).val));
        } else {
            for bucket in (0..used).map(|index| buckets.add(index)).filter(|&it| (*it).val.tag() != sys::IS_UNDEF) {
                release(&raw const (*bucket).val);
                let key = (*bucket).key;
                if !key.is_null() && (*key).gc.type_info() & sys::IS_STR_INTERNED == 0 {
                    sys::tusk_string_release(key);
                }
            }
        }
        sys::tusk_array_free(array);
    }
}

/// Where the store of objects has it.
#[inline(always)]
unsafe fn bucket_of(object: *mut sys::zend_object) -> *mut *mut sys::zend_object {
    // SAFETY: the object's handle is its index there.
    unsafe { (*engine::globals()).objects_store.object_buckets.add((*object).handle as usize) }
}

/// Keeps the store and the collector from a dead object, should a destructor of what it held look through them.
#[inline(always)]
unsafe fn hide(object: *mut sys::zend_object) {
    // SAFETY: the store skips buckets with this bit.
    unsafe {
        *bucket_of(object) = object.map_addr(|it| it | sys::OBJ_BUCKET_INVALID as usize);
        withdraw_from_collector(object.cast());
    }
}

/// Whether nothing but its properties has a say in how it is freed.
#[inline(always)]
unsafe fn is_plain(object: *mut sys::zend_object) -> bool {
    // SAFETY: the object is dead, but whole.
    unsafe {
        ptr::eq((*object).handlers, &raw const sys::std_object_handlers)
            && (*(*object).ce).destructor.is_null()
            && !engine::is_lazy(object)
    }
}

#[inline(never)]
unsafe fn destroy_object(object: *mut sys::zend_object) {
    // SAFETY: the object is dead.
    unsafe {
        if (*object).gc.type_info() & (sys::IS_OBJ_WEAKLY_REFERENCED | sys::IS_OBJ_FREE_CALLED) != 0
            || !stack::has_room_to_recurse()
        {
            return destroy_in_engine(object.cast());
        }
        if !is_plain(object)
            || (*(*object).ce).ce_flags & sys::ZEND_ACC_USE_GUARDS != 0
            || !(*object).properties.is_null()
        {
            return destroy_unusual_object(object);
        }
        hide(object);
        release_declared_properties(object);
        sys::tusk_object_free(object);
    }
}

/// A closure, or an object with a table of properties or with magic accessors.
#[inline(never)]
unsafe fn destroy_unusual_object(object: *mut sys::zend_object) {
    // SAFETY: the object is dead. The guards of its magic accessors, if it has any, follow its properties.
    unsafe {
        let class = (*object).ce;
        // A dump gives an object a table of properties, and shows its id. So that must not go to an older object.
        let is_closure = class == sys::zend_ce_closure;
        let older = if is_closure || !(*object).properties.is_null() { unallocated_objects() } else { 0 };
        let store = &(*engine::globals()).objects_store;
        if older != 0 && (is_closure || store.top + older > store.size) {
            show_frames(false);
        }
        if is_closure {
            return destroy_closure(object);
        }
        let end =
            (&raw mut (*object).properties_table).cast::<sys::zval>().add((*class).default_properties_count as usize);
        let guards = ((*class).ce_flags & sys::ZEND_ACC_USE_GUARDS != 0).then_some(end);
        if !is_plain(object) || guards.is_some_and(|guards| (*guards).tag() & sys::Z_TYPE_MASK == sys::IS_ARRAY) {
            return destroy_in_engine(object.cast());
        }
        hide(object);
        release_dynamic_properties((*object).properties);
        release_declared_properties(object);
        guards.into_iter().for_each(|name| release(name));
        sys::tusk_object_free(object);
        if older != 0 && thread().pending_exit.get().is_some() {
            sys::tusk_object_postpone_id(older);
        }
    }
}

#[inline(always)]
unsafe fn release_declared_properties(object: *mut sys::zend_object) {
    // SAFETY: the object is dead, and its header is followed by its class's properties.
    unsafe {
        let properties = (&raw mut (*object).properties_table).cast::<sys::zval>();
        for property in (0..(*(*object).ce).default_properties_count as usize).map(|index| properties.add(index)) {
            if (*property).tag() == sys::IS_REFERENCE_EX
                && !(*(*property).counted().cast::<sys::zend_reference>()).type_sources().is_null()
            {
                sys::tusk_object_untype_reference(object, property);
            }
            release(property);
        }
    }
}

#[inline(always)]
unsafe fn release_dynamic_properties(table: *mut sys::zend_array) {
    // SAFETY: the dead object owned a count of its table, if it had one. The collector makes one that it frees null.
    unsafe {
        if !table.is_null() && (*table).gc.type_info() & sys::GC_IMMUTABLE == 0 {
            (*table).gc.refcount -= 1;
            if (*table).gc.refcount == 0 && (*table).gc.type_info() & sys::GC_TYPE_MASK == sys::IS_ARRAY {
                destroy_array(table);
            }
        }
    }
}

/// Releases what it has captured. The engine then frees the rest, which runs no other code unless that is the last of
/// its `$this` or of its oplines.
unsafe fn destroy_closure(closure: *mut sys::zend_object) {
    // SAFETY: the closure is dead, and holds its function and its `$this`. A real one owns its static variables.
    unsafe {
        let code = closure.byte_add(layout::closure::FUNCTION as usize).cast::<sys::zend_op_array>();
        if u32::from((*code).type_) != sys::ZEND_USER_FUNCTION || (*code).fn_flags & sys::ZEND_ACC_FAKE_CLOSURE != 0 {
            return destroy_in_engine(closure.cast());
        }
        let captured = std::mem::take(&mut (*code).static_variables_ptr__ptr).cast::<sys::zend_array>();
        if !captured.is_null() {
            (*code).static_variables = ptr::null_mut();
            hide(closure);
            destroy_array(captured);
            *bucket_of(closure) = closure;
        }
        let this = &*closure.byte_add(layout::closure::THIS as usize).cast::<sys::zval>();
        if this.is_counted() && (*this.counted()).gc.refcount == 1 || (*code).refcount.as_ref() == Some(&1) {
            show_frames(false);
        }
        sys::rc_dtor_func(closure.cast());
    }
}
