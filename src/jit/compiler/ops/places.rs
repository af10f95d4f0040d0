//! Reading a zval in memory, and finding what an opline is to write.

use crate::ffi::{Operand, engine, layout, sys};
use crate::jit::compiler::model::{Checking, Hold, Input, Lowered, Place, Target, Val, Values};
use crate::jit::ir::{Heap, IntOp, Reason, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The place itself, or that of the value of a reference in it.
pub fn past_any_reference(cx: &mut Values, place: Place) -> Place {
    let val = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
    let (is_reference, reference) = (cx.has_type(val, Types::REFERENCE), cx.payload(val));
    let behind = cx.with_constant(IntOp::Add, reference, layout::reference::VALUE);
    let direct = cx.with_constant(IntOp::Add, place.base, place.offset);
    Place { base: cx.select(is_reference, behind, direct), offset: 0, heap: place.heap | Heap::REFERENCE }
}

/// The element or property that the opline has found, through a reference if one is expected.
pub fn found_at(cx: &mut Checking, place: Place) -> Input {
    let val = if cx.is_sometimes_reference(Port::Found) {
        let place = past_any_reference(cx, place);
        cx.load_zval(place, Types::VARIABLE - Types::REFERENCE, Hold::Heap)
    } else {
        cx.load_zval(place, Types::VARIABLE, Hold::Heap)
    };
    cx.examine(val.into(), Port::Found).0
}

/// Gives what was found as the result; null for an undefined value if the opline is quiet about that.
pub fn conclude_fetch(mut cx: Checking, found: Input, is_quiet: bool) -> Lowered {
    if !is_quiet {
        let val = cx.check_type(found, Types::ANY)?;
        return cx.conclude(val);
    }
    cx.split(found, &[Types::ANY, Types::UNDEF], &|mut cx, val| {
        let result = if val.set() == Types::UNDEF { cx.bare(Types::NULL) } else { val };
        cx.conclude(result)
    })
}

/// Gives a pointer to the place as the result of a fetch for writing.
pub fn conclude_with_pointer(mut cx: Checking, place: Place) -> Lowered {
    let pointer = cx.pointer_to(place);
    cx.conclude(pointer)
}

/// A place to write, with what it holds now, through a reference if one is expected.
pub fn target_at(cx: &mut Checking, place: Place, types: Types, port: Port) -> (Target, Input) {
    let val = cx.load_zval(place, types, Hold::Heap);
    let (input, referent) = cx.examine(val.into(), port);
    (referent.map_or(Target::Memory(place), Target::Referent), input)
}

/// Likewise for an operand: a variable, or the result of a fetch for writing.
pub fn target(cx: &mut Checking, port: Port) -> Option<(Target, Input)> {
    if let Operand::Cv(slot) = cx.operand(port) {
        let variable = cx.variable(slot.0);
        let (input, referent) = cx.examine(variable, port);
        return Some((referent.map_or(Target::Variable(slot.0), Target::Referent), input));
    }
    let place = pointee(cx, port)?;
    Some(target_at(cx, place, Types::VARIABLE, port))
}

/// What an operand points to, which is checked to be the result of a fetch for writing.
pub fn pointee(cx: &mut Checking, port: Port) -> Option<Place> {
    let pointer = cx.input_as_is(port)?;
    let address = cx.payload(pointer.val);
    let place = cx.pointee(address).filter(|_| pointer.val.set() == Types::INDIRECT);
    // A pointer of unknown origin may be to a variable whose value is cached.
    if !pointer.val.set().contains(Types::INDIRECT) || place.is_none() && cx.has_exposed_variables() {
        return None;
    }
    let is_indirect = cx.has_type(pointer.val, Types::INDIRECT);
    cx.speculate(is_indirect, Reason::Type);
    cx.learn(pointer, Types::INDIRECT);
    Some(place.unwrap_or(Place { base: address, offset: 0, heap: Heap::ANY_ZVAL }))
}

/// Checks that `old` may give way to a value of these types.
/// Returns it as the checks have left it.
pub fn allow_replacing(cx: &mut Checking, target: Target, mut old: Val, new: Types) -> Val {
    // Where the engine reads the result last, a destructor of `old` could change it.
    let is_private = matches!(target, Target::Variable(_)) && !cx.current().flow.facts.has_dynamic_locals();
    let gives_it = cx.wants_result() && cx.op().opcode() != sys::ZEND_FE_FETCH_R;
    if engine::ASSIGNS_RESULT_LAST && gives_it && !is_private {
        let may_run_code = cx.has_type(old, Types::OBJECT | Types::ARRAY);
        cx.speculate(!may_run_code, Reason::Destructor);
    }
    if cx.is_in_callback() && matches!(target, Target::Memory(_) | Target::Referent(_)) {
        let is_container = cx.has_type(old, Types::CONTAINER);
        cx.assume(!is_container, Reason::Destructor);
        old = cx.narrow(old, Types::all() - Types::CONTAINER);
    }
    // A typed reference may not allow another type.
    let keeps_type = old.set() == new && new.code().is_some() && new != Types::OBJECT;
    if let (Target::Referent(place), false) = (target, keeps_type) {
        let sources = cx.load(Width::Word, place.base, layout::reference::TYPE_SOURCES, Heap::TABLES);
        let is_untyped = cx.is_zero(sources);
        cx.assume(is_untyped, Reason::Shared);
    }
    old
}

/// Ends an assignment of the operand at `port`, checked as `new`, over `old`.
pub fn conclude_assignment(mut cx: Checking, target: Target, old: Val, port: Port, new: Val) -> Lowered {
    let old = allow_replacing(&mut cx, target, old, new.set());
    cx.commit(|cx| {
        let new = cx.take(port, new);
        let result = cx.write(target, old, new);
        cx.conclude(result);
    })
}

/// Checks that what is about to be replaced is no reference.
pub fn check_old(cx: &mut Checking, target: Target, old: Input) -> Option<Val> {
    match target {
        Target::Variable(_) => cx.check_type_loosely(old, Types::ANY | Types::UNDEF),
        _ => cx.check_type(old, Types::ANY | Types::UNDEF),
    }
}

/// Likewise, and that it may give way to a value of these types.
pub fn replaceable(cx: &mut Checking, target: Target, old: Input, new: Types) -> Option<Val> {
    check_old(cx, target, old).map(|old| allow_replacing(cx, target, old, new))
}
