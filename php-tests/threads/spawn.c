/* spawn($file, $threads) runs a file on each of so many new threads, and waits until they have ended. */
#include "php.h"
#include "SAPI.h"
#include "php_main.h"

#include <pthread.h>

static void *run(void *path)
{
	zend_file_handle file;
	ts_resource(0);
	if (php_request_startup() == SUCCESS) {
		SG(headers_sent) = SG(request_info).no_headers = 1;
		zend_stream_init_filename(&file, path);
		php_execute_script(&file);
		zend_destroy_file_handle(&file);
		php_request_shutdown(NULL);
	}
	ts_free_thread();
	return NULL;
}

static PHP_FUNCTION(spawn)
{
	char *path;
	size_t length;
	zend_long count;
	pthread_t threads[256];
	if (zend_parse_parameters(ZEND_NUM_ARGS(), "pl", &path, &length, &count) == SUCCESS && count <= 256) {
		for (int i = 0; i < count; i++) {
			pthread_create(&threads[i], NULL, run, path);
		}
		for (int i = 0; i < count; i++) {
			pthread_join(threads[i], NULL);
		}
	}
}

ZEND_BEGIN_ARG_INFO(arguments, 0)
	ZEND_ARG_INFO(0, file)
	ZEND_ARG_INFO(0, threads)
ZEND_END_ARG_INFO()

static const zend_function_entry functions[] = {PHP_FE(spawn, arguments) PHP_FE_END};

zend_module_entry spawn_module_entry = {
	STANDARD_MODULE_HEADER, NAME, functions, NULL, NULL, NULL, NULL, NULL, "1", STANDARD_MODULE_PROPERTIES,
};
ZEND_GET_MODULE(spawn)
