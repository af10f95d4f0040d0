//! The working copy of a function. The op_array keeps its own oplines until every pass has succeeded.

use super::opcodes::{self, Access, OpInfo, Traits};
use crate::ffi::zend::*;
use crate::ffi::{HandlerTypes, Literal, OpArray, Operand, Passing, Slot, Str, Zval};

const ROOM_FOR_LITERALS: usize = 4;

/// An operand. A jump is `Unused` with the index of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Arg {
    Unused(u32) = IS_UNUSED,
    Const(u32) = IS_CONST,
    Tmp(Slot) = IS_TMP_VAR,
    Var(Slot) = IS_VAR,
    Cv(Slot) = IS_CV,
}

impl Arg {
    pub const NONE: Self = Self::Unused(0);

    #[inline(always)]
    fn read(source: OpArray, operand: Operand) -> Self {
        match operand {
            Operand::Unused(number) => Self::Unused(number),
            Operand::Const(value) => Self::Const(source.literal_index(value)),
            Operand::Tmp(slot) => Self::Tmp(slot),
            Operand::Var(slot) => Self::Var(slot),
            Operand::Cv(slot) => Self::Cv(slot),
        }
    }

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

/// The opline that followed in the compiler's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resumption {
    pub line: u32,
    /// How many `try` blocks started there.
    pub tries: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: u32,
    pub op1: Arg,
    pub op2: Arg,
    pub result: Arg,
    pub extended: u32,
    pub line: u32,
    /// Set where the operands' types allow a specialised handler.
    pub types: Option<HandlerTypes>,
    /// Set where the engine may look at the next opline before running it.
    pub resumption: Option<Resumption>,
}

impl Inst {
    /// An opline without operands, on this one's line.
    pub fn with_opcode(&self, opcode: u32) -> Self {
        Self {
            opcode,
            op1: Arg::NONE,
            op2: Arg::NONE,
            result: Arg::NONE,
            extended: 0,
            line: self.line,
            types: None,
            resumption: None,
        }
    }

    pub fn unary(&self, opcode: u32, op1: Arg, result: Arg) -> Self {
        Self { op1, result, ..self.with_opcode(opcode) }
    }

    pub fn jump_to(&self, target: u32) -> Self {
        self.unary(ZEND_JMP, Arg::Unused(target), Arg::NONE)
    }

    pub fn erase(&mut self) {
        *self = self.with_opcode(ZEND_NOP);
    }

    pub fn args(&self) -> [Arg; 3] {
        [self.op1, self.op2, self.result]
    }

    pub fn args_mut(&mut self) -> [&mut Arg; 3] {
        [&mut self.op1, &mut self.op2, &mut self.result]
    }

    pub fn has_temporary(&self) -> bool {
        self.op1.is_temporary() || self.op2.is_temporary() || self.result.is_temporary()
    }

    /// Whether op2 is where a `foreach` puts its value, and no input.
    pub fn fetches_into_op2(&self) -> bool {
        matches!(self.opcode, ZEND_FE_FETCH_R | ZEND_FE_FETCH_RW)
    }

    /// A free on the way out of a loop or a `switch`.
    pub fn is_early_free(&self) -> bool {
        matches!(self.opcode, ZEND_FREE | ZEND_FE_FREE) && self.extended & ZEND_FREE_ON_RETURN != 0
    }

    /// The temporaries whose life ends here. Early frees do not count: the loop's own comes later.
    pub fn consumed(&self) -> impl Iterator<Item = Arg> + use<> {
        let keeps_op1 =
            self.has(Traits::KEEPS) || self.is_early_free() || matches!(self.opcode, ZEND_ROPE_ADD | ZEND_SEPARATE);
        let keeps_op2 = self.fetches_into_op2() || self.opcode == ZEND_FAST_CALL;
        [(self.op1, keeps_op1), (self.op2, keeps_op2)]
            .into_iter()
            .filter(|(arg, kept)| arg.is_temporary() && !kept)
            .map(|(arg, _)| arg)
    }

    /// The temporaries whose life starts here.
    pub fn produced(&self) -> impl Iterator<Item = Slot> + use<> {
        self.produced_result().into_iter().chain(self.op2.temporary().filter(|_| self.fetches_into_op2()))
    }

    pub fn produced_result(&self) -> Option<Slot> {
        let continues = || self.has(Traits::EXTENDS) || matches!(self.opcode, ZEND_ROPE_ADD | ZEND_SEPARATE);
        self.result.temporary().filter(|_| !continues())
    }

    pub fn info(&self) -> &'static OpInfo {
        opcodes::known_info(self.opcode)
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.info().has(traits)
    }

    /// The one jump that the opline holds itself; a table's default.
    pub fn target(&self) -> Option<u32> {
        let info = self.info();
        if !info.may_jump() {
            None
        } else if info.op1 == Access::Jump {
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

#[derive(Clone)]
pub struct Code<'a> {
    pub source: OpArray<'a>,
    pub insts: Vec<Inst>,
    pub literals: Vec<Literal<'a>>,
    /// Sorted by literal.
    pub tables: Vec<JumpTable>,
    pub tries: Vec<zend_try_catch_element>,
    pub variable_count: u32,
    /// Variables and temporaries.
    pub slot_count: u32,
    /// The variables' names, once they differ from the source's.
    pub variables: Option<Vec<Str<'a>>>,
    pub cache_size: u32,
    /// Cleared once no call has been found to have a known callee.
    pub may_know_callees: bool,
}

impl<'a> Code<'a> {
    /// `None` if the function holds an unknown opcode.
    pub fn read(source: OpArray<'a>) -> Option<Self> {
        let mut insts = Vec::with_capacity(source.op_count() as usize);
        let mut tables = Vec::new();
        for (index, op) in (0..).zip(source.ops()) {
            let info = opcodes::info(op.opcode())?;
            let mut inst = Inst {
                opcode: op.opcode(),
                op1: Arg::read(source, op.op1()),
                op2: Arg::read(source, op.op2()),
                result: Arg::read(source, op.result()),
                extended: op.extended_value(),
                line: op.line(),
                types: None,
                resumption: None,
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
        let mut literals = Vec::with_capacity(source.literal_values().len() + ROOM_FOR_LITERALS);
        literals.extend(source.literal_values().map(Literal::existing));
        Some(Self {
            source,
            insts,
            literals,
            tables,
            tries: source.try_elements().to_vec(),
            variable_count: source.variable_count(),
            slot_count: source.variable_count() + source.raw().T,
            variables: None,
            may_know_callees: true,
            cache_size: source.raw().cache_size as u32,
        })
    }

    pub fn constant(&self, arg: Arg) -> Option<Zval<'a>> {
        if let Arg::Const(index) = arg { Some(self.literals[index as usize].value) } else { None }
    }

    /// The string `after` literals behind a constant operand: names come with their lower-case forms.
    pub fn name(&self, arg: Arg, after: u32) -> Option<Str<'a>> {
        let Arg::Const(index) = arg else { return None };
        self.literals[(index + after) as usize].value.as_str()
    }

    pub fn variable_name(&self, slot: Slot) -> Str<'a> {
        self.variables.as_ref().map_or_else(|| self.source.variable_name(slot), |names| names[slot.index()])
    }

    /// Backtraces and `func_get_args()` show what a parameter holds now.
    pub fn is_parameter(&self, slot: Slot) -> bool {
        slot.0 < self.source.raw().num_args + u32::from(self.source.has_flag(ZEND_ACC_VARIADIC))
    }

    /// Whether an opline receives a parameter that may be a reference.
    pub fn receives_reference(&self, inst: &Inst) -> bool {
        matches!(inst.opcode, ZEND_RECV | ZEND_RECV_INIT)
            && self.source.callable().passing(inst.op1.number()) != Some(Passing::Value)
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
            Access::MayBind if inst.opcode == ZEND_BIND_STATIC && inst.extended & ZEND_BIND_REF == 0 => Access::Set,
            Access::MayBind if inst.opcode == ZEND_BIND_STATIC => Access::Bind,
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
