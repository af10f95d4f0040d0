//! Calls a callable from inside a builtin's frame, as the engine would, without looking at it anew for each call.

use super::callables::{class_of_name, function_of_name, method_of_name, static_method_of_name};
use super::frames::{pop, push_call, push_closure_call, slot};
use super::release::release_unrooted;
use super::session::Frame;
use crate::ffi::{Callable, Class, LiveArray, LiveObject, Protocol, Zval, engine, sys};

#[derive(Clone, Copy)]
enum Receiver {
    Closure(*mut sys::zend_object),
    Object(*mut sys::zend_object),
    CalledScope(usize),
}

/// The callable that it was found in keeps it alive.
#[derive(Clone, Copy)]
pub struct Callback {
    pub function: Callable,
    receiver: Receiver,
}

unsafe fn method_in(pair: LiveArray, scope: usize) -> Option<(usize, Receiver)> {
    (pair.count() == 2 && pair.is_dense_list()).then_some(())?;
    let (owner, name) = (pair.at(0)?.1, pair.at(1)?.1.as_str()?.as_ptr());
    // SAFETY: the array holds both, and the scope is a function's.
    unsafe {
        if owner.live_object().is_some() {
            let object = owner.raw().counted().cast();
            return Some((method_of_name(object, name, scope), Receiver::Object(object)));
        }
        let class = class_of_name(owner.as_str()?.as_ptr());
        Some((static_method_of_name(class, name, scope), Receiver::CalledScope(class)))
    }
}

/// What a value calls, where that takes no autoloader, magic method or warning to find out.
#[inline(always)]
unsafe fn resolve(callable: Zval, scope: usize) -> Option<Callback> {
    // SAFETY: the value is alive, and the scope is a function's.
    unsafe {
        let (address, receiver) = match callable.type_code() {
            sys::IS_STRING => match function_of_name(callable.raw().counted().cast(), scope) {
                0 => return None,
                address => (address, Receiver::CalledScope(Callable::at(address).scope().map_or(0, Class::address))),
            },
            sys::IS_ARRAY => method_in(callable.live_array()?, scope)?,
            _ => (
                callable.live_object()?.closure_function()?.address(),
                Receiver::Closure(callable.raw().counted().cast()),
            ),
        };
        Some(Callback { function: Callable::from_raw(address as *const _)?, receiver })
    }
}

pub unsafe extern "C" fn is_surely_callable(payload: i64, tag: u32, scope: usize) -> usize {
    // SAFETY: native code passes a live value, and a function's scope.
    unsafe {
        let value = sys::zval::of((payload, tag));
        let value = Zval::from_raw(&value);
        let can_be_invoked = |class: Class| class.is_plain() && class.protocol_method(Protocol::Invoke).is_some();
        (resolve(value, scope).is_some() || value.live_object().and_then(LiveObject::class).is_some_and(can_be_invoked))
            .into()
    }
}

impl Callback {
    /// The builtin's argument at that index, if that is a user function that takes its arguments by value.
    #[inline(always)]
    pub unsafe fn of_argument(call: Frame, index: u32) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::find(call, index) }.filter(|it| !it.function.is_builtin() && it.function.takes_only_values())
    }

    /// Likewise for any user function, or a builtin function by its name, where the call has nothing that is the engine's
    /// to deal with.
    #[inline(always)]
    pub unsafe fn find(call: Frame, index: u32) -> Option<Self> {
        // SAFETY: the frame is current, and was called by user code.
        unsafe {
            let is_plain = index < (*call).arg_count()
                && (*engine::globals()).fake_scope.is_null()
                && (*call).info() & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS == 0;
            let callable = is_plain.then(|| Zval::from_raw(slot(call, index)))?;
            let scope = Callable::at((*(*call).prev_execute_data).func.addr()).scope_address();
            resolve(callable, scope).filter(|Self { function, receiver }| {
                !function.has_call_notice() && (!function.is_builtin() || matches!(receiver, Receiver::CalledScope(0)))
            })
        }
    }

    pub fn returns_a_value(&self) -> bool {
        !self.function.has_flag(sys::ZEND_ACC_RETURN_REFERENCE)
    }

    /// For a builtin. No exception is pending before.
    pub unsafe fn call_builtin(self, argument: Zval, result: *mut sys::zval) {
        // SAFETY: the frame is filled before it runs, and is the last on the VM stack afterwards.
        unsafe {
            let (globals, frame) =
                (engine::globals(), push_call(self.function.as_ptr().cast_mut(), sys::ZEND_CALL_DYNAMIC, 1));
            (*frame).set_this(std::ptr::null_mut());
            (*slot(frame, 0)).copy_from(argument.raw());
            (*frame).prev_execute_data = std::mem::replace(&mut (*globals).current_execute_data, frame);
            (*result).set_tag(sys::IS_NULL);
            self.function.run(frame, result);
            (*globals).current_execute_data = (*frame).prev_execute_data;
            release_unrooted(slot(frame, 0));
            if engine::is_interrupted() {
                sys::tusk_answer_interrupt((*frame).prev_execute_data);
            }
            pop(frame);
        }
    }

    /// For a user function. Leaves the result undefined if it throws. No exception is pending before.
    #[inline(always)]
    pub unsafe fn call<'a>(self, arguments: impl ExactSizeIterator<Item = Zval<'a>>, result: *mut sys::zval) {
        // SAFETY: the caller's promise.
        unsafe { self.call_with_references(arguments.map(Zval::through_reference), result) }
    }

    /// Likewise, with references where the function takes them, and nowhere else.
    #[inline(always)]
    pub unsafe fn call_with_references<'a>(
        self,
        arguments: impl ExactSizeIterator<Item = Zval<'a>>,
        result: *mut sys::zval,
    ) {
        let (count, function) = (arguments.len() as u32, self.function.as_ptr().cast_mut());
        // SAFETY: the frame is filled before it runs. The engine leaves a frame that C code has called to that code.
        unsafe {
            let push = |info, this| {
                let frame = push_call(function, sys::ZEND_CALL_DYNAMIC | info, count);
                (*frame).set_this(this);
                frame
            };
            let frame = match self.receiver {
                Receiver::Closure(closure) => {
                    (*closure).gc.refcount += 1;
                    push_closure_call(closure, count)
                }
                Receiver::Object(object) => push(sys::ZEND_CALL_HAS_THIS, object.cast()),
                Receiver::CalledScope(class) => push(0, class as *mut _),
            };
            (*frame).set_info((*frame).info() | sys::ZEND_CALL_TOP);
            (0..).zip(arguments).for_each(|(index, value)| (*slot(frame, index)).copy_from(value.raw()));
            (*result).set_tag(sys::IS_UNDEF);
            sys::zend_init_func_execute_data(frame, function.cast(), result);
            sys::execute_ex(frame);
            pop(frame);
        }
    }
}

/// For a call that its substitute does not handle.
pub unsafe fn run_original(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is current, and holds a builtin and its arguments.
    unsafe { Callable::at((*call).func.addr()).run(call, result) }
}

#[inline(always)]
unsafe fn pass_on<'a>(callback: Callback, arguments: impl ExactSizeIterator<Item = Zval<'a>>, result: *mut sys::zval) {
    // SAFETY: the builtin's frame is current, and holds the callback and the arguments.
    unsafe {
        let mut value = sys::zval::undefined();
        callback.call(arguments, &raw mut value);
        if value.tag() != sys::IS_UNDEF {
            (*result).set_parts(value.parts());
        }
    }
}

unsafe fn returning_a_value(call: Frame) -> Option<Callback> {
    // SAFETY: the caller's promise.
    unsafe { Callback::of_argument(call, 0) }.filter(Callback::returns_a_value)
}

pub unsafe extern "C" fn call_user_func(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is current, and holds as many arguments as it counts.
    unsafe {
        let Some(callback) = returning_a_value(call) else { return run_original(call, result) };
        pass_on(callback, (1..(*call).arg_count()).map(|index| Zval::from_raw(slot(call, index))), result);
    }
}

pub unsafe extern "C" fn call_user_func_array(call: Frame, result: *mut sys::zval) {
    // SAFETY: the frame is current, and a dense list has as many elements as it counts.
    unsafe {
        let list = ((*call).arg_count() == 2).then(|| Zval::from_raw(slot(call, 1)).live_array()).flatten();
        let Some((list, callback)) = list.filter(|list| list.is_dense_list()).zip(returning_a_value(call)) else {
            return run_original(call, result);
        };
        let elements = (*(*slot(call, 1)).counted().cast::<sys::zend_array>()).elements();
        pass_on(callback, (0..list.count() as usize).map(|index| Zval::from_raw(elements.add(index))), result);
    }
}
