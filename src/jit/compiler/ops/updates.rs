//! Compound assignments and increments, of whatever holds the value.

use super::arithmetic::operate;
use super::places::{allow_replacing, target};
use super::strings::append_to;
use super::unions::add_missing;
use crate::ffi::Op;
use crate::ffi::sys::*;
use crate::jit::compiler::model::{Checking, Input, Lowered, Target};
use crate::jit::profile::Port;
use crate::jit::types::Types;

struct Update {
    /// Of the binary operator.
    opcode: u32,
    /// `None` for an increment, whose operand is 1.
    operand: Option<Port>,
    /// The result is the value from before.
    gives_old: bool,
}

impl Update {
    fn of(op: Op) -> Self {
        let (opcode, operand, gives_old) = match op.opcode() {
            ZEND_ASSIGN_OP => (op.extended_value(), Some(Port::Op2), false),
            ZEND_ASSIGN_DIM_OP | ZEND_ASSIGN_OBJ_OP | ZEND_ASSIGN_STATIC_PROP_OP => {
                (op.extended_value(), Some(Port::Data), false)
            }
            ZEND_PRE_INC | ZEND_PRE_INC_OBJ | ZEND_PRE_INC_STATIC_PROP => (ZEND_ADD, None, false),
            ZEND_POST_INC | ZEND_POST_INC_OBJ | ZEND_POST_INC_STATIC_PROP => (ZEND_ADD, None, true),
            ZEND_PRE_DEC | ZEND_PRE_DEC_OBJ | ZEND_PRE_DEC_STATIC_PROP => (ZEND_SUB, None, false),
            _ => (ZEND_SUB, None, true),
        };
        Self { opcode, operand, gives_old }
    }
}

/// `admitted` are the types that the target takes, besides that of its old value.
pub fn update(mut cx: Checking, target: Target, old: Input, admitted: Types) -> Lowered {
    let update = Update::of(cx.op());
    if update.opcode == ZEND_CONCAT {
        return append_to(cx, target, old, update.operand?);
    }
    if update.opcode == ZEND_ADD && old.is_recorded && old.expected == Types::ARRAY {
        return add_missing(cx, target, old, update.operand?);
    }
    let (old, operand) = match update.operand {
        Some(port) => (old, cx.input(port)),
        None => {
            // Without a profile, what is incremented is taken to be a counter.
            let (is_counter, one) = (!old.is_recorded && old.expected.contains(Types::INT), cx.int(1));
            (if is_counter { old.expecting(Types::INT) } else { old }, cx.typed(Types::INT, one).into())
        }
    };
    operate(cx, update.opcode, old, operand, &|mut cx, old, new| {
        new.set().within(old.set() | admitted).then_some(())?;
        let old = allow_replacing(&mut cx, target, old, new.set());
        cx.commit(|cx| {
            cx.write(target, old, new);
            cx.conclude(if update.gives_old { old } else { new });
        })
    })
}

/// `$x += $y`, `$x++`
pub fn update_variable(mut cx: Checking) -> Lowered {
    let (target, old) = target(&mut cx, Port::Op1)?;
    update(cx, target, old, Types::ANY)
}
