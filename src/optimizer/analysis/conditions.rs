//! What taking one side of a branch says about the variables that it tests.

use super::cfg::{Block, Cfg};
use super::fact::{Detail, Fact};
use crate::ffi::zend::*;
use crate::ffi::{Constants, Slot};
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::opcodes::Traits;

const NULLISH: u32 = MAY_BE_NULL | MAY_BE_UNDEF;

/// The opline that decides a block's branch: the branch itself, or the comparison just before it.
#[derive(Clone, Copy)]
pub struct Test {
    pub opline: u32,
    holds_on_jump: bool,
}

impl Test {
    pub fn ending(code: &Code, cfg: &Cfg, block: Block) -> Option<Self> {
        let last = cfg.last_opline(block);
        let branch = &code.insts[last];
        let holds_on_jump = match branch.opcode {
            ZEND_JMPZ | ZEND_JMPZ_EX | ZEND_JMP_NULL => false,
            ZEND_JMPNZ | ZEND_JMPNZ_EX | ZEND_JMP_SET | ZEND_COALESCE => true,
            _ => return None,
        };
        let successors = cfg.successors(block);
        (successors.len() == 2 && cfg.handler(block).is_none_or(|handler| !successors.contains(&handler)))
            .then_some(())?;
        if branch.op1.is_variable() {
            return Some(Self { opline: last as u32, holds_on_jump });
        }
        let opline = (last as u32).checked_sub(1).filter(|before| cfg.oplines(block).contains(before))?;
        let test = &code.insts[opline as usize];
        let is_on_truth = !matches!(branch.opcode, ZEND_COALESCE | ZEND_JMP_NULL);
        (test.has(Traits::NARROWS) && is_on_truth && test.result == branch.op1)
            .then_some(Self { opline, holds_on_jump })
    }

    pub fn subjects(self, code: &Code) -> impl Iterator<Item = Slot> + use<> {
        let inst = &code.insts[self.opline as usize];
        [inst.op1, inst.op2].into_iter().filter(|arg| arg.is_variable()).filter_map(Arg::slot)
    }

    /// False where neither a type nor a range could follow from that outcome.
    pub fn may_narrow(self, code: &Code, holds: bool) -> bool {
        let inst = &code.insts[self.opline as usize];
        let is_text = |arg| code.name(arg, 0).is_some();
        match inst.opcode {
            ZEND_INSTANCEOF => holds,
            _ if is_text(inst.op1) || is_text(inst.op2) => {
                inst.opcode == if holds { ZEND_IS_IDENTICAL } else { ZEND_IS_NOT_IDENTICAL }
            }
            _ => true,
        }
    }

    /// `None` on the edge that an exception takes.
    pub fn outcome(self, cfg: &Cfg, from: Block, to: Block) -> Option<bool> {
        let side = cfg.successors(from).iter().position(|&successor| successor == to)?;
        Some((side == 1) == self.holds_on_jump)
    }

    /// What is left of the fact about the test's operand at `position`, once the test has come out as `holds`.
    pub fn narrow<'a>(self, code: &Code<'a>, position: usize, holds: bool, fact: Fact<'a>) -> Fact<'a> {
        // Anything that runs may change a reference.
        if fact.may_be(MAY_BE_REF) {
            return fact;
        }
        let inst = &code.insts[self.opline as usize];
        let split = |kinds: u32, holds: bool| fact.keeping(if holds { kinds } else { !kinds });
        let by_truth = |is_true: bool| fact.keeping(if is_true { !(NULLISH | MAY_BE_FALSE) } else { !MAY_BE_TRUE });
        match inst.opcode {
            ZEND_JMPZ | ZEND_JMPNZ | ZEND_JMPZ_EX | ZEND_JMPNZ_EX | ZEND_JMP_SET => by_truth(holds),
            ZEND_ISSET_ISEMPTY_CV if inst.extended & ZEND_ISEMPTY != 0 => by_truth(!holds),
            ZEND_ISSET_ISEMPTY_CV | ZEND_COALESCE | ZEND_JMP_NULL => split(NULLISH, !holds),
            // A closed resource fails `is_resource()`.
            ZEND_TYPE_CHECK if inst.extended == MAY_BE_RESOURCE && !holds => fact,
            ZEND_TYPE_CHECK => split(with_undefined(inst.extended), holds),
            ZEND_INSTANCEOF if holds => {
                let object = fact.keeping(MAY_BE_OBJECT);
                code.name(inst.op2, 0).map_or(object, |name| Fact { detail: Detail::Instance(name), ..object })
            }
            ZEND_IS_IDENTICAL | ZEND_IS_NOT_IDENTICAL => {
                let Some(other) = code.constant(inst.args()[1 - position]) else { return fact };
                let kind = with_undefined(1 << other.type_code());
                if holds == (inst.opcode == ZEND_IS_IDENTICAL) {
                    let differs = matches!(fact.detail, Detail::Value(known) if other.as_int().is_some() && !Constants::same(known, other));
                    split(if differs { 0 } else { kind }, true)
                } else {
                    split(kind & (NULLISH | MAY_BE_BOOL), false)
                }
            }
            _ => fact,
        }
    }
}

/// An undefined variable reads as null.
fn with_undefined(kinds: u32) -> u32 {
    if kinds & MAY_BE_NULL != 0 { kinds | MAY_BE_UNDEF } else { kinds }
}
