//! One compilation as text, each instruction with the source line that it came from.

use super::explanation::{entry_line, kind_name};
use super::facts::Manner;
use crate::jit::compiler::log::Origin;
use crate::jit::compiler::plan::Plan;
use crate::jit::compiler::region::Region;
use crate::jit::compiler::{Code, cpu};
use crate::jit::ir::Order;
use nanoserde::{DeBin, SerBin};

#[derive(SerBin, DeBin)]
pub struct Instruction {
    /// In the region's own function; 0 for none.
    pub line: u32,
    pub label: String,
    pub text: String,
    /// Says where inlined code starts and ends.
    pub remark: String,
}

#[derive(SerBin, DeBin)]
pub struct Compilation {
    pub kind: String,
    pub line: u32,
    pub mode: String,
    pub tier: String,
    pub code_bytes: u32,
    pub ir: Vec<Instruction>,
    /// The hot section.
    pub machine_code: Vec<Instruction>,
}

struct Lister<'a> {
    plan: &'a Plan,
    instructions: Vec<Instruction>,
    last_inlined: String,
}

impl<'a> Lister<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self { plan, instructions: Vec::new(), last_inlined: String::new() }
    }

    fn add(&mut self, origin: Option<Origin>, label: String, text: String) {
        let is_inlined = |origin: &Origin| {
            origin.function.op(origin.opline).address() != self.plan.function.op(origin.root_opline).address()
        };
        let place = |origin: Origin| {
            format!("{}, line {}", origin.function.display_name(), origin.function.op(origin.opline).line())
        };
        let inlined = origin.filter(is_inlined).map(place).unwrap_or_default();
        let remark = match origin {
            Some(_) if inlined != self.last_inlined => {
                self.last_inlined = inlined;
                if self.last_inlined.is_empty() {
                    format!("back in {}", self.plan.function.display_name())
                } else {
                    format!("inlined from {}", self.last_inlined)
                }
            }
            _ => String::new(),
        };
        let line = origin.map_or(0, |origin| self.plan.function.op(origin.root_opline).line());
        self.instructions.push(Instruction { line, label, text, remark });
    }
}

impl Compilation {
    pub(super) fn of(plan: &Plan, region: &Region, code: &Code) -> Self {
        Self {
            kind: kind_name(plan.kind).into(),
            line: entry_line(plan.function, plan.entry),
            mode: Manner::of(plan).mode().into(),
            tier: Manner::of(plan).tier().into(),
            code_bytes: (code.hot.len() + code.cold.len()) as u32,
            ir: ir(plan, region),
            machine_code: machine_code(plan, region, code),
        }
    }
}

fn ir(plan: &Plan, Region { graph, log, .. }: &Region) -> Vec<Instruction> {
    let mut lister = Lister::new(plan);
    let list = |items: Vec<String>| items.join(", ");
    for block in Order::of(graph).blocks {
        let data = &graph.blocks[block];
        let parameters = list(data.params.iter().map(ToString::to_string).collect());
        lister.add(None, block.to_string(), format!("({parameters}){}", if data.cold { " cold" } else { "" }));
        for &value in &data.insts {
            let mut text = graph.line(value);
            if value == graph.terminator(block) && !data.successors.is_empty() {
                text = format!("{text} → {}", list(data.successors.iter().map(ToString::to_string).collect()));
            }
            lister.add(log.origin(value), String::new(), text);
        }
    }
    lister.instructions
}

fn machine_code(plan: &Plan, region: &Region, code: &Code) -> Vec<Instruction> {
    let mut lister = Lister::new(plan);
    let starts = code.hot_starts();
    for (address, text) in cpu::instructions(&code.hot[..code.instruction_bytes], code.hot_address) {
        let start = starts[..starts.partition_point(|start| start.0 <= address)].last();
        lister.add(start.and_then(|start| region.log.origin(start.1)), format!("{address:x}"), text);
    }
    lister.instructions
}
