//! Spells an operand as the PHP expression that it came from, as far as the bytecode tells.

use crate::ffi::sys::*;
use crate::ffi::{Op, OpArray, Operand, Slot, engine};
use crate::jit::profile::Port;
use crate::optimizer::describe::literal;
use crate::optimizer::opcodes::{self, Access, Traits};

const DEEPEST: u32 = 4;
const UNKNOWN: &str = "…";

const OPERATORS: [(u32, &str); 12] = [
    (ZEND_ADD, "+"),
    (ZEND_SUB, "-"),
    (ZEND_MUL, "*"),
    (ZEND_DIV, "/"),
    (ZEND_MOD, "%"),
    (ZEND_POW, "**"),
    (ZEND_SL, "<<"),
    (ZEND_SR, ">>"),
    (ZEND_CONCAT, "."),
    (ZEND_BW_OR, "|"),
    (ZEND_BW_AND, "&"),
    (ZEND_BW_XOR, "^"),
];

fn operator(opcode: u32) -> Option<&'static str> {
    OPERATORS.iter().find(|it| it.0 == opcode).map(|it| it.1)
}

/// An opline, as a part of an expression.
#[derive(Clone, Copy)]
pub struct Expression<'a> {
    function: OpArray<'a>,
    index: u32,
    depth: u32,
}

impl<'a> Expression<'a> {
    pub fn at(function: OpArray<'a>, index: u32) -> Self {
        Self { function, index, depth: 0 }
    }

    pub fn op(self) -> Op<'a> {
        self.function.op(self.index)
    }

    pub fn has(self, traits: Traits) -> bool {
        opcodes::info(self.op().opcode()).is_some_and(|info| info.has(traits))
    }

    fn name(self) -> &'static str {
        opcodes::info(self.op().opcode()).map_or("", |info| info.name())
    }

    pub fn is_on_property(self) -> bool {
        self.name().contains("_OBJ") && !self.is_on_element()
    }

    pub fn is_on_element(self) -> bool {
        self.name().contains("_DIM") || self.name().starts_with("FETCH_LIST")
    }

    /// The operand at a port, if the opline uses the value that is there.
    pub fn operand(self, port: Port) -> Option<Operand<'a>> {
        let (op, info) = (self.op(), opcodes::info(self.op().opcode())?);
        match port {
            Port::Op1 if matches!(op.opcode(), ZEND_RECV | ZEND_RECV_INIT) => {
                Some(Operand::Cv(Slot(op.op1_number() - 1)))
            }
            Port::Op1 => Some(op.op1()),
            Port::Op2 if info.op2 != Access::Set => Some(op.op2()),
            Port::Data if info.has_op_data() => Some(self.function.op(self.index + 1).op1()),
            _ => None,
        }
    }

    /// What the profile calls that port.
    pub fn subject(self, port: Port) -> String {
        let is_iteration = self.op().opcode() == ZEND_FE_FETCH_R;
        let spelt = match port {
            Port::Found if is_iteration => self.spell(self.op().op1()).map(|array| format!("an element of {array}")),
            Port::Data if is_iteration => self.spell(self.op().op1()).map(|array| format!("a key of {array}")),
            Port::Found => self.member().or_else(|| self.whole()),
            _ => self.operand(port).and_then(|operand| self.spell(operand)),
        };
        spelt.unwrap_or_else(|| "a value".into())
    }

    fn earlier(self) -> impl Iterator<Item = Self> {
        (0..self.index).rev().map(move |index| Self { index, depth: self.depth + 1, ..self })
    }

    fn producer(self, operand: Operand) -> Option<Self> {
        let slot = operand.slot().filter(|_| self.depth < DEEPEST && !matches!(operand, Operand::Cv(_)))?;
        self.earlier().find(|earlier| earlier.op().result().slot() == Some(slot))
    }

    fn spell(self, operand: Operand) -> Option<String> {
        match operand {
            Operand::Unused(_) => self.has(Traits::THIS).then(|| "$this".into()),
            Operand::Const(value) => Some(literal(value)),
            Operand::Cv(slot) => Some(format!("${}", self.function.variable_name(slot))),
            Operand::Tmp(_) | Operand::Var(_) => self.producer(operand)?.whole(),
        }
    }

    fn part(self, operand: Operand) -> String {
        self.spell(operand).unwrap_or_else(|| UNKNOWN.into())
    }

    fn term(self, operand: Operand) -> String {
        let is_compound = self.producer(operand).is_some_and(|producer| operator(producer.op().opcode()).is_some());
        self.spell(operand).map_or(UNKNOWN.into(), |text| if is_compound { format!("({text})") } else { text })
    }

    /// A literal name without its quotes.
    fn word(self, operand: Operand) -> String {
        match operand {
            Operand::Const(value) => value.as_str().map_or_else(|| self.part(operand), |name| name.to_string()),
            Operand::Unused(fetch) => match fetch & ZEND_FETCH_CLASS_MASK {
                ZEND_FETCH_CLASS_PARENT => "parent".into(),
                ZEND_FETCH_CLASS_STATIC => "static".into(),
                _ => "self".into(),
            },
            _ => self.part(operand),
        }
    }

    /// The element or property that the opline works on.
    pub fn member(self) -> Option<String> {
        let (op1, op2) = (self.op().op1(), self.op().op2());
        if self.is_on_element() {
            Some(format!("{}[{}]", self.part(op1), if op2.is_used() { self.part(op2) } else { String::new() }))
        } else if self.is_on_property() {
            Some(format!("{}->{}", self.part(op1), self.word(op2)))
        } else {
            self.name().contains("STATIC_PROP").then(|| format!("{}::${}", self.word(op2), self.word(op1)))
        }
    }

    /// What the opline computes.
    pub fn whole(self) -> Option<String> {
        let (op, op1, op2) = (self.op(), self.op().op1(), self.op().op2());
        let target = || self.member().unwrap_or_else(|| self.part(op1));
        if let Some(sign) = operator(op.opcode()) {
            return Some(format!("{} {sign} {}", self.term(op1), self.term(op2)));
        }
        Some(match op.opcode() {
            ZEND_ASSIGN_OP..=ZEND_ASSIGN_STATIC_PROP_OP => {
                let value = self.operand(Port::Data).unwrap_or(op2);
                format!("{} {}= {}", target(), operator(op.extended_value())?, self.part(value))
            }
            ZEND_ASSIGN => target(),
            ZEND_FETCH_THIS => "$this".into(),
            ZEND_FETCH_CONSTANT => self.word(op2),
            ZEND_FETCH_CLASS_CONSTANT => format!("{}::{}", self.word(op1), self.word(op2)),
            ZEND_FE_RESET_R | ZEND_FE_RESET_RW | ZEND_COPY_TMP => self.spell(op1)?,
            ZEND_STRLEN => format!("strlen({})", self.part(op1)),
            ZEND_COUNT => format!("count({})", self.part(op1)),
            // Its literal is in lower case.
            ZEND_INIT_FCALL => match engine::function_named_by(op) {
                Some(function) => format!("{}()", function.name()?),
                None => format!("{}()", self.word(op2)),
            },
            ZEND_INIT_FCALL_BY_NAME | ZEND_INIT_DYNAMIC_CALL => format!("{}()", self.word(op2)),
            ZEND_INIT_NS_FCALL_BY_NAME => format!("{}()", self.word(op2).rsplit('\\').next()?),
            ZEND_INIT_METHOD_CALL => format!("{}->{}()", self.part(op1), self.word(op2)),
            ZEND_INIT_STATIC_METHOD_CALL if op2.is_used() => format!("{}::{}()", self.word(op1), self.word(op2)),
            ZEND_NEW => format!("new {}", self.word(op1)),
            _ if self.has(Traits::ENDS_CALL) => self.opening()?.whole()?,
            _ if self.name().starts_with("FRAMELESS") => {
                format!("{}()", engine::frameless_function(op)?.name()?)
            }
            _ if self.name().contains("_INC") => format!("{}++", target()),
            _ if self.name().contains("_DEC") && self.name().starts_with('P') => format!("{}--", target()),
            _ if self.name().starts_with("ISSET") => return None,
            _ => self.member()?,
        })
    }

    /// The opline that began the call which this one makes.
    fn opening(self) -> Option<Self> {
        let mut open = 1;
        self.earlier().find(|earlier| {
            open += i32::from(earlier.has(Traits::ENDS_CALL)) - i32::from(earlier.has(Traits::OPENS_CALL));
            open == 0
        })
    }
}
