//! Which builtins and internal classes a worker still has in common with the process that it was forked from.
//!
//! PHP-FPM applies a pool's `extension`, `disable_functions` and `disable_classes` after the fork, and a web server can
//! send them with any request. They add functions and classes at addresses of that worker's own, free builtins, and
//! empty classes. Under every other server, what exists at start-up stays as it is.

use super::registry::Registry;
use super::{Callable, Class, host, sys};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

struct Member {
    /// A builtin's C function, or a class's module.
    origin: usize,
    /// Each worker has its own copy, at the same address.
    is_changed: AtomicBool,
}

/// Differs whenever a setting has changed the tables.
#[derive(PartialEq, Eq)]
struct Fingerprint {
    functions: usize,
    modules: usize,
    disabled_classes: usize,
}

struct Census {
    members: FxHashMap<usize, Member>,
    compared_at: Mutex<Fingerprint>,
}

static CENSUS: OnceLock<Census> = OnceLock::new();

impl Fingerprint {
    fn now() -> Self {
        // SAFETY: the tables have string keys, and are only read.
        unsafe {
            Self {
                functions: Registry::from_raw(sys::tusk_function_table()).count(),
                modules: Registry::from_raw(&raw const sys::module_registry).count(),
                disabled_classes: sys::tusk_disabled_classes().addr(),
            }
        }
    }
}

/// The address and the origin of every builtin and internal class that this process has.
fn present() -> impl Iterator<Item = (usize, usize)> {
    // SAFETY: the tables have string keys and hold live functions and classes, and no PHP code runs while they are read.
    unsafe {
        let functions = Registry::from_raw(sys::tusk_function_table()).pointers::<sys::zend_function>();
        let classes = Registry::from_raw(sys::tusk_class_table()).pointers::<sys::zend_class_entry>();
        let module_of = |address| Some(std::ptr::from_ref(Class::from_address(address)?.module()?).addr());
        let functions = functions.filter_map(|it| Some((it.addr(), Callable::at(it.addr()).handler()?)));
        functions.chain(classes.filter_map(move |it| Some((it.addr(), module_of(it.addr())?))))
    }
}

/// Call once, before workers fork.
pub fn take() {
    if host::sapi_name() == "fpm-fcgi" {
        let members = present().map(|(address, origin)| (address, Member { origin, is_changed: false.into() }));
        CENSUS.get_or_init(|| Census { members: members.collect(), compared_at: Fingerprint::now().into() });
    }
}

/// Call when a request starts.
pub fn compare() {
    let Some(census) = CENSUS.get() else { return };
    let mut compared_at = census.compared_at.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::replace(&mut *compared_at, Fingerprint::now()) != *compared_at {
        let present: FxHashMap<_, _> = present().collect();
        let changed = census.members.iter().filter(|&(address, member)| present.get(address) != Some(&member.origin));
        changed.for_each(|(_, member)| member.is_changed.store(true, Relaxed));
    }
}

/// What tells any worker whether it still has the builtin or class at this address. `None` if that cannot change.
pub fn change_flag(address: usize) -> Option<&'static AtomicBool> {
    Some(&CENSUS.get()?.members.get(&address)?.is_changed)
}

/// Whether a builtin or class was at this address, and this process has disabled or replaced it.
pub fn is_changed(address: usize) -> bool {
    change_flag(address).is_some_and(|flag| flag.load(Relaxed))
}

/// Whether every worker has a builtin or internal class at this address, or can tell by its flag that it has not.
pub(super) fn is_in_every_process(address: usize, module: Option<&sys::zend_module_entry>) -> bool {
    let is_from_start = || CENSUS.get().is_none() || change_flag(address).is_some_and(|flag| !flag.load(Relaxed));
    module.is_some_and(|module| u32::from(module.type_) == sys::MODULE_PERSISTENT) && is_from_start()
}
