//! Calls of C and of PHP, VM frames, and returns. Each clobbers `rax`, `r11` and the flags, and what it says.

use super::assembler::*;
use super::emitter::Emitter;
use super::registers::Location;
use super::routines::{RETURN_PAIR_SIZE, native_word};
use crate::ffi::engine::global_address;
use crate::ffi::layout::{self, frame, globals};
use crate::ffi::sys;
use crate::jit::ir::{Helper, Op};
use crate::jit::jit;
use crate::jit::runtime::{self, NativeFrame};

/// Return addresses are only a cache of the VM's frames, and are dropped beyond this many: fibers' stacks are small.
const MAX_NATIVE_DEPTH: i32 = 1024;

/// A frame with any of these flags holds more than its variables, or was not called by PHP code.
pub const UNUSUAL_RETURN: u32 = sys::ZEND_CALL_TOP
    | sys::ZEND_CALL_ALLOCATED
    | sys::ZEND_CALL_HAS_SYMBOL_TABLE
    | sys::ZEND_CALL_FREE_EXTRA_ARGS
    | sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS
    | sys::ZEND_CALL_RELEASE_THIS
    | sys::ZEND_CALL_CLOSURE;

pub fn pop_and_return(a: &mut Assembler) {
    a.store(global_address(globals::STACK_TOP), FRAME);
    a.load(FRAME, Memory::Based(FRAME, frame::PREVIOUS));
    a.store(global_address(globals::CURRENT_FRAME), FRAME);
    asm!(a; xor eax, eax; ret);
}

impl Emitter<'_> {
    /// Clobbers what the C calling convention allows. The result is in `rax`.
    pub fn call_c(&mut self, function: usize, args: &[Location]) {
        let mut moves: Vec<_> = ARGUMENTS
            .into_iter()
            .map(Location::Int)
            .zip(args.iter().copied())
            .filter(|(to, from)| to != from)
            .collect();
        while !moves.is_empty() {
            if let Some(ready) = moves.iter().position(|&(to, _)| moves.iter().all(|&(_, from)| from != to)) {
                let (to, from) = moves.swap_remove(ready);
                self.transfer(to, from);
            } else {
                // Only cycles are left, so no move reads `r11` any more.
                let blocked = moves[0].0;
                self.transfer(Location::Int(R11), blocked);
                moves.iter_mut().filter(|(_, from)| *from == blocked).for_each(|(_, from)| *from = Location::Int(R11));
            }
        }
        self.a.call(function);
    }

    /// Like `call_c`, but keeps every allocatable register.
    pub fn call_keeping(&mut self, function: usize, args: &[Location]) {
        self.a.call(self.keeping.save);
        self.call_c(function, args);
        self.a.call(self.keeping.restore);
    }

    pub fn call_helper(&mut self, helper: Helper, to: Register, args: &[Location]) {
        let call = if self.is_cold { Self::call_keeping } else { Self::call_c };
        call(self, runtime::address_of(helper), args);
        self.a.copy(to, RAX);
    }

    /// In a hot block it clobbers what a C call does, and `r15`.
    pub fn handler(&mut self, op: Op, to: Register, function: Location, opline: Location) {
        let (Location::Constant(function), Location::Constant(opline)) = (function, opline) else {
            unreachable!("a handler and its opline are constants")
        };
        let saved_opline = native_word(NativeFrame::int_register(OPLINE));
        if self.is_cold {
            self.a.call(self.keeping.save);
            self.a.store(saved_opline, OPLINE);
        }
        self.a.constant(OPLINE, opline);
        self.a.call(function as usize);
        if let Op::Step(count) = op {
            self.compare(OPLINE, Location::Constant(opline + i64::from(count) * i64::from(layout::OP_SIZE)));
            self.a.jump_if(!Flag::EQUAL, self.routines.leave);
        } else {
            self.a.copy(RAX, OPLINE);
        }
        if self.is_cold {
            self.a.load(OPLINE, saved_opline);
            self.a.call(self.keeping.restore);
        }
        self.a.copy(to, RAX);
    }

    fn jump_if_thrown(&mut self, target: usize) {
        asm_memory!(self.a; [cmp QWORD] global_address(globals::EXCEPTION); [, 0]);
        self.a.jump_if(!Flag::EQUAL, target);
    }

    pub fn check_exception(&mut self) {
        self.jump_if_thrown(self.routines.rethrow);
    }

    /// The flags and the number of arguments come as one constant, in the order that the frame has them.
    pub fn push_frame(&mut self, to: Register, size: Location, header: Location) {
        let (Location::Constant(size), Location::Constant(header)) = (size, header) else {
            unreachable!("a known callee's frame is constant")
        };
        let done = self.a.label();
        let store_header = move |emitter: &mut Self, header| {
            emitter.a.constant(RAX, header);
            emitter.a.store(Memory::Based(to, frame::INFO), RAX);
        };
        let extend = self.out_of_line(move |emitter| {
            emitter.call_keeping(sys::zend_vm_stack_extend as *const () as usize, &[Location::Constant(size)]);
            emitter.a.copy(to, RAX);
            store_header(emitter, header | i64::from(sys::ZEND_CALL_ALLOCATED));
            emitter.a.jump(done);
        });
        self.a.load(to, global_address(globals::STACK_TOP));
        self.a.address(RAX, Memory::Based(to, size as i32));
        asm_memory!(self.a; [cmp rax,] global_address(globals::STACK_END); []);
        self.a.jump_if(Flag::ABOVE, extend);
        self.a.store(global_address(globals::STACK_TOP), RAX);
        store_header(self, header);
        self.a.bind(done);
    }

    pub fn pop_frame(&mut self, frame: Location) {
        let (register, done) = (self.in_register(frame, R11), self.a.label());
        let free_page = self.out_of_line(move |emitter| {
            emitter.call_keeping(sys::tusk_frame_pop as *const () as usize, &[Location::Int(register)]);
            emitter.a.jump(done);
        });
        asm_memory!(self.a; [test DWORD] Memory::Based(register, frame::INFO); [, sys::ZEND_CALL_ALLOCATED as i32]);
        self.a.jump_if(!Flag::EQUAL, free_page);
        self.a.store(global_address(globals::STACK_TOP), register);
        self.a.bind(done);
    }

    pub fn set_frame(&mut self, frame: Location) {
        self.transfer(Location::Int(FRAME), frame);
        self.a.store(global_address(globals::CURRENT_FRAME), FRAME);
    }

    /// Clobbers every allocatable register and every spill slot. Without a target it calls this region's body.
    pub fn call_php(&mut self, target: Option<Location>) {
        let (target, body) = (target.map(|target| self.in_register(target, R11)), self.body);
        let too_deep = self.out_of_line(move |emitter| {
            asm!(emitter.a; lea rsp, [rbp - RETURN_PAIR_SIZE]);
            match target {
                Some(target) => asm!(emitter.a; jmp Rq(target)),
                None => emitter.a.jump(body),
            }
        });
        asm!(self.a; lea rax, [rbp - MAX_NATIVE_DEPTH * RETURN_PAIR_SIZE]; cmp rsp, rax);
        self.a.jump_if(Flag::BELOW, too_deep);
        asm!(self.a; push rax);
        match target {
            Some(target) => asm!(self.a; call Rq(target)),
            None => self.a.call(body),
        }
        asm!(self.a; pop rax);
    }

    pub fn finish_return(&mut self, may_have_thrown: bool) {
        asm!(self.a; test DWORD [r14 + frame::INFO], UNUSUAL_RETURN as i32);
        self.a.jump_if(!Flag::EQUAL, self.routines.general_return);
        if may_have_thrown {
            self.jump_if_thrown(self.routines.general_return);
        }
        pop_and_return(&mut self.a);
    }

    pub fn returned(&mut self, opline: Location) {
        self.transfer(Location::Int(OPLINE), opline);
        self.compare(OPLINE, Location::Constant(jit().halt_op as i64));
        self.a.jump_if(Flag::EQUAL, self.routines.leave);
        // Only the opline after the caller's is where its return address leads.
        asm!(self.a; mov rax, [r14 + frame::OPLINE]; add rax, layout::OP_SIZE; sub rax, r15);
        self.a.jump_if(!Flag::EQUAL, self.routines.leave);
        self.jump_if_thrown(self.routines.leave);
        asm!(self.a; ret);
    }
}
