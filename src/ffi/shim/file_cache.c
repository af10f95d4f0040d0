#include "wrapper.h"

bool tusk_read_source(zend_file_handle *file, int type)
{
	char *text;
	size_t length;
	if (zend_stream_fixup(file, &text, &length) == SUCCESS) {
		return true;
	}
	if (!EG(exception)) {
		zend_long message = type == ZEND_REQUIRE ? ZMSG_FAILED_REQUIRE_FOPEN : ZMSG_FAILED_INCLUDE_FOPEN;
		zend_message_dispatcher(message, ZSTR_VAL(file->filename));
	}
	return false;
}

bool tusk_compiler_state(uint64_t state[4])
{
	state[0] = CG(compiler_options);
	state[1] = EG(precision);
	state[2] = (EG(assertions) < 0) | CG(short_tags) << 1 | CG(skip_shebang) << 2;
	state[3] = zend_hash_num_elements(&module_registry);
	/* dl() and encodings change what a file means in ways that no key here follows. */
	return !EG(full_tables_cleanup) && !CG(multibyte);
}

const char **tusk_file_cache_folder(void)
{
	zend_ini_entry *setting = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("opcache.file_cache"));
	if (!setting) {
		return NULL;
	}
	void *mh_arg1 = setting->mh_arg1, *mh_arg2 = setting->mh_arg2;
	return (const char **) ZEND_INI_GET_ADDR();
}

#if PHP_VERSION_ID >= 80500

zend_op_array *tusk_compile_for_cache(tusk_compiler opcache, zend_file_handle *file, int type)
{
	return opcache(file, type);
}

#else

/* opcache hides the error handler from the compiler, so warnings are held back until the file has loaded. */
static zend_llist *held_warnings;
static void (*next_error_callback)(int type, zend_string *file, const uint32_t line, zend_string *message);

static void hold_warning(int type, zend_string *file, const uint32_t line, zend_string *message)
{
	if (!EG(record_errors) || (type & E_FATAL_ERRORS)) {
		next_error_callback(type, file, line, message);
		return;
	}
	zend_error_info warning = {
		.type = type, .lineno = line, .filename = zend_string_copy(file), .message = zend_string_copy(message),
	};
	zend_llist_add_element(held_warnings, &warning);
}

static void raise_warning(void *element)
{
	zend_error_info *warning = element;
	zend_error_zstr_at(warning->type, warning->filename, warning->lineno, warning->message);
	zend_string_release(warning->filename);
	zend_string_release(warning->message);
}

zend_op_array *tusk_compile_for_cache(tusk_compiler opcache, zend_file_handle *file, int type)
{
	if (!tusk_has_error_handler()) {
		return opcache(file, type);
	}
	zend_llist warnings, *outer_warnings = held_warnings;
	zend_op_array *volatile main = NULL;
	volatile bool has_bailed_out = false;
	zend_llist_init(&warnings, sizeof(zend_error_info), NULL, false);
	held_warnings = &warnings;
	if (!outer_warnings) {
		next_error_callback = zend_error_cb;
		zend_error_cb = hold_warning;
	}
	zend_try {
		main = opcache(file, type);
	} zend_catch {
		has_bailed_out = true;
	} zend_end_try();
	held_warnings = outer_warnings;
	if (!outer_warnings) {
		zend_error_cb = next_error_callback;
	}
	if (has_bailed_out) {
		zend_bailout();
	}
	zend_exception_save();
	zend_llist_apply(&warnings, raise_warning);
	zend_exception_restore();
	zend_llist_destroy(&warnings);
	return main;
}

#endif

void tusk_configure(const char *name, const char *value)
{
	zval text;
	ZVAL_NEW_STR(&text, zend_string_init(value, strlen(value), true));
	zend_hash_str_update(php_ini_get_configuration_hash(), name, strlen(name), &text);
}
