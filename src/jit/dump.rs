//! `tusk.dump`. A reader that has gone away is no reason to stop, so write errors are ignored.

use super::ir::Reason;
use super::jit;
use crate::ffi::OpArray;
use crate::jit::compiler::region::Region;
use crate::jit::compiler::{Code, cpu};
use crate::optimizer::opcodes;
use std::io::{Write, stderr};

pub fn place(function: OpArray, index: u32) -> String {
    format!("{} ({}:{})", function.display_name(), function.filename(), function.op(index).line())
}

pub fn region(function: OpArray, index: u32, region: &Region, code: &Code) {
    let (config, dumps) = (&jit().config, jit().config.dumps);
    let (hot, cold) = (code.hot_address, code.cold_address);
    if (dumps.trace || dumps.ir || dumps.asm) && (config.is_dumped)(function) {
        let name = place(function, index);
        if dumps.trace {
            let _ = write!(stderr(), "--- trace of {name}\n{}", region.trace);
        }
        if dumps.ir {
            let _ = stderr().write_all(format!("--- ir of {name}\n{}", region.graph).as_bytes());
        }
        if dumps.asm {
            let (hot, cold) =
                (cpu::disassemble(&code.hot[..code.instruction_bytes], hot), cpu::disassemble(&code.cold, cold));
            let _ = write!(stderr(), "--- asm of {name}\n{hot}cold:\n{cold}");
        }
    }
}

pub fn exit(function: OpArray, index: u32, reason: Reason) {
    if jit().config.dumps.exits && (jit().config.is_dumped)(function) {
        let opcode = opcodes::info(function.op(index).opcode()).map_or("?", |info| info.name());
        let _ = stderr()
            .write_all(format!("exit at {opcode} in {}: {}\n", place(function, index), reason.describe()).as_bytes());
    }
}
