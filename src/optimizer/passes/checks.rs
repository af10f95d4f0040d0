//! Drops the return-type checks that always pass, and the casts that change nothing.

use super::Function;
use crate::ffi::zend::*;
use crate::optimizer::analysis::effects::cast_kind;
use crate::optimizer::analysis::ssa::OP1;
use crate::optimizer::code::Inst;

pub fn run(function: &mut Function) -> u32 {
    let is_check =
        |inst: &Inst| matches!(inst.opcode, ZEND_VERIFY_RETURN_TYPE | ZEND_CAST | ZEND_BOOL) && !inst.op1.is_unused();
    function.rewrite(is_check, |function, index| {
        let (inst, subject) = (function.code.insts[index], function.typed().operand(index, OP1));
        let is_needless = match inst.opcode {
            ZEND_BOOL => subject.is(MAY_BE_BOOL),
            ZEND_CAST => subject.is(cast_kind(inst.extended)),
            _ => function.typed().admits(function.code.source.callable().return_type()?, subject),
        };
        is_needless.then_some(())?;
        if inst.result.is_unused() {
            function.erase(index);
        } else {
            function.code.insts[index] = inst.unary(ZEND_QM_ASSIGN, inst.op1, inst.result);
        }
        Some(())
    })
}
