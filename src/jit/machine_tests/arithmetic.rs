//! Arithmetic and tests on every pair of edge values, with each operand in a register and as a constant.

use super::program::Outcome::{self, Exited, Finished};
use super::program::{Program, Setting, edge_values};
use super::world::World;
use crate::jit::ir::{Bank, Cond, FloatOp, IntOp, MathOp, Op, Relation, Value};
use std::fmt::Debug;

/// What an instruction does with two operands.
#[derive(Clone, Copy)]
enum Expected {
    Gives(i64),
    /// Which NAN is the processor's choice.
    GivesNan,
    Exits,
    /// No graph gives it these.
    Undefined,
}
use Expected::{Exits, Gives, GivesNan, Undefined};

fn float(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

fn gives_float(number: f64) -> Expected {
    if number.is_nan() { GivesNan } else { Gives(number.to_bits() as i64) }
}

/// Which operands are constants, and whether they are one value.
#[derive(Clone, Copy, Debug)]
struct Form {
    constants: [Option<i64>; 2],
    is_one_value: bool,
}

fn forms(values: &[i64]) -> Vec<Form> {
    let of = |constants| Form { constants, is_one_value: false };
    let in_registers = [of([None, None]), Form { constants: [None, None], is_one_value: true }];
    let with_constants = values.iter().zip(values.iter().rev()).flat_map(|(&value, &other)| {
        [of([Some(value), None]), of([None, Some(value)]), of([Some(value), Some(other)])]
    });
    // Those without constants come often enough to meet every setting.
    let repeated = in_registers.into_iter().flat_map(|form| Setting::all().map(move |_| form));
    repeated.chain(with_constants).collect()
}

/// `emit` writes the instruction and gives its result. A snapshot holds the values that it is given.
fn check(
    world: &World,
    name: impl Debug,
    bank: Bank,
    emit: impl Fn(&mut Program, [Value; 2], &[Value]) -> Value,
    model: impl Fn(i64, i64) -> Expected,
) {
    let (values, mut runs) = (edge_values(bank), 0);
    // A result takes an operand's register only where that operand is not needed afterwards.
    for (needed_after, held) in [(0..0, 0..2), (0..0, 0..0), (0..1, 0..1), (1..2, 1..2), (0..2, 0..2)] {
        for (form, setting) in forms(&values).into_iter().zip(Setting::all().cycle().skip(held.len())) {
            let choices = |side: usize| form.constants[side].map_or(values.clone(), |constant| vec![constant]);
            let mut pairs: Vec<_> = choices(0)
                .into_iter()
                .flat_map(|left| choices(1).into_iter().map(move |right| [left, right]))
                .collect();
            pairs.retain(|&[left, right]| {
                (!form.is_one_value || left == right) && !matches!(model(left, right), Undefined)
            });
            if pairs.is_empty() {
                continue;
            }
            let mut program = Program::new(world, setting);
            let left = program.operand(bank, form.constants[0]);
            let operands = [left, if form.is_one_value { left } else { program.operand(bank, form.constants[1]) }];
            let result = emit(&mut program, operands, &operands[held.clone()]);
            let native = program.finish(&[&[result], &operands[needed_after.clone()]].concat());
            for pair in pairs {
                let outcome = native.run(&pair);
                let finished = |result| Finished([&[result], &pair[needed_after.clone()]].concat());
                let expected: Outcome = match (model(pair[0], pair[1]), &outcome) {
                    (Gives(result), _) => finished(result),
                    (GivesNan, Finished(results)) if float(results[0]).is_nan() => finished(results[0]),
                    (GivesNan, _) => finished(f64::NAN.to_bits() as i64),
                    _ => Exited(pair[held.clone()].to_vec()),
                };
                assert_eq!(outcome, expected, "{name:?} on {pair:?} as {form:?} in {setting:?}");
                runs += 1;
            }
        }
    }
    assert!(runs > values.len(), "{name:?} hardly ran");
}

fn check_op(world: &World, op: Op, bank: Bank, model: impl Fn(i64, i64) -> Expected) {
    check(world, op, bank, |program, operands, _| program.ir.emit(op, &operands), model);
}

fn check_unary(world: &World, op: Op, bank: Bank, model: impl Fn(i64) -> Expected) {
    check(world, op, bank, |program, [operand, _], _| program.ir.emit(op, &[operand]), |operand, _| model(operand));
}

#[test]
fn integer_operations_wrap() {
    use IntOp::*;
    let world = World::new();
    for op in [Add, Sub, Mul, And, Or, Xor, Shl, Sar, Div, Mod] {
        check_op(&world, Op::Int(op), Bank::Int, |left, right| match op {
            Add => Gives(left.wrapping_add(right)),
            Sub => Gives(left.wrapping_sub(right)),
            Mul => Gives(left.wrapping_mul(right)),
            And => Gives(left & right),
            Or => Gives(left | right),
            Xor => Gives(left ^ right),
            Shl => Gives(left << (right & 63)),
            Sar => Gives(left >> (right & 63)),
            Div | Mod if right == 0 || right == -1 => Undefined,
            Div => Gives(left / right),
            Mod => Gives(left % right),
        });
    }
}

#[test]
fn checked_operations_exit_with_their_operands_as_they_were() {
    let world = World::new();
    for op in [IntOp::Add, IntOp::Sub, IntOp::Mul] {
        let emit = |program: &mut Program, operands: [Value; 2], held: &[Value]| {
            program.exiting(Op::Checked(op), &operands, held)
        };
        check(&world, op, Bank::Int, emit, |left, right| op.checked(left, right).map_or(Exits, Gives));
    }
}

#[test]
fn an_element_is_a_base_plus_a_shifted_index() {
    let world = World::new();
    for shift in 0..=5 {
        check_op(&world, Op::Element(shift), Bank::Int, |base, index| Gives(base.wrapping_add(index << shift)));
    }
}

#[test]
fn float_operations_follow_ieee_754() {
    let world = World::new();
    for op in [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div] {
        check_op(&world, Op::Float(op), Bank::Float, |left, right| match op {
            FloatOp::Add => gives_float(float(left) + float(right)),
            FloatOp::Sub => gives_float(float(left) - float(right)),
            FloatOp::Mul => gives_float(float(left) * float(right)),
            FloatOp::Div => gives_float(float(left) / float(right)),
        });
    }
    for op in [MathOp::Sqrt, MathOp::Abs, MathOp::Floor, MathOp::Ceil] {
        check_unary(&world, Op::Math(op), Bank::Float, |bits| match op {
            MathOp::Sqrt => gives_float(float(bits).sqrt()),
            MathOp::Abs => gives_float(float(bits).abs()),
            MathOp::Floor => gives_float(float(bits).floor()),
            MathOp::Ceil => gives_float(float(bits).ceil()),
        });
    }
}

#[test]
fn conversions_and_copies() {
    let world = World::new();
    check_unary(&world, Op::IntToFloat, Bank::Int, |number| gives_float(number as f64));
    check_unary(&world, Op::Truncate, Bank::Float, |bits| {
        let fits = (i64::MIN as f64..i64::MAX as f64).contains(&float(bits));
        Gives(if fits { float(bits) as i64 } else { i64::MIN })
    });
    check_unary(&world, Op::FloatBits, Bank::Float, Gives);
    check_unary(&world, Op::FloatFromBits, Bank::Int, Gives);
    check_unary(&world, Op::Copy(Bank::Int), Bank::Int, Gives);
    check_unary(&world, Op::Copy(Bank::Float), Bank::Float, Gives);
}

/// The model is the one that folds constants, so the two cannot disagree unnoticed.
fn check_conditions(emit: impl Fn(&mut Program, Cond, [Value; 2], &[Value]) -> Value, answers: [Expected; 2]) {
    use Relation::*;
    let world = World::new();
    let ints = [Equal, Less, Below, AnyBits, HasType, HasTypeIn].into_iter();
    let ints = ints.chain([IntOp::Add, IntOp::Sub, IntOp::Mul].map(Overflows)).map(|relation| (relation, Bank::Int));
    for (relation, bank) in ints.chain([FloatEqual, FloatLess, FloatAtMost].map(|relation| (relation, Bank::Float))) {
        for cond in [Cond::from(relation), !Cond::from(relation)] {
            let model = |left, right| match relation {
                HasType if u8::try_from(right).is_err() => Undefined,
                _ => answers[usize::from(cond.evaluate(left, right))],
            };
            check(&world, cond, bank, |program, operands, held| emit(program, cond, operands, held), model);
        }
    }
}

#[test]
fn a_test_gives_one_or_zero() {
    check_conditions(|program, cond, operands, _| program.ir.emit(Op::Test(cond.into()), &operands), [0, 1].map(Gives));
}

#[test]
fn a_guard_exits_unless_its_test_holds() {
    let emit = |program: &mut Program, cond: Cond, operands: [Value; 2], held: &[Value]| {
        program.exiting(Op::Guard(cond.into()), &operands, held);
        program.ir.graph.int(1)
    };
    check_conditions(emit, [Exits, Gives(1)]);
}

#[test]
fn a_select_gives_its_third_argument_if_its_test_holds() {
    let emit = |program: &mut Program, cond: Cond, [left, right]: [Value; 2], held: &[Value]| {
        let mut choices = program.ir.ints([i64::MIN, 0]);
        for choice in &mut choices[..held.len()] {
            *choice = program.ir.emit(Op::Copy(Bank::Int), &[*choice]);
        }
        program.ir.emit(Op::Select(cond), &[left, right, choices[0], choices[1]])
    };
    check_conditions(emit, [0, i64::MIN].map(Gives));
}

#[test]
fn a_branch_takes_its_first_successor_if_its_test_holds() {
    let emit = |program: &mut Program, cond: Cond, operands: [Value; 2], held: &[Value]| {
        let ir = &mut program.ir;
        // Either side may be cold, which turns the test round.
        let sides = [held.is_empty(), held.len() == 1].map(|is_cold| ir.graph.new_block(is_cold));
        let [join] = ir.blocks();
        ir.graph.terminate(ir.block, Op::Branch(cond.into()), &operands, &sides);
        for (side, answer) in sides.into_iter().zip(ir.ints([1, 0])) {
            let answer = ir.at(side).emit(Op::Copy(Bank::Int), &[answer]);
            ir.jump(join, &[answer]);
        }
        ir.at(join).params::<1>(join)[0]
    };
    check_conditions(emit, [0, 1].map(Gives));
}
