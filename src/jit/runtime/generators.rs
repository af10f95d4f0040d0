//! Moves a generator on, without the engine's layers of iterators.

use super::callbacks::run_original;
use super::frames::{clear_result_if_thrown, rethrow, slot};
use super::session::Frame;
use super::state::server;
use crate::ffi::{Callable, Op, Zval, engine, sys};
use crate::jit::ir::UNSETTLED;

#[inline(always)]
fn has_value(value: &sys::zval) -> bool {
    value.tag() != sys::IS_UNDEF
}

/// The generator whose value the loop gets, where it has one and the engine has nothing to find out first.
#[inline(always)]
unsafe fn yielder(generator: *mut sys::zend_generator) -> Option<*mut sys::zend_generator> {
    // SAFETY: a generator that delegates may know the innermost one, which it keeps alive.
    unsafe {
        let innermost = if (*generator).node.parent.is_null() { generator } else { (*generator).node.ptr.root };
        let is_suspended = |it: *mut sys::zend_generator| !it.is_null() && !(*it).execute_data.is_null();
        (is_suspended(generator) && is_suspended(innermost) && has_value(&(*innermost).value)).then_some(innermost)
    }
}

/// Whether it waits at a `yield` of its own, and resuming it takes no more than to run its frame.
#[inline(always)]
unsafe fn runs_alone(generator: *mut sys::zend_generator) -> bool {
    // SAFETY: the generator is alive.
    let it = unsafe { &*generator };
    it.node.parent.is_null()
        && !it.execute_data.is_null()
        && has_value(&it.value)
        && !has_value(&it.values)
        && it.frozen_call_stack.is_null()
        && it.flags & !sys::ZEND_GENERATOR_AT_FIRST_YIELD == 0
        && !engine::fiber_is_running()
}

/// For one that `runs_alone`. No extension watches calls.
#[inline(never)]
unsafe fn resume(generator: *mut sys::zend_generator) {
    // SAFETY: the caller holds the generator. Its frame is gone once it has returned or thrown.
    unsafe {
        let (globals, frame) = (engine::globals(), (*generator).execute_data);
        let caller = std::mem::replace(&mut (*globals).current_execute_data, frame);
        (*frame).prev_execute_data = caller;
        (*frame).opline = (*frame).opline.add(1 - engine::SUSPENDED_OPLINE_DISTANCE as usize);
        (*generator).flags = sys::ZEND_GENERATOR_CURRENTLY_RUNNING;
        sys::execute_ex(frame);
        (*generator).flags &= !sys::ZEND_GENERATOR_CURRENTLY_RUNNING;
        let frame = (*generator).execute_data;
        if !frame.is_null() && !(*frame).call.is_null() {
            (*generator).frozen_call_stack = sys::zend_generator_freeze_call_stack(frame);
        }
        (*globals).current_execute_data = caller;
        let stopped_at = || Op::at((*frame).opline.sub(engine::SUSPENDED_OPLINE_DISTANCE as usize).addr());
        if !(*globals).exception.is_null() {
            sys::zend_generator_close(generator, false);
            if !Callable::at((*caller).func.addr()).is_builtin() {
                rethrow(caller);
            }
        } else if !frame.is_null() && stopped_at().opcode() == sys::ZEND_YIELD_FROM {
            // How a delegate starts differs between patch releases.
            sys::zend_generator_resume(generator);
        }
    }
}

/// `Generator::next()`
pub unsafe extern "C" fn next(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is that method's, and current.
    unsafe {
        let generator = (*call).this().cast();
        if has_only(call, 0) && runs_alone(generator) { resume(generator) } else { run_original(call, result) }
    }
}

/// `Generator::send()`
pub unsafe extern "C" fn send(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is that method's, and current. A `yield` whose result is used has left null there.
    unsafe {
        let generator: *mut sys::zend_generator = (*call).this().cast();
        if !has_only(call, 1) || !runs_alone(generator) {
            return run_original(call, result);
        }
        if let Some(target) = (*generator).send_target.as_mut() {
            target.copy_from(&*slot(call, 0));
        }
        resume(generator);
        let innermost = sys::tusk_innermost_generator(generator);
        if !(*generator).execute_data.is_null() {
            (*result).copy_from(Zval::from_raw(&(*innermost).value).through_reference().raw());
        }
    }
}

unsafe fn has_only(call: Frame, arg_count: u32) -> bool {
    // SAFETY: the frame is current.
    unsafe { (*call).arg_count() == arg_count && (*call).info() & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS == 0 }
}

/// Gives the generator that has the next value, `UNSETTLED`, or zero at the end or on an exception.
///
/// It leaves the iterator as before its first round, in which the handler only takes the value. So the opline can
/// still be run again.
pub unsafe extern "C" fn advance(iterator: *mut sys::zend_object_iterator) -> usize {
    // SAFETY: the frames are in place, and the current one is at the loop's opline and holds a generator's iterator.
    unsafe {
        let (globals, generator) = (engine::globals(), (*iterator).data.counted().cast::<sys::zend_generator>());
        if (*iterator).index != u64::MAX {
            let (frame, functions) = ((*globals).current_execute_data, &*(*iterator).funcs);
            let op = Op::at((*frame).opline.addr());
            match yielder(generator) {
                _ if runs_alone(generator) && !server().calls_were_watched => resume(generator),
                Some(_) => sys::zend_generator_resume(generator),
                None => functions.move_forward.unwrap_unchecked()(iterator),
            }
            let has_thrown = || !(*globals).exception.is_null();
            let is_valid =
                || yielder(generator).is_some() || functions.valid.unwrap_unchecked()(iterator) == sys::SUCCESS;
            if has_thrown() || !is_valid() || has_thrown() {
                clear_result_if_thrown(frame, op);
                return 0;
            }
            (*iterator).index = u64::MAX;
        }
        yielder(generator).map_or(UNSETTLED, |it| it.addr())
    }
}
