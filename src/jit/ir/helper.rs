//! The one table of the functions that native code calls. Only those that write `PROGRAM` can run PHP code.

use super::effects::{Effects, Kind};
use super::heap::Heap;
use super::value::{Args, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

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
            FindConstant = lookups::find_constant(cache: *mut usize, opline: usize) -> usize,
                Pure reads [TABLES] writes [ANSWERS];
            /// These three get what they need without the opline and its literals, which are seldom in the CPU's cache.
            FindClass = lookups::find_class(cache: *mut usize, key: Text, offset: u32) -> usize,
                Pure reads [TABLES] writes [ANSWERS];
            FindGlobalFunction = lookups::find_global_function(cache: *mut usize, key: Text, offset: u32) -> usize,
                Check reads [TABLES] writes [ANSWERS];
            /// For a name in a namespace, which gives `answer` unless a function there shadows the builtin.
            FindFallback = lookups::find_fallback(cache: *mut usize, opline: usize, answer: usize, slot: FallbackSlot) -> usize,
                Check reads [TABLES] writes [ANSWERS];

            // These fill the entry of an `Op::Memo`.
            FindMethod = lookups::find_method(object: *const zend_object, key: usize, scope: usize, entry: Entry) -> usize,
                Pure reads [] writes [ANSWERS];
            FindProperty = lookups::find_property(class: usize, key: usize, scope: usize, entry: Entry) -> usize,
                Pure reads [] writes [ANSWERS];
            /// Whatever `Class::name()` means, static or not.
            FindStaticMethod = lookups::find_static_method(class: usize, key: usize, scope: usize, entry: Entry) -> usize,
                Pure reads [] writes [ANSWERS];
            /// Whether nothing but an object's own table could give it a property of that name.
            LacksProperty = lookups::lacks_property(class: usize, key: usize, scope: usize, entry: Entry) -> usize,
                Pure reads [] writes [ANSWERS];
            /// As `method_exists()`, or `UNDECIDED`.
            HasMethod = lookups::has_method(object: *const zend_object, key: usize, none: usize, entry: Entry) -> usize,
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

            // These take any string, and remember by what it says.
            ClassOfName = callables::class_of_name(name: Text) -> usize,
                Pure reads [TABLES NEW] writes [ANSWERS];
            /// A function, or the static method that `"Class::name"` means. Its scope is then the called one.
            FunctionOfName = callables::function_of_name(name: Text, scope: usize) -> usize,
                Pure reads [TABLES NEW] writes [ANSWERS];
            MethodOfName = callables::method_of_name(object: *const zend_object, name: Text, scope: usize) -> usize,
                Pure reads [NEW] writes [ANSWERS];
            /// For a callable, where the class that it names is sure to be the called one.
            StaticMethodOfName = callables::static_method_of_name(class: usize, name: Text, scope: usize) -> usize,
                Pure reads [NEW] writes [ANSWERS];
            HasMethodOfName = callables::has_method_of_name(object: *const zend_object, name: Text) -> usize,
                Pure reads [NEW] writes [ANSWERS];
            /// Whether a string, an array or an object is sure to be callable from the scope.
            IsSurelyCallable = callbacks::is_surely_callable(payload: i64, tag: u32, scope: usize) -> usize,
                Pure reads [TABLES VALUES NEW] writes [ANSWERS];

            /// Runs the autoloaders for the class that an opline names.
            LoadClass = lookups::load_class(opline: usize) -> (),
                Effect reads [ALL] writes [PROGRAM];
            InheritsFrom = lookups::inherits_from(class: usize, ancestor: usize) -> usize,
                Pure reads [] writes [];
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
            NewArray = sys::tusk_array_allocate(capacity: u32) -> Array,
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
            InsertName = sys::tusk_array_insert_name(array: Array, key: Text) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];
            InsertKey = values::insert_key(array: Array, key: Text) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];
            /// The array has a next index.
            Append = sys::tusk_array_append(array: Array) -> *mut zval,
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];

            /// The element is null.
            Remove = arrays::remove(array: Array, element: *mut zval) -> (),
                Effect reads [VALUES] writes [ARRAY_GROWTH CURSOR];
            /// Moves a dense list's elements over its first, whose count has gone elsewhere.
            DropFirst = arrays::drop_first(array: Array) -> (),
                Effect reads [VALUES] writes [ARRAY_GROWTH CURSOR];
            /// These two are `+=` and `+`.
            AddMissing = sys::tusk_array_add_missing(array: Array, other: Array) -> (),
                Effect reads [VALUES WHEREABOUTS] writes [ARRAY_GROWTH];
            Union = arrays::union(array: Array, other: Array) -> Array,
                Effect reads [VALUES WHEREABOUTS] writes [NEW REFCOUNT];
            /// Whether each element is a string or an integer.
            HoldsOnlyText = arrays::holds_only_text(array: Array) -> usize,
                Pure reads [VALUES] writes [];

            /// Of one of SPL's lists, which quiet calls change.
            CountElements = containers::count(object: *mut zend_object) -> i64,
                Pure reads [SCRATCH] writes [];
            /// Of an `SplFixedArray`, which only PHP code resizes. The second is for one that is not empty.
            FixedSize = containers::count(object: *mut zend_object) -> i64,
                Pure reads [TABLES] writes [];
            FixedElements = containers::fixed_elements(object: *mut zend_object, access: u32) -> *mut zval,
                Check reads [TABLES] writes [];
            /// Of an `ArrayObject` or an `ArrayIterator`, which only PHP code changes. Null if it wraps no array.
            WrappedArray = containers::wrapped_array(object: *mut zend_object) -> *const zend_array,
                Check reads [TABLES] writes [];
            /// Gives the element that a `foreach` over one comes to next, or null at the end.
            AdvanceInWrapped = containers::advance(iterator: *mut sys::zend_object_iterator) -> *mut zval,
                Effect reads [VALUES VOLATILE WHEREABOUTS] writes [CURSOR VOLATILE];
            /// These three are for an `SplObjectStorage` or a `WeakMap`. The first lends the element, in the scratch area. It is
            /// undefined where it is missing or null.
            FindByObject = containers::find_by_object(map: *mut zend_object, key: *mut zend_object) -> *mut zval,
                Check reads [SCRATCH] writes [SCRATCH];
            HasByObject = containers::has_by_object(map: *mut zend_object, key: *mut zend_object) -> usize,
                Pure reads [SCRATCH] writes [];
            /// Gives zero, having done nothing, where releasing the old element could run PHP code.
            StoreByObject = containers::store_by_object(map: *mut zend_object, key: *mut zend_object, payload: i64, tag: u32) -> usize,
                Effect reads [VALUES SCRATCH WHEREABOUTS] writes [SCRATCH REFCOUNT];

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

            CompareBytes = strings::compare_bytes(left: Text, right: Text) -> i64,
                Pure reads [NEW] writes [];
            StartsWith = strings::starts_with(string: Text, part: Text) -> usize,
                Pure reads [NEW] writes [];
            EndsWith = strings::ends_with(string: Text, part: Text) -> usize,
                Pure reads [NEW] writes [];

            /// Fills each `%s` and `%d` from the scratch area. `integers` has a bit for each word there that is no string.
            Format = markup::format(format: Text, integers: u64) -> Text,
                Effect reads [NEW SCRATCH WHEREABOUTS] writes [NEW];
            /// For null, whether the default is.
            IsUtf8 = markup::is_utf8(charset: Text) -> usize,
                Pure reads [TABLES NEW] writes [];
            EscapeHtml = markup::escape_html(string: Text, flags: i64, encodes_twice: usize) -> Text,
                Effect reads [NEW WHEREABOUTS] writes [NEW];
            /// These two give zero, having done nothing, unless the output only goes into a buffer.
            BufferString = markup::buffer_string(string: Text) -> usize,
                Effect reads [NEW] writes [];
            BufferInt = markup::buffer_int(number: i64) -> usize,
                Effect reads [] writes [];

            /// The function's closure of that number. `receiver` is its `$this`, or else its called scope.
            NewClosure = values::new_closure(function: *const zend_op_array, number: u32, receiver: usize, has_this: usize) -> *mut zend_object,
                Effect reads [TABLES WHEREABOUTS] writes [NEW REFCOUNT];
            /// With its `$this` and its variables left for the caller to fill.
            AllocateClosure = values::allocate_closure(function: *mut sys::zend_function, scope: *mut zend_class_entry, called_scope: *mut zend_class_entry) -> *mut zend_object,
                Effect reads [TABLES WHEREABOUTS] writes [NEW REFCOUNT];
            /// See the function.
            AdvanceGenerator = generators::advance(iterator: *mut sys::zend_object_iterator) -> usize,
                Effect reads [ALL] writes [PROGRAM];

            // These run in the place of a builtin's own code.
            CallUserFunc = callbacks::call_user_func(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            CallUserFuncArray = callbacks::call_user_func_array(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            NextOfGenerator = generators::next(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            SendToGenerator = generators::send(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            MapElements = mapping::array_map(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            FilterElements = mapping::array_filter(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            Walk = walking::array_walk(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            SortList = sorting::usort(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            SortValues = sorting::uasort(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];
            SortKeys = sorting::uksort(call: Frame, result: *mut zval) -> (),
                Effect reads [ALL] writes [PROGRAM];

            /// `func_get_args()` for a frame with more than `skipped` arguments.
            CopyArguments = frames::copy_arguments(frame: Frame, skipped: u32) -> Array,
                Effect reads [VALUES FRAME WHEREABOUTS] writes [NEW REFCOUNT];
            /// A bit for each type among a frame's arguments beyond its parameters.
            ExtraArgumentTypes = frames::extra_argument_types(frame: Frame) -> usize,
                Pure reads [VALUES FRAME] writes [];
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
        const TAGGED: [Helper; align_of::<usize>()] = [
            Helper::FindMethod,
            Helper::FindProperty,
            Helper::IsInstance,
            Helper::FindNamedClass,
            Helper::FindCaseOfInt,
            Helper::FindStaticMethod,
            Helper::LacksProperty,
            Helper::HasMethod,
        ];
        TAGGED.iter().position(|&it| it == self).unwrap_or(0)
    }
}

/// In the place of an integer: the result is none, or is left to the engine.
pub const REFUSED: i64 = i64::MIN;
/// In the place of an object: the enum has no case of that value.
pub const NO_CASE: usize = 1;
/// In the place of a generator: only the engine can tell what it has yielded.
pub const UNSETTLED: usize = 1;
/// In the place of a truth value.
pub const UNDECIDED: i64 = 2;
/// How many words the scratch area holds.
pub const SCRATCH_WORDS: usize = 64;

/// Where `FindFallback` keeps its answer, and which names could change that. It takes one register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct FallbackSlot(pub i64);

impl FallbackSlot {
    pub const GROUPS: usize = 4096;

    pub fn new(offset: u32, key: &[u8]) -> Self {
        Self((Self::group_of(key) as i64) << u32::BITS | i64::from(offset))
    }

    /// The same for a function's lowercase name in any namespace.
    pub fn group_of(key: &[u8]) -> usize {
        FxBuildHasher.hash_one(key.rsplit(|&byte| byte == b'\\').next()) as usize % Self::GROUPS
    }

    pub fn group(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    pub fn offset(self) -> u32 {
        self.0 as u32
    }
}

/// How `FindProperty` packs its answer: the offset, then the types that a plain write may store.
pub mod property_answer {
    use crate::ffi::sys;

    pub const OFFSET_MASK: i64 = u32::MAX as i64;
    pub const WRITABLE_TYPES_SHIFT: i64 = u32::BITS as i64;
    /// In the place of a type's bit: any scope that sees the property may write it, and more than once.
    pub const MODIFIABLE: i64 = 1 << (WRITABLE_TYPES_SHIFT + sys::IS_UNDEF as i64);
    pub const UNTYPED: i64 = 1 << (WRITABLE_TYPES_SHIFT + sys::IS_REFERENCE as i64);
}
