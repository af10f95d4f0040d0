//! Output that only goes into a buffer.

use super::text::text_kinds;
use crate::jit::compiler::model::{Checking, Lowered};
use crate::jit::ir::Call;
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `echo $x`
pub fn echo(mut cx: Checking) -> Lowered {
    // An attempt could not take it back.
    let input = (cx.speculates() && !cx.is_in_callback()).then(|| cx.input(Port::Op1))?;
    cx.split(input, &text_kinds(input), &|mut cx, val| {
        let payload = cx.payload(val);
        let call = if val.set() == Types::INT {
            Call::BufferInt { number: payload }
        } else {
            Call::BufferString { string: payload }
        };
        let is_written = cx.prepare(|cx| cx.call(call));
        let is_written = cx.is_set(is_written);
        cx.or_slow_path(is_written);
        cx.commit(|cx| cx.consume(Port::Op1))
    })
}
