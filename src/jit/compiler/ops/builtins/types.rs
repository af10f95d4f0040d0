//! Builtins that ask what a value is.

use super::ending::Ending;
use crate::ffi::{Callable, Class, Protocol, layout};
use crate::jit::compiler::model::{Checking, Hold, Input, Lowered, RESULT, Val};
use crate::jit::compiler::ops::callbacks::{call_back, can_call_back, step};
use crate::jit::compiler::ops::names::{Name, may_name_function, memo};
use crate::jit::compiler::ops::objects::check_class;
use crate::jit::compiler::ops::results::result_type;
use crate::jit::compiler::ops::scope::scope_value;
use crate::jit::ir::{Call, Heap, Helper, Reason, Relation, UNDECIDED, Width};
use crate::jit::types::Types;

/// `is_int($x)` in a namespace, `is_scalar($x)`
pub fn has_type(mut cx: Checking, types: Types, value: Input, ending: Ending) -> Lowered {
    let has_type = cx.check_type(value, Types::ANY).map(|val| cx.has_type(val, types))?;
    ending.answer(cx, has_type)
}

/// `get_class($o)`
pub fn class_name(mut cx: Checking, object: Input, ending: Ending) -> Lowered {
    let class = cx.check_type(object, Types::OBJECT).map(|object| cx.class_of(object))?;
    let name = cx.load(Width::Word, class, layout::class::NAME, Heap::NONE);
    ending.finish(cx, |cx| cx.string(name, Hold::Lasting))
}

/// `method_exists($o, $name)`
pub fn has_method(mut cx: Checking, object: Input, name: Input, ending: Ending) -> Lowered {
    let (object, name) = (cx.check_type(object, Types::OBJECT)?, cx.check_type(name, Types::STRING)?);
    let none = cx.int(0);
    let answer = memo(&mut cx, Helper::HasMethod, object, Name::Computed(name), none);
    let is_undecided = cx.compared(Relation::Equal, answer, UNDECIDED);
    cx.assume(!is_undecided, Reason::Class);
    let has_method = cx.is_set(answer);
    ending.answer(cx, has_method)
}

/// `is_callable($x)`. Only the engine can refuse a name, a pair or an object, since it may autoload or find `__call()`.
pub fn is_callable(cx: Checking, value: Input, ending: Ending) -> Lowered {
    let candidates = Types::STRING | Types::ARRAY | Types::OBJECT;
    cx.split(value, &[candidates, Types::ANY - candidates], &|mut cx, val| {
        let is_candidate = val.set().within(candidates);
        if is_candidate && val.ty.exact_class() != Some(Class::closure()) {
            let (payload, tag, scope) = (cx.bits(val), cx.tag(val), scope_value(&mut cx));
            let answer = cx.ask(Call::IsSurelyCallable { payload, tag, scope });
            let is_sure = cx.is_set(answer);
            cx.or_slow_path(is_sure);
        }
        let answer = cx.always(is_candidate);
        ending.answer(cx, answer)
    })
}

/// The one `count()` method that the current call of `count()` has led to.
fn count_method(cx: &Checking) -> Option<Callable> {
    let mut methods = cx.site().callees(cx.op()).into_iter().filter(|callee| callee.code().is_some());
    let method = methods.next().filter(|_| methods.next().is_none() && cx.may_attempt())?;
    let is_count = method.scope()?.protocol_method(Protocol::Count)?.address() == method.address();
    (is_count && result_type(cx, method).set == Types::INT && can_call_back(cx, method, 0)).then_some(method)
}

pub fn expects_countable(cx: &Checking) -> bool {
    count_method(cx).is_some()
}

/// `count($o)` in a namespace, for an object of the very class that declares the method
pub fn count(mut cx: Checking, input: Input) -> Lowered {
    let method = count_method(&cx).filter(|&method| may_name_function(&cx, method))?;
    let (class, object) = (method.scope()?, cx.check_type(input, Types::OBJECT)?);
    let object = check_class(&mut cx, input, object, class)?;
    cx.materialize(object);
    let object = cx.current_value(input);
    let finish = step(|cx| Ending::Call.finish(cx, |cx| cx.end_attempt_with(RESULT)));
    cx.attempt(|_| Vec::new(), step(move |cx| call_back(cx, method, object, &[], finish.clone())))
}

/// `assert($x > 0)`, where that holds
pub fn assert(mut cx: Checking, condition: Input, description: Val, ending: Ending) -> Lowered {
    (description.set() == Types::STRING).then_some(())?;
    let holds = cx.check_type(condition, Types::BOOL).map(|val| cx.has_type(val, Types::TRUE))?;
    cx.assume(holds, Reason::Value);
    ending.finish(cx, |cx| cx.bare(Types::TRUE))
}
