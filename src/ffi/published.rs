//! A value that start-up sets and every thread reads.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

/// Unlike a `OnceLock`, it can be set again: Apache starts PHP a second time in the same process.
pub struct Published<T: Sync + 'static>(AtomicPtr<T>, PhantomData<&'static T>);

impl<T: Sync> Published<T> {
    pub const fn none() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    /// The value that it replaces is never freed.
    pub fn set(&self, value: Option<T>) {
        self.0.store(value.map_or(ptr::null_mut(), |value| Box::into_raw(Box::new(value))), Release);
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: it is null, or a box that is never freed or changed.
        unsafe { self.0.load(Acquire).as_ref() }
    }
}
