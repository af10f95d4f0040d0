//! Suspending a generator, and asking what it has yielded.

use super::builtin_rows::{GeneratorMethod, generator_method};
use super::builtins::Ending;
use crate::ffi::layout::{self, generator};
use crate::ffi::sys::*;
use crate::ffi::{Callable, engine};
use crate::jit::compiler::model::{Checking, Committed, Hold, Lowered, Next, Place, Val, check};
use crate::jit::ir::{Heap, IntOp, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `yield $v`, `yield $k => $v`
pub fn yield_value(mut cx: Checking) -> Lowered {
    let op = cx.op();
    (!cx.function().has_flag(ZEND_ACC_RETURN_REFERENCE) && op.op1().is_used()).then_some(())?;
    let value = cx.read(Port::Op1, Types::ANY)?;
    let key = if op.op2().is_used() { Some(cx.read(Port::Op2, Types::INT | Types::STRING)?) } else { None };
    // A generator's frame has it in the place of a return value.
    let generator = cx.frame_field(layout::frame::RETURN_VALUE);
    let flags = cx.load(Width::Byte, generator, generator::FLAGS, Heap::VOLATILE);
    let is_closing = cx.compared(Relation::AnyBits, flags, ZEND_GENERATOR_FORCED_CLOSE);
    cx.assume(!is_closing, Reason::Value);
    let places =
        [generator::VALUE, generator::KEY].map(|offset| Place { base: generator, offset, heap: Heap::VOLATILE });
    // The engine reads the operands after it has released the last value and key, whose destructors can reach a reference.
    if cx.is_behind_reference(op.op1()) || cx.is_behind_reference(op.op2()) {
        for place in places {
            let old = cx.load_zval(place, Types::ANY | Types::UNDEF, Hold::Heap);
            let may_run_code = cx.has_type(old, Types::CONTAINER);
            cx.or_slow_path(!may_run_code);
        }
    }
    cx.commit_to(|cx| {
        let value = take_with_count(cx, Port::Op1, value);
        cx.materialize(value);
        let key = key.map(|key| take_with_count(cx, Port::Op2, key));
        cx.release_now(&places);
        let key = note_key(cx, generator, key);
        cx.initialise(places[0], value);
        cx.initialise(places[1], key);
        prepare_for_send(cx, generator);
        let resume = cx.index() + engine::SUSPENDED_OPLINE_DISTANCE;
        cx.suspend_generator(resume);
        Next::Nowhere
    })
}

fn take_with_count(cx: &mut Committed, port: Port, val: Val) -> Val {
    let val = cx.take(port, val);
    cx.own(val)
}

/// Keeps track of the largest integer key, and gives the next one where there is no key.
fn note_key(cx: &mut Committed, generator: Value, key: Option<Val>) -> Val {
    let largest = cx.load(Width::Word, generator, generator::LARGEST_KEY, Heap::VOLATILE);
    let (key, largest) = match key {
        Some(key) => {
            let (is_int, number) = (cx.has_type(key, Types::INT), cx.payload(key));
            let number = cx.select(is_int, number, largest);
            (key, cx.select(check(Relation::Less, largest, number), number, largest))
        }
        None => {
            let next = cx.with_constant(IntOp::Add, largest, 1);
            (cx.typed(Types::INT, next), next)
        }
    };
    cx.store(Width::Word, generator, generator::LARGEST_KEY, Heap::VOLATILE, largest);
    key
}

/// The result is null unless `send()` writes another.
fn prepare_for_send(cx: &mut Committed, generator: Value) {
    let destination = match cx.op().result().slot() {
        Some(slot) => {
            let (place, null) = (cx.slot_place(slot), cx.bare(Types::NULL));
            cx.initialise(place, null);
            cx.with_constant(IntOp::Add, place.base, place.offset)
        }
        None => cx.int(0),
    };
    cx.store(Width::Word, generator, generator::SEND_TARGET, Heap::VOLATILE, destination);
}

/// The `)` of `$generator->valid()`, `current()` and `key()`, where it has started and does not delegate to another
pub fn ask(mut cx: Checking, method: Callable) -> Lowered {
    let question = generator_method(method).filter(|it| it.is_question() && !cx.is_in_callback())?;
    let generator = cx.arguments().is_empty().then(|| cx.receiver())?.map(|this| cx.payload(this))?;
    let [delegate, frame] =
        [generator::DELEGATE, generator::FRAME].map(|offset| cx.load(Width::Word, generator, offset, Heap::VOLATILE));
    let (stands_alone, has_ended) = (cx.is_zero(delegate), cx.is_zero(frame));
    cx.or_slow_path(stands_alone);
    cx.when(has_ended, |cx| {
        Ending::Call
            .finish(cx, |cx| cx.bare(if question == GeneratorMethod::Valid { Types::FALSE } else { Types::NULL }))
    });
    let mut yielded = |offset| {
        let val = cx.load_zval(Place { base: generator, offset, heap: Heap::VOLATILE }, Types::VARIABLE, Hold::Heap);
        let is_plain = cx.has_type(val, Types::ANY);
        cx.or_slow_path(is_plain);
        cx.narrow(val, Types::ANY)
    };
    let value = yielded(generator::VALUE);
    let answer = match question {
        GeneratorMethod::Current => value,
        GeneratorMethod::Key => yielded(generator::KEY),
        _ => cx.bare(Types::TRUE),
    };
    Ending::Call.finish(cx, |_| answer)
}
