//! The running engine's globals and tables, and the facts about them that differ between versions.

use super::threads::{self, IS_THREAD_SAFE};
use super::{Callable, Class, Op, Str, Zval, sys, unit, zend};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static GLOBALS_PLACE: AtomicUsize = AtomicUsize::new(0);

/// Call when the module starts, after `threads::start`.
pub fn locate_globals() {
    // SAFETY: the shim only takes an address.
    GLOBALS_PLACE.store(place_of(unsafe { sys::tusk_executor_globals() }.expose_provenance()), Relaxed);
}

/// What the places of the engine's globals count from: the calling thread's block, or zero where there is one thread.
#[inline(always)]
fn origin() -> usize {
    if IS_THREAD_SAFE { threads::block() } else { 0 }
}

/// Where one of the calling thread's globals is, in terms that hold for every thread.
pub fn place_of(address: usize) -> usize {
    address - origin()
}

/// The one way to the executor's globals.
#[inline(always)]
pub fn globals() -> *mut sys::zend_executor_globals {
    ptr::with_exposed_provenance_mut(origin() + GLOBALS_PLACE.load(Relaxed))
}

/// The word that is ours among the executor's globals.
#[inline(always)]
pub fn own_word() -> *mut usize {
    // SAFETY: the engine gave us the index, and only an address is taken.
    unsafe { (&raw mut (*globals()).reserved).cast::<usize>().add(unit::reserved_slot()) }
}

/// The address of the pointer to this request's table of per-request pointers.
pub fn map_base_address() -> usize {
    // SAFETY: the shim only takes an address.
    unsafe { sys::tusk_map_base_address() }.addr()
}

/// Frees a block of the request's heap.
pub fn free_function() -> unsafe extern "C" fn(*mut libc::c_void) {
    // SAFETY: the shim gives the address of a function of this type.
    unsafe { std::mem::transmute(sys::tusk_free_function()) }
}

pub fn single_byte_strings_address() -> usize {
    (&raw const sys::zend_one_char_string).addr()
}

pub fn iterator_step_address() -> usize {
    sys::zend_user_it_move_forward as *const () as usize
}

/// Where an object says that it is lazy, and with which bits.
#[cfg(php84)]
pub const LAZY_OBJECT_FLAGS: Option<(i32, u32)> = Some((
    std::mem::offset_of!(sys::zend_object, extra_flags) as i32,
    sys::IS_OBJ_LAZY_UNINITIALIZED | sys::IS_OBJ_LAZY_PROXY,
));
#[cfg(not(php84))]
pub const LAZY_OBJECT_FLAGS: Option<(i32, u32)> = None;

pub fn empty_array_address() -> usize {
    (&raw const sys::zend_empty_array).addr()
}

pub fn empty_string() -> Str<'static> {
    // SAFETY: set at start-up, and permanent.
    unsafe { Str::from_raw(sys::zend_empty_string) }
}

/// The opline that makes the interpreter return to its C caller.
pub fn halt_op_address() -> usize {
    // SAFETY: returns a constant.
    unsafe { sys::zend_get_halt_op() }.addr()
}

/// Whether an extension is told of calls, so that they must go through the engine's handlers.
pub fn calls_are_watched() -> bool {
    // SAFETY: reads globals that extensions set at start-up.
    unsafe { sys::tusk_calls_are_watched() }
}

/// The handler of each opline whose opcode an extension has taken with `zend_set_user_opcode_handler()`.
pub fn user_opcode_label() -> usize {
    // SAFETY: only looks a handler up.
    unsafe { sys::tusk_user_opcode_label() }.addr()
}

/// Whether an allocation may pass the memory limit, and leave the error to the next interrupt.
pub fn delays_out_of_memory() -> bool {
    // SAFETY: only tests whether the engine has a function.
    unsafe { sys::tusk_oom_is_delayed() }
}

#[inline(always)]
pub fn is_interrupted() -> bool {
    // SAFETY: the flag is one byte, which a signal handler may set at any time.
    unsafe { (&raw const (*globals()).vm_interrupt).cast::<bool>().read_volatile() }
}

/// Makes running code, native or not, stop at its next poll.
pub fn raise_interrupt() {
    // SAFETY: only sets a flag.
    unsafe { sys::tusk_raise_interrupt() }
}

pub fn fiber_is_running() -> bool {
    // SAFETY: the executor's globals last as long as the thread.
    unsafe { !(*globals()).active_fiber.is_null() }
}

pub fn protects_shared_scripts() -> bool {
    // SAFETY: only reads a setting.
    unsafe { sys::tusk_protects_shared_scripts() }
}

/// Writes a line to PHP's error log, without raising an error.
pub fn log(message: &str) {
    if let Ok(message) = std::ffi::CString::new(message) {
        // SAFETY: the engine copies the text.
        unsafe { sys::php_log_err_with_severity(message.as_ptr(), libc::LOG_NOTICE) }
    }
}

pub(super) fn find<'a>(table: *const sys::HashTable, key: Str) -> Option<Zval<'a>> {
    // SAFETY: callers pass the engine's own tables, whose entries stay for the request.
    unsafe { sys::zend_hash_find(table, key.as_ptr()).as_ref().map(|entry| Zval::from_raw(entry)) }
}

pub fn find_function(lowercase_name: Str) -> Option<Callable> {
    // SAFETY: the function table exists during a request, and holds pointers to functions.
    unsafe { find((*globals()).function_table, lowercase_name).map(|entry| Callable::at(entry.bits() as usize)) }
}

/// A class that is declared and linked. Never autoloads.
pub fn find_class(name: Str) -> Option<Class> {
    // SAFETY: the class table exists during a request, and holds pointers to classes.
    unsafe { Class::from_address(find_in_any_case((*globals()).class_table, name)?) }
}

/// Likewise for a part of a string.
pub fn find_class_by_bytes(name: &[u8]) -> Option<Class> {
    // SAFETY: the class table exists during a request, and holds pointers to classes.
    unsafe {
        Class::from_address(
            sys::zend_hash_str_find_ptr_lc((*globals()).class_table, name.as_ptr().cast(), name.len()).addr(),
        )
    }
}

pub fn find_function_in_any_case(name: Str) -> Option<Callable> {
    // SAFETY: the function table exists during a request, and holds pointers to functions.
    unsafe { Some(Callable::at(find_in_any_case((*globals()).function_table, name)?)) }
}

/// The pointer that a table with lowercase keys has for a name.
pub(super) fn find_in_any_case(table: *const sys::HashTable, name: Str) -> Option<usize> {
    if !name.bytes().iter().any(u8::is_ascii_uppercase) {
        return Some(find(table, name)?.bits() as usize);
    }
    // SAFETY: callers pass the engine's own tables.
    Some(unsafe { sys::zend_hash_find_ptr_lc(table, name.as_ptr()) }.addr()).filter(|&address| address != 0)
}

/// As `find_class`, for a name in lowercase. Allocates nothing.
pub fn find_class_by_key(key: Str) -> Option<Class> {
    // SAFETY: the class table exists during a request, and holds pointers to classes.
    unsafe { Class::from_address(find((*globals()).class_table, key)?.bits() as usize) }
}

/// The lowercase spelling of a class operand.
pub fn class_key(name: Zval) -> Zval {
    // SAFETY: the compiler adds both spellings of a class name, one after the other.
    unsafe { Zval::from_raw(ptr::from_ref(name.raw()).add(1)) }
}

pub fn class_named_by(name: Zval) -> Option<Class> {
    find_class_by_key(class_key(name).as_str()?)
}

/// The function that a call's first opline names, as the engine would find it now.
pub fn function_named_by(op: Op) -> Option<Callable> {
    let spelling = |index| op.op2_literal(index).and_then(Zval::as_str).and_then(find_function);
    match op.opcode() {
        sys::ZEND_INIT_FCALL => spelling(0),
        sys::ZEND_INIT_FCALL_BY_NAME => spelling(1),
        sys::ZEND_INIT_NS_FCALL_BY_NAME => spelling(1).or_else(|| spelling(2)),
        _ => None,
    }
}

/// The constant that a `FETCH_CONSTANT` names, unless reading it warns.
pub fn constant_named_by(op: Op) -> Option<*mut sys::zend_constant> {
    // SAFETY: the table of constants exists during a request.
    let table = unsafe { (*globals()).zend_constants };
    let spelling = |index| find(table, op.op2_literal(index)?.as_str()?);
    let falls_back = op.op1_number() & sys::IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE != 0;
    let constant = spelling(1).or_else(|| falls_back.then(|| spelling(2))?)?.bits() as *mut sys::zend_constant;
    // SAFETY: the table holds pointers to constants, which keep their flags in the value's spare word.
    (unsafe { (*constant).value.u2.constant_flags } & sys::CONST_DEPRECATED == 0).then_some(constant)
}

macro_rules! since {
    ($($version:ident: $name:ident = $source:ident or $otherwise:expr;)*) => {$(
        #[cfg($version)]
        pub const $name: u32 = sys::$source;
        #[cfg(not($version))]
        pub const $name: u32 = $otherwise;
    )*};
}

since! {
    php84: ACC_RESTRICTED_SET = ZEND_ACC_PPP_SET_MASK or 0;
    php85: ACC_NODISCARD = ZEND_ACC_NODISCARD or 0;
}

/// Whether an assignment releases the old value before it reads its result, which a destructor can then change.
pub const ASSIGNS_RESULT_LAST: bool = !cfg!(php83);

/// Whether an interrupt that a builtin leaves is served in that builtin's frame, and not at the caller's next opline.
pub const INTERRUPTS_BUILTINS: bool = cfg!(php84);

/// Whether `array_pop()` and `array_shift()` copy their result and release the element, where later versions move it.
pub const ARRAY_POP_TELLS_COLLECTOR: bool = !cfg!(php84);

/// Whether all threads find a builtin function at one address. Before 8.3, each has a copy.
pub const THREADS_SHARE_BUILTINS: bool = !IS_THREAD_SAFE || cfg!(php83);

/// How far from its `yield` a suspended generator's opline is.
pub const SUSPENDED_OPLINE_DISTANCE: u32 = if cfg!(php84) { 0 } else { 1 };

/// What `JMP_FRAMELESS` caches where the namespace has no function of that name, and where it has.
#[cfg(php84)]
pub const FRAMELESS_VERDICTS: (u32, u32) = (sys::ZEND_JMP_FL_HIT, sys::ZEND_JMP_FL_MISS);
#[cfg(not(php84))]
pub const FRAMELESS_VERDICTS: (u32, u32) = (0, 0);

/// The builtin that a frameless call runs, unless this process has disabled it.
#[cfg(php84)]
pub fn frameless_function(op: Op) -> Option<Callable> {
    // SAFETY: a frameless call's extended value indexes the engine's table of such functions.
    let function = unsafe { Callable::at((*sys::zend_flf_functions.add(op.extended_value() as usize)).addr()) };
    (!super::census::is_changed(function.address())).then_some(function)
}

#[cfg(not(php84))]
pub fn frameless_function(_: Op) -> Option<Callable> {
    None
}

/// Whether an object is a lazy ghost or proxy.
///
/// # Safety
/// `object` is alive.
#[inline(always)]
pub unsafe fn is_lazy(object: *const sys::zend_object) -> bool {
    // SAFETY: the caller's promise.
    LAZY_OBJECT_FLAGS
        .is_some_and(|(offset, bits)| unsafe { *object.byte_add(offset as usize).cast::<u32>() } & bits != 0)
}

impl<'a> Op<'a> {
    /// The literal `index` places after op2's, where the compiler keeps a name's other spellings.
    pub fn op2_literal(self, index: usize) -> Option<Zval<'a>> {
        let super::Operand::Const(first) = self.op2() else { return None };
        // SAFETY: callers ask only for the spellings that their opcode has.
        Some(unsafe { Zval::from_raw(ptr::from_ref(first.raw()).add(index)) })
    }

    pub fn op1_number(self) -> u32 {
        // SAFETY: every member of the union is a 32-bit number.
        unsafe { self.raw().op1.num }
    }

    pub fn op2_number(self) -> u32 {
        // SAFETY: as above.
        unsafe { self.raw().op2.num }
    }

    pub fn result_number(self) -> u32 {
        // SAFETY: as above.
        unsafe { self.raw().result.num }
    }

    /// What a frame that lacks this opline's operands may point to, to give a fatal error its line. The error's
    /// backtrace would read the operands of a frameless call, so the next other opline stands in for one.
    pub fn address_for_fatal_errors(self) -> usize {
        let mut op = self;
        while (zend::ZEND_FRAMELESS_ICALL_0..=zend::ZEND_FRAMELESS_ICALL_3).contains(&op.opcode()) {
            // SAFETY: no function ends with a call.
            op = unsafe { Op::at(op.address() + size_of::<sys::zend_op>()) };
        }
        op.address()
    }

    /// The slot of the run-time cache that holds the class in op1.
    pub fn class_slot(self) -> u32 {
        match self.opcode() {
            sys::ZEND_NEW => self.op2_number(),
            sys::ZEND_INIT_STATIC_METHOD_CALL => self.result_number(),
            _ => self.extended_value(),
        }
    }

    /// Whether the handler also does the work of the conditional jump that follows.
    pub fn branches_for_next(self) -> bool {
        u32::from(self.raw().result_type) & (sys::IS_SMART_BRANCH_JMPZ | sys::IS_SMART_BRANCH_JMPNZ) != 0
    }
}

#[allow(clippy::unnecessary_cast, reason = "the field is signed in some versions")]
pub fn fiber_stack_size() -> usize {
    // SAFETY: the executor's globals last as long as the thread.
    unsafe { (*globals()).fiber_stack_size as usize }
}
