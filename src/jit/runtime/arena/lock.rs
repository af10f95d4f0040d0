//! A lock between threads and processes that its holder's death releases.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

pub struct Lock(UnsafeCell<libc::pthread_mutex_t>);

// SAFETY: the mutex is private, and only pthread's functions touch it, which any thread may call at any time.
unsafe impl Sync for Lock {}

/// Whoever holds it publishes its work last, so a dead holder leaves nothing to repair. It stays on its thread.
pub struct Held<'a>(&'a Lock, PhantomData<*const ()>);

impl Lock {
    /// Call once, before any other process can see it.
    pub fn initialise(&self) {
        let mut attributes = MaybeUninit::uninit();
        // SAFETY: each call gets storage of the type that it expects, initialised by the call before.
        unsafe {
            libc::pthread_mutexattr_init(attributes.as_mut_ptr());
            libc::pthread_mutexattr_setpshared(attributes.as_mut_ptr(), libc::PTHREAD_PROCESS_SHARED);
            libc::pthread_mutexattr_setrobust(attributes.as_mut_ptr(), libc::PTHREAD_MUTEX_ROBUST);
            libc::pthread_mutex_init(self.0.get(), attributes.as_ptr());
        }
    }

    fn held_if(&self, status: libc::c_int) -> Option<Held<'_>> {
        if status == libc::EOWNERDEAD {
            // SAFETY: that status means that this thread holds the initialised mutex.
            unsafe { libc::pthread_mutex_consistent(self.0.get()) };
        }
        (status == 0 || status == libc::EOWNERDEAD).then(|| Held(self, PhantomData))
    }

    pub fn acquire(&self) -> Option<Held<'_>> {
        // SAFETY: the mutex is initialised.
        self.held_if(unsafe { libc::pthread_mutex_lock(self.0.get()) })
    }

    pub fn try_acquire(&self) -> Option<Held<'_>> {
        // SAFETY: the mutex is initialised.
        self.held_if(unsafe { libc::pthread_mutex_trylock(self.0.get()) })
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread holds the mutex.
        unsafe { libc::pthread_mutex_unlock(self.0.0.get()) };
    }
}
