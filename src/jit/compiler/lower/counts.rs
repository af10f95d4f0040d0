//! Takes and gives up reference counts.

use super::exits;
use super::writer::Writer;
use crate::ffi::layout::{self, counted, reference, zval};
use crate::ffi::sys;
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::Memory::{self, Based};
use crate::jit::compiler::machine::{Condition, MacroAssembler, Operand, RETURN_PAIR_SIZE, Register};
use crate::jit::ir::Width::{Bits32, Byte};
use crate::jit::ir::{IntOp, Request, Routine, Survivor};

/// What may happen when a release has more to do than decrement.
#[derive(Clone, Copy)]
pub enum Settling {
    /// The value is a string, which is only freed.
    Free,
    /// It takes the exit with this record rather than run PHP code.
    OrExit(usize),
    /// It may run destructors. In a hot block it clobbers what a C call does.
    InPlace,
}

pub fn refcount(header: Register) -> Memory {
    Based(header, counted::REFCOUNT)
}

pub fn type_info(header: Register) -> Memory {
    Based(header, counted::TYPE_INFO)
}

/// Whether the collector must hear of a value with this `type_info` that loses a count and lives on.
pub fn may_be_root(type_info: impl Into<Operand>) -> Condition {
    !Condition::has_any(Bits32, type_info, layout::KNOWN_TO_COLLECTOR)
}

fn is_reference(type_info: impl Into<Operand>) -> Condition {
    Condition::is(Bits32, type_info, sys::GC_REFERENCE)
}

/// Runs `counting` on the value's header, if its tag says that it has one.
fn if_counted<'a, M: MacroAssembler>(
    w: &mut Writer<'a, M>,
    [payload, tag]: [Location; 2],
    counting: impl FnOnce(&mut Writer<'a, M>, Register),
) {
    let skip = match tag {
        Constant(tag) if tag as u32 & layout::COUNTED_TAG == 0 => return,
        Constant(_) => None,
        _ => Some(w.a.skip_if(!Condition::has_any(Bits32, tag, layout::COUNTED_TAG))),
    };
    let header = w.a.in_register(payload, M::B);
    counting(w, header);
    if let Some(skip) = skip {
        w.a.land(skip);
    }
}

/// Takes a payload and a tag.
pub fn add_ref<M: MacroAssembler>(w: &mut Writer<M>, value: [Location; 2]) {
    if_counted(w, value, |w, header| w.a.count(refcount(header), 1));
}

/// Likewise. Clobbers what `settling` says.
pub fn release<M: MacroAssembler>(w: &mut Writer<M>, value: [Location; 2], survivor: Survivor, settling: Settling) {
    let is_cold = w.is_cold;
    if_counted(w, value, |w, header| {
        let done = w.a.label();
        let settle = w.nearby(move |w| {
            match settling {
                Settling::Free => {
                    w.a.copy(M::B, header);
                    w.call_routine(Routine::Free);
                }
                Settling::OrExit(record) => {
                    w.a.copy(M::B, header);
                    w.a.address(M::A, Memory::at(record));
                    w.call_routine(Routine::Settle);
                }
                Settling::InPlace if is_cold => w.call_keeping(Request::Settle { counted: Int(header) }),
                Settling::InPlace => w.call_c(Request::Settle { counted: Int(header) }),
            }
            w.a.jump(done);
        });
        w.a.count_and_jump_if_zero(refcount(header), -1, settle);
        if survivor != Survivor::Ignore {
            w.a.jump_if(may_be_root(type_info(header)), settle);
        }
        if survivor == Survivor::RootThroughReference {
            w.a.jump_if(is_reference(type_info(header)), settle);
        }
        w.a.bind(done);
    });
}

/// Of a frame that is being left, which has many, so the code is short. Clobbers what a C call does.
pub fn release_variable<M: MacroAssembler>(w: &mut Writer<M>, offset: i32) {
    let is_uncounted = w.a.skip_if(Condition::is(Byte, Based(M::FRAME, offset + zval::TYPE_FLAGS), 0));
    w.load_word(M::SPARE[0], M::FRAME, offset + zval::VALUE);
    w.call_routine(Routine::Release);
    w.a.land(is_uncounted);
}

/// `Release` gives up a variable's count of what is in the first spare register. Clobbers what a C call does.
pub fn release_routine<M: MacroAssembler>(w: &mut Writer<M>) {
    let (header, info) = (M::SPARE[0], M::A);
    let (dead, reference, survivor, root) = (w.a.label(), w.a.label(), w.a.label(), w.a.label());
    w.begin_routine(Routine::Release);
    w.a.load(Bits32, info, type_info(header));
    w.a.count_and_jump_if_zero(refcount(header), -1, dead);
    w.a.jump_if(is_reference(Int(info)), reference);
    w.a.bind(survivor);
    w.a.jump_if(may_be_root(Int(info)), root);
    w.a.return_from_routine();

    w.a.bind(reference);
    let flags = Based(header, reference::VALUE + zval::TYPE_FLAGS);
    let is_plain = w.a.skip_if(!Condition::has_any(Byte, flags, sys::IS_TYPE_COLLECTABLE));
    w.load_word(header, header, reference::VALUE);
    w.a.load(Bits32, info, type_info(header));
    w.a.jump(survivor);
    w.a.land(is_plain);
    w.a.return_from_routine();

    w.a.bind(root);
    w.tail_call_c(Request::PossibleRoot { counted: Int(header) });

    w.a.bind(dead);
    w.a.update(IntOp::And, info, Constant(sys::GC_TYPE_MASK.into()));
    let is_container = w.a.skip_if(!Condition::is(Bits32, Int(info), sys::IS_STRING));
    w.tail_call_c(Request::Free { block: Int(header) });
    w.a.land(is_container);
    w.tail_call_c(Request::Settle { counted: Int(header) });
}

/// `Settle` takes an exit record in `A`, and in `B` a value that has been decremented. `Free` frees the block in `B`.
pub fn settling_routines<M: MacroAssembler>(w: &mut Writer<M>) {
    w.begin_routine(Routine::Settle);
    w.a.jump_if(Condition::is(Bits32, type_info(M::B), sys::GC_STRING), w.routine(Routine::Free));
    w.a.begin_calls(M::A);
    exits::save_for_exit(w);
    w.call_c(Request::SettleQuietly { native: Int(M::NATIVE_FRAME), exit: Int(M::A), counted: Int(M::B) });
    let stays = w.a.skip_if(Condition::is_null(Int(M::A)));
    w.a.address(M::STACK, Based(M::STACK, RETURN_PAIR_SIZE));
    exits::resume(w);
    w.a.land(stays);
    exits::restore(w);
    w.a.end_calls(M::A);
    w.a.return_from_routine();

    w.begin_routine(Routine::Free);
    exits::save(w);
    w.a.begin_calls(M::A);
    w.call_c(Request::Free { block: Int(M::B) });
    exits::restore(w);
    w.a.end_calls(M::A);
    w.a.return_from_routine();
}
