//! Look-ups whose answers are remembered. Each keeps every allocatable register but its result.

use super::writer::{CCall, Writer};
use crate::jit::abi::{MEMO_ENTRIES, MemoEntry};
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::{Condition, MacroAssembler, Memory, Register};
use crate::jit::ir::{Helper, IntOp, ThreadPart, Width};
use std::mem::offset_of;

/// `base[offset] ?: helper(base, …)`, where the base is the first of the arguments
pub fn cached<M: MacroAssembler>(w: &mut Writer<M>, helper: Helper, offset: i32, to: Register, args: &[Location]) {
    let (base, call, done) = (args[0], CCall::helper(helper, args), w.a.label());
    let work = if args.contains(&Int(to)) { M::A } else { to };
    let miss = w.nearby(move |w| {
        w.call_keeping(call);
        w.a.copy(work, M::A);
        w.a.jump(done);
    });
    let slot = w.a.field(base, offset);
    w.a.load(Width::Word, work, slot);
    w.a.jump_if(Condition::is_null(Int(work)), miss);
    w.a.bind(done);
    w.a.copy(to, work);
}

/// Takes a class, a key and a context, and what the helper is to get in the class's place, if anything.
pub fn memo<M: MacroAssembler>(w: &mut Writer<M>, helper: Helper, to: Register, args: &[Location]) {
    let (class, key, context, subject) = (args[0], args[1], args[2], *args.get(3).unwrap_or(&args[0]));
    let done = w.a.label();
    let miss = w.out_of_line(move |w| {
        w.call_keeping(CCall::helper(helper, &[subject, key, context, Int(M::A)]));
        w.a.copy(to, M::A);
        w.a.jump(done);
    });
    memo_entry(w, class, key, context);
    let field = |offset: usize| Memory::Based(M::A, offset as i32);
    w.a.jump_if(!Condition::equal(field(offset_of!(MemoEntry, class)), class), miss);
    w.a.jump_if(!Condition::equal(field(offset_of!(MemoEntry, key)), key), miss);
    w.a.jump_if(!Condition::equal(field(offset_of!(MemoEntry, context)), context), miss);
    w.a.load(Width::Word, to, field(offset_of!(MemoEntry, answer)));
    w.a.bind(done);
}

/// Puts the one entry that could hold the answer in `A`. What is constant is hashed now.
fn memo_entry<M: MacroAssembler>(w: &mut Writer<M>, class: Location, key: Location, context: Location) {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    /// From one entry to the next, as an index of `Memory::Scaled`. It also drops the bits that alignment leaves zero.
    const STEP: usize = size_of::<MemoEntry>() / size_of::<u32>();
    /// Classes lie hundreds of bytes apart, so the low bits of their addresses would reach few entries.
    const CLASS_SHIFT: u32 = 5;
    let bits = |location| if let Constant(bits) = location { bits } else { 0 };
    let spread = ((bits(key) ^ bits(context)) as u64).wrapping_mul(SPREAD) >> (u64::BITS - MEMO_ENTRIES.ilog2());
    let class = w.a.in_register(class, M::A);
    w.a.address(M::A, Memory::Based(class, ((spread as usize * STEP) << CLASS_SHIFT) as i32));
    w.a.update(IntOp::Sar, M::A, Constant(CLASS_SHIFT.into()));
    if let Int(key) = key {
        w.a.address(M::B, Memory::Scaled(key, key));
        w.a.update(IntOp::Add, M::A, Int(M::B));
    }
    w.a.update(IntOp::And, M::A, Constant(((MEMO_ENTRIES - 1) * STEP) as i64));
    let memo = w.thread(ThreadPart::Memo, M::B);
    w.a.address(M::B, memo);
    w.a.address(M::A, Memory::Scaled(M::B, M::A));
}
