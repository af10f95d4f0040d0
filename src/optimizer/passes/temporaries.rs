//! Lets temporaries whose lives do not overlap share a slot.

use crate::ffi::Slot;
use crate::ffi::zend::*;
use crate::optimizer::code::{Arg, Code, Inst};
use smallvec::SmallVec;

const UNPLACED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Temporary {
    /// The last opline that mentions it; `None` if it keeps its slot to the end.
    last: Option<u32>,
    is_seen: bool,
    is_pinned: bool,
    place: u32,
    width: u32,
}

/// A rope is an array of string pointers, laid over several slots.
fn width(inst: &Inst) -> u32 {
    if inst.opcode == ZEND_ROPE_INIT {
        (inst.extended * size_of::<usize>() as u32).div_ceil(size_of::<zval>() as u32)
    } else {
        1
    }
}

fn lives(code: &Code) -> Vec<Temporary> {
    let unseen = Temporary { last: None, is_seen: false, is_pinned: false, place: UNPLACED, width: 1 };
    let mut temporaries = vec![unseen; (code.slot_count - code.variable_count) as usize];
    for (index, inst) in (0..).zip(&code.insts) {
        for (position, arg) in inst.args().into_iter().enumerate() {
            let Some(slot) = arg.temporary() else { continue };
            let temporary = &mut temporaries[(slot.0 - code.variable_count) as usize];
            let is_definition = position == 2 || position == 1 && inst.fetches_into_op2();
            // A `finally` runs out of order with what it must keep, and a use in dead code may have lost its definition.
            temporary.is_pinned |= inst.opcode == ZEND_FAST_CALL || !temporary.is_seen && !is_definition;
            temporary.width = temporary.width.max(if is_definition { width(inst) } else { 1 });
            temporary.is_seen = true;
            temporary.last = Some(index).filter(|_| !temporary.is_pinned);
        }
    }
    temporaries
}

pub fn run(code: &mut Code) -> u32 {
    let (base, before) = (code.variable_count, code.slot_count);
    let mut temporaries = lives(code);
    let mut count = 0;
    // Slots that are free again, as their place and width.
    let mut free = SmallVec::<[(u32, u32); 16]>::new();
    for (index, inst) in (0..).zip(&mut code.insts) {
        let mut ending = SmallVec::<[(u32, u32); 3]>::new();
        for arg in inst.args_mut() {
            let (Arg::Tmp(slot) | Arg::Var(slot)) = arg else { continue };
            let temporary = &mut temporaries[(slot.0 - base) as usize];
            if temporary.place == UNPLACED {
                let reused = free.iter().rposition(|&(_, width)| width == temporary.width && !temporary.is_pinned);
                temporary.place = reused.map_or(count, |at| free.swap_remove(at).0);
                count = count.max(temporary.place + temporary.width);
            }
            *slot = Slot(base + temporary.place);
            if temporary.last.take_if(|last| *last == index).is_some() {
                ending.push((temporary.place, temporary.width));
            }
        }
        // Only now: a handler may write its result before it frees its operands.
        free.extend(ending);
    }
    code.slot_count = base + count;
    before.saturating_sub(code.slot_count)
}
