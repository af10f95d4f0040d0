/* New values on the request's heap, and room in them, which the caller fills. */

void *tusk_heap_allocate(size_t size);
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
