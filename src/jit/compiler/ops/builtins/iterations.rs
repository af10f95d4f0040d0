//! `array_map()`, `array_filter()` and `array_reduce()` as loops, with a closure inlined.

use super::ending::Ending;
use crate::builtins::Iteration;
use crate::ffi::layout::{self, bucket};
use crate::ffi::{Callable, Class, sys};
use crate::jit::compiler::model::{Checking, Committed, Hold, Input, Lowered, Next, Place, RESULT, Val, Values};
use crate::jit::compiler::ops::callbacks::{call_back, can_call_back, step};
use crate::jit::compiler::ops::objects::check_class;
use crate::jit::compiler::ops::tables::{count_of, is_below_used, is_packed, nth_element, push_or_insert};
use crate::jit::compiler::ops::truth::with_truth;
use crate::jit::ir::{Call, Heap, IntOp, Reason, Symbol, Value, Width};
use crate::jit::types::Types;

/// What the attempt keeps: how far it is, and the array that it builds or the value that it carries.
const POSITION: usize = RESULT + 1;
const OUTCOME: usize = RESULT + 2;

#[derive(Clone, Copy)]
struct Pass {
    iteration: Iteration,
    table: Value,
    closure: Val,
    function: Callable,
}

/// `array_map(fn ($x) => $x * 2, $a)`, `array_filter($a, $f)`, `array_reduce($a, $f, 0)`
pub fn iterate(mut cx: Checking, iteration: Iteration, args: &[Input]) -> Lowered {
    let (array, callback, initial) = match (iteration, args) {
        (Iteration::Map, &[callback, array]) | (Iteration::Filter | Iteration::Reduce, &[array, callback]) => {
            (array, callback, None)
        }
        (Iteration::Reduce, &[array, callback, initial]) => (array, callback, Some(initial)),
        _ => return None,
    };
    let function = expected_closure(&cx, 1 + u32::from(iteration == Iteration::Reduce))?;
    let (closure, array) = (check_closure(&mut cx, callback, function)?, cx.check_type(array, Types::ARRAY)?);
    let initial = match initial {
        Some(initial) => cx.check_type_loosely(initial, Types::ANY)?,
        None => cx.bare(Types::NULL),
    };
    cx.materialize(initial);
    let pass = Pass { iteration, table: cx.payload(array), closure, function };
    let count = count_of(&mut cx, array);
    let is_empty = cx.is_zero(count);
    cx.either(!is_empty, &|cx, has_elements| {
        if !has_elements {
            return Ending::Call.finish(cx, |cx| match iteration {
                Iteration::Map => cx.own(array.held(Hold::Heap)),
                Iteration::Reduce => cx.own(initial.held(Hold::Heap)),
                Iteration::Filter => cx.new_list(&[]),
            });
        }
        let start = |cx: &mut Committed| {
            let zero = cx.int(0);
            let outcome = match iteration {
                Iteration::Map => cx.make(Types::ARRAY, Call::NewArray { capacity: count }),
                Iteration::Filter => cx.make(Types::ARRAY, Call::NewArray { capacity: zero }),
                Iteration::Reduce => cx.own(initial.held(Hold::Heap)),
            };
            vec![cx.typed(Types::INT, zero), outcome]
        };
        cx.attempt(start, step(move |cx| cx.proceed(|_| Next::Loop(step(move |cx| pass.visit(cx))))))
    })
}

/// The one closure that the call has been given, if that can be inlined.
fn expected_closure(cx: &Checking, arg_count: u32) -> Option<Callable> {
    let mut closures = cx.site().callees(cx.op()).into_iter().filter(|callee| callee.has_flag(sys::ZEND_ACC_CLOSURE));
    let closure = closures.next().filter(|_| cx.may_attempt() && closures.next().is_none())?;
    can_call_back(cx, closure, arg_count).then_some(closure)
}

fn check_closure(cx: &mut Checking, callback: Input, function: Callable) -> Option<Val> {
    let object = cx.check_type(callback, Types::OBJECT)?;
    let closure = check_class(cx, callback, object, Class::closure())?;
    let payload = cx.payload(closure);
    let oplines = cx.load(Width::Word, payload, layout::closure::FUNCTION + layout::function::OPCODES, Heap::NONE);
    let is_expected = cx.points_to(oplines, Symbol::Opline(function.code()?, 0));
    cx.speculate(is_expected, Reason::Target);
    Some(closure)
}

impl Pass {
    fn element_at(self, cx: &mut Values, position: Value) -> Value {
        let is_packed = is_packed(cx, self.table);
        let [in_list, in_map] =
            [layout::ZVAL_SIZE, layout::BUCKET_SIZE].map(|size| nth_element(cx, self.table, position, size));
        cx.select(is_packed, in_list, in_map)
    }

    fn visit(self, mut cx: Checking) -> Lowered {
        let position = cx.kept(POSITION).val;
        let position = cx.payload(position);
        let has_more = is_below_used(&mut cx, self.table, position);
        cx.either(has_more, &|mut cx, has_more| {
            if !has_more {
                return Ending::Call.finish(cx, |cx| cx.end_attempt_with(OUTCOME));
            }
            let address = self.element_at(&mut cx, position);
            let element = cx.load_zval(Place::element(address), Types::VARIABLE, Hold::Heap);
            let is_hole = cx.has_type(element, Types::UNDEF);
            cx.either(!is_hole, &|mut cx, is_there| {
                if !is_there {
                    return cx.proceed(|cx| advance(cx, position));
                }
                let element = cx.check_type_loosely(element.into(), Types::ANY)?;
                let carried = (self.iteration == Iteration::Reduce).then(|| cx.kept(OUTCOME).val);
                let args: Vec<_> = carried.into_iter().chain([element]).collect();
                call_back(
                    cx,
                    self.function,
                    self.closure,
                    &args,
                    step(move |cx| self.use_result(cx, position, element)),
                )
            })
        })
    }

    fn use_result(self, mut cx: Checking, position: Value, element: Val) -> Lowered {
        match self.iteration {
            Iteration::Map => self.add(cx, position, &|cx| cx.take_kept(RESULT)),
            Iteration::Filter => {
                let answer = cx.kept(RESULT);
                with_truth(cx, answer, Types::ANY, &|cx, is_kept| {
                    cx.either(is_kept, &|cx, is_kept| {
                        if is_kept {
                            self.add(cx, position, &|_| element)
                        } else {
                            cx.proceed(|cx| advance(cx, position))
                        }
                    })
                })
            }
            Iteration::Reduce => cx.proceed(|cx| {
                let carried = cx.take_kept(RESULT);
                let carried = cx.own(carried);
                cx.keep(OUTCOME, carried);
                advance(cx, position)
            }),
        }
    }

    /// Adds a value to the new array, under the key that the old one has at that position.
    fn add(self, mut cx: Checking, position: Value, value: &dyn Fn(&mut Committed) -> Val) -> Lowered {
        let (array, is_packed) = (cx.kept(OUTCOME).val, is_packed(&mut cx, self.table));
        let array = cx.payload(array);
        cx.either(is_packed, &|cx, is_packed| {
            cx.proceed(|cx| {
                let element = if is_packed {
                    let key = cx.typed(Types::INT, position);
                    push_or_insert(cx, array, key)
                } else {
                    let bucket = nth_element(cx, self.table, position, layout::BUCKET_SIZE);
                    insert_key_of(cx, array, bucket)
                };
                let value = value(cx);
                cx.initialise(Place::element(element), value);
                advance(cx, position)
            })
        })
    }
}

fn insert_key_of(cx: &mut Committed, array: Value, bucket: Value) -> Value {
    let name = cx.load(Width::Word, bucket, bucket::KEY, Heap::ARRAY);
    let (choice, is_number) = (cx.choice(false), cx.is_zero(name));
    cx.only_if(&choice, is_number);
    let key = cx.load(Width::Word, bucket, bucket::HASH, Heap::ARRAY);
    let element = cx.call(Call::InsertIndex { array, key });
    cx.otherwise(&choice, element);
    let element = cx.call(Call::InsertName { array, key: name });
    cx.end_choice(choice, element)
}

fn advance(cx: &mut Committed, position: Value) -> Next {
    let (next, null) = (cx.with_constant(IntOp::Add, position, 1), cx.bare(Types::NULL));
    let next = cx.typed(Types::INT, next);
    cx.keep(POSITION, next);
    cx.keep(RESULT, null);
    Next::Repeat
}
