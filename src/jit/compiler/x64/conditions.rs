//! Tests and what is done with them. Each clobbers `rax`, `r11`, `xmm15` and the flags.

use super::arithmetic::immediate;
use super::assembler::*;
use super::emitter::Emitter;
use super::registers::Location;
use crate::jit::ir::{Access, Block, Cond, Relation, Test, Width};

impl Emitter<'_> {
    /// Returns the flag that is set if the test holds.
    fn test(&mut self, test: Test, left: Location, right: Location) -> Flag {
        let flag = match test.memory {
            Some(access) => self.test_memory(test.cond.relation, access, left, right),
            None => self.test_values(test.cond.relation, left, right),
        };
        if test.cond.holds { flag } else { !flag }
    }

    fn flag_of(relation: Relation) -> Flag {
        match relation {
            Relation::Less => Flag::LESS,
            Relation::Below | Relation::HasTypeIn => Flag::BELOW,
            Relation::AnyBits => !Flag::EQUAL,
            Relation::Overflows(_) => Flag::OVERFLOW,
            // With the operands exchanged, so that NAN makes both false.
            Relation::FloatLess => Flag::ABOVE,
            Relation::FloatAtMost => !Flag::BELOW,
            Relation::Equal | Relation::HasType | Relation::FloatEqual => Flag::EQUAL,
        }
    }

    fn test_values(&mut self, relation: Relation, left: Location, right: Location) -> Flag {
        match relation {
            Relation::Less | Relation::Below if matches!(left, Location::Constant(_)) => {
                let right = self.in_register(right, RAX);
                self.compare(right, left);
                return if relation == Relation::Less { Flag::GREATER } else { Flag::ABOVE };
            }
            Relation::Equal | Relation::Less | Relation::Below => {
                let left = self.in_register(left, RAX);
                self.compare(left, right);
            }
            Relation::AnyBits | Relation::HasType | Relation::HasTypeIn => {
                let left = self.in_register(left, RAX);
                match (relation, immediate(right)) {
                    (Relation::AnyBits, Some(mask)) => asm!(self.a; test Rq(left), mask),
                    (Relation::HasType, Some(code)) => asm!(self.a; cmp Rb(left), code as i8),
                    _ => match (relation, self.in_register(right, R11)) {
                        (Relation::AnyBits, mask) => asm!(self.a; test Rq(left), Rq(mask)),
                        (Relation::HasType, code) => asm!(self.a; cmp Rb(left), Rb(code)),
                        (_, mask) => asm!(self.a; bt Rd(mask), Rd(left)),
                    },
                }
            }
            Relation::Overflows(op) => {
                self.transfer(Location::Int(RAX), left);
                self.in_place(op, RAX, right);
            }
            Relation::FloatEqual | Relation::FloatLess | Relation::FloatAtMost => {
                let right = self.in_float_register(right);
                match left {
                    Location::Float(left) => asm!(self.a; vucomisd Rx(right), Rx(left)),
                    Location::Constant(bits) => {
                        asm_memory!(self.a; [vucomisd Rx(right), QWORD] self.float_constant(bits); [])
                    }
                    _ => unreachable!("operands are in registers"),
                }
                if relation == Relation::FloatEqual {
                    // NAN sets the zero flag too, and parity with it; the stack pointer is never zero.
                    let is_ordered = self.a.skip_if(!Flag::PARITY);
                    asm!(self.a; test rsp, rsp);
                    self.a.land(is_ordered);
                }
            }
        }
        Self::flag_of(relation)
    }

    fn test_memory(&mut self, relation: Relation, access: Access, base: Location, right: Location) -> Flag {
        let memory = self.memory(base, access.offset);
        let width = if relation == Relation::HasType { Width::Byte } else { access.width };
        let small = immediate(right).and_then(|value| i8::try_from(value).ok());
        match (relation == Relation::AnyBits, width, small, immediate(right)) {
            (true, _, Some(mask @ 0..), _) => asm_memory!(self.a; [test BYTE] memory; [, mask]),
            (true, _, _, Some(mask @ 0..)) => asm_memory!(self.a; [test DWORD] memory; [, mask]),
            (true, ..) => {
                let mask = self.in_register(right, RAX);
                asm_memory!(self.a; [test] memory; [, Rq(mask)]);
            }
            (_, Width::Byte, Some(value), _) => asm_memory!(self.a; [cmp BYTE] memory; [, value]),
            (_, Width::Bits32, _, Some(value)) => asm_memory!(self.a; [cmp DWORD] memory; [, value]),
            (_, _, _, Some(value)) => asm_memory!(self.a; [cmp QWORD] memory; [, value]),
            _ => {
                let right = self.in_register(right, RAX);
                asm_memory!(self.a; [cmp] memory; [, Rq(right)]);
            }
        }
        Self::flag_of(relation)
    }

    pub fn jump_unless(&mut self, test: Test, left: Location, right: Location, target: Target) {
        let flag = self.test(test, left, right);
        self.a.jump_if(!flag, target);
    }

    pub fn test_value(&mut self, test: Test, to: Register, left: Location, right: Location) {
        let flag = self.test(test, left, right);
        self.a.set_if(flag);
        asm!(self.a; movzx Rd(to), al);
    }

    pub fn select(&mut self, cond: Cond, to: Register, args: &[Location]) {
        let flag = self.test(cond.into(), args[0], args[1]);
        self.transfer(Location::Int(RAX), args[3]);
        let if_it_holds = self.in_register(args[2], R11);
        self.a.move_if(flag, if_it_holds);
        self.a.copy(to, RAX);
    }

    pub fn branch(&mut self, block: Block, test: Test, left: Location, right: Location) {
        let successors = &self.graph.blocks[block].successors;
        let (taken, other) = (self.label(successors[0]), self.label(successors[1]));
        let flag = self.test(test, left, right);
        if self.falls_into(taken) || self.graph.blocks[successors[1]].cold && !self.falls_into(other) {
            self.a.jump_if(!flag, other);
            self.goto(taken);
        } else {
            self.a.jump_if(flag, taken);
            self.goto(other);
        }
    }
}
