//! The inferred types of a finished op_array's variables, for the JIT.

use super::analysis::Analysis;
use super::analysis::dynamic_locals::has_dynamic_locals;
use super::analysis::fact::Fact;
use super::analysis::world::World;
use super::budget;
use super::code::Code;
use crate::ffi::{Constants, OpArray};

/// The `MAY_BE_*` mask of each variable just before an opline, which holds in every request.
///
/// `MAY_BE_REF` comes with every other kind. Arrays have their `MAY_BE_ARRAY_OF_*` and `MAY_BE_ARRAY_KEY_*` bits, though
/// whether one is packed is not known. `None` if nothing is known, or the opline can never run.
pub fn proven_types(function: OpArray, opline: u32) -> Option<Vec<u32>> {
    budget::within(function.op_count(), || infer(function, opline)).ok()?
}

fn infer(function: OpArray, opline: u32) -> Option<Vec<u32>> {
    let code = Code::read(function)?;
    // With no budget nothing is evaluated, and so nothing is allocated on the request's heap.
    let constants = Constants::new(0);
    let analysis =
        Analysis::of(&code, &World::without_file(&constants), has_dynamic_locals(&code), Some(opline as usize));
    let facts = analysis.ssa.probed.iter().map(|&value| analysis.fact(value));
    let masks = facts.map(|fact| if fact.is_nothing() { Fact::UNKNOWN.types } else { fact.types });
    (analysis.runs(opline as usize) && masks.len() == code.variable_count as usize).then(|| masks.collect())
}
