//! The portable instruction set in x86-64's terms. Any method may clobber the flags.

use super::arithmetic::in_place;
use super::conditions;
use super::encoder::{Encoder, Flag, Skip, asm, asm_memory, asm_short, scratch_beside};
use super::registers::{MACHINE, R8, R13, R14, RBP, RCX, RDI, RDX, RSI, RSP};
use crate::ffi::threads::IS_THREAD_SAFE;
use crate::jit::abi::NativeFrame;
use crate::jit::compiler::machine::{Condition, Location, Machine, MacroAssembler, Memory, Merge, Register, Target};
use crate::jit::ir::{IntOp, Width};

const NATIVE_FRAME_SIZE: i32 = size_of::<NativeFrame>() as i32;

pub struct X64(pub(super) Encoder);

impl MacroAssembler for X64 {
    const MACHINE: Machine = MACHINE;
    const FRAME: Register = R14;
    const NATIVE_FRAME: Register = RBP;
    const STACK: Register = RSP;
    const GLOBALS: Option<Register> = if IS_THREAD_SAFE { Some(R13) } else { None };
    const ARGUMENTS: [Register; 4] = [RDI, RSI, RDX, RCX];
    const SECOND_RESULT: Register = RDX;
    const SPARE: [Register; 5] = [RDI, RSI, RDX, RCX, R8];

    type Skip = Skip;

    fn new(address: usize) -> Self {
        Self(Encoder::new(address))
    }

    fn here(&self) -> usize {
        self.0.code.here()
    }

    fn start_section(&mut self, address: usize) -> usize {
        self.0.code.start_section(address)
    }

    fn align(&mut self, alignment: usize) {
        self.0.align(alignment);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.bytes(bytes);
    }

    fn finish(self) -> Vec<u8> {
        self.0.finish()
    }

    fn label(&mut self) -> Target {
        self.0.code.label()
    }

    fn bind(&mut self, label: Target) {
        self.0.code.bind(label);
    }

    fn address_of(&self, target: Target) -> Option<usize> {
        self.0.code.address_of(target)
    }

    fn reaches(&self, address: usize) -> bool {
        self.0.reaches(address)
    }

    fn transfer(&mut self, to: Location, from: Location) {
        match (to, from) {
            (Location::Int(to), Location::Constant(0)) => asm_short!(self.0; xor Rd(to), Rd(to)),
            _ => self.0.transfer(to, from),
        }
    }

    fn load(&mut self, width: Width, to: Register, from: Memory) {
        match width {
            Width::Byte => asm_memory!(self.0; [movzx Rd(to), BYTE] from; []),
            Width::Bits32 => asm_memory!(self.0; [mov Rd(to),] from; []),
            Width::Word => self.0.load(to, from),
            Width::Float => self.0.load_float(to, from),
        }
    }

    fn store(&mut self, width: Width, to: Memory, value: Location) {
        let a = &mut self.0;
        match (width, value, value.small()) {
            (_, Location::Float(value), _) => a.store_float(to, value),
            (Width::Bits32, Location::Constant(value), _) => asm_memory!(a; [mov DWORD] to; [, value as i32]),
            (Width::Word | Width::Float, _, Some(value)) => asm_memory!(a; [mov QWORD] to; [, value]),
            _ => match (width, a.in_register(value, scratch_beside(to))) {
                (Width::Byte, value) => asm_memory!(a; [mov] to; [, Rb(value)]),
                (Width::Bits32, value) => asm_memory!(a; [mov] to; [, Rd(value)]),
                (_, value) => a.store(to, value),
            },
        }
    }

    fn address(&mut self, to: Register, of: Memory) {
        self.0.address(to, of);
    }

    fn load_thread_word(&mut self, to: Register, offset: i32) {
        asm!(self.0; fs mov Rq(to), [offset]);
    }

    fn update(&mut self, op: IntOp, to: Register, right: Location) {
        in_place(&mut self.0, op, to, right);
    }

    fn merge(&mut self, op: Merge, width: Width, to: Register, from: Memory) {
        macro_rules! apply {
            ($mnemonic:ident) => {
                match width {
                    Width::Bits32 => asm_memory!(self.0; [$mnemonic Rd(to),] from; []),
                    Width::Word => asm_memory!(self.0; [$mnemonic Rq(to),] from; []),
                    Width::Byte | Width::Float => unreachable!("{width:?} cannot be merged"),
                }
            };
        }
        match op {
            Merge::Add => apply!(add),
            Merge::Or => apply!(or),
            Merge::Xor => apply!(xor),
        }
    }

    fn sign_extend(&mut self, register: Register) {
        asm!(self.0; movsxd Rq(register), Rd(register));
    }

    fn keep_low_bits(&mut self, register: Register, count: Register) {
        asm!(self.0; bzhi Rq(register), Rq(register), Rq(count));
    }

    fn count(&mut self, counter: Memory, amount: i32) {
        asm_memory!(self.0; [add DWORD] counter; [, amount]);
    }

    fn count_and_jump_if_zero(&mut self, counter: Memory, amount: i32, target: Target) {
        self.count(counter, amount);
        self.0.jump_if(Flag::EQUAL, target);
    }

    fn count_and_jump_if_negative(&mut self, counter: Memory, amount: i32, target: Target) {
        self.count(counter, amount);
        self.0.jump_if(Flag::SIGN, target);
    }

    fn count_atomically(&mut self, counter: Memory) {
        asm_memory!(self.0; [lock add QWORD] counter; [, 1]);
    }

    fn jump(&mut self, target: Target) {
        self.0.jump(target);
    }

    fn jump_if(&mut self, condition: Condition, target: Target) {
        let flag = conditions::test(&mut self.0, condition);
        self.0.jump_if(flag, target);
    }

    fn skip_if(&mut self, condition: Condition) -> Skip {
        let flag = conditions::test(&mut self.0, condition);
        self.0.skip_if(flag)
    }

    fn land(&mut self, skip: Skip) {
        self.0.land(skip);
    }

    fn jump_to_register(&mut self, target: Register) {
        asm!(self.0; jmp Rq(target));
    }

    fn jump_through(&mut self, pointer: Memory) {
        asm_memory!(self.0; [jmp QWORD] pointer; []);
    }

    fn call(&mut self, target: Target) {
        match target {
            Target::Address(far) if !self.reaches(far) => asm!(self.0; mov rax, QWORD far as i64; call rax),
            _ => self.0.call(target),
        }
    }

    fn tail_call(&mut self, target: Target) {
        match target {
            Target::Address(far) if !self.reaches(far) => asm!(self.0; mov rax, QWORD far as i64; jmp rax),
            _ => self.0.jump(target),
        }
    }

    fn call_register(&mut self, target: Register) {
        asm_short!(self.0; call Rq(target));
    }

    fn return_from_routine(&mut self) {
        asm!(self.0; ret);
    }

    // With the return address, one word aligns the stack.
    fn begin_calls(&mut self, kept: Register) {
        self.push(&[kept]);
    }

    fn end_calls(&mut self, kept: Register) {
        self.pop(&[kept]);
    }

    fn push(&mut self, registers: &[Register]) {
        registers.iter().for_each(|&register| asm!(self.0; push Rq(register)));
    }

    fn pop(&mut self, registers: &[Register]) {
        registers.iter().rev().for_each(|&register| asm!(self.0; pop Rq(register)));
    }

    fn call_function(&mut self, target: Target) {
        asm!(self.0; push Rq(Self::FRAME));
        self.call(target);
        asm!(self.0; pop rax);
    }

    fn call_function_through(&mut self, pointer: Memory) {
        asm!(self.0; push Rq(Self::FRAME));
        asm_memory!(self.0; [call QWORD] pointer; []);
        asm!(self.0; pop rax);
    }

    fn return_from_function(&mut self) {
        asm!(self.0; ret);
    }

    // `UNWINDING` describes this layout.
    fn open_native_frame(&mut self) {
        asm!(self.0; push rbp; push rbx; push r12; push r13; sub rsp, NATIVE_FRAME_SIZE; mov rbp, rsp);
    }

    fn close_native_frame(&mut self) {
        asm!(self.0; lea rsp, [rbp + NATIVE_FRAME_SIZE]; pop r13; pop r12; pop rbx; pop rbp);
    }

    fn call_first_function(&mut self) {
        asm!(self.0; push rax; call rax);
    }
}
