//! `foreach` over the properties of an object that has no iterator.

use super::dynamic_properties::check_name;
use super::iteration::{Receiver, TrackedPosition, value_at, with_key_of};
use super::objects::{check_not_lazy, object_of_class, table_of};
use super::tables::{is_below_used, nth_element};
use super::text::first_byte;
use crate::ffi::{Class, Protocol, layout};
use crate::jit::compiler::model::{Checking, Context, Hold, Lowered, Next, Place, Val};
use crate::jit::ir::{Heap, Reason, Value, Width};
use crate::jit::types::Types;

fn expected_class(cx: &Context) -> Option<Class> {
    let has_no_iterator = |class: &Class| class.is_plain() && class.protocol_method(Protocol::Next).is_none();
    cx.recorded_class().filter(has_no_iterator).filter(|class| !class.shadows_private_property())
}

pub fn is_expected(cx: &Context) -> bool {
    expected_class(cx).is_some()
}

/// The slot that a bucket points to, checked to be a public property's. Who may see any other is the handler's to say.
fn public_slot(cx: &mut Checking, bucket: Value, class: Class) -> Place {
    let entry = cx.load_zval(Place::element(bucket), Types::SLOT, Hold::Lasting);
    let is_declared = cx.has_type(entry, Types::INDIRECT);
    cx.speculate(is_declared, Reason::Property);
    if class.has_hidden_slots() {
        let name = cx.load(Width::Word, bucket, layout::bucket::KEY, Heap::ARRAY);
        let first = first_byte(cx, name);
        let is_hidden = cx.is_zero(first);
        cx.or_slow_path(!is_hidden);
    }
    Place { base: cx.payload(entry), offset: 0, heap: Heap::PROPERTIES }
}

/// `foreach ($o as $name => $value)`, in each round
pub fn next_in_foreach(mut cx: Checking) -> Lowered {
    let class = expected_class(&cx)?;
    let object = object_of_class(&mut cx, class).map(|object| cx.payload(object))?;
    let (table, declares_some) = (table_of(&mut cx, object), class.slot_count() != 0);
    if declares_some {
        check_not_lazy(&mut cx, object);
    }
    let tracked = TrackedPosition::check(&mut cx, table)?;
    let has_more = is_below_used(&mut cx, table, tracked.position);
    cx.when(!has_more, |cx| cx.commit_to(|cx| Next::Opline(cx.jump_target())));
    let bucket = nth_element(&mut cx, table, tracked.position, layout::BUCKET_SIZE);
    let place = if declares_some { public_slot(&mut cx, bucket, class) } else { Place::element(bucket) };
    let value = value_at(&mut cx, place)?;
    let receiver = Receiver::check(&mut cx, value.set())?;
    let finish = |cx: Checking, key: Option<Val>| {
        cx.commit(|cx| {
            tracked.advance(cx);
            receiver.give(cx, key, value);
        })
    };
    if !cx.wants_result() {
        return finish(cx, None);
    }
    with_key_of(cx, bucket, Some(Types::STRING), &|mut cx, key| {
        check_name(&mut cx, key);
        finish(cx, Some(key))
    })
}
