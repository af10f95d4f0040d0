//! `Op::Find`, on tables that are laid out as the engine's are.

use super::program::Outcome::Finished;
use super::program::{INTS, Program, Setting, with_arguments};
use super::world::World;
use crate::ffi::layout::{self, array, bucket, string};
use crate::ffi::sys;
use crate::jit::ir::{Bank, CFunction, KeyKind, Op, PoolPart, Service, Symbol};

/// Few, so that keys share them.
const CHAINS: i32 = 4;

/// From each key's hash and string, if it has one. Returns the array, and each key's bucket.
fn hash_table(world: &World, keys: &[(i64, usize)]) -> (usize, Vec<i64>) {
    let (table, size) = (world.allocate(size_of::<sys::zend_array>()), layout::BUCKET_SIZE as usize);
    let data = world.allocate((1 + keys.len()) * size) + size;
    let head = |hash: i64| (hash as i32 | -CHAINS) * size_of::<u32>() as i32;
    world.set32(table, array::MASK, -CHAINS as u32);
    world.set(table, array::DATA, data as i64);
    (0..CHAINS).for_each(|chain| world.set32(data, head(chain.into()), sys::HT_INVALID_IDX));
    let add = |(index, &(hash, key)): (usize, &(i64, usize))| {
        let bucket = data + index * size;
        world.set(bucket, bucket::HASH, hash);
        world.set(bucket, bucket::KEY, key as i64);
        world.set32(bucket, bucket::NEXT, world.get32(data, head(hash)));
        world.set32(data, head(hash), index as u32);
        bucket as i64
    };
    (table, keys.iter().enumerate().map(add).collect())
}

/// `padding` fills its last word.
fn text(world: &World, bytes: &[u8], hash: i64, padding: u8) -> usize {
    let text = world.allocate(size_of::<sys::zend_string>() + bytes.len() + 8);
    world.set(text, string::HASH, hash);
    world.set(text, string::LENGTH, bytes.len() as i64);
    let padded = bytes.iter().copied().chain([padding; 4]);
    (string::BYTES..).zip(padded).for_each(|(offset, byte)| world.set32(text, offset, byte.into()));
    text
}

fn undefined(world: &World) -> i64 {
    world.address_of(Symbol::Pool(PoolPart::Undefined)) as i64
}

#[test]
fn an_integer_finds_its_element_in_a_list_or_a_table() {
    let (world, mut settings) = (World::new(), Setting::all().cycle());
    let (list, elements) = (world.allocate(size_of::<sys::zend_array>()), 0x1000);
    world.set32(list, array::FLAGS, sys::HASH_FLAG_PACKED);
    world.set32(list, array::USED, 3);
    world.set(list, array::DATA, elements);
    let present = [0, 3, 64, -1, 1 << 32, i64::MIN];
    // A string whose hash is one of the integers is no match for it.
    let strings = [(7, text(&world, b"seven", 7, 0)), (64, text(&world, b"sixty-four", 64, 0))];
    let (table, buckets) = hash_table(&world, &[&present.map(|key| (key, 0))[..], &strings].concat());
    for kind in [KeyKind::Int, KeyKind::Hashed] {
        for (key, is_constant) in INTS.into_iter().flat_map(|key| [(key, false), (key, true)]) {
            let mut program = Program::new(&world, settings.next().unwrap());
            let args = [None, is_constant.then_some(key)].map(|it| program.operand(Bank::Int, it));
            let element = program.ir.emit(Op::Find(kind), &args);
            let native = program.finish(&[element]);
            let in_list = (0..3).contains(&key).then(|| elements + key * i64::from(layout::ZVAL_SIZE));
            let in_table = present.iter().position(|&it| it == key).map(|index| buckets[index]);
            for (array, found) in [(list, in_list), (table, in_table)] {
                let expected = Finished(vec![found.unwrap_or(undefined(&world))]);
                assert_eq!(native.run(&[array as i64, key]), expected, "{kind:?} {key}");
            }
        }
    }
}

#[test]
fn a_string_is_found_by_its_address_or_by_its_bytes() {
    let (world, mut settings) = (World::new(), Setting::all().cycle());
    let names: Vec<&[u8]> = (0..=25).map(|length| &b"abcdefghijklmnopqrstuvwxyz"[..length]).collect();
    // Many have the same hash, and so does an integer.
    let hash = |name: &[u8]| i64::MIN | (name.len() % 3) as i64;
    let keys: Vec<_> = names.iter().map(|name| (hash(name), text(&world, name, hash(name), 0))).collect();
    let (table, buckets) = hash_table(&world, &[&keys[..], &[(hash(b""), 0)]].concat());
    for (index, name) in names.iter().enumerate() {
        let mut cases = vec![(keys[index].1, buckets[index]), (text(&world, name, hash(name), 0xf0), buckets[index])];
        cases.push((text(&world, name, i64::MIN | 3, 0), undefined(&world)));
        for position in 0..name.len() {
            let mut other = name.to_vec();
            other[position] ^= 0x80;
            cases.push((text(&world, &other, hash(name), 0), undefined(&world)));
        }
        for (key, found) in cases {
            for (kind, is_literal) in [(KeyKind::Name, true), (KeyKind::Name, false), (KeyKind::Text, false)] {
                let mut program = Program::new(&world, settings.next().unwrap());
                let mut args =
                    [None, is_literal.then_some(key as i64)].map(|it| program.operand(Bank::Int, it)).to_vec();
                args.extend(is_literal.then(|| program.ir.graph.int(world.get(key, string::HASH))));
                let element = program.ir.emit(Op::Find(kind), &args);
                let outcome = program.finish(&[element]).run(&[table as i64, key as i64]);
                assert_eq!(outcome, Finished(vec![found]), "{kind:?} of {} bytes", name.len());
            }
        }
    }
}

#[test]
fn the_runtime_finds_keys_that_have_no_hash_or_may_be_integers() {
    let world = World::new();
    let (table, _) = hash_table(&world, &[]);
    world.reply_with(77);
    let cases = [(KeyKind::Name, "word", 0, Service::FindName), (KeyKind::Text, "word", 0, Service::FindName)];
    let numbers = ["0", "9", "-1"].map(|digits| (KeyKind::Text, digits, 1, Service::FindText));
    for ((kind, bytes, hash, service), setting) in cases.into_iter().chain(numbers).cycle().zip(Setting::all()) {
        let inputs = [table as i64, text(&world, bytes.as_bytes(), hash, 0) as i64];
        let mut program = Program::new(&world, setting);
        let args = program.inputs::<2>();
        let element = program.ir.emit(Op::Find(kind), &args);
        let (outcome, calls) = program.finish(&[element]).run_with_calls(&inputs);
        assert_eq!(outcome, Finished(vec![77]));
        assert_eq!(with_arguments(&calls, 2), [(CFunction::Service(service), inputs.to_vec())]);
    }
}
