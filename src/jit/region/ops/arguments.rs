//! Passing arguments.

use crate::ffi::sys::*;
use crate::ffi::{Callable, Operand, layout};
use crate::jit::ir::{Heap, Helper, IntOp, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::region::boxing::Place;
use crate::jit::region::operands::Input;
use crate::jit::region::places::Target;
use crate::jit::region::state::{Call, CallKind, Key};
use crate::jit::region::value::{Local, Val};
use crate::jit::region::{Builder, Lowered};
use crate::jit::types::Types;

impl Builder<'_> {
    /// The innermost pending call. A generator may be entered with some that the state does not list.
    pub fn innermost_call(&self) -> Call {
        self.state.frame().calls.last().cloned().unwrap_or_else(Call::opaque)
    }

    pub fn pending_function(&mut self) -> Value {
        let call = self.innermost_call();
        let Some(callee) = call.callee.dirty() else {
            let frame = self.pending_call();
            return self.load(Width::Word, frame, layout::frame::FUNCTION, Heap::SLOT);
        };
        let payload = self.payload(callee);
        if matches!(call.kind, CallKind::Closure { .. }) {
            self.compute(IntOp::Add, payload, layout::closure::FUNCTION)
        } else {
            payload
        }
    }

    /// Whether the argument that op2 numbers is passed by reference. An unknown function is checked not to take one.
    fn passes_reference(&mut self) -> Option<bool> {
        let Operand::Unused(number) = self.op().op2() else { return None };
        if let Some(function) = self.innermost_call().kind.known() {
            return Some(function.takes_reference(number - 1));
        }
        let (bits, function) = (Callable::reference_flag_bits(number - 1)?, self.pending_function());
        let flags = self.load(Width::Half, function, layout::function::ARG_FLAGS, Heap::NONE);
        let takes_reference = self.compared(Relation::AnyBits, flags, bits);
        self.expect(!takes_reference, Reason::Target);
        Some(false)
    }

    pub fn check_argument_mode(&mut self) -> Lowered {
        (!self.passes_reference()?).then_some(())?;
        if self.innermost_call().kind == CallKind::Opaque {
            let call = self.pending_call();
            let info = self.load(Width::Half, call, layout::frame::INFO, Heap::VOLATILE);
            let info = self.compute(IntOp::And, info, !ZEND_CALL_SEND_ARG_BY_REF);
            self.store(Width::Half, call, layout::frame::INFO, Heap::VOLATILE, info);
        }
        Some(())
    }

    /// For the oplines after a `CHECK_FUNC_ARG`, whose handler makes the call opaque where it finds a reference.
    pub fn fetches_by_value(&mut self) -> Option<()> {
        if self.innermost_call().kind == CallKind::Opaque {
            let call = self.pending_call();
            let info = self.load(Width::Half, call, layout::frame::INFO, Heap::VOLATILE);
            let by_reference = self.compared(Relation::AnyBits, info, ZEND_CALL_SEND_ARG_BY_REF);
            self.require(!by_reference, Reason::Target);
        }
        Some(())
    }

    pub fn send(&mut self) -> Lowered {
        let op = self.op();
        matches!(op.op2(), Operand::Unused(_)).then_some(())?;
        let by_reference = match op.opcode() {
            ZEND_SEND_VAL | ZEND_SEND_VAR => false,
            ZEND_SEND_REF => true,
            ZEND_SEND_FUNC_ARG => self.fetches_by_value().map(|()| false)?,
            _ => self.passes_reference()?,
        };
        let argument = if by_reference {
            self.reference_to(self.variable_operand()?)?
        } else {
            let val = self.read(Port::Op1, Types::ANY)?;
            self.take(Port::Op1, val)
        };
        let call = self.innermost_call();
        if call.exists {
            self.payload(argument);
            let (argument, frame) = (self.own(argument), self.pending_call());
            self.store_zval(
                Place { base: frame, offset: op.result_number() as i32, heap: Heap::NONE },
                argument,
                Types::SLOT,
            );
        }
        if call.kind != CallKind::Opaque {
            let local = if call.exists { Local::InFrame(argument.ty) } else { Local::Dirty(argument) };
            self.state.frame_mut().calls.last_mut()?.args.push(local);
        }
        Some(())
    }

    /// Makes the variable a reference if it is none, and lends that.
    fn reference_to(&mut self, variable: u32) -> Option<Val> {
        let home = self.here(Key::Variable(variable));
        let val = self.peek(home);
        let input = Input { home: Some(home), ..val.into() };
        let is_reference = self.has_type(val, Types::REFERENCE);
        let was_one = self
            .decided(is_reference)
            .or_else(|| self.observed(Port::Op1).filter(|it| it.direct != it.by_reference).map(|it| it.by_reference))?;
        self.require(if was_one { is_reference } else { !is_reference }, Reason::Type);
        let val = self.learn(input, if was_one { Types::REFERENCE } else { Types::ANY | Types::UNDEF });
        if !was_one {
            self.payload(val);
            self.count_copies(Target::Variable(variable), Types::COUNTED);
            let (val, null) = (self.peek(home), self.int(IS_NULL));
            let (is_undefined, tag) = (self.has_type(val, Types::UNDEF), self.tag(val));
            let args = [self.bits(val), self.select(is_undefined, null, tag)];
            let reference = self.allocating(Helper::NewReference, &args);
            let reference = self.typed(Types::REFERENCE, reference);
            self.replace_in_place(Target::Variable(variable), reference);
        }
        Some(self.lend(variable))
    }
}
