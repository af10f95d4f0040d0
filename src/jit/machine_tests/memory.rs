//! Loads, stores and tests of memory, through each kind of address, and the look-ups that remember their answer.

use super::program::Outcome::Finished;
use super::program::{INTS, Program, Setting, with_arguments};
use super::world::World;
use crate::jit::abi::MemoEntry;
use crate::jit::ir::{Access, Bank, CFunction, Cond, Heap, Helper, Op, Relation, Test, Width};
use std::mem::offset_of;

/// An access, its base, and that base again if it is to be a constant.
fn places(world: &World) -> Vec<(Access, usize, Option<i64>)> {
    let (near, far) = (world.allocate(0x2000) + 0x1000, world.far() + 0x1000);
    let mut places = Vec::new();
    for width in [Width::Byte, Width::Bits32, Width::Word, Width::Float] {
        for offset in [0, 1, -8, 127, 128, -129, 0xf00] {
            let access = Access { width, offset, heap: Heap::SLOT };
            places.extend(
                [(near, None), (near, Some(near as i64)), (far, Some(far as i64))].map(|it| (access, it.0, it.1)),
            );
        }
    }
    places
}

fn mask(width: Width) -> i64 {
    match width {
        Width::Byte => u8::MAX.into(),
        Width::Bits32 => u32::MAX.into(),
        Width::Word | Width::Float => -1,
    }
}

#[test]
fn narrow_loads_are_zero_extended() {
    let world = World::new();
    for ((access, base, constant), setting) in places(&world).into_iter().zip(Setting::all().cycle()) {
        let mut program = Program::new(&world, setting);
        let address = program.operand(Bank::Int, constant);
        let loaded = program.ir.emit(Op::Load(access), &[address]);
        let native = program.finish(&[loaded]);
        for word in INTS {
            world.set(base, access.offset, word);
            assert_eq!(native.run(&[base as i64]), Finished(vec![word & mask(access.width)]), "{access:?}");
        }
    }
}

#[test]
fn a_store_writes_its_width_and_no_more() {
    const OLD: i64 = 0x5555_5555_5555_5555;
    let (world, mut settings) = (World::new(), Setting::all().cycle());
    for (access, base, constant) in places(&world) {
        for (word, is_constant) in INTS.into_iter().flat_map(|word| [(word, false), (word, true)]) {
            let mut program = Program::new(&world, settings.next().unwrap());
            let bank = if access.width == Width::Float { Bank::Float } else { Bank::Int };
            let args = [program.operand(Bank::Int, constant), program.operand(bank, is_constant.then_some(word))];
            program.ir.emit(Op::Store(access), &args);
            let around = [-8, 0, 8].map(|distance| access.offset + distance);
            around.iter().for_each(|&offset| world.set(base, offset, OLD));
            assert_eq!(program.finish(&[]).run(&[base as i64, word]), Finished(vec![]));
            let new = word & mask(access.width) | OLD & !mask(access.width);
            assert_eq!(around.map(|offset| world.get(base, offset)), [OLD, new, OLD], "{access:?} of {word}");
        }
    }
}

#[test]
fn a_test_of_memory_tells_what_a_test_of_the_load_would() {
    let (world, mut settings) = (World::new(), Setting::all().cycle());
    let places = places(&world).into_iter().filter(|it| it.0.width != Width::Float && [0, 128].contains(&it.0.offset));
    for (access, base, constant) in places {
        for relation in [Relation::Equal, Relation::Below, Relation::AnyBits, Relation::HasType, Relation::Less] {
            for (right, is_constant) in INTS.into_iter().flat_map(|word| [(word, false), (word, true)]) {
                // Only these does the `select` pass make.
                let is_small = is_constant && (0..=mask(access.width) / 2).contains(&right);
                let is_made = access.width == Width::Word || is_small && relation != Relation::Less;
                if !is_made || relation == Relation::HasType && u8::try_from(right).is_err() {
                    continue;
                }
                let mut program = Program::new(&world, settings.next().unwrap());
                let args = [constant, is_constant.then_some(right)].map(|it| program.operand(Bank::Int, it));
                let cond = Cond::from(relation);
                let holds = program.ir.emit(Op::Test(Test { cond, memory: Some(access) }), &args);
                let native = program.finish(&[holds]);
                for word in INTS {
                    world.set(base, access.offset, word);
                    let expected = Finished(vec![cond.evaluate(word & mask(access.width), right).into()]);
                    assert_eq!(native.run(&[base as i64, right]), expected, "{relation:?} {access:?} {word} {right}");
                }
            }
        }
    }
}

#[test]
fn a_cache_slot_is_filled_only_while_it_is_zero() {
    let world = World::new();
    let cache = world.allocate(64);
    world.reply_with(77);
    for setting in Setting::all() {
        let mut program = Program::new(&world, setting);
        let args = program.inputs::<2>();
        let answer = program.ir.emit(Op::Cached(Helper::FindConstant, 24), &args);
        let (native, inputs) = (program.finish(&[answer]), [cache as i64, 5]);
        world.set(cache, 24, 1 << 32);
        assert_eq!(native.run(&inputs), Finished(vec![1 << 32]));
        world.set(cache, 24, 0);
        let (outcome, calls) = native.run_with_calls(&inputs);
        assert_eq!(outcome, Finished(vec![77]));
        assert_eq!(with_arguments(&calls, 2), [(CFunction::Helper(Helper::FindConstant), inputs.to_vec())]);
    }
}

#[test]
fn the_memo_answers_only_for_the_same_class_key_and_context() {
    let world = World::new();
    let question = [0x7f12_3456_7890, 0x7f12_3456_1118, 0x40];
    let fields = [offset_of!(MemoEntry, class), offset_of!(MemoEntry, key), offset_of!(MemoEntry, context)];
    world.reply_with(77);
    for (setting, constants) in Setting::all().zip((0..8).cycle()) {
        let mut program = Program::new(&world, setting);
        let args = [0, 1, 2].map(|it| program.operand(Bank::Int, (constants >> it & 1 != 0).then_some(question[it])));
        let answer = program.ir.emit(Op::Memo(Helper::FindProperty), &args);
        let native = program.finish(&[answer]);
        let miss = || {
            let (outcome, calls) = native.run_with_calls(&question);
            assert_eq!(outcome, Finished(vec![77]));
            assert_eq!(with_arguments(&calls, 3), [(CFunction::Helper(Helper::FindProperty), question.to_vec())]);
            calls[0].1[3] as usize
        };
        let entry = miss();
        world.set(entry, offset_of!(MemoEntry, answer) as i32, 5);
        let fill = || fields.iter().zip(question).for_each(|(&field, word)| world.set(entry, field as i32, word));
        fill();
        assert_eq!(native.run(&question), Finished(vec![5]));
        for field in fields {
            fill();
            world.set(entry, field as i32, 8);
            assert_eq!(miss(), entry);
        }
    }
}
