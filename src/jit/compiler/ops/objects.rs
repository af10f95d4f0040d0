//! The object that an opline works on, and its class.

use super::names::assume_not_disabled;
use super::places;
use super::scope::{checked_scope, method_has_this};
use crate::ffi::{Class, Operand, engine, layout, sys};
use crate::jit::compiler::model::{Checking, Committed, Input, Lowered, Type, Val, Values};
use crate::jit::ir::{Heap, Reason, Relation, Symbol, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// Op1 as an object. For a write it may be the result of a fetch for writing.
pub fn object_operand(cx: &mut Checking) -> Option<(Input, Val)> {
    let input = match cx.op().op1() {
        Operand::Unused(_) => {
            let input = cx.this_input();
            let mut this = input.val;
            if let (None, Some(true)) = (this.ty.class, method_has_this(cx)) {
                this.ty.class = checked_scope(cx).flatten();
                this.ty.exact = this.ty.class.is_some_and(|class| class.has_flag(sys::ZEND_ACC_FINAL));
            }
            return Some((input.with_val(this), this));
        }
        operand @ Operand::Var(_) if cx.type_of(operand) == Some(Types::INDIRECT) => places::target(cx, Port::Op1)?.1,
        _ => cx.input(Port::Op1),
    };
    let object = cx.check_type(input, Types::OBJECT)?;
    Some((input, object))
}

/// Uses up op1, which holds the object.
pub fn take_object(cx: &mut Committed, object: Val) -> Val {
    if cx.op().op1().is_used() { cx.take(Port::Op1, object).with_type(object.ty) } else { object }
}

/// Notes that the object is of that very class.
pub fn learn_class(cx: &mut Checking, input: Input, object: Val, class: Class) -> Val {
    cx.learn_class(input, Some(class), true);
    object.with_type(Type::exactly(Types::OBJECT, class))
}

/// Checks that it is. `None` if it is known to be of another.
pub fn check_class(cx: &mut Checking, input: Input, object: Val, class: Class) -> Option<Val> {
    object.ty.exact_class().is_none_or(|exact| exact == class).then_some(())?;
    let actual = cx.class_of(object);
    let is_expected = cx.points_to(actual, Symbol::Class(class));
    cx.speculate(is_expected, Reason::Class);
    Some(learn_class(cx, input, object, class))
}

/// Op1, checked to be an object of that very class, as that is in every process.
pub fn object_of_class(cx: &mut Checking, class: Class) -> Option<Val> {
    let (input, object) = object_operand(cx)?;
    let object = check_class(cx, input, object, class)?;
    assume_not_disabled(cx, class.address());
    Some(object)
}

/// Of an object's undeclared properties, and of the others once something has listed them. Null if it has none.
pub fn table_of(cx: &mut Values, object: Value) -> Value {
    cx.load(Width::Word, object, layout::object::DYNAMIC_PROPERTIES, Heap::ARRAY)
}

pub fn check_not_lazy(cx: &mut Checking, object: Value) {
    if let Some((offset, bits)) = engine::LAZY_OBJECT_FLAGS {
        let flags = cx.load(Width::Bits32, object, offset, Heap::TABLES);
        let is_lazy = cx.compared(Relation::AnyBits, flags, bits);
        cx.speculate(!is_lazy, Reason::Property);
    }
}

/// Lowers the rest of the opline for each of the classes that the address may be. Any other goes to the handler.
pub fn for_each_class(
    mut cx: Checking,
    actual: Value,
    classes: &[Class],
    lower: &dyn Fn(Checking, Class) -> Lowered,
) -> Lowered {
    let (&last, others) = classes.split_last()?;
    for &class in others {
        let is_it = cx.points_to(actual, Symbol::Class(class));
        cx.when(is_it, |cx| lower(cx, class));
    }
    let is_last = cx.points_to(actual, Symbol::Class(last));
    cx.speculate(is_last, Reason::Class);
    lower(cx, last)
}

/// Likewise for an object, which `lower` gets with that very class.
pub fn dispatch_on_class(
    mut cx: Checking,
    input: Input,
    object: Val,
    classes: &[Class],
    lower: &dyn Fn(Checking, Class, Val) -> Lowered,
) -> Lowered {
    let (actual, exact) = (cx.class_of(object), object.ty.exact_class());
    for_each_class(cx, actual, exact.as_ref().map_or(classes, std::slice::from_ref), &|mut cx, class| {
        let object = learn_class(&mut cx, input, object, class);
        lower(cx, class, object)
    })
}
