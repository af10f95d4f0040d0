#include "wrapper.h"

void tusk_trampoline_free(zend_function *trampoline)
{
	zend_free_trampoline(trampoline);
}

/* Room for that much output in the innermost buffer. Null where writing it would do more than keep it there. */
char *tusk_output_claim(size_t length)
{
	php_output_handler *handler = OG(active);
	bool only_keeps = handler && !OG(running) && (OG(flags) & PHP_OUTPUT_ACTIVATED) && zend_write == php_output_write
		&& !(handler->flags & PHP_OUTPUT_HANDLER_DISABLED) && handler->buffer.size - handler->buffer.used > length
		&& (!handler->size || handler->buffer.used + length < handler->size);
	if (!only_keeps) {
		return NULL;
	}
	OG(flags) |= PHP_OUTPUT_WRITTEN;
	handler->buffer.used += length;
	return handler->buffer.data + handler->buffer.used - length;
}

/* The one that the functions for HTML take where they are given none. */
bool tusk_default_charset_is_utf8(void)
{
	const char *name = PG(internal_encoding) && *PG(internal_encoding) ? PG(internal_encoding) : SG(default_charset);
	return !name || !*name || strcmp(name, "UTF-8") == 0 || strcmp(name, "utf-8") == 0;
}

zend_generator *tusk_innermost_generator(zend_generator *generator)
{
	return zend_generator_get_current(generator);
}

/* Makes a reference of a declared property that has a value and is none, bound by its type if it has one. */
void tusk_property_bind(zend_object *object, zval *property)
{
	zend_property_info *info = zend_get_typed_property_info_for_slot(object, property);
	ZVAL_NEW_REF(property, property);
	if (info) {
		ZEND_REF_ADD_TYPE_SOURCE(Z_REF_P(property), info);
	}
}
