/* What tusk.cache needs of the compiler and of opcache's file cache. */

typedef zend_op_array *(*tusk_compiler)(zend_file_handle *file, int type);

/* Reads the file into its handle, where the compiler will find it. Reports a failure as the compiler would. */
bool tusk_open_source(zend_file_handle *file, int type);
bool tusk_source_status(zend_file_handle *file, void *status);
bool tusk_read_source(zend_file_handle *file, int type);

/* The settings that a request can change and that the compiler reads. False if one of them rules caching out. */
bool tusk_compiler_state(uint64_t state[4]);

/* Where opcache keeps the name of its file cache's folder, or NULL. */
const char **tusk_file_cache_folder(void);

/* Has opcache compile a file, and sees to it that the script's error handler gets the compiler's warnings. */
zend_op_array *tusk_compile_for_cache(tusk_compiler opcache, zend_file_handle *file, int type);

/* Sets a value as php.ini would, for an extension that has not yet read its settings. */
void tusk_configure(const char *name, const char *value);
