//! Passing arguments.

use crate::ffi::sys::*;
use crate::ffi::{Callable, Operand, engine, layout};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::state::{Call, CallKind};
use crate::jit::compiler::region::value::{Hold, Local, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Helper, IntOp, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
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
        let flags = self.load(Width::Bits32, function, layout::function::ARG_FLAGS, Heap::NONE);
        let takes_reference = self.compared(Relation::AnyBits, flags, bits);
        self.expect(!takes_reference, Reason::Target);
        Some(false)
    }

    pub fn check_argument_mode(&mut self) -> Lowered {
        let by_reference = self.passes_reference()?;
        self.set_argument_mode(by_reference)
    }

    /// Sets or clears the flag of the pending call that tells the fetches of its next argument what to do.
    fn set_argument_mode(&mut self, by_reference: bool) -> Lowered {
        let flag = if by_reference { ZEND_CALL_SEND_ARG_BY_REF } else { 0 };
        match self.state.frame_mut().calls.last_mut() {
            Some(Call { kind: CallKind::Direct { info, .. }, exists, .. }) => {
                let old = std::mem::replace(info, *info & !ZEND_CALL_SEND_ARG_BY_REF | flag);
                if old == *info || !*exists {
                    return Some(());
                }
            }
            Some(Call { kind: CallKind::Closure { .. }, .. }) => return (!by_reference).then_some(()),
            _ => {}
        }
        let call = self.pending_call();
        let info = self.load(Width::Bits32, call, layout::frame::INFO, Heap::VOLATILE);
        let info = self.compute(IntOp::And, info, !ZEND_CALL_SEND_ARG_BY_REF);
        let info = self.compute(IntOp::Or, info, flag);
        self.store(Width::Bits32, call, layout::frame::INFO, Heap::VOLATILE, info);
        Some(())
    }

    /// Whether the opline is part of an argument that is known to be passed by reference.
    pub fn fetches_reference(&self) -> bool {
        let is_flagged =
            |call: &Call| matches!(call.kind, CallKind::Direct { info, .. } if info & ZEND_CALL_SEND_ARG_BY_REF != 0);
        self.state.frame().calls.last().is_some_and(is_flagged)
    }

    /// For the oplines after a `CHECK_FUNC_ARG`, whose handler makes the call opaque where it finds a reference.
    pub fn fetches_by_value(&mut self) -> Option<()> {
        (!self.fetches_reference()).then_some(())?;
        if self.innermost_call().kind == CallKind::Opaque {
            let call = self.pending_call();
            let info = self.load(Width::Bits32, call, layout::frame::INFO, Heap::VOLATILE);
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
            ZEND_SEND_FUNC_ARG if self.fetches_reference() => {
                return self.with_reference_to(Port::Op1, &|builder, reference| {
                    builder.pass(reference).and_then(|()| builder.set_argument_mode(false))
                });
            }
            ZEND_SEND_FUNC_ARG => self.fetches_by_value().map(|()| false)?,
            // Passing what a call returned by reference is for the engine to complain about.
            ZEND_SEND_VAR_NO_REF_EX | ZEND_SEND_VAL_EX => self.passes_reference().filter(|&it| !it)?,
            _ => self.passes_reference()?,
        };
        if by_reference {
            return self.with_reference_to(Port::Op1, &Self::pass);
        }
        let val = self.read(Port::Op1, Types::ANY)?;
        let argument = self.take(Port::Op1, val);
        self.pass(argument)
    }

    fn pass(&mut self, argument: Val) -> Lowered {
        let call = self.innermost_call();
        if call.exists {
            self.payload(argument);
            let (argument, frame) = (self.own(argument), self.pending_call());
            self.store_zval(
                Place { base: frame, offset: self.op().result_number() as i32, heap: Heap::NONE },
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

    /// A variadic function is never inlined, so the frame is its own.
    pub fn collect_arguments(&mut self) -> Lowered {
        let (callable, variable, frame) =
            (self.unit().function.callable(), self.op().result().slot()?, self.frame_pointer());
        callable.variadic_type().is_none().then_some(())?;
        let info = self.load(Width::Bits32, frame, layout::frame::INFO, Heap::VOLATILE);
        let has_names = self.compared(Relation::AnyBits, info, ZEND_CALL_HAS_EXTRA_NAMED_PARAMS);
        self.expect(!has_names, Reason::Value);
        let count = self.load(Width::Bits32, frame, layout::frame::ARG_COUNT, Heap::FRAME);
        let has_none = self.compared(Relation::Below, count, callable.parameter_count() + 1);
        self.either(has_none, &|builder, has_none| {
            let list = if has_none {
                let empty = builder.address(engine::empty_array_address());
                builder.tagged(Types::ARRAY, empty, IS_ARRAY, Hold::Lasting)
            } else {
                let list = builder.allocating(Helper::CollectArguments, &[frame]);
                builder.tagged(Types::ARRAY, list, IS_ARRAY_EX, Hold::Owned)
            };
            builder.set_variable(variable.0, list);
            Some(())
        })
    }

    pub fn count_arguments(&mut self) -> Lowered {
        let (header, frame) = (self.state.frame().header.clone(), self.frame_pointer());
        let count = match header.kind {
            CallKind::Opaque => self.load(Width::Bits32, frame, layout::frame::ARG_COUNT, Heap::FRAME),
            _ => self.int(header.arg_count),
        };
        self.conclude_with(Types::INT, count)
    }
}
