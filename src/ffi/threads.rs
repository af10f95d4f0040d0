//! The threads of a thread-safe (ZTS) PHP, and the state that each has to itself.
//!
//! That state lives in the engine's storage for the thread, and ends with it. Rust's own thread-local values would keep
//! this library loaded until their destructors have run, and Apache unloads it at every restart.

use super::{Published, sys};
use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::ffi::c_void;
use std::ops::Deref;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};

pub const IS_THREAD_SAFE: bool = sys::USING_ZTS != 0;
/// Tests run on many threads, whatever PHP they are built for.
const HAS_THREADS: bool = IS_THREAD_SAFE || cfg!(test);

/// Declares statics of which each thread has its own copy. Where PHP has one thread, they cost what any static does.
macro_rules! per_thread {
    ($($(#[$attribute:meta])* static $name:ident: $type:ty = $value:expr;)*) => {$(
        $(#[$attribute])*
        static $name: $crate::ffi::threads::PerThread<$type> = $crate::ffi::threads::PerThread::new($value, || $value);
    )*};
}
pub(crate) use per_thread;

/// See `per_thread!`. A reference to the value is good until its thread ends.
pub struct PerThread<T> {
    only: T,
    fresh: fn() -> T,
    index: OnceLock<usize>,
}

// SAFETY: `only` is used only where PHP has one thread. Otherwise each thread reaches no value but its own, which
// another thread drops only after this one has run its last request.
unsafe impl<T> Sync for PerThread<T> {}

/// One thread's values, each made when it is first used.
#[derive(Default)]
struct Table([OnceCell<Box<dyn Any>>; 32]);

thread_local! {
    static TABLE: Cell<*const Table> = const { Cell::new(ptr::null()) };
}

static STORAGE_ID: AtomicI32 = AtomicI32::new(0);
static BLOCK_OFFSET: AtomicUsize = AtomicUsize::new(0);
static ON_START: Published<fn()> = Published::none();

fn table() -> Option<&'static Table> {
    // SAFETY: it is null unless this thread's table is alive.
    unsafe { TABLE.get().as_ref() }
}

/// For a thread that the engine does not know.
#[cold]
fn lasting_table() -> &'static Table {
    let table = Box::leak(Box::default());
    TABLE.set(table);
    table
}

impl<T: 'static> PerThread<T> {
    pub const fn new(only: T, fresh: fn() -> T) -> Self {
        Self { only, fresh, index: OnceLock::new() }
    }

    /// For a signal handler, which must not allocate: `None` if this thread has not used the value, or is ending.
    pub fn if_made(&self) -> Option<&T> {
        if HAS_THREADS { table()?.0[*self.index.get()?].get()?.downcast_ref() } else { Some(&self.only) }
    }

    fn of_this_thread(&self) -> &T {
        static INDICES: AtomicUsize = AtomicUsize::new(0);
        let cell = &table().unwrap_or_else(lasting_table).0[*self.index.get_or_init(|| INDICES.fetch_add(1, Relaxed))];
        cell.get_or_init(|| Box::new((self.fresh)())).downcast_ref().expect("each index has one type")
    }
}

impl<T: 'static> Deref for PerThread<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        if HAS_THREADS { self.of_this_thread() } else { &self.only }
    }
}

/// Runs on the new thread.
unsafe extern "C" fn thread_starts(storage: *mut c_void) {
    // SAFETY: the engine gives as many bytes as `start` asked for, from `malloc`.
    unsafe { storage.cast::<Table>().write(Table::default()) };
    TABLE.set(storage.cast());
    ON_START.get().inspect(|hook| hook());
}

/// Runs on that thread, or on another if it has gone without a word.
unsafe extern "C" fn thread_ends(storage: *mut c_void) {
    if TABLE.get() == storage.cast() {
        TABLE.set(ptr::null());
    }
    // SAFETY: `thread_starts` wrote it, and the engine frees the bytes next.
    unsafe { storage.cast::<Table>().drop_in_place() };
}

/// Call first when the module starts.
pub fn start() {
    // SAFETY: only one thread exists yet, and `stop` is called before this library is unloaded.
    unsafe {
        STORAGE_ID
            .store(sys::tusk_threads_add_storage(size_of::<Table>(), Some(thread_starts), Some(thread_ends)), Relaxed);
        BLOCK_OFFSET.store(sys::tusk_thread_block_offset(), Relaxed);
    }
}

/// Call last when the module stops. Drops the values of all threads.
pub fn stop() {
    ON_START.set(None);
    // SAFETY: the engine gave us the id, and no thread runs PHP any more.
    unsafe { sys::tusk_threads_remove_storage(STORAGE_ID.load(Relaxed)) };
}

/// Has each later thread call `hook`, before it runs any PHP code.
pub fn on_start(hook: fn()) {
    ON_START.set(Some(hook));
}

/// Whether this is the thread that started PHP.
pub fn is_first() -> bool {
    // SAFETY: reads a thread-local flag.
    unsafe { sys::tusk_is_first_thread() }
}

/// How far from the processor's thread pointer each thread keeps the address of its `block`. Not every platform says.
pub fn block_offset() -> Option<usize> {
    Some(BLOCK_OFFSET.load(Relaxed)).filter(|&offset| offset != 0)
}

/// The address of the block that holds the calling thread's globals.
#[inline(always)]
pub fn block() -> usize {
    // SAFETY: the engine has a word at that offset, in every thread. The shim reads the same word.
    unsafe { block_offset().and_then(|offset| thread_word(offset)).unwrap_or_else(|| sys::tusk_thread_block().addr()) }
}

/// # Safety
/// The calling thread has a word at this offset from its thread pointer.
#[inline(always)]
unsafe fn thread_word(offset: usize) -> Option<usize> {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: the caller's promise.
    return Some(unsafe {
        let word;
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, fs:[{}]", lateout(reg) word, in(reg) offset, options(pure, readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mrs {0}, tpidr_el0", "ldr {0}, [{0}, {1}]", out(reg) word, in(reg) offset, options(pure, readonly, nostack, preserves_flags));
        word
    });
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Some(offset).and(None)
}

/// The processor's thread pointer, for the back ends' tests.
#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn pointer() -> usize {
    let pointer;
    // SAFETY: on x86-64 the first word of a thread's control block points to itself.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, fs:[0]", out(reg) pointer);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mrs {}, tpidr_el0", out(reg) pointer);
    }
    pointer
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::mem::MaybeUninit;
    use std::sync::Arc;

    per_thread! {
        static HELD: Cell<Option<Arc<()>>> = Cell::new(None);
    }

    #[test]
    fn a_value_is_its_threads_own_and_ends_with_it() {
        let shared = Arc::new(());
        HELD.set(Some(shared.clone()));
        let other = || {
            let mut storage = MaybeUninit::<Table>::uninit();
            // SAFETY: the storage outlives its use, as the engine's does.
            unsafe { thread_starts(storage.as_mut_ptr().cast()) };
            assert!(HELD.if_made().is_none() && HELD.replace(Some(shared.clone())).is_none());
            assert_eq!(Arc::strong_count(&shared), 3);
            // SAFETY: likewise.
            unsafe { thread_ends(storage.as_mut_ptr().cast()) };
            assert!(HELD.if_made().is_none());
        };
        std::thread::scope(|scope| scope.spawn(other).join().unwrap());
        assert_eq!(Arc::strong_count(&shared), 2);
        assert!(HELD.take().is_some());
    }
}
