//! Calls of C and of handlers, frames, and the ways out of native code.

use super::program::Outcome::{Exited, Finished, Left};
use super::program::{INTS, Program, Setting, edge_values, with_arguments};
use super::world::World;
use crate::ffi::layout::{self, counted, frame, function, globals, zval};
use crate::ffi::{Slot, sys};
use crate::jit::compiler::lower::CachePlace::{Always, For, Unknown};
use crate::jit::compiler::lower::Prologue;
use crate::jit::config::Tier;
use crate::jit::ir::{Bank, CFunction, Callee, Helper, Op, Service, Symbol, ThreadPart};
use std::sync::atomic::Ordering::Relaxed;

fn call_of(service: Service, args: &[usize]) -> (CFunction, Vec<i64>) {
    (CFunction::Service(service), args.iter().map(|&arg| arg as i64).collect())
}

#[test]
fn a_helper_gets_its_arguments_from_wherever_they_are() {
    let (world, inputs) = (World::new(), [10, 11, 12, 1 << 40]);
    world.reply_with(77);
    for (code, setting) in (0..4 * 4 * 4 * 4).zip(Setting::all().cycle()) {
        let picks = [0, 2, 4, 6].map(|shift| code >> shift & 3);
        let mut program = Program::new(&world, setting);
        let values = [None, None, None, (code % 3 == 0).then_some(inputs[3])].map(|it| program.operand(Bank::Int, it));
        let result = program.ir.emit(Op::Call(Helper::FindMethod), &picks.map(|pick| values[pick]));
        let (outcome, calls) = program.finish(&[result, values[0]]).run_with_calls(&inputs);
        assert_eq!(outcome, Finished(vec![77, inputs[0]]));
        assert_eq!(calls, [(CFunction::Helper(Helper::FindMethod), picks.map(|pick| inputs[pick]))]);
    }
}

#[test]
fn an_exit_holds_registers_spills_and_constants() {
    let world = World::new();
    // Around the largest number that a step holds itself.
    let numbers = [&INTS[..], &[(1 << 29) - 1, 1 << 29, -(1 << 29), 1 - (1 << 29)]].concat();
    let words = [&numbers[..], &edge_values(Bank::Float)].concat();
    for (turn, setting) in Setting::all().filter(|setting| setting.bystanders < 20).enumerate() {
        let mut program = Program::new(&world, setting);
        let operand = |(index, &word): (usize, &i64)| {
            let bank = if index < numbers.len() { Bank::Int } else { Bank::Float };
            program.operand(bank, ((index + turn) % 2 == 0).then_some(word))
        };
        let held: Vec<_> = words.iter().enumerate().map(operand).collect();
        assert_eq!(program.leave(Op::Exit, &held).run(&words), Exited(words.clone()));
    }
}

#[test]
fn a_handler_gives_the_next_opline_or_must_step_as_expected() {
    let world = World::new();
    for setting in Setting::all() {
        let run = |op: Op| {
            let mut program = Program::new(&world, setting);
            let args = [world.handler, world.opline(1)].map(|address| program.address(address));
            let next = program.ir.emit(op, &args);
            program.finish(op.bank().map(|_| next).as_slice()).run(&[])
        };
        assert_eq!(run(Op::Handler), Finished(vec![world.opline(2) as i64]));
        assert_eq!(run(Op::Step(1)), Finished(vec![]));
        assert_eq!(run(Op::Step(2)), Left(2));
    }
}

#[test]
fn a_poll_exits_on_an_interrupt_and_when_the_quick_tier_has_no_fuel() {
    let world = World::new();
    for setting in Setting::all() {
        let mut program = Program::new(&world, setting);
        program.exiting(Op::Poll, &[], &[]);
        let native = program.finish(&[]);
        let exits = |interrupt, fuel| {
            world.set32(world.globals, globals::INTERRUPT, interrupt);
            world.state.fuel.store(fuel, Relaxed);
            native.run(&[]) == Exited(vec![])
        };
        assert_eq!([exits(0, 1), exits(1, 1), exits(0, 0)], [false, true, setting.tier == Tier::Quick]);
    }
}

#[test]
fn a_pending_exception_is_rethrown() {
    let world = World::new();
    let mut program = Program::new(&world, Setting::PLAIN);
    program.ir.emit(Op::CheckException, &[]);
    let native = program.finish(&[]);
    assert_eq!(native.run(&[]), Finished(vec![]));
    world.set(world.globals, globals::EXCEPTION, 1 << 32);
    world.reply_with(world.opline(3) as i64);
    let (outcome, calls) = native.run_with_calls(&[]);
    assert_eq!((outcome, with_arguments(&calls, 1)), (Left(3), vec![call_of(Service::Rethrow, &[world.frame])]));
}

#[test]
fn builtins_get_their_frame_and_result() {
    let world = World::new();
    let [call, result] = [ThreadPart::BuiltinFrame, ThreadPart::BuiltinResult].map(|part| world.thread_part(part));
    let (builtin, stand_in) =
        (world.allocate(0x200), world.address_of(Symbol::CFunction(CFunction::Service(Service::Free))));
    world.set(builtin, layout::builtin::HANDLER, stand_in as i64);
    for setting in Setting::all() {
        let mut program = Program::new(&world, setting);
        let args = program.inputs::<2>();
        program.ir.emit(Op::CallBuiltin, &args);
        world.set(call, frame::FUNCTION, builtin as i64);
        // Only the lowest byte of a `bool` counts.
        world.reply_with(0x100);
        let (outcome, calls) = program.finish(&[]).run_with_calls(&[call as i64, result as i64]);
        assert_eq!(outcome, Finished(vec![]));
        let [own, end] = &with_arguments(&calls, 2)[..] else { panic!("{calls:?}") };
        assert_eq!((own, end.0), (&call_of(Service::Free, &[call, result]), CFunction::Service(Service::EndBuiltin)));
        assert_eq!(world.get(world.globals, globals::CURRENT_FRAME), call as i64);

        let mut program = Program::new(&world, setting);
        let args = [program.address(stand_in)];
        program.ir.emit(Op::CallQuietly, &args);
        let (outcome, calls) = program.finish(&[]).run_with_calls(&[]);
        assert_eq!(
            (outcome, with_arguments(&calls, 2)),
            (Finished(vec![]), vec![call_of(Service::Free, &[call, result])])
        );
        assert_eq!(world.get(call, frame::PREVIOUS), world.frame as i64);
        assert_eq!(world.get32(result, zval::TAG), sys::IS_NULL);
        assert_eq!(world.get(world.globals, globals::CURRENT_FRAME), world.frame as i64);
    }
}

#[test]
fn a_frame_is_pushed_on_the_vm_stack_or_on_a_new_page() {
    const HEADER: i64 = 2 << u32::BITS | sys::ZEND_CALL_HAS_THIS as i64;
    let world = World::new();
    let [top, page, user, builtin] = [(); 4].map(|()| world.allocate(0x200));
    for (callee, kind) in [(user, sys::ZEND_USER_FUNCTION), (builtin, sys::ZEND_INTERNAL_FUNCTION)] {
        world.set32(callee, function::KIND, kind);
        world.set32(callee, function::TEMPORARIES, 3);
        world.set32(callee, function::VARIABLES, 4);
    }
    let slots = |count| ((sys::ZEND_CALL_FRAME_SLOT + 2 + count) * layout::ZVAL_SIZE as u32) as usize;
    world.reply_with(page as i64);
    for setting in Setting::all() {
        for (callee, size) in [(None, 0x90), (Some(user), slots(3 + 4)), (Some(builtin), slots(3))] {
            let mut program = Program::new(&world, setting);
            let first = program.operand(Bank::Int, callee.is_none().then_some(size as i64));
            let [header, opline] = program.ir.ints([HEADER, world.opline(1) as i64]);
            let pushed = program.ir.emit(Op::PushFrame, &[first, header, opline]);
            let native = program.finish(&[pushed]);
            let push = |room: usize| {
                world.set(world.globals, globals::STACK_TOP, top as i64);
                world.set(world.globals, globals::STACK_END, (top + room) as i64);
                let (outcome, calls) = native.run_with_calls(&[callee.unwrap_or(0) as i64]);
                (outcome, with_arguments(&calls, 1), world.get(world.globals, globals::STACK_TOP) as usize)
            };
            assert_eq!(push(size), (Finished(vec![top as i64]), vec![], top + size));
            assert_eq!(world.get(top, frame::INFO), HEADER);
            assert_eq!(
                push(size - 1),
                (Finished(vec![page as i64]), vec![call_of(Service::ExtendStack, &[size])], top)
            );
            assert_eq!(world.get(page, frame::INFO), HEADER | i64::from(sys::ZEND_CALL_ALLOCATED));
            assert_eq!(world.get(world.frame, frame::OPLINE), world.opline(1) as i64);
        }

        let mut program = Program::new(&world, setting);
        let args = program.inputs::<1>();
        program.ir.emit(Op::PopFrame, &args);
        let native = program.finish(&[]);
        world.set(world.globals, globals::STACK_TOP, 0);
        let (outcome, calls) = native.run_with_calls(&[page as i64]);
        assert_eq!((outcome, with_arguments(&calls, 1)), (Finished(vec![]), vec![call_of(Service::PopFrame, &[page])]));
        assert_eq!(native.run(&[top as i64]), Finished(vec![]));
        assert_eq!(world.get(world.globals, globals::STACK_TOP), top as i64);
    }
}

#[test]
fn setting_the_frame_tells_the_engine() {
    let world = World::new();
    let mut program = Program::new(&world, Setting::PLAIN);
    let args = program.inputs::<1>();
    program.ir.emit(Op::SetFrame, &args);
    let current = program.ir.graph.blockless(Op::Frame);
    assert_eq!(program.finish(&[current]).run(&[0x1230]), Finished(vec![0x1230]));
    assert_eq!(world.get(world.globals, globals::CURRENT_FRAME), 0x1230);
}

#[test]
fn a_callee_sets_up_its_frame_and_returns_to_its_caller() {
    const PARAMETERS: u32 = 3;
    const VARIABLES: u32 = 5;
    let world = World::new();
    let [call, callee, table] = [(); 3].map(|()| world.allocate(0x200));
    let tag = |variable| Slot(variable).frame_offset() as i32 + zval::TAG;
    world.set(world.request_table, 0, table as i64);
    world.set32(callee, function::PARAMETERS, PARAMETERS);
    world.set(call, frame::FUNCTION, callee as i64);
    world.set(call, frame::PREVIOUS, world.frame as i64);
    world.set(table, 17, 0xcace0);
    // The cache is at a known offset of the table, at one that the function has, or in the function.
    let (own_copy, other_copy) = (For { function: callee, offset: 17 }, For { function: call, offset: 33 });
    let places =
        [(Always(17), 0), (own_copy, 0), (other_copy, 17), (other_copy, 0xcace0), (Unknown, 17), (Unknown, 0xcace0)];
    for ((cache, field), required) in places.into_iter().zip((0..=PARAMETERS).cycle()) {
        world.set(callee, function::RUN_TIME_CACHE, field);
        let mut program = Program::new(&world, Setting::PLAIN);
        let entry = world.opline(1);
        program.prologue = Some(Prologue { parameters: PARAMETERS, required, variables: VARIABLES, entry, cache });
        let start = program.leave(Op::Return(true), &[]).code.hot_address;

        let mut program = Program::new(&world, Setting::PLAIN);
        let args = [call, start].map(|address| program.address(address));
        program.ir.emit(Op::CallPhp(Callee::Compiled(false)), &args);
        let current = program.ir.graph.blockless(Op::Frame);
        let caller = program.finish(&[current]);
        for given in 0..=PARAMETERS + 1 {
            (0..=VARIABLES).for_each(|variable| world.set32(call, tag(variable), sys::IS_LONG));
            [frame::CALL, frame::OPLINE, frame::RUN_TIME_CACHE].iter().for_each(|&field| world.set(call, field, -1));
            world.set32(call, frame::ARG_COUNT, given);
            let (outcome, calls) = caller.run_with_calls(&[]);
            assert_eq!(outcome, Finished(vec![world.frame as i64]));
            let surplus = (given > PARAMETERS).then(|| call_of(Service::MoveExtraArguments, &[call]));
            assert_eq!(with_arguments(&calls, 1), Vec::from_iter(surplus));
            let cleared: Vec<_> = (0..=VARIABLES).filter(|&it| world.get32(call, tag(it)) == sys::IS_UNDEF).collect();
            assert_eq!(cleared, Vec::from_iter(given.min(PARAMETERS)..VARIABLES));
            let fields = [frame::CALL, frame::OPLINE, frame::RUN_TIME_CACHE].map(|field| world.get(call, field));
            assert_eq!(fields, [0, entry as i64, 0xcace0]);
            assert_eq!(world.get(world.globals, globals::STACK_TOP), call as i64);
        }
    }
}

#[test]
fn a_return_gives_up_an_object_that_lives_on_and_leaves_the_rest_to_the_runtime() {
    const KNOWN: u32 = sys::IS_OBJECT | 1 << sys::GC_INFO_SHIFT;
    let world = World::new();
    let [caller, this] = [(); 2].map(|()| world.allocate(0x200));
    world.set(caller, frame::OPLINE, world.opline(1) as i64);
    world.set(world.frame, frame::PREVIOUS, caller as i64);
    world.set(world.frame, frame::THIS, this as i64);
    world.set(world.frame, frame::FUNCTION, this as i64 + i64::from(layout::closure::FUNCTION));
    world.reply_with(world.opline(3) as i64);
    let native = Program::new(&world, Setting::PLAIN).leave(Op::Return(false), &[]);
    let run = |flags, count, kind| {
        world.set32(world.frame, frame::INFO, flags);
        world.set32(this, counted::REFCOUNT, count);
        world.set32(this, counted::TYPE_INFO, kind);
        let (outcome, calls) = native.run_with_calls(&[]);
        let finishing = (outcome == Left(3)).then(|| call_of(Service::FinishReturn, &[world.frame]));
        assert_eq!(with_arguments(&calls, 1), Vec::from_iter(finishing));
        (outcome, world.get32(this, counted::REFCOUNT))
    };
    assert_eq!(run(0, 2, KNOWN), (Left(2), 2));
    for holds in [sys::ZEND_CALL_RELEASE_THIS, sys::ZEND_CALL_CLOSURE] {
        assert_eq!(run(holds, 2, KNOWN), (Left(2), 1));
        assert_eq!(run(holds, 1, KNOWN), (Left(3), 1));
        assert_eq!(run(holds, 2, sys::IS_OBJECT), (Left(3), 2));
    }
    assert_eq!(run(sys::ZEND_CALL_TOP | sys::ZEND_CALL_RELEASE_THIS, 2, KNOWN), (Left(World::HALT), 2));
    assert_eq!(run(sys::ZEND_CALL_TOP | sys::ZEND_CALL_CLOSURE, 2, KNOWN), (Left(World::HALT), 1));
    assert_eq!(run(sys::ZEND_CALL_FREE_EXTRA_ARGS, 2, KNOWN), (Left(3), 2));
}

#[test]
fn after_a_handler_has_returned_only_the_usual_opline_leads_back_to_the_caller() {
    let world = World::new();
    world.set(world.frame, frame::OPLINE, world.opline(1) as i64);
    let mut program = Program::new(&world, Setting::PLAIN);
    let next = program.inputs::<1>();
    let start = program.leave(Op::Returned, &next).code.hot_address;
    let mut program = Program::new(&world, Setting::PLAIN);
    let args = [world.frame, start].map(|address| program.address(address));
    program.ir.emit(Op::CallPhp(Callee::Compiled(true)), &args);
    let caller = program.finish(&[]);
    let run = |index| caller.run(&[world.opline(index) as i64]);
    assert_eq!([2, 3, World::HALT].map(run), [Finished(vec![]), Left(3), Left(World::HALT)]);
    world.set(world.globals, globals::EXCEPTION, 1);
    assert_eq!(run(2), Left(2));
}
