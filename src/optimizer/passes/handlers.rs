//! Records operands' types on the oplines for which the engine has specialised handlers.

use super::Function;
use crate::ffi::zend::*;
use crate::optimizer::analysis::fact::{Fact, KINDS, NUMBER};
use crate::optimizer::analysis::ssa::{OP1, OP2, RESULT};
use crate::optimizer::code::Inst;
use crate::optimizer::opcodes::Traits;

pub fn run(function: &mut Function) -> u32 {
    let joins_constant = |inst: &Inst| inst.opcode == ZEND_CONCAT && inst.op1.is_const() != inst.op2.is_const();
    function.rewrite(
        |inst| inst.has(Traits::TYPED) || joins_constant(inst),
        |function, index| {
            // `FAST_CONCAT` converts in line. With only one operand to convert, the order of conversions cannot differ.
            if let opcode @ &mut ZEND_CONCAT = &mut function.code.insts[index].opcode {
                *opcode = ZEND_FAST_CONCAT;
                return Some(());
            }
            let (typed, inst) = (function.typed(), &function.code.insts[index]);
            let kinds = |fact: Fact| if fact.is_nothing() { KINDS } else { fact.kinds() };
            let operand = |position: usize| match inst.args()[position] {
                arg if arg.is_unused() => 0,
                arg => function.code.constant(arg).map_or_else(
                    || kinds(typed.operand(index, position)),
                    |literal| (1 << literal.type_code()) & KINDS,
                ),
            };
            let steps_op1 = matches!(inst.opcode, ZEND_PRE_INC | ZEND_PRE_DEC | ZEND_POST_INC | ZEND_POST_DEC);
            let types = [
                operand(OP1),
                operand(OP2),
                kinds(function.analysis.defined(index, if steps_op1 { OP1 } else { RESULT })),
            ];
            let is_exact = match inst.opcode {
                // The specialised forms expect no undefined variable, destructor or recursive array.
                ZEND_IS_IDENTICAL | ZEND_IS_NOT_IDENTICAL => typed.is_quiet(index),
                // This one finds a builtin by its place in the function table, which each disabled function shifts.
                ZEND_INIT_FCALL => function.world.sharing.has_same_builtins(),
                ZEND_FETCH_DIM_R => types[OP2] & !NUMBER == 0,
                _ => true,
            };
            function.code.insts[index].types = is_exact.then(|| types.map(|kinds| kinds as u16));
            is_exact.then_some(())
        },
    )
}
