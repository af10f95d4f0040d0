#include "wrapper.h"

#include <sys/mman.h>

/* The heap keeps its source of memory among its first few words. */
#define WORDS_SEARCHED 4

static void *map(void *address, size_t size)
{
	void *block = mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return block == MAP_FAILED ? NULL : block;
}

static void *allocate(zend_mm_storage *storage, size_t size, size_t alignment)
{
	char *mapped = map(NULL, size + alignment);
	if (!mapped) {
		return NULL;
	}
	char *block = (char *) ZEND_MM_ALIGNED_SIZE_EX((uintptr_t) mapped, alignment);
	if (block > mapped) {
		munmap(mapped, block - mapped);
	}
	munmap(block + size, mapped + alignment - block);
	madvise(block, size, MADV_HUGEPAGE);
	return block;
}

static void release(zend_mm_storage *storage, void *block, size_t size)
{
	munmap(block, size);
}

static bool shrink(zend_mm_storage *storage, void *block, size_t old_size, size_t new_size)
{
	return munmap((char *) block + new_size, old_size - new_size) == 0;
}

static bool extend(zend_mm_storage *storage, void *block, size_t old_size, size_t new_size)
{
	char *end = (char *) block + old_size, *added = map(end, new_size - old_size);
	if (added == end) {
		madvise(added, new_size - old_size, MADV_HUGEPAGE);
	} else if (added) {
		munmap(added, new_size - old_size);
	}
	return added == end;
}

/* Blocks are plain mappings, as the engine's own are, so either may free the other's. */
static zend_mm_storage advising_storage = {
	.handlers = { .chunk_alloc = allocate, .chunk_free = release, .chunk_truncate = shrink, .chunk_extend = extend },
};
static zend_mm_storage **field;

void *tusk_advise_new_chunks(void)
{
	zend_mm_heap *heap = zend_mm_get_heap();
	if (!is_zend_mm() || zend_mm_get_storage(heap)) {
		return NULL;
	}
	/* Only a new heap can be given a storage, and the struct is private. So the engine's getter confirms the field. */
	zend_mm_storage **words = (zend_mm_storage **) heap;
	for (int i = 0; i < WORDS_SEARCHED && !field; i++) {
		if (!words[i]) {
			words[i] = &advising_storage;
			if (zend_mm_get_storage(heap)) {
				field = &words[i];
			} else {
				words[i] = NULL;
			}
		}
	}
	return (void *) ((uintptr_t) heap & ~(ZEND_MM_CHUNK_SIZE - 1));
}

void tusk_stop_advising(void)
{
	if (field) {
		*field = NULL;
		field = NULL;
	}
}
