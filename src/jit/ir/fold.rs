//! Simplifications that need only an instruction and the definitions of its arguments.

use super::cond::{Cond, IntOp, Relation};
use super::graph::Graph;
use super::op::{FloatOp, Op};
use super::value::Value;
use std::mem::discriminant;

impl Graph {
    /// An existing value that the instruction would equal.
    pub fn fold(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let constant = |index: usize| self.constant(*args.get(index)?);
        let (left, right) = (constant(0), constant(1));
        let float = |bits: i64| f64::from_bits(bits as u64);
        match op {
            Op::Int(op) | Op::Checked(op) => match (op, left, right) {
                (_, Some(left), Some(right)) => Some(self.int(op.checked(left, right)?)),
                (IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Xor | IntOp::Shl | IntOp::Sar, _, Some(0))
                | (IntOp::Mul | IntOp::Div, _, Some(1)) => Some(args[0]),
                (IntOp::Add | IntOp::Or | IntOp::Xor, Some(0), _) | (IntOp::Mul, Some(1), _) => Some(args[1]),
                _ => None,
            },
            Op::Float(op) => {
                let (left, right) = (float(left?), float(right?));
                let result = match op {
                    FloatOp::Add => left + right,
                    FloatOp::Sub => left - right,
                    FloatOp::Mul => left * right,
                    FloatOp::Div => left / right,
                };
                // Which NAN results is the processor's choice.
                (!result.is_nan()).then(|| self.float(result))
            }
            Op::IntToFloat => Some(self.float(left? as f64)),
            Op::FloatBits if self.op(args[0]) == Op::FloatFromBits => Some(self.insts[args[0]].args[0]),
            Op::FloatBits => Some(self.int(left?)),
            Op::FloatFromBits if self.op(args[0]) == Op::FloatBits => Some(self.insts[args[0]].args[0]),
            Op::FloatFromBits => Some(self.float(float(left?))),
            Op::Element(_) if right == Some(0) => Some(args[0]),
            Op::Test(test) if test.memory.is_none() => {
                let holds = self.decide(test.cond, args[0], args[1])?;
                Some(self.int(holds.into()))
            }
            Op::Select(cond) => Some(if self.decide(cond, args[0], args[1])? { args[2] } else { args[3] }),
            _ => None,
        }
    }

    /// For two different values. Symbols of different kinds can stand for one address.
    fn are_different_addresses(&self, left: Value, right: Value) -> bool {
        match (self.symbol(left), self.symbol(right)) {
            (Some(left), Some(right)) => discriminant(&left) == discriminant(&right),
            (Some(_), None) => self.constant(right) == Some(0),
            (None, Some(_)) => self.constant(left) == Some(0),
            (None, None) => false,
        }
    }

    /// Whether a condition holds, where its arguments alone tell.
    pub fn decide(&self, cond: Cond, left: Value, right: Value) -> Option<bool> {
        if left == right && matches!(cond.relation, Relation::Equal | Relation::Less | Relation::Below) {
            return Some(cond.evaluate(0, 0));
        }
        if cond.relation == Relation::Equal && self.are_different_addresses(left, right) {
            return Some(!cond.holds);
        }
        Some(cond.evaluate(self.constant(left)?, self.constant(right)?))
    }
}
