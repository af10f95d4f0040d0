//! The working copy of a function. The op_array keeps its own oplines until every pass has succeeded.

use super::opcodes::{self, Access, OpInfo, Traits};
use crate::ffi::zend::*;
use crate::ffi::{OpArray, Operand, Slot, Zval};

/// An operand. A jump is `Unused` with the index of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Unused(u32),
    Const(u32),
    Tmp(Slot),
    Var(Slot),
    Cv(Slot),
}

impl Arg {
    pub const NONE: Self = Self::Unused(0);

    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Tmp(slot) | Self::Var(slot) | Self::Cv(slot) => Some(slot),
            Self::Unused(_) | Self::Const(_) => None,
        }
    }

    pub fn temporary(self) -> Option<Slot> {
        match self {
            Self::Tmp(slot) | Self::Var(slot) => Some(slot),
            _ => None,
        }
    }

    pub fn is_temporary(self) -> bool {
        self.temporary().is_some()
    }

    pub fn is_variable(self) -> bool {
        matches!(self, Self::Cv(_))
    }

    pub fn is_const(self) -> bool {
        matches!(self, Self::Const(_))
    }

    pub fn is_unused(self) -> bool {
        matches!(self, Self::Unused(_))
    }

    /// What an unused operand holds.
    pub fn number(self) -> u32 {
        if let Self::Unused(number) = self { number } else { 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: u32,
    pub op1: Arg,
    pub op2: Arg,
    pub result: Arg,
    pub extended: u32,
    pub line: u32,
}

impl Inst {
    pub fn info(&self) -> &'static OpInfo {
        opcodes::info(self.opcode).expect("a function with an unknown opcode is never read in")
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.info().has(traits)
    }

    /// The one jump that the opline holds itself; a table's default.
    pub fn target(&self) -> Option<u32> {
        let info = self.info();
        if info.op1 == Access::Jump {
            Some(self.op1.number())
        } else if opcodes::op2_jumps(info, self.opcode, self.extended) {
            Some(self.op2.number())
        } else {
            info.has(Traits::EXT_JUMP).then_some(self.extended)
        }
    }

    pub fn set_target(&mut self, target: u32) {
        let info = self.info();
        if info.op1 == Access::Jump {
            self.op1 = Arg::Unused(target);
        } else if info.op2 == Access::Jump {
            self.op2 = Arg::Unused(target);
        } else {
            self.extended = target;
        }
    }
}

/// The targets of a `switch` or `match`, in the order of the array that is its op2.
#[derive(Clone)]
pub struct JumpTable {
    pub literal: u32,
    pub targets: Vec<u32>,
}

pub struct Code<'a> {
    pub source: OpArray<'a>,
    pub insts: Vec<Inst>,
    pub literals: Vec<Zval<'a>>,
    /// Sorted by literal.
    pub tables: Vec<JumpTable>,
    pub tries: Vec<zend_try_catch_element>,
    pub variable_count: u32,
    /// Variables and temporaries.
    pub slot_count: u32,
}

impl<'a> Code<'a> {
    /// `None` if the function holds an unknown opcode.
    pub fn read(source: OpArray<'a>) -> Option<Self> {
        let convert = |operand| match operand {
            Operand::Unused(number) => Arg::Unused(number),
            Operand::Const(value) => Arg::Const(source.literal_index(value)),
            Operand::Tmp(slot) => Arg::Tmp(slot),
            Operand::Var(slot) => Arg::Var(slot),
            Operand::Cv(slot) => Arg::Cv(slot),
        };
        let mut insts = Vec::with_capacity(source.op_count() as usize);
        let mut tables = Vec::new();
        for (index, op) in (0..).zip(source.ops()) {
            let info = opcodes::info(op.opcode())?;
            let mut inst = Inst {
                opcode: op.opcode(),
                op1: convert(op.op1()),
                op2: convert(op.op2()),
                result: convert(op.result()),
                extended: op.extended_value(),
                line: op.line(),
            };
            if let Some(offset) = inst.target() {
                inst.set_target(opcodes::jump_destination(index, offset));
            }
            if let (true, Arg::Const(literal)) = (info.has(Traits::TABLE), inst.op2) {
                tables.push(JumpTable { literal, targets: opcodes::table_destinations(op, index).collect() });
            }
            insts.push(inst);
        }
        tables.sort_unstable_by_key(|table| table.literal);
        Some(Self {
            source,
            insts,
            literals: source.literal_values().collect(),
            tables,
            tries: source.try_elements().to_vec(),
            variable_count: source.variable_count(),
            slot_count: source.variable_count() + source.raw().T,
        })
    }

    pub fn constant(&self, arg: Arg) -> Option<Zval<'a>> {
        if let Arg::Const(index) = arg { Some(self.literals[index as usize]) } else { None }
    }

    /// The string `after` literals behind a constant operand: names come with their lower-case forms.
    pub fn name(&self, arg: Arg, after: u32) -> Option<&'a [u8]> {
        let Arg::Const(index) = arg else { return None };
        Some(self.literals[(index + after) as usize].as_str()?.bytes())
    }

    pub fn table_index(&self, inst: &Inst) -> Option<usize> {
        let (true, Arg::Const(literal)) = (inst.has(Traits::TABLE), inst.op2) else { return None };
        self.tables.binary_search_by_key(&literal, |table| table.literal).ok()
    }

    /// Every jump of an opline, with repeats.
    pub fn targets(&self, inst: &Inst) -> impl Iterator<Item = u32> {
        let table = self.table_index(inst).map_or(&[][..], |index| &self.tables[index].targets);
        table.iter().copied().chain(inst.target())
    }

    /// What the opline at `index` does with its op1, which for `OP_DATA` is up to the opline before.
    pub fn op1_access(&self, index: usize) -> Access {
        let inst = &self.insts[index];
        match inst.info().op1 {
            Access::None if inst.opcode == ZEND_OP_DATA => self.insts[index - 1].info().data,
            Access::MayBind if inst.opcode == ZEND_YIELD => bind_if(self.source.has_flag(ZEND_ACC_RETURN_REFERENCE)),
            Access::MayBind => bind_if(inst.extended & ZEND_ARRAY_ELEMENT_REF != 0),
            access => access,
        }
    }

    pub fn op2_access(&self, index: usize) -> Access {
        let inst = &self.insts[index];
        match inst.info().op2 {
            Access::MayBind => bind_if(inst.extended & ZEND_BIND_REF != 0),
            access => access,
        }
    }
}

fn bind_if(by_reference: bool) -> Access {
    if by_reference { Access::Bind } else { Access::Read }
}
