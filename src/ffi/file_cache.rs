//! Drives opcache's file cache one file at a time: the caller says which entry to load, and where a new one goes.
//!
//! Compiling can bail out, so nothing here owns anything meanwhile.

use super::registry::Registry;
use super::threads::per_thread;
use super::{Published, Str, Zval, sys};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::fs::Metadata;
use std::hash::Hasher;
use std::os::unix::fs::MetadataExt;
use std::{mem, ptr, slice};

pub type Compiler = unsafe extern "C" fn(*mut sys::zend_file_handle, c_int) -> *mut sys::zend_op_array;

/// What opcache adds to the name of an entry.
pub const SUFFIX: &str = ".bin";
/// opcache's folder between our calls, so that `opcache_compile_file()` neither finds nor leaves unchecked entries.
const NOWHERE: &CStr = c"/dev/null";

static PLAIN_COMPILER: Published<Compiler> = Published::none();

per_thread! {
    /// opcache's own field. Only the thread that started PHP has one.
    static FOLDER: Cell<*mut *const c_char> = Cell::new(ptr::null_mut());
    static ENTRY_HAS_GONE: Cell<bool> = Cell::new(false);
}

/// Call during start-up, before opcache wraps the compiler. False if opcache is not loaded.
pub fn hook_below_opcache() -> bool {
    // SAFETY: start-up is single-threaded.
    unsafe {
        FOLDER.set(sys::tusk_file_cache_folder());
        if !FOLDER.get().is_null() {
            PLAIN_COMPILER.set(ptr::replace(&raw mut sys::zend_compile_file, Some(compile_unless_entry)));
        }
        !FOLDER.get().is_null()
    }
}

/// Call once opcache has started.
pub fn rest() {
    point_at(NOWHERE);
}

fn point_at(folder: &'static CStr) {
    // SAFETY: the field is opcache's, which reads it anew for each file and never frees it.
    if let Some(field) = unsafe { FOLDER.get().as_mut() } {
        *field = folder.as_ptr();
    }
}

/// The folder, inside the one that it is given, in which opcache keeps the entries of this PHP and this build.
pub fn system_id() -> &'static [u8] {
    // SAFETY: the engine writes it once, during start-up.
    unsafe { slice::from_raw_parts((&raw const sys::zend_system_id).cast(), size_of::<[c_char; 32]>()) }
}

/// A handle that stands for an entry has a length that no file has.
unsafe extern "C" fn compile_unless_entry(file: *mut sys::zend_file_handle, kind: c_int) -> *mut sys::zend_op_array {
    // SAFETY: the engine's own arguments go to the function that we replaced.
    unsafe {
        if (*file).len == usize::MAX {
            ENTRY_HAS_GONE.set(true);
            return ptr::null_mut();
        }
        PLAIN_COMPILER.get().expect("the engine has a compiler")(file, kind)
    }
}

/// What the system says of a file. The time of its last change is one that nobody can set.
#[derive(Clone, Copy, Hash)]
pub struct Version {
    pub file: [u64; 2],
    pub size: u64,
    /// In seconds and nanoseconds.
    pub modified: [i64; 2],
    pub changed: [i64; 2],
}

impl From<Metadata> for Version {
    fn from(status: Metadata) -> Self {
        let (modified, changed) = ([status.mtime(), status.mtime_nsec()], [status.ctime(), status.ctime_nsec()]);
        Self { file: [status.dev(), status.ino()], size: status.len(), modified, changed }
    }
}

/// A file that the engine wants compiled. A result is null where the engine has been told of a failure.
#[derive(Clone, Copy)]
pub struct Inclusion {
    file: *mut sys::zend_file_handle,
    kind: c_int,
    opcache: Compiler,
}

impl Inclusion {
    /// # Safety
    /// These are the arguments of a compile hook, which the result does not outlive, and the function that it replaced.
    /// `hook_below_opcache` has succeeded.
    pub unsafe fn new(file: *mut sys::zend_file_handle, kind: c_int, opcache: Compiler) -> Self {
        Self { file, kind, opcache }
    }

    fn handle(&self) -> &sys::zend_file_handle {
        // SAFETY: the constructor's promise.
        unsafe { &*self.file }
    }

    fn text(&self, string: *mut sys::zend_string) -> &[u8] {
        // SAFETY: the handle keeps its strings alive.
        if string.is_null() { &[] } else { unsafe { Str::from_raw(string) }.bytes() }
    }

    /// As the script wrote it.
    pub fn name(&self) -> &[u8] {
        self.text(self.handle().filename)
    }

    /// May run PHP code, and bail out.
    pub fn open(self) -> bool {
        // SAFETY: the constructor's promise.
        unsafe { sys::tusk_open_source(self.file, self.kind) }
    }

    /// Of a file on disk that has been opened and not read.
    pub fn version(&self) -> Option<Version> {
        // SAFETY: the constructor's promise. The shim fills a `stat`, which is valid when zeroed.
        unsafe {
            let mut status: libc::stat = mem::zeroed();
            sys::tusk_source_status(self.file, (&raw mut status).cast()).then_some(Version {
                file: [status.st_dev, status.st_ino],
                size: status.st_size as u64,
                modified: [status.st_mtime, status.st_mtime_nsec],
                changed: [status.st_ctime, status.st_ctime_nsec],
            })
        }
    }

    /// May run PHP code, and bail out.
    pub fn read(self) -> bool {
        // SAFETY: the constructor's promise.
        unsafe { sys::tusk_read_source(self.file, self.kind) }
    }

    /// What `__FILE__` will be, once the file has been opened. Empty for some streams.
    pub fn path(&self) -> &[u8] {
        self.text(self.handle().opened_path)
    }

    /// The very bytes that would be compiled, once they have been read.
    pub fn source(&self) -> &[u8] {
        let handle = self.handle();
        // SAFETY: the handle owns that many bytes.
        if handle.buf.is_null() { &[] } else { unsafe { slice::from_raw_parts(handle.buf.cast(), handle.len) } }
    }

    /// As without opcache.
    pub fn compile(self) -> *mut sys::zend_op_array {
        // SAFETY: the constructor's promise.
        unsafe { compile_unless_entry(self.file, self.kind) }
    }

    /// Leaves an entry at `folder`, the system's id, the file's path and the suffix, unless it cannot be written.
    pub fn compile_into(self, folder: &'static CStr) -> *mut sys::zend_op_array {
        point_at(folder);
        // SAFETY: the constructor's promise.
        let main = unsafe { sys::tusk_compile_for_cache(Some(self.opcache), self.file, self.kind) };
        rest();
        main
    }

    /// Loads the entry at `folder`, the system's id, `name` and the suffix. `None` if it has gone.
    pub fn load(self, folder: &'static CStr, name: &[u8]) -> Option<*mut sys::zend_op_array> {
        point_at(folder);
        // SAFETY: opcache looks only at the names of a handle whose entry it finds, and otherwise passes it on to
        // `compile_unless_entry`. All zeroes is a handle without a stream.
        let main = unsafe {
            let name = sys::tusk_string_new(name.as_ptr().cast(), name.len(), false);
            let mut entry =
                sys::zend_file_handle { filename: name, opened_path: name, len: usize::MAX, ..mem::zeroed() };
            // Where another run has just evicted the entry, opcache would try to open a handle that is only a name.
            entry.type_ = sys::ZEND_HANDLE_STREAM as _;
            let main = (self.opcache)(&mut entry, self.kind);
            sys::tusk_string_release(name);
            main
        };
        rest();
        (!ENTRY_HAS_GONE.take()).then_some(main)
    }
}

/// What a request can change of how a file compiles. `None` where nothing may be cached.
pub fn compiler_state() -> Option<[u64; 4]> {
    let mut state = [0; 4];
    // SAFETY: the array has the length that the shim fills.
    unsafe { sys::tusk_compiler_state(state.as_mut_ptr()) }.then_some(state)
}

/// The extensions, and the constants that the compiler puts into code. Those follow the system's libraries too.
pub fn hash_extensions(hasher: &mut impl Hasher) {
    // SAFETY: both tables have string keys and hold live entries, and no PHP code runs while they are read.
    unsafe {
        for module in Registry::from_raw(&raw const sys::module_registry).pointers::<sys::zend_module_entry>() {
            let texts = [(*module).name, (*module).version].into_iter().filter(|text| !text.is_null());
            texts.for_each(|text| hasher.write(CStr::from_ptr(text).to_bytes_with_nul()));
        }
        for constant in
            Registry::from_raw((*sys::tusk_executor_globals()).zend_constants).pointers::<sys::zend_constant>()
        {
            let (value, flags) = (Zval::from_raw(&(*constant).value), (*constant).value.u2.constant_flags);
            if flags & (sys::CONST_PERSISTENT | sys::CONST_NO_FILE_CACHE) == sys::CONST_PERSISTENT {
                match value.type_code() {
                    sys::IS_LONG | sys::IS_DOUBLE => hasher.write_u64(value.bits() as u64),
                    code => hasher.write(value.as_str().map_or(&[code as u8][..], Str::bytes)),
                }
            }
        }
    }
}
