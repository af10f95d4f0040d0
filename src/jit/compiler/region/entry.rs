//! What is known of the variables where a region is entered.

use crate::ffi::Slot;
use crate::jit::compiler::model::{Context, Type};
use crate::jit::compiler::ops::{declared, proven_scope};
use crate::jit::compiler::plan::Plan;
use crate::jit::entries::{EntryKind, body_index};
use crate::jit::types::Types;

/// Before the function has received its arguments.
pub fn unchecked_types(plan: &Plan) -> impl Iterator<Item = Type> {
    (0..plan.function.variable_count()).map(|index| match index {
        _ if index >= plan.entry => Types::UNDEF.into(),
        _ if plan.function.callable().takes_reference(index) => Types::VARIABLE.into(),
        _ => (Types::ANY | Types::UNDEF).into(),
    })
}

/// At the plan's entry.
pub fn variable_types(cx: &Context) -> Vec<Type> {
    let (Plan { function, entry, kind, speculates, .. }, facts) = (*cx.plan(), &cx.current().flow.facts);
    // A profile says more than inference can, and sooner.
    let infers = kind != EntryKind::Function && !speculates && !facts.has_dynamic_locals();
    let inferred = infers.then(|| cx.flows().proven_types(function, entry)).flatten().unwrap_or_default();
    let with_inferred = |(index, known): (u32, Type)| {
        let types = inferred.get(index as usize).map(|&mask| Types::of_mask(mask)).filter(|types| !types.is_empty());
        // Earlier native code may never have stored a value that nothing reads.
        let is_live = facts.is_live_in(facts.cfg.block_at(entry), Slot(index));
        let types = types.map(|types| types | Types::UNCOUNTED.only_if(!is_live));
        types.filter(|types| types.within(known.set)).map_or(known, |set| Type { set, ..known })
    };
    (0..).zip(declared_types(cx)).map(with_inferred).collect()
}

/// What the function's signature proves, however the interpreter comes to the entry.
fn declared_types(cx: &Context) -> Vec<Type> {
    let (Plan { function, entry, kind, .. }, facts) = (*cx.plan(), &cx.current().flow.facts);
    let (cfg, callable, parameters) = (&facts.cfg, function.callable(), body_index(function));
    let block = cfg.block_at(entry);
    let is_jumped_to =
        cfg.oplines(block).start == entry && cfg.predecessors(block).iter().any(|&from| cfg.oplines(from).end > entry);
    let is_first_time = kind == EntryKind::Function && !is_jumped_to && function.function_name().is_some();

    let may_have_changed = |index: u32| facts.has_dynamic_locals() || cx.current().flow.changes[index as usize];
    let type_of = |index: u32| match index {
        _ if !is_first_time && (index >= parameters || may_have_changed(index)) => Types::VARIABLE.into(),
        _ if index >= parameters => Types::UNDEF.into(),
        // An argument that a named one skipped, or that C code passed, need not be a reference.
        _ if callable.takes_reference(index) => (Types::ANY | Types::REFERENCE).into(),
        _ => declared(cx, callable.parameter_type(index), proven_scope(cx)),
    };
    (0..function.variable_count()).map(type_of).collect()
}
