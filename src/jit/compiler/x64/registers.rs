//! The registers, and what each is for.

use crate::ffi::threads::IS_THREAD_SAFE;
use crate::jit::compiler::machine::{Machine, Register, Unwinding};

pub const RAX: Register = 0;
pub const RCX: Register = 1;
pub const RDX: Register = 2;
pub const RBX: Register = 3;
pub const RSP: Register = 4;
pub const RBP: Register = 5;
pub const RSI: Register = 6;
pub const RDI: Register = 7;
pub const R8: Register = 8;
pub const R11: Register = 11;
/// A thread-safe build keeps the executor's globals in it.
pub const R13: Register = 13;
/// The interpreter keeps its frame and its opline in these two.
pub const R14: Register = 14;
pub const R15: Register = 15;
pub const XMM15: Register = 15;

pub const MACHINE: Machine = Machine {
    caller_saved: &[RCX, RDX, RSI, RDI, R8, 9, 10],
    callee_saved: if IS_THREAD_SAFE { &[RBX, 12, R15] } else { &[RBX, 12, R13, R15] },
    floats: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14],
    scratch: [RAX, R11],
    float_scratch: XMM15,
    call_result: RCX,
    opline: R15,
};
const _: () = assert!(MACHINE.fits_native_frame());

/// DWARF has its own numbers for the first eight registers.
pub const UNWINDING: Unwinding = {
    let (rbp, rsp, rip) = (6, 7, 16);
    Unwinding {
        elf_machine: libc::EM_X86_64,
        stack: rsp,
        native_frame: rbp,
        return_address: rip,
        saved_on_entry: &[rbp, RBX, 12, R13],
    }
};
