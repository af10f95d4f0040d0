#include "wrapper.h"

void tusk_constant_copy(zval *result, const zval *value)
{
	ZVAL_COPY_OR_DUP(result, value);
}

void tusk_constant_release(zval *value)
{
	zval_ptr_dtor_nogc(value);
}

void tusk_constant_string(zval *result, const char *bytes, size_t length)
{
	ZVAL_STRINGL_FAST(result, bytes, length);
}

/* Handlers take a literal string's hash for granted. */
void tusk_constant_intern(zval *value)
{
	if (Z_TYPE_P(value) == IS_STRING && Z_REFCOUNTED_P(value)) {
		zend_string_hash_val(Z_STR_P(value));
		ZVAL_STR(value, zend_new_interned_string(Z_STR_P(value)));
	}
}

bool tusk_constant_binary(zval *result, uint8_t opcode, const zval *left, const zval *right)
{
	return get_binary_op(opcode)(result, (zval *) left, (zval *) right) == SUCCESS;
}

bool tusk_constant_cast(zval *result, uint32_t type, const zval *value)
{
	switch (type) {
		case IS_LONG: ZVAL_LONG(result, zval_get_long((zval *) value)); return true;
		case IS_DOUBLE: ZVAL_DOUBLE(result, zval_get_double((zval *) value)); return true;
		case IS_STRING: ZVAL_STR(result, zval_get_string((zval *) value)); return true;
		default: return false;
	}
}

bool tusk_constant_with_element(zval *result, const zval *array, const zval *key, const zval *value)
{
	zend_ulong index = 0;
	bool is_named = key && Z_TYPE_P(key) == IS_STRING && !ZEND_HANDLE_NUMERIC(Z_STR_P(key), index);
	if (key && Z_TYPE_P(key) == IS_LONG) {
		index = Z_LVAL_P(key);
	}
	/* After a negative key, the next free index depends on how the array was made. */
	if ((zend_long) index < 0) {
		return false;
	}

	zend_array *copy = array ? zend_array_dup(Z_ARR_P(array)) : zend_new_array(0);
	zval *stored = !key ? zend_hash_next_index_insert(copy, (zval *) value)
		: is_named ? zend_hash_update(copy, Z_STR_P(key), (zval *) value)
		: zend_hash_index_update(copy, index, (zval *) value);
	if (!stored) {
		zend_array_destroy(copy);
		return false;
	}
	Z_TRY_ADDREF_P(stored);
	ZVAL_ARR(result, copy);
	return true;
}

/* Unlike array_flip(), this keeps "1" and 1 apart. */
void tusk_constant_flip(zval *result, const zval *array)
{
	zval *value, present;
	ZVAL_TRUE(&present);
	array_init_size(result, zend_hash_num_elements(Z_ARR_P(array)));
	zend_hash_real_init_mixed(Z_ARR_P(result));
	ZEND_HASH_FOREACH_VAL(Z_ARR_P(array), value) {
		if (Z_TYPE_P(value) == IS_STRING) {
			zend_hash_add(Z_ARR_P(result), Z_STR_P(value), &present);
		} else {
			zend_hash_index_add(Z_ARR_P(result), Z_LVAL_P(value), &present);
		}
	} ZEND_HASH_FOREACH_END();
}

static void call_frameless(zval *result, uint32_t number, zval *arguments, uint32_t count)
{
#if PHP_VERSION_ID >= 80400
	void *handler = zend_flf_handlers[number];
	switch (count) {
		case 0: ((zend_frameless_function_0) handler)(result); break;
		case 1: ((zend_frameless_function_1) handler)(result, arguments); break;
		case 2: ((zend_frameless_function_2) handler)(result, arguments, arguments + 1); break;
		default: ((zend_frameless_function_3) handler)(result, arguments, arguments + 1, arguments + 2);
	}
#endif
}

/* The handler is called directly, so that no observer sees the call and no interrupt is served. */
bool tusk_constant_call(zval *result, const zend_function *function, int64_t frameless,
	const zval *const *arguments, uint32_t count)
{
	if (EG(exception)) {
		return false;
	}
	zend_execute_data *running = EG(current_execute_data);
	const zend_op *thrown_at = EG(opline_before_exception);
	zend_execute_data *call = ecalloc(ZEND_CALL_FRAME_SLOT + count + function->common.T, sizeof(zval));
	zend_vm_init_call_frame(call, ZEND_CALL_TOP_FUNCTION, (zend_function *) function, count, NULL);
	for (uint32_t i = 0; i < count; i++) {
		ZVAL_COPY(ZEND_CALL_ARG(call, i + 1), arguments[i]);
	}

	EG(current_execute_data) = call;
	ZVAL_NULL(result);
	if (frameless < 0) {
		function->internal_function.handler(call, result);
	} else {
		call_frameless(result, frameless, ZEND_CALL_ARG(call, 1), count);
	}
	bool succeeded = !EG(exception);
	if (!succeeded) {
		zval_ptr_dtor(result);
		zend_clear_exception();
	}
	EG(current_execute_data) = running;
	EG(opline_before_exception) = thrown_at;

	zend_vm_stack_free_args(call);
	efree(call);
	return succeeded;
}

const zval *tusk_constant_element(const zval *array, const zval *key)
{
	return Z_TYPE_P(key) == IS_STRING ? zend_symtable_find(Z_ARR_P(array), Z_STR_P(key))
		: zend_hash_index_find(Z_ARR_P(array), Z_LVAL_P(key));
}

zend_ulong tusk_constant_hash(zend_string *string)
{
	return zend_string_hash_val(string);
}

bool tusk_constant_is_true(const zval *value)
{
	return zend_is_true((zval *) value);
}

bool tusk_constant_is_numeric(const zend_string *string)
{
	return is_numeric_string(ZSTR_VAL(string), ZSTR_LEN(string), NULL, NULL, false);
}

static uint32_t lasting_module_count;

void tusk_count_lasting_modules(void)
{
	lasting_module_count = zend_hash_num_elements(&module_registry);
}

/* Modules that dl() or an FPM pool loads come last in the registry. */
static bool is_lasting_number(int number)
{
	uint32_t later = zend_hash_num_elements(&module_registry) - lasting_module_count;
	const zend_module_entry *module;
	ZEND_HASH_MAP_REVERSE_FOREACH_PTR(&module_registry, module) {
		if (later-- == 0) {
			break;
		}
		if (module->module_number == number) {
			return false;
		}
	} ZEND_HASH_FOREACH_END();
	return true;
}

/* A disabled class has no module. */
static bool is_lasting(const zend_module_entry *module)
{
	return module && is_lasting_number(module->module_number);
}

const zend_function *tusk_builtin_function(const char *name, size_t length)
{
	const zend_function *function = zend_hash_str_find_ptr(EG(function_table), name, length);
	bool is_builtin = function && function->type == ZEND_INTERNAL_FUNCTION;
	return is_builtin && is_lasting(function->internal_function.module) ? function : NULL;
}

const zend_function *tusk_frameless_function(uint32_t number)
{
#if PHP_VERSION_ID >= 80400
	return zend_flf_functions[number];
#else
	return NULL;
#endif
}

const zend_class_entry *tusk_builtin_class(const char *name, size_t length)
{
	const zend_class_entry *class = zend_hash_str_find_ptr(EG(class_table), name, length);
	bool is_builtin = class && class->type == ZEND_INTERNAL_CLASS && is_lasting(class->info.internal.module);
	/* The name could be an alias that only this request has made. */
	return is_builtin && !zend_binary_strcasecmp(name, length, ZSTR_VAL(class->name), ZSTR_LEN(class->name)) ? class : NULL;
}

const zval *tusk_persistent_constant(const zend_string *name)
{
	const zend_constant *constant = zend_hash_find_ptr(EG(zend_constants), (zend_string *) name);
	bool is_fit = constant && (ZEND_CONSTANT_FLAGS(constant) & (CONST_PERSISTENT | CONST_DEPRECATED)) == CONST_PERSISTENT;
	return is_fit && is_lasting_number(ZEND_CONSTANT_MODULE_NUMBER(constant)) ? &constant->value : NULL;
}

const void *tusk_member(const HashTable *members, const zend_string *name)
{
	return zend_hash_find_ptr(members, (zend_string *) name);
}

uint8_t tusk_call_opcode(uint8_t init_opcode, const zend_function *callee, bool is_result_used)
{
	zend_op init = {.opcode = init_opcode};
#if PHP_VERSION_ID >= 80500
	return zend_get_call_op(&init, (zend_function *) callee, is_result_used);
#else
	return zend_get_call_op(&init, (zend_function *) callee);
#endif
}

bool tusk_calls_are_observed(void)
{
	return ZEND_OBSERVER_ENABLED;
}

bool tusk_has_handler(const zend_op *opline)
{
	/* OP_DATA never runs, so it has the handler that stands for none. */
	static zend_op data = {.opcode = ZEND_OP_DATA};
	if (!data.handler) {
		zend_vm_set_opcode_handler(&data);
	}
	return opline->handler != data.handler;
}

size_t tusk_heap_room(void)
{
	size_t limit = PG(memory_limit), used = zend_memory_usage(true);
	return limit > used ? limit - used : 0;
}

void *tusk_code_alloc(size_t size)
{
	return emalloc(size);
}

void tusk_code_free(zend_op *block, zval *literals, uint32_t literal_count)
{
	for (uint32_t i = 0; i < literal_count; i++) {
		zval_ptr_dtor_nogc(&literals[i]);
	}
	efree(block);
}

void tusk_replace_variables(zend_op_array *function, zend_string *const *names, uint32_t count)
{
	zend_string **kept = count ? safe_emalloc(count, sizeof(zend_string *), 0) : NULL;
	for (uint32_t i = 0; i < count; i++) {
		kept[i] = zend_string_copy(names[i]);
		zend_string_hash_val(kept[i]);
	}
	for (int i = 0; i < function->last_var; i++) {
		zend_string_release(function->vars[i]);
	}
	if (function->vars) {
		efree(function->vars);
	}
	function->vars = kept;
	function->last_var = count;
}

void tusk_recompute_live_ranges(zend_op_array *function)
{
	/* The engine frees the old ranges without looking whether there are any. */
	if (!function->live_range) {
		function->live_range = emalloc(sizeof(zend_live_range));
	}
	zend_recalc_live_ranges(function, NULL);
}

uint32_t tusk_call_frame_size(const zend_op_array *callee, uint32_t argument_count)
{
	return zend_vm_calc_used_stack(argument_count, (zend_function *) callee);
}
