//! Read-only views of compiled PHP code.

use super::sys;
use super::value::{Str, Zval};
use std::{ptr, slice};

const ZVAL_SIZE: u32 = size_of::<sys::zval>() as u32;

/// A variable or temporary of a frame. The function's variables come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    pub fn from_frame_offset(offset: u32) -> Self {
        Self(offset / ZVAL_SIZE - sys::ZEND_CALL_FRAME_SLOT)
    }

    pub fn frame_offset(self) -> u32 {
        (self.0 + sys::ZEND_CALL_FRAME_SLOT) * ZVAL_SIZE
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// No value: the field may hold a number or a jump, depending on the opcode.
    Unused(u32),
    Const(Zval<'a>),
    Tmp(Slot),
    Var(Slot),
    Cv(Slot),
}

impl Operand<'_> {
    pub fn is_used(self) -> bool {
        !matches!(self, Self::Unused(_))
    }

    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Tmp(slot) | Self::Var(slot) | Self::Cv(slot) => Some(slot),
            Self::Unused(_) | Self::Const(_) => None,
        }
    }
}

/// An opline in its op_array, after the compiler's second pass.
#[derive(Clone, Copy)]
pub struct Op<'a>(&'a sys::zend_op);

impl<'a> Op<'a> {
    /// # Safety
    /// `address` is that of an opline that stays alive for `'a`.
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*(address as *const sys::zend_op) })
    }

    pub fn raw(self) -> &'a sys::zend_op {
        self.0
    }

    pub fn address(self) -> usize {
        ptr::from_ref(self.0).addr()
    }

    /// One of `sys::ZEND_ADD` and its kin.
    pub fn opcode(self) -> u32 {
        self.0.opcode.into()
    }

    pub fn extended_value(self) -> u32 {
        self.0.extended_value
    }

    pub fn line(self) -> u32 {
        self.0.lineno
    }

    pub fn op1(self) -> Operand<'a> {
        self.operand(self.0.op1_type, self.0.op1)
    }

    pub fn op2(self) -> Operand<'a> {
        self.operand(self.0.op2_type, self.0.op2)
    }

    pub fn result(self) -> Operand<'a> {
        self.operand(self.0.result_type, self.0.result)
    }

    fn operand(self, kind: u8, node: sys::znode_op) -> Operand<'a> {
        // SAFETY: on 64-bit builds every member of the union is a 32-bit number.
        let number = unsafe { node.num };
        match u32::from(kind) & (sys::IS_CONST | sys::IS_TMP_VAR | sys::IS_VAR | sys::IS_CV) {
            sys::IS_CONST => {
                let literal = self.address().wrapping_add_signed(number as i32 as isize);
                // SAFETY: a constant operand is the distance from its opline to a literal of the same op_array.
                Operand::Const(unsafe { Zval::from_raw(literal as *const sys::zval) })
            }
            sys::IS_TMP_VAR => Operand::Tmp(Slot::from_frame_offset(number)),
            sys::IS_VAR => Operand::Var(Slot::from_frame_offset(number)),
            sys::IS_CV => Operand::Cv(Slot::from_frame_offset(number)),
            _ => Operand::Unused(number),
        }
    }
}

/// A user function, or a file's top-level code, after the compiler's second pass.
#[derive(Clone, Copy)]
pub struct OpArray<'a>(&'a sys::zend_op_array);

impl<'a> OpArray<'a> {
    /// # Safety
    /// `raw` points to a finished op_array that stays alive, and is not rewritten, for `'a`.
    pub unsafe fn from_raw(raw: *const sys::zend_op_array) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &*raw })
    }

    pub fn raw(self) -> &'a sys::zend_op_array {
        self.0
    }

    #[inline]
    fn oplines(self) -> &'a [sys::zend_op] {
        // SAFETY: `opcodes` holds `last` oplines, and a finished op_array has at least one.
        unsafe { slice::from_raw_parts(self.0.opcodes, self.0.last as usize) }
    }

    pub fn op_count(self) -> u32 {
        self.0.last
    }

    #[inline]
    pub fn op(self, index: u32) -> Op<'a> {
        Op(&self.oplines()[index as usize])
    }

    pub fn ops(self) -> impl ExactSizeIterator<Item = Op<'a>> + DoubleEndedIterator {
        self.oplines().iter().map(Op)
    }

    /// Whether any of these `ZEND_ACC_*` flags is set.
    pub fn has_flag(self, flags: u32) -> bool {
        self.0.fn_flags & flags != 0
    }

    #[inline]
    pub fn variable_count(self) -> u32 {
        self.0.last_var as u32
    }

    /// Where a frame keeps an argument beyond the parameters: after the temporaries.
    pub fn extra_argument(self, index: u32) -> Slot {
        Slot(self.variable_count() + self.0.T + index)
    }

    pub fn variable_name(self, slot: Slot) -> Str<'a> {
        assert!(slot.0 < self.variable_count());
        // SAFETY: `vars` holds `last_var` names.
        unsafe { Str::from_raw(*self.0.vars.add(slot.index())) }
    }

    /// Whether an exception at that opline makes the engine clean up the temporary.
    pub fn unwinding_frees(self, slot: Slot, opline: u32) -> bool {
        // SAFETY: `live_range` holds `last_live_range` ranges.
        let mut ranges = (0..self.0.last_live_range as usize).map(|index| unsafe { *self.0.live_range.add(index) });
        slot.0 >= self.variable_count()
            && ranges
                .any(|it| it.var & !sys::ZEND_LIVE_MASK == slot.frame_offset() && (it.start..it.end).contains(&opline))
    }

    /// `None` for top-level code.
    pub fn function_name(self) -> Option<Str<'a>> {
        // SAFETY: a name lives as long as its function.
        (!self.0.function_name.is_null()).then(|| unsafe { Str::from_raw(self.0.function_name) })
    }

    pub fn filename(self) -> Str<'a> {
        // SAFETY: compiled code always has a file name, which lives as long as it does.
        unsafe { Str::from_raw(self.0.filename) }
    }

    /// `function`, `Class::method` or `{main}`.
    pub fn display_name(self) -> String {
        let Some(name) = self.function_name() else { return "{main}".into() };
        // SAFETY: a function's scope outlives it, and every class has a name.
        match unsafe { self.0.scope.as_ref().map(|scope| Str::from_raw(scope.name)) } {
            Some(class) => format!("{class}::{name}"),
            None => name.to_string(),
        }
    }
}
