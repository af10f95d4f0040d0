//! A snapshot after register allocation, as it is stored in the arena.

use super::NativeFrame;
use crate::jit::arena::{Area, Space};
use crate::jit::ir::{Departure, Step};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicUsize};
use std::{ptr, slice};

/// The standing of one compilation of a region. Valid when zeroed.
#[repr(C)]
pub struct RegionState {
    /// The addresses of its entry opline and of the handler that was installed there.
    pub opline: AtomicUsize,
    pub handler: AtomicUsize,
    /// Exits left before it is compiled again; zero if it will not be.
    pub patience: AtomicU32,
    /// In the quick tier, calls and iterations left before it is compiled thoroughly.
    pub fuel: AtomicI32,
    /// Its entry has another handler now, to which it passes on the calls that come straight to it.
    pub is_replaced: AtomicBool,
}

impl RegionState {
    pub fn new_in(space: &Space) -> Option<&'static Self> {
        // SAFETY: it is valid when zeroed.
        unsafe { space.allocate_in(Area::States, 1) }?.first()
    }
}

/// Where a value is when native code leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// An index into the native frame's words.
    Word(usize),
    Constant(i64),
}

/// An origin in four bytes: a number, above two bits that say what it is.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Source(i32);

const SMALL: i32 = 0;
const WORD: i32 = 1;
const POOLED: i32 = 2;
const KIND_BITS: u32 = 2;

/// Its steps follow it, and then the constants that do not fit in them.
#[repr(C)]
pub struct ExitRecord {
    pub departure: Departure,
    pub region: &'static RegionState,
    step_count: usize,
}

fn append<T>(bytes: &mut Vec<u8>, values: &[T]) {
    let size = size_of_val(values);
    bytes.reserve(size);
    // SAFETY: the room was just reserved. The bytes are only copied on, never read as numbers.
    unsafe {
        ptr::copy_nonoverlapping(values.as_ptr().cast(), bytes.as_mut_ptr().add(bytes.len()), size);
        bytes.set_len(bytes.len() + size);
    }
}

impl ExitRecord {
    pub fn write(bytes: &mut Vec<u8>, departure: Departure, region: &'static RegionState, steps: &[Step<Origin>]) {
        let mut pool = Vec::new();
        let mut encode = |origin| match origin {
            Origin::Word(index) => Source((index as i32) << KIND_BITS | WORD),
            Origin::Constant(number) if number.unsigned_abs() < 1 << (i32::BITS - KIND_BITS - 1) => {
                Source((number as i32) << KIND_BITS | SMALL)
            }
            Origin::Constant(number) => {
                pool.push(number);
                Source((pool.len() as i32 - 1) << KIND_BITS | POOLED)
            }
        };
        append(bytes, &[Self { departure, region, step_count: steps.len() }]);
        for step in steps {
            append(bytes, &[step.map(&mut encode)]);
        }
        append(bytes, &pool);
    }

    /// Its steps, with the values that their sources have now.
    pub fn steps(&self, native: &NativeFrame) -> impl Iterator<Item = Step<i64>> {
        // SAFETY: `write` put the steps after the record, and the pool after them.
        let steps: &[Step<Source>] =
            unsafe { slice::from_raw_parts(ptr::from_ref(self).add(1).cast(), self.step_count) };
        let pool = steps.as_ptr_range().end.cast::<i64>();
        let read = move |Source(source)| match source & ((1 << KIND_BITS) - 1) {
            SMALL => i64::from(source >> KIND_BITS),
            WORD => native.words[(source >> KIND_BITS) as usize],
            // SAFETY: as above.
            _ => unsafe { *pool.add((source >> KIND_BITS) as usize) },
        };
        steps.iter().map(move |step| step.map(read))
    }
}
