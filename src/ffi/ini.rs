//! PHP's settings: declaring ours, and reading or overriding those of others.

use super::registry::Registry;
use super::value::{Str, Zval};
use super::{sys, threads};
use std::ffi::{CStr, c_int, c_void};
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// When a setting is being changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// From php.ini or `-d`.
    Startup,
    /// By an FPM pool, for the worker's lifetime.
    Pool,
    /// Before a request's script runs: `.user.ini` or the web server's configuration.
    Activate,
    /// By `ini_set()` or `ini_restore()`.
    Runtime,
    /// Back to its old value, after a request.
    Restore,
}

impl Stage {
    /// `is_restored`: the engine will give the setting its old value back after the request.
    fn from_engine(stage: c_int, is_restored: bool) -> Self {
        match stage as u32 {
            sys::ZEND_INI_STAGE_STARTUP => Self::Startup,
            sys::ZEND_INI_STAGE_ACTIVATE if !is_restored => Self::Pool,
            sys::ZEND_INI_STAGE_ACTIVATE | sys::ZEND_INI_STAGE_HTACCESS => Self::Activate,
            sys::ZEND_INI_STAGE_RUNTIME => Self::Runtime,
            _ => Self::Restore,
        }
    }
}

pub struct Definition {
    pub name: &'static CStr,
    pub default: &'static CStr,
    pub per_request: bool,
}

/// Takes a setting's name and new value. An error refuses the value, and is shown as a warning.
pub type Listener = fn(&str, &str, Stage) -> Result<(), String>;

pub fn register(definitions: impl Iterator<Item = Definition>, listener: Listener, module: c_int, module_type: c_int) {
    let entry_for = |definition: Definition| sys::zend_ini_entry_def {
        name: definition.name.as_ptr(),
        name_length: definition.name.count_bytes() as u16,
        value: definition.default.as_ptr(),
        value_length: definition.default.count_bytes() as u32,
        on_modify: Some(notify_listener),
        mh_arg1: listener as *mut c_void,
        mh_arg2: ptr::null_mut(),
        mh_arg3: ptr::null_mut(),
        displayer: None,
        modifiable: if definition.per_request { sys::ZEND_INI_ALL } else { sys::ZEND_INI_SYSTEM } as u8,
    };
    // SAFETY: all zeroes is the entry that ends the list.
    let end = unsafe { std::mem::zeroed() };
    // Since 8.5 an entry keeps a pointer to its definition.
    let entries = definitions.map(entry_for).chain([end]).collect::<Vec<_>>().leak();
    // SAFETY: the list is terminated, and lives as long as the process.
    unsafe { sys::zend_register_ini_entries_ex(entries.as_ptr(), module, module_type) };
}

pub fn unregister(module: c_int, module_type: c_int) {
    // SAFETY: any module number is accepted.
    unsafe { sys::zend_unregister_ini_entries_ex(module, module_type) };
}

unsafe extern "C" fn notify_listener(
    entry: *mut sys::zend_ini_entry,
    value: *mut sys::zend_string,
    listener: *mut c_void,
    _: *mut c_void,
    _: *mut c_void,
    stage: c_int,
) -> c_int {
    // The engine repeats php.ini's values to each new thread.
    if stage as u32 == sys::ZEND_INI_STAGE_STARTUP && !threads::is_first() {
        return sys::SUCCESS;
    }
    // SAFETY: `register` put a listener there, and the engine passes a live entry.
    let (listener, name) =
        unsafe { (std::mem::transmute::<*mut c_void, Listener>(listener), Str::from_raw((*entry).name)) };
    // SAFETY: as above.
    let stage = Stage::from_engine(stage, unsafe { (*entry).modified } != 0);
    // SAFETY: the engine passes a live string or null.
    let outcome = listener(&name.to_string(), &unsafe { text_of(value) }, stage);
    match outcome {
        Ok(()) => sys::SUCCESS,
        Err(message) => {
            super::host::warn(message);
            sys::FAILURE
        }
    }
}

/// # Safety
/// `string` is null or alive.
unsafe fn text_of(string: *const sys::zend_string) -> String {
    // SAFETY: the caller's promise.
    let bytes = if string.is_null() { &[] } else { unsafe { Str::from_raw(string) }.bytes() };
    String::from_utf8_lossy(bytes).into_owned()
}

/// Lends `text` to the engine as one of its strings.
fn with_engine_string<T>(text: &str, action: impl FnOnce(*mut sys::zend_string) -> T) -> T {
    // SAFETY: the text is given with its length.
    let string = unsafe { sys::tusk_string_new(text.as_ptr().cast(), text.len(), false) };
    let result = action(string);
    // SAFETY: this is our reference; the engine took its own if it kept the string.
    unsafe { sys::tusk_string_release(string) };
    result
}

/// A number as PHP reads sizes: `64m`, `1G`, `0x100`.
pub fn parse_quantity(text: &str) -> Option<i64> {
    let mut complaint = ptr::null_mut();
    // SAFETY: both pointers are valid for the call.
    let number = with_engine_string(text, |string| unsafe { sys::zend_ini_parse_quantity(string, &mut complaint) });
    if complaint.is_null() {
        return Some(number);
    }
    // SAFETY: the complaint is ours to free.
    unsafe { sys::tusk_string_release(complaint) };
    None
}

/// What php.ini or `-d` says, whether or not any extension has that setting.
pub fn configured(name: &str) -> Option<String> {
    // SAFETY: the name is given with its length.
    let value = unsafe { sys::cfg_get_entry(name.as_ptr().cast(), name.len()) };
    // SAFETY: the configuration does not change after start-up.
    (!value.is_null()).then(|| unsafe { Zval::from_raw(value) })?.as_str().map(|text| text.to_string())
}

/// The names in php.ini and `-d` that begin with `prefix`, in any letter case.
pub fn configured_names(prefix: &str) -> Vec<String> {
    // SAFETY: the configuration has string keys, and does not change after start-up.
    let configuration = unsafe { Registry::from_raw(sys::php_ini_get_configuration_hash()) };
    let matches = |name: &Str| {
        name.bytes().get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    configuration.entries().map(|(name, _)| name).filter(matches).map(|name| name.to_string()).collect()
}

fn entry(name: &str) -> Option<*mut sys::zend_ini_entry> {
    // SAFETY: settings have string keys, and the table is only read here.
    unsafe { Registry::from_raw(sys::tusk_ini_directives()) }.pointer(name)
}

/// The names and values that `pin_unseen` was given.
fn unseen() -> MutexGuard<'static, Vec<(&'static str, String)>> {
    static PINNED: Mutex<Vec<(&'static str, String)>> = Mutex::new(Vec::new());
    PINNED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The value in force; `None` if no loaded extension has that setting.
pub fn value(name: &str) -> Option<String> {
    let (entry, pinned) = (entry(name)?, unseen().iter().rfind(|pin| pin.0 == name).map(|pin| pin.1.clone()));
    // SAFETY: an entry and its value are alive while its module is.
    pinned.or_else(|| Some(unsafe { text_of((*entry).value) }))
}

/// Changes a setting until the end of the request, even one that the server has locked.
pub fn set_for_request(name: &str, value: &str) {
    let (who, stage) = (sys::ZEND_INI_SYSTEM as c_int, sys::ZEND_INI_STAGE_RUNTIME as c_int);
    with_engine_string(name, |name| {
        // SAFETY: both strings are alive, and the engine takes its own reference to the value.
        with_engine_string(value, |value| unsafe { sys::zend_alter_ini_entry_ex(name, value, who, stage, true) })
    });
}

/// Gives a setting its value for the server's lifetime, and quietly refuses every later change. Call during start-up.
/// Its extension is then not told of it on any later thread, and takes it for zero or nothing there.
pub fn pin(name: &str, value: &str) {
    // SAFETY: during start-up nothing else uses the entry, and interned strings are permanent.
    unsafe {
        let Some(entry) = entry(name) else { return };
        let intern = sys::zend_string_init_interned.expect("the engine has started");
        let value = intern(value.as_ptr().cast(), value.len(), true);
        if let Some(on_modify) = (*entry).on_modify {
            let stage = sys::ZEND_INI_STAGE_STARTUP as c_int;
            on_modify(entry, value, (*entry).mh_arg1, (*entry).mh_arg2, (*entry).mh_arg3, stage);
        }
        (*entry).value = value;
        (*entry).on_modify = Some(keep_value);
    }
}

/// As `pin`, but `ini_get()` goes on showing what was configured. Scripts hand that to the PHPs that they start, where
/// the value that suits this one would do harm.
pub fn pin_unseen(name: &'static str, value: &str) {
    let Some(entry) = entry(name) else { return };
    // SAFETY: during start-up nothing else uses the entry, and `pin` does not free the value that it replaces.
    unsafe {
        let configured = (*entry).value;
        pin(name, value);
        (*entry).value = configured;
    }
    unseen().push((name, value.into()));
}

/// Gives a setting its value before its extension starts, whether or not that has declared it yet.
pub fn preset(name: &CStr, value: &CStr) {
    // SAFETY: both are terminated, and start-up is single-threaded.
    unsafe { sys::tusk_configure(name.as_ptr(), value.as_ptr()) };
    pin(&name.to_string_lossy(), &value.to_string_lossy());
}

extern "C" fn keep_value(
    _: *mut sys::zend_ini_entry,
    _: *mut sys::zend_string,
    _: *mut c_void,
    _: *mut c_void,
    _: *mut c_void,
    _: c_int,
) -> c_int {
    sys::FAILURE
}
