//! Calls of PHP functions, builtins and the engine's handlers.

use super::exits::home_of;
use super::frames::{checked_flag, start_of};
use super::writer::Writer;
use crate::ffi::layout::{self, frame, function, globals, zval};
use crate::ffi::{Callable, sys};
use crate::jit::abi::NativeFrame;
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::Memory::{self, Based};
use crate::jit::compiler::machine::{Condition, MacroAssembler, Merge, Register, Target};
use crate::jit::ir::Width::{Bits32, Byte, Word};
use crate::jit::ir::{Callee, IntOp, Request, Routine, ThreadPart};
use std::ops::Range;

fn constant(location: Location) -> usize {
    let Constant(address) = location else { unreachable!("{location:?} is not a constant") };
    address as usize
}

/// `own_start` is where calls enter this region. Clobbers every allocatable register and every spill slot.
pub fn php<M: MacroAssembler>(w: &mut Writer<M>, callee: Callee, args: &[Location], own_start: usize) {
    w.a.set(M::FRAME, args[0]);
    if let Callee::Known(is_checked) | Callee::Compiled(is_checked) | Callee::Own(is_checked) = callee {
        w.a.set(checked_flag::<M>(), Constant(is_checked.into()));
    }
    match callee {
        Callee::Known(_) => {
            let start = start_of(w, args[1]);
            w.a.call_function_through(start);
        }
        Callee::Compiled(_) => w.a.call_function(Target::Address(constant(args[1]))),
        Callee::Own(_) => w.a.call_function(Target::Address(own_start)),
        Callee::Any => w.a.call_function(w.routine(Routine::CallAny)),
    }
}

/// Takes a frame that is filled but not linked, where the result goes or a constant zero, and maybe a constant function to
/// run in the place of the builtin's own. In a hot block it clobbers what a C call does.
///
/// Each place has its own indirect call, which the processor predicts better than one in a helper.
pub fn builtin<M: MacroAssembler>(w: &mut Writer<M>, args: &[Location]) {
    let [call, result, ..] = M::ARGUMENTS;
    w.keeping_if_cold(|w| {
        match args[1] {
            Constant(0) => w.a.address(M::B, unused_result::<M>()),
            destination => w.a.set(M::B, destination),
        }
        w.a.set(call, args[0]);
        w.a.copy(result, M::B);
        w.store_word(Based(M::NATIVE_FRAME, NativeFrame::BUILTIN_CALL), call);
        enter_builtin(w);
        if let Some(&substitute) = args.get(2) {
            w.a.call(Target::Address(constant(substitute)));
        } else {
            w.load_word(M::B, call, frame::FUNCTION);
            w.load_word(M::B, M::B, layout::builtin::HANDLER);
            w.a.call_register(M::B);
        }
        w.call_c(Request::EndBuiltin { native: Int(M::NATIVE_FRAME) });
    });
    w.a.jump_if(!Condition::is(Byte, Int(M::A), 0), w.routine(Routine::AfterBuiltin));
}

fn unused_result<M: MacroAssembler>() -> Memory {
    Based(M::NATIVE_FRAME, NativeFrame::UNUSED_RESULT)
}

/// Makes the frame in the first argument's register current, and the result in the second's null. Clobbers nothing.
fn enter_builtin<M: MacroAssembler>(w: &mut Writer<M>) {
    let [call, result, ..] = M::ARGUMENTS;
    w.store_word(Based(call, frame::PREVIOUS), M::FRAME);
    w.a.store(Bits32, Based(result, zval::TAG), Constant(sys::IS_NULL.into()));
    w.store_word(w.global(globals::CURRENT_FRAME), call);
}

/// Takes a constant C function. In a hot block it clobbers what a C call does.
pub fn quietly<M: MacroAssembler>(w: &mut Writer<M>, function: Location) {
    let [call, result, ..] = M::ARGUMENTS;
    w.keeping_if_cold(|w| {
        for (to, part) in [(call, ThreadPart::BuiltinFrame), (result, ThreadPart::BuiltinResult)] {
            let place = w.thread(part, to);
            w.a.address(to, place);
        }
        enter_builtin(w);
        w.a.call(Target::Address(constant(function)));
        w.store_word(w.global(globals::CURRENT_FRAME), M::FRAME);
    });
}

/// What becomes of the opline that a handler says is next.
#[derive(Clone, Copy)]
pub enum Next {
    Into(Register),
    /// Native code is left unless it is this many oplines on.
    Expected(u32),
}

/// Takes a handler and its opline, both constant. In a hot block it clobbers what a C call does, and `OPLINE`.
pub fn handler<M: MacroAssembler>(w: &mut Writer<M>, [function, opline]: [Location; 2], next: Next) {
    w.keeping_if_cold(|w| {
        if w.is_cold {
            w.a.transfer(home_of(M::OPLINE), Int(M::OPLINE));
        }
        w.a.set(M::OPLINE, opline);
        w.a.call(Target::Address(constant(function)));
        match next {
            Next::Into(_) => w.a.copy(M::A, M::OPLINE),
            Next::Expected(count) => {
                let expected = Location::address(constant(opline) + count as usize * layout::OP_SIZE as usize);
                w.a.jump_if(!Condition::equal(Int(M::OPLINE), expected), w.routine(Routine::Leave));
            }
        }
        if w.is_cold {
            w.a.set(M::OPLINE, home_of(M::OPLINE));
        }
    });
    if let Next::Into(to) = next {
        w.a.copy(to, M::A);
    }
}

/// `Interpret` is called in the place of a function that has no native code, and `CallAny` of one that the caller does
/// not know. `AfterBuiltin` is jumped to when a builtin has left an exception or an interrupt. Each clobbers every
/// allocatable register. `handlers` covers all of ours.
pub fn routines<M: MacroAssembler>(w: &mut Writer<M>, handlers: Range<usize>) {
    let (native, [first, second, ..]) = (Int(M::NATIVE_FRAME), M::SPARE);
    w.begin_routine(Routine::Interpret);
    w.call_c(Request::BeginInterpreting { native, frame: Int(M::FRAME) });
    w.load_word(M::OPLINE, M::FRAME, frame::OPLINE);
    w.jump_to_routine(Routine::Step);

    w.begin_routine(Routine::AfterBuiltin);
    w.call_c(Request::AfterBuiltin { frame: Int(M::FRAME) });
    w.a.copy(M::OPLINE, M::A);
    w.a.load(Word, M::FRAME, w.global(globals::CURRENT_FRAME));
    w.jump_to_routine(Routine::Leave);

    let is_builtin = w.begin_part();
    w.a.copy(first, M::FRAME);
    w.load_word(second, M::FRAME, frame::RETURN_VALUE);
    w.load_word(M::FRAME, M::FRAME, frame::PREVIOUS);
    let is_used = w.a.skip_if(!Condition::is_null(Int(second)));
    w.a.address(second, unused_result::<M>());
    w.a.land(is_used);
    builtin(w, &[Int(first), Int(second)]);
    w.a.return_from_function();

    let has_notice = w.begin_part();
    w.call_c(Request::ResolveTrampoline { frame: Int(M::FRAME) });
    w.a.jump_if(!Condition::is(Byte, Int(M::A), 0), w.routine(Routine::CallAny));
    w.a.copy(second, M::FRAME);
    w.load_word(M::FRAME, M::FRAME, frame::PREVIOUS);
    w.load_word(M::OPLINE, M::FRAME, frame::OPLINE);
    w.call_c(Request::LeaveCallToEngine { native, frame: Int(second) });
    w.jump_to_routine(Routine::Step);

    w.begin_routine(Routine::CallAny);
    w.load_word(M::A, M::FRAME, frame::FUNCTION);
    w.a.jump_if(Condition::has_any(Bits32, Based(M::A, function::FLAGS), Callable::CALL_NOTICES), has_notice);
    w.a.jump_if(Condition::is(Byte, Based(M::A, function::KIND), sys::ZEND_INTERNAL_FUNCTION), is_builtin);
    // The entry is the first opline after the parameters.
    w.a.load(Bits32, M::B, Based(M::A, function::PARAMETERS));
    w.a.update(IntOp::Mul, M::B, Constant(layout::OP_SIZE.into()));
    w.a.merge(Merge::Add, Word, M::B, Based(M::A, function::OPCODES));
    let start = start_of(w, Int(M::B));
    // Only a handler of ours has a header.
    w.a.address(first, Memory::at(handlers.end));
    w.a.update(IntOp::Sub, first, Int(M::A));
    w.a.jump_if(Condition::below(Constant(handlers.len() as i64), Int(first)), w.routine(Routine::Interpret));
    w.a.set(checked_flag::<M>(), Constant(0));
    w.a.jump_through(start);
}
