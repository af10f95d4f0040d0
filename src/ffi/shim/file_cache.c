#include "wrapper.h"

static bool has_succeeded(zend_result result, zend_file_handle *file, int type)
{
	if (result != SUCCESS && !EG(exception)) {
		zend_long message = type == ZEND_REQUIRE ? ZMSG_FAILED_REQUIRE_FOPEN : ZMSG_FAILED_INCLUDE_FOPEN;
		zend_message_dispatcher(message, ZSTR_VAL(file->filename));
	}
	return result == SUCCESS;
}

bool tusk_open_source(zend_file_handle *file, int type)
{
	return file->buf || file->type != ZEND_HANDLE_FILENAME || has_succeeded(zend_stream_open(file), file, type);
}

bool tusk_read_source(zend_file_handle *file, int type)
{
	char *text;
	size_t length;
	return has_succeeded(zend_stream_fixup(file, &text, &length), file, type);
}

/* Of the very file that is open, where the system alone has a say in what is read from it. */
bool tusk_source_status(zend_file_handle *file, void *status)
{
	if (file->buf || file->type != ZEND_HANDLE_STREAM || file->handle.stream.reader != (zend_stream_reader_t) _php_stream_read) {
		return false;
	}
	php_stream *stream = file->handle.stream.handle;
	php_stream_statbuf found;
	if (stream->wrapper != &php_plain_files_wrapper || stream->readfilters.head || php_stream_stat(stream, &found) != 0) {
		return false;
	}
	memcpy(status, &found.sb, sizeof(found.sb));
	return S_ISREG(found.sb.st_mode) && found.sb.st_size > 0;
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
ZEND_TLS zend_llist *held_warnings;
static void (*next_error_callback)(int type, zend_string *file, const uint32_t line, zend_string *message);

static void hold_warning(int type, zend_string *file, const uint32_t line, zend_string *message)
{
	if (!held_warnings || !EG(record_errors) || (type & E_FATAL_ERRORS)) {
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
