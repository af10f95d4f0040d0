//! Branches, calls and constants over distances that no small region has.

use super::world::{install, reserve};
use crate::jit::compiler::cpu::Assembler as Cpu;
use crate::jit::compiler::machine::Location::{Constant, Float, Int};
use crate::jit::compiler::machine::{Condition, Conversion, Instructions, MacroAssembler, Target};
use crate::jit::ir::{IntOp, Width};

/// Each is beyond the reach of one more kind of branch, on some processor.
const DISTANCES: [usize; 4] = [4 << 20, 100 << 20, 200 << 20, 1 << 30];
/// So are these numbers of instructions.
const LENGTHS: [usize; 4] = [0, 8_100, 9_000, 270_000];
const WIDE: i64 = 0x1234_5678_9abc_def1;

/// Counts its instructions in `A`.
fn pad(a: &mut Cpu, length: usize) {
    (0..length).for_each(|_| a.update(IntOp::Add, Cpu::A, Constant(1)));
}

/// A C function of a number. Its hot and its cold section both have `length` instructions of padding, and it calls a
/// routine at `routine`. Returns the sections.
fn write(hot: usize, cold: usize, routine: usize, length: usize) -> (Vec<u8>, Vec<u8>) {
    let mut a = Cpu::new(hot);
    let (number, float) = (Cpu::SPARE[4], Cpu::MACHINE.floats[0]);
    let [has_bit, is_zero, is_seven, is_eight, is_ten, done] = std::array::from_fn(|_| a.label());
    a.copy(number, Cpu::ARGUMENTS[0]);
    a.transfer(Float(float), Constant(WIDE));
    a.set(Cpu::A, Constant(0));
    a.jump_if(Condition::has_any(Width::Word, Int(number), 16), has_bit);
    a.jump_if(Condition::is_null(Int(number)), is_zero);
    a.jump_if(Condition::is(Width::Word, Int(number), 7), is_seven);
    a.jump_if(Condition::is(Width::Word, Int(number), 9), Target::Address(routine));
    a.jump_if(Condition::has_any(Width::Word, Int(number), 32), done);
    pad(&mut a, length);
    a.jump_if(Condition::is(Width::Word, Int(number), 10), is_ten);
    a.jump(is_eight);
    a.bind(done);
    a.return_from_routine();

    let hot_bytes = a.start_section(cold);
    a.bind(has_bit);
    a.set(Cpu::A, Constant(WIDE));
    a.jump_if(Condition::has_any(Width::Word, Int(number), 16), done);
    a.bind(is_zero);
    pad(&mut a, length);
    a.jump(done);
    a.bind(is_seven);
    a.convert(Conversion::FloatBits, Cpu::A, Float(float));
    a.jump(done);
    a.bind(is_eight);
    a.begin_calls(number);
    a.call(Target::Address(routine));
    a.end_calls(number);
    a.bind(is_ten);
    a.return_from_routine();
    let mut code = a.finish();
    let cold = code.split_off(hot_bytes);
    (code, cold)
}

#[test]
fn sections_may_be_long_and_far_apart() {
    for (distance, length) in DISTANCES.into_iter().flat_map(|distance| LENGTHS.map(|length| (distance, length))) {
        let routine = reserve(2 * distance);
        let (hot, cold) = (routine + distance, routine + (64 << 10));
        let mut a = Cpu::new(routine);
        a.set(Cpu::A, Constant(-1));
        a.return_from_routine();
        install(routine, &a.finish());
        let sections = write(hot, cold, routine, length);
        install(hot, &sections.0);
        install(cold, &sections.1);

        // SAFETY: `write` wrote such a function. That it behaves is what is being tested.
        let function: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(hot) };
        let answers = [16, 0, 7, 8, 9, 10, 32].map(|number| function(number));
        assert_eq!(answers, [WIDE, length as i64, WIDE, -1, -1, length as i64, 0], "{length} at {distance}");
    }
}
