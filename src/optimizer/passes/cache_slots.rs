//! Lays the run-time cache out anew, with one slot for all the oplines that look up the same thing.

use crate::ffi::symbols::reserved_cache_bytes;
use crate::optimizer::code::Code;
use crate::optimizer::run_time_cache::{self, CacheSlot, WORD};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub fn run(code: &mut Code) -> u32 {
    let mut size = reserved_cache_bytes();
    let mut shared = FxHashMap::with_capacity_and_hasher(code.literals.len() / 2, FxBuildHasher);
    let mut place = |slot: CacheSlot, code: &mut Code, index| {
        let offset = slot.key.map_or(size, |key| *shared.entry(key).or_insert(size));
        size = size.max(offset + slot.words * WORD);
        slot.move_to(code, index, offset);
    };
    for index in 0..code.insts.len() {
        if let Some(slot) = run_time_cache::slot(code, index) {
            place(slot, code, index);
        }
        if let Some(slot) = run_time_cache::default_value_slot(code, index) {
            place(slot, code, index);
        }
    }
    std::mem::replace(&mut code.cache_size, size).saturating_sub(size) / WORD
}
