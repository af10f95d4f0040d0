//! Drops unused literals and merges equal ones.

use crate::ffi::zend::*;
use crate::ffi::{Constants, Literal};
use crate::optimizer::code::{Arg, Code};
use crate::optimizer::opcodes::Traits;
use crate::optimizer::opcodes::literals::{op1_width, op2_width};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// Strings and floats by value; arrays and expressions only if they are the very same.
fn is_same(left: &Literal, right: &Literal) -> bool {
    let by_identity = matches!(left.value.type_code(), IS_ARRAY | IS_CONSTANT_AST);
    left.extra == right.extra
        && (!by_identity || left.value.bits() == right.value.bits())
        && Constants::same(left.value, right.value)
}

fn fingerprint(group: &[Literal]) -> u64 {
    let value = group[0].value;
    let bits = match value.type_code() {
        IS_NULL | IS_FALSE | IS_TRUE => 0,
        _ => value.as_str().map_or(value.bits() as u64, |text| FxBuildHasher.hash_one(text.bytes())),
    };
    FxBuildHasher.hash_one((bits, value.type_code(), group.len()))
}

pub fn run<'a>(code: &mut Code<'a>) -> u32 {
    let mut kept: Vec<Literal> = Vec::with_capacity(code.literals.len());
    let mut places = FxHashMap::<u64, u32>::with_capacity_and_hasher(code.literals.len(), FxBuildHasher);
    let mut place = |old: &[Literal<'a>], arg: Arg, width: u32| {
        let Arg::Const(first) = arg else { return arg };
        let group = &old[first as usize..][..width as usize];
        let known = *places.entry(fingerprint(group)).or_insert(kept.len() as u32);
        let is_known = kept
            .get(known as usize..(known + width) as usize)
            .is_some_and(|other| other.iter().zip(group).all(|(left, right)| is_same(left, right)));
        if !is_known {
            kept.extend_from_slice(group);
        }
        Arg::Const(if is_known { known } else { kept.len() as u32 - width })
    };
    let mut tables = Vec::new();
    for index in 0..code.insts.len() {
        let inst = code.insts[index];
        if inst.op1.is_const() {
            code.insts[index].op1 = place(&code.literals, inst.op1, op1_width(&inst));
        }
        if inst.op2.is_const() {
            code.insts[index].op2 = place(&code.literals, inst.op2, op2_width(code, &inst));
        }
        if let (true, Arg::Const(literal)) = (inst.has(Traits::TABLE), code.insts[index].op2) {
            let mut table = code.tables[code.table_index(&inst).expect("a switch has its table")].clone();
            table.literal = literal;
            tables.push(table);
        }
    }
    code.tables = tables;
    let before = code.source.literal_values().len();
    code.literals = kept;
    before.saturating_sub(code.literals.len()) as u32
}
