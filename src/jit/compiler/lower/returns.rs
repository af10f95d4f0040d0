//! Returns from PHP functions. Each clobbers every allocatable register.

use super::counts::{may_be_root, refcount, type_info};
use super::writer::Writer;
use crate::ffi::layout::{self, closure, frame, globals};
use crate::ffi::sys;
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::Memory::Based;
use crate::jit::compiler::machine::{Condition, MacroAssembler, Register, Target};
use crate::jit::ir::Width::Bits32;
use crate::jit::ir::{EnginePart, IntOp, Request, Routine, Symbol};

/// A frame with any of these flags holds more than its variables, or was not called by PHP code.
const UNUSUAL: u32 = sys::ZEND_CALL_TOP
    | sys::ZEND_CALL_ALLOCATED
    | sys::ZEND_CALL_HAS_SYMBOL_TABLE
    | sys::ZEND_CALL_FREE_EXTRA_ARGS
    | sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS
    | sys::ZEND_CALL_RELEASE_THIS
    | sys::ZEND_CALL_CLOSURE;

fn halt<M: MacroAssembler>(w: &Writer<M>) -> Location {
    Location::address(w.address_of(Symbol::Engine(EnginePart::Halt)))
}

fn pop_and_return<M: MacroAssembler>(w: &mut Writer<M>) {
    w.store_word(w.global(globals::STACK_TOP), M::FRAME);
    w.load_word(M::FRAME, M::FRAME, frame::PREVIOUS);
    w.store_word(w.global(globals::CURRENT_FRAME), M::FRAME);
    w.a.set(M::A, Constant(0));
    w.a.return_from_function();
}

/// Once the function's variables are released.
pub fn finish<M: MacroAssembler>(w: &mut Writer<M>, may_have_thrown: bool) {
    let general = w.routine(Routine::GeneralReturn);
    w.a.jump_if(Condition::has_any(Bits32, Based(M::FRAME, frame::INFO), UNUSUAL), general);
    if may_have_thrown {
        w.a.jump_if(w.has_thrown(), general);
    }
    pop_and_return(w);
}

/// Once a handler has freed the frame, and given this opline.
pub fn after_handler<M: MacroAssembler>(w: &mut Writer<M>, opline: Location) {
    let leave = w.routine(Routine::Leave);
    w.a.set(M::OPLINE, opline);
    w.a.jump_if(Condition::equal(Int(M::OPLINE), halt(w)), leave);
    // Only the opline after the caller's is where its return address leads. `A` is then zero, as a return leaves it.
    w.load_word(M::A, M::FRAME, frame::OPLINE);
    w.a.update(IntOp::Add, M::A, Constant(layout::OP_SIZE.into()));
    w.a.update(IntOp::Sub, M::A, Int(M::OPLINE));
    w.a.jump_if(!Condition::is_null(Int(M::A)), leave);
    w.a.jump_if(w.has_thrown(), leave);
    w.a.return_from_function();
}

/// Jumps unless a decrement is all that releasing the object takes.
fn jump_unless_only_counted<M: MacroAssembler>(w: &mut Writer<M>, object: Register, target: Target) {
    w.a.jump_if(Condition::is(Bits32, refcount(object), 1), target);
    w.a.jump_if(may_be_root(type_info(object)), target);
}

/// `GeneralReturn` is jumped to, and finishes any return. It does the common cases itself: those where the frame holds
/// an object or a closure that outlives the call.
pub fn routine<M: MacroAssembler>(w: &mut Writer<M>) {
    let (flags, held) = (M::A, M::SPARE[0]);
    let flags_are = |expected| Condition::is(Bits32, Int(flags), expected);
    let (slow, holds_one, to_c, halts) = (w.a.label(), w.a.label(), w.a.label(), w.a.label());
    w.begin_routine(Routine::GeneralReturn);
    w.a.load(Bits32, flags, Based(M::FRAME, frame::INFO));
    w.a.update(IntOp::And, flags, Constant(UNUSUAL.into()));
    w.load_word(held, M::FRAME, frame::THIS);
    w.a.jump_if(flags_are(sys::ZEND_CALL_RELEASE_THIS), holds_one);
    w.load_word(held, M::FRAME, frame::FUNCTION);
    w.a.update(IntOp::Sub, held, Constant(closure::FUNCTION.into()));
    w.a.jump_if(!flags_are(sys::ZEND_CALL_CLOSURE), to_c);
    w.a.bind(holds_one);
    jump_unless_only_counted(w, held, slow);
    w.a.jump_if(w.has_thrown(), slow);
    w.a.count(refcount(held), -1);
    pop_and_return(w);

    // C code keeps `$this` and the frame, but not a closure.
    w.a.bind(to_c);
    w.a.update(IntOp::And, flags, Constant(!i64::from(sys::ZEND_CALL_RELEASE_THIS | sys::ZEND_CALL_ALLOCATED)));
    w.a.jump_if(flags_are(sys::ZEND_CALL_TOP), halts);
    w.a.jump_if(!flags_are(sys::ZEND_CALL_TOP | sys::ZEND_CALL_CLOSURE), slow);
    jump_unless_only_counted(w, held, slow);
    w.a.count(refcount(held), -1);
    w.a.bind(halts);
    w.load_word(M::A, M::FRAME, frame::PREVIOUS);
    w.store_word(w.global(globals::CURRENT_FRAME), M::A);
    w.a.set(M::A, halt(w));
    w.a.return_from_function();

    w.a.bind(slow);
    w.call_c(Request::FinishReturn { frame: Int(M::FRAME) });
    w.a.copy(M::FRAME, M::SECOND_RESULT);
    w.a.copy(M::OPLINE, M::A);
    w.a.jump_if(!Condition::is_null(Int(M::A)), w.routine(Routine::Leave));
    w.a.return_from_function();
}
