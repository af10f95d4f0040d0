//! Closes the gaps that other passes leave.

use crate::ffi::zend::ZEND_NOP;
use crate::optimizer::code::Code;

pub fn run(code: &mut Code) -> u32 {
    let Some(first) = code.insts.iter().position(|inst| inst.opcode == ZEND_NOP) else { return 0 };
    // Most often only the unreachable `return` at the end has gone, and nothing moves.
    let count = code.insts.len();
    if code.tries.is_empty() && code.tables.is_empty() && code.insts[first..].iter().all(|inst| inst.opcode == ZEND_NOP)
    {
        code.insts.truncate(first);
        return (count - first) as u32;
    }
    let mut places: Vec<u32> = (0..=count as u32).collect();
    let (insts, mut kept) = (&mut code.insts[..], first);
    for index in first..count {
        places[index] = kept as u32;
        if insts[index].opcode != ZEND_NOP {
            insts[kept] = insts[index];
            kept += 1;
        }
    }
    places[count] = kept as u32;
    code.insts.truncate(kept);
    code.move_targets(&places);
    (count - kept) as u32
}
