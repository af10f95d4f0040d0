//! The registers, and what each is for. `x18` is left to the platform.

use crate::jit::compiler::machine::{Machine, Register, Unwinding};

pub const A: Register = 0;
pub const B: Register = 15;

// The next three belong to the back end, which needs them where x86-64 has operands in memory and wide constants.
/// A value on its way to or from memory, or a left operand.
pub const VALUE: Register = 14;
/// An address, or a right operand. A jump that goes far clobbers it. Branch target identification lets a jump
/// through it land on a function as well as on a label.
pub const TEMPORARY: Register = 16;
/// What `Encoder::kept` says.
pub const KEPT: Register = 17;

pub const GLOBALS: Register = 26;
/// The interpreter keeps its frame and its opline in these two.
pub const FRAME: Register = 27;
pub const OPLINE: Register = 28;
pub const NATIVE_FRAME: Register = 29;
pub const LINK: Register = 30;
/// Both are encoded as 31, and the instruction decides which that means.
pub const ZERO: Register = 31;
pub const STACK: Register = 32 + 31;
pub const FLOAT_SCRATCH: Register = 31;

pub const MACHINE: Machine = Machine {
    caller_saved: &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13],
    callee_saved: &[19, 20, 21, 22, 23, 24, 25, OPLINE],
    // `d8` to `d15` would have to be saved at every entry from the interpreter, and `d30` takes a second constant.
    floats: &[0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29],
    scratch: [A, B],
    float_scratch: FLOAT_SCRATCH,
    call_result: 1,
    opline: OPLINE,
};
const _: () = assert!(MACHINE.fits_native_frame());
pub const SECOND_FLOAT_SCRATCH: Register = 30;

/// From the highest address down, with a word of padding.
pub const SAVED_ON_ENTRY: [Register; 10] = [NATIVE_FRAME, GLOBALS, 25, 24, 23, 22, 21, 20, 19, ZERO];

/// DWARF numbers the registers as the processor does.
pub const UNWINDING: Unwinding = Unwinding {
    elf_machine: libc::EM_AARCH64,
    stack: 31,
    native_frame: NATIVE_FRAME,
    return_address: LINK,
    saved_on_entry: SAVED_ON_ENTRY.split_last().expect("the last is padding").1,
};
