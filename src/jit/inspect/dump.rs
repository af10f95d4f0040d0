//! `tusk.dump`. A reader that has gone away is no reason to stop, so write errors are ignored.

use crate::ffi::OpArray;
use crate::jit::compiler::region::Region;
use crate::jit::compiler::{Code, cpu};
use crate::jit::ir::Reason;
use crate::jit::runtime::state::server;
use crate::optimizer::opcodes;
use std::io::{Write, stderr};

pub fn region(function: OpArray, index: u32, region: &Region, code: &Code) {
    let (config, dumps) = (&server().config, server().config.dumps);
    let (hot, cold) = (code.hot_address, code.cold_address);
    if (dumps.trace || dumps.ir || dumps.asm) && (config.is_dumped)(function) {
        let name = function.place(index);
        if dumps.trace {
            let _ = write!(stderr(), "--- trace of {name}\n{}", region.trace);
        }
        if dumps.ir {
            let _ = stderr().write_all(format!("--- ir of {name}\n{}", region.graph).as_bytes());
        }
        if dumps.asm {
            let (hot, cold) = (disassemble(&code.hot[..code.instruction_bytes], hot), disassemble(&code.cold, cold));
            let _ = write!(stderr(), "--- asm of {name}\n{hot}cold:\n{cold}");
        }
    }
}

fn disassemble(code: &[u8], address: usize) -> String {
    cpu::instructions(code, address).map(|(address, text)| format!("  {address:x}  {text}\n")).collect()
}

pub fn exit(function: OpArray, index: u32, reason: Reason) {
    if server().config.dumps.exits && (server().config.is_dumped)(function) {
        let opcode = opcodes::info(function.op(index).opcode()).map_or("?", |info| info.name());
        let _ = stderr()
            .write_all(format!("exit at {opcode} in {}: {}\n", function.place(index), reason.describe()).as_bytes());
    }
}
