//! Assigning, moving and binding variables and temporaries.

use super::places::{check_old, conclude_assignment, target};
use super::scope::{function_value, has_this};
use super::truth::conclude_isset;
use crate::ffi::zend::*;
use crate::ffi::{Operand, RequestPointer, layout};
use crate::jit::compiler::model::{CallKind, Checking, Context, Hold, Lowered, Next, Place, Val, Values};
use crate::jit::ir::{Heap, IntOp, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// `$x = $y`
pub fn assign(mut cx: Checking) -> Lowered {
    let new = cx.read(Port::Op2, Types::ANY)?;
    let (target, old) = target(&mut cx, Port::Op1)?;
    let old = check_old(&mut cx, target, old)?;
    conclude_assignment(cx, target, old, Port::Op2, new)
}

/// Either arm of `$c ? $x : $y`
pub fn pass_on(mut cx: Checking) -> Lowered {
    let val = cx.read(Port::Op1, Types::ANY)?;
    cx.commit(|cx| cx.move_to_result(val))
}

/// The key of `$a[f()] ??= $x`, which is needed twice
pub fn copy_temp(mut cx: Checking) -> Lowered {
    let val = cx.input_as_is(Port::Op1)?.val;
    cx.commit(|cx| {
        let copy = cx.copy(val);
        cx.set_result(copy);
    })
}

/// `$x + 1;`, whose result nothing uses
pub fn free(cx: Checking) -> Lowered {
    cx.commit(|cx| cx.consume(Port::Op1))
}

/// `unset($x)`
pub fn unset(mut cx: Checking) -> Lowered {
    let (variable, nothing) = (cx.variable_operand()?, cx.bare(Types::UNDEF));
    cx.commit(|cx| cx.set_variable(variable, nothing))
}

/// `isset($x)`, `empty($x)`
pub fn isset(mut cx: Checking) -> Lowered {
    let input = cx.input(Port::Op1);
    conclude_isset(cx, input)
}

/// `$this`, as a value
pub fn fetch_this(mut cx: Checking) -> Lowered {
    let has_this = has_this(&mut cx);
    (cx.decided(has_this) != Some(false)).then(|| cx.assume(has_this, Reason::Scope))?;
    let this = cx.this_input().val;
    cx.conclude(this)
}

/// Making a reference there is left to the handler.
pub fn reference_at(cx: &mut Checking, place: Place) -> Val {
    let val = cx.load_zval(place, Types::VARIABLE, Hold::Heap);
    let is_reference = cx.has_type(val, Types::REFERENCE);
    cx.speculate(is_reference, Reason::Unresolved);
    cx.narrow(val, Types::REFERENCE)
}

fn request_table_entry(cx: &mut Values, offset: Value) -> Value {
    let table = cx.request_table();
    let slot = cx.compute(Op::Int(IntOp::Add), &[table, offset]);
    cx.load(Width::Word, slot, 0, Heap::TABLES)
}

/// The function's static and captured variables; null until the request has set them up.
fn statics_table(cx: &mut Values) -> Value {
    let (code, function) = (cx.function(), function_value(cx));
    let field = cx.load(Width::Word, function, layout::function::STATICS, Heap::TABLES);
    match (cx.own_call().kind, code.statics()) {
        _ if code.has_flag(ZEND_ACC_CLOSURE) && !code.has_flag(ZEND_ACC_FAKE_CLOSURE) => field,
        (CallKind::Direct { .. }, RequestPointer::InTable(offset)) => {
            let offset = cx.int(offset);
            request_table_entry(cx, offset)
        }
        _ => {
            let is_offset = cx.compared(Relation::AnyBits, field, RequestPointer::OFFSET_BIT as i64);
            let choice = cx.choice(false);
            cx.only_if(&choice, is_offset);
            let table = request_table_entry(cx, field);
            cx.otherwise(&choice, table);
            cx.end_choice(choice, field)
        }
    }
}

/// Among the static and captured variables, of the one that the current opline binds.
pub fn bound_offset(cx: &Context) -> i32 {
    (cx.op().extended_value() & !(ZEND_BIND_REF | ZEND_BIND_IMPLICIT | ZEND_BIND_EXPLICIT)) as i32
}

/// That variable's value, where the function is an unallocated closure which has captured it.
fn captured_value(cx: &Values) -> Option<Val> {
    let (fresh, closure) = cx.unallocated_closure()?;
    Some(fresh.field(closure.offsets.iter().position(|&offset| offset == bound_offset(cx))?))
}

/// `static $x`, and each variable of `function () use ($x, &$y)` as the closure starts
pub fn bind_static(mut cx: Checking) -> Lowered {
    let op = cx.op();
    let variable = cx.variable_operand().filter(|_| matches!(op.op2(), Operand::Unused(_)))?;
    if let Some(val) = captured_value(&cx) {
        return cx.commit(|cx| cx.set_variable(variable, val));
    }
    let table = statics_table(&mut cx);
    let is_missing = cx.is_zero(table);
    cx.speculate(!is_missing, Reason::Unresolved);
    let base = cx.load(Width::Word, table, layout::array::DATA, Heap::TABLES);
    let place = Place { base, offset: bound_offset(&cx), heap: Heap::STATIC };
    // It skips the initialiser of a variable that has been bound before.
    let skips_initialiser = op.opcode() == ZEND_BIND_INIT_STATIC_OR_JMP;
    let val = if skips_initialiser || op.extended_value() & ZEND_BIND_REF != 0 {
        reference_at(&mut cx, place)
    } else {
        cx.load_zval(place, Types::VARIABLE, Hold::Heap)
    };
    let next = if skips_initialiser { cx.jump_target() } else { cx.next_index() };
    cx.commit_to(|cx| {
        cx.set_variable(variable, val);
        Next::Opline(next)
    })
}
