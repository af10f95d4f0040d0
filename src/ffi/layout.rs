//! Where native code finds the engine's fields, in bytes from the start of their structure.

use super::sys;

macro_rules! offsets {
    ($($module:ident: $structure:ident { $($name:ident = $field:ident $(+ $extra:expr)?,)* })*) => {$(
        pub mod $module {
            use super::sys;
            $(pub const $name: i32 = memoffset::offset_of!(sys::$structure, $field) as i32 $(+ $extra)?;)*
        }
    )*};
}

offsets! {
    zval: zval { VALUE = value, TAG = u1, TYPE_FLAGS = u1 + (sys::Z_TYPE_FLAGS_SHIFT / u8::BITS) as i32, EXTRA = u2, }
    counted: zend_refcounted_h { REFCOUNT = refcount, TYPE_INFO = u, }
    string: zend_string { HASH = h, LENGTH = len, BYTES = val, }
    array: zend_array {
        FLAGS = u, MASK = nTableMask, DATA = __bindgen_anon_1, USED = nNumUsed, COUNT = nNumOfElements,
        CAPACITY = nTableSize, NEXT_INDEX = nNextFreeElement, CURSOR = nInternalPointer,
        ITERATORS = u + memoffset::offset_of!(sys::_zend_array__bindgen_ty_1__bindgen_ty_1, nIteratorsCount) as i32,
    }
    bucket: Bucket { NEXT = val + super::zval::EXTRA, HASH = h, KEY = key, }
    class: zend_class_entry { NAME = name, FLAGS = ce_flags, PARENT = __bindgen_anon_1, }
    array_iterator: HashTableIterator { TABLE = ht, POSITION = pos, }
    object: zend_object { CLASS = ce, DYNAMIC_PROPERTIES = properties, }
    iterator: zend_object_iterator { OBJECT = data, FUNCTIONS = funcs, ROUNDS = index, }
    iterator_functions: zend_object_iterator_funcs { STEP = move_forward, }
    user_iterator: zend_user_iterator { VALUE = value, }
    reference: zend_reference { VALUE = val, TYPE_SOURCES = sources, }
    constant: zend_constant { VALUE = value, }
    property: zend_property_info { FLAGS = flags, TYPE_MASK = type_ + super::TYPE_MASK, }
    op: zend_op { HANDLER = handler, }
    function: zend_op_array {
        KIND = type_, FLAGS = fn_flags, PARAMETERS = num_args, VARIABLES = last_var, TEMPORARIES = T,
        ARG_FLAGS = type_, SCOPE = scope, OPCODES = opcodes,
        RUN_TIME_CACHE = run_time_cache__ptr, STATICS = static_variables_ptr__ptr,
    }
    builtin: zend_internal_function { HANDLER = handler, }
    frame: zend_execute_data {
        OPLINE = opline, CALL = call, RETURN_VALUE = return_value, FUNCTION = func, THIS = This,
        INFO = This + super::zval::TAG, ARG_COUNT = This + super::zval::EXTRA,
        PREVIOUS = prev_execute_data, RUN_TIME_CACHE = run_time_cache,
    }
    generator: zend_generator {
        VALUE = value, KEY = key, SEND_TARGET = send_target, LARGEST_KEY = largest_used_integer_key, FLAGS = flags,
        FRAME = execute_data, DELEGATE = node + memoffset::offset_of!(sys::zend_generator_node, parent) as i32,
    }
    globals: zend_executor_globals {
        CURRENT_FRAME = current_execute_data, STACK_TOP = vm_stack_top, STACK_END = vm_stack_end,
        INTERRUPT = vm_interrupt, EXCEPTION = exception, SYMBOLS = symbol_table, CLASSES = class_table,
        CONSTANTS = zend_constants, ASSERTIONS = assertions, FILE = filename_override, ARRAY_ITERATORS = ht_iterators,
    }
}

/// The headers do not declare a closure: it is an object, its function, its `$this` and its called scope.
pub mod closure {
    use super::sys;
    pub const FUNCTION: i32 = size_of::<sys::zend_object>() as i32;
    pub const THIS: i32 = FUNCTION + size_of::<sys::zend_function>() as i32;
    pub const CALLED_SCOPE: i32 = THIS + super::ZVAL_SIZE;
}

const TYPE_MASK: i32 = memoffset::offset_of!(sys::zend_type, type_mask) as i32;
pub const WORD_SIZE: i32 = size_of::<usize>() as i32;
pub const ZVAL_SIZE: i32 = size_of::<sys::zval>() as i32;
pub const BUCKET_SIZE: i32 = size_of::<sys::Bucket>() as i32;
pub const ARRAY_ITERATOR_SIZE: i32 = size_of::<sys::HashTableIterator>() as i32;
pub const OP_SIZE: i32 = size_of::<sys::zend_op>() as i32;
pub const FIRST_PROPERTY: i32 = memoffset::offset_of!(sys::zend_object, properties_table) as i32;

/// The bit of a zval's tag that says its value is counted.
pub const COUNTED_TAG: u32 = sys::IS_TYPE_REFCOUNTED << sys::Z_TYPE_FLAGS_SHIFT;
/// A counted value with none of these bits may be the root of a cycle that the collector has not heard of.
pub const KNOWN_TO_COLLECTOR: u32 = sys::GC_INFO_MASK | sys::GC_NOT_COLLECTABLE << sys::GC_FLAGS_SHIFT;

/// Where a class counts its hooked properties, in versions that have hooks.
#[cfg(php84)]
pub const HOOKED_PROPERTY_COUNT: Option<i32> =
    Some(memoffset::offset_of!(sys::zend_class_entry, num_hooked_props) as i32);
#[cfg(not(php84))]
pub const HOOKED_PROPERTY_COUNT: Option<i32> = None;
