//! The builtins that use an array as a stack or move its cursor. They take it by reference.

use super::Then;
use super::arrays::element_at;
use crate::ffi::engine;
use crate::ffi::layout::{self, array};
use crate::jit::compiler::region::boxing::Place;
use crate::jit::compiler::region::emit::check;
use crate::jit::compiler::region::operands::Input;
use crate::jit::compiler::region::places::Target;
use crate::jit::compiler::region::value::{Hold, Val};
use crate::jit::compiler::region::{Builder, Lowered};
use crate::jit::ir::{Heap, IntOp, Reason, Relation, Survivor, Value, Width};
use crate::jit::types::Types;

#[derive(Clone, Copy, PartialEq)]
pub enum ArrayEdit {
    Push,
    Pop,
    Reset,
    End,
}

impl<'b> Builder<'b> {
    pub(super) fn edit_array(
        &mut self,
        edit: ArrayEdit,
        reference: Val,
        rest: &[Input],
        then: Then<'_, 'b>,
    ) -> Lowered {
        (reference.set() == Types::REFERENCE && rest.len() == usize::from(edit == ArrayEdit::Push)).then_some(())?;
        let place = Place { base: self.payload(reference), offset: layout::reference::VALUE, heap: Heap::REFERENCE };
        let referent = self.load_zval(place, Types::ANY.into(), Hold::Heap);
        let shared = self.demand(referent.into(), Types::ARRAY)?;
        if let &[element] = rest {
            let element = self.demand(element, Types::ANY)?;
            self.payload(element);
            let array = self.separate(Target::Referent(place), shared);
            return self.push_copy(array, element, then);
        }
        // Even an empty one is separated: an error handler that does so keeps the write in progress from landing.
        let array = self.separate(Target::Referent(place), shared);
        let count = self.header_field(array, array::COUNT);
        let is_empty = self.is_zero(count);
        self.either(!is_empty, &|builder, has_elements| {
            if !has_elements {
                let nothing = builder.bare(if edit == ArrayEdit::Pop { Types::NULL } else { Types::FALSE });
                return then(builder, nothing);
            }
            let has_no_holes = check(Relation::Equal, builder.header_field(array, array::USED), count);
            builder.expect(has_no_holes, Reason::Layout);
            let position =
                if edit == ArrayEdit::Reset { builder.int(0) } else { builder.compute(IntOp::Sub, count, 1) };
            let result = match edit {
                ArrayEdit::Pop => builder.pop_last(array, count, position)?,
                _ => builder.move_cursor(array, position)?,
            };
            then(builder, result)
        })
    }

    fn push_copy(&mut self, array: Value, element: Val, then: Then<'_, 'b>) -> Lowered {
        let place = self.append(array);
        let copy = self.own(element.held(Hold::Heap));
        self.store_zval(place, copy, Types::SLOT);
        let count = self.header_field(array, array::COUNT);
        let count = self.typed(Types::INT, count);
        then(self, count)
    }

    fn plain_element(&mut self, address: Value) -> Option<Val> {
        let element = self.load_zval(element_at(address), (Types::ANY | Types::REFERENCE).into(), Hold::Heap);
        self.demand(element.into(), Types::ANY)
    }

    fn move_cursor(&mut self, array: Value, position: Value) -> Option<Val> {
        let is_packed = self.is_packed(array);
        let [in_list, in_table] =
            [layout::ZVAL_SIZE, layout::BUCKET_SIZE].map(|size| self.nth_element(array, position, size));
        let address = self.select(is_packed, in_list, in_table);
        let element = self.plain_element(address)?;
        self.store(Width::Bits32, array, array::CURSOR, Heap::NONE, position);
        Some(element)
    }

    fn pop_last(&mut self, array: Value, count: Value, last: Value) -> Option<Val> {
        let (is_packed, next_index) = (self.is_packed(array), self.header_field(array, array::NEXT_INDEX));
        let iterators = self.load(Width::Byte, array, array::ITERATORS, Heap::ARRAY);
        for check in [is_packed, check(Relation::Equal, next_index, count), self.is_zero(iterators)] {
            self.expect(check, Reason::Layout);
        }
        let address = self.nth_element(array, last, layout::ZVAL_SIZE);
        let element = self.plain_element(address)?;
        // Its new owner may change it in place, or let go of it.
        self.own_heap_borrows(element.set() & Types::COUNTED);
        let start = self.int(0);
        self.store(Width::Bits32, array, array::CURSOR, Heap::NONE, start);
        self.store(Width::Word, array, array::NEXT_INDEX, Heap::ARRAY, last);
        self.store(Width::Bits32, array, array::COUNT, Heap::ARRAY, last);
        self.store(Width::Bits32, array, array::USED, Heap::ARRAY, last);
        if engine::ARRAY_POP_TELLS_COLLECTOR && element.set().intersects(Types::CONTAINER) {
            // The array may have been the last way into a cycle, and no temporary tells the collector when it dies.
            let copy = self.own(element);
            self.discard(element.held(Hold::Owned), Survivor::Root);
            return Some(copy);
        }
        Some(element.held(Hold::Owned))
    }
}
