//! SSA over machine words and floats, with explicit guards, memory accesses and reference counting.
#![forbid(unsafe_code)]

mod cond;
mod display;
mod effects;
mod fold;
mod graph;
mod heap;
mod helper;
mod op;
mod order;
mod routine;
mod service;
#[cfg(test)]
mod sketch;
mod snapshot;
mod symbol;
mod value;
mod verify;

pub use cond::{Cond, IntOp, Relation};
pub use effects::Kind;
pub use graph::Graph;
pub use heap::Heap;
pub(super) use helper::helper_table;
pub use helper::{
    Call, FallbackSlot, Helper, MAX_ARGUMENTS, NO_CASE, REFUSED, SCRATCH_WORDS, UNDECIDED, UNSETTLED, property_answer,
};
pub use op::{Access, Bank, Callee, FloatOp, KeyKind, MathOp, Op, Survivor, Test, Width};
pub use order::{Dominators, Order};
pub use routine::{Routine, Saved};
pub(super) use service::service_table;
pub use service::{CFunction, Request, Service};
#[cfg(test)]
pub use sketch::Sketch;
pub use snapshot::{Action, Departure, Form, MAX_FRESH, MAX_INLINING_DEPTH, Reason, Snapshot, Step};
pub use symbol::{EnginePart, PoolPart, Symbol, ThreadPart};
pub use value::{Args, Block, SnapshotId, Value};
pub use verify::verify;
