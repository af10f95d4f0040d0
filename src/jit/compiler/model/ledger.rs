//! `tusk.verify`: a fast path gives up each count that it takes, exactly once.
//!
//! Between oplines every count belongs to the state. A count is in a fast path's hands from when it takes an operand,
//! copies a value or gets one from a helper, until it stores, passes or discards that value.

use super::value::{Hold, Lender, Val};
use super::values::Values;
use crate::ffi::{Operand, sys};
use crate::jit::profile::Port;
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Ledger {
    in_hand: Vec<Val>,
    used_up: SmallVec<[Port; 3]>,
    /// Other PHP code may have run, and freed whatever was only borrowed from the heap.
    has_run_php: bool,
}

fn fault(values: &Values, what: &str) -> ! {
    panic!("{} on line {} {what}", values.info().name(), values.op().line())
}

impl Ledger {
    pub fn receive(&mut self, values: &Values, val: Val) -> Val {
        if values.options().verifies && val.is_owned() {
            self.in_hand.push(val);
        }
        val
    }

    pub fn give_up(&mut self, values: &mut Values, val: Val) -> Val {
        if !values.options().verifies {
            return val;
        }
        self.check_alive(values, val);
        if val.is_owned() {
            let repr = values.refreshed(val).repr;
            let held = self.in_hand.iter().position(|&held| values.refreshed(held).repr == repr);
            self.in_hand.swap_remove(held.unwrap_or_else(|| fault(values, "gives up a count that it does not hold")));
        }
        val
    }

    fn check_alive(&self, values: &Values, val: Val) {
        if self.has_run_php && val.hold == Hold::Heap && values.options().verifies {
            fault(values, "uses a borrowed value after code that could have freed it");
        }
    }

    pub fn note_php_code(&mut self) {
        self.has_run_php = true;
    }

    pub fn note_used_up(&mut self, values: &Values, port: Port) {
        if self.is_used_up(port) {
            fault(values, &format!("uses up {port:?} twice"));
        }
        self.used_up.push(port);
    }

    pub fn is_used_up(&self, port: Port) -> bool {
        self.used_up.contains(&port)
    }

    /// For changes that leave the opline to be run in full.
    pub fn close_preparation(self, values: &Values) {
        let is_clean = self.in_hand.is_empty() && self.used_up.is_empty() && values.state.garbage.is_empty();
        if values.options().verifies && !is_clean {
            fault(values, "does part of its work before it commits");
        }
    }

    pub fn close_step(self, values: &Values) {
        if values.options().verifies && !(self.in_hand.is_empty() && self.used_up.is_empty()) {
            fault(values, "drops a count, or uses up an operand, in the middle of an attempt");
        }
    }

    pub fn close(self, values: &Values) {
        if !values.options().verifies {
            return;
        }
        if !self.in_hand.is_empty() {
            fault(values, "drops a count that it took");
        }
        if let Some(port) = operands_to_use_up(values).find(|port| !self.used_up.contains(port)) {
            fault(values, &format!("does not release {port:?}"));
        }
        let has_lender = |hold| match hold {
            Hold::Lent(depth, lender) => values.state.frames.get(depth).is_some_and(|frame| match lender {
                Lender::Variable(index) => frame.variables[index as usize].ty().set != Types::UNDEF,
                Lender::This => true,
            }),
            _ => true,
        };
        if !values.state.dirty_where(|val| !has_lender(val.hold)).is_empty() {
            fault(values, "leaves a copy whose lender is gone");
        }
    }
}

/// The temporaries that the current opline's handler frees, by the opcode table.
fn operands_to_use_up<'a>(values: &'a Values) -> impl Iterator<Item = Port> + 'a {
    let info = values.info();
    let is_freed = move |port| match port {
        Port::Op1 => !info.keeps_op1() && !info.has(Traits::RAW1),
        // It only names the value that a `return` is to give after its `finally`.
        Port::Op2 if values.op().opcode() == sys::ZEND_FAST_CALL => false,
        Port::Op2 => !info.op2.may_modify() || values.op().opcode() == sys::ZEND_ASSIGN_REF,
        Port::Data => info.has_op_data(),
        Port::Found => false,
    };
    let is_temporary = |port| matches!(values.operand(port), Operand::Tmp(_) | Operand::Var(_));
    Port::ALL.into_iter().filter(move |&port| is_freed(port) && is_temporary(port))
}
