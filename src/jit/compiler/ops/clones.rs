//! Copying an object.

use super::names::assume_not_disabled;
use super::new_objects::can_stay_unallocated;
use super::objects::{dispatch_on_class, object_operand, table_of};
use crate::ffi::{Class, layout};
use crate::jit::compiler::model::{Checking, Hold, Lowered, Place, Shape, Type, Val};
use crate::jit::ir::{Heap, Reason};
use crate::jit::types::Types;

/// `clone $o`, where that runs no `__clone()`. The copy starts unallocated, and borrows its properties.
pub fn clone_object(mut cx: Checking) -> Lowered {
    let (input, object) = object_operand(&mut cx)?;
    let classes = cx.recorded_classes().unwrap_or_default();
    dispatch_on_class(cx, input, object, &classes, &|mut cx, class, object| {
        (class.is_plain() && !class.has_clone_method() && can_stay_unallocated(class)).then_some(())?;
        assume_not_disabled(&mut cx, class.address());
        let fields = match cx.unallocated(object).filter(|fresh| fresh.shape == Shape::Object(class)) {
            Some(fresh) => (0..fresh.field_count()).map(|index| fresh.field(index)).collect(),
            None => plain_properties(&mut cx, object, class)?,
        };
        cx.commit(|cx| {
            let copy = cx.new_unallocated(Type::exactly(Types::OBJECT, class), Shape::Object(class), fields);
            cx.conclude(copy);
        })
    })
}

/// Checks that the object has no other properties, and that each of these has a value of its own. A lazy object has
/// one that is undefined.
fn plain_properties(cx: &mut Checking, object: Val, class: Class) -> Option<Vec<Val>> {
    let base = cx.payload(object);
    let table = table_of(cx, base);
    let has_none = cx.is_zero(table);
    cx.assume(has_none, Reason::Property);
    let property = |index: usize| {
        let offset = layout::FIRST_PROPERTY + index as i32 * layout::ZVAL_SIZE;
        let val = cx.load_zval(Place { base, offset, heap: Heap::property(index) }, Types::VARIABLE, Hold::Heap);
        cx.check_type_loosely(val.into(), Types::ANY)
    };
    (0..class.slot_count()).map(property).collect()
}
