//! What a private function owns in the arena, and gives back when it is freed. A daemon's request never ends.

use super::arena::{Area, Block};
use super::state::{self, Belongings, request, server};
use crate::ffi::{OpArray, sys};
use crate::jit::config::Residence;
use crate::jit::profile::Record;

fn change(record: &Record, change: impl FnOnce(&mut Belongings)) {
    if record.residence() == Residence::Private {
        change(request().belongings.borrow_mut().entry(record.opcodes).or_default());
    }
}

/// The block is of the record's space, and lasts as long as the record. Returns its address.
pub fn keep(record: &Record, block: Block) -> usize {
    let address = block.bytes.start;
    change(record, |belongings| belongings.blocks.push(block));
    address
}

/// The address of zeroed bytes that last as long as the record.
pub fn allocate(record: &Record, area: Area, size: usize) -> Option<usize> {
    Some(keep(record, state::space(record.residence()).allocate(area, size)?))
}

/// Keeps a closure's oplines alive for as long as the record is.
pub fn pin(record: &Record, closure: OpArray) {
    if closure.opcodes_address() != record.opcodes && !closure.raw().refcount.is_null() {
        change(record, |belongings| {
            let mut copy = closure.bare_copy();
            // SAFETY: the closure is alive, and its oplines are counted.
            unsafe { sys::tusk_function_pin(&raw mut copy) };
            belongings.pins.push(copy);
        });
    }
}

pub fn keep_until_request_ends(record: &Record) {
    change(record, |belongings| belongings.outlives_function = true);
}

/// The function is gone. Its own code may have freed it, so nothing is given back yet.
pub fn abandon(opcodes: usize) {
    request().abandoned.borrow_mut().extend(request().belongings.borrow_mut().remove(&opcodes));
}

fn unpin(pins: Vec<sys::zend_op_array>) {
    // SAFETY: each was pinned once, in this request, whose heap still exists. It runs no PHP code.
    pins.into_iter().for_each(|mut copy| unsafe { sys::destroy_op_array(&raw mut copy) });
}

/// Gives back what freed functions have left. Call where PHP code is running, so that theirs has been left.
pub fn free_abandoned() {
    let Some(space) = request().private_space.get() else { return };
    let may_reuse = !server().listener.remembers_addresses();
    // Unpinning a closure may free it, and so abandon more.
    while let Some(belongings) = request().abandoned.try_borrow_mut().ok().and_then(|mut all| all.pop()) {
        unpin(belongings.pins);
        if may_reuse && !belongings.outlives_function {
            // SAFETY: only the function's own oplines and record led to them, and the pins of others, of which none is left.
            belongings.blocks.into_iter().for_each(|block| unsafe { space.free(block) });
        }
    }
}

/// Call before the private space is emptied.
pub fn end_request() {
    let all = request().belongings.take().into_values().chain(request().abandoned.take());
    // SAFETY: reads a global.
    if unsafe { sys::tusk_frees_one_by_one() } {
        all.for_each(|belongings| unpin(belongings.pins));
    }
}
