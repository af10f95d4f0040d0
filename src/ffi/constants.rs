//! Values computed at compile time, by the engine's own operators.

use super::Callable;
use super::{ArrayKey, LiveArray, Str, Zval, sys};
use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ptr;

const CHUNK: usize = 32;
const ENTRY_BYTES: usize = size_of::<sys::Bucket>() * 2;

/// Owns the values that the optimizer makes. Each maker gives `None` once the budget of bytes is spent.
///
/// An operator must only be given operands for which it neither warns nor throws.
pub struct Constants {
    /// No chunk grows past its first allocation, so its values never move.
    chunks: RefCell<Vec<Vec<sys::zval>>>,
    budget: Cell<usize>,
}

/// A builtin's frameless handlers are written apart from its ordinary one, and do not always agree with it.
#[derive(Clone, Copy)]
pub enum Entrance {
    Ordinary,
    /// With the opline's `extended_value`.
    Frameless(u32),
}

const fn plain(type_info: u32, bits: i64) -> sys::zval {
    sys::zval {
        value: sys::zend_value { lval: bits },
        u1: sys::_zval_struct__bindgen_ty_1 { type_info },
        u2: sys::_zval_struct__bindgen_ty_2 { extra: 0 },
    }
}

macro_rules! fixed {
    ($type_info:expr) => {{
        const VALUE: &sys::zval = &plain($type_info, 0);
        // SAFETY: the value is static and points at nothing.
        unsafe { Zval::from_raw(VALUE) }
    }};
}

fn pointer(value: Option<Zval>) -> *const sys::zval {
    value.map_or(ptr::null(), |value| value.raw())
}

fn is_key(value: Zval) -> bool {
    matches!(value.type_code(), sys::IS_LONG | sys::IS_STRING)
}

impl Constants {
    pub fn new(budget: usize) -> Self {
        Self { chunks: RefCell::default(), budget: Cell::new(budget) }
    }

    pub fn null() -> Zval<'static> {
        fixed!(sys::IS_NULL)
    }

    pub fn bool(value: bool) -> Zval<'static> {
        if value { fixed!(sys::IS_TRUE) } else { fixed!(sys::IS_FALSE) }
    }

    /// Stands for an array's element that is there but not known. It must never reach a literal.
    pub fn unknown() -> Zval<'static> {
        fixed!(sys::IS_PTR)
    }

    pub fn is_unknown(value: Zval) -> bool {
        value.type_code() == sys::IS_PTR
    }

    /// `fill` writes an owned value and returns true, or writes nothing that needs releasing and returns false.
    fn make(&self, fill: impl FnOnce(*mut sys::zval) -> bool) -> Option<Zval<'_>> {
        let mut value = MaybeUninit::zeroed();
        if self.budget.get() == 0 || !fill(value.as_mut_ptr()) {
            return None;
        }
        let mut chunks = self.chunks.borrow_mut();
        if chunks.last().is_none_or(|chunk| chunk.len() == CHUNK) {
            chunks.push(Vec::with_capacity(CHUNK));
        }
        let chunk = chunks.last_mut()?;
        // SAFETY: zeroes are a valid zval. Its place in the chunk is fixed, and is released only with `self`.
        let value = unsafe {
            chunk.push(value.assume_init());
            Zval::from_raw(chunk.as_ptr().add(chunk.len() - 1))
        };
        let text = value.as_str().map_or(0, |text| text.bytes().len());
        let entries = value.live_array().map_or(0, |array| array.count() as usize + 4);
        self.budget.set(self.budget.get().saturating_sub(text + entries * ENTRY_BYTES));
        Some(value)
    }

    fn make_with(&self, fill: impl FnOnce(*mut sys::zval)) -> Option<Zval<'_>> {
        self.make(|result| {
            fill(result);
            true
        })
    }

    pub fn int(&self, value: i64) -> Option<Zval<'_>> {
        // SAFETY: `result` is writable.
        self.make_with(|result| unsafe { result.write(plain(sys::IS_LONG, value)) })
    }

    pub fn float(&self, value: f64) -> Option<Zval<'_>> {
        // SAFETY: `result` is writable.
        self.make_with(|result| unsafe { result.write(plain(sys::IS_DOUBLE, value.to_bits() as i64)) })
    }

    pub fn string(&self, bytes: &[u8]) -> Option<Zval<'_>> {
        // SAFETY: the shim copies the bytes.
        self.make_with(|result| unsafe { sys::tusk_constant_string(result, bytes.as_ptr().cast(), bytes.len()) })
    }

    /// A copy on the request's heap, of a value that may be persistent.
    pub fn copy(&self, value: Zval) -> Option<Zval<'_>> {
        // SAFETY: the value is alive.
        self.make_with(|result| unsafe { sys::tusk_constant_copy(result, value.raw()) })
    }

    /// `opcode` is an arithmetic, bitwise, concatenating or comparing one.
    pub fn binary(&self, opcode: u32, left: Zval, right: Zval) -> Option<Zval<'_>> {
        // SAFETY: an operator only reads operands that are not its result.
        self.make(|result| unsafe { sys::tusk_constant_binary(result, opcode as u8, left.raw(), right.raw()) })
    }

    /// To `IS_LONG`, `IS_DOUBLE` or `IS_STRING`.
    pub fn cast(&self, type_code: u32, value: Zval) -> Option<Zval<'_>> {
        // SAFETY: the value is alive, and is only read.
        self.make(|result| unsafe { sys::tusk_constant_cast(result, type_code, value.raw()) })
    }

    /// `array`, or a new one, with `value` stored under `key` or appended.
    pub fn with_element(&self, array: Option<Zval>, key: Option<Zval>, value: Zval) -> Option<Zval<'_>> {
        if !(array.is_none_or(|array| array.type_code() == sys::IS_ARRAY) && key.is_none_or(is_key)) {
            return None;
        }
        // SAFETY: the types are as the shim expects.
        self.make(|result| unsafe {
            sys::tusk_constant_with_element(result, pointer(array), pointer(key), value.raw())
        })
    }

    /// An array whose keys are the integers and strings in `array`, as `IN_ARRAY` wants it.
    pub fn flipped(&self, array: Zval) -> Option<Zval<'_>> {
        array.live_array()?.entries().all(|(_, value)| is_key(value)).then_some(())?;
        // SAFETY: an array of integers and strings.
        self.make_with(|result| unsafe { sys::tusk_constant_flip(result, array.raw()) })
    }

    /// Calls a builtin that has no effects and raises no warnings. `None` if it throws.
    pub fn call(&self, builtin: Callable, entrance: Entrance, arguments: &[Zval]) -> Option<Zval<'_>> {
        assert!(builtin.is_builtin());
        let arguments: Vec<_> = arguments.iter().map(|argument| ptr::from_ref(argument.raw())).collect();
        let frameless = if let Entrance::Frameless(number) = entrance { number.into() } else { -1 };
        // SAFETY: an internal function, and as many live values as the count says and a frameless handler takes.
        self.make(|result| unsafe {
            sys::tusk_constant_call(result, builtin.as_ptr(), frameless, arguments.as_ptr(), arguments.len() as u32)
        })
    }

    /// The outer `None` is for operands that are not an array and a key.
    pub fn element<'a>(array: Zval<'a>, key: Zval) -> Option<Option<Zval<'a>>> {
        // SAFETY: the types are as the shim expects, and an element lives as long as its array.
        (array.type_code() == sys::IS_ARRAY && is_key(key)).then(|| unsafe {
            sys::tusk_constant_element(array.raw(), key.raw()).as_ref().map(|element| Zval::from_raw(element))
        })
    }

    /// Where a jump table or a haystack, whose numeric strings stay strings, has this key.
    pub fn position_of_key(table: Zval, key: Zval) -> Option<usize> {
        let key = key.as_int().map(ArrayKey::Int).or(key.as_str().map(ArrayKey::Str))?;
        table.live_array()?.entries().position(|entry| entry.0 == key)
    }

    /// `None` for NAN, whose conversion warns from PHP 8.5 on.
    pub fn truth(value: Zval) -> Option<bool> {
        // SAFETY: a constant is no object, so no handler runs.
        (!value.as_float().is_some_and(f64::is_nan)).then(|| unsafe { sys::tusk_constant_is_true(value.raw()) })
    }

    pub fn is_numeric(text: Str) -> bool {
        // SAFETY: the string is alive.
        unsafe { sys::tusk_constant_is_numeric(text.as_ptr()) }
    }

    /// Whether copying the value changes a reference count.
    pub fn is_counted(value: Zval) -> bool {
        value.type_info() != value.type_code()
    }

    /// Equal for values that are the `same`, unless they are arrays.
    pub fn fingerprint(value: Zval) -> u64 {
        match value.as_str() {
            // SAFETY: the string is alive.
            Some(text) => unsafe { sys::tusk_constant_hash(text.as_ptr()) },
            None if value.type_code() < sys::IS_LONG => value.type_code().into(),
            None => value.bits() as u64,
        }
    }

    /// Stricter than `===`: floats must have the same bits.
    pub fn same(left: Zval, right: Zval) -> bool {
        left.type_code() == right.type_code()
            && match left.type_code() {
                sys::IS_NULL | sys::IS_FALSE | sys::IS_TRUE | sys::IS_PTR => true,
                _ if left.bits() == right.bits() => true,
                sys::IS_STRING => left.as_str().map(Str::bytes) == right.as_str().map(Str::bytes),
                sys::IS_ARRAY => Self::arrays_match(left.live_array(), right.live_array(), Self::same),
                _ => false,
            }
    }

    /// Whether both have the same keys in the same order, with values that `matches` accepts.
    pub fn arrays_match(left: Option<LiveArray>, right: Option<LiveArray>, matches: fn(Zval, Zval) -> bool) -> bool {
        let (Some(left), Some(right)) = (left, right) else { return false };
        left.count() == right.count()
            && left.entries().zip(right.entries()).all(|(left, right)| left.0 == right.0 && matches(left.1, right.1))
    }
}

impl PartialEq for ArrayKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => left == right,
            (Self::Str(left), Self::Str(right)) => left.bytes() == right.bytes(),
            _ => false,
        }
    }
}

impl Drop for Constants {
    fn drop(&mut self) {
        for value in self.chunks.get_mut().iter_mut().flatten() {
            // SAFETY: each value is owned, and no view of it outlives `self`.
            unsafe { sys::tusk_constant_release(value) };
        }
    }
}
