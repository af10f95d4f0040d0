//! Between the interpreter and native code: our handlers, the ways in and out, and the loop that steps through oplines.

use super::writer::{Addresses, Writer};
use crate::ffi::layout::{self, frame, globals};
use crate::jit::abi::{
    EngineHandler, EntryHeader, HEAT_COUNTERS, MAX_ALLOWANCE, NativeFrame, Original, Role, STUB_SIZE,
};
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::Memory::{self, Based};
use crate::jit::compiler::machine::{Condition, MacroAssembler, RETURN_PAIR_SIZE};
use crate::jit::ir::Width::{Bits32, Byte, Word};
use crate::jit::ir::{IntOp, PoolPart, Request, Routine, Saved, Symbol, ThreadPart};
use std::mem::offset_of;

/// Return addresses are only a cache of the VM's frames, and one entry keeps no more than this many.
const MAX_NATIVE_DEPTH: i32 = 1024;

/// Emits a header and its handler, which does `while_enabled` unless the JIT is off, and then goes to the engine's.
/// Clobbers `A`. Returns the handler's address.
fn handler<M: MacroAssembler>(
    w: &mut Writer<M>,
    header: &EntryHeader,
    while_enabled: impl FnOnce(&mut Writer<M>),
) -> usize {
    write_words(w, &header.words());
    let address = w.a.here();
    let switch = w.thread_from_interpreter(ThreadPart::Enabled, M::A);
    let is_off = w.a.skip_if(Condition::is(Byte, switch, 0));
    while_enabled(w);
    w.a.land(is_off);
    w.a.jump_through(Memory::at(header.original + offset_of!(Original, label)));
    address
}

/// Returns their address.
fn write_words<M: MacroAssembler>(w: &mut Writer<M>, words: &[usize]) -> usize {
    w.a.align(align_of::<usize>());
    let address = w.a.here();
    words.iter().for_each(|word| w.a.bytes(&word.to_ne_bytes()));
    address
}

/// A region's `Original`. Returns its address.
pub fn original<M: MacroAssembler>(w: &mut Writer<M>, (label, function): EngineHandler) -> usize {
    write_words(w, &[label, function])
}

/// The handler that takes the interpreter into a region's body. Returns its address.
pub fn region_handler<M: MacroAssembler>(w: &mut Writer<M>, header: &EntryHeader, counts_entries: bool) -> usize {
    handler(w, header, |w| {
        if counts_entries {
            w.a.count_atomically(w.pool(PoolPart::NativeEntries));
        }
        w.a.address(M::A, Memory::at(header.body));
        w.jump_to_routine(Routine::Enter);
    })
}

/// See `compiler::stubs`.
pub fn stubs<M: MacroAssembler>(
    addresses: Addresses,
    at: usize,
    role: Role,
    originals: &[Original],
    weight: Option<u32>,
) -> Vec<u8> {
    let mut w = Writer::<M>::new(addresses, at, Saved::Ints);
    let start = addresses(Symbol::Routine(Routine::Interpret, Saved::Ints));
    for (index, original) in originals.iter().enumerate() {
        let header = EntryHeader { role, original: std::ptr::from_ref(original).addr(), start, body: 0, region: None };
        handler(&mut w, &header, |w| {
            let Some(weight) = weight else { return };
            w.a.copy(M::A, M::OPLINE);
            w.a.update(IntOp::Sar, M::A, Constant(layout::OP_SIZE.ilog2().into()));
            w.a.update(IntOp::And, M::A, Constant(HEAT_COUNTERS as i64 - 1));
            w.a.address(M::B, w.pool(PoolPart::Heat));
            w.a.count_and_jump_if_negative(Memory::Scaled(M::B, M::A), weight as i32, w.routine(Routine::Hot));
        });
        w.a.flush();
        let room = (at + (index + 1) * STUB_SIZE).checked_sub(w.a.here()).expect("a stub fits its size");
        w.a.bytes(&[0; STUB_SIZE][..room]);
    }
    w.finish()
}

/// All of these are jumped to, and clobber every allocatable register.
pub fn routines<M: MacroAssembler>(w: &mut Writer<M>) {
    let (native, frame, opline) = (Int(M::NATIVE_FRAME), Int(M::FRAME), Int(M::OPLINE));
    enter(w);

    leave(w);

    // Calls the engine's handlers from `OPLINE` on, for as long as the recorder says.
    w.begin_routine(Routine::Step);
    let stack = size_of_callers(w);
    w.call_c(Request::Step { native, frame, opline, stack });
    w.a.load(Word, M::FRAME, w.global(globals::CURRENT_FRAME));
    w.a.copy(M::OPLINE, M::SECOND_RESULT);
    let is_over = w.a.skip_if(Condition::is_null(Int(M::A)));
    w.a.call_register(M::A);
    w.jump_to_routine(Routine::Step);
    w.a.land(is_over);
    w.a.jump_if(!Condition::is_null(opline), w.routine(Routine::Leave));
    w.a.return_from_function();

    // A stub comes to `Hot` when its counter has run out.
    let decide = w.begin_part();
    w.call_c(Request::OnHot { native, frame, opline });
    w.a.jump_to_register(M::A);
    w.a.bind(w.routine(Routine::Hot));
    w.a.address(M::A, Memory::Near(decide));
    w.jump_to_routine(Routine::Enter);

    w.begin_routine(Routine::Rethrow);
    w.call_c(Request::Rethrow { frame });
    w.a.copy(M::OPLINE, M::A);
    w.jump_to_routine(Routine::Leave);
}

/// The bytes of the return pairs into native callers, in the last argument's register.
fn size_of_callers<M: MacroAssembler>(w: &mut Writer<M>) -> Location {
    let size = M::ARGUMENTS[3];
    w.a.address(size, Based(M::NATIVE_FRAME, -RETURN_PAIR_SIZE));
    w.a.update(IntOp::Sub, size, Int(M::STACK));
    Int(size)
}

/// `Leave` hands `OPLINE` to the interpreter, unless an exception is thrown that native code can go on from.
fn leave<M: MacroAssembler>(w: &mut Writer<M>) {
    let (unwinds, interprets) = (w.a.label(), w.a.label());
    w.begin_routine(Routine::Leave);
    w.a.jump_if(w.has_thrown(), unwinds);
    w.a.bind(interprets);
    w.a.copy(M::A, M::OPLINE);
    w.a.address(M::STACK, Based(M::NATIVE_FRAME, -RETURN_PAIR_SIZE));
    w.a.return_from_function();

    w.a.bind(unwinds);
    let stack = size_of_callers(w);
    w.call_c(Request::Unwind { native: Int(M::NATIVE_FRAME), frame: Int(M::FRAME), opline: Int(M::OPLINE), stack });
    w.a.jump_if(Condition::is_null(Int(M::A)), interprets);
    let is_handler = w.a.skip_if(Condition::is_null(Int(M::SECOND_RESULT)));
    w.a.address(M::STACK, Based(M::SECOND_RESULT, -RETURN_PAIR_SIZE));
    w.a.jump_to_register(M::A);
    w.a.land(is_handler);
    w.a.call_register(M::A);
    w.a.jump(unwinds);
}

/// The interpreter comes to `Enter` with the code to run in `A`. `runtime::stack` explains the floor.
fn enter<M: MacroAssembler>(w: &mut Writer<M>) {
    let outer_floor = Based(M::NATIVE_FRAME, NativeFrame::OUTER_FLOOR);
    let (floor, [limit, thread, ..]) = (M::B, M::SPARE);
    let too_deep = w.begin_part();
    w.load_word(M::A, M::OPLINE, layout::op::HANDLER);
    w.load_word(M::A, M::A, EntryHeader::ORIGINAL_OFFSET);
    w.a.jump_through(Based(M::A, offset_of!(Original, label) as i32));

    w.begin_routine(Routine::Enter);
    let stack_floor = w.thread_from_interpreter(ThreadPart::StackFloor, thread);
    w.a.load(Word, floor, stack_floor);
    w.a.jump_if(Condition::below(Int(M::STACK), Int(floor)), too_deep);
    w.open_native_frame();
    w.store_word(outer_floor, floor);
    w.a.store(Bits32, Based(M::NATIVE_FRAME, NativeFrame::UNUSED_RESULT + layout::zval::TAG), Constant(0));
    // The outermost entry finds an allowance in the floor's place.
    let is_nested = w.a.skip_if(Condition::below(Constant(MAX_ALLOWANCE as i64), Int(floor)));
    w.a.copy(limit, M::NATIVE_FRAME);
    w.a.update(IntOp::Sub, limit, Int(floor));
    w.a.copy(floor, limit);
    w.store_word(stack_floor, floor);
    w.a.land(is_nested);
    w.a.address(limit, Based(M::NATIVE_FRAME, -MAX_NATIVE_DEPTH * RETURN_PAIR_SIZE));
    let is_above_floor = w.a.skip_if(!Condition::below(Int(limit), Int(floor)));
    w.a.copy(limit, floor);
    w.a.land(is_above_floor);
    w.store_word(Based(M::NATIVE_FRAME, NativeFrame::RETURN_LIMIT), limit);
    w.a.call_first_function();

    let has_opline = w.a.skip_if(!Condition::is_null(Int(M::A)));
    w.load_word(M::A, M::FRAME, frame::OPLINE);
    w.a.update(IntOp::Add, M::A, Constant(layout::OP_SIZE.into()));
    w.a.land(has_opline);
    let stack_floor = w.thread(ThreadPart::StackFloor, thread);
    w.a.load(Word, floor, outer_floor);
    w.store_word(stack_floor, floor);
    w.a.copy(M::OPLINE, M::A);
    w.a.close_native_frame();
    w.a.jump_through(Based(M::OPLINE, layout::op::HANDLER));
}
