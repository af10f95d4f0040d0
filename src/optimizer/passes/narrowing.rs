//! Makes `$x = 0` into `$x = 0.0` where the variable becomes a float anyway and no result can tell.

use super::Function;
use crate::ffi::zend::*;
use crate::optimizer::analysis::Typed;
use crate::optimizer::analysis::fact::NUMBER;
use crate::optimizer::analysis::ranges::operator;
use crate::optimizer::analysis::ssa::{OP1, OP2, RESULT, User, Value};
use crate::optimizer::code::{Arg, Inst};
use crate::optimizer::opcodes::Access;

const MOST_VALUES: usize = 48;
const MOST_USES: usize = 256;

/// Leaves the inferred types stale.
pub fn run(function: &mut Function) -> u32 {
    // A handler sees variables without using their values.
    if !function.code.tries.is_empty() || function.analysis.ssa.phis.is_empty() {
        return 0;
    }
    let is_initialiser = |inst: &Inst| inst.opcode == ZEND_ASSIGN && inst.op2.is_const() && inst.result.is_unused();
    function.rewrite(is_initialiser, |function, index| {
        let integer = function.code.constant(function.code.insts[index].op2)?.as_int()?;
        let value = function.analysis.ssa.defined(index, OP1)?;
        let merges_with_float = |user| matches!(user, User::Phi(phi) if function.analysis.fact(function.analysis.ssa.phis[phi].value).kinds() == NUMBER);
        function.analysis.ssa.users(value).any(merges_with_float).then_some(())?;
        Search { typed: function.typed(), reached: Vec::new() }.is_unobservable(value, integer)?;
        function.code.insts[index].op2 = function.code.add_literal(function.world.constants.float(integer as f64)?);
        Some(())
    })
}

/// Follows the integer through every value that it may become.
struct Search<'s, 'a> {
    typed: Typed<'s, 'a>,
    reached: Vec<(Value, i64)>,
}

fn is_exact_float(integer: i64) -> bool {
    integer.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS
}

impl Search<'_, '_> {
    fn is_unobservable(&mut self, start: Value, integer: i64) -> Option<()> {
        let ssa = &self.typed.analysis.ssa;
        self.reach(start, integer)?;
        let (mut next, mut budget) = (0, MOST_USES);
        while let Some(&(value, integer)) = self.reached.get(next) {
            next += 1;
            for user in ssa.users(value) {
                budget = budget.checked_sub(1)?;
                match user {
                    User::Phi(phi) => self.reach(ssa.phis[phi].value, integer)?,
                    User::Opline { index, position } => self.follow(index, position, value, integer)?,
                }
            }
        }
        Some(())
    }

    fn reach(&mut self, value: Value, integer: i64) -> Option<()> {
        let analysis = self.typed.analysis;
        let is_hidden =
            !self.typed.code.is_parameter(analysis.ssa.slot(value)) && !analysis.fact(value).may_be(MAY_BE_REF);
        (is_hidden && is_exact_float(integer) && self.reached.len() < MOST_VALUES).then_some(())?;
        if !self.reached.contains(&(value, integer)) {
            self.reached.push((value, integer));
        }
        Some(())
    }

    fn reach_definitions(&mut self, index: usize, integer: i64) -> Option<()> {
        let (ssa, inst) = (&self.typed.analysis.ssa, &self.typed.code.insts[index]);
        (!inst.info().op1.may_modify() || matches!(inst.op1, Arg::Cv(_))).then_some(())?;
        [OP1, RESULT]
            .into_iter()
            .filter_map(|position| ssa.defined(index, position))
            .try_for_each(|value| self.reach(value, integer))
    }

    fn follow(&mut self, index: usize, position: usize, value: Value, integer: i64) -> Option<()> {
        let (typed, inst) = (self.typed, &self.typed.code.insts[index]);
        match inst.opcode {
            _ if position == OP1 && inst.info().op1 == Access::Set => return Some(()),
            ZEND_CAST => return (inst.extended == IS_DOUBLE).then_some(()),
            ZEND_ASSIGN | ZEND_QM_ASSIGN => return self.reach_definitions(index, integer),
            _ if inst.op2.is_unused() || position == RESULT => return None,
            _ => {}
        }
        let operator = operator(inst);
        let compares =
            matches!(operator, ZEND_IS_SMALLER | ZEND_IS_SMALLER_OR_EQUAL | ZEND_IS_EQUAL | ZEND_IS_NOT_EQUAL);
        (compares || matches!(operator, ZEND_ADD | ZEND_SUB | ZEND_MUL | ZEND_DIV)).then_some(())?;
        // Beside a float, the integer is converted just as it would be here.
        if typed.operand(index, 1 - position).is(MAY_BE_DOUBLE) {
            return Some(());
        }
        let literal = typed.code.constant(inst.args()[1 - position]).and_then(|literal| literal.as_int());
        let other = literal
            .or((typed.analysis.ssa.used(index, 1 - position) == Some(value)).then_some(integer))
            .filter(|&other| is_exact_float(other))?;
        let (left, right) = if position == OP2 { (other, integer) } else { (integer, other) };
        let (exact, float) = match operator {
            ZEND_ADD => (left.checked_add(right)?, left as f64 + right as f64),
            ZEND_SUB => (left.checked_sub(right)?, left as f64 - right as f64),
            ZEND_MUL => (left.checked_mul(right)?, left as f64 * right as f64),
            _ => return compares.then_some(()),
        };
        // Zero times a negative number has a sign only as a float.
        ((exact as f64).to_bits() == float.to_bits()).then_some(())?;
        self.reach_definitions(index, exact)
    }
}
