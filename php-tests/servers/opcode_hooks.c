/* Counts the oplines of the opcodes that HOOKED_OPCODES names, as monitoring agents do, and prints the counts at shutdown.
 * Without that variable it counts the calls of PHP functions instead. */

#include <php.h>
#include <zend_vm_opcodes.h>

static unsigned long counts[256], calls;
static void (*next_executor)(zend_execute_data *frame);

static int count_opline(zend_execute_data *frame)
{
	/* Top-level code asks tusk for its status, which takes oplines that a run without tusk skips. */
	counts[frame->opline->opcode] += frame->func->common.function_name != NULL;
	return ZEND_USER_OPCODE_DISPATCH;
}

static void count_call(zend_execute_data *frame)
{
	calls++;
	next_executor(frame);
}

static PHP_MINIT_FUNCTION(opcode_hooks)
{
	const char *wanted = getenv("HOOKED_OPCODES");
	for (int opcode = 0; wanted && opcode <= ZEND_VM_LAST_OPCODE; opcode++) {
		char word[64];
		const char *name = zend_get_opcode_name(opcode);
		if (name && snprintf(word, sizeof word, " %s ", name + strlen("ZEND_")) && strstr(wanted, word)) {
			zend_set_user_opcode_handler(opcode, count_opline);
		}
	}
	if (!wanted) {
		next_executor = zend_execute_ex;
		zend_execute_ex = count_call;
	}
	return SUCCESS;
}

static PHP_RSHUTDOWN_FUNCTION(opcode_hooks)
{
	for (int opcode = 0; opcode <= ZEND_VM_LAST_OPCODE; opcode++) {
		if (counts[opcode]) {
			printf("%s %lu\n", zend_get_opcode_name(opcode), counts[opcode]);
		}
	}
	return SUCCESS;
}

ZEND_BEGIN_ARG_INFO(no_arguments, 0)
ZEND_END_ARG_INFO()

static PHP_FUNCTION(hooked_calls)
{
	RETURN_LONG(calls);
}

static const zend_function_entry functions[] = {PHP_FE(hooked_calls, no_arguments) PHP_FE_END};

zend_module_entry opcode_hooks_module_entry = {
	STANDARD_MODULE_HEADER, "opcode_hooks", functions, PHP_MINIT(opcode_hooks), NULL, NULL, PHP_RSHUTDOWN(opcode_hooks), NULL,
	"1", STANDARD_MODULE_PROPERTIES,
};

ZEND_GET_MODULE(opcode_hooks)
