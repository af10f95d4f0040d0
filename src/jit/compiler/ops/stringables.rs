//! Joining an object to strings, with its `__toString()` inlined.

use super::callbacks::{call_back, can_call_back, step};
use super::names::assume_not_disabled;
use super::objects::check_class;
use super::results::result_type;
use super::strings::{RopePart, join_two};
use super::text::{take_text, text_kinds};
use crate::ffi::{Operand, Protocol};
use crate::jit::compiler::model::{Checking, Committed, Context, Lowered, RESULT, Val};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The operand that has always been an object.
fn object_port(cx: &Context) -> Option<Port> {
    [Port::Op1, Port::Op2].into_iter().find(|&port| cx.observed(port).is_some_and(|it| it.types == Types::OBJECT))
}

pub fn is_expected(cx: &Context) -> bool {
    object_port(cx).is_some()
}

/// Calls the method of the operand at that port, and ends the opline with the string.
fn with_text(mut cx: Checking, port: Port, finish: impl Fn(&mut Committed, Val) + Copy + 'static) -> Lowered {
    let class = cx.recorded_class().filter(|_| cx.may_attempt())?;
    let method = class.protocol_method(Protocol::ToString).filter(|&method| can_call_back(&cx, method, 0))?;
    let input = (result_type(&cx, method).set == Types::STRING).then(|| cx.input(port))?;
    let object = input.is_direct().then(|| cx.check_type(input, Types::OBJECT))??;
    cx.materialize(object);
    let object = cx.current_value(input);
    let object = check_class(&mut cx, input, object, class)?;
    assume_not_disabled(&mut cx, class.address());
    let then = step(move |mut cx| {
        let text = cx.kept(RESULT);
        cx.check_type(text, Types::STRING)?;
        cx.commit(|cx| {
            let text = cx.end_attempt_with(RESULT);
            finish(cx, text);
        })
    });
    cx.attempt(|_| Vec::new(), step(move |cx| call_back(cx, method, object, &[], then.clone())))
}

/// `$o . $x`, `$x . $o`
pub fn concatenate(mut cx: Checking) -> Lowered {
    let port = object_port(&cx)?;
    let other_port = if port == Port::Op1 { Port::Op2 } else { Port::Op1 };
    // The method could change what lies behind a reference.
    let other = Some(cx.input(other_port))
        .filter(|it| it.is_direct() || matches!(cx.operand(other_port), Operand::Const(_)))?;
    let kind = text_kinds(other).into_iter().find(|kind| other.expected.intersects(*kind))?;
    let other = cx.check_type(other, kind)?;
    with_text(cx, port, move |cx, text| {
        let other = take_text(cx, other_port, other);
        let result = if port == Port::Op1 { join_two(cx, text, other) } else { join_two(cx, other, text) };
        cx.conclude(result);
    })
}

/// `$o` in `"$x and $o"`
pub fn rope(cx: Checking) -> Lowered {
    let place = RopePart::of(&cx)?;
    with_text(cx, Port::Op2, move |cx, text| {
        cx.consume(Port::Op2);
        place.add(cx, text);
    })
}
