#include "wrapper.h"

#include "Zend/zend_alloc_sizes.h"

#define STRING_SIZE(length) ZEND_MM_ALIGNED_SIZE(_ZSTR_STRUCT_SIZE(length))

/* The heap has four sizes of small block for each power of two. This is the first of them that holds `size`. */
#define BLOCK_SIZE(size) ((((size) - 1) | (~0UL >> __builtin_clzl((size) - 1) >> 3)) + 1)
#define CHECK_BLOCK_SIZE(number, size, ...) _Static_assert(BLOCK_SIZE(size) == size, "the heap has other sizes");
ZEND_MM_BINS_INFO(CHECK_BLOCK_SIZE, , )

zend_reference *tusk_reference_allocate(void)
{
	return tusk_emalloc(sizeof(zend_reference));
}

zend_string *tusk_string_allocate(size_t length)
{
	zend_string *string = tusk_emalloc(STRING_SIZE(length));
	*string = (zend_string) {.gc = {.refcount = 1, .u.type_info = GC_STRING}, .len = length};
	return string;
}

zend_string *tusk_string_grow(zend_string *string, size_t length)
{
	size_t room = MIN(BLOCK_SIZE(STRING_SIZE(ZSTR_LEN(string))), ZEND_MM_MAX_SMALL_SIZE);
	/* Another allocator's blocks may have no spare bytes, and a debug build keeps its notes there. */
	if (STRING_SIZE(length) > room || ZEND_DEBUG || !is_zend_mm()) {
		return zend_string_extend(string, length, 0);
	}
	ZSTR_LEN(string) = length;
	zend_string_forget_hash_val(string);
	return string;
}

zend_object *tusk_object_allocate(zend_class_entry *class_entry, size_t size)
{
	zend_object *object = tusk_emalloc(size);
	zend_object_std_init(object, class_entry);
	object->handlers = &std_object_handlers;
	return object;
}

zend_array *tusk_array_allocate(uint32_t capacity)
{
	if (capacity > HT_MIN_SIZE) {
		return zend_new_array(capacity);
	}
	zend_array *array = tusk_emalloc(sizeof(zend_array));
	*array = zend_empty_array;
	array->gc = (zend_refcounted_h) {.refcount = 1, .u.type_info = GC_ARRAY};
	array->nNextFreeElement = ZEND_LONG_MIN;
	return array;
}

/* With a constant mask, the clearing of the hash is decided when this is built. */
static zend_always_inline void give_storage(zend_array *array, uint8_t flags, uint32_t mask, size_t size)
{
	char *data = tusk_emalloc(size);
	memset(data, HT_INVALID_IDX, HT_HASH_SIZE(mask));
	/* The other bytes of the flags count its iterators. */
	array->u.v.flags = flags | HASH_FLAG_STATIC_KEYS;
	array->nTableMask = mask;
	HT_SET_DATA_ADDR(array, data);
}

static zend_always_inline void make_list(zend_array *array)
{
	if (array->nTableSize == HT_MIN_SIZE) {
		give_storage(array, HASH_FLAG_PACKED, HT_MIN_MASK, TUSK_SMALL_LIST_SIZE);
	} else {
		zend_hash_real_init_packed(array);
	}
}

static zend_always_inline void make_map(zend_array *array)
{
	if (array->nTableSize == HT_MIN_SIZE) {
		give_storage(array, 0, TUSK_SMALL_MAP_MASK, TUSK_SMALL_MAP_SIZE);
	} else {
		zend_hash_real_init_mixed(array);
	}
}

zend_array *tusk_list_allocate(uint32_t capacity)
{
	zend_array *list = tusk_array_allocate(capacity);
	make_list(list);
	return list;
}

zend_array *tusk_map_allocate(uint32_t capacity)
{
	zend_array *map = tusk_array_allocate(capacity);
	make_map(map);
	return map;
}

zval *tusk_array_append(zend_array *array)
{
	if (HT_IS_INITIALIZED(array) || (array->nNextFreeElement != 0 && array->nNextFreeElement != ZEND_LONG_MIN)) {
		return zend_hash_next_index_insert(array, &EG(uninitialized_zval));
	}
	make_list(array);
	array->nNextFreeElement = array->nNumUsed = array->nNumOfElements = 1;
	ZVAL_NULL(array->arPacked);
	return array->arPacked;
}

zval *tusk_array_insert_name(zend_array *array, zend_string *name)
{
	if (HT_IS_INITIALIZED(array)) {
		return zend_hash_lookup(array, name);
	}
	make_map(array);
	zend_string_hash_val(name);
	return _zend_hash_append(array, name, &EG(uninitialized_zval));
}
