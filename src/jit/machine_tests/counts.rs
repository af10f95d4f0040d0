//! Reference counts: what each instruction adds, and when it asks the runtime for more.

use super::program::Outcome::{Finished, Left};
use super::program::{Program, Setting, with_arguments};
use super::world::World;
use crate::ffi::layout::{self, counted, reference, zval};
use crate::ffi::sys;
use crate::jit::ir::{Bank, CFunction, Op, Service, Survivor};

const COUNTED: i64 = (sys::IS_OBJECT | layout::COUNTED_TAG) as i64;
/// An array that the collector has not heard of, and one that it has.
const ARRAY: u32 = sys::IS_ARRAY;
const ROOT: u32 = sys::IS_ARRAY | 1 << sys::GC_INFO_SHIFT;
const KINDS: [u32; 4] = [sys::GC_STRING, ARRAY, ROOT, sys::GC_REFERENCE];

fn header(world: &World, count: u32, kind: u32) -> usize {
    let header = world.allocate(size_of::<sys::zend_reference>());
    world.set32(header, counted::REFCOUNT, count);
    world.set32(header, counted::TYPE_INFO, kind);
    header
}

/// The service that must follow the decrement, if any.
fn model(op: Op, count: u32, kind: u32) -> Option<Service> {
    let (Op::Release(survivor) | Op::ReleaseInPlace(survivor)) = op else {
        return (op == Op::ReleaseString && count == 1).then_some(Service::Free);
    };
    let settles = count == 1
        || survivor != Survivor::Ignore && kind == ARRAY
        || survivor == Survivor::RootThroughReference && kind == sys::GC_REFERENCE;
    settles.then_some(match op {
        Op::ReleaseInPlace(_) => Service::Settle,
        _ if kind == sys::GC_STRING => Service::Free,
        _ => Service::SettleQuietly,
    })
}

#[test]
fn only_counted_values_are_counted_and_settled() {
    let world = World::new();
    let survivors = [Survivor::Ignore, Survivor::Root, Survivor::RootThroughReference];
    let ops = [&[Op::AddRef, Op::ReleaseString][..], &survivors.map(Op::Release), &survivors.map(Op::ReleaseInPlace)];
    for (op, setting) in ops.concat().into_iter().flat_map(|op| Setting::all().map(move |setting| (op, setting))) {
        for (tag, is_constant) in [COUNTED, sys::IS_STRING.into()].into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            let mut program = Program::new(&world, setting);
            let args = [None, is_constant.then_some(tag)].map(|it| program.operand(Bank::Int, it));
            if op.has_snapshot() {
                program.exiting(op, &args, &[])
            } else {
                program.ir.emit(op, &args)
            };
            let native = program.finish(&args);
            for (count, kind) in KINDS.into_iter().flat_map(|kind| [(1, kind), (2, kind)]) {
                let header = header(&world, count, kind);
                let inputs = [header as i64, tag];
                let (outcome, calls) = native.run_with_calls(&inputs);
                assert_eq!(outcome, Finished(inputs.to_vec()));
                let change = if op == Op::AddRef { 1 } else { -1 } * i32::from(tag == COUNTED);
                assert_eq!(world.get32(header, counted::REFCOUNT), count.wrapping_add_signed(change));
                let subject = |function| if function == CFunction::Service(Service::SettleQuietly) { 2 } else { 0 };
                let calls: Vec<_> = calls.iter().map(|&(function, args)| (function, args[subject(function)])).collect();
                let expected = model(op, count, kind).filter(|_| tag == COUNTED);
                let expected = Vec::from_iter(expected.map(|service| (CFunction::Service(service), header as i64)));
                assert_eq!(calls, expected, "{op:?} of {kind:#x} with {count}");
            }
        }
    }
}

#[test]
fn a_release_leaves_if_the_runtime_has_taken_its_exit() {
    let world = World::new();
    world.reply_with(world.opline(2) as i64);
    for setting in Setting::all() {
        let mut program = Program::new(&world, setting);
        let args = program.inputs::<2>();
        program.exiting(Op::Release(Survivor::Root), &args, &[]);
        assert_eq!(program.finish(&[]).run_with_calls(&[header(&world, 1, ARRAY) as i64, COUNTED]).0, Left(2));
    }
}

#[test]
fn a_variable_is_released_as_the_engine_does() {
    const SLOT: i32 = 0x90;
    let world = World::new();
    let referring_to = |value: usize, tag: u32| {
        let reference = header(&world, 2, sys::GC_REFERENCE);
        world.set(reference, reference::VALUE, value as i64);
        world.set32(reference, reference::VALUE + zval::TAG, tag);
        reference
    };
    for setting in Setting::all() {
        let mut program = Program::new(&world, setting);
        program.ir.emit(Op::ReleaseVariable(SLOT), &[]);
        let native = program.finish(&[]);
        let check = |value: usize, tag: i64, expected: Option<(Service, usize)>| {
            let count = world.get32(value, counted::REFCOUNT);
            world.set(world.frame, SLOT, value as i64);
            world.set(world.frame, SLOT + zval::TAG, tag);
            let (outcome, calls) = native.run_with_calls(&[]);
            assert_eq!(outcome, Finished(vec![]));
            let expected = expected.map(|(service, subject)| (CFunction::Service(service), vec![subject as i64]));
            assert_eq!(with_arguments(&calls, 1), Vec::from_iter(expected));
            assert_eq!(world.get32(value, counted::REFCOUNT), count - u32::from(tag == COUNTED));
        };
        let [string, dying, surviving] =
            [(1, sys::GC_STRING), (1, ARRAY), (2, ARRAY)].map(|(count, kind)| header(&world, count, kind));
        check(string, sys::IS_STRING.into(), None);
        check(string, COUNTED, Some((Service::Free, string)));
        check(dying, COUNTED, Some((Service::Settle, dying)));
        check(surviving, COUNTED, Some((Service::PossibleRoot, surviving)));
        check(header(&world, 2, ROOT), COUNTED, None);
        check(referring_to(surviving, sys::IS_ARRAY_EX), COUNTED, Some((Service::PossibleRoot, surviving)));
        check(referring_to(string, sys::IS_STRING_EX), COUNTED, None);
    }
}
