//! `foreach` over arrays, and `yield`.

use crate::ffi::layout::{self, bucket, generator};
use crate::ffi::sys::*;
use crate::ffi::{Operand, engine};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::state::{Key, Part, Temp};
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, IntOp, Op, Reason, Relation, Survivor, Value, Width};
use crate::jit::jit;
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;

impl Builder<'_> {
    pub fn begin_foreach(&mut self) -> Lowered {
        let (array, slot) = (self.read(Port::Op1, Types::ARRAY)?, self.op().result().slot()?);
        self.payload(array);
        let (array, zero) = (self.take(Port::Op1, array), self.int(0));
        let exists = self.state.frame().header.exists;
        let (array, start) =
            (if exists || array.hold == Hold::Heap { self.own(array) } else { array }, self.typed(Types::INT, zero));
        self.set_result(array);
        self.set_temp(Temp(slot, Part::Position), start);
        if exists {
            self.flush(self.here(Key::Temp(Temp(slot, Part::Zval))));
        }
        Some(())
    }

    /// The array that a `foreach` goes through. Objects and iterators are left to the handlers.
    fn iterated_array(&mut self) -> Option<Val> {
        let home = self.home_of(self.op().op1());
        let val = self.peek(home?);
        let expected = self.observed(Port::Op1).map_or(Types::ARRAY, |it| it.types);
        // A `foreach` by reference holds one, and its end must go to the handler.
        let by_reference = self.observed(Port::Op1).is_some_and(|it| it.by_reference);
        let input = Input { expected, is_recorded: self.speculates(), home, ..val.into() };
        (!by_reference).then(|| self.demand(input, Types::ARRAY))?
    }

    pub fn next_in_foreach(&mut self) -> Lowered {
        let (array, temp) = (self.iterated_array()?, Temp(self.op().op1().slot()?, Part::Position));
        let position = self.peek(self.here(Key::Temp(temp)));
        let (array, position) = (self.payload(array), self.payload(position));
        let has_more = self.is_below_used(array, position);
        self.either(has_more, &|builder, has_more| {
            if !has_more {
                return builder.jump();
            }
            let (layouts, is_packed) = (builder.layouts(), builder.is_packed(array));
            if layouts.contains(Seen::PACKED | Seen::HASHED) {
                return builder
                    .either(is_packed, &|builder, is_packed| builder.visit(array, temp, position, is_packed));
            }
            builder.require(if layouts == Seen::PACKED { is_packed } else { !is_packed }, Reason::Layout);
            builder.visit(array, temp, position, layouts == Seen::PACKED)
        })
    }

    fn visit(&mut self, array: Value, temp: Temp, position: Value, is_packed: bool) -> Lowered {
        let element =
            self.nth_element(array, position, if is_packed { layout::ZVAL_SIZE } else { layout::BUCKET_SIZE });
        let place = Place { base: element, offset: 0, heap: Heap::ELEMENT };
        // A temporary would get a reference as it is, where a variable gets its value.
        let variable = if let Operand::Cv(_) = self.op().op2() { Some(self.target(Port::Op2)?) } else { None };
        let found = if variable.is_some() {
            self.input_at(place, Types::VARIABLE.into(), Port::Found)
        } else {
            self.load_zval(place, Types::VARIABLE.into(), Hold::Heap).into()
        };
        let value = self.demand(found, Types::ANY)?;
        let destination = match variable {
            Some((target, old)) => Some((target, self.replaceable(target, old, value.set())?)),
            None => None,
        };
        let finish = |builder: &mut Self, key: Option<Val>| {
            let next = builder.compute(IntOp::Add, position, 1);
            let next = builder.typed(Types::INT, next);
            builder.set_temp(temp, next);
            key.into_iter().for_each(|key| builder.set_result(key));
            match destination {
                Some((target, old)) => drop(builder.write(target, old, value)),
                None => builder.set_temp(Temp(builder.op().op2().slot()?, Part::Zval), value),
            }
            Some(())
        };
        if !self.wants_result() || is_packed {
            let key = self.wants_result().then(|| self.typed(Types::INT, position));
            return finish(self, key);
        }
        let name = self.load(Width::Word, element, bucket::KEY, Heap::ARRAY);
        let mut is_number = self.is_zero(name);
        if let Some(kind) =
            self.observed(Port::Data).map(|it| it.types).filter(|it| it.code().is_some() && self.may_exit())
        {
            self.expect(if kind == Types::INT { is_number } else { !is_number }, Reason::Element);
            is_number = self.always(kind == Types::INT);
        }
        self.either(is_number, &|builder, is_number| {
            let key = if is_number {
                let number = builder.load(Width::Word, element, bucket::HASH, Heap::ARRAY);
                builder.typed(Types::INT, number)
            } else {
                builder.string(name).held(Hold::Heap)
            };
            finish(builder, Some(key))
        })
    }

    pub fn end_foreach(&mut self) -> Lowered {
        self.iterated_array()?;
        let position = Temp(self.op().op1().slot()?, Part::Position);
        self.state.frame_mut().temps.retain(|it| it.0 != position);
        self.consume(Port::Op1);
        Some(())
    }

    pub fn yield_value(&mut self) -> Lowered {
        let op = self.op();
        (!self.unit().function.has_flag(ZEND_ACC_RETURN_REFERENCE) && op.op1().is_used()).then_some(())?;
        let value = self.read(Port::Op1, Types::ANY)?;
        let key = if op.op2().is_used() { Some(self.read(Port::Op2, Types::INT | Types::STRING)?) } else { None };
        // A generator's frame has it in the place of a return value.
        let generator = self.frame_field(layout::frame::RETURN_VALUE);
        let flags = self.load(Width::Byte, generator, generator::FLAGS, Heap::VOLATILE);
        let is_closing = self.compared(Relation::AnyBits, flags, ZEND_GENERATOR_FORCED_CLOSE);
        self.expect(!is_closing, Reason::Value);
        let field = |offset| Place { base: generator, offset, heap: Heap::VOLATILE };
        // The engine reads the operands after it has released the last value and key, whose destructors can reach a reference.
        if [op.op1(), op.op2()].into_iter().any(|operand| self.is_behind_reference(operand)) {
            for offset in [generator::VALUE, generator::KEY] {
                let old = self.load_zval(field(offset), (Types::ANY | Types::UNDEF).into(), Hold::Heap);
                let may_run_code = self.has_type(old, Types::CONTAINER);
                self.or_slow_path(!may_run_code);
            }
        }

        let value = self.take(Port::Op1, value);
        let value = self.own(value);
        self.payload(value);
        let key = key.map(|key| self.take(Port::Op2, key)).map(|key| self.own(key));
        self.sync();
        self.save_opline();
        for offset in [generator::VALUE, generator::KEY] {
            let old = self.load_zval(field(offset), (Types::ANY | Types::UNDEF).into(), Hold::Owned);
            self.release_in_place(old, Survivor::Root);
        }
        std::mem::take(&mut self.state.garbage)
            .into_iter()
            .for_each(|(val, survivor)| self.release_in_place(val, survivor));

        let largest = self.load(Width::Word, generator, generator::LARGEST_KEY, Heap::VOLATILE);
        let (key, largest) = match key {
            Some(key) => {
                let (is_int, number) = (self.has_type(key, Types::INT), self.payload(key));
                let number = self.select(is_int, number, largest);
                (key, self.select(check(Relation::Less, largest, number), number, largest))
            }
            None => {
                let next = self.compute(IntOp::Add, largest, 1);
                (self.typed(Types::INT, next), next)
            }
        };
        self.store(Width::Word, generator, generator::LARGEST_KEY, Heap::NONE, largest);
        self.store_zval(field(generator::VALUE), value, Types::SLOT);
        self.store_zval(field(generator::KEY), key, Types::SLOT);
        if let Some(slot) = op.result().slot() {
            let (place, null) = (self.slot_place(slot), self.bare(Types::NULL));
            self.store_zval(place, null, Types::SLOT);
        }
        let send_target = self.result_address(0);
        self.store(Width::Word, generator, generator::SEND_TARGET, Heap::NONE, send_target);
        self.save_opline_at(self.unit().function.op(self.unit().index + engine::SUSPENDED_OPLINE_DISTANCE).address());
        let halt = self.address(jit().halt_op);
        self.graph.terminate(self.block, Op::Dispatch, &[halt], &[]);
        self.suspend();
        Some(())
    }
}
