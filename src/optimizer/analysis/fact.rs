//! What is known of a value: a lattice from nothing (no value gets here) up to anything.

use crate::ffi::symbols::ClassView;
use crate::ffi::zend::*;
use crate::ffi::{ArrayKey, Constants, DeclaredType, Str, Zval};

/// The value may have a reference count. Interned strings and the empty array have none.
pub const COUNTED: u32 = MAY_BE_RC1 | MAY_BE_RCN;
pub const KINDS: u32 = MAY_BE_UNDEF | MAY_BE_ANY | MAY_BE_REF;
pub const NUMBER: u32 = MAY_BE_LONG | MAY_BE_DOUBLE;
pub const SIMPLE: u32 = MAY_BE_NULL | MAY_BE_BOOL | NUMBER;
pub const KEYS: u32 = MAY_BE_ARRAY_KEY_LONG | MAY_BE_ARRAY_KEY_STRING;
const ELEMENTS: u32 = MAY_BE_ARRAY_OF_ANY | MAY_BE_ARRAY_OF_REF;
const HEAP_KINDS: u32 = MAY_BE_STRING | MAY_BE_ARRAY | MAY_BE_OBJECT | MAY_BE_RESOURCE | MAY_BE_REF;
/// Larger constant arrays are not looked into.
const LARGEST_SCANNED: u32 = 256;

pub fn same_name(left: Str, right: Str) -> bool {
    left.bytes().eq_ignore_ascii_case(right.bytes())
}

#[derive(Clone, Copy)]
pub enum Detail<'a> {
    None,
    /// The value itself. Null and the booleans need none, as their kinds say it all.
    Value(Zval<'a>),
    /// An array with exactly these keys, some of whose values are `Constants::unknown()`.
    Shape(Zval<'a>),
    /// If it is an object, it is an instance of the class that has this name.
    Instance(Str<'a>),
    /// If it is an object, it is an instance of `static`.
    Static,
}

/// `types` holds the engine's `MAY_BE_*` bits. A reference can change at any time, so it may hold anything.
#[derive(Clone, Copy)]
pub struct Fact<'a> {
    pub types: u32,
    pub detail: Detail<'a>,
}

impl<'a> Fact<'a> {
    pub const NOTHING: Self = Self::exactly(0);
    pub const ANY: Self = Self::of(MAY_BE_ANY);
    pub const REFERENCE: Self = Self::of(MAY_BE_REF);
    pub const UNKNOWN: Self = Self::of(KINDS);

    pub const fn exactly(types: u32) -> Self {
        Self { types, detail: Detail::None }
    }

    /// Any value of these kinds.
    pub const fn of(mut kinds: u32) -> Self {
        if kinds & MAY_BE_REF != 0 {
            kinds |= MAY_BE_ANY;
        }
        if kinds & MAY_BE_ARRAY != 0 {
            kinds |= KEYS | ELEMENTS;
        }
        Self::exactly(if kinds & HEAP_KINDS != 0 { kinds | COUNTED } else { kinds })
    }

    pub const fn bool(value: bool) -> Self {
        Self::exactly(if value { MAY_BE_TRUE } else { MAY_BE_FALSE })
    }

    pub fn decided(outcome: Option<bool>) -> Self {
        outcome.map_or(Self::exactly(MAY_BE_BOOL), Self::bool)
    }

    pub fn literal(value: Zval<'a>) -> Self {
        let kind = 1 << value.type_code();
        let types = match value.type_code() {
            IS_NULL | IS_FALSE | IS_TRUE => return Self::exactly(kind),
            IS_LONG | IS_DOUBLE | IS_STRING => kind,
            IS_ARRAY => kind | content_types(value),
            _ => return Self::ANY,
        };
        Self { types: types | if Constants::is_counted(value) { COUNTED } else { 0 }, detail: Detail::Value(value) }
    }

    /// A constant that an opline works out, and may have to allocate if it is left to do so.
    pub fn computed(value: Zval<'a>) -> Self {
        let fact = Self::literal(value);
        if fact.may_be(HEAP_KINDS) { fact.with(COUNTED) } else { fact }
    }

    /// A value that has passed a type check. `scope` is the class that `self` means.
    pub fn declared(declared: DeclaredType, scope: Option<ClassView<'a>>) -> Self {
        let mask = declared.mask();
        let mut kinds = mask & MAY_BE_ANY;
        for (bit, adds) in [(MAY_BE_VOID, MAY_BE_NULL), (MAY_BE_CALLABLE, MAY_BE_STRING | MAY_BE_ARRAY | MAY_BE_OBJECT)]
        {
            kinds |= if mask & bit != 0 { adds } else { 0 };
        }
        let detail = match declared.only_class_name() {
            _ if kinds & MAY_BE_OBJECT != 0 => Detail::None,
            Some(name) if mask & MAY_BE_STATIC == 0 => match name.bytes() {
                word if word.eq_ignore_ascii_case(b"self") => {
                    scope.map_or(Detail::None, |scope| Detail::Instance(scope.name()))
                }
                word if word.eq_ignore_ascii_case(b"parent") => Detail::None,
                _ => Detail::Instance(name),
            },
            None if mask & MAY_BE_STATIC != 0 && !declared.names_classes() => Detail::Static,
            _ => Detail::None,
        };
        let is_object = declared.names_classes() || mask & MAY_BE_STATIC != 0;
        Self { detail, ..Self::of(kinds | if is_object { MAY_BE_OBJECT } else { 0 }) }
    }

    pub fn with(self, types: u32) -> Self {
        Self { types: self.types | types, ..self }
    }

    pub fn kinds(self) -> u32 {
        self.types & KINDS
    }

    pub fn is_nothing(self) -> bool {
        self.kinds() == 0
    }

    pub fn may_be(self, types: u32) -> bool {
        self.types & types != 0
    }

    /// Whether it is surely of one of these kinds.
    pub fn is(self, kinds: u32) -> bool {
        !self.is_nothing() && self.kinds() & !kinds == 0
    }

    /// Leaves only these kinds.
    pub fn keeping(self, kinds: u32) -> Self {
        let mut types = self.types & (kinds | !KINDS);
        if types & MAY_BE_ARRAY == 0 {
            types &= !(KEYS | ELEMENTS);
        }
        if types & HEAP_KINDS == 0 {
            types &= !COUNTED;
        }
        if types & KINDS == 0 { Self::NOTHING } else { Self { types, ..self } }
    }

    /// What an opline gets that reads the operand: null if it is undefined, and no reference.
    pub fn read(self) -> Self {
        let null = if self.may_be(MAY_BE_UNDEF) { MAY_BE_NULL } else { 0 };
        Self { types: self.types & !(MAY_BE_UNDEF | MAY_BE_REF) | null, ..self }
    }

    pub fn constant(self) -> Option<Zval<'a>> {
        match (self.kinds(), self.detail) {
            (MAY_BE_NULL, _) => Some(Constants::null()),
            (MAY_BE_FALSE, _) => Some(Constants::bool(false)),
            (MAY_BE_TRUE, _) => Some(Constants::bool(true)),
            (_, Detail::Value(value)) => Some(value),
            _ => None,
        }
    }

    /// The array, where at least its keys are known.
    pub fn shape(self) -> Option<Zval<'a>> {
        match self.detail {
            Detail::Value(array) | Detail::Shape(array) if self.is(MAY_BE_ARRAY) => Some(array),
            _ => None,
        }
    }

    pub fn truth(self) -> Option<bool> {
        match self.detail {
            _ if self.is(MAY_BE_UNDEF | MAY_BE_NULL | MAY_BE_FALSE) => Some(false),
            _ if self.is(MAY_BE_TRUE) => Some(true),
            Detail::Value(value) | Detail::Shape(value) => Constants::truth(value),
            _ => None,
        }
    }

    /// Any element of the array.
    pub fn element(self) -> Self {
        if self.may_be(MAY_BE_ARRAY_OF_REF) {
            Self::ANY
        } else {
            Self::of((self.types & MAY_BE_ARRAY_OF_ANY) >> MAY_BE_ARRAY_SHIFT)
        }
    }

    /// The bits of an array that holds this.
    pub fn as_element(self) -> u32 {
        (self.types & (MAY_BE_ANY | MAY_BE_REF)) << MAY_BE_ARRAY_SHIFT
    }

    /// Whether it matters when the value is released.
    pub fn may_have_destructor(self) -> bool {
        let holders = MAY_BE_OBJECT | MAY_BE_RESOURCE | MAY_BE_REF | MAY_BE_ARRAY;
        self.may_be(holders & !MAY_BE_ARRAY | holders << MAY_BE_ARRAY_SHIFT) && !matches!(self.detail, Detail::Value(_))
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        if self.is_nothing() || other.is_nothing() {
            return if self.is_nothing() { other } else { self };
        }
        let is_plain = matches!((self.detail, other.detail), (Detail::None, Detail::None));
        Self {
            types: self.types | other.types,
            detail: if is_plain { Detail::None } else { self.shared_detail(other) },
        }
    }

    fn shared_detail(self, other: Self) -> Detail<'a> {
        let is_class = |detail| matches!(detail, Detail::Instance(_) | Detail::Static);
        match (self.detail, other.detail) {
            (detail, _) if is_class(detail) && !other.may_be(MAY_BE_OBJECT) => detail,
            (_, detail) if is_class(detail) && !self.may_be(MAY_BE_OBJECT) => detail,
            (Detail::Static, Detail::Static) => Detail::Static,
            (Detail::Instance(left), Detail::Instance(right)) if same_name(left, right) => self.detail,
            (Detail::Value(left), Detail::Value(right)) if Constants::same(left, right) => self.detail,
            (Detail::Shape(wide), Detail::Value(narrow) | Detail::Shape(narrow)) if covers(wide, narrow) => self.detail,
            (Detail::Value(narrow) | Detail::Shape(narrow), Detail::Shape(wide)) if covers(wide, narrow) => {
                other.detail
            }
            _ => Detail::None,
        }
    }

    /// For a fact that `join` has made from `before`.
    pub fn has_grown_from(self, before: Self) -> bool {
        self.types != before.types
            || match (self.detail, before.detail) {
                (Detail::Shape(now), Detail::Shape(then)) => now.bits() != then.bits(),
                (now, then) => std::mem::discriminant(&now) != std::mem::discriminant(&then),
            }
    }
}

fn covers(wide: Zval, narrow: Zval) -> bool {
    let matches = |wide: Zval, narrow: Zval| Constants::is_unknown(wide) || Constants::same(wide, narrow);
    Constants::arrays_match(wide.live_array(), narrow.live_array(), matches)
}

fn content_types(array: Zval) -> u32 {
    let Some(array) = array.live_array().filter(|array| array.count() <= LARGEST_SCANNED) else {
        return KEYS | MAY_BE_ARRAY_OF_ANY;
    };
    array.entries().fold(0, |types, (key, value)| {
        let key = if matches!(key, ArrayKey::Int(_)) { MAY_BE_ARRAY_KEY_LONG } else { MAY_BE_ARRAY_KEY_STRING };
        types | key | ((1 << value.type_code()) & MAY_BE_ANY) << MAY_BE_ARRAY_SHIFT
    })
}
