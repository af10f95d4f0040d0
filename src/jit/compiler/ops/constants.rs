//! Constants, through the run-time cache that their handlers fill.

use super::names::{cached, cached_member, class_operand, likely_class};
use super::scope::{run_time_cache, seen_from_scope};
use crate::ffi::sys::*;
use crate::ffi::{Operand, layout};
use crate::jit::compiler::model::{Checking, Hold, Lowered, Place, check};
use crate::jit::ir::{Heap, Helper, IntOp, Reason, Relation, Value, Width};
use crate::jit::types::Types;

fn conclude_with_constant_at(mut cx: Checking, base: Value, offset: i32) -> Lowered {
    let val = cx.load_zval(Place { base, offset, heap: Heap::NONE }, Types::ANY, Hold::Lasting);
    cx.conclude(val)
}

/// `LIMIT`
pub fn fetch_constant(mut cx: Checking) -> Lowered {
    let slot = cx.op().extended_value();
    let constant = cached(&mut cx, Helper::FindConstant, slot);
    // `defined()` may share the slot, and marks a missing constant with its lowest bit.
    let (is_missing, is_marked) = (cx.is_zero(constant), cx.compared(Relation::AnyBits, constant, CACHE_SPECIAL));
    cx.assume(!is_missing, Reason::Unresolved);
    cx.assume(!is_marked, Reason::Unresolved);
    conclude_with_constant_at(cx, constant, layout::constant::VALUE)
}

/// `defined('LIMIT')`. The handler remembers the constant, or how many constants there were when it was missing.
pub fn is_defined(mut cx: Checking) -> Lowered {
    let (cache, globals, slot) = (run_time_cache(&mut cx), cx.globals(), cx.op().extended_value());
    let entry = cx.load(Width::Word, cache, slot as i32, Heap::TABLES | Heap::ANSWERS);
    let (is_empty, is_missing) = (cx.is_zero(entry), cx.compared(Relation::AnyBits, entry, CACHE_SPECIAL));
    cx.or_slow_path(!is_empty);
    cx.either(is_missing, &|mut cx, is_missing| {
        if is_missing {
            let constants = cx.load(Width::Word, globals, layout::globals::CONSTANTS, Heap::NONE);
            let count = cx.load(Width::Bits32, constants, layout::array::COUNT, Heap::TABLES);
            let count_then = cx.with_constant(IntOp::Sar, entry, CACHE_SPECIAL.count_ones());
            cx.or_slow_path(check(Relation::Equal, count_then, count));
        }
        let is_defined = cx.always(!is_missing);
        cx.conclude_with_check(is_defined)
    })
}

/// `Limits::MAX`, `Suit::Hearts`
pub fn fetch_class_constant(mut cx: Checking) -> Lowered {
    let op = cx.op();
    let name = op.op2_literal(0)?.as_str()?;
    // Only a literal is worth a check of the class.
    let may_be_literal = match op.op1() {
        Operand::Const(class) => {
            likely_class(&cx, class).is_some_and(|it| it.literal_constant(name, Some(it)).is_some())
        }
        _ => true,
    };
    if let Some(class) = may_be_literal.then(|| class_operand(&mut cx)).flatten()
        && let Some(literal) = seen_from_scope(&mut cx, |scope| class.literal_constant(name, scope))
    {
        let val = cx.constant(literal);
        return cx.conclude(val);
    }
    let value = cached_member(&mut cx, op.op1(), op.extended_value(), 1)?;
    conclude_with_constant_at(cx, value, 0)
}
