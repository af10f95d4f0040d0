#include "wrapper.h"

#ifdef ZTS

/* Zero until start-up has asked, and where the platform does not say. */
size_t tusk_known_block_offset;

int tusk_threads_add_storage(size_t size, void (*start)(void *), void (*end)(void *))
{
	ts_rsrc_id id;
	return ts_allocate_id(&id, size, start, end);
}

void tusk_threads_remove_storage(int id) { ts_free_id(id); }
bool tusk_is_first_thread(void) { return tsrm_is_main_thread(); }
void *tusk_thread_block(void) { return tsrm_get_ls_cache(); }
size_t tusk_thread_block_offset(void) { return tusk_known_block_offset = tsrm_get_ls_cache_tcb_offset(); }

#else

int tusk_threads_add_storage(size_t size, void (*start)(void *), void (*end)(void *)) { return 0; }
void tusk_threads_remove_storage(int id) {}
bool tusk_is_first_thread(void) { return true; }
void *tusk_thread_block(void) { return NULL; }
size_t tusk_thread_block_offset(void) { return 0; }

#endif
