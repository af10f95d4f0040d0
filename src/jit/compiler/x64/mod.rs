//! The x86-64 back end: the only part of tusk that knows the processor.
#![forbid(unsafe_code)]
#![allow(clippy::useless_conversion, reason = "dynasm converts every register number")]

mod arithmetic;
mod assembler;
mod call_routines;
mod calls;
mod conditions;
mod emitter;
mod frames;
mod memory;
mod registers;
mod routines;
pub mod unwind;

pub use routines::{Routines, stub};

use crate::jit::arena::{Area, Space};
use crate::jit::compiler::environment::Environment;
use crate::jit::compiler::region::Plan;
use crate::jit::decline::Decline;
use crate::jit::entries::EntryKind;
use crate::jit::ir::{Graph, Order, Value};
use crate::jit::jit;
use crate::jit::runtime::RegionState;
use crate::jit::runtime::entry::{self, EntryHeader, Role};
use assembler::{Memory, RAX, asm, asm_memory};
use emitter::Emitter;
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// The first extension that the back end needs and this processor lacks.
pub fn missing_feature() -> Option<&'static str> {
    let features = [("AVX", is_x86_feature_detected!("avx")), ("BMI2", is_x86_feature_detected!("bmi2"))];
    features.into_iter().find_map(|(name, is_present)| (!is_present).then_some(name))
}

/// A region's bytes, made for the tops of a space's areas.
pub struct Code {
    pub hot: Vec<u8>,
    pub cold: Vec<u8>,
    pub hot_address: usize,
    pub cold_address: usize,
    pub starts: Vec<(usize, Value)>,
    pub exit_records: Vec<u8>,
    /// How much of `hot` comes before the handler's header, which is data.
    pub instruction_bytes: usize,
    pub handler: usize,
    pub body: usize,
}

pub fn generate(
    plan: &Plan,
    environment: &dyn Environment,
    graph: &Graph,
    order: &Order,
    space: &Space,
    region: &'static RegionState,
) -> Result<Code, Decline> {
    let allocation = registers::Allocation::new(graph, order, plan.tier, jit().config.verify)?;
    let (label, function) = entry::engine_handler(plan.function.op(plan.entry));
    let role = if plan.kind == EntryKind::Loop { Role::NativeLoop } else { Role::Native };
    let start = space.top(Area::Hot);
    let mut emitter = Emitter::new(graph, environment, &allocation, region, plan.tier, start, space.top(Area::Exits));
    let (mut instruction_bytes, mut handler, mut hot_bytes) = (0, 0, 0);
    let mut body = start;
    if plan.kind == EntryKind::Function {
        emitter.prologue(plan.function, plan.has_one_scope());
    }
    emitter.emit(order, &allocation, |emitter| {
        let a = &mut emitter.a;
        instruction_bytes = a.here() - start;
        body = a.address_of(emitter.body).expect("a region's body is hot");
        (handler, _) =
            routines::begin_handler(a, EntryHeader { role, label, function, start, body, region: Some(region) });
        if jit().config.verify {
            asm_memory!(a; [lock add QWORD] routines::address(&jit().arena.pool.native_entries); [, 1]);
        }
        a.address(RAX, Memory::Near(emitter.body));
        a.jump(emitter.routines.enter);
        hot_bytes = a.start_section(space.top(Area::Cold));
    });
    let mut hot = emitter.a.finish();
    let cold = hot.split_off(hot_bytes);
    let (hot_address, cold_address, starts) = (start, space.top(Area::Cold), emitter.starts);
    Ok(Code {
        hot,
        cold,
        hot_address,
        cold_address,
        starts,
        exit_records: emitter.exit_records,
        instruction_bytes,
        handler,
        body,
    })
}

/// Each instruction's address and text.
pub fn instructions(code: &[u8], address: usize) -> impl Iterator<Item = (usize, String)> {
    let mut formatter = IntelFormatter::new();
    Decoder::with_ip(u64::BITS, code, address as u64, DecoderOptions::NONE).into_iter().map(move |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction.ip() as usize, text)
    })
}

pub fn disassemble(code: &[u8], address: usize) -> String {
    instructions(code, address).map(|(address, text)| format!("  {address:x}  {text}\n")).collect()
}
