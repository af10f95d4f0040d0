//! Assigning, moving and binding variables and temporaries.

use crate::ffi::sys::*;
use crate::ffi::{Operand, RequestPointer, engine, layout};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::state::CallKind;
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, IntOp, Op, Reason, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

impl Builder<'_> {
    /// Checks that what is about to be replaced is no reference, and may give way to a value of these types.
    pub fn replaceable(&mut self, target: Target, old: Input, new: Types) -> Option<Val> {
        let old = match target {
            Target::Variable(_) => self.demand_loosely(old, Types::ANY | Types::UNDEF)?,
            _ => self.demand(old, Types::ANY | Types::UNDEF)?,
        };
        self.allow_replacing(target, old, new);
        Some(old)
    }

    pub fn assign(&mut self) -> Lowered {
        let new = self.read(Port::Op2, Types::ANY)?;
        let (target, old) = self.target(Port::Op1)?;
        let old = self.replaceable(target, old, new.set())?;
        let new = self.take(Port::Op2, new);
        let result = self.write(target, old, new);
        self.consume(Port::Op1);
        self.set_result(result);
        Some(())
    }

    pub fn move_to_result(&mut self, val: Val) {
        let val = self.take(Port::Op1, val);
        self.set_result(val);
    }

    pub fn pass_on(&mut self) -> Lowered {
        self.read(Port::Op1, Types::ANY).map(|val| self.move_to_result(val))
    }

    pub fn copy_temp(&mut self) -> Lowered {
        let val = self.peek(self.home_of(self.op().op1())?);
        let copy = if val.is_owned() { self.own(val.held(Hold::Heap)) } else { val };
        self.set_result(copy);
        Some(())
    }

    pub fn free(&mut self) -> Lowered {
        self.consume(Port::Op1);
        Some(())
    }

    pub fn variable_operand(&self) -> Option<u32> {
        if let Operand::Cv(slot) = self.op().op1() { Some(slot.0) } else { None }
    }

    pub fn unset_variable(&mut self) -> Lowered {
        let (variable, nothing) = (self.variable_operand()?, self.bare(Types::UNDEF));
        self.set_variable(variable, nothing);
        Some(())
    }

    pub fn isset_variable(&mut self) -> Lowered {
        let input = self.input(Port::Op1);
        self.conclude_isset(input)
    }

    pub fn fetch_this(&mut self) -> Lowered {
        self.is_method()?.then_some(())?;
        let this = self.this();
        self.set_result(this);
        Some(())
    }

    /// Binds op1 to the reference at a place; making one is left to the handler.
    fn bind_reference(&mut self, place: Place) -> Lowered {
        let val = self.load_zval(place, Types::VARIABLE.into(), Hold::Heap);
        let is_reference = self.has_type(val, Types::REFERENCE);
        self.require(is_reference, Reason::Unresolved);
        let reference = self.narrow(val, Types::REFERENCE);
        self.set_variable(self.variable_operand()?, reference);
        Some(())
    }

    pub fn bind_global(&mut self) -> Lowered {
        let name = self.constant(self.op().op2_literal(0)?);
        let symbols = self.address(engine::global_address(layout::globals::SYMBOLS));
        let symbols = self.tagged(Types::ARRAY, symbols, IS_ARRAY, Hold::Lasting);
        let (entry, heap) = (self.find_name(symbols, name), Heap::ELEMENT | Heap::SLOT);
        // Top-level code keeps its variables in its frame, and the table points there.
        let val = self.load_zval(Place { base: entry, offset: 0, heap }, Types::SLOT.into(), Hold::Heap);
        let (is_indirect, pointer) = (self.has_type(val, Types::INDIRECT), self.payload(val));
        let base = self.select(is_indirect, pointer, entry);
        self.bind_reference(Place { base, offset: 0, heap })
    }

    /// The function's static and captured variables; null until the request has set them up.
    fn statics_table(&mut self) -> Value {
        let function = self.function_value();
        let field = self.load(Width::Word, function, layout::function::STATICS, Heap::TABLES);
        let in_table = |builder: &mut Self, offset| {
            let table = builder.request_table();
            let slot = builder.emit(Op::Int(IntOp::Add), &[table, offset]);
            builder.load(Width::Word, slot, 0, Heap::TABLES)
        };
        match (self.state.frame().header.kind, self.unit().function.statics()) {
            _ if self.unit().function.has_flag(ZEND_ACC_CLOSURE)
                && !self.unit().function.has_flag(ZEND_ACC_FAKE_CLOSURE) =>
            {
                field
            }
            (CallKind::Direct { .. }, RequestPointer::InTable(offset)) => {
                let offset = self.int(offset);
                in_table(self, offset)
            }
            _ => {
                let is_offset = self.compared(Relation::AnyBits, field, RequestPointer::OFFSET_BIT as i64);
                self.choose(&[&|_| is_offset], |builder| in_table(builder, field), false, |_| field)
            }
        }
    }

    pub fn bind_static(&mut self) -> Lowered {
        let op = self.op();
        let is_initialiser = op.opcode() == engine::BIND_INIT_STATIC_OR_JMP;
        matches!(op.op2(), Operand::Unused(_)).then_some(())?;
        let table = self.statics_table();
        let is_missing = self.is_zero(table);
        self.require(!is_missing, Reason::Unresolved);
        let offset = op.extended_value() & !(ZEND_BIND_REF | ZEND_BIND_IMPLICIT | ZEND_BIND_EXPLICIT);
        let place = Place {
            base: self.load(Width::Word, table, layout::array::DATA, Heap::TABLES),
            offset: offset as i32,
            heap: Heap::STATIC,
        };
        if is_initialiser {
            return self.bind_reference(place).and_then(|()| self.jump());
        }
        if op.extended_value() & ZEND_BIND_REF != 0 {
            return self.bind_reference(place);
        }
        let val = self.load_zval(place, Types::VARIABLE.into(), Hold::Heap);
        self.set_variable(self.variable_operand()?, val);
        Some(())
    }
}
