//! An array's table: its header, finding an element, and adding one.

use crate::ffi::layout::{self, array};
use crate::ffi::{ArrayKey, Str, sys};
use crate::jit::compiler::model::{
    Check, Checking, Choice, Committed, Context, Hold, Place, Target, Val, Values, check,
};
use crate::jit::ir::{Call, Heap, IntOp, KeyKind, Op, Reason, Relation, Value, Width};
use crate::jit::profile::{Port, Seen};
use crate::jit::types::Types;
use crate::optimizer::opcodes::Traits;

pub const KEYS: [Types; 2] = [Types::INT, Types::STRING];

pub fn header_field(cx: &mut Values, table: Value, offset: i32) -> Value {
    let width = if matches!(offset, array::DATA | array::NEXT_INDEX) { Width::Word } else { Width::Bits32 };
    cx.load(width, table, offset, Heap::ARRAY)
}

pub fn count_of(cx: &mut Values, array: Val) -> Value {
    if let Some(count) = cx.unallocated(array).map(|fresh| fresh.field_count()) {
        return cx.int(count as u32);
    }
    let table = cx.payload(array);
    header_field(cx, table, array::COUNT)
}

pub fn is_packed(cx: &mut Values, table: Value) -> Check {
    let flags = header_field(cx, table, array::FLAGS);
    cx.compared(Relation::AnyBits, flags, sys::HASH_FLAG_PACKED)
}

pub fn is_below_used(cx: &mut Values, table: Value, index: Value) -> Check {
    check(Relation::Below, index, header_field(cx, table, array::USED))
}

/// `size` is that of a zval where the table is packed, and of a bucket where it is not.
pub fn nth_element(cx: &mut Values, table: Value, index: Value, size: i32) -> Value {
    let data = header_field(cx, table, array::DATA);
    cx.compute(Op::Element(size.ilog2() as u8), &[data, index])
}

pub fn is_defined(cx: &mut Values, element: Value) -> Check {
    let tag = cx.load(Width::Bits32, element, layout::zval::TAG, Heap::ELEMENT.tags());
    !cx.is_zero(tag)
}

/// The layouts that the current opline has met; both if there is no telling.
pub fn layouts(cx: &Context) -> Seen {
    let both = Seen::PACKED | Seen::HASHED;
    Some(cx.site().seen() & both).filter(|seen| cx.speculates() && !seen.is_empty()).unwrap_or(both)
}

pub fn always_finds(cx: &Context) -> bool {
    cx.observed(Port::Found).is_some_and(|found| !found.types.contains(Types::UNDEF)) && cx.may_exit()
}

/// A literal key that is not written like an integer.
pub fn literal_name(cx: &Values, key: Val) -> Option<Str<'static>> {
    cx.literal(key)?.as_str().filter(|&it| matches!(ArrayKey::of_string(it), ArrayKey::Str(_)))
}

/// Where a name is among the keys of an unallocated array.
pub fn position_among(cx: &Values, keys: &[Value], name: Str) -> Option<usize> {
    keys.iter()
        .position(|&key| cx.literal_at(key).and_then(|it| it.as_str()).is_some_and(|it| it.bytes() == name.bytes()))
}

/// Takes the string as it is, even if it is written like an integer.
pub fn find_name(cx: &mut Values, array: Val, key: Val) -> Value {
    let hash = cx.literal(key).and_then(|it| it.as_str()?.known_hash()).map(|hash| cx.int(hash as i64));
    let args: Vec<_> = [cx.payload(array), cx.payload(key)].into_iter().chain(hash).collect();
    cx.compute(Op::Find(KeyKind::Name), &args)
}

/// Goes on with the choice's first alternative where the index is a position in a packed table.
fn only_if_inside_list(cx: &mut Values, choice: &Choice, table: Value, index: Value) -> Value {
    let is_packed = is_packed(cx, table);
    cx.only_if(choice, is_packed);
    let is_inside = is_below_used(cx, table, index);
    cx.only_if(choice, is_inside);
    nth_element(cx, table, index, layout::ZVAL_SIZE)
}

/// The address of an element, or of an undefined value.
pub fn find(cx: &mut Checking, array: Val, key: Val) -> Value {
    let (table, index, layouts) = (cx.payload(array), cx.payload(key), layouts(cx));
    if literal_name(cx, key).is_some() {
        return find_name(cx, array, key);
    }
    if key.set() == Types::STRING {
        return cx.compute(Op::Find(KeyKind::Text), &[table, index]);
    }
    let (speculates, has_met_hashed) = (cx.speculates(), layouts.contains(Seen::HASHED));
    let search = Op::Find(if speculates && has_met_hashed { KeyKind::Hashed } else { KeyKind::Int });
    if layouts == Seen::HASHED {
        return cx.compute(search, &[table, index]);
    }
    if layouts == Seen::PACKED && always_finds(cx) {
        let is_packed = is_packed(cx, table);
        cx.assume(is_packed, Reason::Layout);
        let is_inside = is_below_used(cx, table, index);
        cx.assume(is_inside, Reason::Element);
        return nth_element(cx, table, index, layout::ZVAL_SIZE);
    }
    let choice = cx.choice(!speculates);
    let element = only_if_inside_list(cx, &choice, table, index);
    cx.otherwise(&choice, element);
    let element = cx.compute(search, &[table, index]);
    cx.end_choice(choice, element)
}

/// The target's table, which nothing else refers to.
pub fn separate(cx: &mut Checking, target: Target, array: Val) -> Value {
    // A call's profile says nothing of its arguments.
    let is_profiled = cx.speculates() && !cx.info().has(Traits::ENDS_CALL);
    let was_shared = !is_profiled || cx.site().seen().contains(Seen::SHARED);
    cx.separate(target, array, was_shared)
}

/// Separates the array, and finds an element of it. With `may_add`, a missing one is added as null.
pub fn separate_and_find(cx: &mut Checking, target: Target, array: Val, key: Val, may_add: bool) -> Value {
    // Searching before the separation lets a test or a read just before share the search.
    let is_hashed = key.set() == Types::STRING || layouts(cx) == Seen::HASHED;
    let has_been_found = cx.observed(Port::Found).is_some_and(|found| found.types != Types::UNDEF);
    let early = (is_hashed && has_been_found).then(|| (cx.payload(array), find(cx, array, key)));
    let table = separate(cx, target, array);
    let search = |cx: &mut Checking| {
        if may_add {
            return cx.prepare_element(|cx| find_or_add(cx, table, key));
        }
        let array = cx.tagged(Types::ARRAY, table, sys::IS_ARRAY_EX, Hold::Heap);
        find(cx, array, key)
    };
    let Some((original, found)) = early else { return search(cx) };
    if !may_add && table == original {
        return found;
    }
    let choice = cx.choice(!may_add);
    cx.only_if(&choice, check(Relation::Equal, table, original));
    if may_add {
        let is_defined = is_defined(cx, found);
        cx.only_if(&choice, is_defined);
    }
    cx.otherwise(&choice, found);
    let element = search(cx);
    cx.end_choice(choice, element)
}

/// A table that has been checked to have a next index.
#[derive(Clone, Copy)]
pub struct Appendable(Value);

impl Appendable {
    pub fn check(cx: &mut Checking, table: Value) -> Self {
        let (next_index, one) = (header_field(cx, table, array::NEXT_INDEX), cx.int(1));
        cx.assume(!check(Relation::Overflows(IntOp::Add), next_index, one), Reason::Full);
        Self(table)
    }

    /// The element after the last, which must be initialised before anything else happens.
    pub fn append(self, cx: &mut Committed) -> Place {
        let is_seldom_hashed = layouts(cx) != Seen::HASHED;
        let choice = cx.choice(is_seldom_hashed);
        only_if_it_can_push(cx, &choice, self.0);
        let element = push(cx, self.0);
        cx.otherwise(&choice, element);
        let element = cx.call(Call::Append { array: self.0 });
        Place::element(cx.end_choice(choice, element))
    }
}

/// Where the table is packed, has room, and its next index is its next position.
fn only_if_it_can_push(cx: &mut Values, choice: &Choice, table: Value) {
    let is_packed = is_packed(cx, table);
    cx.only_if(choice, is_packed);
    let (used, capacity) = (header_field(cx, table, array::USED), header_field(cx, table, array::CAPACITY));
    cx.only_if(choice, check(Relation::Below, used, capacity));
    let next_index = header_field(cx, table, array::NEXT_INDEX);
    cx.only_if(choice, check(Relation::Equal, next_index, used));
}

/// Returns the new element, which is not initialised.
fn push(cx: &mut Committed, table: Value) -> Value {
    let (used, count) = (header_field(cx, table, array::USED), header_field(cx, table, array::COUNT));
    let element = nth_element(cx, table, used, layout::ZVAL_SIZE);
    let (used, count) = (cx.with_constant(IntOp::Add, used, 1), cx.with_constant(IntOp::Add, count, 1));
    cx.store(Width::Bits32, table, array::COUNT, Heap::ARRAY, count);
    cx.store(Width::Word, table, array::NEXT_INDEX, Heap::ARRAY, used);
    cx.store(Width::Bits32, table, array::USED, Heap::ARRAY, used);
    element
}

/// Has the engine find the element with that key, or add it as null.
pub fn insert(cx: &mut Committed, array: Value, key: Val) -> Value {
    let (is_int, is_name, key) = (key.set() == Types::INT, literal_name(cx, key).is_some(), cx.payload(key));
    cx.call(match () {
        () if is_int => Call::InsertIndex { array, key },
        () if is_name => Call::InsertName { array, key },
        () => Call::InsertKey { array, key },
    })
}

/// Likewise, with packed tables done here.
fn find_or_add(cx: &mut Committed, table: Value, key: Val) -> Value {
    let (index, speculates) = (cx.payload(key), cx.speculates());
    if key.set() == Types::STRING || layouts(cx) == Seen::HASHED {
        return insert(cx, table, key);
    }
    let choice = cx.choice(!speculates);
    let element = only_if_inside_list(cx, &choice, table, index);
    let is_defined = is_defined(cx, element);
    cx.only_if(&choice, is_defined);
    cx.otherwise(&choice, element);
    let element = if speculates { push_or_insert(cx, table, key) } else { insert(cx, table, key) };
    cx.end_choice(choice, element)
}

/// For an integer key that the table lacks.
pub fn push_or_insert(cx: &mut Committed, table: Value, key: Val) -> Value {
    let choice = cx.choice(true);
    only_if_it_can_push(cx, &choice, table);
    let is_next = check(Relation::Equal, cx.payload(key), header_field(cx, table, array::USED));
    cx.only_if(&choice, is_next);
    let (element, null) = (push(cx, table), cx.bare(Types::NULL));
    cx.initialise(Place::element(element), null);
    cx.otherwise(&choice, element);
    let element = insert(cx, table, key);
    cx.end_choice(choice, element)
}
