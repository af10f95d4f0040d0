//! Finds an array's element, or an undefined value. All of it keeps every allocatable register but its result.

use super::writer::Writer;
use crate::ffi::layout::{self, array, bucket, string};
use crate::ffi::sys;
use crate::jit::compiler::machine::Location::{self, Constant, Int};
use crate::jit::compiler::machine::Memory::{self, Based, Indexed};
use crate::jit::compiler::machine::{Condition, MacroAssembler, Merge, Register, Target};
use crate::jit::ir::Width::{Bits32, Byte, Word};
use crate::jit::ir::{IntOp, KeyKind, PoolPart, Relation, Request, Routine};

/// Takes an array and a key, and for a literal key its hash.
pub fn find<M: MacroAssembler>(w: &mut Writer<M>, kind: KeyKind, to: Register, args: &[Location]) {
    let (array, key) = (args[0], args[1]);
    let search = move |w: &mut Writer<M>| {
        w.a.set(M::A, array);
        w.a.set(M::B, key);
        w.call_routine(match kind {
            KeyKind::Int | KeyKind::Hashed => Routine::FindIndex,
            KeyKind::Name => Routine::FindName,
            KeyKind::Text => Routine::FindText,
        });
    };
    let hash = if kind == KeyKind::Hashed { Some(key) } else { args.get(2).copied() };
    let Some(hash) = hash else {
        search(w);
        return w.a.copy(to, M::A);
    };
    // The key is usually the first of its chain, and a literal one is interned.
    let done = w.a.label();
    let miss = w.nearby(move |w| {
        search(w);
        w.a.jump(done);
    });
    let none = w.nearby(move |w| {
        w.a.address(M::A, w.pool(PoolPart::Undefined));
        w.a.jump(done);
    });
    if kind == KeyKind::Hashed {
        let flags = w.a.field(array, array::FLAGS);
        w.a.jump_if(is_packed(flags), miss);
    }
    w.a.set(M::A, if let Constant(hash) = hash { Constant((hash as u32).into()) } else { hash });
    start_chain(w, array, M::A, M::B);
    to_bucket(w, M::A, M::B, none);
    if kind == KeyKind::Hashed {
        jump_unless_index(w, M::A, key, miss);
    } else {
        w.a.jump_if(!Condition::equal(Based(M::A, bucket::KEY), key), miss);
    }
    w.a.bind(done);
    w.a.copy(to, M::A);
}

fn is_packed(flags: Memory) -> Condition {
    Condition::has_any(Byte, flags, sys::HASH_FLAG_PACKED)
}

/// Turns the hash in `link` into the number of its chain's first bucket, and puts the buckets' address in `buckets`.
fn start_chain<M: MacroAssembler>(w: &mut Writer<M>, array: Location, link: Register, buckets: Register) {
    let mask = w.a.field(array, array::MASK);
    w.a.merge(Merge::Or, Bits32, link, mask);
    let data = w.a.field(array, array::DATA);
    w.a.load(Word, buckets, data);
    // The mask makes it negative: the chains' heads lie before the buckets.
    w.a.sign_extend(link);
    w.a.load(Bits32, link, Memory::Scaled(buckets, link));
}

/// Turns the bucket's number in `link` into its address.
fn to_bucket<M: MacroAssembler>(w: &mut Writer<M>, link: Register, buckets: Register, if_none: Target) {
    w.a.jump_if(Condition::is(Bits32, Int(link), sys::HT_INVALID_IDX), if_none);
    w.a.update(IntOp::Shl, link, Constant(layout::BUCKET_SIZE.ilog2().into()));
    w.a.update(IntOp::Add, link, Int(buckets));
}

fn jump_unless_index<M: MacroAssembler>(w: &mut Writer<M>, bucket: Register, index: Location, target: Target) {
    w.a.jump_if(!Condition::equal(Based(bucket, bucket::HASH), index), target);
    w.a.jump_if(!Condition::is_null(Based(bucket, bucket::KEY)), target);
}

/// The `Find` routines take an array in `A` and a key in `B`, and give the element's address in `A`.
pub fn routines<M: MacroAssembler>(w: &mut Writer<M>) {
    find_index(w);
    let (array, key) = (Int(M::A), Int(M::B));
    let [unhashed, numeric] = [Request::FindName { array, key }, Request::FindText { array, key }].map(|request| {
        let start = w.begin_part();
        w.a.begin_calls(M::B);
        w.call_routine(Routine::Save);
        w.call_c(request);
        w.a.end_calls(M::B);
        w.a.tail_call(w.routine(Routine::Restore));
        start
    });

    // Only a key that starts with a digit or a minus sign can be written like an integer.
    w.begin_routine(Routine::FindText);
    let first = Based(M::B, string::BYTES);
    let is_word = w.a.skip_if(Condition::new(Relation::Below, Byte, Constant(b'9'.into()), first));
    w.a.jump_if(!Condition::new(Relation::Below, Byte, first, Constant(b'-'.into())), numeric);
    w.a.land(is_word);
    w.a.bind(w.routine(Routine::FindName));
    find_name(w, unhashed);
}

/// Ends a `Find` routine that has pushed `link`, with the element that is in it.
fn give<M: MacroAssembler>(w: &mut Writer<M>, link: Register) {
    w.a.copy(M::A, link);
    w.a.pop(&[link]);
    w.a.return_from_routine();
}

/// Walks the chain of the hash in `link`, which is pushed, in the array in `A`. At each bucket, in `link`, it runs
/// `compare`, which falls through if that is the one and jumps to its label if not.
fn walk_chain<M: MacroAssembler>(w: &mut Writer<M>, link: Register, compare: impl FnOnce(&mut Writer<M>, Target)) {
    let (test, next, missing) = (w.a.label(), w.a.label(), w.a.label());
    start_chain(w, Int(M::A), link, M::A);
    w.a.bind(test);
    to_bucket(w, link, M::A, missing);
    compare(w, next);
    give(w, link);
    w.a.bind(next);
    w.a.load(Bits32, link, Based(link, bucket::NEXT));
    w.a.jump(test);
    w.a.bind(missing);
    w.a.address(link, w.pool(PoolPart::Undefined));
    give(w, link);
}

fn find_index<M: MacroAssembler>(w: &mut Writer<M>) {
    let [link, ..] = M::SPARE;
    let (hashed, outside) = (w.a.label(), w.a.label());
    w.begin_routine(Routine::FindIndex);
    w.a.push(&[link]);
    w.a.jump_if(!is_packed(Based(M::A, array::FLAGS)), hashed);
    w.a.load(Bits32, link, Based(M::A, array::USED));
    w.a.jump_if(!Condition::below(Int(M::B), Int(link)), outside);
    w.a.update(IntOp::Shl, M::B, Constant(layout::ZVAL_SIZE.ilog2().into()));
    w.load_word(M::A, M::A, array::DATA);
    w.a.update(IntOp::Add, M::A, Int(M::B));
    w.a.pop(&[link]);
    w.a.return_from_routine();
    w.a.bind(outside);
    w.a.address(link, w.pool(PoolPart::Undefined));
    give(w, link);
    w.a.bind(hashed);
    w.a.copy(link, M::B);
    walk_chain(w, link, |w, next| jump_unless_index(w, link, Int(M::B), next));
}

fn find_name<M: MacroAssembler>(w: &mut Writer<M>, unhashed: Target) {
    let [link, hash, ..] = M::SPARE;
    w.a.jump_if(Condition::is_null(Based(M::B, string::HASH)), unhashed);
    w.a.push(&[link]);
    w.a.load(Bits32, link, Based(M::B, string::HASH));
    walk_chain(w, link, |w, next| {
        let (by_content, same_hash) = (w.a.label(), w.a.label());
        w.a.jump_if(!Condition::equal(Based(link, bucket::KEY), Int(M::B)), by_content);
        give(w, link);
        w.a.bind(by_content);
        w.a.push(&[hash]);
        w.load_word(hash, M::B, string::HASH);
        w.a.jump_if(Condition::equal(Based(link, bucket::HASH), Int(hash)), same_hash);
        let differs = w.a.label();
        w.a.bind(differs);
        w.a.pop(&[hash]);
        w.a.jump(next);
        w.a.bind(same_hash);
        w.a.jump_if(Condition::is_null(Based(link, bucket::KEY)), differs);
        jump_unless_same_bytes(w, differs);
        w.a.pop(&[hash]);
    });
}

/// Compares the string in `B` with the key of the bucket in the first spare register. Clobbers the second.
fn jump_unless_same_bytes<M: MacroAssembler>(w: &mut Writer<M>, target: Target) {
    let [link, offset, other, word, bits] = M::SPARE;
    let (differs, words, same) = (w.a.label(), w.a.label(), w.a.label());
    let word_of = |string| Indexed(string, offset, string::BYTES);
    w.a.push(&[other, word, bits]);
    w.load_word(other, link, bucket::KEY);
    w.load_word(offset, M::B, string::LENGTH);
    w.a.jump_if(!Condition::equal(Based(other, string::LENGTH), Int(offset)), differs);
    // Strings are padded to whole words. The last word counts only up to the length; the others, from the end.
    w.a.copy(bits, offset);
    w.a.update(IntOp::And, bits, Constant((layout::WORD_SIZE - 1).into()));
    w.a.update(IntOp::Shl, bits, Constant(u8::BITS.ilog2().into()));
    w.a.update(IntOp::And, offset, Constant((-layout::WORD_SIZE).into()));
    w.a.load(Word, word, word_of(other));
    w.a.merge(Merge::Xor, Word, word, word_of(M::B));
    w.a.keep_low_bits(word, bits);
    w.a.jump_if(!Condition::is_null(Int(word)), differs);
    w.a.bind(words);
    w.a.jump_if(Condition::is_null(Int(offset)), same);
    w.a.update(IntOp::Sub, offset, Constant(layout::WORD_SIZE.into()));
    w.a.load(Word, word, word_of(other));
    w.a.jump_if(Condition::equal(word_of(M::B), Int(word)), words);
    w.a.bind(differs);
    w.a.pop(&[other, word, bits]);
    w.a.jump(target);
    w.a.bind(same);
    w.a.pop(&[other, word, bits]);
}
