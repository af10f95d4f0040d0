#include "wrapper.h"

void tusk_declare_callable_or_string(const char *function)
{
	zend_internal_function *builtin = zend_hash_str_find_ptr(CG(function_table), function, strlen(function));
	if (builtin) {
		builtin->arg_info[0].type.type_mask = MAY_BE_CALLABLE | MAY_BE_STRING;
	}
}

static zend_function *method_of(zend_class_entry *class, const char *name, size_t length)
{
	zend_function *method = zend_hash_str_find_ptr_lc(&class->function_table, name, length);
	if (!method) {
		zend_argument_value_error(1, "must exist, but %s has no method %.*s()", ZSTR_VAL(class->name), (int) length, name);
	}
	return method;
}

static zend_class_entry *class_named(const char *name, size_t length)
{
	zend_string *string = zend_string_init(name, length, false);
	zend_class_entry *class = zend_lookup_class(string);
	if (!class && !EG(exception)) {
		zend_argument_value_error(1, "must exist, but there is no class %s", ZSTR_VAL(string));
	}
	zend_string_release(string);
	return class;
}

static zend_function *function_named(const char *name, size_t length)
{
	const char *end = name + length;
	const char *colons = zend_memnrstr(name, "::", 2, end);
	if (colons) {
		zend_class_entry *class = class_named(name, colons - name);
		return class ? method_of(class, colons + 2, end - colons - 2) : NULL;
	}
	name += *name == '\\';
	zend_function *function = zend_hash_str_find_ptr_lc(EG(function_table), name, end - name);
	if (!function) {
		zend_argument_value_error(1, "must exist, but there is no function %s()", name);
	}
	return function;
}

static const zend_function *function_of(zval *value)
{
	if (Z_TYPE_P(value) == IS_STRING) {
		return function_named(Z_STRVAL_P(value), Z_STRLEN_P(value));
	}
	if (Z_TYPE_P(value) == IS_OBJECT) {
		return Z_OBJCE_P(value) == zend_ce_closure ? zend_get_closure_method_def(Z_OBJ_P(value))
			: method_of(Z_OBJCE_P(value), ZEND_STRL("__invoke"));
	}
	if (Z_TYPE_P(value) == IS_ARRAY) {
		zval *owner = zend_hash_index_find_deref(Z_ARRVAL_P(value), 0);
		zval *method = zend_hash_index_find_deref(Z_ARRVAL_P(value), 1);
		if (owner && method && Z_TYPE_P(method) == IS_STRING && (Z_TYPE_P(owner) == IS_OBJECT || Z_TYPE_P(owner) == IS_STRING)) {
			/* An autoloader could change an element that is a reference. */
			zend_string *name = zend_string_copy(Z_STR_P(method));
			zend_class_entry *class = Z_TYPE_P(owner) == IS_OBJECT ? Z_OBJCE_P(owner) : class_named(Z_STRVAL_P(owner), Z_STRLEN_P(owner));
			zend_function *found = class ? method_of(class, ZSTR_VAL(name), ZSTR_LEN(name)) : NULL;
			zend_string_release(name);
			return found;
		}
	}
	zend_argument_type_error(1, "must be of type callable|string, %s given", zend_zval_type_name(value));
	return NULL;
}

const zend_op_array *tusk_user_function_of(zval *value)
{
	const zend_function *function = function_of(value);
	if (function && function->type != ZEND_USER_FUNCTION) {
		zend_argument_value_error(1, "must be written in PHP, but %s() is built in", ZSTR_VAL(function->common.function_name));
		return NULL;
	}
	return function ? &function->op_array : NULL;
}
