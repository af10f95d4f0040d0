/* What tusk_explain() needs to find a function. */

/* Declares a builtin's first parameter as callable|string. Call during start-up. */
void tusk_declare_callable_or_string(const char *function);

/* The user function or method that `value` is or names, whatever its visibility. Otherwise throws, and returns NULL.
 * May run an autoloader. */
const zend_op_array *tusk_user_function_of(zval *value);
