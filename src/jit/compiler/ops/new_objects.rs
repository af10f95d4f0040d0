//! Making an object, and beginning the call of its constructor.

use super::names::{assume_not_disabled, class_operand, named_class, relative_class};
use super::objects::for_each_class;
use super::scope::checked_scope;
use super::targets::begin_known;
use crate::ffi::sys::*;
use crate::ffi::{Class, Operand, layout};
use crate::jit::compiler::model::{Checking, Committed, Hold, Lowered, MAX_FIELDS, Next, Shape, Temp, Type, Val};
use crate::jit::ir::{Call, Heap, Reason, Symbol, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `$name` in `new $name`, where that class is loaded, and `$o` in `$o::make()`
pub fn fetch_class(mut cx: Checking) -> Lowered {
    let op = cx.op();
    (op.op2().slot().is_some() && op.op1_number() & ZEND_FETCH_CLASS_MASK == ZEND_FETCH_CLASS_DEFAULT).then_some(())?;
    let input = cx.input(Port::Op2);
    cx.split(input, &[Types::STRING, Types::OBJECT.only_if(input.is_recorded)], &|mut cx, val| {
        if val.set() == Types::OBJECT {
            let class = cx.class_of(val);
            return cx.conclude_with(Types::WORD, class);
        }
        let class = named_class(&mut cx, val);
        let is_missing = cx.is_zero(class);
        cx.or_slow_path(!is_missing);
        cx.conclude_with(Types::WORD, class)
    })
}

/// `static::class`, `$o::class`
pub fn class_name(mut cx: Checking) -> Lowered {
    let class = match cx.op().op1() {
        Operand::Unused(fetch) => relative_class(&mut cx, fetch)?,
        _ => cx.read(Port::Op1, Types::OBJECT).map(|object| cx.class_of(object))?,
    };
    let name = cx.load(Width::Word, class, layout::class::NAME, Heap::NONE);
    let name = cx.string(name, Hold::Lasting);
    cx.conclude(name)
}

/// `new Node(`, `new $name(`
pub fn new_object(mut cx: Checking) -> Lowered {
    let Operand::Var(slot) = cx.op().op1() else {
        let class = class_operand(&mut cx)?;
        return construct(cx, class);
    };
    let (classes, actual) = (cx.recorded_classes()?, cx.temp(Temp::zval(slot)));
    let actual = cx.payload(actual);
    for_each_class(cx, actual, &classes, &construct)
}

fn construct(mut cx: Checking, class: Class) -> Lowered {
    let (arg_count, next) = (cx.op().extended_value(), cx.next_index());
    (class.is_instantiable() && !(class.has_destructor() && cx.is_in_callback())).then_some(())?;
    let is_plain = match class.constructor() {
        Some(constructor) => constructor.has_flag(ZEND_ACC_PUBLIC) || checked_scope(&mut cx)? == constructor.scope(),
        None => arg_count == 0 && cx.function().op(next).opcode() == ZEND_DO_FCALL,
    };
    is_plain.then(|| assume_not_disabled(&mut cx, class.address()))?;
    if class.default_properties().is_none() {
        let class = cx.address(Symbol::Class(class));
        let defaults = cx.ask(Call::ObjectDefaults { class });
        let are_unevaluated = cx.is_zero(defaults);
        cx.speculate(!are_unevaluated, Reason::Unresolved);
    }
    cx.commit_to(|cx| {
        cx.op().op1().slot().into_iter().for_each(|slot| cx.forget_temp(Temp::zval(slot)));
        let object = instantiate(cx, class);
        cx.set_result(object);
        // With no constructor, the call is skipped.
        let Some(constructor) = class.constructor() else { return Next::Opline(next + 1) };
        let this = cx.own(object.held(Hold::Heap));
        begin_known(cx, constructor, this, arg_count);
        Next::Opline(next)
    })
}

/// Whether its objects can stay in registers.
pub fn can_stay_unallocated(class: Class) -> bool {
    !class.has_destructor() && !class.has_flag(ZEND_ACC_USE_GUARDS) && class.slot_count() <= MAX_FIELDS
}

fn instantiate(cx: &mut Committed, class: Class) -> Val {
    let ty = Type::exactly(Types::OBJECT, class);
    if let Some(defaults) = class.default_properties().filter(|_| can_stay_unallocated(class)) {
        let fields = defaults.map(|default| cx.constant(default)).collect();
        return cx.new_unallocated(ty, Shape::Object(class), fields);
    }
    let class = cx.address(Symbol::Class(class));
    cx.make(ty, Call::NewObject { class })
}
