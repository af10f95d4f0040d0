/* What native code needs in the place of some of the engine's handlers and builtins. */

void tusk_trampoline_free(zend_function *trampoline);
char *tusk_output_claim(size_t length);
bool tusk_default_charset_is_utf8(void);
zend_generator *tusk_innermost_generator(zend_generator *generator);
void tusk_property_bind(zend_object *object, zval *property);
