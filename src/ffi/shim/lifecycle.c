#include "wrapper.h"

#include <link.h>

/* The linker defines this at the start of the library's own image. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

void tusk_add_build_entropy(void)
{
	const char *image = (const char *) &__ehdr_start;
	const ElfW(Phdr) *segments = (const ElfW(Phdr) *) (image + __ehdr_start.e_phoff);

	for (int i = 0; i < __ehdr_start.e_phnum; i++) {
		if (segments[i].p_type == PT_NOTE) {
			zend_add_system_entropy("tusk", "build", image + segments[i].p_vaddr, segments[i].p_memsz);
		}
	}
}

bool tusk_in_compiler_arena(void *address)
{
	return zend_arena_contains(CG(arena), address);
}

void tusk_warn(zend_string *message)
{
	php_error_docref(NULL, E_WARNING, "%s", ZSTR_VAL(message));
	zend_string_release(message);
}

zend_string *tusk_string_new(const char *bytes, size_t length, bool persistent)
{
	return zend_string_init(bytes, length, persistent);
}

void tusk_string_release(zend_string *string)
{
	zend_string_release(string);
}

static zval *array_member(zval *array, const char *key)
{
	return array && Z_TYPE_P(array) == IS_ARRAY ? zend_hash_str_find(Z_ARRVAL_P(array), key, strlen(key)) : NULL;
}

static void apply_ini_value(zend_ini_entry *entry, zend_string *value)
{
	entry->on_modify(entry, value, entry->mh_arg1, entry->mh_arg2, entry->mh_arg3, ZEND_INI_STAGE_RUNTIME);
}

/* Calls the handler directly, which hides the call from observers. */
static zend_never_inline void call_with_false(zend_function *builtin, zval *result)
{
	zend_execute_data *call = zend_vm_stack_push_call_frame(ZEND_CALL_TOP_FUNCTION, builtin, 1, NULL);
	ZVAL_FALSE(ZEND_CALL_ARG(call, 1));
	ZVAL_NULL(result);
	call->prev_execute_data = EG(current_execute_data);
	EG(current_execute_data) = call;
	builtin->internal_function.handler(call, result);
	EG(current_execute_data) = call->prev_execute_data;
	zend_vm_stack_free_call_frame(call);
}

static zend_never_inline void call_unrestricted(zend_function *builtin, zend_ini_entry *restriction, zval *result)
{
	apply_ini_value(restriction, ZSTR_EMPTY_ALLOC());
	zend_try {
		call_with_false(builtin, result);
	} zend_catch {
		apply_ini_value(restriction, restriction->value);
		zend_bailout();
	} zend_end_try();
	apply_ini_value(restriction, restriction->value);
}

/* opcache exports none of its state, so ask its PHP function. opcache.restrict_api is meant for scripts. */
zend_long tusk_opcache_restart_time(void)
{
	zend_function *get_status = zend_hash_str_find_ptr(CG(function_table), ZEND_STRL("opcache_get_status"));
	zend_ini_entry *restriction = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("opcache.restrict_api"));
	if (!get_status || get_status->type != ZEND_INTERNAL_FUNCTION || !restriction) {
		return -1;
	}

	zval status;
	call_unrestricted(get_status, restriction, &status);
	zval *time = array_member(array_member(&status, "opcache_statistics"), "last_restart_time");
	zend_long result = time && Z_TYPE_P(time) == IS_LONG ? Z_LVAL_P(time) : -1;
	zval_ptr_dtor(&status);
	return result;
}

const zend_function *tusk_closure_argument(zend_execute_data *call)
{
	zval *argument = ZEND_CALL_ARG(call, 1);
	if (ZEND_CALL_NUM_ARGS(call) != 1 || Z_TYPE_P(argument) != IS_OBJECT || Z_OBJCE_P(argument) != zend_ce_closure) {
		return NULL;
	}
	return zend_get_closure_method_def(Z_OBJ_P(argument));
}

uint32_t tusk_compiler_options(void)
{
	return CG(compiler_options);
}

HashTable *tusk_function_table(void)
{
	return CG(function_table);
}

HashTable *tusk_class_table(void)
{
	return CG(class_table);
}

HashTable *tusk_ini_directives(void)
{
	return EG(ini_directives);
}

bool tusk_has_error_handler(void)
{
	return Z_TYPE(EG(user_error_handler)) != IS_UNDEF;
}

const char *tusk_script_path(void)
{
	return SG(request_info).path_translated;
}

zend_string *tusk_fatal_error(zend_string **file, int *line)
{
	*file = PG(last_error_file);
	*line = PG(last_error_lineno);
	return PG(last_error_type) & E_FATAL_ERRORS ? PG(last_error_message) : NULL;
}

bool tusk_is_declared_in(const HashTable *table, zend_class_entry *entry)
{
	return zend_hash_find_ptr_lc(table, entry->name) == entry;
}

bool tusk_opcache_ignores_duplicates(void)
{
	zend_ini_entry *setting = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("opcache.dups_fix"));
	return setting && setting->value && zend_ini_parse_bool(setting->value);
}

bool tusk_is_on_fiber_stack(void)
{
	return EG(current_fiber_context) != EG(main_fiber_context);
}

void *tusk_exchange_stack_limit(void *limit)
{
#ifdef ZEND_CHECK_STACK_LIMIT
	void *old = EG(stack_limit);
	EG(stack_limit) = limit;
	return old;
#else
	return NULL;
#endif
}

bool tusk_registers_default_autoloader(zend_execute_data *call)
{
	zval *callback = ZEND_CALL_ARG(call, 1);
	return ZEND_CALL_NUM_ARGS(call) == 0 || Z_TYPE_P(callback) <= IS_NULL
		|| (Z_TYPE_P(callback) == IS_STRING && zend_string_equals_literal_ci(Z_STR_P(callback), "spl_autoload"));
}

zend_execute_data *tusk_closed_scope(zend_execute_data *call)
{
	while (call && !(call->func && ZEND_USER_CODE(call->func->type))) {
		call = call->prev_execute_data;
	}
	if (!call || !(ZEND_CALL_INFO(call) & ZEND_CALL_HAS_SYMBOL_TABLE)) {
		return call;
	}
	/* The engine's tables point at every variable, and those of tusk_call_apart() only at parameters. */
	const zend_op_array *function = &call->func->op_array;
	bool has_locals = function->function_name && (uint32_t) function->last_var > function->num_args;
	zval *last = has_locals ? zend_hash_find(call->symbol_table, function->vars[function->last_var - 1]) : NULL;
	return last && Z_TYPE_P(last) == IS_INDIRECT && Z_INDIRECT_P(last) == ZEND_CALL_VAR_NUM(call, function->last_var - 1)
		? NULL : call;
}

void tusk_call_apart(zif_handler builtin, zend_execute_data *call, zval *result, zend_execute_data *scope)
{
	if (!(ZEND_CALL_INFO(scope) & ZEND_CALL_HAS_SYMBOL_TABLE)) {
		scope->symbol_table = zend_new_array(0);
		ZEND_ADD_CALL_FLAG(scope, ZEND_CALL_HAS_SYMBOL_TABLE);
	}
	/* Once a frame has a symbol table, backtraces look for its arguments there. */
	const zend_op_array *function = &scope->func->op_array;
	for (uint32_t i = 0; i < function->num_args; i++) {
		zval *parameter = ZEND_CALL_VAR_NUM(scope, i);
		if (Z_ISUNDEF_P(parameter)) {
			zend_hash_del(scope->symbol_table, function->vars[i]);
		} else {
			Z_TRY_ADDREF_P(parameter);
			zend_hash_update(scope->symbol_table, function->vars[i], parameter);
		}
	}

	/* A file that ends copies its table back into the nearest frame that has one, if it is the same. */
	call->symbol_table = NULL;
	ZEND_ADD_CALL_FLAG(call, ZEND_CALL_HAS_SYMBOL_TABLE);
	builtin(call, result);
	ZEND_DEL_CALL_FLAG(call, ZEND_CALL_HAS_SYMBOL_TABLE);

	for (uint32_t i = 0; i < function->num_args; i++) {
		zval link;
		ZVAL_INDIRECT(&link, ZEND_CALL_VAR_NUM(scope, i));
		zend_hash_update(scope->symbol_table, function->vars[i], &link);
	}
}
