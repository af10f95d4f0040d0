//! VM frames, calls of PHP functions, and returns. Each clobbers `rax`, `r11` and the flags, and what it says.
//!
//! A caller gives a frame its function, `$this`, arguments, caller and result, and puts it in `r14`; `ecx` says
//! whether the arguments are checked. The callee does the rest.

use super::arithmetic::immediate;
use super::assembler::*;
use super::emitter::Emitter;
use super::registers::Location;
use super::routines::{RETURN_LIMIT, RETURN_PAIR_SIZE, address};
use crate::ffi::engine::global_address;
use crate::ffi::layout::{self, frame, function, globals, zval};
use crate::ffi::{OpArray, RequestPointer, Slot, sys};
use crate::jit::ir::{Access, Callee, Heap, Width};
use crate::jit::jit;
use crate::jit::runtime::entry::EntryHeader;
use memoffset::offset_of;

/// From one of our handlers to the address that calls go to.
pub const START_FIELD: i32 = offset_of!(EntryHeader, start) as i32 - size_of::<EntryHeader>() as i32;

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
    /// Into `rax`.
    fn load_handler(&mut self, opline: Location) {
        let handler = self.memory(opline, layout::op::HANDLER);
        self.a.load(RAX, handler);
    }

    /// Clobbers every allocatable register, and runs on into the code that checks the arguments.
    pub fn prologue(&mut self, code: OpArray, has_one_scope: bool) {
        let (parameters, is_shallow, fits) = (code.callable().parameter_count(), self.a.label(), self.a.label());
        let too_deep = self.out_of_line(move |emitter| {
            asm!(emitter.a; lea rsp, [rbp - RETURN_PAIR_SIZE]);
            emitter.a.jump(is_shallow);
        });
        let misfit = self.out_of_line(move |emitter| {
            emitter.a.call(emitter.routines.fit_frame);
            emitter.a.jump(fits);
        });
        let entry = Location::Constant(code.op(parameters).address() as i64);
        let replaced = self.out_of_line(move |emitter| {
            emitter.load_handler(entry);
            asm!(emitter.a; jmp QWORD [BYTE rax + START_FIELD as i8]);
        });
        asm_memory!(self.a; [cmp BYTE] address(&self.region.is_replaced); [, 0]);
        self.a.jump_if(!Flag::EQUAL, replaced);
        asm!(self.a; cmp rsp, [rbp + RETURN_LIMIT]);
        self.a.jump_if(Flag::BELOW, too_deep);
        self.a.bind(is_shallow);
        // A fatal error may look at it before the code has saved another.
        self.store(Access { width: Width::Word, offset: frame::OPLINE, heap: Heap::NONE }, Location::Int(FRAME), entry);
        self.a.store(global_address(globals::CURRENT_FRAME), FRAME);
        if let (RequestPointer::InTable(offset), true) = (code.callable().run_time_cache(), has_one_scope) {
            self.a.load(RAX, jit().map_base);
            self.a.load(RAX, Memory::Based(RAX, offset));
        } else {
            // Copies of a function share its code, but each keeps its run-time cache in its own way.
            self.a.load(RAX, Memory::Based(FRAME, frame::FUNCTION));
            self.a.load(RAX, Memory::Based(RAX, function::RUN_TIME_CACHE));
            asm!(self.a; test al, RequestPointer::OFFSET_BIT as i8);
            let in_place = self.a.skip_if(Flag::EQUAL);
            asm_memory!(self.a; [add rax,] jit().map_base; []);
            asm!(self.a; mov rax, [rax]);
            self.a.land(in_place);
        }
        self.a.store(Memory::Based(FRAME, frame::RUN_TIME_CACHE), RAX);
        asm!(self.a; test rax, rax);
        self.a.jump_if(Flag::EQUAL, misfit);
        asm_memory!(self.a; [cmp DWORD] Memory::Based(FRAME, frame::ARG_COUNT); [, parameters as i32]);
        self.a.jump_if(!Flag::EQUAL, misfit);
        self.a.bind(fits);
        asm!(self.a; xor eax, eax);
        self.a.store(Memory::Based(FRAME, frame::CALL), RAX);
        for variable in parameters..code.variable_count() {
            asm_memory!(self.a; [mov] Memory::Based(FRAME, Slot(variable).frame_offset() as i32 + zval::TAG); [, eax]);
        }
        if parameters != 0 {
            asm!(self.a; test ecx, ecx);
            self.a.jump_if(!Flag::EQUAL, self.body);
        }
    }

    /// Clobbers what a C call does.
    pub fn release_variable(&mut self, offset: i32) {
        asm_memory!(self.a; [cmp BYTE] Memory::Based(FRAME, offset + zval::TYPE_FLAGS); [, 0]);
        let is_uncounted = self.a.skip_if(Flag::EQUAL);
        self.a.load(RDI, Memory::Based(FRAME, offset + zval::VALUE));
        self.a.call(self.routines.release);
        self.a.land(is_uncounted);
    }

    /// The flags and the number of arguments come as one constant, in the order that the frame has them.
    pub fn push_frame(&mut self, to: Register, size: Location, header: Location, opline: Location) {
        let Location::Constant(header) = header else { unreachable!("a call's flags are constant") };
        let done = self.a.label();
        let store_header = move |emitter: &mut Self, header| {
            emitter.a.constant(RAX, header);
            emitter.a.store(Memory::Based(to, frame::INFO), RAX);
        };
        let extend = self.out_of_line(move |emitter| {
            asm!(emitter.a; sub rax, Rq(to));
            // An out-of-memory error reads the frame's opline, which may never have been set.
            emitter.transfer(Location::Int(to), opline);
            emitter.a.store(Memory::Based(FRAME, frame::OPLINE), to);
            emitter.call_keeping(sys::zend_vm_stack_extend as *const () as usize, &[Location::Int(RAX)]);
            emitter.a.copy(to, RAX);
            store_header(emitter, header | i64::from(sys::ZEND_CALL_ALLOCATED));
            emitter.a.jump(done);
        });
        if let Location::Int(callee) = size {
            // Arguments count twice where they are parameters too, which only leaves a gap.
            let fixed = (sys::ZEND_CALL_FRAME_SLOT as i32 + (header >> u32::BITS) as i32) * layout::ZVAL_SIZE;
            asm_memory!(self.a; [mov eax,] Memory::Based(callee, function::TEMPORARIES); []);
            asm_memory!(self.a; [cmp BYTE] Memory::Based(callee, function::KIND); [, sys::ZEND_INTERNAL_FUNCTION as i8]);
            let is_builtin = self.a.skip_if(Flag::EQUAL);
            asm_memory!(self.a; [add eax,] Memory::Based(callee, function::VARIABLES); []);
            self.a.land(is_builtin);
            self.a.load(to, global_address(globals::STACK_TOP));
            asm!(self.a; add eax, eax; lea rax, [Rq(to) + rax * 8 + fixed]);
        } else {
            self.a.load(to, global_address(globals::STACK_TOP));
            self.a.address(RAX, Memory::Based(to, immediate(size).expect("a frame's size is small")));
        }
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

    /// Clobbers every allocatable register and every spill slot.
    pub fn call_php(&mut self, callee: Callee, args: &[Location]) {
        self.transfer(Location::Int(FRAME), args[0]);
        if let Callee::Known(is_checked) | Callee::Compiled(is_checked) | Callee::Own(is_checked) = callee {
            self.a.constant(RCX, is_checked.into());
        }
        asm!(self.a; push rax);
        match callee {
            Callee::Known(_) => {
                self.load_handler(args[1]);
                asm!(self.a; call QWORD [BYTE rax + START_FIELD as i8]);
            }
            Callee::Compiled(_) => {
                let Location::Constant(start) = args[1] else { unreachable!("it is a constant") };
                self.a.call(start as usize);
            }
            Callee::Own(_) => self.a.call(self.start),
            Callee::Any => self.a.call(self.routines.call_any),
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
