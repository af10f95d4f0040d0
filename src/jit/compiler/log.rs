//! What the region builder tells of its work.

use crate::ffi::OpArray;
use crate::jit::ir::{Graph, Value};
use crate::jit::profile::Record;

macro_rules! refusals {
    ($($name:ident $words:literal)*) => {
        /// Why a function is called, and not inlined.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum NotInlined { $($name),* }

        /// In the order of `NotInlined`.
        pub const REFUSALS: &[&str] = &[$($words),*];
    };
}

refusals! {
    NoProfile "its caller was compiled without a recording"
    NeedsFrame "it is a generator or returns by reference"
    TooDeep "the calls are nested too deeply"
    Recursive "it is recursive"
    ManyVariables "it has too many variables"
    Excluded "it is excluded from the JIT"
    NeverRan "it did not run while its caller was recorded"
    TooLarge "it is too large"
    TooLargeSoFar "it is too large, unless its caller becomes very hot"
    SeveralTargets "it is too large for a call that reaches several functions"
    RegionFull "the code that it would join is already large"
    DynamicLocals "it reaches its variables by name, as compact() and extract() do"
}

pub struct Call {
    /// The caller's.
    pub record: &'static Record,
    pub opline: u32,
    pub callee: OpArray<'static>,
    pub refusal: Option<NotInlined>,
}

/// The opline that instructions come from, from `first_value` on.
#[derive(Clone, Copy)]
pub struct Origin {
    pub first_value: usize,
    /// In the region's own function: where the code is inlined, its outermost call.
    pub root_opline: u32,
    pub function: OpArray<'static>,
    pub opline: u32,
}

#[derive(Default)]
pub struct Log {
    pub calls: Vec<Call>,
    /// Only kept for the report and for jitdump.
    pub origins: Vec<Origin>,
}

impl Log {
    /// `None` for an instruction that comes before any opline's.
    pub fn origin(&self, value: Value) -> Option<Origin> {
        let later = self.origins.partition_point(|origin| origin.first_value <= value.as_u32() as usize);
        Some(self.origins[later.checked_sub(1)?])
    }

    /// Call before lowering an opline.
    pub fn opline(&mut self, graph: &Graph, root_opline: u32, function: OpArray<'static>, opline: u32) {
        self.origins.push(Origin { first_value: graph.insts.len(), root_opline, function, opline });
    }

    /// Call on deciding whether to inline `callee` at an opline of the function that has this record.
    pub fn call(
        &mut self,
        record: &'static Record,
        opline: u32,
        callee: OpArray<'static>,
        refusal: Option<NotInlined>,
    ) {
        self.calls.push(Call { record, opline, callee, refusal });
    }
}
