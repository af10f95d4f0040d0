//! Array literals. One whose keys are known stays unallocated while it can.

use super::arrays::{KEYS, element_at};
use crate::ffi::Str;
use crate::ffi::sys::*;
use crate::jit::compiler::region::fresh::MAX_FIELDS;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::state::Shape;
use crate::jit::compiler::region::value::{Hold, Local, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Helper, Value};
use crate::jit::profile::Port;
use crate::jit::types::Types;

impl Builder<'_> {
    pub fn add_to_literal(&mut self) -> Lowered {
        let op = self.op();
        (op.op1().is_used() && op.extended_value() & ZEND_ARRAY_ELEMENT_REF == 0).then_some(())?;
        let element = self.read(Port::Op1, Types::ANY)?;
        if !op.op2().is_used() {
            return self.add_element(None, element);
        }
        let key = self.input(Port::Op2);
        self.split(key, &KEYS, &|builder, key| builder.add_element(Some(key), element))
    }

    /// Whether an unallocated array with these keys and this many elements can take one more.
    fn is_next_key(&self, key: Option<Val>, keys: &[Value], count: usize) -> bool {
        let is_new = |name: Str| {
            name.is_interned()
                && keys.iter().all(|key| self.literals[key].as_str().is_some_and(|it| it.bytes() != name.bytes()))
        };
        match key {
            Some(key) if key.set() == Types::STRING => {
                keys.len() == count && self.literal_name(key).is_some_and(is_new)
            }
            _ => keys.is_empty() && key.is_none_or(|key| self.known_int(key) == Some(count as i64)),
        }
    }

    /// The result may have an operand's slot, so it is only given once those are used up.
    fn literal_so_far(&mut self, key: Option<Val>) -> Option<Val> {
        let op = self.op();
        if op.opcode() != ZEND_INIT_ARRAY {
            return Some(self.peek(self.home_of(op.result())?));
        }
        let capacity = (op.extended_value() >> ZEND_ARRAY_SIZE_SHIFT).max(1);
        if self.is_next_key(key, &[], 0) {
            return Some(self.new_fresh(Types::ARRAY.into(), Shape::Array { keys: Vec::new(), capacity }, Vec::new()));
        }
        let capacity = self.int(capacity);
        let array = self.allocating(Helper::NewArray, &[capacity]);
        Some(self.tagged(Types::ARRAY, array, IS_ARRAY_EX, Hold::Owned))
    }

    fn add_element(&mut self, key: Option<Val>, element: Val) -> Lowered {
        let array = self.literal_so_far(key)?;
        let fits = |&index: &usize| {
            let fresh = &self.state.fresh[index];
            matches!(&fresh.shape, Shape::Array { keys, capacity }
                if fresh.fields.len() < MAX_FIELDS.min(*capacity as usize) && self.is_next_key(key, keys, fresh.fields.len()))
        };
        if let Some(index) = self.unallocated(array).filter(fits) {
            let name = key.filter(|key| key.set() == Types::STRING).map(|key| self.payload(key));
            let element = self.take(Port::Op1, element);
            let element = self.refreshed(element);
            let fresh = &mut self.state.fresh[index];
            fresh.fields.push(Local::Dirty(element));
            if let Shape::Array { keys, .. } = &mut fresh.shape {
                keys.extend(name);
            }
        } else {
            let table = self.payload(array);
            self.payload(element);
            let (place, old) = match key {
                None => (self.append(table), self.bare(Types::UNDEF)),
                Some(key) => {
                    let place = element_at(self.insert(table, key));
                    (place, self.load_zval(place, (Types::ANY | Types::REFERENCE).into(), Hold::Heap))
                }
            };
            let element = self.take(Port::Op1, element);
            self.write(Target::Memory(place), old, element);
        }
        self.consume(Port::Op2);
        if self.op().opcode() == ZEND_INIT_ARRAY {
            self.set_result(array);
        }
        Some(())
    }
}
