#include "wrapper.h"

void *tusk_heap_allocate(size_t size)
{
	return tusk_emalloc(size);
}

zend_string *tusk_string_allocate(size_t length)
{
	zend_string *string = tusk_emalloc(ZEND_MM_ALIGNED_SIZE(_ZSTR_STRUCT_SIZE(length)));
	*string = (zend_string) {.gc = {.refcount = 1, .u.type_info = GC_STRING}, .len = length};
	return string;
}

zend_object *tusk_object_allocate(zend_class_entry *class_entry, size_t size)
{
	zend_object *object = tusk_emalloc(size);
	zend_object_std_init(object, class_entry);
	object->handlers = &std_object_handlers;
	return object;
}

/* With a constant size and mask, the heap's size class and the clearing of the hash are decided when this is built. */
static zend_always_inline zend_array *smallest_array(uint32_t flags, uint32_t mask, size_t size)
{
	zend_array *array = tusk_emalloc(sizeof(zend_array));
	char *data = tusk_emalloc(size);
	memset(data, HT_INVALID_IDX, HT_HASH_SIZE(mask));
	*array = (zend_array) {
		.gc = {.refcount = 1, .u.type_info = GC_ARRAY},
		.u.flags = flags | HASH_FLAG_STATIC_KEYS,
		.nTableMask = mask,
		.arHash = (uint32_t *) (data + HT_HASH_SIZE(mask)),
		.nTableSize = HT_MIN_SIZE,
		.nNextFreeElement = ZEND_LONG_MIN,
		.pDestructor = ZVAL_PTR_DTOR,
	};
	return array;
}

zend_array *tusk_list_allocate(uint32_t capacity)
{
	if (capacity <= HT_MIN_SIZE) {
		return smallest_array(HASH_FLAG_PACKED, HT_MIN_MASK, HT_PACKED_SIZE_EX(HT_MIN_SIZE, HT_MIN_MASK));
	}
	zend_array *list = zend_new_array(capacity);
	zend_hash_real_init_packed(list);
	return list;
}

zend_array *tusk_map_allocate(uint32_t capacity)
{
	if (capacity <= HT_MIN_SIZE) {
		return smallest_array(0, HT_SIZE_TO_MASK(HT_MIN_SIZE), HT_SIZE_EX(HT_MIN_SIZE, HT_SIZE_TO_MASK(HT_MIN_SIZE)));
	}
	zend_array *map = zend_new_array(capacity);
	zend_hash_real_init_mixed(map);
	return map;
}
