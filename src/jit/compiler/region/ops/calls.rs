//! Making a call: inlined, straight to native code, or to whatever the frame names.

use super::type_checks::is_satisfied;
use crate::ffi::sys::*;
use crate::ffi::{Callable, OpArray, Operand, engine, layout};
use crate::jit::compiler::region::state::CallKind;
use crate::jit::compiler::region::value::{Local, Type};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::entries;
use crate::jit::entries::EntryKind;
use crate::jit::ir::{Args, Callee, Heap, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Seen;
use crate::jit::runtime::entry::{self, EntryHeader};
use crate::jit::types::Types;

/// A `return` inside a `foreach` or `switch` checks its value, then releases their subjects, and only then reads a
/// reference. A destructor can change that in between.
fn returns_what_it_checks(code: OpArray) -> bool {
    let may_check_reference = |op: crate::ffi::Op| {
        op.opcode() == ZEND_VERIFY_RETURN_TYPE && matches!(op.op1(), Operand::Cv(_) | Operand::Var(_))
    };
    let mut pairs = code.ops().zip(code.ops().skip(1));
    code.callable().return_type().is_none()
        || pairs.all(|(op, next)| !may_check_reference(op) || next.opcode() == ZEND_RETURN)
}

impl Builder<'_> {
    pub fn make_call(&mut self) -> Lowered {
        (!engine::calls_are_watched()).then_some(())?;
        let kind = self.innermost_call().kind;
        if let Some(function) = kind.known() {
            return self.call_known(function);
        }
        let is_closure = matches!(kind, CallKind::Closure { .. });
        (kind != CallKind::Opaque && self.speculates()).then_some(())?;
        let recorded = self.site().callees(self.op());
        let is_complete = !self.site().seen().contains(Seen::OTHER_TARGET) && self.may_exit();
        let fits = |callee: &Callable| callee.has_flag(ZEND_ACC_CLOSURE) == is_closure && self.may_name_callee(*callee);
        let callees: Vec<_> = recorded.iter().copied().filter(fits).collect();
        // A search through a few of many targets would mostly be wasted.
        (!callees.is_empty() && (is_complete || callees.len() < crate::jit::profile::MAX_TARGETS)).then_some(())?;

        let function = self.pending_function();
        let identity =
            if is_closure { self.load(Width::Word, function, layout::function::OPCODES, Heap::NONE) } else { function };
        for (number, &callee) in callees.iter().enumerate() {
            self.expect_unchanged(callee.address());
            let call = |builder: &mut Self| {
                let (CallKind::Direct { known, .. } | CallKind::Closure { known }) =
                    &mut builder.state.frame_mut().calls.last_mut()?.kind
                else {
                    return None;
                };
                *known = Some(callee);
                builder.call_known(callee)
            };
            let expected = callee.code().filter(|_| is_closure).map_or(callee.address(), OpArray::opcodes_address);
            let is_expected = self.compared(Relation::Equal, identity, expected as i64);
            if number + 1 == recorded.len() && is_complete {
                self.expect(is_expected, Reason::Target);
                return call(self);
            }
            let others = self.fork(is_expected, false);
            self.arm(call);
            self.resume(others);
        }
        None
    }

    fn may_name_callee(&self, callee: Callable) -> bool {
        callee.has_flag(ZEND_ACC_CLOSURE) || self.may_name_function(callee)
    }

    fn call_known(&mut self, function: Callable) -> Lowered {
        let call = self.innermost_call();
        (!function.has_call_notice() && call.args.len() == call.arg_count as usize).then_some(())?;
        let Some(code) = function.code() else {
            return self.builtin_call(function).or_else(|| self.call_builtin(function));
        };
        entry::residence(code)?;
        let fits = (function.required_count()..=function.parameter_count()).contains(&call.arg_count);
        fits.then(|| self.inline(code)).flatten().or_else(|| self.call_directly(code))
    }

    /// Takes the innermost pending call out of the state, and gives its frame, filled but not linked.
    fn finish_arguments(&mut self) -> Value {
        let (depth, calls) = (self.state.depth(), self.state.frame().calls.len());
        let frame = if self.innermost_call().exists {
            self.sync();
            self.unlink_call()
        } else {
            self.sync_below(self.state.stack().count() - 1);
            self.push_call(depth, Some(calls - 1))
        };
        self.state.frame_mut().calls.pop();
        frame
    }

    /// Notes what other code may have done, and that the result is in the frame.
    fn after_call(&mut self, result: Type) {
        self.forget_registers();
        self.forget_exposed_variables();
        if let Some(home) = self.home_of(self.op().result()) {
            self.state.set(home, Local::InFrame(result));
        }
    }

    fn result_type(&self, function: Callable) -> Type {
        if function.has_flag(ZEND_ACC_RETURN_REFERENCE) {
            return (Types::ANY | Types::REFERENCE).into();
        }
        match function.code() {
            Some(_) if function.has_flag(ZEND_ACC_GENERATOR) => Types::OBJECT.into(),
            Some(code) if returns_what_it_checks(code) => {
                self.declared(function.return_type(), function.scope().filter(|_| !function.has_flag(ZEND_ACC_CLOSURE)))
            }
            Some(_) => Types::ANY.into(),
            // Only debug builds hold a builtin to its declaration, and some hand back a reference that they were given.
            None => (Types::ANY | Types::REFERENCE).into(),
        }
    }

    fn call_builtin(&mut self, function: Callable) -> Lowered {
        let args = [self.finish_arguments(), self.result_address(self.state.depth())];
        self.save_opline();
        self.emit(Op::CallBuiltin, &args);
        self.after_call(self.result_type(function));
        Some(())
    }

    fn call_php(&mut self, callee: Callee, entry: Option<Value>, result: Type) {
        let (frame, caller) = (self.finish_arguments(), self.frame_pointer());
        let destination = self.result_address(self.state.depth());
        self.save_opline();
        self.store(Width::Word, frame, layout::frame::RETURN_VALUE, Heap::NONE, destination);
        self.store(Width::Word, frame, layout::frame::PREVIOUS, Heap::NONE, caller);
        let args: Args = [frame].into_iter().chain(entry).collect();
        self.emit(Op::CallPhp(callee), &args);
        self.after_call(result);
    }

    fn call_directly(&mut self, code: OpArray<'static>) -> Lowered {
        let (call, function) = (self.innermost_call(), code.callable());
        let scope = function.scope().filter(|_| !function.has_flag(ZEND_ACC_CLOSURE));
        let fits = |(index, arg): (u32, &Local)| match function.parameter_type(index) {
            None => true,
            declared => is_satisfied(arg.ty(), declared, scope),
        };
        let is_checked = call.arg_count == function.parameter_count() && (0..).zip(&call.args).all(fits);
        let entry = code.op(entries::body_index(code));
        let (callee, target) = match EntryHeader::of(entry).filter(|header| header.is_native()) {
            _ if self.plan.kind == EntryKind::Function
                && code.opcodes_address() == self.plan.function.opcodes_address() =>
            {
                (Callee::Own(is_checked), None)
            }
            Some(header) => (Callee::Compiled(is_checked), Some(self.address(header.start))),
            None => (Callee::Known(is_checked), Some(self.address(entry.address()))),
        };
        self.call_php(callee, target, self.result_type(function));
        Some(())
    }

    pub fn call_unknown(&mut self) {
        self.call_php(Callee::Any, None, (Types::ANY | Types::REFERENCE).into());
    }
}
