/* Macros and inline functions that the extension's hooks need. */

/* Keys opcache's file cache by the linker's build id of this library. */
void tusk_add_build_entropy(void);

/* Whether `address` lies in the request's compiler arena, where opcache puts scripts that it does not share. */
bool tusk_in_compiler_arena(void *address);

/* A warning whose text stays text under html_errors. Takes over `message`, and may run an error handler. */
void tusk_warn(zend_string *message);

zend_string *tusk_string_new(const char *bytes, size_t length, bool persistent);
void tusk_string_release(zend_string *string);

/* When opcache last restarted, which differs after every restart; -1 if it does not say. */
zend_long tusk_opcache_restart_time(void);

/* The function of the closure that is a builtin's first argument, or NULL. */
const zend_function *tusk_closure_argument(zend_execute_data *call);

uint32_t tusk_compiler_options(void);
HashTable *tusk_function_table(void);
HashTable *tusk_class_table(void);
HashTable *tusk_ini_directives(void);
bool tusk_has_error_handler(void);
