//! Prints a function's blocks, values and what is inferred of them.

use super::analysis::cfg::Block;
use super::analysis::dominators::Dominators;
use super::analysis::fact::{COUNTED, Detail, Fact};
use super::analysis::interval::Interval;
use super::analysis::liveness::LiveVariables;
use super::analysis::loops::Loops;
use super::analysis::ssa::{PhiKind, RESULT, Value};
use super::analysis::{Flow, Typed};
use super::code::Arg;
use crate::ffi::zend::*;
use crate::ffi::{ArrayKey, Constants, Slot, Zval};
use std::fmt::{self, Display, Formatter};

const KIND_NAMES: [(u32, &str); 13] = [
    (MAY_BE_UNDEF, "undef"),
    (MAY_BE_REF, "ref"),
    (MAY_BE_ANY, "any"),
    (MAY_BE_NULL, "null"),
    (MAY_BE_BOOL, "bool"),
    (MAY_BE_FALSE, "false"),
    (MAY_BE_TRUE, "true"),
    (MAY_BE_LONG, "int"),
    (MAY_BE_DOUBLE, "float"),
    (MAY_BE_STRING, "string"),
    (MAY_BE_ARRAY, "array"),
    (MAY_BE_OBJECT, "object"),
    (MAY_BE_RESOURCE, "resource"),
];
const SHOWN_ELEMENTS: usize = 8;

fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn kinds(mut mask: u32) -> String {
    let names = KIND_NAMES.iter().filter(|&&(bits, _)| {
        let has_all = mask & bits == bits;
        mask &= if has_all { !bits } else { !0 };
        has_all
    });
    Some(joined(names.map(|&(_, name)| name), "|")).filter(|text| !text.is_empty()).unwrap_or_else(|| "nothing".into())
}

pub fn constant(value: Zval, is_nested: bool) -> String {
    match (value.type_code(), value.live_array()) {
        (_, Some(array)) if !is_nested => {
            let entries = array.entries().take(SHOWN_ELEMENTS).map(|(key, element)| match key {
                ArrayKey::Int(index) => format!("{index} => {}", constant(element, true)),
                ArrayKey::Str(name) => format!("\"{}\" => {}", name.bytes().escape_ascii(), constant(element, true)),
            });
            format!("[{}{}]", joined(entries, ", "), if array.count() as usize > SHOWN_ELEMENTS { ", ..." } else { "" })
        }
        (IS_LONG, _) => value.bits().to_string(),
        (IS_DOUBLE, _) => format!("{:?}", f64::from_bits(value.bits() as u64)),
        (IS_STRING, _) => format!("\"{}\"", value.as_str().map_or(&[][..], |text| text.bytes()).escape_ascii()),
        (IS_CONSTANT_AST, _) => "expression".into(),
        _ if Constants::is_unknown(value) => "?".into(),
        (kind, _) => kinds(1 << kind),
    }
}

fn fact(fact: Fact) -> String {
    let mut text = kinds(fact.kinds());
    if fact.may_be(MAY_BE_ARRAY) && fact.types & MAY_BE_ANY != MAY_BE_ANY {
        let key = |bits, kind| if fact.may_be(bits) { kind } else { 0 };
        let keys = key(MAY_BE_ARRAY_KEY_LONG, MAY_BE_LONG) | key(MAY_BE_ARRAY_KEY_STRING, MAY_BE_STRING);
        text += &format!(" of {} => {}", kinds(keys), kinds(fact.element().kinds()));
    }
    match fact.detail {
        Detail::Value(value) | Detail::Shape(value) => text += &format!(" = {}", constant(value, false)),
        Detail::Instance(name) if fact.may_be(MAY_BE_OBJECT) => text += &format!(" instanceof {name}"),
        Detail::Static if fact.may_be(MAY_BE_OBJECT) => text += " instanceof static",
        _ => {}
    }
    text + if fact.may_be(MAY_BE_STRING | MAY_BE_ARRAY) && !fact.may_be(COUNTED) { " uncounted" } else { "" }
}

pub struct SsaDump<'d, 'a>(pub Typed<'d, 'a>);

impl SsaDump<'_, '_> {
    fn slot(&self, slot: Slot) -> String {
        let code = self.0.code;
        if slot.0 < code.variable_count { format!("${}", code.variable_name(slot)) } else { "T".into() }
    }

    fn value(&self, value: Value) -> String {
        format!("{}.{}", self.slot(self.0.analysis.ssa.slot(value)), value.as_u32())
    }

    fn definition(&self, value: Value) -> String {
        let known = self.0.analysis.fact(value);
        let bound = |bound| match bound {
            i64::MIN => "min".into(),
            i64::MAX => "max".into(),
            bound => i64::to_string(&bound),
        };
        let range =
            self.0.analysis.ranges.get(value).filter(|&range| range != Interval::FULL && known.constant().is_none());
        let range = range.map(|range| format!(" {}..{}", bound(range.min), bound(range.max))).unwrap_or_default();
        format!("{}: {}{range}", self.value(value), fact(known))
    }

    fn opline(&self, formatter: &mut Formatter, index: usize) -> fmt::Result {
        let (Typed { code, analysis, .. }, inst) = (self.0, &self.0.code.insts[index]);
        write!(formatter, "  {}", inst.info().name())?;
        for (position, arg) in inst.args().into_iter().enumerate() {
            match (analysis.ssa.used(index, position), arg) {
                (Some(value), _) => write!(formatter, " {}", self.value(value))?,
                (_, Arg::Const(literal)) => {
                    write!(formatter, " {}", constant(code.literals[literal as usize].value, false))?
                }
                (_, Arg::Cv(slot)) if position != RESULT => write!(formatter, " {}", self.slot(slot))?,
                _ => {}
            }
        }
        let definitions = joined(
            (0..3).filter_map(|position| analysis.ssa.defined(index, position)).map(|value| self.definition(value)),
            "; ",
        );
        writeln!(formatter, "{}{definitions}", if definitions.is_empty() { "" } else { " -> " })
    }

    fn phis(&self, formatter: &mut Formatter, block: Block) -> fmt::Result {
        let (ssa, cfg) = (&self.0.analysis.ssa, &self.0.analysis.cfg);
        for phi in ssa.phis_of(block) {
            let name = match ssa.phis[phi].kind {
                PhiKind::Unknown { .. } => "unknown",
                PhiKind::Merge if cfg.predecessors(block).len() == 1 => "pi",
                PhiKind::Merge => "phi",
            };
            let words = std::iter::once(name.into()).chain(ssa.sources(phi).map(|source| self.value(source)));
            writeln!(formatter, "  {} -> {}", joined(words, " "), self.definition(ssa.phis[phi].value))?;
        }
        Ok(())
    }
}

impl Display for SsaDump<'_, '_> {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let (code, cfg) = (self.0.code, &self.0.analysis.cfg);
        let dominators = Dominators::of(cfg);
        let (loops, live) = (Loops::of(cfg, &dominators), LiveVariables::of(code, cfg));
        writeln!(formatter, "\n{}: ; (ssa)", code.source.display_name())?;
        for block in cfg.blocks().filter(|&block| cfg.is_reachable(block)) {
            let variables = (0..code.variable_count).map(Slot).filter(|&slot| live.is_live_in(block, slot));
            let notes = [
                ("to ", joined(cfg.successors(block), " ")),
                ("handler ", joined(cfg.handler(block), "")),
                ("below ", joined(Some(dominators.parent(block)).filter(|&parent| parent != block), "")),
                (
                    "in loop ",
                    joined(
                        loops
                            .innermost(block)
                            .into_iter()
                            .flat_map(|inner| loops.enclosing(inner))
                            .map(|each| loops.header(each)),
                        " ",
                    ),
                ),
                ("live ", joined(variables.map(|slot| self.slot(slot)), " ")),
                ("never ", joined((self.0.analysis.flow(block) == Flow::NeverRuns).then_some("runs"), "")),
            ];
            let notes =
                notes.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!(" {label}{text}"));
            writeln!(formatter, "{block}:{}", joined(notes, ","))?;
            self.phis(formatter, block)?;
            cfg.oplines(block).try_for_each(|index| self.opline(formatter, index as usize))?;
        }
        self.0.returned().into_iter().try_for_each(|returned| writeln!(formatter, "returns {}", fact(returned)))
    }
}
