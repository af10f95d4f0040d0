//! Matches the oplines that start, feed and make each call.

use super::world::{Callee, World};
use crate::ffi::zend::*;
use crate::optimizer::code::Code;
use crate::optimizer::opcodes::Traits;
use smallvec::SmallVec;

const NO_CALL: u32 = u32::MAX;

pub struct Call {
    pub init: u32,
    pub end: u32,
    pub callee: Option<Callee>,
}

pub struct Calls {
    pub all: Vec<Call>,
    /// For each opline that is part of a call.
    call_of: Vec<u32>,
}

impl Calls {
    pub fn of<'a>(code: &Code<'a>, world: &World<'a>) -> Self {
        let mut calls = Self { all: Vec::new(), call_of: Vec::new() };
        if !code.may_know_callees {
            return calls;
        }
        let mut open = SmallVec::<[u32; 16]>::new();
        for (index, inst) in (0..).zip(&code.insts) {
            if inst.has(Traits::OPENS_CALL) {
                if calls.all.is_empty() {
                    calls = Self {
                        all: Vec::with_capacity(code.insts.len() / 3),
                        call_of: vec![NO_CALL; code.insts.len()],
                    };
                }
                open.push(calls.all.len() as u32);
                calls.all.push(Call { init: index, end: index, callee: world.callee(code, inst) });
            } else if !inst.has(Traits::IN_CALL | Traits::ENDS_CALL) {
                continue;
            }
            let &call = open.last().expect("a call's oplines follow its start");
            calls.call_of[index as usize] = call;
            if inst.has(Traits::ENDS_CALL) {
                calls.all[call as usize].end = index;
                open.pop();
            }
        }
        calls
    }

    pub fn at(&self, opline: usize) -> Option<&Call> {
        self.all.get(*self.call_of.get(opline)? as usize)
    }

    /// The oplines that send the arguments of a short call, if all go by value and by position.
    pub fn plain_sends(&self, code: &Code, call: &Call) -> Option<SmallVec<[usize; 4]>> {
        const LONGEST: u32 = 64;
        (call.end - call.init <= LONGEST).then_some(())?;
        let own = (call.init as usize + 1..call.end as usize)
            .filter(|&index| self.call_of[index] == self.call_of[call.init as usize]);
        own.filter(|&index| code.insts[index].opcode != ZEND_NOP)
            .map(|index| {
                let inst = &code.insts[index];
                (matches!(inst.opcode, ZEND_SEND_VAL | ZEND_SEND_VAR) && inst.op2.is_unused()).then_some(index)
            })
            .collect()
    }
}
