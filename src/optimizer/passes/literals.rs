//! Drops unused literals and merges equal ones.

use crate::ffi::zend::*;
use crate::ffi::{Constants, Literal};
use crate::optimizer::budget;
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::literal_groups::{op1_width, op2_width};
use crate::optimizer::opcodes::Traits;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Strings and floats by value; arrays, expressions and a constant's attributes only if they are the very same.
fn is_same(left: &Literal, right: &Literal) -> bool {
    let by_identity = matches!(left.value.type_code(), IS_ARRAY | IS_CONSTANT_AST | IS_PTR);
    left.extra == right.extra
        && (!by_identity || left.value.bits() == right.value.bits())
        && Constants::same(left.value, right.value)
}

/// The literals that stay, with a table of where each group of them starts.
struct Pool<'a> {
    literals: Vec<Literal<'a>>,
    /// Open addressing: a group's place and width, where a width of 0 marks a free bucket.
    buckets: Vec<(u32, u32)>,
}

impl<'a> Pool<'a> {
    fn place(&mut self, old: &[Literal<'a>], arg: Arg, width: u32) -> Arg {
        let Arg::Const(first) = arg else { return arg };
        let (group, buckets) = (&old[first as usize..][..width as usize], &mut self.buckets[..]);
        let mut at = FxBuildHasher.hash_one(Constants::fingerprint(group[0].value)) as usize;
        loop {
            at = (at + 1) & (buckets.len() - 1);
            let (place, known_width) = buckets[at];
            if known_width == 0 {
                buckets[at] = (self.literals.len() as u32, width);
                group.iter().for_each(|&literal| self.literals.push(literal));
                return Arg::Const(buckets[at].0);
            }
            if known_width == width
                && self.literals[place as usize..].iter().zip(group).all(|(left, right)| is_same(left, right))
            {
                return Arg::Const(place);
            }
            budget::spend(1);
        }
    }
}

pub fn run(code: &mut Code) -> u32 {
    let buckets = vec![(0, 0); (code.literals.len() * 3 / 2 + 1).next_power_of_two()];
    let mut pool = Pool { literals: Vec::with_capacity(code.literals.len()), buckets };
    let mut tables = Vec::new();
    for index in 0..code.insts.len() {
        if !code.insts[index].op1.is_const() && !code.insts[index].op2.is_const() {
            continue;
        }
        let inst = code.insts[index];
        if inst.op1.is_const() {
            code.insts[index].op1 = pool.place(&code.literals, inst.op1, op1_width(&inst));
        }
        if inst.op2.is_const() {
            code.insts[index].op2 = pool.place(&code.literals, inst.op2, op2_width(code, &inst));
        }
        if let (true, Arg::Const(literal)) = (inst.has(Traits::TABLE), code.insts[index].op2) {
            let mut table = code.tables[code.table_index(&inst).expect("a switch has its table")].clone();
            table.literal = literal;
            tables.push(table);
        }
    }
    code.tables = tables;
    let before = code.source.literal_values().len();
    code.literals = pool.literals;
    before.saturating_sub(code.literals.len()) as u32
}
