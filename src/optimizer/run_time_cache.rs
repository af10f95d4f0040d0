//! Which oplines have a slot in the run-time cache, how large it is, and which of them may share one.

use super::code::{Arg, Code};
use super::literal_groups::{has_global_fallback, is_static_property_access};
use super::opcodes::Traits;
use crate::ffi::DeclaredType;
use crate::ffi::zend::*;

pub const WORD: u32 = size_of::<usize>() as u32;

/// Where a slot's offset is kept. The low bits of `extended_value` may hold flags.
#[derive(Clone, Copy)]
enum Field {
    Extended,
    NextExtended,
    Op2,
    Result,
    /// The spare word of op2's literal.
    Literal,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lookup {
    Class,
    Function,
    Constant,
    Global,
    OwnProperty,
    OwnMethod,
    StaticProperty,
    StaticMethod,
    ClassConstant,
}

/// Oplines with equal keys always cache the same thing.
pub type SharingKey = (Lookup, Arg, Arg);

#[derive(Clone, Copy)]
pub struct CacheSlot {
    field: Field,
    pub words: u32,
    pub key: Option<SharingKey>,
}

impl CacheSlot {
    pub fn offset(self, code: &Code, index: usize) -> u32 {
        let inst = &code.insts[index];
        let field = match (self.field, inst.op2) {
            (Field::Literal, Arg::Const(literal)) => code.literals[literal as usize].extra,
            (Field::Op2 | Field::Literal, op2) => op2.number(),
            (Field::Result, _) => inst.result.number(),
            (Field::Extended, _) => inst.extended,
            (Field::NextExtended, _) => code.insts[index + 1].extended,
        };
        field - field % WORD
    }

    pub fn move_to(self, code: &mut Code, index: usize, offset: u32) {
        let inst = &mut code.insts[index];
        match (self.field, inst.op2) {
            (Field::Literal, Arg::Const(literal)) => code.literals[literal as usize].extra = offset,
            (Field::Op2 | Field::Literal, _) => inst.op2 = Arg::Unused(offset),
            (Field::Result, _) => inst.result = Arg::Unused(offset),
            (Field::Extended, _) => inst.extended = offset | (inst.extended % WORD),
            (Field::NextExtended, _) => code.insts[index + 1].extended = offset,
        }
    }
}

/// The slot that holds a parameter's evaluated default.
pub fn default_value_slot(code: &Code, index: usize) -> Option<CacheSlot> {
    let inst = &code.insts[index];
    let is_expression = inst.opcode == ZEND_RECV_INIT && code.constant(inst.op2)?.type_code() == IS_CONSTANT_AST;
    is_expression.then_some(CacheSlot { field: Field::Literal, words: size_of::<zval>() as u32 / WORD, key: None })
}

pub fn slot(code: &Code, index: usize) -> Option<CacheSlot> {
    let inst = &code.insts[index];
    let (op1, op2) = (inst.op1, inst.op2);
    let own = |field, words| Some(CacheSlot { field, words, key: None });
    let shared_if = |may_share: bool, field, words, lookup| {
        Some(CacheSlot { field, words, key: may_share.then_some((lookup, op1, op2)) })
    };
    let named = |field, lookup, name| Some(CacheSlot { field, words: 1, key: Some((lookup, name, Arg::NONE)) });
    let class = |field, name: Arg| named(field, Lookup::Class, name).filter(|_| name.is_const());
    let type_check =
        |field, declared: Option<DeclaredType>| own(field, declared?.cache_words()).filter(|slot| slot.words > 0);
    let member_field = if matches!(inst.opcode, ZEND_ASSIGN_OBJ_OP | ZEND_ASSIGN_STATIC_PROP_OP) {
        Field::NextExtended
    } else {
        Field::Extended
    };
    match inst.opcode {
        ZEND_RECV | ZEND_RECV_INIT | ZEND_RECV_VARIADIC => {
            type_check(Field::Extended, code.source.callable().type_of_argument(op1.number()))
        }
        ZEND_VERIFY_RETURN_TYPE => type_check(Field::Op2, code.source.callable().return_type()),
        ZEND_INIT_FCALL | ZEND_INIT_FCALL_BY_NAME => named(Field::Result, Lookup::Function, op2),
        // Each use of a name that may fall back on the global one decides for itself, when it first runs.
        ZEND_INIT_NS_FCALL_BY_NAME => own(Field::Result, 1),
        ZEND_FETCH_CONSTANT if has_global_fallback(inst) => own(Field::Extended, 1),
        ZEND_FETCH_CONSTANT => named(Field::Extended, Lookup::Constant, op2),
        ZEND_DEFINED | ZEND_JMP_FRAMELESS | ZEND_DECLARE_ANON_CLASS | ZEND_DECLARE_CLASS_DELAYED => {
            own(Field::Extended, 1)
        }
        ZEND_BIND_GLOBAL => named(Field::Extended, Lookup::Global, op2),
        ZEND_NEW => class(Field::Op2, op1),
        ZEND_CATCH => class(Field::Extended, op1),
        ZEND_FETCH_CLASS | ZEND_INSTANCEOF => class(Field::Extended, op2),
        ZEND_FETCH_CLASS_CONSTANT if op1.is_const() || op2.is_const() => {
            shared_if(!op1.is_temporary() && op2.is_const(), Field::Extended, 2, Lookup::ClassConstant)
        }
        ZEND_INIT_STATIC_METHOD_CALL if op2.is_const() => {
            shared_if(!op1.is_temporary(), Field::Result, 2, Lookup::StaticMethod)
        }
        ZEND_INIT_STATIC_METHOD_CALL => class(Field::Result, op1),
        opcode if is_static_property_access(opcode) && op1.is_const() => {
            shared_if(op2.is_const(), member_field, 3, Lookup::StaticProperty)
        }
        opcode if is_static_property_access(opcode) => class(member_field, op2),
        _ if !op2.is_const() => None,
        ZEND_INIT_METHOD_CALL => {
            let key = op1.is_unused().then_some((Lookup::OwnMethod, op2, Arg::NONE));
            Some(CacheSlot { field: Field::Result, words: 2, key })
        }
        _ if inst.has(Traits::THIS) => {
            let key = op1.is_unused().then_some((Lookup::OwnProperty, op2, Arg::NONE));
            Some(CacheSlot { field: member_field, words: 3, key })
        }
        // Named arguments.
        ZEND_SEND_VAL
        | ZEND_SEND_VAL_EX
        | ZEND_SEND_VAR
        | ZEND_SEND_VAR_EX
        | ZEND_SEND_VAR_NO_REF
        | ZEND_SEND_VAR_NO_REF_EX
        | ZEND_SEND_REF
        | ZEND_SEND_FUNC_ARG
        | ZEND_CHECK_FUNC_ARG => own(Field::Result, 2),
        _ => None,
    }
}
