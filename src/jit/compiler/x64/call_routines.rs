//! The shared code for the less usual halves of calls and returns. Each clobbers every allocatable register.

use super::assembler::*;
use super::frames::{START_FIELD, UNUSUAL_RETURN, pop_and_return};
use super::routines::Routines;
use crate::ffi::engine::global_address;
use crate::ffi::layout::{self, closure, counted, frame, function, globals, zval};
use crate::ffi::{Callable, Slot, engine, sys};
use crate::jit::arena::Arena;
use crate::jit::runtime::{calls, release};

impl Routines {
    pub(super) fn calling(&mut self, a: &mut Assembler, arena: &Arena) {
        self.interpret = Self::start(a);
        asm!(a; mov rdi, rbp; mov rsi, r14);
        a.call(calls::begin_interpreting as *const () as usize);
        asm!(a; mov r15, [r14 + frame::OPLINE]);
        a.jump(self.step);

        self.after_builtin = Self::start(a);
        asm!(a; mov rdi, r14);
        a.call(calls::after_builtin as *const () as usize);
        asm!(a; mov r15, rax);
        a.load(FRAME, global_address(globals::CURRENT_FRAME));
        a.jump(self.leave);

        let builtin = Self::start(a);
        asm!(a; mov rdi, r14; mov rsi, [r14 + frame::RETURN_VALUE]; mov r14, [r14 + frame::PREVIOUS]);
        a.call(calls::call_builtin as *const () as usize);
        asm!(a; test al, al);
        a.jump_if(!Flag::EQUAL, self.after_builtin);
        asm!(a; ret);

        let with_notice = Self::start(a);
        asm!(a; mov rdi, rbp; mov rsi, r14; mov r14, [r14 + frame::PREVIOUS]; mov r15, [r14 + frame::OPLINE]);
        a.call(calls::leave_call_to_engine as *const () as usize);
        a.jump(self.step);

        self.call_any = Self::start(a);
        asm!(a; mov rax, [r14 + frame::FUNCTION]; test DWORD [rax + function::FLAGS], Callable::CALL_NOTICES as i32);
        a.jump_if(!Flag::EQUAL, with_notice);
        asm!(a; cmp BYTE [rax + function::KIND], sys::ZEND_INTERNAL_FUNCTION as i8);
        a.jump_if(Flag::EQUAL, builtin);
        asm!(a; imul ecx, [rax + function::PARAMETERS], layout::OP_SIZE; add rcx, [rax + function::OPCODES]; mov rax, [rcx + layout::op::HANDLER]);
        a.address(RCX, arena.span().end);
        asm!(a; sub rcx, rax; cmp rcx, arena.span().len() as i32);
        a.jump_if(Flag::ABOVE, self.interpret);
        asm!(a; xor ecx, ecx; jmp QWORD [rax + START_FIELD]);

        self.fit_frame = Self::start(a);
        let (no_cache, surplus, next) = (a.label(), a.label(), a.label());
        let last_tag = Slot(0).frame_offset() as i32 - layout::ZVAL_SIZE + zval::TAG;
        asm!(a; test rax, rax);
        a.jump_if(Flag::EQUAL, no_cache);
        asm!(a; mov rax, [r14 + frame::FUNCTION]; mov eax, [rax + function::PARAMETERS]; cmp eax, [r14 + frame::ARG_COUNT]);
        a.jump_if(Flag::BELOW, surplus);
        a.bind(next);
        asm!(a; imul edx, eax, layout::ZVAL_SIZE; mov DWORD [r14 + rdx + last_tag], sys::IS_UNDEF as i32);
        asm!(a; sub eax, 1; cmp eax, [r14 + frame::ARG_COUNT]);
        a.jump_if(Flag::ABOVE, next);
        asm!(a; ret);
        for (label, function) in
            [(no_cache, calls::open_frame as *const ()), (surplus, calls::move_extra_arguments as _)]
        {
            a.bind(label);
            asm!(a; push rcx; mov rdi, r14);
            a.call(function.addr());
            asm!(a; pop rcx; ret);
        }
    }

    pub(super) fn returning(&mut self, a: &mut Assembler) {
        self.release = Self::start(a);
        let (dead, reference, survivor, root) = (a.label(), a.label(), a.label(), a.label());
        asm!(a; sub DWORD [rdi + counted::REFCOUNT], 1; mov eax, [rdi + counted::TYPE_INFO]);
        a.jump_if(Flag::EQUAL, dead);
        asm!(a; cmp eax, sys::GC_REFERENCE as i32);
        a.jump_if(Flag::EQUAL, reference);
        a.bind(survivor);
        asm!(a; test eax, layout::KNOWN_TO_COLLECTOR as i32);
        a.jump_if(Flag::EQUAL, root);
        asm!(a; ret);
        a.bind(reference);
        asm!(a; test BYTE [rdi + layout::reference::VALUE + zval::TYPE_FLAGS], sys::IS_TYPE_COLLECTABLE as i8);
        let is_plain = a.skip_if(Flag::EQUAL);
        asm!(a; mov rdi, [rdi + layout::reference::VALUE]; mov eax, [rdi + counted::TYPE_INFO]);
        a.jump(survivor);
        a.land(is_plain);
        asm!(a; ret);
        a.bind(root);
        a.tail_call(sys::gc_possible_root as *const () as usize);
        a.bind(dead);
        asm!(a; and eax, sys::GC_TYPE_MASK as i32; cmp eax, sys::IS_STRING as i32);
        let is_container = a.skip_if(!Flag::EQUAL);
        a.tail_call(engine::free_function());
        a.land(is_container);
        a.tail_call(release::settle as *const () as usize);

        self.general_return = Self::start(a);
        let (slow, has_keeper, to_c, halt) = (a.label(), a.label(), a.label(), a.label());
        // The common cases: an object or a closure that outlives the call, and is already known to the collector.
        asm!(a; mov eax, [r14 + frame::INFO]; and eax, UNUSUAL_RETURN as i32; mov rcx, [r14 + frame::THIS]; cmp eax, sys::ZEND_CALL_RELEASE_THIS as i32);
        a.jump_if(Flag::EQUAL, has_keeper);
        asm!(a; mov rcx, [r14 + frame::FUNCTION]; sub rcx, closure::FUNCTION; cmp eax, sys::ZEND_CALL_CLOSURE as i32);
        a.jump_if(!Flag::EQUAL, to_c);
        a.bind(has_keeper);
        asm!(a; cmp DWORD [rcx + counted::REFCOUNT], 1);
        a.jump_if(Flag::EQUAL, slow);
        asm!(a; test DWORD [rcx + counted::TYPE_INFO], layout::KNOWN_TO_COLLECTOR as i32);
        a.jump_if(Flag::EQUAL, slow);
        asm_memory!(a; [cmp QWORD] global_address(globals::EXCEPTION); [, 0]);
        a.jump_if(!Flag::EQUAL, slow);
        asm!(a; sub DWORD [rcx + counted::REFCOUNT], 1);
        pop_and_return(a);
        // C code keeps `$this` and the frame, but not a closure.
        a.bind(to_c);
        asm!(a; and eax, !(sys::ZEND_CALL_RELEASE_THIS | sys::ZEND_CALL_ALLOCATED) as i32; cmp eax, sys::ZEND_CALL_TOP as i32);
        a.jump_if(Flag::EQUAL, halt);
        asm!(a; cmp eax, (sys::ZEND_CALL_TOP | sys::ZEND_CALL_CLOSURE) as i32);
        a.jump_if(!Flag::EQUAL, slow);
        asm!(a; cmp DWORD [rcx + counted::REFCOUNT], 1);
        a.jump_if(Flag::EQUAL, slow);
        asm!(a; test DWORD [rcx + counted::TYPE_INFO], layout::KNOWN_TO_COLLECTOR as i32);
        a.jump_if(Flag::EQUAL, slow);
        asm!(a; sub DWORD [rcx + counted::REFCOUNT], 1);
        a.bind(halt);
        a.load(RAX, Memory::Based(FRAME, frame::PREVIOUS));
        a.store(global_address(globals::CURRENT_FRAME), RAX);
        a.constant(RAX, engine::halt_op_address() as i64);
        asm!(a; ret);
        a.bind(slow);
        asm!(a; mov rdi, r14);
        a.call(calls::finish_return as *const () as usize);
        asm!(a; mov r14, rdx; mov r15, rax; test rax, rax);
        a.jump_if(!Flag::EQUAL, self.leave);
        asm!(a; ret);
    }
}
