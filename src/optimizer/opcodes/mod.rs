//! What each Zend opcode does with its operands and with control.

mod row;
mod table;

pub use row::{Access, OpInfo, Traits};

use crate::ffi::zend::*;
use crate::ffi::{Op, OpArray, Operand};
use smallvec::SmallVec;

/// `None` for an opcode that tusk does not know.
pub fn info(opcode: u32) -> Option<&'static OpInfo> {
    table::TABLE.get(opcode as usize).filter(|info| !info.constant.is_empty())
}

/// For the opcode of a function that has been read in.
#[inline]
pub(super) fn known_info(opcode: u32) -> &'static OpInfo {
    &table::TABLE[usize::from(opcode as u8)]
}

/// A `CATCH` that is the last of its `try` has no jump, whatever the table says.
pub(super) fn op2_jumps(info: &OpInfo, opcode: u32, extended_value: u32) -> bool {
    info.op2 == Access::Jump && !(opcode == ZEND_CATCH && extended_value & ZEND_LAST_CATCH != 0)
}

/// The opline that a jump field of opline `from` names.
pub(super) fn jump_destination(from: u32, offset: u32) -> u32 {
    from.wrapping_add_signed(offset as i32 / size_of::<zend_op>() as i32)
}

pub(super) fn table_destinations(op: Op, index: u32) -> impl Iterator<Item = u32> {
    let table = if let Operand::Const(table) = op.op2() { table.live_array() } else { None };
    table
        .into_iter()
        .flat_map(|table| table.entries())
        .map(move |(_, jump)| jump_destination(index, jump.bits() as u32))
}

/// Where an opline may jump, without the next opline. A table's entries come in its order, and its default last.
pub fn jump_targets(function: OpArray, index: u32) -> SmallVec<[u32; 2]> {
    let op = function.op(index);
    let mut targets = SmallVec::new();
    let Some(info) = info(op.opcode()) else { return targets };
    if let (Access::Jump, Operand::Unused(offset)) = (info.op1, op.op1()) {
        targets.push(jump_destination(index, offset));
    }
    if let (true, Operand::Unused(offset)) = (op2_jumps(info, op.opcode(), op.extended_value()), op.op2()) {
        targets.push(jump_destination(index, offset));
    }
    if info.has(Traits::TABLE) {
        targets.extend(table_destinations(op, index));
    }
    if info.has(Traits::EXT_JUMP) {
        targets.push(jump_destination(index, op.extended_value()));
    }
    targets
}
