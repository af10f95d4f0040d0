//! Code that all regions share: entering and leaving native code, saving registers, and probing hash tables.
//!
//! In native code the C stack is 16-byte aligned, and below the native frame holds only pairs of padding and a
//! return address. The last of these leads back to the interpreter, with the opline in `rax`, or zero for the one
//! after the current frame's.

use super::assembler::*;
use crate::ffi::engine::global_address;
use crate::ffi::layout::{self, array, bucket, counted, frame, globals, string};
use crate::ffi::{engine, sys};
use crate::jit::arena::{Arena, HEAT_COUNTERS};
use crate::jit::ir::Helper;
use crate::jit::runtime::entry::{EntryHeader, Role};
use crate::jit::runtime::{self, NativeFrame, calls, exits, recorder, release, stack, values};
use crate::jit::{Residence, jit};
use memoffset::offset_of;

pub const RETURN_PAIR_SIZE: i32 = 2 * layout::WORD_SIZE;
const NATIVE_FRAME_SIZE: i32 = size_of::<NativeFrame>() as i32;
const OUTER_FLOOR: i32 = offset_of!(NativeFrame, outer_floor) as i32;
pub const RETURN_LIMIT: i32 = offset_of!(NativeFrame, return_limit) as i32;
/// Return addresses are only a cache of the VM's frames, and one entry keeps no more than this many.
const MAX_NATIVE_DEPTH: i32 = 1024;
/// From one of our handlers to the engine's own.
const LABEL_FIELD: i32 = offset_of!(EntryHeader, label) as i32 - size_of::<EntryHeader>() as i32;

/// Routines that keep every allocatable register.
#[derive(Clone, Copy, Default)]
pub struct Keeping {
    pub save: usize,
    pub restore: usize,
    /// Takes an exit record in `rax`, and is jumped to.
    pub exit: usize,
    /// Takes an exit record in `rax` and the decremented value in `r11`.
    pub settle: usize,
    /// Frees the block in `r11`.
    pub free: usize,
    /// These take an array in `rax` and a key in `r11`, and give the element's address in `rax`.
    pub find_index: usize,
    pub find_name: usize,
    pub find_text: usize,
}

#[derive(Default)]
pub struct Routines {
    /// Jumped to from the interpreter, with the code to run in `rax`.
    pub enter: usize,
    /// Hands the opline in `r15` to the interpreter.
    pub leave: usize,
    pub step: usize,
    pub hot: usize,
    pub rethrow: usize,
    /// Finishes any return of a function whose variables are released.
    pub general_return: usize,
    /// What native code calls for a function that has no native code, and for one that it does not know.
    pub interpret: usize,
    pub call_any: usize,
    /// For a frame with too few or too many arguments, or no run-time cache. Keeps `ecx`.
    pub fit_frame: usize,
    /// Jumped to when a builtin has left an exception or an interrupt.
    pub after_builtin: usize,
    /// Gives up a variable's count of the value in `rdi`, as a C function would.
    pub release: usize,
    /// For regions that use no float registers, and for those that do.
    pub keeping: [Keeping; 2],
    /// Functions that may be out of a call's reach, each with a jump to it that is not. Code that runs seldom has its
    /// indirect calls mispredicted, where a jump that all of it shares is not.
    pub bridges: Vec<(usize, usize)>,
}

pub fn native_word(index: usize) -> Memory {
    Memory::Based(RBP, (offset_of!(NativeFrame, words) + index * size_of::<i64>()) as i32)
}

pub fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

impl Routines {
    pub fn assemble(arena: &Arena) -> (Self, Vec<u8>) {
        let mut routines = Self::default();
        let mut a = Assembler::new(arena.routines);
        routines.boundary(&mut a, arena);
        routines.calling(&mut a, arena);
        routines.returning(&mut a);
        routines.keeping = [false, true].map(|floats| routines.keeping(&mut a, arena, floats));
        let others = [calls::call_builtin as *const (), release::settle as _].map(|function| function.addr());
        for function in Helper::ALL.iter().map(|&helper| runtime::address_of(helper)).chain(others) {
            routines.bridges.push((function, a.here()));
            a.tail_call(function);
        }
        (routines, a.finish())
    }

    pub(super) fn start(a: &mut Assembler) -> usize {
        a.align(16);
        a.here()
    }

    /// Keeps what the interpreter may hold in callee-saved registers. `runtime::stack` explains the floor.
    fn boundary(&mut self, a: &mut Assembler, arena: &Arena) {
        let floor = address(&arena.process.stack_floor);
        let too_deep = Self::start(a);
        asm!(a; mov rax, [r15 + layout::op::HANDLER]; jmp QWORD [rax + LABEL_FIELD]);

        self.enter = Self::start(a);
        a.load(R11, floor);
        asm!(a; cmp rsp, r11);
        a.jump_if(Flag::BELOW, too_deep);
        asm!(a; push rbp; push rbx; push r12; push r13; sub rsp, NATIVE_FRAME_SIZE; mov rbp, rsp; mov [rbp + OUTER_FLOOR], r11);
        asm!(a; mov rcx, rsp; sub rcx, r11; cmp r11, stack::MAX_ALLOWANCE as i32; cmovbe r11, rcx);
        a.store(floor, R11);
        asm!(a; lea rcx, [rbp - MAX_NATIVE_DEPTH * RETURN_PAIR_SIZE]; cmp rcx, r11; cmovb rcx, r11; mov [rbp + RETURN_LIMIT], rcx);
        asm!(a; push rax; call rax; test rax, rax);
        let has_opline = a.skip_if(!Flag::EQUAL);
        asm!(a; mov rax, [r14 + frame::OPLINE]; add rax, layout::OP_SIZE);
        a.land(has_opline);
        asm!(a; mov r11, [rbp + OUTER_FLOOR]);
        a.store(floor, R11);
        asm!(a; mov r15, rax; lea rsp, [rbp + NATIVE_FRAME_SIZE]; pop r13; pop r12; pop rbx; pop rbp; jmp QWORD [r15 + layout::op::HANDLER]);

        self.leave = Self::start(a);
        asm!(a; mov rax, r15; lea rsp, [rbp - RETURN_PAIR_SIZE]; ret);

        self.step = Self::start(a);
        asm!(a; mov rdi, rbp; mov rsi, r14; mov rdx, r15; lea rcx, [rbp - RETURN_PAIR_SIZE]; sub rcx, rsp);
        a.call(recorder::step as *const () as usize);
        a.load(FRAME, global_address(globals::CURRENT_FRAME));
        asm!(a; mov r15, rdx; test rax, rax);
        let is_over = a.skip_if(Flag::EQUAL);
        asm!(a; call rax);
        a.jump(self.step);
        a.land(is_over);
        asm!(a; test r15, r15);
        a.jump_if(!Flag::EQUAL, self.leave);
        asm!(a; ret);

        let decide = Self::start(a);
        asm!(a; mov rdi, rbp; mov rsi, r14; mov rdx, r15);
        a.call(recorder::on_hot as *const () as usize);
        asm!(a; jmp rax);
        self.hot = a.here();
        a.address(RAX, decide);
        a.jump(self.enter);

        self.rethrow = Self::start(a);
        asm!(a; mov rdi, r14);
        a.call(exits::rethrow as *const () as usize);
        asm!(a; mov r15, rax);
        a.jump(self.leave);
    }

    fn keeping(&self, a: &mut Assembler, arena: &Arena, floats: bool) -> Keeping {
        let float_registers = 0..if floats { FLOAT_SCRATCH } else { 0 };
        let save_registers = |a: &mut Assembler, registers: &[Register]| {
            registers.iter().for_each(|&register| a.store(native_word(NativeFrame::int_register(register)), register));
        };
        let save = |a: &mut Assembler| {
            save_registers(a, &CALLER_SAVED);
            float_registers
                .clone()
                .for_each(|register| a.store_float(native_word(NativeFrame::float_register(register)), register));
        };
        let restore = |a: &mut Assembler| {
            CALLER_SAVED
                .iter()
                .for_each(|&register| a.load(register, native_word(NativeFrame::int_register(register))));
            float_registers
                .clone()
                .for_each(|register| a.load_float(register, native_word(NativeFrame::float_register(register))));
        };
        let call_with_exit = |a: &mut Assembler, function: *const ()| {
            save(a);
            save_registers(a, &CALLEE_SAVED);
            a.store(Memory::Based(RBP, offset_of!(NativeFrame, frame) as i32), FRAME);
            asm!(a; mov rdi, rbp; mov rsi, rax; mov rdx, r11);
            a.call(function.addr());
        };
        let mut keeping = Keeping { save: Self::start(a), ..Keeping::default() };
        save(a);
        asm!(a; ret);
        keeping.restore = Self::start(a);
        restore(a);
        asm!(a; ret);

        keeping.exit = Self::start(a);
        call_with_exit(a, exits::on_exit as _);
        let resume = a.here();
        a.copy(OPLINE, RAX);
        a.load(FRAME, global_address(globals::CURRENT_FRAME));
        a.jump(self.step);

        keeping.settle = Self::start(a);
        asm!(a; cmp DWORD [r11 + counted::TYPE_INFO], sys::GC_STRING as i32);
        let free = a.label();
        a.jump_if(Flag::EQUAL, free);
        asm!(a; push rax);
        call_with_exit(a, release::settle_quietly as _);
        asm!(a; test rax, rax);
        let stays = a.skip_if(Flag::EQUAL);
        asm!(a; add rsp, RETURN_PAIR_SIZE);
        a.jump(resume);
        a.land(stays);
        restore(a);
        asm!(a; pop rax; ret);

        keeping.free = Self::start(a);
        a.bind(free);
        save(a);
        asm!(a; push rax; mov rdi, r11);
        a.call(engine::free_function());
        restore(a);
        asm!(a; pop rax; ret);

        let [name_in_rust, text_in_rust] = [values::find_name as *const (), values::find_text as _].map(|function| {
            let start = Self::start(a);
            a.call(keeping.save);
            asm!(a; push rax; mov rdi, rax; mov rsi, r11);
            a.call(function.addr());
            asm!(a; pop rcx);
            a.jump(keeping.restore);
            start
        });
        let undefined = arena.process.undefined.get().addr();
        keeping.find_index = find_index(a, undefined);
        keeping.find_text = Self::start(a);
        asm!(a; cmp BYTE [r11 + string::BYTES], b'9' as i8);
        let is_word = a.skip_if(Flag::ABOVE);
        asm!(a; cmp BYTE [r11 + string::BYTES], b'-' as i8);
        a.jump_if(!Flag::BELOW, text_in_rust);
        a.land(is_word);
        keeping.find_name = a.here();
        find_name(a, undefined, name_in_rust);
        keeping
    }
}

/// Walks the chain of the hash in `rcx`, from the array in `rax`. At each bucket, in `rcx`, it runs `compare`, which
/// jumps to its first label if that is the one and falls through or jumps to its second if not. Pops `rcx`.
fn walk_chain(a: &mut Assembler, undefined: usize, compare: impl FnOnce(&mut Assembler, Target, Target)) {
    let (test, next, found, missing) = (a.label(), a.label(), a.label(), a.label());
    asm!(a; or ecx, [rax + array::MASK]; mov rax, [rax + array::DATA]; movsxd rcx, ecx; mov ecx, [rax + rcx * 4]);
    a.bind(test);
    asm!(a; cmp ecx, sys::HT_INVALID_IDX as i32);
    a.jump_if(Flag::EQUAL, missing);
    asm!(a; shl rcx, layout::BUCKET_SIZE.ilog2() as i8; add rcx, rax);
    compare(a, found, next);
    a.bind(next);
    asm!(a; mov ecx, [rcx + bucket::NEXT]);
    a.jump(test);
    a.bind(missing);
    a.address(RCX, undefined);
    a.bind(found);
    asm!(a; mov rax, rcx; pop rcx; ret);
}

fn find_index(a: &mut Assembler, undefined: usize) -> usize {
    let start = Routines::start(a);
    asm!(a; push rcx; test BYTE [rax + array::FLAGS], sys::HASH_FLAG_PACKED as i8);
    let is_hashed = a.skip_if(Flag::EQUAL);
    asm!(a; mov ecx, [rax + array::USED]; cmp r11, rcx; pop rcx);
    let is_outside = a.skip_if(!Flag::BELOW);
    asm!(a; shl r11, layout::ZVAL_SIZE.ilog2() as i8; mov rax, [rax + array::DATA]; add rax, r11; ret);
    a.land(is_outside);
    a.address(RAX, undefined);
    asm!(a; ret);
    a.land(is_hashed);
    asm!(a; mov ecx, r11d);
    walk_chain(a, undefined, |a, found, next| {
        asm!(a; cmp [rcx + bucket::HASH], r11);
        a.jump_if(!Flag::EQUAL, next);
        asm!(a; cmp QWORD [rcx + bucket::KEY], 0);
        a.jump_if(Flag::EQUAL, found);
    });
    start
}

fn find_name(a: &mut Assembler, undefined: usize, unhashed: usize) {
    asm!(a; cmp QWORD [r11 + string::HASH], 0);
    a.jump_if(Flag::EQUAL, unhashed);
    asm!(a; push rcx; mov ecx, [r11 + string::HASH]);
    walk_chain(a, undefined, |a, found, next| {
        let (differs, words) = (a.label(), a.label());
        asm!(a; cmp [rcx + bucket::KEY], r11);
        a.jump_if(Flag::EQUAL, found);
        asm!(a; push rdx; mov rdx, [r11 + string::HASH]; cmp [rcx + bucket::HASH], rdx; pop rdx);
        a.jump_if(!Flag::EQUAL, next);
        asm!(a; cmp QWORD [rcx + bucket::KEY], 0);
        a.jump_if(Flag::EQUAL, next);
        asm!(a; push rdx; push rsi; push rdi; push r8; mov rsi, [rcx + bucket::KEY]; mov rdx, [r11 + string::LENGTH]; cmp rdx, [rsi + string::LENGTH]);
        a.jump_if(!Flag::EQUAL, differs);
        // Strings are padded to whole words. The last word counts only up to the length; the others, from the end.
        asm!(a; lea r8d, [rdx * 8]; and r8d, 63; and rdx, -8; mov rdi, [rsi + rdx + string::BYTES]; xor rdi, [r11 + rdx + string::BYTES]; bzhi rdi, rdi, r8);
        a.bind(words);
        a.jump_if(!Flag::EQUAL, differs);
        asm!(a; test rdx, rdx);
        a.jump_if(Flag::EQUAL, differs);
        asm!(a; sub rdx, 8; mov rdi, [rsi + rdx + string::BYTES]; cmp rdi, [r11 + rdx + string::BYTES]);
        a.jump(words);
        // Equal strings come here too, with the zero flag set.
        a.bind(differs);
        asm!(a; pop r8; pop rdi; pop rsi; pop rdx);
        a.jump_if(Flag::EQUAL, found);
    });
}

/// Emits a handler's header, and the test that sends the interpreter straight on while the JIT is off.
/// Returns the handler's address, and the engine's handler to jump through.
pub fn begin_handler(a: &mut Assembler, header: EntryHeader) -> (usize, impl Fn(&mut Assembler) + use<>) {
    a.align(align_of::<EntryHeader>());
    let EntryHeader { role, label, function, start, body, region } = header;
    let label_field = a.here() + offset_of!(EntryHeader, label);
    [role as usize, label, function, start, body, region.map_or(0, address)]
        .iter()
        .for_each(|word| a.bytes(&word.to_ne_bytes()));
    let handler = a.here();
    let interpret = move |a: &mut Assembler| asm_memory!(a; [jmp QWORD] label_field; []);
    asm_memory!(a; [cmp BYTE] address(&jit().arena.process.enabled); [, 0]);
    let is_enabled = a.skip_if(!Flag::EQUAL);
    interpret(a);
    a.land(is_enabled);
    (handler, interpret)
}

/// A stub at `at` that stands in for one of the engine's handlers. Returns its code and its handler's address.
/// It clobbers `rax`, `r11` and the flags.
pub fn stub(at: usize, role: Role, (label, function): (usize, usize)) -> (Vec<u8>, usize) {
    let (routines, arena) = (&jit().routines, &jit().arena);
    let mut a = Assembler::new(at);
    let header = EntryHeader { role, label, function, start: routines.interpret, body: 0, region: None };
    let (handler, interpret) = begin_handler(&mut a, header);
    debug_assert!(matches!(arena.residence_of(handler), Some(Residence::Shared | Residence::Private)));
    if let Some(weight) = crate::jit::runtime::trigger::weight(role) {
        asm!(a; mov eax, r15d; shr eax, layout::OP_SIZE.ilog2() as i8; and eax, HEAT_COUNTERS as i32 - 1);
        a.address(R11, address(&arena.pool.heat));
        asm!(a; add DWORD [r11 + rax * 4], weight as i32);
        a.jump_if(Flag::SIGN, routines.hot);
    }
    interpret(&mut a);
    (a.finish(), handler)
}
