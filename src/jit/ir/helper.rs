//! The one table of the functions that native code calls. None of them runs PHP code.

use super::effects::{Effects, Kind};
use super::heap::Heap;
use super::value::{Args, Value};

/// Hands its rows to a macro. Each has a helper's name, its function, that function's signature, and its effects.
///
/// This file makes `Helper` and `Call` of them. The runtime, where the functions' and types' names mean something,
/// makes their addresses, and fails to compile if a function has another signature.
macro_rules! helper_table {
    ($consumer:ident) => {
        $consumer! {
            // These fill the empty slot of an `Op::Cached`, and give what they put there. Zero means that they could not.
            RunTimeCache = lookups::run_time_cache(base: usize, function: *mut zend_op_array) -> usize,
                Check reads [WHEREABOUTS] writes [ANSWERS];
            FindFunction = lookups::find_function(cache: *mut usize, opline: usize) -> usize,
                Check reads [TABLES] writes [ANSWERS];
            FindClass = lookups::find_class(cache: *mut usize, opline: usize) -> usize,
                Pure reads [TABLES] writes [ANSWERS];
            FindConstant = lookups::find_constant(cache: *mut usize, opline: usize) -> usize,
                Pure reads [TABLES] writes [ANSWERS];
            FindFrameless = lookups::find_frameless(cache: *mut usize, opline: usize) -> usize,
                Check reads [TABLES] writes [ANSWERS];

            // These fill the entry of an `Op::Memo`.
            FindMethod = lookups::find_method(object: *const zend_object, key: usize, scope: usize, entry: Entry) -> usize,
                Pure reads [] writes [ANSWERS];
            FindProperty = lookups::find_property(class: usize, key: usize, scope: usize, entry: Entry) -> usize,
                Pure reads [] writes [ANSWERS];
            /// Whether a class is, or inherits from, the class of some name.
            IsInstance = lookups::is_instance(class: usize, key: usize, classes: usize, entry: Entry) -> usize,
                Pure reads [TABLES] writes [ANSWERS];

            /// The class of a name that is no literal.
            FindNamedClass = lookups::find_named_class(none: usize, key: usize, context: usize, entry: Entry) -> usize,
                Pure reads [TABLES] writes [ANSWERS];
            /// Gives an enum's case, or `NO_CASE`.
            FindCaseOfInt = lookups::find_case_of_int(class: usize, key: usize, number: i64, entry: Entry) -> usize,
                Pure reads [TABLES] writes [ANSWERS];

            ClassOfName = lookups::class_of_name(name: Text) -> usize,
                Pure reads [TABLES NEW] writes [];
            /// As `FindCaseOfInt`, without the memo.
            CaseOfString = lookups::case_of_string(class: usize, text: Text) -> usize,
                Pure reads [TABLES NEW] writes [];
            /// Null until the request has evaluated the defaults of the class's properties.
            ObjectDefaults = sys::tusk_object_defaults(class: *mut zend_class_entry) -> *mut zval,
                Pure reads [TABLES] writes [];
            /// With its properties left for the caller to fill.
            AllocateObject = sys::tusk_object_allocate(class: *mut zend_class_entry, size: usize) -> *mut zend_object,
                Effect reads [WHEREABOUTS] writes [NEW];
            /// With its defaults, which have been evaluated.
            NewObject = values::new_object(class: *mut zend_class_entry) -> *mut zend_object,
                Effect reads [TABLES WHEREABOUTS] writes [NEW REFCOUNT];
            /// With its elements left for the caller to fill.
            AllocateList = values::allocate_list(count: u32, capacity: u32) -> Array,
                Effect reads [WHEREABOUTS] writes [NEW];
            /// Likewise, with the keys in the scratch area.
            AllocateMap = values::allocate_map(count: u32, capacity: u32) -> Array,
                Effect reads [SCRATCH WHEREABOUTS] writes [NEW];
            NewArray = sys::_zend_new_array(capacity: u32) -> Array,
                Effect reads [WHEREABOUTS] writes [NEW];
            /// Takes over the value's count.
            NewReference = values::new_reference(payload: i64, tag: u32) -> *mut zend_reference,
                Effect reads [WHEREABOUTS] writes [NEW];
            /// Gives up a count of a shared array for a copy of it.
            SeparateArray = values::separate_array(array: Array) -> Array,
                Effect reads [VALUES WHEREABOUTS] writes [NEW REFCOUNT];
            /// These four give the element's address. It is null if it is new.
            InsertIndex = sys::zend_hash_index_lookup(array: Array, key: u64) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];
            InsertName = sys::zend_hash_lookup(array: Array, key: Text) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];
            InsertKey = values::insert_key(array: Array, key: Text) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];
            /// The array has a next index.
            Append = values::append(array: Array) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];

            /// Whether a value is true; `UNDECIDED` where other code or a warning has a say.
            Truth = values::truth(payload: i64, tag: u32) -> i64,
                Pure reads [ARRAY NEW] writes [];
            /// These two give `REFUSED` where the engine must answer.
            IntPower = numbers::int_power(base: i64, exponent: i64) -> i64,
                Pure reads [] writes [];
            ParseInt = numbers::parse_int(digits: *const zend_string) -> i64,
                Pure reads [NEW] writes [];
            /// Floats come and go as their bits.
            FloatPower = numbers::float_power(base: u64, exponent: u64) -> u64,
                Pure reads [] writes [];

            IntToString = sys::zend_long_to_str(number: i64) -> Text,
                Effect reads [WHEREABOUTS] writes [NEW];
            Concatenate = strings::concatenate(left: Text, right: Text) -> Text,
                Effect reads [NEW WHEREABOUTS] writes [NEW REFCOUNT];
            /// Takes over the left string's count, and extends that string in place where it can.
            Extend = strings::extend(left: Text, right: Text) -> Text,
                Effect reads [NEW REFCOUNT WHEREABOUTS] writes [NEW REFCOUNT];
            /// Likewise, to replace one of its bytes.
            SetByte = strings::set_byte(string: Text, index: usize, byte: u8) -> Text,
                Effect reads [NEW REFCOUNT WHEREABOUTS] writes [NEW REFCOUNT];
            /// Concatenates the strings in the scratch area.
            Join = strings::join(count: usize) -> Text,
                Effect reads [NEW SCRATCH WHEREABOUTS] writes [NEW];
            Substring = strings::substring(string: Text, offset: i64, length: i64) -> Text,
                Effect reads [NEW WHEREABOUTS] writes [NEW REFCOUNT];
            StringsIdentical = strings::identical(left: Text, right: Text) -> usize,
                Pure reads [NEW] writes [];
            StringsDiffer = strings::differ(left: Text, right: Text) -> usize,
                Pure reads [NEW] writes [];
            CompareStrings = strings::compare(left: Text, right: Text) -> i64,
                Pure reads [NEW] writes [];

            /// A list of a frame's arguments beyond its parameters.
            CollectArguments = frames::collect_arguments(frame: *mut zend_execute_data) -> Array,
                Effect reads [VALUES FRAME WHEREABOUTS] writes [NEW REFCOUNT];
            /// The frame takes over a count of the closure.
            PushClosureCall = frames::push_closure_call(closure: *mut zend_object, count: u32) -> *mut zend_execute_data,
                Effect reads [VOLATILE WHEREABOUTS] writes [NEW VOLATILE];
        }
    };
}
pub(crate) use helper_table;

/// As many as every back end passes in registers.
pub const MAX_ARGUMENTS: usize = 4;

macro_rules! define_helpers {
    ($(
        $(#[$doc:meta])* $name:ident = $module:ident::$function:ident($($arg:ident: $type:ty),*) -> $result:ty,
            $kind:ident reads [$($read:ident)*] writes [$($written:ident)*];
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $($name,)*
        }

        /// A helper with its arguments.
        #[allow(dead_code, reason = "`Op::Cached` and `Op::Memo` give some helpers their arguments themselves")]
        #[allow(clippy::enum_variant_names, reason = "each is named as its helper is")]
        pub enum Call {
            $($(#[$doc])* $name { $($arg: Value),* },)*
        }

        impl Call {
            pub fn into_parts(self) -> (Helper, Args) {
                match self {
                    $(Self::$name { $($arg),* } => (Helper::$name, Args::from_slice(&[$($arg),*])),)*
                }
            }
        }

        $(const _: () = assert!(Helper::$name.arity() <= MAX_ARGUMENTS, "a helper has too many arguments");)*

        impl Helper {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$name => [$(stringify!($arg)),*].len(),)*
                }
            }

            pub(super) fn effects(self) -> Effects {
                match self {
                    $(Self::$name => const {
                        Effects { reads: Heap::NONE$(.or(Heap::$read))*, writes: Heap::NONE$(.or(Heap::$written))*, kind: Kind::$kind }
                    },)*
                }
            }
        }
    };
}

helper_table!(define_helpers);

impl Helper {
    /// Tells the memo's entries for one name apart, in bits that a string's address does not use.
    pub fn memo_tag(self) -> usize {
        [Self::FindMethod, Self::FindProperty, Self::IsInstance, Self::FindNamedClass, Self::FindCaseOfInt]
            .iter()
            .position(|&it| it == self)
            .unwrap_or(0)
    }
}

/// In the place of an integer: the result is none, or is left to the engine.
pub const REFUSED: i64 = i64::MIN;
/// In the place of an object: the enum has no case of that value.
pub const NO_CASE: usize = 1;
/// In the place of a truth value.
pub const UNDECIDED: i64 = 2;
/// How many words the scratch area holds.
pub const SCRATCH_WORDS: usize = 64;

/// How `FindProperty` packs its answer: the offset, then the types that a plain write may store.
pub mod property_answer {
    use crate::ffi::sys;

    pub const OFFSET_MASK: i64 = u32::MAX as i64;
    pub const WRITABLE_TYPES_SHIFT: i64 = u32::BITS as i64;
    /// In the place of a type's bit: any scope that sees the property may write it, and more than once.
    pub const MODIFIABLE: i64 = 1 << (WRITABLE_TYPES_SHIFT + sys::IS_UNDEF as i64);
    pub const UNTYPED: i64 = 1 << (WRITABLE_TYPES_SHIFT + sys::IS_REFERENCE as i64);
}
