//! Builtins that ask what a value is.

use super::ending::Ending;
use crate::ffi::layout;
use crate::jit::compiler::model::{Checking, Hold, Input, Lowered, Val};
use crate::jit::ir::{Heap, Reason, Width};
use crate::jit::types::Types;

/// `is_int($x)` in a namespace, `is_scalar($x)`
pub fn has_type(mut cx: Checking, types: Types, value: Input, ending: Ending) -> Lowered {
    let has_type = cx.check_type(value, Types::ANY).map(|val| cx.has_type(val, types))?;
    ending.answer(cx, has_type)
}

/// `get_class($o)`
pub fn class_name(mut cx: Checking, object: Input, ending: Ending) -> Lowered {
    let class = cx.check_type(object, Types::OBJECT).map(|object| cx.class_of(object))?;
    let name = cx.load(Width::Word, class, layout::class::NAME, Heap::NONE);
    ending.finish(cx, |cx| cx.string(name, Hold::Lasting))
}

/// `assert($x > 0)`, where that holds
pub fn assert(mut cx: Checking, condition: Input, description: Val, ending: Ending) -> Lowered {
    (description.set() == Types::STRING).then_some(())?;
    let holds = cx.check_type(condition, Types::BOOL).map(|val| cx.has_type(val, Types::TRUE))?;
    cx.assume(holds, Reason::Value);
    ending.finish(cx, |cx| cx.bare(Types::TRUE))
}
