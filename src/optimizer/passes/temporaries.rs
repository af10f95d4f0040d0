//! Lets temporaries whose lives do not overlap share a slot.

use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::code::{Arg, Code, Inst};

const NONE: u32 = u32::MAX;
const FOREVER: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
struct Temporary {
    /// The last opline that mentions it.
    last: u32,
    place: u32,
    width: u32,
}

fn lives(code: &Code) -> Vec<Temporary> {
    let count = (code.slot_count - code.variable_count) as usize;
    let mut temporaries = vec![Temporary { last: NONE, place: NONE, width: 1 }; count];
    let by_slot = &mut temporaries[..];
    for (index, inst) in (0..).zip(&code.insts) {
        let mut mention = |arg: Arg, is_definition: bool| {
            let Some(slot) = arg.temporary() else { return };
            let temporary = &mut by_slot[(slot.0 - code.variable_count) as usize];
            // A `finally` runs out of order with what it must keep, and a use in dead code may have lost its definition.
            let is_pinned =
                temporary.last == FOREVER || inst.opcode == ZEND_FAST_CALL || temporary.last == NONE && !is_definition;
            temporary.last = if is_pinned { FOREVER } else { index };
            if inst.opcode == ZEND_ROPE_INIT && is_definition {
                temporary.width = rope_width(inst);
            }
        };
        mention(inst.op1, false);
        mention(inst.op2, inst.fetches_into_op2());
        mention(inst.result, true);
    }
    temporaries
}

/// A rope is an array of string pointers, laid over several slots.
fn rope_width(init: &Inst) -> u32 {
    (init.extended * size_of::<usize>() as u32).div_ceil(size_of::<zval>() as u32)
}

pub fn run(code: &mut Code) -> u32 {
    let (base, before) = (code.variable_count, code.slot_count);
    let temporaries = &mut lives(code)[..];
    let mut count = 0;
    // Slots that are free again, as their place and width.
    let mut free = Vec::with_capacity(temporaries.len());
    for (index, inst) in (0..).zip(&mut code.insts) {
        let mut place = |arg: &mut Arg, free: &mut Vec<(u32, u32)>| {
            let (Arg::Tmp(slot) | Arg::Var(slot)) = arg else { return None };
            let temporary = &mut temporaries[(slot.0 - base) as usize];
            if temporary.place == NONE {
                let reused = free.iter().rposition(|&(_, width)| width == temporary.width && temporary.last != FOREVER);
                temporary.place = reused.map_or(count, |at| free.swap_remove(at).0);
                count = count.max(temporary.place + temporary.width);
            }
            *slot = Slot(base + temporary.place);
            (temporary.last == index).then(|| {
                temporary.last = NONE;
                (temporary.place, temporary.width)
            })
        };
        // Slots are freed only afterwards: a handler may write its result before it frees its operands.
        let (op1, op2, result) =
            (place(&mut inst.op1, &mut free), place(&mut inst.op2, &mut free), place(&mut inst.result, &mut free));
        let mut release = |ended: Option<_>| ended.into_iter().for_each(|ended| free.push(ended));
        release(op1);
        release(op2);
        release(result);
    }
    code.slot_count = base + count;
    before.saturating_sub(code.slot_count)
}
