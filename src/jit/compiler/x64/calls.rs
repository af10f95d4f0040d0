//! Calls of C, and checks for what it may leave behind. Each clobbers `rax`, `r11` and the flags, and what it says.

use super::assembler::*;
use super::emitter::Emitter;
use super::registers::Location;
use super::routines::{address, native_word};
use crate::ffi::engine::global_address;
use crate::ffi::layout::{self, globals};
use crate::ffi::sys;
use crate::jit::Tier;
use crate::jit::ir::{Helper, Op, Value};
use crate::jit::runtime::{self, NativeFrame, calls};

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
        let bridge = || self.routines.bridges.iter().find(|it| it.0 == function).map(|it| it.1);
        self.a.call(if self.a.reaches(function) { function } else { bridge().unwrap_or(function) });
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

    pub fn jump_if_thrown(&mut self, target: usize) {
        asm_memory!(self.a; [cmp QWORD] global_address(globals::EXCEPTION); [, 0]);
        self.a.jump_if(!Flag::EQUAL, target);
    }

    pub fn check_exception(&mut self) {
        self.jump_if_thrown(self.routines.rethrow);
    }

    /// In a hot block it clobbers what a C call does.
    pub fn call_builtin(&mut self, args: &[Location]) {
        let call = if self.is_cold { Self::call_keeping } else { Self::call_c };
        call(self, calls::call_builtin as *const () as usize, args);
        asm!(self.a; test al, al);
        self.a.jump_if(!Flag::EQUAL, self.routines.after_builtin);
    }

    /// Takes the function, its frame and its result. In a hot block it clobbers what a C call does.
    pub fn call_quietly(&mut self, args: &[Location]) {
        let [Location::Constant(function), Location::Constant(frame), Location::Constant(result)] = *args else {
            unreachable!("all three are constants")
        };
        if self.is_cold {
            self.a.call(self.keeping.save);
        }
        self.a.address(RDI, frame as usize);
        self.a.address(RSI, result as usize);
        self.a.store(Memory::Based(RDI, layout::frame::PREVIOUS), FRAME);
        asm_memory!(self.a; [mov DWORD] Memory::Based(RSI, layout::zval::TAG); [, sys::IS_NULL as i32]);
        self.a.store(global_address(globals::CURRENT_FRAME), RDI);
        self.a.call(function as usize);
        self.a.store(global_address(globals::CURRENT_FRAME), FRAME);
        if self.is_cold {
            self.a.call(self.keeping.restore);
        }
    }

    pub fn poll(&mut self, value: Value) {
        let exit = self.exit_stub(value);
        asm_memory!(self.a; [cmp BYTE] global_address(globals::INTERRUPT); [, 0]);
        self.a.jump_if(!Flag::EQUAL, exit);
        if self.tier == Tier::Quick {
            asm_memory!(self.a; [sub DWORD] address(&self.region.fuel); [, 1]);
            self.a.jump_if(Flag::SIGN, exit);
        }
    }
}
