//! Sets opcache up for `tusk.cache` as PHP starts, or finds the reason not to.

use super::folder;
use super::store::Store;
use crate::extension::values;
use crate::ffi::{file_cache, host, ini};
use std::env;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// tusk checks each entry itself, and opcache need only write and read them.
const OPCACHE_SETTINGS: [(&str, &str); 7] = [
    ("opcache.file_cache_only", "1"),
    ("opcache.file_cache_consistency_checks", "0"),
    ("opcache.file_cache_read_only", "0"),
    ("opcache.validate_timestamps", "0"),
    ("opcache.file_update_protection", "0"),
    ("opcache.record_warnings", "1"),
    ("opcache.save_comments", "1"),
];

#[derive(Clone)]
pub enum Location {
    UsersCache,
    Folder(PathBuf),
}

struct Setup {
    folder: PathBuf,
    size: u64,
    has_enabled_opcache: bool,
}

/// `None` if no cache was asked for. An error says why there is none.
fn state() -> MutexGuard<'static, Option<Result<Setup, String>>> {
    static STATE: Mutex<Option<Result<Setup, String>>> = Mutex::new(None);
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Call before opcache starts, which is when it decides whether to run on the command line.
pub fn prepare(location: Option<Location>, size: u64) {
    *state() = location.map(|location| set_up(location, size));
}

fn set_up(location: Location, size: u64) -> Result<Setup, String> {
    let is_set = |name| ini::configured(name).is_some_and(|value| !values::is_off(&value));
    if !host::is_command_line() {
        return Err("it is for the command line, and a server has opcache's shared memory".into());
    }
    if ini::configured("opcache.enable").is_some_and(|value| values::is_off(&value)) {
        return Err("opcache.enable is off, so every run compiles its files again".into());
    }
    let has_enabled_opcache = !is_set("opcache.enable_cli");
    if !has_enabled_opcache && is_set("opcache.preload") {
        return Err("opcache.preload needs opcache's shared memory".into());
    }
    let path = match location {
        Location::Folder(path) => path,
        Location::UsersCache => users_cache().ok_or("neither XDG_CACHE_HOME nor HOME names a folder")?.join("tusk"),
    };
    let folder = folder::open(&path).map_err(|error| format!("cannot use {}: {error}", path.display()))?;
    ini::preset(c"opcache.enable_cli", c"1");
    Ok(Setup { folder, size, has_enabled_opcache })
}

fn users_cache() -> Option<PathBuf> {
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))
}

/// tusk stays out after all, and opcache is to do what it would have done.
pub fn abandon() {
    if state().take().is_some_and(|setup| setup.is_ok_and(|setup| setup.has_enabled_opcache)) {
        ini::pin("opcache.enable", "0");
    }
}

/// Call when opcache has its settings and has not yet acted on them.
pub fn take_over() {
    let mut state = state();
    let Some(Ok(setup)) = &*state else { return };
    if file_cache::hook_below_opcache() {
        ini::pin_unseen("opcache.file_cache", &setup.folder.to_string_lossy());
        OPCACHE_SETTINGS.iter().for_each(|(name, value)| ini::pin_unseen(name, value));
    } else {
        *state = Some(Err("opcache is not loaded, so every run compiles its files again".into()));
    }
}

pub(super) fn store() -> Option<Store> {
    let state = state();
    let setup = state.as_ref()?.as_ref().ok()?;
    Some(Store::new(&setup.folder, setup.size))
}

pub fn note() -> Option<String> {
    state().as_ref()?.as_ref().err().map(|reason| format!("the cache is off: {reason}"))
}
