//! Functions as their callers see them: signature, flags and frame size.

use super::symbols::ClassView;
use super::{Class, DeclaredType, OpArray, Str, census, engine, layout, sys};
use std::ptr;

pub type BuiltinHandler = unsafe extern "C" fn(*mut sys::zend_execute_data, *mut sys::zval);

/// A user function or a builtin. Only the fields that both have are read through this view.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Callable(*const sys::zend_function);

/// Where a function keeps a pointer that each request sets anew.
pub enum RequestPointer {
    /// In the request's table, this many bytes from its base.
    InTable(i32),
    /// In the function itself.
    InPlace,
}

impl RequestPointer {
    /// Set in the field where it holds an offset.
    pub const OFFSET_BIT: usize = 1;

    #[inline]
    fn of(field: usize) -> Self {
        if field & Self::OFFSET_BIT == 0 { Self::InPlace } else { Self::InTable(field as i32) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Value,
    Reference,
    /// By reference where the argument is a variable.
    Either,
}

macro_rules! common {
    ($callable:expr, $field:ident) => {
        // SAFETY: a `Callable` is alive, and every kind of function starts with the common fields.
        unsafe { (*$callable.0).common.$field }
    };
}

impl Callable {
    pub const CALL_NOTICES: u32 = sys::ZEND_ACC_DEPRECATED | engine::ACC_NODISCARD | sys::ZEND_ACC_CALL_VIA_TRAMPOLINE;

    /// # Safety
    /// `address` is that of a function that lives while the view is used.
    pub unsafe fn at(address: usize) -> Self {
        Self(address as *const sys::zend_function)
    }

    /// # Safety
    /// `raw` is null, or as `at` requires.
    pub unsafe fn from_raw(raw: *const sys::zend_function) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    /// One that every request has.
    pub fn builtin(lower_case_name: &[u8]) -> Option<Self> {
        // SAFETY: the shim returns only functions that last as long as the process.
        unsafe { Self::from_raw(sys::tusk_builtin_function(lower_case_name.as_ptr().cast(), lower_case_name.len())) }
    }

    /// The builtin behind a frameless call's `extended_value`.
    pub fn frameless(number: u32) -> Option<Self> {
        // SAFETY: the compiler took the number from the engine's table, which lasts as long as the process.
        unsafe { Self::from_raw(sys::tusk_frameless_function(number)) }
    }

    pub fn as_ptr(self) -> *const sys::zend_function {
        self.0
    }

    pub fn address(self) -> usize {
        self.0.addr()
    }

    #[inline]
    pub fn flags(self) -> u32 {
        common!(self, fn_flags)
    }

    #[inline]
    pub fn has_flag(self, flags: u32) -> bool {
        self.flags() & flags != 0
    }

    /// Whether the engine has more to do for a call than to run it.
    #[inline]
    pub fn has_call_notice(self) -> bool {
        self.has_flag(Self::CALL_NOTICES)
    }

    pub fn name(self) -> Option<Str<'static>> {
        let name = common!(self, function_name);
        // SAFETY: a name lives as long as its function.
        (!name.is_null()).then(|| unsafe { Str::from_raw(name) })
    }

    /// Empty for top-level code.
    pub fn name_bytes(self) -> &'static [u8] {
        self.name().map_or(&[], Str::bytes)
    }

    /// Its class, linked or not.
    pub fn declaring_class(self) -> Option<ClassView<'static>> {
        let scope = common!(self, scope);
        // SAFETY: a function's scope outlives it.
        unsafe { scope.as_ref() }.map(ClassView)
    }

    pub fn scope_address(self) -> usize {
        common!(self, scope).addr()
    }

    /// `None` also where the class is not linked yet.
    pub fn scope(self) -> Option<Class> {
        let address = self.scope_address();
        // SAFETY: a function's scope outlives it.
        unsafe { Class::from_address(address) }
    }

    #[inline]
    pub fn is_builtin(self) -> bool {
        u32::from(common!(self, type_)) == sys::ZEND_INTERNAL_FUNCTION
    }

    #[inline]
    pub fn code(self) -> Option<OpArray<'static>> {
        // SAFETY: every function that is not internal is an op_array.
        (!self.is_builtin()).then(|| unsafe { OpArray::from_raw(self.0.cast()) })
    }

    /// The C function of a builtin.
    pub fn handler(self) -> Option<usize> {
        // SAFETY: a function that has no oplines is an internal one.
        self.code().is_none().then(|| unsafe { (*self.0).internal_function.handler })?.map(|handler| handler as usize)
    }

    /// Runs a builtin's C function.
    ///
    /// # Safety
    /// It is a builtin, `frame` is a call of it, and `result` may be written.
    #[inline(always)]
    pub unsafe fn run(self, frame: *mut sys::zend_execute_data, result: *mut sys::zval) {
        // SAFETY: the caller's promise; a builtin that can be called has a function.
        unsafe { (*self.0).internal_function.handler.unwrap_unchecked()(frame, result) }
    }

    /// Whether every request of every worker finds it at this address.
    pub fn is_shared(self) -> bool {
        if self.has_flag(sys::ZEND_ACC_CLOSURE | sys::ZEND_ACC_CALL_VIA_TRAMPOLINE) {
            return false;
        }
        match self.code() {
            Some(_) => self.has_flag(sys::ZEND_ACC_IMMUTABLE) && self.scope().is_none_or(Class::is_shared),
            None => {
                super::engine::THREADS_SHARE_BUILTINS
                    && self.scope_address() == 0
                    && census::is_in_every_process(self.address(), self.module())
            }
        }
    }

    /// Whether it may be gone before the request ends, as a method that a PDO driver gives one connection is.
    pub fn is_transient(self) -> bool {
        self.has_flag(sys::ZEND_ACC_CALL_VIA_TRAMPOLINE | sys::ZEND_ACC_NEVER_CACHE)
    }

    fn module(self) -> Option<&'static sys::zend_module_entry> {
        // SAFETY: a function that has no oplines is an internal one, whose module outlives it.
        self.code().is_none().then(|| unsafe { (*self.0).internal_function.module.as_ref() })?
    }

    /// Whether it is a builtin function that still runs its own extension's code. Others can put theirs in its place.
    pub fn is_stock_builtin(self) -> bool {
        self.module().is_some_and(|module| self.scope_address() == 0 && self.is_among(module.functions))
    }

    /// Likewise for a method of an internal class.
    pub fn is_stock_method(self) -> bool {
        let Some(class) = self.scope().filter(|class| self.is_builtin() && class.is_internal()) else { return false };
        let class = class.address() as *const sys::zend_class_entry;
        // SAFETY: an internal class's `info` lists its methods.
        self.is_among(unsafe { (*class).info.internal.builtin_functions })
    }

    fn is_among(self, list: *const sys::zend_function_entry) -> bool {
        // SAFETY: a list of functions is null, or ends with one that has no name.
        let entries = (0..).map_while(|index| unsafe { (!list.is_null()).then(|| &*list.add(index)) });
        let mut handlers = entries.take_while(|it| !it.fname.is_null()).filter_map(|entry| entry.handler);
        handlers.any(|handler| Some(handler as usize) == self.handler())
    }

    /// Not counting a variadic one.
    #[inline]
    pub fn parameter_count(self) -> u32 {
        common!(self, num_args)
    }

    pub fn required_count(self) -> u32 {
        common!(self, required_num_args)
    }

    fn arg_info(self, index: isize) -> sys::zend_type {
        let first = common!(self, arg_info);
        // SAFETY: callers stay within the parameters, or name the return type before them where there is one.
        unsafe { (*first.offset(index)).type_ }
    }

    /// Of the parameter, variadic or not, that takes argument `number`. Oplines count arguments from 1.
    fn arg_info_taking(self, number: u32) -> Option<sys::zend_type> {
        let index = number.checked_sub(1)?.min(self.parameter_count());
        (index < self.parameter_count() || self.has_flag(sys::ZEND_ACC_VARIADIC)).then(|| self.arg_info(index as isize))
    }

    /// The type that argument `number`, counted from 1, is checked against.
    pub fn type_of_argument(self, number: u32) -> Option<DeclaredType> {
        DeclaredType::new(self.arg_info_taking(number)?)
    }

    /// `None` where no parameter takes argument `number`, counted from 1.
    pub fn passing(self, number: u32) -> Option<Passing> {
        let mode = self.arg_info_taking(number)?.type_mask >> sys::_ZEND_SEND_MODE_SHIFT;
        Some(match mode & (sys::ZEND_SEND_BY_REF | sys::ZEND_SEND_PREFER_REF) {
            sys::ZEND_SEND_BY_VAL => Passing::Value,
            sys::ZEND_SEND_BY_REF => Passing::Reference,
            _ => Passing::Either,
        })
    }

    /// Whether the argument at `index`, counted from 0, is or may be passed by reference.
    pub fn takes_reference(self, index: u32) -> bool {
        self.passing(index.saturating_add(1)).is_some_and(|passing| passing != Passing::Value)
    }

    /// Whether it is sure to take every argument by value.
    #[inline]
    pub fn takes_only_values(self) -> bool {
        common!(self, arg_flags) == [0; _] && self.parameter_count() < sys::MAX_ARG_FLAG_NUM
    }

    /// The index of a user function's parameter. A variadic one has none.
    pub fn parameter_named(self, name: Str) -> Option<u32> {
        let first = self.code()?.raw().arg_info;
        // SAFETY: a user function describes each parameter, and keeps its name as a string.
        (0..self.parameter_count())
            .find(|&index| unsafe { Str::from_raw((*first.add(index as usize)).name) }.bytes() == name.bytes())
    }

    /// Of the parameter whose variable is at `index`, unless that is variadic and so holds an array.
    pub fn parameter_type(self, index: u32) -> Option<DeclaredType> {
        (index < self.parameter_count()).then(|| self.type_of_argument(index + 1))?
    }

    pub fn variadic_type(self) -> Option<DeclaredType> {
        self.has_flag(sys::ZEND_ACC_VARIADIC)
            .then(|| DeclaredType::new(self.arg_info(self.parameter_count() as isize)))?
    }

    /// Tentative types promise nothing, and are left out.
    pub fn return_type(self) -> Option<DeclaredType> {
        let declared = self.has_flag(sys::ZEND_ACC_HAS_RETURN_TYPE).then(|| self.arg_info(-1))?;
        DeclaredType::new(declared).filter(|_| declared.type_mask & sys::_ZEND_IS_TENTATIVE_BIT == 0)
    }

    /// The opcode with which the compiler would call this function, had it known it.
    pub fn call_opcode(self, init_opcode: u32, is_result_used: bool) -> u32 {
        // SAFETY: the function is alive, and is only read.
        unsafe { sys::tusk_call_opcode(init_opcode as u8, self.0, is_result_used) }.into()
    }

    /// The bytes of VM stack that a call with this many arguments takes.
    #[inline]
    pub fn frame_size(self, arg_count: u32) -> u32 {
        let variables = self.code().map_or(0, |code| code.variable_count() - self.parameter_count().min(arg_count));
        (sys::ZEND_CALL_FRAME_SLOT + arg_count + variables + common!(self, T)) * layout::ZVAL_SIZE as u32
    }

    #[inline]
    pub fn run_time_cache(self) -> RequestPointer {
        RequestPointer::of(common!(self, run_time_cache__ptr).addr())
    }

    /// The bits of a function's first word that say that the argument at `index` is not passed by value.
    pub fn reference_flag_bits(index: u32) -> Option<u32> {
        // Two bits for each argument, after the byte that holds the function's kind.
        (index < sys::MAX_ARG_FLAG_NUM)
            .then(|| (sys::ZEND_SEND_BY_REF | sys::ZEND_SEND_PREFER_REF) << (u8::BITS + 2 * index))
    }
}

impl OpArray<'_> {
    #[inline]
    pub fn callable(self) -> Callable {
        Callable(ptr::from_ref(self.raw()).cast())
    }

    /// The same view, for the compiler, which drops it before any PHP code runs.
    pub fn unbounded(self) -> OpArray<'static> {
        self.callable().code().expect("it is a user function")
    }

    /// What copies of a function have in common.
    pub fn opcodes_address(self) -> usize {
        self.raw().opcodes.addr()
    }

    pub fn holds_opline(self, address: usize) -> bool {
        address.wrapping_sub(self.opcodes_address()) < self.op_count() as usize * layout::OP_SIZE as usize
    }

    /// The index of the opline at this address.
    pub fn index_of(self, opline: usize) -> u32 {
        ((opline - self.opcodes_address()) / layout::OP_SIZE as usize) as u32
    }

    /// Its name, file and an opline's line, for dumps.
    pub fn place(self, index: u32) -> String {
        format!("{} ({}:{})", self.display_name(), self.filename(), self.op(index).line())
    }

    /// A copy without what one closure has of its own: its class and its static variables.
    pub fn bare_copy(self) -> sys::zend_op_array {
        sys::zend_op_array { scope: ptr::null_mut(), static_variables: ptr::null_mut(), ..*self.raw() }
    }

    /// The declaration of one of the closures in it, which lives as long as its oplines do.
    pub fn closure(self, number: u32) -> Callable {
        assert!(number < self.raw().num_dynamic_func_defs);
        // SAFETY: the list has that many.
        Callable(unsafe { *self.raw().dynamic_func_defs.add(number as usize) }.cast())
    }

    /// Whether its own run-time cache can be asked for. A closure's declaration that is not shared takes the scope of the
    /// first closure made of it, but only while it has no cache.
    pub fn can_lend_cache(self) -> bool {
        self.has_flag(sys::ZEND_ACC_IMMUTABLE) || !self.raw().run_time_cache__ptr.is_null()
    }

    pub fn statics(self) -> RequestPointer {
        RequestPointer::of(self.raw().static_variables_ptr__ptr.addr())
    }
}
