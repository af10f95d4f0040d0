//! Removes the variables that no opline mentions any more.

use crate::ffi::Slot;
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::edit::Marks;

pub fn run(code: &mut Code) -> u32 {
    let is_used = &mut Marks::from_elem(false, code.variable_count as usize)[..];
    let parameters = (0..code.variable_count).take_while(|&slot| code.is_parameter(Slot(slot))).count();
    is_used[..parameters].fill(true);
    let mut removed = code.variable_count - parameters as u32;
    for inst in &code.insts {
        if removed == 0 {
            break;
        }
        for arg in inst.args() {
            if let Arg::Cv(slot) = arg {
                removed -= u32::from(!std::mem::replace(&mut is_used[slot.index()], true));
            }
        }
    }
    if removed > 0 {
        let (mut names, mut places) = (Vec::new(), Vec::new());
        for (slot, &is_used) in (0..).zip(&*is_used) {
            places.push(Slot(names.len() as u32));
            names.extend(is_used.then(|| code.variable_name(Slot(slot))));
        }
        code.set_variables(names, |slot| places[slot.index()]);
    }
    removed
}
