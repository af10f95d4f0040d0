//! Lays the run-time cache out anew, with one slot for all the oplines that look up the same thing.

use crate::ffi::symbols::reserved_cache_bytes;
use crate::optimizer::code::Code;
use crate::optimizer::opcodes::cache::{self, CacheSlot, WORD};
use rustc_hash::FxHashMap;

pub fn run(code: &mut Code) -> u32 {
    let mut size = reserved_cache_bytes();
    let mut shared = FxHashMap::default();
    for index in 0..code.insts.len() {
        let mut place = |slot: Option<CacheSlot>, code: &mut Code| {
            let Some(slot) = slot else { return };
            let offset = slot.key.map_or(size, |key| *shared.entry(key).or_insert(size));
            size = size.max(offset + slot.words * WORD);
            slot.move_to(code, index, offset);
        };
        place(cache::slot(code, index), code);
        place(cache::default_value_slot(code, index), code);
    }
    std::mem::replace(&mut code.cache_size, size).saturating_sub(size) / WORD
}
