//! `+` on arrays.

use crate::jit::compiler::model::{Checking, Input, Lowered, Target};
use crate::jit::ir::Call;
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `$a + $b`
pub fn unite(mut cx: Checking) -> Lowered {
    let (array, other) = (cx.read(Port::Op1, Types::ARRAY)?, cx.read(Port::Op2, Types::ARRAY)?);
    let (array, other) = (cx.payload(array), cx.payload(other));
    cx.commit(|cx| {
        let union = cx.make(Types::ARRAY, Call::Union { array, other });
        cx.conclude(union);
    })
}

/// `$a += $b;`
pub fn add_missing(mut cx: Checking, target: Target, old: Input, operand: Port) -> Lowered {
    (!cx.wants_result() && !matches!(target, Target::Field(..))).then_some(())?;
    let (array, other) = (cx.check_type(old, Types::ARRAY)?, cx.read(operand, Types::ARRAY)?);
    let other = cx.payload(other);
    let array = cx.separate(target, array, true);
    cx.commit(|cx| {
        cx.call(Call::AddMissing { array, other });
        let nothing = cx.bare(Types::NULL);
        cx.conclude(nothing);
    })
}
