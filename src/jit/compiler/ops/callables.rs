//! Beginning the call of a value: a closure, an object with `__invoke()`, a name, or a pair of a receiver and a name.

use super::names::{Name, assume_not_disabled, memo, named_class};
use super::objects::dispatch_on_class;
use super::scope::scope_value;
use super::spread::dense_elements;
use super::tables::count_of;
use super::targets::{begin_at, begin_known, instance_method, scope_word};
use crate::ffi::sys::*;
use crate::ffi::{Callable, Class, Operand, Protocol, layout};
use crate::jit::compiler::model::{CallKind, Checking, Committed, Input, Lowered, Val};
use crate::jit::ir::{Call, Heap, Helper, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `$f(`, `call_user_func($f,`
pub fn begin_call(mut cx: Checking) -> Lowered {
    let input = cx.input(Port::Op2);
    let is_certain = input.is_recorded || input.expected.code().is_some();
    let kinds = [Types::OBJECT, Types::STRING.only_if(is_certain), Types::ARRAY.only_if(is_certain)];
    cx.split(input, &kinds, &|cx, callable| match callable.set() {
        Types::OBJECT => begin_object_call(cx, input, callable),
        Types::STRING => begin_named_call(cx, callable),
        _ => begin_pair_call(cx, callable),
    })
}

fn begin_object_call(cx: Checking, input: Input, object: Val) -> Lowered {
    let (classes, arg_count) =
        (cx.recorded_classes().unwrap_or_else(|| vec![Class::closure()]), cx.op().extended_value());
    dispatch_on_class(cx, input, object, &classes, &|mut cx, class, object| {
        let take = |cx: &mut Committed| cx.take(Port::Op2, object).with_type(object.ty);
        if class == Class::closure() {
            return cx.commit(|cx| {
                let (closure, no_scope) = (take(cx), scope_word(cx, None));
                cx.begin_call(CallKind::Closure { known: None }, closure, no_scope, arg_count);
            });
        }
        let is_plain = |method: &Callable| method.code().is_some() && method.has_flag(ZEND_ACC_PUBLIC);
        let method = class.protocol_method(Protocol::Invoke).filter(is_plain)?;
        assume_not_disabled(&mut cx, class.address());
        cx.commit(|cx| {
            let this = take(cx);
            begin_known(cx, method, this, arg_count);
        })
    })
}

/// `function` is zero where only the engine can find it. `this` is only asked for where it is not.
fn begin_found(mut cx: Checking, function: Value, this: impl FnOnce(&mut Committed) -> Val) -> Lowered {
    let (is_unusual, arg_count) = (cx.is_zero(function), cx.op().extended_value());
    cx.speculate(!is_unusual, Reason::Target);
    cx.commit(|cx| {
        let this = this(cx);
        begin_at(cx, None, function, this, arg_count);
        cx.consume(Port::Op2);
    })
}

/// `'trim'`, `'Cache::get'`
fn begin_named_call(mut cx: Checking, name: Val) -> Lowered {
    let (name, scope) = (cx.payload(name), scope_value(&mut cx));
    let function = cx.ask(Call::FunctionOfName { name, scope });
    begin_found(cx, function, |cx| {
        let class = cx.load(Width::Word, function, layout::function::SCOPE, Heap::NONE);
        cx.typed(Types::WORD, class)
    })
}

/// `[$object, 'method']`, `[Cache::class, 'get']`
fn begin_pair_call(mut cx: Checking, pair: Val) -> Lowered {
    // Releasing it could start the cycle collector, and the engine does that before the call is begun.
    let holds_count = cx.unallocated(pair).is_none_or(|fresh| fresh.field_count() != 2 || fresh.owns(0));
    let is_temporary =
        !matches!(cx.op().op2(), Operand::Cv(_)) && cx.input_as_is(Port::Op2).is_some_and(|it| it.val.is_owned());
    (!(is_temporary && holds_count)).then_some(())?;
    let count = count_of(&mut cx, pair);
    let is_pair = cx.compared(Relation::Equal, count, 2);
    cx.speculate(is_pair, Reason::Value);
    let [receiver, name] = dense_elements(&mut cx, pair, 0..2)?[..] else { return None };
    let (name, scope) = (cx.check_type(name.into(), Types::STRING)?, scope_value(&mut cx));
    let seen = cx.observed(Port::Found).map_or(Types::ANY, |it| it.types);
    let receiver = Input::from(receiver);
    let receiver =
        receiver.expecting(Some(receiver.expected & seen).filter(|it| !it.is_empty()).unwrap_or(receiver.expected));
    cx.split(receiver, &[Types::OBJECT, Types::STRING], &|mut cx, receiver| {
        if receiver.set() == Types::STRING {
            let (class, name) = (named_class(&mut cx, receiver), cx.payload(name));
            let method = cx.ask(Call::StaticMethodOfName { class, name, scope });
            return begin_found(cx, method, |cx| cx.typed(Types::WORD, class));
        }
        let literal = receiver.ty.exact_class().zip(cx.literal(name).and_then(|it| it.as_str()));
        if let Some((class, method)) =
            literal.and_then(|(class, name)| Some((class, instance_method(&mut cx, class, name, false)?)))
        {
            assume_not_disabled(&mut cx, class.address());
            let arg_count = cx.op().extended_value();
            return cx.commit(|cx| {
                begin_known(cx, method, receiver, arg_count);
                cx.consume(Port::Op2);
            });
        }
        let method = memo(&mut cx, Helper::FindMethod, receiver, Name::Computed(name), scope);
        begin_found(cx, method, |_| receiver)
    })
}
