//! The engine's hooks. Compilation can bail out, so the functions that wrap it own nothing while it runs.

use super::{autoloader, cache, late_start, loading, opcache, report, request, server};
use crate::ffi::file_cache::{Compiler, Inclusion};
use crate::ffi::registry::Registry;
use crate::ffi::threads::per_thread;
use crate::ffi::unit::{Declared, StoredScript, Unit};
use crate::ffi::{BuiltinHandler, OpArray, Published, Str, host, huge_pages, symbols, sys};
use crate::jit;
use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::{mem, ptr};

type CompileString =
    unsafe extern "C" fn(*mut sys::zend_string, *const c_char, sys::zend_compile_position) -> *mut sys::zend_op_array;

// What each hook replaced.
static NEXT_POST_STARTUP: Published<unsafe extern "C" fn() -> sys::zend_result> = Published::none();
static NEXT_COMPILE_FILE: Published<Compiler> = Published::none();
static NEXT_COMPILE_STRING: Published<CompileString> = Published::none();
static NEXT_BLACKLIST: Published<BuiltinHandler> = Published::none();

static REGISTERED_PASS: AtomicI32 = AtomicI32::new(0);

per_thread! {
    /// Errors raised while a user's error handler was set.
    static HANDLED_ERRORS: Cell<u64> = Cell::new(0);
}

/// Becomes a Zend extension too. Those start after all modules, and this one after opcache, in any load order.
pub fn register() {
    let mut extension = sys::zend_extension {
        name: c"tusk".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        author: c"The tusk authors".as_ptr(),
        URL: c"".as_ptr(),
        copyright: c"Copyright (c)".as_ptr(),
        startup: Some(startup),
        deactivate: Some(deactivate),
        op_array_dtor: Some(op_array_freed),
        op_array_persist: Some(op_array_stored),
        // SAFETY: the other fields are optional hooks and numbers.
        ..unsafe { mem::zeroed() }
    };
    // SAFETY: the engine copies the struct. Without a handle it does not unload the library a second time.
    unsafe { sys::zend_register_extension(&mut extension, ptr::null_mut()) };
}

/// The library is about to be unloaded, and under Apache the engine lives on.
pub fn unregister() {
    jit::stop();
    huge_pages::stop();
    let pass = REGISTERED_PASS.swap(0, Relaxed);
    if pass > 0 {
        // SAFETY: the engine gave us this number.
        unsafe { sys::zend_optimizer_unregister_pass(pass) };
    }
}

extern "C" fn startup(extension: *mut sys::zend_extension) -> c_int {
    let is_active = server::start();
    // SAFETY: start-up is single-threaded, and the engine passes its live copy of the extension.
    unsafe {
        if is_active {
            NEXT_POST_STARTUP.set(ptr::replace(&raw mut sys::zend_post_startup_cb, Some(post_startup)));
            REGISTERED_PASS.store(sys::zend_optimizer_register_pass(Some(optimizer_pass)), Relaxed);
            sys::zend_observer_error_register(Some(error_raised));
        } else {
            cache::abandon();
            (*extension).op_array_dtor = None;
            (*extension).op_array_persist = None;
        }
    }
    sys::SUCCESS
}

/// opcache maps its memory, wraps the compiler and preloads in the callback that this one calls.
extern "C" fn post_startup() -> sys::zend_result {
    opcache::take_over();
    cache::take_over();
    symbols::count_lasting_modules();
    autoloader::watch();
    // SAFETY: start-up is single-threaded, and the function table holds live functions.
    unsafe {
        let functions = Registry::from_raw(sys::tusk_function_table());
        if let Some(blacklist) = functions.pointer::<sys::zend_internal_function>("opcache_jit_blacklist") {
            NEXT_BLACKLIST.set((*blacklist).handler.replace(jit_blacklist));
        }
        if let Some(next) = NEXT_POST_STARTUP.get()
            && next() != sys::SUCCESS
        {
            return sys::FAILURE;
        }
        NEXT_COMPILE_FILE.set(ptr::replace(&raw mut sys::zend_compile_file, Some(compile_file)));
        NEXT_COMPILE_STRING.set(ptr::replace(&raw mut sys::zend_compile_string, Some(compile_string)));
        sys::tusk_watch_interrupts();
    }
    cache::start();
    // A server's workers keep their heaps, and fill them once.
    if host::is_command_line() {
        huge_pages::start();
    }
    late_start::begin();
    sys::SUCCESS
}

/// The engine calls this after the last PHP code of a request, before it frees functions and the heap.
extern "C" fn deactivate() {
    request::end();
}

extern "C" fn error_raised(_: c_int, _: *mut sys::zend_string, _: u32, _: *mut sys::zend_string) {
    HANDLED_ERRORS.update(|count| count + u64::from(host::has_error_handler()));
}

unsafe extern "C" fn compile_file(file: *mut sys::zend_file_handle, kind: c_int) -> *mut sys::zend_op_array {
    // SAFETY: the engine's own arguments go to the function that we replaced.
    unsafe {
        let next = *NEXT_COMPILE_FILE.get().expect("the engine has a compiler");
        around_compilation(|| match cache::is_on() && !request::compiles_privately() {
            true => cache::compile(Inclusion::new(file, kind, next)),
            false => next(file, kind),
        })
    }
}

unsafe extern "C" fn compile_string(
    source: *mut sys::zend_string,
    name: *const c_char,
    position: sys::zend_compile_position,
) -> *mut sys::zend_op_array {
    // SAFETY: the engine's own arguments go to the function that we replaced.
    unsafe {
        let compile = || NEXT_COMPILE_STRING.get().expect("the engine has a compiler")(source, name, position);
        around_compilation(|| report::evaluating(Str::from_raw(source), compile))
    }
}

/// # Safety
/// `compile` returns null, or top-level code that has not run yet.
unsafe fn around_compilation(compile: impl FnOnce() -> *mut sys::zend_op_array) -> *mut sys::zend_op_array {
    let Some(pool) = &server::get().pool else { return compile() };
    if let Some(address) = pool.preloaded_address() {
        // SAFETY: opcache keeps preloaded code as long as the server runs.
        loading::found_in_cache(pool, unsafe { StoredScript::at(address) });
    }
    let (declared, errors) = (Declared::now(), HANDLED_ERRORS.get());
    let main = compile();
    pool.finish_storing();
    if main.is_null() {
        return main;
    }
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(script) = StoredScript::of(main) {
            loading::found_in_cache(pool, script);
        } else if !(*main).refcount.is_null() {
            let may_have_run = HANDLED_ERRORS.get() != errors;
            loading::compiled_privately(pool, Unit::of_compilation(main, declared), may_have_run);
        }
    }
    main
}

unsafe extern "C" fn optimizer_pass(script: *mut sys::zend_script, _: *mut c_void) {
    if let Some(pool) = &server::get().pool {
        // SAFETY: opcache lends us the script for the call.
        loading::compiled_for_cache(pool, unsafe { Unit::of_script(script) });
    }
}

unsafe extern "C" fn op_array_stored(op_array: *mut sys::zend_op_array, _: *mut c_void) -> usize {
    // SAFETY: opcache passes its finished copy, and only top-level code has no name.
    unsafe {
        if let (true, Some(pool)) = ((*op_array).function_name.is_null(), &server::get().pool) {
            pool.begin_storing(StoredScript::record(op_array));
        }
    }
    0
}

/// The engine has already freed the oplines, literals and names: only the struct's own fields may be read.
unsafe extern "C" fn op_array_freed(op_array: *mut sys::zend_op_array) {
    if server::get().has_jit() {
        // SAFETY: the struct is alive for the call.
        jit::forget(unsafe { OpArray::from_raw(op_array) });
    }
}

unsafe extern "C" fn jit_blacklist(call: *mut sys::zend_execute_data, result: *mut sys::zval) {
    // SAFETY: the engine passes a live frame, whose argument keeps the closure alive.
    unsafe {
        let function: *const sys::zend_op_array = sys::tusk_closure_argument(call).cast();
        if function.is_null() {
            // It words the error.
            NEXT_BLACKLIST.get().expect("a builtin has a handler")(call, result);
        } else if u32::from((*function).type_) == sys::ZEND_USER_FUNCTION && server::get().has_jit() {
            loading::adopt_waiting();
            jit::exclude(OpArray::from_raw(function));
        }
    }
}
