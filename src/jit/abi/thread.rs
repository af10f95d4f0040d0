//! The data that native code addresses directly, and that no two threads share.

use crate::ffi::sys;
use crate::jit::ir::{SCRATCH_WORDS, ThreadPart};
use std::cell::{Cell, UnsafeCell};
use std::mem::offset_of;

pub const MEMO_ENTRIES: usize = 1 << 14;

/// A remembered answer about a class and a name, in some scope or other context.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct MemoEntry {
    pub class: usize,
    pub key: usize,
    pub context: usize,
    pub answer: usize,
}

/// Valid when zeroed.
#[repr(C)]
pub struct ThreadData {
    /// In a thread-safe build, the address of the runtime's state for this thread.
    pub owner: Cell<usize>,
    /// Every entry from the interpreter tests this.
    pub enabled: Cell<bool>,
    /// See `runtime::stack`.
    pub stack_floor: Cell<usize>,
    /// Where a builtin that needs no frame on the VM's stack finds its arguments, and leaves its result.
    pub builtin_frame: UnsafeCell<[sys::zval; sys::ZEND_CALL_FRAME_SLOT as usize + 4]>,
    pub builtin_result: UnsafeCell<sys::zval>,
    /// For `tusk.jit_fail_guards`: the state of a random number generator.
    pub dice: Cell<u64>,
    /// Arguments of helpers that take a list.
    pub scratch: [Cell<usize>; SCRATCH_WORDS],
    /// A bit for each entry that this request has filled.
    memo_used: [Cell<u64>; MEMO_ENTRIES / u64::BITS as usize],
    /// It comes last, so that the other fields' offsets are short.
    pub memo: [Cell<MemoEntry>; MEMO_ENTRIES],
}

impl ThreadData {
    pub fn offset_of(part: ThreadPart) -> usize {
        match part {
            ThreadPart::Scratch => offset_of!(Self, scratch),
            ThreadPart::BuiltinFrame => offset_of!(Self, builtin_frame),
            ThreadPart::BuiltinResult => offset_of!(Self, builtin_result),
            ThreadPart::Dice => offset_of!(Self, dice),
            ThreadPart::Memo => offset_of!(Self, memo),
            ThreadPart::Enabled => offset_of!(Self, enabled),
            ThreadPart::StackFloor => offset_of!(Self, stack_floor),
        }
    }

    /// `slot` is one of the memo's.
    pub fn remember(&self, slot: &Cell<MemoEntry>, entry: MemoEntry) {
        let index = (slot.as_ptr().addr() - self.memo.as_ptr().addr()) / size_of::<MemoEntry>();
        self.memo_used[index / u64::BITS as usize].update(|used| used | 1 << (index % u64::BITS as usize));
        slot.set(entry);
    }

    pub fn forget_memos(&self) {
        for (used, slots) in self.memo_used.iter().zip(self.memo.chunks(u64::BITS as usize)) {
            while used.get() != 0 {
                slots[used.get().trailing_zeros() as usize].take();
                used.update(|used| used & (used - 1));
            }
        }
    }
}
