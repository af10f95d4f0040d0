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
const char *tusk_script_path(void);
/* The message of the request's last error, if that was fatal. */
zend_string *tusk_fatal_error(zend_string **file, int *line);

/* Whether `table` holds the class under its own name. */
bool tusk_is_declared_in(const HashTable *table, zend_class_entry *entry);
bool tusk_opcache_ignores_duplicates(void);

bool tusk_is_on_fiber_stack(void);
/* Sets the address below which the engine reports an overflow of the C stack, and returns the old one. */
void *tusk_exchange_stack_limit(void *limit);

/* Whether a call of spl_autoload_register() registers spl_autoload(). */
bool tusk_registers_default_autoloader(zend_execute_data *call);
/* The frame among whose variables the builtin would run a file. NULL if the engine has already opened them up. */
zend_execute_data *tusk_closed_scope(zend_execute_data *call);
/* Runs a builtin so that the files that it runs get copies of the scope's parameters, and none of its other variables. */
void tusk_call_apart(zif_handler builtin, zend_execute_data *call, zval *result, zend_execute_data *scope);
