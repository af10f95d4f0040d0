//! Tells a debugger how to find the caller of native code, as the contents of an `.eh_frame` section.

use crate::jit::abi::NativeFrame;
use crate::jit::compiler::machine::RETURN_PAIR_SIZE;
use std::ops::Range;

pub const ELF_MACHINE: u16 = libc::EM_X86_64;

// DWARF's numbers for registers and for its instructions.
const RBX: u8 = 3;
const RBP: u8 = 6;
const RSP: u8 = 7;
const R12: u8 = 12;
const R13: u8 = 13;
const RETURN_ADDRESS: u8 = 16;
const DEFINE_FRAME: u8 = 0x0c;
const SAVED_AT: u8 = 0x80;
const HAS_VALUE: u8 = 0x16;
const CONSTANT: u8 = 0x0e;

/// In the order that `open_native_frame` pushes them.
const SAVED_ON_ENTRY: [u8; 4] = [RBP, RBX, R12, R13];
const WORD: usize = size_of::<usize>();

/// A region has only a return address and its padding on the stack.
pub fn of_region(code: Range<usize>) -> Vec<u8> {
    let size = RETURN_PAIR_SIZE as u8;
    section(code, &[DEFINE_FRAME, RSP, size, SAVED_AT | RETURN_ADDRESS, size / WORD as u8])
}

/// The interpreter jumps to native code, so no address leads back: `interpreter` is one inside it that stands in.
pub fn of_routines(code: Range<usize>, interpreter: usize) -> Vec<u8> {
    let size = size_of::<NativeFrame>() + SAVED_ON_ENTRY.len() * WORD;
    let mut rules = vec![DEFINE_FRAME, RBP, size as u8 | 0x80, (size >> 7) as u8];
    rules.extend(SAVED_ON_ENTRY.into_iter().zip(1..).flat_map(|(register, words)| [SAVED_AT | register, words]));
    rules.extend([HAS_VALUE, RETURN_ADDRESS, 1 + WORD as u8, CONSTANT]);
    rules.extend(interpreter.to_ne_bytes());
    section(code, &rules)
}

fn section(code: Range<usize>, rules: &[u8]) -> Vec<u8> {
    let sized = |mut entry: Vec<u8>| {
        entry.resize((entry.len() + size_of::<u32>()).next_multiple_of(WORD) - size_of::<u32>(), 0);
        [&(entry.len() as u32).to_ne_bytes()[..], &entry].concat()
    };
    // Its id, version 1, no augmentation, and the factors of code and of data offsets: 1 and -8.
    let common = sized(vec![0, 0, 0, 0, 1, 0, 1, 0x78, RETURN_ADDRESS]);
    let back = ((common.len() + size_of::<u32>()) as u32).to_ne_bytes();
    let own = sized([&back[..], &code.start.to_ne_bytes(), &code.len().to_ne_bytes(), rules].concat());
    [common, own, 0u32.to_ne_bytes().to_vec()].concat()
}
