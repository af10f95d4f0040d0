/* New values on the request's heap, and room in them, which the caller fills. */

zend_reference *tusk_reference_allocate(void);
zend_string *tusk_string_allocate(size_t length);
/* For one that nothing else refers to. */
zend_string *tusk_string_grow(zend_string *string, size_t length);
/* With standard handlers. */
zend_object *tusk_object_allocate(zend_class_entry *class_entry, size_t size);
/* Without storage. */
zend_array *tusk_array_allocate(uint32_t capacity);
/* Both are empty, and have their storage. */
zend_array *tusk_list_allocate(uint32_t capacity);
zend_array *tusk_map_allocate(uint32_t capacity);
/* Both give the element, which holds null if it is new. Nothing else refers to the array. */
zval *tusk_array_append(zend_array *array);
zval *tusk_array_insert_name(zend_array *array, zend_string *name);

/* A small block that is free starts with the address of the next one, which the heap reads when it hands that out.
 * Asking for that block now hides a cache miss. Any other block starts with junk, which does a prefetch no harm. */
static zend_always_inline void *tusk_warming_the_next(void *block)
{
	__builtin_prefetch(*(void *volatile *) block, 1);
	return block;
}

#define tusk_emalloc(size) tusk_warming_the_next(emalloc(size))

/* The storage of most arrays. With a constant size, the heap's size class is decided when this is built. */
#define TUSK_SMALL_MAP_MASK HT_SIZE_TO_MASK(HT_MIN_SIZE)
#define TUSK_SMALL_MAP_SIZE HT_SIZE_EX(HT_MIN_SIZE, TUSK_SMALL_MAP_MASK)
#define TUSK_SMALL_LIST_SIZE HT_PACKED_SIZE_EX(HT_MIN_SIZE, HT_MIN_MASK)
