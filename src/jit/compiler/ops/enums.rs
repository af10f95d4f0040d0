//! Finding a backed enum's case by its value.

use crate::ffi::sys::*;
use crate::ffi::{self, Callable, Operand, layout};
use crate::jit::compiler::model::{Checking, Context, Hold, Lowered, Type, Val, Values};
use crate::jit::ir::{Call, Heap, Helper, IntOp, NO_CASE, Op, Reason, Relation, Symbol, Value, Width};
use crate::jit::types::Types;
use crate::optimizer::opcodes::{self, Traits};

/// Whether the builtin is the `from()` or `tryFrom()` that the engine has given a user's enum.
pub fn finds_case(builtin: Callable) -> bool {
    let is_of_enum = builtin.scope().is_some_and(|class| class.has_flag(ZEND_ACC_ENUM) && !class.is_internal());
    is_of_enum && builtin.name().is_some_and(|name| matches!(name.bytes(), b"from" | b"tryFrom"))
}

/// Zero where the engine must answer.
fn look_up(cx: &mut Values, class: Value, value: Val) -> Value {
    let payload = cx.payload(value);
    if value.set() == Types::STRING {
        return cx.ask(Call::CaseOfString { class, text: payload });
    }
    // The key picks the memo's entry, as a name's address would, and the context has the whole number.
    let spread = cx.with_constant(IntOp::Shl, payload, align_of::<usize>().ilog2());
    let key = cx.with_constant(IntOp::Or, spread, Helper::FindCaseOfInt.memo_tag() as i64);
    cx.compute(Op::Memo(Helper::FindCaseOfInt), &[class, key, payload])
}

/// `Suit::from($x)`, `Suit::tryFrom($x)`
pub fn find_case(mut cx: Checking, method: Callable) -> Lowered {
    let class = method.scope()?;
    let address = cx.address(Symbol::Class(class));
    give_case(cx, Type::exactly(Types::OBJECT, class), address, method.name()?.bytes() == b"tryFrom")
}

/// The same, where the method came from the run-time cache
pub fn find_case_of_unshared(mut cx: Checking) -> Lowered {
    let opening = opening_opline(&cx).filter(|&op| names_case_search(&cx, op))?;
    let method = cx.pending_function();
    let kind = cx.load(Width::Byte, method, layout::function::KIND, Heap::NONE);
    let is_builtin = cx.compared(Relation::Equal, kind, ZEND_INTERNAL_FUNCTION);
    cx.assume(is_builtin, Reason::Target);
    let class = cx.load(Width::Word, method, layout::function::SCOPE, Heap::NONE);
    let flags = cx.load(Width::Bits32, class, layout::class::FLAGS, Heap::NONE);
    let is_enum = cx.compared(Relation::AnyBits, flags, ZEND_ACC_ENUM);
    cx.assume(is_enum, Reason::Target);
    give_case(cx, Types::OBJECT.into(), class, opening.op2_literal(1)?.as_str()?.bytes() == b"tryfrom")
}

/// The opline that began the current call, if that is near.
fn opening_opline(cx: &Context) -> Option<ffi::Op<'static>> {
    const MAX_DISTANCE: usize = 32;
    let mut open_calls = 1;
    (0..cx.index()).rev().take(MAX_DISTANCE).map(|index| cx.function().op(index)).find(|op| {
        let has = |traits| i32::from(opcodes::info(op.opcode()).is_some_and(|info| info.has(traits)));
        open_calls += has(Traits::ENDS_CALL) - has(Traits::OPENS_CALL);
        open_calls == 0
    })
}

/// Whether the opline begins a call of `from()` or `tryFrom()`, of what is an enum in this request.
pub fn names_case_search(cx: &Context, op: ffi::Op) -> bool {
    let (ZEND_INIT_STATIC_METHOD_CALL, Operand::Const(class)) = (op.opcode(), op.op1()) else { return false };
    let is_enum = cx.environment().class_of_operand(class).is_some_and(|class| class.has_flag(ZEND_ACC_ENUM));
    let name = op.op2_literal(1).and_then(|name| name.as_str());
    is_enum && cx.speculates() && name.is_some_and(|name| matches!(name.bytes(), b"from" | b"tryfrom"))
}

fn give_case(mut cx: Checking, ty: Type, class: Value, may_miss: bool) -> Lowered {
    let [value] = cx.arguments()[..] else { return None };
    cx.split(value, &[Types::INT, Types::STRING], &|mut cx, value| {
        let case = look_up(&mut cx, class, value);
        let least_answer = if may_miss { NO_CASE } else { NO_CASE + 1 };
        let is_unanswered = cx.compared(Relation::Below, case, least_answer as u32);
        cx.or_slow_path(!is_unanswered);
        let is_missing = if may_miss { cx.compared(Relation::Equal, case, NO_CASE as u32) } else { cx.always(false) };
        cx.either(!is_missing, &|cx, is_found| {
            cx.commit(|cx| {
                let found = cx.typed(ty, case).held(Hold::Lasting);
                let result = if is_found { found } else { cx.bare(Types::NULL) };
                cx.drop_call();
                cx.set_result(result);
            })
        })
    })
}
