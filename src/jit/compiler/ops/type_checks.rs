//! Testing types and classes, and holding values to declared types.

use super::names::{Name, class_bound_to, is_named, memo, relative_class};
use super::objects::check_class;
use super::scope::{called_scope, checked_scope};
use crate::ffi::sys::*;
use crate::ffi::{Class, DeclaredType, Operand, Str, layout};
use crate::jit::compiler::model::{Check, Checking, Context, Input, Lowered, Type, Val, Values, check};
use crate::jit::ir::{Call, Heap, Helper, IntOp, Op, Reason, Relation, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// What to do with a value as a declared type takes it, and whether that is another value than was given.
pub type Satisfied<'a> = &'a dyn Fn(Checking, Val, bool) -> Lowered;

/// The types that satisfy a declared one whatever their value.
pub fn plain_types(declared: Option<DeclaredType>) -> Types {
    declared.map_or(Types::ANY, |declared| Types::of_mask(declared.mask()) & Types::ANY)
}

/// The classes that satisfy a type, with `self` spelled out. `parent` is left to the engine.
fn class_names(declared: DeclaredType, scope: Option<Class>) -> Vec<Str<'static>> {
    let spelled_out = |name: Str<'static>| {
        if is_named(name, b"self") { scope.map(Class::name) } else { (!is_named(name, b"parent")).then_some(name) }
    };
    let callable = (declared.mask() & MAY_BE_CALLABLE != 0).then(|| Class::closure().name());
    declared.class_names().into_iter().filter_map(spelled_out).chain(callable).collect()
}

/// Whether any value of this type satisfies the declared one as it is.
pub fn is_satisfied(ty: Type, declared: Option<DeclaredType>, scope: Option<Class>) -> bool {
    let is_instance =
        |(class, declared): (Class, _)| class_names(declared, scope).into_iter().any(|it| class.is_a_named(it));
    let rest = ty.set - plain_types(declared);
    rest.is_empty() || rest == Types::OBJECT && ty.class.zip(declared).is_some_and(is_instance)
}

/// The class that `self` means in a type of the current function, where that says `self`.
pub fn scope_for(cx: &mut Checking, declared: Option<DeclaredType>) -> Option<Class> {
    declared?.class_names().into_iter().any(|name| is_named(name, b"self")).then(|| checked_scope(cx))??
}

/// `is_int($x)`, `$x === null`
pub fn type_check(mut cx: Checking) -> Lowered {
    let (types, input) = (Types::of_mask(cx.op().extended_value()), cx.input(Port::Op1));
    // Whether a resource is still open takes more than its type.
    let val = cx.check_type(input, if types == Types::RESOURCE { Types::ANY - types } else { Types::ANY })?;
    let has_type = cx.has_type(val, types);
    if !cx.op().branches_for_next() {
        return cx.conclude_with_check(has_type);
    }
    cx.either(has_type, &|mut cx, has_type| {
        cx.learn(input.with_val(val), if has_type { types } else { Types::ANY - types });
        let result = cx.always(has_type);
        cx.conclude_with_check(result)
    })
}

/// Checks the object's class, where the opline has only ever met one and that would settle the question.
fn speculate_on_class(cx: &mut Checking, input: Input, object: Val, settles: impl Fn(&Context, Class) -> bool) -> Val {
    let class = cx.recorded_class().filter(|&class| !object.ty.exact && cx.may_exit() && settles(cx, class));
    class.and_then(|class| check_class(cx, input, object, class)).unwrap_or(object)
}

/// Whether the class's objects are instances of the class of that name, if that is known while compiling.
fn known_instance(cx: &Context, class: Class, is_exact: bool, name: Str) -> Option<bool> {
    if class.is_a_named(name) {
        return Some(true);
    }
    class_bound_to(cx, name).filter(|_| is_exact).map(|other| class.is_a(other))
}

fn is_instance_of_any(cx: &mut Values, object: Val, names: &[Str<'static>]) -> Check {
    let known: Vec<_> = names.iter().map(|&name| known_instance(cx, object.ty.class?, object.ty.exact, name)).collect();
    if known.contains(&Some(true)) {
        return cx.always(true);
    }
    let mut any = cx.int(0);
    for (&name, _) in names.iter().zip(&known).filter(|it| it.1.is_none()) {
        // What is no class now could only become an object's by `class_alias()`, which adds to the table.
        let context = if cx.environment().class_named(name).is_some() {
            cx.int(0)
        } else {
            let globals = cx.globals();
            let classes = cx.load(Width::Word, globals, layout::globals::CLASSES, Heap::NONE);
            cx.load(Width::Bits32, classes, layout::array::USED, Heap::TABLES)
        };
        let is_instance = memo(cx, Helper::IsInstance, object, Name::Literal(name), context);
        any = cx.compute(Op::Int(IntOp::Or), &[any, is_instance]);
    }
    cx.is_set(any)
}

/// `$x instanceof Node`
pub fn instance_of(mut cx: Checking) -> Lowered {
    let name = match cx.op().op2() {
        // The lowercase spelling is the cheaper to look up.
        Operand::Const(_) => cx.op().op2_literal(1)?.as_str()?,
        Operand::Unused(fetch) if fetch & ZEND_FETCH_CLASS_MASK == ZEND_FETCH_CLASS_SELF => {
            checked_scope(&mut cx)??.name()
        }
        Operand::Unused(fetch) => return instance_of_relative(cx, fetch),
        _ => return None,
    };
    let input = cx.input(Port::Op1);
    cx.split(input, &[Types::OBJECT, Types::ANY - Types::OBJECT], &|mut cx, val| {
        let is_instance = if val.set() == Types::OBJECT {
            let object =
                speculate_on_class(&mut cx, input, val, |cx, class| known_instance(cx, class, true, name).is_some());
            is_instance_of_any(&mut cx, object, &[name])
        } else {
            cx.always(false)
        };
        cx.conclude_with_check(is_instance)
    })
}

/// `$x instanceof static`
fn instance_of_relative(mut cx: Checking, fetch: u32) -> Lowered {
    let (ancestor, input) = (relative_class(&mut cx, fetch)?, cx.input(Port::Op1));
    cx.split(input, &[Types::OBJECT, Types::ANY - Types::OBJECT], &|mut cx, val| {
        let answer = if val.set() == Types::OBJECT {
            let class = cx.class_of(val);
            cx.ask(Call::InheritsFrom { class, ancestor })
        } else {
            cx.int(0)
        };
        let is_instance = cx.is_set(answer);
        cx.conclude_with_check(is_instance)
    })
}

/// Lowers the rest of the opline with the input as the type takes it. `scope` is what `self` means in that.
/// `is_profiled` says that the opline's profile has this value's classes.
pub fn satisfy(
    mut cx: Checking,
    input: Input,
    declared: Option<DeclaredType>,
    scope: Option<Class>,
    is_profiled: bool,
    then: Satisfied,
) -> Lowered {
    let (val, plain) = (cx.current_value(input), plain_types(declared));
    let Some(declared) = declared.filter(|_| !is_satisfied(val.ty, declared, scope)) else {
        let val = if val.set().within(Types::ANY) && is_profiled { val } else { cx.check_type(input, Types::ANY)? };
        return then(cx, val, false);
    };
    let (names, is_static) = (class_names(declared, scope), declared.mask() & MAY_BE_STATIC != 0);
    let objects = Types::OBJECT.only_if(!names.is_empty() || is_static);
    let widened = Types::INT.only_if(plain.contains(Types::FLOAT));
    cx.split(input, &[plain, objects - plain, widened - plain], &|mut cx, val| match val.set() {
        set if set.within(plain) => then(cx, val, false),
        Types::INT => {
            let converted = cx.as_float(val);
            let converted = cx.typed(Types::FLOAT, converted);
            then(cx, converted, true)
        }
        _ if is_static && cx.is_this(val) => then(cx, val, false),
        _ if names.is_empty() => {
            let called = called_scope(&mut cx)?;
            let is_called_class = check(Relation::Equal, cx.class_of(val), cx.payload(called));
            cx.speculate(is_called_class, Reason::Class);
            then(cx, val, false)
        }
        _ => {
            let is_open = is_profiled && !is_satisfied(val.ty, Some(declared), scope);
            let settles = |_: &Context, class: Class| is_open && names.iter().any(|&name| class.is_a_named(name));
            let object = speculate_on_class(&mut cx, input, val, settles);
            let is_instance = is_instance_of_any(&mut cx, object, &names);
            cx.assume(is_instance, Reason::Class);
            then(cx, object, false)
        }
    })
}
