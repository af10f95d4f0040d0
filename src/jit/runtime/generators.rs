//! Moves a `foreach` over a generator on, without the engine's layers of iterators.

use super::frames::clear_result_if_thrown;
use crate::ffi::{Op, engine, sys};
use crate::jit::ir::UNSETTLED;

/// The generator whose value the loop gets, where it has one and the engine has nothing to find out first.
#[inline(always)]
unsafe fn yielder(generator: *mut sys::zend_generator) -> Option<*mut sys::zend_generator> {
    // SAFETY: a generator that delegates may know the innermost one, which it keeps alive.
    unsafe {
        let innermost = if (*generator).node.parent.is_null() { generator } else { (*generator).node.ptr.root };
        let has_value = |value: &sys::zval| value.tag() != sys::IS_UNDEF;
        let is_suspended = |it: *mut sys::zend_generator| !it.is_null() && !(*it).execute_data.is_null();
        (is_suspended(generator) && is_suspended(innermost) && has_value(&(*innermost).value)).then_some(innermost)
    }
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
