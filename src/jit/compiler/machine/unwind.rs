//! Tells a debugger how to find the caller of native code, as the contents of an `.eh_frame` section.

use super::assembler::RETURN_PAIR_SIZE;
use crate::jit::abi::NativeFrame;
use std::ops::Range;

// DWARF's instructions.
const DEFINE_FRAME: u8 = 0x0c;
const SAVED_AT: u8 = 0x80;
const HAS_VALUE: u8 = 0x16;
const CONSTANT: u8 = 0x0e;
const WORD: usize = size_of::<usize>();

/// How a back end lays out the stack. Registers have DWARF's numbers.
pub struct Unwinding {
    pub elf_machine: u16,
    pub stack: u8,
    pub native_frame: u8,
    pub return_address: u8,
    /// What `open_native_frame` keeps above the native frame, from the top down. They are padded to an even number.
    pub saved_on_entry: &'static [u8],
}

impl Unwinding {
    /// A region has only a return pair on the stack.
    pub fn of_region(&self, code: Range<usize>) -> Vec<u8> {
        let size = RETURN_PAIR_SIZE as u8;
        let rules = [DEFINE_FRAME, self.stack, size, SAVED_AT | self.return_address, size / WORD as u8];
        section(code, self.return_address, &rules)
    }

    /// The interpreter jumps to native code, so no address leads back: `interpreter` is one inside it that stands in.
    pub fn of_routines(&self, code: Range<usize>, interpreter: usize) -> Vec<u8> {
        let size = size_of::<NativeFrame>() + self.saved_on_entry.len().next_multiple_of(2) * WORD;
        let mut rules = vec![DEFINE_FRAME, self.native_frame, size as u8 | 0x80, (size >> 7) as u8];
        rules.extend(self.saved_on_entry.iter().zip(1..).flat_map(|(register, words)| [SAVED_AT | register, words]));
        rules.extend([HAS_VALUE, self.return_address, 1 + WORD as u8, CONSTANT]);
        rules.extend(interpreter.to_ne_bytes());
        section(code, self.return_address, &rules)
    }
}

fn section(code: Range<usize>, return_address: u8, rules: &[u8]) -> Vec<u8> {
    let sized = |mut entry: Vec<u8>| {
        entry.resize((entry.len() + size_of::<u32>()).next_multiple_of(WORD) - size_of::<u32>(), 0);
        [&(entry.len() as u32).to_ne_bytes()[..], &entry].concat()
    };
    // Its id, version 1, no augmentation, and the factors of code and of data offsets: 1 and -8.
    let common = sized(vec![0, 0, 0, 0, 1, 0, 1, 0x78, return_address]);
    let back = ((common.len() + size_of::<u32>()) as u32).to_ne_bytes();
    let own = sized([&back[..], &code.start.to_ne_bytes(), &code.len().to_ne_bytes(), rules].concat());
    [common, own, 0u32.to_ne_bytes().to_vec()].concat()
}
