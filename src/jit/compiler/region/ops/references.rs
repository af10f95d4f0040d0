//! Making references, and binding variables to them.

use super::Then;
use crate::ffi::Operand;
use crate::ffi::sys::*;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Helper, Reason};
use crate::jit::profile::Port;
use crate::jit::types::Types;

impl<'b> Builder<'b> {
    /// Uses up a variable or the result of a fetch for writing, makes it a reference if it is none, and gives a copy of that.
    pub(super) fn with_reference_to(&mut self, port: Port, then: Then<'_, 'b>) -> Lowered {
        let (target, input) = match self.operand(port) {
            Operand::Cv(slot) => {
                let home = self.home_of(self.operand(port))?;
                (Target::Variable(slot.0), Input { home: Some(home), ..self.peek(home).into() })
            }
            _ => {
                let place = self.pointee(port)?;
                (Target::Memory(place), self.load_zval(place, Types::VARIABLE.into(), Hold::Heap).into())
            }
        };
        let mut is_reference = self.has_type(input.val, Types::REFERENCE);
        let usual = self.observed(port).filter(|it| it.direct != it.by_reference && self.may_exit());
        if let Some(usual) = usual.filter(|_| self.decided(is_reference).is_none()) {
            self.expect(if usual.by_reference { is_reference } else { !is_reference }, Reason::Type);
            is_reference = self.always(usual.by_reference);
        }
        self.either(is_reference, &|builder, was_one| {
            let val = builder.learn(input, if was_one { Types::REFERENCE } else { Types::ANY | Types::UNDEF });
            let reference = if was_one { val } else { builder.wrap(target, Input { val, ..input }) };
            builder.consume(port);
            // Copying an array drops a reference that seems to have no other owner.
            let copy = if let Target::Variable(index) = target {
                builder.lend(index)
            } else {
                builder.own(reference.held(Hold::Heap))
            };
            then(builder, copy)
        })
    }

    fn wrap(&mut self, target: Target, input: Input) -> Val {
        self.payload(input.val);
        self.count_copies(target, Types::COUNTED);
        let (val, null) = (self.current(input), self.int(IS_NULL));
        let (is_undefined, tag) = (self.has_type(val, Types::UNDEF), self.tag(val));
        let args = [self.bits(val), self.select(is_undefined, null, tag)];
        let reference = self.allocating(Helper::NewReference, &args);
        let reference = self.typed(Types::REFERENCE, reference);
        self.replace_in_place(target, reference);
        reference
    }

    pub fn assign_reference(&mut self) -> Lowered {
        let variable = self.variable_operand().filter(|_| self.op().extended_value() != ZEND_RETURNS_FUNCTION)?;
        (!self.wants_result()).then_some(())?;
        self.with_reference_to(Port::Op2, &|builder, reference| {
            builder.set_variable(variable, reference);
            Some(())
        })
    }

    pub fn make_reference(&mut self) -> Lowered {
        self.with_reference_to(Port::Op1, &|builder, reference| {
            let reference = builder.own(reference);
            builder.set_result(reference);
            Some(())
        })
    }

    /// It has work to do only where a call returned a reference.
    pub fn separate_temp(&mut self) -> Lowered {
        let home = self.home_of(self.op().op1())?;
        let val = self.peek(home);
        let is_reference = self.has_type(val, Types::REFERENCE);
        self.expect(!is_reference, Reason::Type);
        self.learn(Input { home: Some(home), ..val.into() }, Types::all() - Types::REFERENCE);
        Some(())
    }
}
