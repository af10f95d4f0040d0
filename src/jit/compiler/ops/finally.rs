//! Entering and leaving a `finally` block where nothing has been thrown. The walk lowers the block once for each way in.

use crate::jit::compiler::model::{Checking, Lowered, Next, Part, Temp};
use crate::jit::types::Types;

/// The end of a `try` or `catch`, and a `return` or `break` out of one
pub fn enter(cx: Checking) -> Lowered {
    let slot = cx.op().result().slot()?;
    cx.commit_to(|cx| {
        // The engine keeps a delayed exception there, and the opline to come back to.
        for (part, number) in [(Part::Zval, 0), (Part::Position, cx.index())] {
            let number = cx.int(number);
            let val = cx.typed(Types::INT, number);
            cx.set_temp(Temp(slot, part), val);
        }
        Next::Finally
    })
}

/// The `}` of `finally { … }`, on a path that native code has led into it
pub fn leave(mut cx: Checking) -> Lowered {
    let slot = cx.op().op1().slot()?;
    let origin = cx.temp(Temp(slot, Part::Position));
    cx.known_int(origin)?;
    cx.commit_to(|cx| {
        [Part::Zval, Part::Position].into_iter().for_each(|part| cx.forget_temp(Temp(slot, part)));
        Next::AfterFinally
    })
}
