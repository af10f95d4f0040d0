//! `tusk.cache`: keeps compiled files between the runs of a command.
//!
//! opcache writes and reads the entries. tusk names each by a hash of all that went into it, so none is ever stale,
//! and `store` lets opcache see only those that are whole.

mod folder;
mod key;
mod ledger;
mod setup;
mod shortcuts;
mod store;

pub use setup::{Location, abandon, note, prepare, take_over};

use crate::ffi::file_cache::{self, Inclusion};
use crate::ffi::threads::per_thread;
use crate::ffi::{Script, ini, sys};
use key::Key;
use rustc_hash::FxHashSet;
use shortcuts::Source;
use std::cell::RefCell;
use std::ffi::CStr;
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::{fs, ptr};
use store::Store;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// About how much larger than its source a compiled file is.
const GROWTH: usize = 8;

per_thread! {
    /// Only the thread that started PHP has one.
    static CACHE: RefCell<Option<Cache>> = RefCell::new(None);
}

struct Cache {
    store: Store,
    /// A hash of this PHP and its extensions, once a file has been compiled.
    platform: Option<u128>,
    /// Hashes of the paths that have been through the cache in this request.
    seen: FxHashSet<u64>,
    /// What their entries take of `memory_limit`, until the request ends.
    loaded_bytes: usize,
}

enum Plan {
    Load(&'static CStr, Key),
    Store(&'static CStr, Key),
}

fn with_cache<T>(action: impl FnOnce(&mut Cache) -> Option<T>) -> Option<T> {
    CACHE.borrow_mut().as_mut().and_then(action)
}

/// Call once opcache has started on the store's folder.
pub fn start() {
    if let Some(store) = setup::store() {
        file_cache::rest();
        let cache = Cache { store, platform: None, seen: FxHashSet::default(), loaded_bytes: 0 };
        CACHE.replace(Some(cache));
    }
}

pub fn is_on() -> bool {
    with_cache(|_| Some(())).is_some()
}

/// May run PHP code and bail out, so it owns and borrows nothing while the engine works.
pub fn compile(file: Inclusion) -> *mut sys::zend_op_array {
    // The phar extension puts an archive's stub in the place of its contents, which must not have been read by then.
    let has = |part: &[u8]| file.name().windows(part.len()).any(|window| window == part);
    if has(b".phar") && !has(b"://") {
        return file.compile();
    }
    if !file.open() {
        return ptr::null_mut();
    }
    let Some(source) = with_cache(|cache| cache.admits(&file).then(|| cache.source(&file))) else {
        return file.compile();
    };
    let recalled = with_cache(|cache| cache.recall(source?));
    if recalled.is_none() && !file.read() {
        return ptr::null_mut();
    }
    match recalled.or_else(|| with_cache(|cache| cache.plan(&file, source))) {
        Some(Plan::Load(folder, key)) => file.load(folder, &key.name()).unwrap_or_else(|| file.compile()),
        Some(Plan::Store(folder, key)) => {
            let main = file.compile_into(folder);
            if !main.is_null() {
                with_cache(|cache| cache.store.publish(file.path(), key).ok());
            }
            main
        }
        None => file.compile(),
    }
}

pub fn end_request() {
    with_cache(|cache| {
        cache.seen.clear();
        cache.loaded_bytes = 0;
        cache.store.clean_up().ok()
    });
}

impl Cache {
    /// The engine frees no cached file before the request ends. So a file that is included again is compiled as usual.
    fn admits(&mut self, file: &Inclusion) -> bool {
        let path = file.path();
        let is_absolute = path.strip_prefix(b"phar://").unwrap_or(path).starts_with(b"/");
        let climbs = path.split(|&byte| byte == b'/').any(|part| part == b"..");
        is_absolute && !climbs && self.seen.insert(xxh3_64(path))
    }

    /// For the same reason, so are all files once the cached ones have taken a good part of the memory.
    fn reserve(&mut self, bytes: usize) -> Option<()> {
        let total = self.loaded_bytes + bytes;
        (total < Script::heap_room() / 2).then(|| self.loaded_bytes = total)
    }

    fn recall(&mut self, source: Source) -> Option<Plan> {
        let (key, size) = self.store.recall(source)?;
        self.reserve(size).map(|()| Plan::Load(self.store.folder(), key))
    }

    fn plan(&mut self, file: &Inclusion, source: Option<Source>) -> Option<Plan> {
        let mut hasher = Xxh3Default::new();
        (self.circumstances(file)?, file.source()).hash(&mut hasher);
        let key = Key(hasher.digest128());
        let stored = self.store.check(key, source).ok();
        self.reserve(stored.unwrap_or(file.source().len() * GROWTH))?;
        Some(match stored {
            Some(_) => Plan::Load(self.store.folder(), key),
            None => Plan::Store(self.store.workshop()?, key),
        })
    }

    /// All that goes into a file's key but its contents.
    fn circumstances<'a>(&mut self, file: &'a Inclusion) -> Option<impl Hash + use<'a>> {
        Some((file_cache::compiler_state()?, *self.platform.get_or_insert_with(platform), file.path()))
    }

    fn source(&mut self, file: &Inclusion) -> Option<Source> {
        Source::new(file.version()?, self.circumstances(file)?)
    }
}

/// What the engine's own id of the system leaves out.
fn platform() -> u128 {
    let mut hasher = Xxh3Default::new();
    let binary = fs::metadata("/proc/self/exe").map(|file| (file.len(), file.mtime(), file.mtime_nsec())).ok();
    let disabled = ["disable_functions", "disable_classes"].map(ini::value);
    (file_cache::system_id(), binary, disabled).hash(&mut hasher);
    file_cache::hash_extensions(&mut hasher);
    hasher.digest128()
}
