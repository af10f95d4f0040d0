//! A function's bytecode and inferred types, in a PHP programmer's terms. Worked out on demand.

use super::analysis::cfg::Cfg;
use super::analysis::dynamic_locals::has_dynamic_locals;
use super::analysis::fact::{Detail, Fact};
use super::analysis::world::World;
use super::analysis::{Analysis, Typed};
use super::code::Code;
use super::{dump, opcodes};
use crate::ffi::zend::*;
use crate::ffi::{Constants, OpArray, Operand, Slot, Zval};
use nanoserde::{DeBin, SerBin};

const LONGEST_LITERAL: usize = 48;

#[derive(SerBin, DeBin)]
pub struct Opline {
    pub line: u32,
    pub text: String,
}

#[derive(SerBin, DeBin)]
pub struct BasicBlock {
    pub first: u32,
    pub end: u32,
    /// Positions in the list of blocks.
    pub successors: Vec<u32>,
}

pub fn literal(value: Zval) -> String {
    let text = value.as_str().map_or_else(|| dump::constant(value, false), |text| quoted(text.bytes()));
    match text.char_indices().nth(LONGEST_LITERAL) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn quoted(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LONGEST_LITERAL)]);
    let shown =
        |character: char| if character.is_control() { character.escape_debug().to_string() } else { character.into() };
    format!("'{}'", start.chars().map(shown).collect::<String>())
}

pub fn oplines(function: OpArray) -> Vec<Opline> {
    let name = |opcode| opcodes::info(opcode).map_or("?", |info| info.name());
    let operand = |operand: Operand| match operand {
        Operand::Unused(_) => None,
        Operand::Const(value) => Some(literal(value)),
        Operand::Cv(slot) => Some(format!("${}", function.variable_name(slot))),
        Operand::Tmp(slot) | Operand::Var(slot) => {
            Some(format!("T{}", slot.0.saturating_sub(function.variable_count())))
        }
    };
    let describe = |(index, op): (u32, crate::ffi::Op)| {
        let result = operand(op.result()).map(|result| format!("{result} = ")).unwrap_or_default();
        let has_operator = (ZEND_ASSIGN_OP..=ZEND_ASSIGN_STATIC_PROP_OP).contains(&op.opcode());
        let operator = if has_operator { format!("({})", name(op.extended_value())) } else { String::new() };
        let jumps = opcodes::jump_targets(function, index).into_iter().map(|target| format!("→{target}"));
        let operands: Vec<_> = [op.op1(), op.op2()].into_iter().filter_map(operand).chain(jumps).collect();
        let text = format!("{result}{}{operator} {}", name(op.opcode()), operands.join(", "));
        Opline { line: op.line(), text: text.trim_end().into() }
    };
    (0..).zip(function.ops()).map(describe).collect()
}

/// In the order of the oplines. Empty if the function holds an unknown opcode.
pub fn blocks(function: OpArray) -> Vec<BasicBlock> {
    let Some(cfg) = Code::read(function).map(|code| Cfg::of(&code)) else { return Vec::new() };
    let mut blocks: Vec<_> = cfg.blocks().filter(|&block| !cfg.oplines(block).is_empty()).collect();
    blocks.sort_unstable_by_key(|&block| cfg.oplines(block).start);
    let position =
        |&block: &_| blocks.binary_search_by_key(&cfg.oplines(block).start, |&it| cfg.oplines(it).start).ok();
    let describe = |&block: &_| BasicBlock {
        first: cfg.oplines(block).start,
        end: cfg.oplines(block).end,
        successors: cfg.successors(block).iter().filter_map(position).map(|position| position as u32).collect(),
    };
    blocks.iter().map(describe).collect()
}

/// Every type that each variable is given, and then the function's result under the name `return`.
pub fn types(function: OpArray) -> Vec<(String, String)> {
    let Some(code) = Code::read(function).filter(|_| !function.has_flag(ZEND_ACC_ABSTRACT)) else { return Vec::new() };
    // With no budget nothing is evaluated, and so nothing is allocated on the request's heap.
    let constants = Constants::new(0);
    let (world, is_dynamic) = (World::without_file(&constants), has_dynamic_locals(&code));
    let analysis = Analysis::of(&code, &world, is_dynamic, None);
    let mut facts = vec![if is_dynamic { Fact::ANY } else { Fact::NOTHING }; code.variable_count as usize];
    for value in analysis.ssa.values().filter(|&value| analysis.ssa.defining_opline(value).is_some()) {
        if let Some(fact) = facts.get_mut(analysis.ssa.slot(value).index()) {
            *fact = fact.join(analysis.fact(value));
        }
    }
    let variables = (0..).zip(facts).map(|(slot, fact)| (format!("${}", function.variable_name(Slot(slot))), fact));
    let returned = Typed { code: &code, world: &world, analysis: &analysis }.returned().map(|it| ("return".into(), it));
    let known = variables.chain(returned).filter(|(_, fact)| fact.may_be(MAY_BE_ANY | MAY_BE_REF));
    known.map(|(name, fact)| (name, declaration(fact))).collect()
}

fn declaration(fact: Fact) -> String {
    if fact.may_be(MAY_BE_REF) || fact.kinds() & MAY_BE_ANY == MAY_BE_ANY {
        return "mixed".into();
    }
    let kinds = dump::kinds(fact.kinds() & MAY_BE_ANY);
    match fact.detail {
        Detail::Instance(class) => kinds.replace("object", &class.to_string()),
        Detail::Static => kinds.replace("object", "static"),
        _ => kinds,
    }
}
