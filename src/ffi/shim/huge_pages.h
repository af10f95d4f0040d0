/* Asks the kernel for huge pages under the engine's heap. */

/* For every chunk and large block that the heap maps from now on. Returns the chunk that the heap began with, or does
 * nothing and returns NULL where another extension supplies the heap's memory. */
void *tusk_advise_new_chunks(void);
void tusk_stop_advising(void);
