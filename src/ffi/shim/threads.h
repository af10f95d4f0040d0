/* What a thread-safe PHP knows of its threads. In any other build there is one, and these do nothing. */

#include "Zend/zend_portability.h"

#include <stdbool.h>

/* Gives each thread `size` bytes. Returns their id. */
int tusk_threads_add_storage(size_t size, void (*start)(void *), void (*end)(void *));
void tusk_threads_remove_storage(int id);
bool tusk_is_first_thread(void);
/* The block that holds the calling thread's globals, and how far from the thread pointer its address is kept. */
void *tusk_thread_block(void);
size_t tusk_thread_block_offset(void);

/* Every use of a global asks for that block, which would take two calls. Older GCCs lack the builtin. */
#if defined(ZTS) && (defined(__clang__) || __GNUC__ >= 11)
extern size_t tusk_known_block_offset;
# define tsrm_get_ls_cache() \
	(EXPECTED(tusk_known_block_offset) \
		? *(void **) ((char *) __builtin_thread_pointer() + tusk_known_block_offset) \
		: (tsrm_get_ls_cache)())
#endif
