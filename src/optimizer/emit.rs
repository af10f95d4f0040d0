//! Turns the working copy back into the engine's oplines.

use super::code::{Arg, Code, Inst};
use super::opcodes::Traits;
use crate::ffi::zend::*;
use crate::ffi::{Draft, Layout};

fn jump_offset(from: usize, to: u32) -> i32 {
    (to as i32 - from as i32) * size_of::<zend_op>() as i32
}

/// A test that is followed by the branch on its result takes that branch itself.
fn smart_branch_flag(inst: &Inst, next: Option<&Inst>) -> u32 {
    match next.filter(|next| inst.has(Traits::SMART) && matches!(inst.result, Arg::Tmp(_)) && next.op1 == inst.result) {
        Some(Inst { opcode: ZEND_JMPZ, .. }) => IS_SMART_BRANCH_JMPZ,
        Some(Inst { opcode: ZEND_JMPNZ, .. }) => IS_SMART_BRANCH_JMPNZ,
        _ => 0,
    }
}

fn opline(code: &Code, index: usize) -> zend_op {
    let (mut inst, mut jump) = (&code.insts[index], None);
    if let Some(target) = inst.target() {
        let relative = jump.insert(*inst);
        relative.set_target(jump_offset(index, target) as u32);
        inst = relative;
    }
    let node = |arg| znode_op {
        num: match arg {
            Arg::Unused(number) => number,
            Arg::Const(literal) => Draft::literal_offset(code.insts.len(), index, literal),
            Arg::Tmp(slot) | Arg::Var(slot) | Arg::Cv(slot) => slot.frame_offset(),
        },
    };
    zend_op {
        handler: Default::default(),
        op1: node(inst.op1),
        op2: node(inst.op2),
        result: node(inst.result),
        extended_value: inst.extended,
        lineno: inst.line,
        opcode: inst.opcode as u8,
        op1_type: inst.op1.kind() as u8,
        op2_type: inst.op2.kind() as u8,
        result_type: (inst.result.kind() | smart_branch_flag(inst, code.insts.get(index + 1))) as u8,
    }
}

pub fn draft(code: &Code, reserved_temporaries: u32) -> Draft {
    let switches = code.insts.iter().enumerate().take(if code.tables.is_empty() { 0 } else { usize::MAX });
    let tables = switches.filter_map(|(index, inst)| {
        let table = &code.tables[code.table_index(inst)?];
        Some((table.literal, table.targets.iter().map(|&target| jump_offset(index, target)).collect()))
    });
    let layout = Layout {
        variables: code.variables.as_deref(),
        temporaries: code.slot_count - code.variable_count + reserved_temporaries,
        cache_size: code.cache_size,
        tries: code.tries.clone(),
        tables: tables.collect(),
    };
    Draft::new(code.insts.len(), |index| (opline(code, index), code.insts[index].types), &code.literals, layout)
}
