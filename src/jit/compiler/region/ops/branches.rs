//! Jumps, conditional and by table.

use crate::ffi::sys::*;
use crate::ffi::{ArrayKey, Operand, engine, layout};
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::value::Val;
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, Helper, Relation, Value, Width};
use crate::jit::profile::Port;
use crate::jit::types::Types;
use crate::optimizer::opcodes;

impl Builder<'_> {
    pub fn jump_target(&self) -> u32 {
        *opcodes::jump_targets(self.unit().function, self.unit().index).last().expect("the opline jumps")
    }

    pub fn jump(&mut self) -> Lowered {
        self.goto(self.jump_target());
        Some(())
    }

    pub fn conditional_jump(&mut self) -> Lowered {
        let (input, jumps_if) = (self.input(Port::Op1), matches!(self.op().opcode(), ZEND_JMPNZ | ZEND_JMPNZ_EX));
        self.truth(input, Types::ANY, &|builder, is_true| {
            builder.either(if jumps_if { !is_true } else { is_true }, &|builder, falls_through| {
                let is_true = builder.always(falls_through != jumps_if);
                if let (Some(_), true) = (input.home, builder.current(input).set().within(Types::BARE)) {
                    builder
                        .learn(input, if falls_through != jumps_if { Types::TRUE } else { Types::NULL | Types::FALSE });
                }
                builder.conclude_with_check(is_true);
                if falls_through { Some(()) } else { builder.jump() }
            })
        })
    }

    pub fn jump_if_set(&mut self) -> Lowered {
        let input = self.input(Port::Op1);
        self.truth(input, Types::ANY, &|builder, is_true| {
            builder.either(is_true, &|builder, is_true| {
                let val = builder.current(input);
                builder.pass_on_or_fall_through(is_true.then_some(val))
            })
        })
    }

    fn pass_on_or_fall_through(&mut self, val: Option<Val>) -> Lowered {
        let Some(val) = val else {
            self.consume(Port::Op1);
            return Some(());
        };
        self.move_to_result(val);
        self.jump()
    }

    pub fn coalesce(&mut self) -> Lowered {
        let input = self.input(Port::Op1);
        let val = self.demand_loosely(input, Types::ANY | Types::UNDEF)?;
        let (input, set) = (crate::jit::compiler::region::operands::Input { val, ..input }, Types::ANY - Types::NULL);
        let is_set = self.has_type(val, set);
        self.either(is_set, &|builder, is_set| {
            let val = builder.learn(input, if is_set { set } else { Types::NULL | Types::UNDEF });
            builder.pass_on_or_fall_through(is_set.then_some(val))
        })
    }

    pub fn jump_if_null(&mut self) -> Lowered {
        let input = self.input(Port::Op1);
        let val = self.demand(input, Types::ANY)?;
        let (input, is_null) =
            (crate::jit::compiler::region::operands::Input { val, ..input }, self.has_type(val, Types::NULL));
        self.either(!is_null, &|builder, is_set| {
            builder.learn(input, if is_set { Types::ANY - Types::NULL } else { Types::NULL });
            if is_set {
                return Some(());
            }
            let result = builder.bare(match builder.op().extended_value() & ZEND_SHORT_CIRCUITING_CHAIN_MASK {
                ZEND_SHORT_CIRCUITING_CHAIN_EXPR => Types::NULL,
                ZEND_SHORT_CIRCUITING_CHAIN_ISSET => Types::FALSE,
                _ => Types::TRUE,
            });
            builder.consume(Port::Op1);
            builder.set_result(result);
            builder.jump()
        })
    }

    pub fn jump_unless_asserting(&mut self) -> Lowered {
        let (globals, zero) = (self.globals(), self.int(0));
        let level = self.load(Width::Word, globals, layout::globals::ASSERTIONS, Heap::TABLES);
        self.either(check(Relation::Less, zero, level), &|builder, is_asserting| {
            if is_asserting {
                return Some(());
            }
            let result = builder.bare(Types::TRUE);
            builder.set_result(result);
            builder.jump()
        })
    }

    /// Skips the ordinary call where the namespace has no function that shadows the builtin.
    pub fn jump_if_builtin(&mut self) -> Lowered {
        let verdict = self.cached(Helper::FindFrameless, self.op().extended_value());
        let is_builtin = self.compared(Relation::Equal, verdict, engine::FRAMELESS_VERDICTS.0);
        if !self.may_exit() {
            return self.either(is_builtin, &|builder, is_builtin| if is_builtin { builder.jump() } else { Some(()) });
        }
        self.expect(is_builtin, crate::jit::ir::Reason::Target);
        self.jump()
    }

    pub fn jump_table(&mut self) -> Lowered {
        let (op, input) = (self.op(), self.input(Port::Op1));
        let Operand::Const(table) = op.op2() else { return None };
        let keyed = match op.opcode() {
            ZEND_SWITCH_LONG => Types::INT,
            ZEND_SWITCH_STRING => Types::STRING,
            _ => Types::INT | Types::STRING,
        };
        let target_of =
            |distance: i64| self.unit().index.wrapping_add_signed((distance / i64::from(layout::OP_SIZE)) as i32);
        let entries: Vec<_> = table
            .live_array()?
            .entries()
            .map(|(key, distance)| (key, distance.bits(), target_of(distance.bits())))
            .collect();
        self.split(input, &[keyed & Types::INT, keyed & Types::STRING, Types::ANY - keyed], &|builder, val| {
            if !val.set().within(keyed) {
                // A switch goes on to compare case by case.
                return if op.opcode() == ZEND_MATCH { builder.jump() } else { Some(()) };
            }
            let payload = builder.payload(val);
            let number = |key| match (key, val.set()) {
                (ArrayKey::Int(number), Types::INT) => Some(number),
                (ArrayKey::Str(name), Types::STRING) => {
                    <[u8; 1]>::try_from(name.bytes()).ok().map(|[byte]| byte.into())
                }
                _ => None,
            };
            if let Some(subject) =
                if val.set() == Types::INT { Some(payload) } else { builder.single_bytes.get(&payload).copied() }
            {
                builder.search(
                    subject,
                    entries.iter().filter_map(|&(key, _, target)| Some((number(key)?, target))).collect(),
                    false,
                );
                return Some(());
            }
            let table = builder.constant(table);
            let entry = builder.find_name(table, val);
            let tag = builder.load(Width::Byte, entry, layout::zval::TAG, Heap::NONE);
            let is_missing = builder.is_zero(tag);
            builder.either(!is_missing, &|builder, is_found| {
                if !is_found {
                    return builder.jump();
                }
                let distance = builder.load(Width::Word, entry, layout::zval::VALUE, Heap::NONE);
                builder.search(
                    distance,
                    entries.iter().map(|&(_, distance, target)| (distance, target)).collect(),
                    true,
                );
                Some(())
            })
        })
    }

    /// Goes to the target that is listed for the subject; with none, and unless the list is complete, to the default.
    fn search(&mut self, subject: Value, mut cases: Vec<(i64, u32)>, is_complete: bool) {
        cases.sort_unstable();
        cases.dedup();
        match cases[..] {
            [] => self.goto(self.jump_target()),
            [(_, target)] if is_complete => self.goto(target),
            [(number, target), ref rest @ ..] if rest.len() < 3 => {
                let is_it = self.compared(Relation::Equal, subject, number);
                let others = self.fork(is_it, false);
                self.goto(target);
                self.resume(others);
                self.search(subject, rest.to_vec(), is_complete);
            }
            _ => {
                let upper = cases.split_off(cases.len() / 2);
                let is_lower = self.compared(Relation::Less, subject, upper[0].0);
                let others = self.fork(is_lower, false);
                self.search(subject, cases, is_complete);
                self.resume(others);
                self.search(subject, upper, is_complete);
            }
        }
    }
}
