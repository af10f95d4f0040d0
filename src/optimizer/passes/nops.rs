//! Closes the gaps that other passes leave.

use crate::ffi::zend::ZEND_NOP;
use crate::optimizer::code::Code;

pub fn run(code: &mut Code) -> u32 {
    let Some(first) = code.insts.iter().position(|inst| inst.opcode == ZEND_NOP) else { return 0 };
    // Most often only the unreachable `return` at the end has gone, and nothing moves.
    let count = code.insts.len();
    if code.tries.is_empty() && code.insts[first..].iter().all(|inst| inst.opcode == ZEND_NOP) {
        code.insts.truncate(first);
        return (count - first) as u32;
    }
    let mut places = Vec::with_capacity(count + 1);
    let mut kept = 0;
    code.insts.retain(|inst| {
        places.push(kept);
        kept += u32::from(inst.opcode != ZEND_NOP);
        inst.opcode != ZEND_NOP
    });
    places.push(kept);
    code.move_targets(&places);
    count as u32 - kept
}
