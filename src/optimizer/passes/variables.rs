//! Removes the variables that no opline mentions any more.

use crate::ffi::Slot;
use crate::optimizer::code::{Arg, Code, Inst};

pub fn run(code: &mut Code) -> u32 {
    let mut is_used: smallvec::SmallVec<[bool; 32]> =
        (0..code.variable_count).map(|slot| code.is_parameter(Slot(slot))).collect();
    if !is_used.contains(&false) {
        return 0;
    }
    for arg in code.insts.iter().flat_map(Inst::args) {
        if let Arg::Cv(slot) = arg {
            is_used[slot.index()] = true;
        }
    }
    let removed = is_used.iter().filter(|&&is_used| !is_used).count() as u32;
    if removed > 0 {
        let (mut names, mut places) = (Vec::new(), Vec::new());
        for (slot, &is_used) in (0..).zip(&is_used) {
            places.push(Slot(names.len() as u32));
            names.extend(is_used.then(|| code.variable_name(Slot(slot))));
        }
        code.set_variables(names, |slot| places[slot.index()]);
    }
    removed
}
