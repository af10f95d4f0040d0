#include "wrapper.h"

static zend_always_inline bool has_storage_of(const zend_array *array, uint32_t mask)
{
	return array->nTableSize == HT_MIN_SIZE && array->nTableMask == mask;
}

static zend_always_inline zend_array *copy_as_it_lies(const zend_array *source, size_t size, size_t used_size)
{
	zend_array *copy = tusk_emalloc(sizeof(zend_array));
	void *data = tusk_emalloc(size);
	*copy = *source;
	GC_SET_REFCOUNT(copy, 1);
	GC_TYPE_INFO(copy) = GC_ARRAY;
	HT_FLAGS(copy) = HT_FLAGS(source) & HASH_FLAG_MASK;
	copy->pDestructor = ZVAL_PTR_DTOR;
	copy->arData = (Bucket *) ((char *) data + HT_HASH_SIZE(source->nTableMask));
	memcpy(data, HT_GET_DATA_ADDR(source), used_size);
	return copy;
}

static zend_always_inline zend_array *copy_list(zend_array *source)
{
	for (uint32_t i = 0; i < source->nNumUsed; i++) {
		if (Z_REFCOUNTED(source->arPacked[i])) {
			return zend_array_dup(source);
		}
	}
	return copy_as_it_lies(source, HT_PACKED_SIZE(source), HT_PACKED_USED_SIZE(source));
}

/* The engine would link its buckets anew. */
static zend_always_inline zend_array *copy_map(zend_array *source)
{
	const Bucket *end = source->arData + source->nNumUsed;
	bool counts_keys = !HT_HAS_STATIC_KEYS_ONLY(source), has_counts = counts_keys;
	for (const Bucket *bucket = source->arData; bucket != end; bucket++) {
		if (Z_TYPE(bucket->val) >= IS_REFERENCE) {
			return zend_array_dup(source);
		}
		has_counts |= Z_REFCOUNTED(bucket->val);
	}
	zend_array *copy = has_storage_of(source, TUSK_SMALL_MAP_MASK)
		? copy_as_it_lies(source, TUSK_SMALL_MAP_SIZE, HT_USED_SIZE(source))
		: copy_as_it_lies(source, HT_SIZE(source), HT_USED_SIZE(source));
	for (Bucket *bucket = source->arData; has_counts && bucket != end; bucket++) {
		Z_TRY_ADDREF(bucket->val);
		if (counts_keys && bucket->key) {
			zend_string_addref(bucket->key);
		}
	}
	return copy;
}

zend_array *tusk_array_copy(zend_array *source)
{
	if (source == &zend_empty_array) {
		zend_array *copy = tusk_array_allocate(0);
		copy->nNextFreeElement = source->nNextFreeElement;
		return copy;
	}
	if (!HT_IS_WITHOUT_HOLES(source) || HT_HAS_ITERATORS(source) || source->nInternalPointer >= source->nNumUsed) {
		return zend_array_dup(source);
	}
	return HT_IS_PACKED(source) ? copy_list(source) : copy_map(source);
}

static zend_always_inline bool has_key_of(const zend_array *map, const Bucket *wanted)
{
	for (uint32_t link = HT_HASH(map, wanted->h | map->nTableMask); link != HT_INVALID_IDX;) {
		const Bucket *bucket = HT_HASH_TO_BUCKET(map, link);
		if (bucket->key == wanted->key
				|| (bucket->h == wanted->h && bucket->key && zend_string_equal_content(bucket->key, wanted->key))) {
			return true;
		}
		link = Z_NEXT(bucket->val);
	}
	return false;
}

/* Adds names while there is room. Returns false where it stops short, and may then be done again from the start. */
static zend_always_inline bool add_missing_names(zend_array *map, const zend_array *other)
{
	for (Bucket *bucket = other->arData, *end = bucket + other->nNumUsed; bucket != end; bucket++) {
		if (Z_ISUNDEF(bucket->val) || Z_TYPE(bucket->val) >= IS_REFERENCE || !bucket->key) {
			return false;
		}
		if (has_key_of(map, bucket)) {
			continue;
		}
		if (map->nNumUsed == map->nTableSize) {
			return false;
		}
		Z_TRY_ADDREF(bucket->val);
		_zend_hash_append(map, bucket->key, &bucket->val);
	}
	return true;
}

void tusk_array_add_missing(zend_array *array, zend_array *other)
{
	bool are_maps = !((HT_FLAGS(array) | HT_FLAGS(other)) & (HASH_FLAG_PACKED | HASH_FLAG_UNINITIALIZED));
	if (!are_maps || !add_missing_names(array, other)) {
		zend_hash_merge(array, other, zval_add_ref, false);
	}
}

void tusk_array_free(zend_array *array)
{
	if (has_storage_of(array, TUSK_SMALL_MAP_MASK)) {
		efree_size(HT_GET_DATA_ADDR(array), TUSK_SMALL_MAP_SIZE);
	} else if (HT_IS_PACKED(array) && has_storage_of(array, HT_MIN_MASK)) {
		efree_size(HT_GET_DATA_ADDR(array), TUSK_SMALL_LIST_SIZE);
	} else if (HT_IS_INITIALIZED(array)) {
		efree(HT_GET_DATA_ADDR(array));
	}
	efree_size(array, sizeof(zend_array));
}
