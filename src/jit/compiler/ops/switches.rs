//! Jumps by table.

use super::tables::find_name;
use crate::ffi::sys::*;
use crate::ffi::{ArrayKey, Operand, Zval, layout};
use crate::jit::compiler::model::{Checking, Lowered, Next, Val};
use crate::jit::ir::{Heap, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Up to this many cases are tried in turn; more are halved first.
const MAX_IN_TURN: usize = 3;

fn go_to(cx: Checking, opline: u32) -> Lowered {
    cx.commit_to(|_| Next::Opline(opline))
}

/// `switch ($x)` and `match ($x)`, where every case is an integer or string literal
pub fn jump_table(mut cx: Checking) -> Lowered {
    let (op, input) = (cx.op(), cx.input(Port::Op1));
    let Operand::Const(table) = op.op2() else { return None };
    let default = cx.jump_target();
    let keyed = match op.opcode() {
        ZEND_SWITCH_LONG => Types::INT,
        ZEND_SWITCH_STRING => Types::STRING,
        _ => Types::INT | Types::STRING,
    };
    cx.split(
        input,
        &[keyed & Types::INT, keyed & Types::STRING, Types::ANY - keyed],
        &|cx, subject| match op.opcode() {
            _ if subject.set().within(keyed) => look_up(cx, table, subject, default),
            ZEND_MATCH => go_to(cx, default),
            // A switch goes on to compare case by case.
            _ => cx.commit(|_| {}),
        },
    )
}

/// The table has the distance in bytes to each key's target.
fn look_up(mut cx: Checking, table: Zval<'static>, subject: Val, default: u32) -> Lowered {
    let (index, payload) = (cx.index(), cx.payload(subject));
    let target_at = |distance: Zval| index.wrapping_add_signed((distance.bits() / i64::from(layout::OP_SIZE)) as i32);
    let entries = table.live_array()?;
    if let Some(number) = if subject.set() == Types::INT { Some(payload) } else { cx.only_byte(payload) } {
        let as_number = |key| match (key, subject.set()) {
            (ArrayKey::Int(number), Types::INT) => Some(number),
            (ArrayKey::Str(name), Types::STRING) => <[u8; 1]>::try_from(name.bytes()).ok().map(|[byte]| byte.into()),
            _ => None,
        };
        let cases = entries.entries().filter_map(|(key, distance)| Some((as_number(key)?, target_at(distance))));
        return search(cx, number, &sorted(cases), Some(default));
    }
    let cases = sorted(entries.entries().map(|(_, distance)| (distance.bits(), target_at(distance))));
    let table = cx.constant(table);
    let entry = find_name(&mut cx, table, subject);
    let tag = cx.load(Width::Byte, entry, layout::zval::TAG, Heap::NONE);
    let is_missing = cx.is_zero(tag);
    cx.either(!is_missing, &|mut cx, is_found| {
        if !is_found {
            return go_to(cx, default);
        }
        let distance = cx.load(Width::Word, entry, layout::zval::VALUE, Heap::NONE);
        search(cx, distance, &cases, None)
    })
}

fn sorted(cases: impl Iterator<Item = (i64, u32)>) -> Vec<(i64, u32)> {
    let mut cases: Vec<_> = cases.collect();
    cases.sort_unstable();
    cases.dedup();
    cases
}

/// Goes to the target that is listed for the subject. With no default, one is listed.
fn search(mut cx: Checking, subject: Value, cases: &[(i64, u32)], default: Option<u32>) -> Lowered {
    match *cases {
        [] => go_to(cx, default?),
        [(_, target)] if default.is_none() => go_to(cx, target),
        [(number, target), ref rest @ ..] if cases.len() <= MAX_IN_TURN => {
            let is_it = cx.compared(Relation::Equal, subject, number);
            cx.when(is_it, |cx| go_to(cx, target));
            search(cx, subject, rest, default)
        }
        _ => {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let is_lower = cx.compared(Relation::Less, subject, upper[0].0);
            cx.when(is_lower, |cx| search(cx, subject, lower, default));
            search(cx, subject, upper, default)
        }
    }
}
