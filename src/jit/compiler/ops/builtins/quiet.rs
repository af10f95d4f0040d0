//! Calling a builtin with arguments for which it neither warns nor throws nor runs PHP code. It borrows them, in a
//! scratch frame, and the caller's state stays in registers.

use super::ending::Ending;
use crate::builtins::{Argument, Quiet};
use crate::ffi::Callable;
use crate::jit::compiler::model::{Checking, Input, Lowered, Val, Values, check};
use crate::jit::compiler::ops::text::{length_of, literal_bytes};
use crate::jit::ir::{Call, Reason, Relation};
use crate::jit::types::Types;
use smallvec::SmallVec;

fn may_fit(cx: &Values, input: Input, wanted: Argument) -> bool {
    let text = literal_bytes(cx, input.val);
    match wanted {
        Argument::Characters => text.is_some_and(|text| !text.windows(2).any(|pair| pair == b"..")),
        Argument::Utf8 => text.is_some_and(|text| text.eq_ignore_ascii_case(b"UTF-8")),
        _ => input.expected.intersects(Types::of_mask(wanted.mask())),
    }
}

fn assume_in_range(cx: &mut Checking, val: Val, wanted: Argument, first: Val) {
    let (payload, zero) = (cx.payload(val), cx.int(0));
    let is_outside = match wanted {
        Argument::NonEmpty => check(Relation::Equal, length_of(cx, payload), zero),
        Argument::NonNegative => check(Relation::Less, payload, zero),
        Argument::Offset => {
            let subject = cx.payload(first);
            check(Relation::Below, length_of(cx, subject), payload)
        }
        Argument::Texts => check(Relation::Equal, cx.ask(Call::HoldsOnlyText { array: payload }), zero),
        _ => return,
    };
    cx.assume(!is_outside, Reason::Value);
}

/// `strpos($s, $t)`, `array_keys($a)`
pub fn call(mut cx: Checking, function: Callable, quiet: Quiet, args: &[Input], ending: Ending) -> Lowered {
    let fits = args.iter().zip(quiet.arguments).all(|(&input, &wanted)| may_fit(&cx, input, wanted));
    (fits && (quiet.needed..=quiet.arguments.len()).contains(&args.len()) && !function.has_call_notice())
        .then_some(())?;
    let mut values = SmallVec::<[Val; 4]>::new();
    for (&input, &wanted) in args.iter().zip(quiet.arguments) {
        let val = cx.check_type(input, Types::of_mask(wanted.mask()))?;
        values.push(val);
        assume_in_range(&mut cx, val, wanted, values[0]);
        // The result may be the very array.
        cx.unlearn_uniqueness(input);
    }
    ending.finish(cx, |cx| cx.call_quietly(function, None, &values, Types::of_mask(quiet.returns)))
}
