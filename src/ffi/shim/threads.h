/* What a thread-safe PHP knows of its threads. In any other build there is one, and these do nothing. */

/* Gives each thread `size` bytes. Returns their id. */
int tusk_threads_add_storage(size_t size, void (*start)(void *), void (*end)(void *));
void tusk_threads_remove_storage(int id);
bool tusk_is_first_thread(void);
/* The block that holds the calling thread's globals, and how far from the thread pointer its address is kept. */
void *tusk_thread_block(void);
size_t tusk_thread_block_offset(void);
