//! Escape analysis: finds the variables that only ever hold a fresh array or object, used only by constant keys.

use crate::ffi::symbols::ClassView;
use crate::ffi::zend::*;
use crate::ffi::{ArrayKey, DeclaredType, Slot, Zval};
use crate::optimizer::analysis::ssa::{OP1, OP2, RESULT};
use crate::optimizer::code::Arg;
use crate::optimizer::opcodes::Traits;
use crate::optimizer::passes::Function;

const MOST_FIELDS: usize = 8;

pub struct Field<'a> {
    key: ArrayKey<'a>,
    pub declared: Option<DeclaredType>,
}

impl Field<'_> {
    pub fn name(&self) -> String {
        match self.key {
            ArrayKey::Int(index) => index.to_string(),
            ArrayKey::Str(name) => name.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Initial<'a> {
    Constant(Zval<'a>),
    /// op1 of this opline of an array literal.
    Element(usize),
}

pub struct Creation<'a> {
    pub assignment: usize,
    /// The oplines that only allocate.
    pub allocation: Vec<usize>,
    pub initials: Vec<(usize, Initial<'a>)>,
}

pub struct Aggregate<'a> {
    pub variable: Slot,
    /// `None` for an array.
    class: Option<ClassView<'a>>,
    pub fields: Vec<Field<'a>>,
    pub creations: Vec<Creation<'a>>,
    /// Each opline that reads or writes a field, and that field.
    pub accesses: Vec<(usize, usize)>,
}

/// What does to a variable as this opcode does to a field.
pub fn on_variable(opcode: u32) -> Option<u32> {
    Some(match opcode {
        ZEND_FETCH_DIM_R | ZEND_FETCH_OBJ_R => ZEND_QM_ASSIGN,
        ZEND_ASSIGN_DIM | ZEND_ASSIGN_OBJ => ZEND_ASSIGN,
        ZEND_ASSIGN_DIM_OP | ZEND_ASSIGN_OBJ_OP => ZEND_ASSIGN_OP,
        ZEND_PRE_INC_OBJ => ZEND_PRE_INC,
        ZEND_PRE_DEC_OBJ => ZEND_PRE_DEC,
        ZEND_POST_INC_OBJ => ZEND_POST_INC,
        ZEND_POST_DEC_OBJ => ZEND_POST_DEC,
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Unseen,
    ByField,
    Escapes,
}

pub fn find<'a>(function: &Function<'_, 'a>) -> Vec<Aggregate<'a>> {
    let code = &*function.code;
    let is_access = |index: usize| on_variable(code.insts[index].opcode).is_some() && code.insts[index].op2.is_const();
    let is_local = |arg| matches!(arg, Arg::Cv(slot) if !code.is_parameter(slot));
    if !code.tries.is_empty() || !(0..code.insts.len()).any(|index| is_local(code.insts[index].op1) && is_access(index))
    {
        return Vec::new();
    }
    let mut uses = vec![Use::Unseen; code.variable_count as usize];
    let mut mentions = Vec::new();
    for (index, inst) in code.insts.iter().enumerate() {
        for (position, arg) in inst.args().into_iter().enumerate() {
            let Arg::Cv(slot) = arg else { continue };
            let is_whole_store = inst.opcode == ZEND_ASSIGN && inst.result.is_unused();
            let stays = position == OP1
                && (is_access(index) || is_whole_store)
                && function.analysis.ssa.used(index, OP1).is_some();
            let state = &mut uses[slot.index()];
            *state = if stays && *state != Use::Escapes { Use::ByField } else { Use::Escapes };
            mentions.extend(stays.then_some((slot, index)));
        }
    }
    mentions.retain(|(slot, _)| uses[slot.index()] == Use::ByField);
    mentions.sort_unstable();
    mentions.chunk_by(|left, right| left.0 == right.0).filter_map(|mentions| describe(function, mentions)).collect()
}

fn describe<'a>(function: &Function<'_, 'a>, mentions: &[(Slot, usize)]) -> Option<Aggregate<'a>> {
    let code = &*function.code;
    let (stores, accesses): (Vec<usize>, Vec<usize>) =
        mentions.iter().map(|&(_, index)| index).partition(|&index| code.insts[index].opcode == ZEND_ASSIGN);
    let class = new_record(function, *stores.first()?).map(|(class, _)| class);
    let mut aggregate =
        Aggregate { variable: mentions[0].0, class, fields: Vec::new(), creations: Vec::new(), accesses: Vec::new() };
    for index in accesses {
        let inst = &code.insts[index];
        let is_there =
            function.typed().operand(index, OP1).is(if class.is_some() { MAY_BE_OBJECT } else { MAY_BE_ARRAY });
        (is_there && inst.has(Traits::THIS) == class.is_some()).then_some(())?;
        let field = aggregate.field(key_of(code.constant(inst.op2)?)?)?;
        aggregate.accesses.push((index, field));
    }
    for index in stores {
        let creation =
            if class.is_some() { aggregate.object(function, index) } else { aggregate.array(function, index) }?;
        aggregate.creations.push(creation);
    }
    (!aggregate.accesses.is_empty()).then_some(aggregate)
}

fn key_of(literal: Zval) -> Option<ArrayKey> {
    literal.as_int().map(ArrayKey::Int).or(literal.as_str().map(ArrayKey::Str))
}

/// The class and the `NEW` of an assignment of a plain record without arguments.
fn new_record<'a>(function: &Function<'_, 'a>, assignment: usize) -> Option<(ClassView<'a>, usize)> {
    let new = function.private_source(assignment, OP2).filter(|&new| new + 2 == assignment)?;
    let inst = &function.code.insts[new];
    (inst.opcode == ZEND_NEW && inst.op1.is_const()).then_some(())?;
    let name = function.code.name(inst.op1, 1)?;
    let class = function.world.class(function.code, name).or_else(|| {
        ClassView::builtin(name.bytes())
            .filter(|_| name.bytes() == b"stdclass" && function.world.sharing.has_same_builtins())
    })?;
    class.is_plain_record().then_some((class, new))
}

impl<'a> Aggregate<'a> {
    fn field(&mut self, key: ArrayKey<'a>) -> Option<usize> {
        if let Some(known) = self.fields.iter().position(|field| field.key == key) {
            return Some(known);
        }
        let declared = match (self.class, key) {
            (None, _) => None,
            (Some(class), ArrayKey::Str(name)) if class.is_builtin() => {
                name.bytes().first().filter(|&&first| first != 0).map(|_| None)?
            }
            (Some(class), ArrayKey::Str(name)) => {
                class.property(name).filter(|property| property.is_plain())?.declared_type()
            }
            _ => return None,
        };
        self.fields.push(Field { key, declared });
        (self.fields.len() <= MOST_FIELDS).then_some(self.fields.len() - 1)
    }

    fn object(&self, function: &Function<'_, 'a>, assignment: usize) -> Option<Creation<'a>> {
        let (class, new) = new_record(function, assignment).filter(|&(class, _)| Some(class) == self.class)?;
        let default = |field: &Field<'a>| {
            let ArrayKey::Str(name) = field.key else { return None };
            class.default_value(class.property(name)?)
        };
        let initials =
            self.fields.iter().enumerate().filter_map(|(at, field)| Some((at, Initial::Constant(default(field)?))));
        Some(Creation { assignment, allocation: vec![new, new + 1], initials: initials.collect() })
    }

    fn array(&mut self, function: &Function<'_, 'a>, assignment: usize) -> Option<Creation<'a>> {
        let code = &*function.code;
        let mut initials = Vec::new();
        if let Some(literal) = code.constant(code.insts[assignment].op2) {
            for (key, value) in literal.live_array()?.entries() {
                initials.push((self.field(key)?, Initial::Constant(value)));
            }
            return Some(Creation { assignment, allocation: Vec::new(), initials });
        }
        let mut elements = vec![function.private_source(assignment, OP2)?];
        while code.insts[elements[0]].opcode == ZEND_ADD_ARRAY_ELEMENT && elements.len() <= MOST_FIELDS {
            elements.insert(0, function.private_source(elements[0], RESULT)?);
        }
        (code.insts[elements[0]].opcode == ZEND_INIT_ARRAY).then_some(())?;
        let is_list = elements.iter().all(|&index| code.insts[index].op2.is_unused());
        for (position, index) in (0..).zip(elements) {
            let inst = &code.insts[index];
            (!inst.op1.is_unused() && !code.op1_access(index).may_make_reference()).then_some(())?;
            let key = if is_list { ArrayKey::Int(position) } else { key_of(code.constant(inst.op2)?)? };
            initials.push((self.field(key)?, Initial::Element(index)));
        }
        Some(Creation { assignment, allocation: Vec::new(), initials })
    }
}
