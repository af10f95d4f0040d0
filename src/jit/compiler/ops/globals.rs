//! Global variables, by their names.

use super::places::{conclude_fetch, past_any_reference};
use super::tables::find_name;
use super::truth::conclude_isset;
use super::variables::reference_at;
use crate::ffi::sys::*;
use crate::ffi::{Operand, layout};
use crate::jit::compiler::model::{Checking, Hold, Input, Lowered, Place, Val, Values};
use crate::jit::ir::{Heap, IntOp};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// It holds an undefined value if there is no such variable.
fn place_of(cx: &mut Values, name: Val) -> Place {
    let globals = cx.globals();
    let symbols = cx.with_constant(IntOp::Add, globals, layout::globals::SYMBOLS);
    let symbols = cx.tagged(Types::ARRAY, symbols, IS_ARRAY, Hold::Lasting);
    let (entry, heap) = (find_name(cx, symbols, name), Heap::ELEMENT | Heap::SLOT);
    // Top-level code keeps its variables in its frame, and the table points there.
    let val = cx.load_zval(Place { base: entry, offset: 0, heap }, Types::SLOT, Hold::Heap);
    let (is_indirect, pointer) = (cx.has_type(val, Types::INDIRECT), cx.payload(val));
    Place { base: cx.select(is_indirect, pointer, entry), offset: 0, heap }
}

/// `global $x`
pub fn bind(mut cx: Checking) -> Lowered {
    let (variable, name) = (cx.variable_operand()?, cx.op().op2_literal(0).map(|name| cx.constant(name))?);
    let place = place_of(&mut cx, name);
    let reference = reference_at(&mut cx, place);
    cx.commit(|cx| cx.set_variable(variable, reference))
}

fn named_by_op1(cx: &mut Checking) -> Option<Input> {
    let (op, flags) = (cx.op(), cx.op().extended_value());
    let is_plain = match op.op1() {
        Operand::Const(name) => name.as_str()?.bytes() != b"this",
        // Where there is no such variable, a quiet fetch of "this" gives `$this`. With the lock, a temporary lives on.
        _ => op.opcode() != ZEND_FETCH_IS && flags & ZEND_FETCH_GLOBAL_LOCK == 0,
    };
    let is_global = flags & (ZEND_FETCH_GLOBAL | ZEND_FETCH_GLOBAL_LOCK) != 0;
    // A copy of one of the region's own variables would have to be lent by it.
    (is_plain && is_global && !cx.has_exposed_variables()).then_some(())?;
    let name = cx.read(Port::Op1, Types::STRING)?;
    let place = place_of(cx, name);
    let place = past_any_reference(cx, place);
    Some(cx.load_zval(place, Types::ANY | Types::UNDEF, Hold::Heap).into())
}

/// `$GLOBALS[$name]`, `$_SERVER`
pub fn read(mut cx: Checking) -> Lowered {
    let (found, is_quiet) = (named_by_op1(&mut cx)?, cx.op().opcode() == ZEND_FETCH_IS);
    conclude_fetch(cx, found, is_quiet)
}

/// `isset($GLOBALS['x'])`, `empty($_GET)`
pub fn isset(mut cx: Checking) -> Lowered {
    let found = named_by_op1(&mut cx)?;
    conclude_isset(cx, found)
}
