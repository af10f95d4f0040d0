//! A processor's registers, as the allocators see them.

use super::operands::Register;
use crate::jit::abi::REGISTERS_PER_BANK;

pub struct Machine {
    /// The allocatable integer registers that a C function may clobber, and those that it keeps.
    pub caller_saved: &'static [Register],
    pub callee_saved: &'static [Register],
    /// The allocatable float registers. A C function is taken to clobber them all.
    pub floats: &'static [Register],
    /// These are never allocated, so any instruction may clobber them.
    pub scratch: [Register; 2],
    pub float_scratch: Register,
    /// One of `caller_saved`: where an instruction that clobbers them all leaves its result.
    pub call_result: Register,
    /// One of `callee_saved`: the opline, wherever the engine's handlers are involved.
    pub opline: Register,
}

impl Machine {
    /// Whether a native frame has a word for each allocatable register.
    pub const fn fits_native_frame(&self) -> bool {
        const fn fit(registers: &[Register]) -> bool {
            if let [first, rest @ ..] = registers { (*first as usize) < REGISTERS_PER_BANK && fit(rest) } else { true }
        }
        fit(self.caller_saved) && fit(self.callee_saved) && fit(self.floats)
    }
}
