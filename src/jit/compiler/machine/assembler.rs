//! The small instruction set that PHP's larger operations are written in.

use super::description::Machine;
use super::operands::{Condition, Location, Memory, Register, Target};
use crate::jit::abi::ReturnPair;
use crate::jit::ir::{IntOp, MAX_ARGUMENTS, Width};

pub const RETURN_PAIR_SIZE: i32 = size_of::<ReturnPair>() as i32;

/// The operations that can take an operand from memory.
#[derive(Clone, Copy)]
pub enum Merge {
    Add,
    Or,
    Xor,
}

/// Writes code for a known address. No flags last from one method to the next.
///
/// A method clobbers only what it says, but for this: a constant that does not fit in 32 bits, or in an operation's
/// width, may go through whichever of `A` and `B` the operands do not use.
pub trait MacroAssembler: 'static {
    const MACHINE: Machine;
    /// The two scratch registers. C functions leave their result in `A`.
    const A: Register = Self::MACHINE.scratch[0];
    const B: Register = Self::MACHINE.scratch[1];
    const OPLINE: Register = Self::MACHINE.opline;
    /// The VM frame, as in the interpreter. Like the next two, it is never allocated.
    const FRAME: Register;
    const NATIVE_FRAME: Register;
    const STACK: Register;
    /// Holds the address of the executor's globals within a native frame, in a thread-safe build or where that
    /// makes for shorter code.
    const GLOBALS: Option<Register>;
    /// Where C functions take their arguments, and leave the second word of a result. The first argument may be in `A`;
    /// no other is in a scratch register.
    const ARGUMENTS: [Register; MAX_ARGUMENTS];
    const SECOND_RESULT: Register;
    /// For routines that need more than the scratch registers: others that C may clobber.
    const SPARE: [Register; MAX_ARGUMENTS + 1];

    /// A forward jump over a few instructions, which waits for `land`.
    type Skip;

    fn new(address: usize) -> Self;
    fn here(&self) -> usize;
    /// Goes on at another address. Returns how many bytes came before.
    fn start_section(&mut self, address: usize) -> usize;
    /// Pads with instructions that do nothing.
    fn align(&mut self, alignment: usize);
    fn bytes(&mut self, bytes: &[u8]);
    /// Writes here what the code so far needs beside it. No code runs on into that.
    fn flush(&mut self) {}
    /// Adds what the back end has put off, and gives the bytes of all sections.
    fn finish(self) -> Vec<u8>;

    fn label(&mut self) -> Target;
    fn bind(&mut self, label: Target);
    /// `None` for a label that is not bound yet.
    fn address_of(&self, target: Target) -> Option<usize>;
    /// Whether a direct call can name the address. A jump and `Memory::Near` then can too.
    fn reaches(&self, address: usize) -> bool;

    /// Between any two locations of one bank, but for a spill slot from another or from a constant.
    fn transfer(&mut self, to: Location, from: Location);
    /// Narrow loads are zero-extended. `to` is a float register for `Width::Float`.
    fn load(&mut self, width: Width, to: Register, from: Memory);
    fn store(&mut self, width: Width, to: Memory, value: Location);
    fn address(&mut self, to: Register, of: Memory);
    /// The word at this distance from the processor's thread pointer.
    fn load_thread_word(&mut self, to: Register, offset: i32);

    /// `to = to op right`, for all but division.
    fn update(&mut self, op: IntOp, to: Register, right: Location);
    /// Likewise from memory. At 32 bits, it clears the upper half of `to`.
    fn merge(&mut self, op: Merge, width: Width, to: Register, from: Memory);
    /// From 32 bits.
    fn sign_extend(&mut self, register: Register);
    /// `count` holds less than 64.
    fn keep_low_bits(&mut self, register: Register, count: Register);

    /// Adds to a counter of 32 bits.
    fn count(&mut self, counter: Memory, amount: i32);
    fn count_and_jump_if_zero(&mut self, counter: Memory, amount: i32, target: Target);
    fn count_and_jump_if_negative(&mut self, counter: Memory, amount: i32, target: Target);
    /// Adds one to a word that other processes add to.
    fn count_atomically(&mut self, counter: Memory);

    fn jump(&mut self, target: Target);
    /// Float conditions clobber the float scratch register, and `Relation::Overflows` both others.
    fn jump_if(&mut self, condition: Condition, target: Target);
    fn skip_if(&mut self, condition: Condition) -> Self::Skip;
    fn land(&mut self, skip: Self::Skip);
    fn jump_to_register(&mut self, target: Register);
    /// To the address that is stored there.
    fn jump_through(&mut self, pointer: Memory);

    /// Calls a routine or a C function. Clobbers `A` first where the target is out of reach.
    fn call(&mut self, target: Target);
    /// Likewise, in the place of the routine's own return.
    fn tail_call(&mut self, target: Target);
    fn call_register(&mut self, target: Register);
    fn return_from_routine(&mut self);
    /// A routine that was called does this before it makes a call, and the next after. Together they keep `kept`.
    /// In between, the routine has as much of the stack as a return pair.
    fn begin_calls(&mut self, kept: Register);
    fn end_calls(&mut self, kept: Register);
    /// Keeps registers on the stack, while no call is made.
    fn push(&mut self, registers: &[Register]);
    /// Takes the same list.
    fn pop(&mut self, registers: &[Register]);

    /// Calls a PHP function's code, with a return pair for `FRAME` on the stack. Clobbers `A` afterwards.
    fn call_function(&mut self, target: Target);
    fn call_function_through(&mut self, pointer: Memory);
    /// To the address in the last return pair.
    fn return_from_function(&mut self);

    /// Takes over from the interpreter. Keeps its registers, and sets up `NATIVE_FRAME` on the stack.
    fn open_native_frame(&mut self);
    /// Undoes that, from any depth.
    fn close_native_frame(&mut self);
    /// Calls the code in `A` as a function, and keeps what that leaves in `A`. Only `close_native_frame` may use the
    /// stack afterwards.
    fn call_first_function(&mut self);

    #[inline]
    fn copy(&mut self, to: Register, from: Register) {
        self.transfer(Location::Int(to), Location::Int(from));
    }

    #[inline]
    fn set(&mut self, to: Register, value: Location) {
        self.transfer(Location::Int(to), value);
    }

    /// The value's register; `scratch` if it has none.
    #[inline]
    fn in_register(&mut self, value: Location, scratch: Register) -> Register {
        if let Location::Int(register) = value {
            return register;
        }
        self.set(scratch, value);
        scratch
    }

    /// A field of the structure at `base`. May put the base in `B`.
    #[inline]
    fn field(&mut self, base: Location, offset: i32) -> Memory {
        match base {
            Location::Constant(base) if self.reaches(base as usize) => Memory::at((base + i64::from(offset)) as usize),
            _ => Memory::Based(self.in_register(base, Self::B), offset),
        }
    }
}
