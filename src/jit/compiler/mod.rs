//! A function from bytecode, its profile and an `Environment` to machine code.
#![forbid(unsafe_code)]

#[cfg(target_arch = "aarch64")]
mod arm64;
pub mod environment;
pub mod flow;
pub mod log;
pub mod lower;
pub mod machine;
mod model;
mod ops;
pub mod passes;
pub mod plan;
pub mod region;
pub mod registers;
#[cfg(not(target_arch = "aarch64"))]
mod x64;

/// The back end for the processor that this build runs on. A processor that has none gets x86-64's, whose `obstacle`
/// keeps the JIT from starting.
pub mod cpu {
    #[cfg(target_arch = "aarch64")]
    pub use super::arm64::{Assembler, UNWINDING, instructions, obstacle};
    #[cfg(not(target_arch = "aarch64"))]
    pub use super::x64::{Assembler, UNWINDING, instructions, obstacle};
}

pub use lower::{Code, Placement};

use crate::jit::abi::{Original, Role, Routines};
use crate::jit::decline::Failure;
use crate::jit::entries::EntryKind;
use crate::jit::ir::Symbol;
use environment::Environment;
use lower::{Addresses, Job, Prologue};
use plan::Plan;
use region::Region;
use std::ops::Range;

pub struct Compiled {
    pub region: Region,
    pub code: Code,
}

pub fn compile(plan: &Plan, environment: &dyn Environment, placement: Placement) -> Result<Compiled, Failure> {
    let options = environment.options();
    let mut region = region::build(plan, environment)?;
    let order = passes::run(&mut region.graph, plan.tier, options.verifies);
    let addresses = &|symbol| environment.address_of(symbol);
    let (function, entry) = (plan.function, plan.entry);
    let job = Job {
        graph: &region.graph,
        order: &order,
        tier: plan.tier,
        role: if plan.kind == EntryKind::Loop { Role::NativeLoop } else { Role::Native },
        handler: (addresses(Symbol::HandlerLabel(function, entry)), addresses(Symbol::Handler(function, entry))),
        prologue: (plan.kind == EntryKind::Function).then(|| {
            let is_shared = environment.is_shared_function(function.callable());
            Prologue::of(function, plan.has_one_scope(environment), is_shared, addresses)
        }),
        verifies: options.verifies,
        wants_lines: options.wants_lines,
    };
    let code = lower::region::<cpu::Assembler>(&job, addresses, placement)?;
    Ok(Compiled { region, code })
}

/// The code that all regions share, made for the address `at`. `handlers` covers every handler that is to come.
pub fn routines(addresses: Addresses, at: usize, handlers: Range<usize>) -> (Routines, Vec<u8>) {
    lower::routines::<cpu::Assembler>(addresses, at, handlers)
}

/// A stub for each of the originals, `STUB_SIZE` apart from `at` on. A stub stands in for the engine's handler that its
/// original comes to name, and adds `weight` to its opline's counter.
pub fn stubs(
    environment: &dyn Environment,
    at: usize,
    role: Role,
    originals: &[Original],
    weight: Option<u32>,
) -> Vec<u8> {
    lower::stubs::<cpu::Assembler>(&|symbol| environment.address_of(symbol), at, role, originals, weight)
}
