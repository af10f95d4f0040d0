//! The portable instruction set in arm64's terms. Any method may clobber the flags and the back end's own registers.
//!
//! A routine has its return address in the link register. A PHP function has it on the stack, where its caller puts it.

use super::arithmetic::{Flag, binary};
use super::constants::{Addend, constant, keep, offset};
use super::encoder::{Encoder, Mergeable, asm};
use super::links::{ADR, CALL, Field, INSTRUCTION_SIZE, Place, split_distance};
use super::registers::{self, A, KEPT, LINK, MACHINE, NATIVE_FRAME, SAVED_ON_ENTRY, STACK, TEMPORARY, VALUE};
use super::{conditions, memory};
use crate::jit::abi::NativeFrame;
use crate::jit::compiler::machine::{
    Condition, LARGEST_REGION, Location, Machine, MacroAssembler, Memory, Merge, Register, Target,
};
use crate::jit::ir::{IntOp, Width};

const WORD: i32 = size_of::<usize>() as i32;
const NATIVE_FRAME_SIZE: i32 = size_of::<NativeFrame>() as i32;

pub struct Arm64(pub(super) Encoder);

/// How a call gets where it goes.
enum Way {
    Direct(Target),
    Through(Register),
}

impl Arm64 {
    /// A label is in the section of its callers.
    fn way_to(&mut self, target: Target) -> Way {
        match target {
            Target::Address(far) if !self.reaches(far) => {
                constant(&mut self.0, TEMPORARY, far as i64);
                Way::Through(TEMPORARY)
            }
            _ => Way::Direct(target),
        }
    }

    fn branch_and_link(&mut self, way: Way) {
        match way {
            Way::Direct(target) => self.0.link(CALL, Field::Bits26, Place::Code(target)),
            Way::Through(register) => asm!(self.0; blr X(register)),
        }
        self.0.forget();
    }

    /// The call sets the link register too, so that the processor predicts the return.
    fn call_with_return_pair(&mut self, way: Way) {
        const LENGTH: usize = 3 * INSTRUCTION_SIZE;
        self.0.keep_together(LENGTH);
        self.0.word(ADR | split_distance(LENGTH as isize) | u32::from(LINK));
        self.push(&[LINK, Self::FRAME]);
        self.branch_and_link(way);
    }

    /// Leaves the flags of the sum.
    fn add_to_counter(&mut self, counter: Memory, amount: i32) {
        let (a, addend) = (&mut self.0, Addend::of(amount.into()));
        let mode = memory::mode(a, Width::Bits32, counter, addend.is_some());
        memory::access(a, true, Width::Bits32, VALUE, mode);
        match addend {
            Some(Addend { is_negative: false, bits, shift }) => asm!(a; adds W(VALUE), WSP(VALUE), bits, lsl shift),
            Some(Addend { is_negative: true, bits, shift }) => asm!(a; subs W(VALUE), WSP(VALUE), bits, lsl shift),
            None => {
                let amount = keep(a, amount.into());
                asm!(a; adds W(VALUE), W(VALUE), W(amount));
            }
        }
        memory::access(a, false, Width::Bits32, VALUE, mode);
    }
}

impl MacroAssembler for Arm64 {
    const MACHINE: Machine = MACHINE;
    const FRAME: Register = registers::FRAME;
    const NATIVE_FRAME: Register = NATIVE_FRAME;
    const STACK: Register = STACK;
    const GLOBALS: Option<Register> = Some(registers::GLOBALS);
    const ARGUMENTS: [Register; 4] = [0, 1, 2, 3];
    const SECOND_RESULT: Register = 1;
    const SPARE: [Register; 5] = [1, 2, 3, 4, 5];

    type Skip = Target;

    fn new(address: usize) -> Self {
        Self(Encoder::new(address))
    }

    fn here(&self) -> usize {
        self.0.code.here()
    }

    fn start_section(&mut self, address: usize) -> usize {
        self.0.start_section(address)
    }

    fn align(&mut self, alignment: usize) {
        while !self.0.next_address().is_multiple_of(alignment) {
            asm!(self.0; nop);
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.forget();
        self.0.code.ops.extend_from_slice(bytes);
    }

    fn flush(&mut self) {
        self.0.write_island();
    }

    fn finish(self) -> Vec<u8> {
        self.0.finish()
    }

    fn label(&mut self) -> Target {
        self.0.code.label()
    }

    fn bind(&mut self, label: Target) {
        self.0.bind(label);
    }

    fn address_of(&self, target: Target) -> Option<usize> {
        self.0.code.address_of(target)
    }

    fn reaches(&self, address: usize) -> bool {
        address.abs_diff(self.here()) < Field::Bits26.reach() - LARGEST_REGION
    }

    fn transfer(&mut self, to: Location, from: Location) {
        memory::transfer(&mut self.0, to, from);
    }

    fn load(&mut self, width: Width, to: Register, from: Memory) {
        memory::load(&mut self.0, width, to, from);
    }

    fn store(&mut self, width: Width, to: Memory, value: Location) {
        memory::store(&mut self.0, width, to, value);
    }

    fn address(&mut self, to: Register, of: Memory) {
        memory::address(&mut self.0, to, of);
    }

    // Any address will do for `Memory::Near`.
    fn field(&mut self, base: Location, offset: i32) -> Memory {
        match base {
            Location::Constant(base) => Memory::at(base.wrapping_add(offset.into()) as usize),
            _ => Memory::Based(self.in_register(base, Self::B), offset),
        }
    }

    fn load_thread_word(&mut self, to: Register, offset: i32) {
        /// `mrs x0, tpidr_el0`
        const READ_THREAD_POINTER: u32 = 0xd53b_d040;
        self.0.word(READ_THREAD_POINTER | u32::from(to));
        self.load(Width::Word, to, Memory::Based(to, offset));
    }

    fn update(&mut self, op: IntOp, to: Register, right: Location) {
        // With three operands, a copy just before is not needed.
        let copied = self.0.take_back(|last| match last {
            Mergeable::Copy { to: copy, from } if copy == to && from != KEPT && right != Location::Int(to) => {
                Some(from)
            }
            _ => None,
        });
        binary(&mut self.0, op, to, Location::Int(copied.unwrap_or(to)), right);
    }

    fn merge(&mut self, op: Merge, width: Width, to: Register, from: Memory) {
        self.load(width, VALUE, from);
        macro_rules! apply {
            ($mnemonic:ident) => {
                match width {
                    Width::Bits32 => asm!(self.0; $mnemonic W(to), W(to), W(VALUE)),
                    Width::Word => asm!(self.0; $mnemonic X(to), X(to), X(VALUE)),
                    Width::Byte | Width::Float => unreachable!("{width:?} cannot be merged"),
                }
            };
        }
        match op {
            Merge::Add => apply!(add),
            Merge::Or => apply!(orr),
            Merge::Xor => apply!(eor),
        }
    }

    fn sign_extend(&mut self, register: Register) {
        asm!(self.0; sxtw X(register), W(register));
    }

    fn keep_low_bits(&mut self, register: Register, count: Register) {
        asm!(self.0; movn X(VALUE), 0; lsl X(VALUE), X(VALUE), X(count); bic X(register), X(register), X(VALUE));
    }

    fn count(&mut self, counter: Memory, amount: i32) {
        self.add_to_counter(counter, amount);
    }

    fn count_and_jump_if_zero(&mut self, counter: Memory, amount: i32, target: Target) {
        self.add_to_counter(counter, amount);
        Flag::EQUAL.jump(&mut self.0, target);
    }

    fn count_and_jump_if_negative(&mut self, counter: Memory, amount: i32, target: Target) {
        self.add_to_counter(counter, amount);
        Flag::NEGATIVE.jump(&mut self.0, target);
    }

    fn count_atomically(&mut self, counter: Memory) {
        self.address(TEMPORARY, counter);
        self.0.forget();
        asm!(self.0
            ; ldxr X(VALUE), [XSP(TEMPORARY)]
            ; add XSP(VALUE), XSP(VALUE), 1
            ; stxr W(KEPT), X(VALUE), [XSP(TEMPORARY)]
            ; cbnz W(KEPT), -12
        );
    }

    fn jump(&mut self, target: Target) {
        self.0.jump(target);
    }

    fn jump_if(&mut self, condition: Condition, target: Target) {
        conditions::jump_if(&mut self.0, condition, target);
    }

    fn skip_if(&mut self, condition: Condition) -> Target {
        let label = self.label();
        self.jump_if(condition, label);
        label
    }

    fn land(&mut self, skip: Target) {
        self.bind(skip);
    }

    fn jump_to_register(&mut self, target: Register) {
        asm!(self.0; br X(target));
        self.0.forget();
    }

    fn jump_through(&mut self, pointer: Memory) {
        self.load(Width::Word, TEMPORARY, pointer);
        self.jump_to_register(TEMPORARY);
    }

    fn call(&mut self, target: Target) {
        let way = self.way_to(target);
        self.branch_and_link(way);
    }

    fn tail_call(&mut self, target: Target) {
        match self.way_to(target) {
            Way::Direct(target) => self.jump(target),
            Way::Through(register) => self.jump_to_register(register),
        }
    }

    fn call_register(&mut self, target: Register) {
        self.branch_and_link(Way::Through(target));
    }

    fn return_from_routine(&mut self) {
        asm!(self.0; ret);
        self.0.forget();
    }

    fn begin_calls(&mut self, kept: Register) {
        self.push(&[kept, LINK]);
    }

    fn end_calls(&mut self, kept: Register) {
        self.pop(&[kept, LINK]);
    }

    // The stack pointer must stay a multiple of 16.
    fn push(&mut self, registers: &[Register]) {
        for pair in registers.chunks(2) {
            match *pair {
                [first, second] => asm!(self.0; stp X(first), X(second), [sp, -16]!),
                _ => asm!(self.0; str X(pair[0]), [sp, -16]!),
            }
        }
    }

    fn pop(&mut self, registers: &[Register]) {
        for pair in registers.chunks(2).rev() {
            match *pair {
                [first, second] => asm!(self.0; ldp X(first), X(second), [sp], 16),
                _ => asm!(self.0; ldr X(pair[0]), [sp], 16),
            }
        }
    }

    fn call_function(&mut self, target: Target) {
        let way = self.way_to(target);
        self.call_with_return_pair(way);
    }

    fn call_function_through(&mut self, pointer: Memory) {
        self.load(Width::Word, TEMPORARY, pointer);
        self.call_with_return_pair(Way::Through(TEMPORARY));
    }

    fn return_from_function(&mut self) {
        self.pop(&[LINK]);
        self.return_from_routine();
    }

    // `UNWINDING` describes this layout.
    fn open_native_frame(&mut self) {
        let saved = SAVED_ON_ENTRY.len() as i32 * WORD;
        offset(&mut self.0, STACK, STACK, (-saved).into());
        for (register, words) in SAVED_ON_ENTRY.into_iter().zip(1..) {
            self.store(Width::Word, Memory::Based(STACK, saved - words * WORD), Location::Int(register));
        }
        offset(&mut self.0, STACK, STACK, (-NATIVE_FRAME_SIZE).into());
        self.copy(NATIVE_FRAME, STACK);
    }

    fn close_native_frame(&mut self) {
        let saved = SAVED_ON_ENTRY.len() as i32 * WORD;
        offset(&mut self.0, STACK, NATIVE_FRAME, NATIVE_FRAME_SIZE.into());
        for (register, words) in SAVED_ON_ENTRY.into_iter().zip(1..) {
            self.load(Width::Word, register, Memory::Based(STACK, saved - words * WORD));
        }
        offset(&mut self.0, STACK, STACK, saved.into());
    }

    fn call_first_function(&mut self) {
        self.call_with_return_pair(Way::Through(A));
    }
}
