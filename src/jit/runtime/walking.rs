//! `array_walk()`, with a cheap call for each element.

use super::callbacks::{Callback, run_original};
use super::frames::slot;
use super::release::release;
use super::session::Frame;
use super::values::{new_reference, separate_array};
use crate::ffi::{Zval, engine, sys};

/// A walk that is under way. The callback may change the array, or put anything else in its variable.
struct Walk {
    variable: *mut sys::zval,
    /// The number of the position that the engine moves when the table changes.
    tracker: u32,
}

impl Walk {
    /// The variable's table as it is now, and the position in it.
    #[inline(always)]
    unsafe fn locate(&self) -> Option<(*mut sys::zend_array, u32)> {
        // SAFETY: the builtin's frame holds the variable.
        unsafe {
            match Zval::from_raw(self.variable).type_code() {
                sys::IS_ARRAY => {
                    let position = sys::zend_hash_iterator_pos_ex(self.tracker, self.variable);
                    Some(((*self.variable).counted().cast(), position))
                }
                sys::IS_OBJECT => {
                    let object: *mut sys::zend_object = (*self.variable).counted().cast();
                    let table = (*(*object).handlers).get_properties.unwrap_unchecked()(object);
                    Some((table, sys::zend_hash_iterator_pos(self.tracker, table)))
                }
                _ => {
                    sys::zend_type_error(c"Iterated value is no longer an array or object".as_ptr());
                    None
                }
            }
        }
    }

    /// Moves past the next element. Gives a reference to it and its key, each with a count.
    #[inline(always)]
    unsafe fn take_next(&self, (table, mut position): (*mut sys::zend_array, u32)) -> Option<[sys::zval; 2]> {
        // SAFETY: the table is the variable's, and only an object's points to slots.
        unsafe {
            let [mut reference, mut key] = [sys::zval::undefined(); 2];
            while reference.tag() == sys::IS_UNDEF {
                let entry = sys::zend_hash_get_current_data_ex(table, &raw mut position).as_mut()?;
                let is_declared = entry.tag() == sys::IS_INDIRECT;
                let element = if is_declared { &mut *entry.counted().cast::<sys::zval>() } else { entry };
                match element.tag() {
                    sys::IS_UNDEF | sys::IS_REFERENCE_EX => {}
                    _ if is_declared => sys::tusk_property_bind((*self.variable).counted().cast(), element),
                    tag => element.set_parts((new_reference(element.bits(), tag).addr() as i64, sys::IS_REFERENCE_EX)),
                }
                reference.copy_from(element);
                if reference.tag() != sys::IS_UNDEF {
                    sys::zend_hash_get_current_key_zval_ex(table, &raw mut key, &raw mut position);
                }
                sys::zend_hash_move_forward_ex(table, &raw mut position);
            }
            (*(*engine::globals()).ht_iterators.add(self.tracker as usize)).pos = position;
            Some([reference, key])
        }
    }
}

/// The callback, and the variable, where that holds an array with elements.
unsafe fn operands(call: Frame) -> Option<(Callback, *mut sys::zval)> {
    // SAFETY: the frame is current, and has a first argument where it has a second.
    unsafe {
        let warns = |it: &Callback| (1..(*call).arg_count()).any(|index| it.function.takes_reference(index));
        let callback =
            Callback::find(call, 1).filter(|it| !it.function.is_builtin() && (*call).arg_count() <= 3 && !warns(it))?;
        let reference = Zval::from_raw(slot(call, 0));
        (reference.type_code() == sys::IS_REFERENCE && reference.through_reference().live_array()?.count() != 0)
            .then(|| (callback, &raw mut (*reference.raw().counted().cast::<sys::zend_reference>()).val))
    }
}

pub unsafe extern "C" fn array_walk(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is this builtin's, and holds the variable, the callback and the extra argument throughout.
    unsafe {
        let Some((callback, variable)) = operands(call) else { return run_original(call, result) };
        let mut table: *mut sys::zend_array = (*variable).counted().cast();
        if (*table).gc.refcount > 1 {
            table = separate_array(table);
            (*variable).set_parts((table.addr() as i64, sys::IS_ARRAY_EX));
        }
        let (walk, by_reference) =
            (Walk { variable, tracker: sys::zend_hash_iterator_add(table, 0) }, callback.function.takes_reference(0));
        let mut place = Some((table, 0));
        while let Some([reference, key]) = place.and_then(|place| walk.take_next(place)) {
            let (element, mut answer) = (Zval::from_raw(&reference), sys::zval::undefined());
            let argument = |index| match index {
                0 if by_reference => element,
                0 => element.through_reference(),
                1 => Zval::from_raw(&key),
                _ => Zval::from_raw(slot(call, index)).through_reference(),
            };
            callback.call_with_references((0..(*call).arg_count()).map(argument), &raw mut answer);
            [answer, reference, key].iter().for_each(|value| release(value));
            place = walk.locate().filter(|_| (*engine::globals()).exception.is_null());
        }
        sys::zend_hash_iterator_del(walk.tracker);
        (*result).set_tag(sys::IS_TRUE);
    }
}
