//! `array_map()`, `array_filter()`, `array_reduce()` and `array_any()`'s family as loops, with a closure inlined.

use super::ending::Ending;
use crate::builtins::Iteration;
use crate::ffi::layout::{self, bucket};
use crate::ffi::{Callable, Class, Op, OpArray, Zval, sys};
use crate::jit::compiler::model::{Checking, Committed, Hold, Input, Lowered, Next, Place, RESULT, Val, Values};
use crate::jit::compiler::ops::callbacks::{call_back, can_call_back, step};
use crate::jit::compiler::ops::iteration::with_key_of;
use crate::jit::compiler::ops::names::is_named;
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
    function: Callable,
}

/// `array_map(fn ($x) => $x * 2, $a)`, `array_filter($a, $f)`, `array_reduce($a, $f, 0)`, `array_any($a, $f)`
pub fn iterate(mut cx: Checking, iteration: Iteration, args: &[Input]) -> Lowered {
    let (array, callback, initial) = match (iteration, args) {
        (Iteration::Map, &[callback, array]) | (_, &[array, callback]) => (array, callback, None),
        (Iteration::Reduce, &[array, callback, initial]) => (array, callback, Some(initial)),
        _ => return None,
    };
    let function = expected_closure(&cx, iteration)?;
    check_closure(&mut cx, callback, function)?;
    let array = cx.check_type(array, Types::ARRAY)?;
    let initial = match initial {
        Some(initial) => cx.check_type_loosely(initial, Types::ANY)?,
        None => cx.bare(Types::NULL),
    };
    cx.materialize(initial);
    let pass = Pass { iteration, table: cx.payload(array), function };
    let count = count_of(&mut cx, array);
    let is_empty = cx.is_zero(count);
    cx.either(!is_empty, &|cx, has_elements| {
        if !has_elements {
            return Ending::Call.finish(cx, |cx| match iteration {
                Iteration::Map => cx.own(array.held(Hold::Heap)),
                Iteration::Reduce => cx.own(initial.held(Hold::Heap)),
                Iteration::Filter => cx.new_list(&[]),
                search => without_match(cx, search),
            });
        }
        let start = |cx: &mut Committed| {
            let zero = cx.int(0);
            let outcome = match iteration {
                Iteration::Map => cx.make(Types::ARRAY, Call::NewArray { capacity: count }),
                Iteration::Filter => cx.make(Types::ARRAY, Call::NewArray { capacity: zero }),
                Iteration::Reduce => cx.own(initial.held(Hold::Heap)),
                search => without_match(cx, search),
            };
            vec![cx.typed(Types::INT, zero), outcome]
        };
        cx.attempt(start, step(move |cx| cx.proceed(|_| Next::Loop(step(move |cx| pass.visit(cx))))))
    })
}

/// What a search gives that does not stop early.
fn without_match(cx: &mut Values, search: Iteration) -> Val {
    cx.bare(match search {
        Iteration::Any => Types::FALSE,
        Iteration::All => Types::TRUE,
        _ => Types::NULL,
    })
}

/// Whether a function could tell that it was given more arguments than it has parameters.
fn may_read_extra_arguments(code: OpArray) -> bool {
    let reads =
        |op: Op| matches!(op.opcode(), sys::ZEND_FUNC_GET_ARGS | sys::ZEND_FUNC_NUM_ARGS | sys::ZEND_RECV_VARIADIC);
    // Any other builtin that looks at them needs a frame, and so is not inlined.
    let names_reader = |literal: Zval| literal.as_str().is_some_and(|name| is_named(name, b"func_get_args"));
    code.ops().any(reads) || code.literal_values().any(names_reader)
}

/// How many arguments the inlined closure gets. A search's gets the key only if it has a parameter for that.
fn argument_count(iteration: Iteration, closure: Callable) -> Option<u32> {
    match iteration {
        Iteration::Map | Iteration::Filter => Some(1),
        Iteration::Reduce => Some(2),
        _ if closure.parameter_count() >= 2 => Some(2),
        _ => (!may_read_extra_arguments(closure.code()?)).then_some(1),
    }
}

/// The one closure that the call has been given, if that can be inlined.
fn expected_closure(cx: &Checking, iteration: Iteration) -> Option<Callable> {
    let mut closures = cx.site().callees(cx.op()).into_iter().filter(|callee| callee.has_flag(sys::ZEND_ACC_CLOSURE));
    let closure = closures.next().filter(|_| cx.may_attempt() && closures.next().is_none())?;
    can_call_back(cx, closure, argument_count(iteration, closure)?).then_some(closure)
}

fn check_closure(cx: &mut Checking, callback: Input, function: Callable) -> Option<()> {
    let object = cx.check_type(callback, Types::OBJECT)?;
    let closure = check_class(cx, callback, object, Class::closure())?;
    if let Some(declaration) = cx.unallocated(closure).and_then(|fresh| Some(fresh.closure()?.function)) {
        // A change to what is unallocated could not be taken back.
        cx.materialize_fields(closure);
        return (declaration.code()?.opcodes_address() == function.code()?.opcodes_address()).then_some(());
    }
    let payload = cx.payload(closure);
    let oplines = cx.load(Width::Word, payload, layout::closure::FUNCTION + layout::function::OPCODES, Heap::NONE);
    let is_expected = cx.points_to(oplines, Symbol::Opline(function.code()?, 0));
    cx.speculate(is_expected, Reason::Target);
    Some(())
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
                let ask = |mut cx: Checking, args: &[Val]| {
                    let closure = cx.attempted_argument(self.iteration.callback_index());
                    call_back(cx, self.function, closure, args, step(move |cx| self.use_result(cx, position, element)))
                };
                match self.iteration {
                    Iteration::Reduce => {
                        let carried = cx.kept(OUTCOME).val;
                        ask(cx, &[carried, element])
                    }
                    _ if argument_count(self.iteration, self.function)? == 1 => ask(cx, &[element]),
                    _ => self.with_key(cx, position, &|cx, key| ask(cx, &[element, key])),
                }
            })
        })
    }

    /// Lowers the rest of the step for each kind of key that the position may have.
    fn with_key(self, mut cx: Checking, position: Value, lower: &dyn Fn(Checking, Val) -> Lowered) -> Lowered {
        let is_packed = is_packed(&mut cx, self.table);
        cx.either(is_packed, &|mut cx, is_packed| {
            if is_packed {
                let key = cx.typed(Types::INT, position);
                return lower(cx, key);
            }
            let bucket = nth_element(&mut cx, self.table, position, layout::BUCKET_SIZE);
            with_key_of(cx, bucket, None, lower)
        })
    }

    /// Ends a search at this element.
    fn stop(self, cx: Checking, position: Value, element: Val) -> Lowered {
        let give = |cx: Checking, result: Val| {
            Ending::Call.finish(cx, |cx| {
                let result = cx.own(result);
                cx.end_attempt();
                result
            })
        };
        match self.iteration {
            Iteration::Find => give(cx, element),
            Iteration::FindKey => self.with_key(cx, position, &give),
            search => Ending::Call.finish(cx, |cx| {
                cx.end_attempt();
                cx.bare(if search == Iteration::Any { Types::TRUE } else { Types::FALSE })
            }),
        }
    }

    fn use_result(self, mut cx: Checking, position: Value, element: Val) -> Lowered {
        match self.iteration {
            Iteration::Map => self.add(cx, position, &|cx| cx.take_kept(RESULT)),
            Iteration::Reduce => cx.proceed(|cx| {
                let carried = cx.take_kept(RESULT);
                let carried = cx.own(carried);
                cx.keep(OUTCOME, carried);
                advance(cx, position)
            }),
            test => {
                let answer = cx.kept(RESULT);
                with_truth(cx, answer, Types::ANY, &|cx, is_true| {
                    cx.either(if test == Iteration::All { !is_true } else { is_true }, &|cx, is_match| match test {
                        _ if !is_match => cx.proceed(|cx| advance(cx, position)),
                        Iteration::Filter => self.add(cx, position, &|_| element),
                        _ => self.stop(cx, position, element),
                    })
                })
            }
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
