//! Finding a backed enum's case by its value.

use crate::ffi::sys::ZEND_ACC_ENUM;
use crate::ffi::{Callable, Class};
use crate::jit::compiler::model::{Checking, Hold, Lowered, Type, Val, Values};
use crate::jit::ir::{Call, Helper, IntOp, NO_CASE, Op, Relation, Symbol, Value};
use crate::jit::types::Types;

/// Whether the builtin is the `from()` or `tryFrom()` that the engine has given a user's enum.
pub fn finds_case(builtin: Callable) -> bool {
    let is_of_enum = builtin.scope().is_some_and(|class| class.has_flag(ZEND_ACC_ENUM) && !class.is_internal());
    is_of_enum && builtin.name().is_some_and(|name| matches!(name.bytes(), b"from" | b"tryFrom"))
}

/// Zero where the engine must answer.
fn look_up(cx: &mut Values, class: Class, value: Val) -> Value {
    let (class, payload) = (cx.address(Symbol::Class(class)), cx.payload(value));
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
    let (class, may_miss) = (method.scope()?, method.name()?.bytes() == b"tryFrom");
    let [value] = cx.arguments()[..] else { return None };
    cx.split(value, &[Types::INT, Types::STRING], &|mut cx, value| {
        let case = look_up(&mut cx, class, value);
        let least_answer = if may_miss { NO_CASE } else { NO_CASE + 1 };
        let is_unanswered = cx.compared(Relation::Below, case, least_answer as u32);
        cx.or_slow_path(!is_unanswered);
        let is_missing = if may_miss { cx.compared(Relation::Equal, case, NO_CASE as u32) } else { cx.always(false) };
        cx.either(!is_missing, &|cx, is_found| {
            cx.commit(|cx| {
                let found = cx.typed(Type::exactly(Types::OBJECT, class), case).held(Hold::Lasting);
                let result = if is_found { found } else { cx.bare(Types::NULL) };
                cx.drop_call();
                cx.set_result(result);
            })
        })
    })
}
