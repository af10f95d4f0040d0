//! `foreach` over a generator, an `ArrayIterator`, or an object that implements `Iterator` with its methods inlined.

use super::array_objects;
use super::callbacks::{call_back, can_call_back, step};
use super::iteration::{Receiver, note_round_taken, value_at};
use super::names::assume_not_disabled;
use super::objects::check_class;
use super::truth::with_truth;
use crate::ffi::layout::{self, iterator};
use crate::ffi::{Callable, Class, Protocol};
use crate::jit::compiler::model::{
    Checking, Committed, Hold, Lowered, Next, Part, Place, RESULT, Target, Temp, Type, Val, Values, check,
};
use crate::jit::ir::{Call, EnginePart, Heap, IntOp, Reason, Relation, Survivor, Symbol, UNSETTLED, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Where the attempt keeps the value while it asks for the key.
const VALUE: usize = RESULT + 1;

/// One round of the loop.
#[derive(Clone, Copy)]
struct Round {
    /// The engine's own iterator, which holds the object and its latest value.
    wrapper: Value,
    object: Val,
    valid: Callable,
    current: Callable,
    /// `None` if the loop has no use for it.
    key: Option<Callable>,
}

/// `… as $k => $v`, in each round but the first, which calls fewer methods
pub fn next_of_iterator(mut cx: Checking) -> Lowered {
    let class = cx.recorded_class()?;
    if class == Class::generator() || class.wraps_array() {
        let (iterator, object) = builtin_iterator(&mut cx, class)?;
        return if class.wraps_array() {
            array_objects::next_in_foreach(cx, iterator, object)
        } else {
            next_of_generator(cx, iterator)
        };
    }
    cx.may_attempt().then_some(())?;
    let method = |protocol| class.protocol_method(protocol).filter(|&method| can_call_back(&cx, method, 0));
    let (next, valid, current) = (method(Protocol::Next)?, method(Protocol::Valid)?, method(Protocol::Current)?);
    let key = if cx.wants_result() { Some(method(Protocol::Key)?) } else { None };
    let (wrapper, object) = iterated_object(&mut cx, class)?;
    let rounds = cx.load(Width::Word, wrapper, iterator::ROUNDS, Heap::VOLATILE);
    let is_first = cx.compared(Relation::Less, rounds, 0);
    cx.or_slow_path(!is_first);
    let round = Round { wrapper, object, valid, current, key };
    round.check_old_value_survives(&mut cx);
    let ask_valid = step(move |cx| call_back(cx, round.valid, object, &[], step(move |cx| round.go_on_if_valid(cx))));
    cx.attempt(|cx| vec![cx.bare(Types::NULL)], step(move |cx| call_back(cx, next, object, &[], ask_valid.clone())))
}

/// The engine's iterator, checked to hold an object of that internal class, and that object.
fn builtin_iterator(cx: &mut Checking, class: Class) -> Option<(Value, Val)> {
    // An attempt could not take its step back.
    let iterator = (!cx.is_in_callback()).then(|| engine_iterator(cx))??;
    let subject = Place { base: iterator, offset: iterator::OBJECT, heap: Heap::NONE };
    let subject = cx.load_zval(subject, Types::SLOT, Hold::Lasting);
    let object = cx.check_type(subject.into(), Types::OBJECT)?;
    let object = check_class(cx, subject.into(), object, class)?;
    assume_not_disabled(cx, class.address());
    Some((iterator, object))
}

fn next_of_generator(mut cx: Checking, iterator: Value) -> Lowered {
    let generator = cx.prepare(|cx| cx.call_out(Call::AdvanceGenerator { iterator }));
    let has_ended = cx.is_zero(generator);
    cx.when(has_ended, |cx| cx.commit_to(|cx| Next::Opline(cx.jump_target())));
    let is_unsettled = cx.compared(Relation::Equal, generator, UNSETTLED as u32);
    cx.or_slow_path(!is_unsettled);
    let place = |offset| Place { base: generator, offset, heap: Heap::VOLATILE };
    let value = value_at(&mut cx, place(layout::generator::VALUE))?;
    let key = cx.load_zval(place(layout::generator::KEY), Types::VARIABLE, Hold::Heap);
    let key = if cx.wants_result() { Some(cx.check_type(key.into(), Types::ANY)?) } else { None };
    let receiver = Receiver::check(&mut cx, value.set())?;
    cx.commit(|cx| {
        note_round_taken(cx, iterator);
        receiver.give(cx, key, value);
    })
}

/// Op1, checked to be the engine's iterator for some object.
fn engine_iterator(cx: &mut Checking) -> Option<Value> {
    let position = Temp(cx.op().op1().slot()?, Part::Position);
    let (input, position) = (cx.input_as_is(Port::Op1)?, cx.temp(position));
    let (wrapper, position) = (cx.checked_payload(input, Types::OBJECT)?, cx.payload(position));
    // A loop over an object's properties has a position.
    let has_wrapper = cx.compared(Relation::Equal, position, u32::MAX);
    cx.speculate(has_wrapper, Reason::Class);
    Some(wrapper)
}

/// The engine's iterator, checked to be the kind that calls an object's methods, and that object.
fn iterated_object(cx: &mut Checking, class: Class) -> Option<(Value, Val)> {
    let wrapper = engine_iterator(cx)?;
    let functions = cx.load(Width::Word, wrapper, iterator::FUNCTIONS, Heap::NONE);
    let step = cx.load(Width::Word, functions, layout::iterator_functions::STEP, Heap::NONE);
    let calls_methods = cx.points_to(step, Symbol::Engine(EnginePart::IteratorStep));
    cx.speculate(calls_methods, Reason::Class);
    let object = cx.load(Width::Word, wrapper, iterator::OBJECT, Heap::NONE);
    let actual = cx.load(Width::Word, object, layout::object::CLASS, Heap::NONE);
    let is_expected = cx.points_to(actual, Symbol::Class(class));
    cx.speculate(is_expected, Reason::Class);
    assume_not_disabled(cx, class.address());
    Some((wrapper, cx.typed(Type::exactly(Types::OBJECT, class), object)))
}

impl Round {
    fn latest_value(self, cx: &mut Values) -> (Place, Val) {
        let place = Place { base: self.wrapper, offset: layout::user_iterator::VALUE, heap: Heap::STATIC };
        (place, cx.load_zval(place, Types::VARIABLE, Hold::Heap))
    }

    /// The engine releases it first of all, and this does so last.
    fn check_old_value_survives(self, cx: &mut Checking) {
        let old = self.latest_value(cx).1;
        let (is_container, choice, many) = (cx.has_type(old, Types::CONTAINER), cx.choice(false), cx.int(2));
        cx.only_if(&choice, !is_container);
        cx.otherwise(&choice, many);
        let header = cx.payload(old);
        let count = cx.load(Width::Bits32, header, layout::counted::REFCOUNT, Heap::REFCOUNT);
        let count = cx.end_choice(choice, count);
        cx.speculate(!check(Relation::Below, count, many), Reason::Destructor);
    }

    fn go_on_if_valid(self, mut cx: Checking) -> Lowered {
        let answer = cx.kept(RESULT);
        with_truth(cx, answer, Types::ANY, &|cx, is_valid| {
            cx.either(is_valid, &|cx, is_valid| {
                if is_valid {
                    return call_back(cx, self.current, self.object, &[], step(move |cx| self.ask_key(cx)));
                }
                cx.commit_to(|cx| {
                    cx.end_attempt();
                    let nothing = cx.bare(Types::UNDEF);
                    self.note(cx, nothing);
                    Next::Opline(cx.jump_target())
                })
            })
        })
    }

    fn ask_key(self, mut cx: Checking) -> Lowered {
        cx.prepare(|cx| {
            let value = cx.take_kept(RESULT);
            cx.keep(VALUE, value);
        });
        match self.key {
            Some(key) => call_back(cx, key, self.object, &[], step(move |cx| self.finish(cx))),
            None => self.finish(cx),
        }
    }

    /// Counts the round, and gives the engine's iterator its value. Returns a copy of that.
    fn note(self, cx: &mut Committed, value: Val) -> Val {
        let rounds = cx.load(Width::Word, self.wrapper, iterator::ROUNDS, Heap::VOLATILE);
        let rounds = cx.with_constant(IntOp::Add, rounds, 1);
        cx.store(Width::Word, self.wrapper, iterator::ROUNDS, Heap::VOLATILE, rounds);
        let (place, old) = self.latest_value(cx);
        cx.write(Target::Memory(place), old, value)
    }

    fn finish(self, mut cx: Checking) -> Lowered {
        let types = cx.kept(VALUE).val.set();
        let receiver = Receiver::check(&mut cx, types)?;
        cx.commit(|cx| {
            let (value, key) = (cx.take_kept(VALUE), cx.end_attempt_with(RESULT));
            let copy = self.note(cx, value);
            if self.key.is_none() {
                cx.discard(key, Survivor::Ignore)
            }
            receiver.give(cx, self.key.map(|_| key), copy);
        })
    }
}
