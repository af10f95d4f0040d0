//! Making references, and binding variables to them.

use super::places::pointee;
use crate::ffi::Operand;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Committed, Hold, Lowered, Target, Val};
use crate::jit::ir::{Call, Reason};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Uses up a variable or the result of a fetch for writing, makes it a reference if it is none, and gives a copy of that.
pub fn with_reference_to(mut cx: Checking, port: Port, then: &dyn Fn(&mut Committed, Val)) -> Lowered {
    let (target, input) = match cx.operand(port) {
        Operand::Cv(slot) => (Target::Variable(slot.0), cx.variable(slot.0)),
        _ => {
            let place = pointee(&mut cx, port)?;
            (Target::Memory(place), cx.load_zval(place, Types::VARIABLE, Hold::Heap).into())
        }
    };
    let mut is_reference = cx.has_type(input.val, Types::REFERENCE);
    let usual = cx.observed(port).filter(|it| it.direct != it.by_reference && cx.may_exit());
    if let Some(usual) = usual.filter(|_| cx.decided(is_reference).is_none()) {
        cx.assume(if usual.by_reference { is_reference } else { !is_reference }, Reason::Type);
        is_reference = cx.always(usual.by_reference);
    }
    cx.either(is_reference, &|mut cx, was_one| {
        let val = cx.learn(input, if was_one { Types::REFERENCE } else { Types::ANY | Types::UNDEF });
        cx.commit(|cx| {
            let reference = if was_one { val } else { wrap(cx, target, val) };
            cx.consume(port);
            // Copying an array drops a reference that seems to have no other owner, so one in memory is counted now.
            let copy =
                if let Target::Variable(index) = target { cx.lend(index) } else { cx.own(reference.held(Hold::Heap)) };
            then(cx, copy);
        })
    })
}

/// Moves the target's value into a new reference, which takes its place.
pub fn wrap(cx: &mut Committed, target: Target, val: Val) -> Val {
    cx.materialize(val);
    cx.count_copies(target, Types::COUNTED);
    let (is_undefined, null, tag) = (cx.has_type(val, Types::UNDEF), cx.int(IS_NULL), cx.tag(val));
    let (payload, tag) = (cx.bits(val), cx.select(is_undefined, null, tag));
    let reference = cx.make(Types::REFERENCE, Call::NewReference { payload, tag });
    cx.replace_in_place(target, reference);
    reference
}

/// `$x = &$y`
pub fn assign_reference(cx: Checking) -> Lowered {
    let is_plain = cx.op().extended_value() != ZEND_RETURNS_FUNCTION && !cx.wants_result();
    let variable = cx.variable_operand().filter(|_| is_plain)?;
    with_reference_to(cx, Port::Op2, &|cx, reference| cx.set_variable(variable, reference))
}

/// The right side of `$a[0] = &$b[0]`
pub fn make_reference(cx: Checking) -> Lowered {
    with_reference_to(cx, Port::Op1, &|cx, reference| {
        let reference = cx.own(reference);
        cx.set_result(reference);
    })
}

/// `f()` in `f()[0] = $x`, which has work to do only where the call returned a reference
pub fn separate_temp(mut cx: Checking) -> Lowered {
    let input = cx.input_as_is(Port::Op1)?;
    let is_reference = cx.has_type(input.val, Types::REFERENCE);
    cx.assume(!is_reference, Reason::Type);
    cx.learn(input, Types::all() - Types::REFERENCE);
    cx.commit(|cx| {
        let val = cx.take(Port::Op1, input.val);
        cx.set_result(val);
    })
}
