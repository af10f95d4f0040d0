//! The PHP process around tusk: what it is, what else it has loaded, and how to talk to its user.

use super::registry::Registry;
use super::{Str, sys};
use std::ffi::{CStr, CString};
use std::time::SystemTime;

/// May run an error handler and bail out, so callers must own nothing else.
pub fn warn(message: String) {
    // SAFETY: the text is given with its length.
    let string = unsafe { sys::tusk_string_new(message.as_ptr().cast(), message.len(), false) };
    drop(message);
    // SAFETY: the shim takes over the string.
    unsafe { sys::tusk_warn(string) };
}

/// Whether the VM jumps from handler to handler with its state in fixed registers.
pub fn has_hybrid_vm() -> bool {
    // SAFETY: returns a constant.
    unsafe { sys::zend_vm_kind() as u32 == sys::ZEND_VM_KIND_HYBRID }
}

pub fn sapi_name() -> String {
    // SAFETY: the name is a static string, set before any extension starts.
    unsafe { CStr::from_ptr(sys::sapi_module.name) }.to_string_lossy().into_owned()
}

pub fn is_command_line() -> bool {
    sapi_name() == "cli"
}

/// False once requests can run, as when `dl()` loads a library.
pub fn is_starting() -> bool {
    // SAFETY: reads a global.
    unsafe { sys::php_during_module_startup() }
}

/// `name` is in lower case.
pub fn has_module(name: &str) -> bool {
    // SAFETY: modules have string keys, and the table is only read here.
    unsafe { Registry::from_raw(&raw const sys::module_registry) }.pointer::<sys::zend_module_entry>(name).is_some()
}

/// Gives this build, under these settings, a folder of its own in opcache's file cache. Call during start-up.
pub fn key_file_cache(settings: &str) {
    // SAFETY: the names are terminated, and the data is given with its length.
    unsafe {
        sys::tusk_add_build_entropy();
        sys::zend_add_system_entropy(c"tusk".as_ptr(), c"settings".as_ptr(), settings.as_ptr().cast(), settings.len());
    }
}

/// Differs after every restart of opcache. Allocates, so it may bail out.
pub fn opcache_restart_time() -> Option<i64> {
    // SAFETY: only called during a request.
    Some(unsafe { sys::tusk_opcache_restart_time() }).filter(|&time| time >= 0)
}

pub fn is_preloading() -> bool {
    // SAFETY: reads a global.
    unsafe { sys::tusk_compiler_options() & sys::ZEND_COMPILE_PRELOAD != 0 }
}

pub fn has_error_handler() -> bool {
    // SAFETY: reads a global.
    unsafe { sys::tusk_has_error_handler() }
}

/// The script that the request was started for.
pub fn script_path() -> Option<String> {
    // SAFETY: during a request it is null or terminated.
    unsafe { sys::tusk_script_path().as_ref().map(|path| CStr::from_ptr(path).to_string_lossy().into_owned()) }
}

/// The error that has ended the request, with its place.
pub fn fatal_error() -> Option<String> {
    let (mut file, mut line) = (std::ptr::null_mut(), 0);
    // SAFETY: the engine keeps both strings until the request is over, and gives a file with every message.
    unsafe {
        let message = Str::from_raw(sys::tusk_fatal_error(&mut file, &mut line).as_ref()?).to_string();
        // An uncaught exception's has its place already, and then a trace.
        Some(match message.split_once("\nStack trace:") {
            Some((start, _)) => start.into(),
            None => format!("{message} in {}:{line}", Str::from_raw(file)),
        })
    }
}

/// `2001-09-09 01:46:40`
pub fn utc(time: SystemTime) -> String {
    let seconds = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs() as libc::time_t;
    let mut text = [0u8; 32];
    // SAFETY: the struct is valid when zeroed, the format is terminated, and the buffer is given with its size.
    let length = unsafe {
        let mut parts = std::mem::zeroed();
        libc::gmtime_r(&seconds, &mut parts);
        libc::strftime(text.as_mut_ptr().cast(), text.len(), c"%F %T".as_ptr(), &parts)
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}

/// Prints a two-column table of `phpinfo()`; the engine escapes the text.
pub fn print_info_table(rows: &[(String, String)]) {
    let terminated = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
    // SAFETY: each row passes as many terminated strings as it announces.
    unsafe {
        sys::php_info_print_table_start();
        for (label, value) in rows {
            sys::php_info_print_table_row(2, terminated(label).as_ptr(), terminated(value).as_ptr());
        }
        sys::php_info_print_table_end();
    }
}

/// Whether `text` matches a shell pattern in which a backslash is an ordinary character.
pub fn matches_glob(pattern: &CStr, text: &[u8], ignore_case: bool) -> bool {
    let flags = libc::FNM_NOESCAPE | if ignore_case { libc::FNM_CASEFOLD } else { 0 };
    // SAFETY: both strings are terminated.
    CString::new(text).is_ok_and(|text| unsafe { libc::fnmatch(pattern.as_ptr(), text.as_ptr(), flags) } == 0)
}
