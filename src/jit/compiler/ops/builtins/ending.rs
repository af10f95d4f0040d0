//! Giving a builtin's result, whichever way it was called.

use crate::jit::compiler::model::{Check, Checking, Committed, Lowered, Val};
use crate::jit::ir::{Survivor, Value};
use crate::jit::types::Types;

/// Where the arguments are, which are released once the result is made.
#[derive(Clone, Copy)]
pub enum Ending {
    /// In the current opline's operands.
    Opcode,
    /// In the innermost pending call.
    Call,
}

impl Ending {
    pub fn finish(self, cx: Checking, make_result: impl FnOnce(&mut Committed) -> Val) -> Lowered {
        cx.commit(|cx| {
            let result = make_result(cx);
            let Self::Call = self else { return cx.conclude(result) };
            cx.drop_call();
            if cx.wants_result() { cx.set_result(result) } else { cx.discard(result, Survivor::Root) }
        })
    }

    pub fn give(self, cx: Checking, types: Types, payload: Value) -> Lowered {
        self.finish(cx, |cx| cx.typed(types, payload))
    }

    pub fn answer(self, cx: Checking, check: Check) -> Lowered {
        self.finish(cx, |cx| cx.boolean(check))
    }
}
