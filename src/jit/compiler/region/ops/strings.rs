//! Joining strings, and reading their bytes.

use crate::ffi::sys::*;
use crate::ffi::{engine, layout};
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::state::{Part, Temp};
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::SCRATCH_WORDS;
use crate::jit::ir::{Heap, Helper, Op, Reason, Relation, Survivor, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;

/// The types that become strings without a warning, a setting or other code having a say.
fn texts(input: Input) -> [Types; 2] {
    let has_ints = input.is_recorded || !input.expected.contains(Types::STRING);
    [Types::STRING, if has_ints { Types::INT } else { Types::empty() }]
}

impl Builder<'_> {
    /// Uses up an operand that was checked to be a string or an integer, and gives it as a string.
    pub fn take_text(&mut self, port: Port, val: Val) -> Val {
        let val = self.take(port, val);
        if val.set() == Types::STRING {
            return val;
        }
        let number = self.payload(val);
        let string = self.allocating(Helper::IntToString, &[number]);
        self.string(string)
    }

    pub fn concatenate(&mut self) -> Lowered {
        let (left, right) = (self.input(Port::Op1), self.input(Port::Op2));
        self.split(left, &texts(left), &|builder, left| {
            builder.split(right, &texts(right), &|builder, right| {
                let (left, right) = (builder.take_text(Port::Op1, left), builder.take_text(Port::Op2, right));
                let args = [builder.payload(left), builder.payload(right)];
                let result =
                    builder.allocating(if left.is_owned() { Helper::Extend } else { Helper::Concatenate }, &args);
                builder.discard(right, Survivor::Ignore);
                let result = builder.string(result);
                builder.set_result(result);
                Some(())
            })
        })
    }

    /// `.=`.
    pub fn append_to(&mut self, target: Target, old: Input, port: Port) -> Lowered {
        let (old, suffix) = (self.demand(old, Types::STRING)?, self.input(port));
        self.split(suffix, &texts(suffix), &|builder, suffix| {
            builder.count_copies(target, Types::STRING);
            let suffix = builder.take_text(port, suffix);
            let args = [builder.payload(old), builder.payload(suffix)];
            let result = builder.allocating(Helper::Extend, &args);
            let result = builder.string(result);
            builder.replace_in_place(target, result);
            builder.discard(suffix, Survivor::Ignore);
            if port == Port::Data {
                builder.consume(Port::Op2);
            }
            builder.consume(Port::Op1);
            let copy = if let Target::Variable(index) = target { builder.lend(index) } else { result.held(Hold::Heap) };
            builder.set_result(copy);
            Some(())
        })
    }

    pub fn rope(&mut self) -> Lowered {
        let (op, part) = (self.op(), self.input(Port::Op2));
        let (index, rope) = if op.opcode() == ZEND_ROPE_INIT {
            (0, op.result().slot()?)
        } else {
            (op.extended_value(), op.op1().slot()?)
        };
        let ends = op.opcode() == ZEND_ROPE_END;
        (!ends || (index as usize) < SCRATCH_WORDS).then_some(())?;
        self.split(part, &texts(part), &|builder, part| {
            let part = builder.take_text(Port::Op2, part);
            builder.set_temp(Temp(rope, Part::Rope(index)), part);
            if ends {
                let parts: Vec<_> =
                    (0..=index).map(|index| builder.remove_temp(Temp(rope, Part::Rope(index)))).collect();
                let strings: Vec<_> = parts.iter().map(|&part| builder.payload(part)).collect();
                builder.fill_scratch(&strings);
                let count = builder.int(index + 1);
                let result = builder.allocating(Helper::Join, &[count]);
                parts.into_iter().for_each(|part| builder.discard(part, Survivor::Ignore));
                let result = builder.tagged(Types::STRING, result, IS_STRING_EX, Hold::Owned);
                builder.set_result(result);
            }
            Some(())
        })
    }

    /// The engine's interned string of that one byte.
    pub fn byte_string(&mut self, byte: Value) -> Val {
        let table = self.address(engine::single_byte_strings_address());
        let entry = self.emit(Op::Element(layout::WORD_SIZE.ilog2() as u8), &[table, byte]);
        let string = self.load(Width::Word, entry, 0, Heap::NONE);
        self.single_bytes.insert(string, byte);
        self.tagged(Types::STRING, string, IS_STRING, Hold::Lasting)
    }

    pub fn string_offset(&mut self, string: Val, index: Input, is_quiet: bool) -> Lowered {
        let index = self.demand(index, Types::INT)?;
        let (string, mut position) = (self.payload(string), self.payload(index));
        let length = self.length_of(string);
        if self.known_int(index).is_some_and(|index| index < 0) {
            position = self.emit(Op::Int(crate::jit::ir::IntOp::Add), &[length, position]);
        }
        let mut is_inside = check(Relation::Below, position, length);
        if !is_quiet {
            self.expect(is_inside, Reason::Element);
            is_inside = self.always(true);
        } else if self.known_int(index).is_none() {
            let is_negative = self.compared(Relation::Less, position, 0);
            self.expect(!is_negative, Reason::Value);
        }
        self.either(is_inside, &|builder, is_inside| {
            if !is_inside {
                let null = builder.bare(Types::NULL);
                return builder.conclude(null);
            }
            let address = builder.emit(Op::Element(0), &[string, position]);
            let byte = builder.load(Width::Byte, address, layout::string::BYTES, Heap::NONE);
            let result = builder.byte_string(byte);
            builder.conclude(result)
        })
    }
}
