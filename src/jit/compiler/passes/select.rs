//! Shapes the IR for a processor: floats go straight to and from memory, and tests read memory themselves.

use super::params::{Aliases, resolve};
use super::sweep;
use crate::jit::ir::{Access, Bank, Block, Graph, Heap, Op, Order, Relation, Test, Value, Width};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

type Counts = SecondaryMap<Value, u32>;

pub fn run(graph: &mut Graph, order: &Order) {
    if graph.insts.values().any(|inst| matches!(inst.op, Op::FloatBits | Op::FloatFromBits)) {
        move_floats_directly(graph, order);
        sweep::run(graph, order);
    }
    let mut uses = graph.value_table(0);
    for &value in order.blocks.iter().flat_map(|&block| &graph.blocks[block].insts) {
        graph.inputs(value).for_each(|input| uses[input] += 1);
    }
    for &block in &order.blocks {
        fuse_loads(graph, block, &uses);
        copy_blockless_arguments(graph, block);
    }
}

fn move_floats_directly(graph: &mut Graph, order: &Order) {
    let insts: Vec<Value> = order.blocks.iter().flat_map(|&block| &graph.blocks[block].insts).copied().collect();
    let (mut uses, mut float_uses) = (graph.value_table(0_u32), graph.value_table(0));
    for &value in &insts {
        store_floats_directly(graph, value);
        graph.inputs(value).for_each(|input| uses[input] += 1);
        if graph.op(value) == Op::FloatFromBits {
            float_uses[graph.insts[value].args[0]] += 1;
        }
    }
    let mut aliases = Aliases::new();
    for &value in &insts {
        let inst = &mut graph.insts[value];
        match inst.op {
            Op::Load(access) if uses[value] != 0 && uses[value] == float_uses[value] => {
                inst.op = Op::Load(Access { width: Width::Float, ..access })
            }
            Op::FloatFromBits if uses[inst.args[0]] == float_uses[inst.args[0]] => {
                let source = inst.args[0];
                if graph.bank(source) == Bank::Float {
                    aliases[value] = source.into();
                }
            }
            _ => {}
        }
    }
    graph.rename(|value| resolve(&aliases, value));
}

fn store_floats_directly(graph: &mut Graph, store: Value) {
    if let Op::Store(access) = graph.op(store)
        && let stored = graph.insts[store].args[1]
        && graph.op(stored) == Op::FloatBits
    {
        graph.insts[store].args[1] = graph.insts[stored].args[0];
        graph.insts[store].op = Op::Store(Access { width: Width::Float, ..access });
    }
}

/// Whether comparing `width` bytes of memory with the value tells what comparing the loaded word would.
fn compares_in_place(graph: &Graph, relation: Relation, width: Width, other: Value) -> bool {
    let limit = if width == Width::Byte { i8::MAX.into() } else { i64::from(i32::MAX) };
    let is_small = graph.constant(other).is_some_and(|number| (0..=limit).contains(&number));
    match relation {
        Relation::Equal | Relation::Below | Relation::AnyBits | Relation::HasType => width == Width::Word || is_small,
        Relation::Less => width == Width::Word,
        _ => false,
    }
}

fn fuse_loads(graph: &mut Graph, block: Block, uses: &Counts) {
    const WINDOW: usize = 6;
    let mut fused = SmallVec::<[Value; 8]>::new();
    for position in 0..graph.blocks[block].insts.len() {
        let insts = &graph.blocks[block].insts;
        let value = insts[position];
        let (Op::Guard(test) | Op::Branch(test) | Op::Test(test)) = graph.op(value) else { continue };
        let [load, other] = graph.insts[value].args[..] else { continue };
        let Op::Load(access) = graph.op(load) else { continue };
        // Only stores, since other instructions that write may also free the memory.
        let leaves_it = |&&earlier: &&Value| match graph.op(earlier) {
            Op::Store(stored) => !stored.heap.overlaps(access.heap | Heap::VOLATILE),
            other => other.effects().writes.without(Heap::ANSWERS | Heap::NEW) == Heap::NONE,
        };
        let is_close =
            insts[..position].iter().rev().take(WINDOW).take_while(leaves_it).any(|&earlier| earlier == load);
        if uses[load] == 1 && is_close && compares_in_place(graph, test.cond.relation, access.width, other) {
            let test = Test { memory: Some(access), ..test };
            graph.insts[value].args[0] = graph.insts[load].args[0];
            if let Op::Guard(old) | Op::Branch(old) | Op::Test(old) = &mut graph.insts[value].op {
                *old = test;
            }
            fused.push(load);
        }
    }
    if !fused.is_empty() {
        fused.sort_unstable();
        graph.blocks[block].insts.retain(|value| fused.binary_search(value).is_err());
    }
}

/// A parameter needs its argument in a register.
fn copy_blockless_arguments(graph: &mut Graph, block: Block) {
    let jump = graph.terminator(block);
    if graph.op(jump) != Op::Jump {
        return;
    }
    graph.blocks[block].insts.pop();
    for index in 0..graph.insts[jump].args.len() {
        let argument = graph.insts[jump].args[index];
        if graph.op(argument).is_blockless() {
            graph.insts[jump].args[index] = graph.append(block, Op::Copy(graph.bank(argument)), &[argument]);
        }
    }
    graph.blocks[block].insts.push(jump);
}
