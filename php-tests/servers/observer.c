/* Prints every call that it observes, and at shutdown whether later extensions have left hooks in the engine. */

#include <php.h>
#include <zend_observer.h>

static void *error_hook, *collector_hook;

static const char *name_of(zend_execute_data *frame)
{
	return frame->func->common.function_name ? ZSTR_VAL(frame->func->common.function_name) : "{main}";
}

static void begin(zend_execute_data *frame)
{
	php_printf("begin %s with %d\n", name_of(frame), ZEND_CALL_NUM_ARGS(frame));
}

static void end(zend_execute_data *frame, zval *result)
{
	php_printf("end %s with %s\n", name_of(frame), result ? zend_get_type_by_const(Z_TYPE_P(result)) : "nothing");
}

static zend_observer_fcall_handlers choose(zend_execute_data *frame)
{
	return strcmp(name_of(frame), "tusk_status") ? (zend_observer_fcall_handlers) {begin, end} : (zend_observer_fcall_handlers) {0};
}

static PHP_MINIT_FUNCTION(observer)
{
	error_hook = zend_error_cb;
	collector_hook = gc_collect_cycles;
	zend_observer_fcall_register(choose);
	return SUCCESS;
}

static PHP_MSHUTDOWN_FUNCTION(observer)
{
	puts(error_hook == zend_error_cb && collector_hook == gc_collect_cycles ? "no hooks left" : "hooks left");
	return SUCCESS;
}

zend_module_entry observer_module_entry = {
	STANDARD_MODULE_HEADER, "observer", NULL, PHP_MINIT(observer), PHP_MSHUTDOWN(observer), NULL, NULL, NULL, "1",
	STANDARD_MODULE_PROPERTIES,
};

ZEND_GET_MODULE(observer)
