//! Both register allocators, on random loops that have more values than registers.

use super::program::Outcome::Finished;
use super::program::{Program, Setting};
use super::world::World;
use crate::jit::config::Tier;
use crate::jit::ir::{Bank, Block, Cond, FloatOp, Helper, IntOp, Op, Relation, Value};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

const ITERATIONS: i64 = 3;
const REPLY: i64 = 77;

/// On variables that are named by an index, modulo their number.
#[derive(Clone, Debug)]
enum Statement {
    Add {
        to: usize,
        left: usize,
        right: usize,
    },
    Swap(usize, usize),
    /// Clobbers the registers that C may.
    Call {
        to: usize,
        argument: usize,
    },
    /// Runs in every other iteration.
    If {
        is_cold: bool,
        body: Vec<Statement>,
    },
}

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let index = || 0..1000usize;
    let simple = prop_oneof![
        4 => (index(), index(), index()).prop_map(|(to, left, right)| Statement::Add { to, left, right }),
        3 => (index(), index()).prop_map(|(left, right)| Statement::Swap(left, right)),
        1 => (index(), index()).prop_map(|(to, argument)| Statement::Call { to, argument }),
    ];
    let nested = simple.prop_recursive(2, 12, 6, |inner| {
        (any::<bool>(), prop::collection::vec(inner, 0..6)).prop_map(|(is_cold, body)| Statement::If { is_cold, body })
    });
    prop::collection::vec(nested, 1..12)
}

/// The integers, and as many floats.
#[derive(Clone)]
struct Variables<Int, Float>(Vec<Int>, Vec<Float>);

fn interpret(statements: &[Statement], state: &mut Variables<i64, f64>, iteration: i64, arguments: &mut Vec<i64>) {
    let count = state.0.len();
    for statement in statements {
        match *statement {
            Statement::Add { to, left, right } => {
                state.0[to % count] = state.0[left % count].wrapping_add(state.0[right % count]);
                state.1[to % count] = state.1[left % count] + state.1[right % count];
            }
            Statement::Swap(left, right) => {
                state.0.swap(left % count, right % count);
                state.1.swap(left % count, right % count);
            }
            Statement::Call { to, argument } => {
                arguments.push(state.0[argument % count]);
                state.0[to % count] = REPLY;
            }
            Statement::If { ref body, .. } if iteration % 2 == 1 => interpret(body, state, iteration, arguments),
            Statement::If { .. } => {}
        }
    }
}

fn params(program: &mut Program, block: Block, count: usize) -> Variables<Value, Value> {
    let mut add = |bank| (0..count).map(|_| program.ir.graph.add_param(block, bank)).collect();
    Variables(add(Bank::Int), add(Bank::Float))
}

fn emit(program: &mut Program, statements: &[Statement], state: &mut Variables<Value, Value>, iteration: Value) {
    let count = state.0.len();
    for statement in statements {
        let ir = &mut program.ir;
        match *statement {
            Statement::Add { to, left, right } => {
                let operands = |values: &[Value]| [values[left % count], values[right % count]];
                state.0[to % count] = ir.emit(Op::Int(IntOp::Add), &operands(&state.0));
                state.1[to % count] = ir.emit(Op::Float(FloatOp::Add), &operands(&state.1));
            }
            Statement::Swap(left, right) => {
                state.0.swap(left % count, right % count);
                state.1.swap(left % count, right % count);
            }
            Statement::Call { to, argument } => {
                state.0[to % count] = ir.emit(Op::Call(Helper::ParseInt), &[state.0[argument % count]]);
            }
            Statement::If { is_cold, ref body } => {
                let (taken, [skipped, join], [one]) = (ir.graph.new_block(is_cold), ir.blocks(), ir.ints([1]));
                let is_odd = Op::Branch(Cond::from(Relation::AnyBits).into());
                ir.graph.terminate(ir.block, is_odd, &[iteration, one], &[taken, skipped]);
                ir.at(skipped).jump(join, &[&state.0[..], &state.1].concat());
                ir.at(taken);
                emit(program, body, state, iteration);
                program.ir.jump(join, &[&state.0[..], &state.1].concat());
                program.ir.at(join);
                *state = params(program, join, count);
            }
        }
    }
}

fn check(world: &World, setting: Setting, count: usize, statements: &[Statement]) {
    let mut program = Program::new(world, setting);
    let banks = [Bank::Int, Bank::Float].into_iter().flat_map(|bank| std::iter::repeat_n(bank, count));
    let inputs: Vec<_> = banks.chain([Bank::Int]).map(|bank| program.input(bank)).collect();
    let [header] = program.ir.blocks();
    program.ir.jump(header, &inputs);
    let mut state = params(&mut program, header, count);
    let [iteration] = program.ir.at(header).params(header);
    emit(&mut program, statements, &mut state, iteration);
    let [one, limit] = program.ir.ints([1, ITERATIONS]);
    let next = program.ir.emit(Op::Int(IntOp::Add), &[iteration, one]);
    let [again, done] = program.ir.branch(Relation::Less, next, limit);
    program.ir.at(again).jump(header, &[&state.0[..], &state.1, &[next]].concat());
    program.ir.at(done);
    let native = program.finish(&[state.0, state.1].concat());

    let words = |state: &Variables<i64, f64>| -> Vec<i64> {
        state.0.iter().copied().chain(state.1.iter().map(|float| float.to_bits() as i64)).collect()
    };
    let numbers = (1..=count as i64).map(|number| number * number * 1009 + number);
    let mut state = Variables(numbers.clone().collect(), numbers.map(|number| number as f64 / 8.0).collect());
    let (outcome, calls) = native.run_with_calls(&[words(&state), vec![0]].concat());
    let mut arguments = Vec::new();
    (0..ITERATIONS).for_each(|iteration| interpret(statements, &mut state, iteration, &mut arguments));
    assert_eq!(outcome, Finished(words(&state)));
    assert_eq!(calls.iter().map(|call| call.1[0]).collect::<Vec<_>>(), arguments);
}

fn check_tier(tier: Tier) {
    let world = World::new();
    world.reply_with(REPLY);
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..Default::default() };
    let result =
        TestRunner::new(config).run(&(1..18usize, 0..4usize, statements()), |(count, bystanders, statements)| {
            check(&world, Setting { tier, is_cold: false, bystanders }, count, &statements);
            Ok(())
        });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn the_greedy_allocator_keeps_every_value() {
    check_tier(Tier::Quick);
}

#[test]
fn regalloc2_keeps_every_value() {
    check_tier(Tier::Thorough);
}
