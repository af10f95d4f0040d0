#include "wrapper.h"

#include <dlfcn.h>
#include <link.h>

/* Null in the releases that raise an out-of-memory error at once. Those that delay it append its state to the globals. */
ZEND_API void ZEND_FASTCALL zend_handle_delayed_oom(void) __attribute__((weak));

#ifdef ZEND_HAS_OOM
# define BUILT_WITH_OOM true
# define OOM_OFFSET offsetof(zend_executor_globals, delayed_oom)
# define KNOWS_OOM (OOM_OFFSET + sizeof(zend_oom_info) == sizeof(zend_executor_globals))
#else
/* These headers are too old to say, so this is what later releases of 8.2 have. */
enum { ZEND_OOM_STATE_NONE, ZEND_OOM_STATE_PENDING };
typedef struct {
	int state;
	uint32_t lineno;
	zend_string *message, *filename;
} zend_oom_info;
# define BUILT_WITH_OOM false
# define OOM_OFFSET sizeof(zend_executor_globals)
# define KNOWS_OOM (PHP_VERSION_ID < 80300)
#endif

bool tusk_oom_is_delayed(void)
{
	return zend_handle_delayed_oom != NULL;
}

static zend_oom_info *delayed_oom(void)
{
	return (zend_oom_info *) ((char *) tusk_executor_globals() + OOM_OFFSET);
}

bool tusk_oom_is_pending(void)
{
	return tusk_oom_is_delayed() && delayed_oom()->state == ZEND_OOM_STATE_PENDING;
}

void tusk_oom_move_here(void)
{
	if (tusk_oom_is_pending()) {
		zend_oom_info *error = delayed_oom();
		zend_string_release(error->filename);
		error->filename = zend_string_copy(zend_get_executed_filename_ex());
		error->lineno = zend_get_executed_lineno();
	}
}

bool tusk_oom_handle(void)
{
	if (!tusk_oom_is_delayed() || delayed_oom()->state == ZEND_OOM_STATE_NONE) {
		return false;
	}
	zend_handle_delayed_oom();
	return true;
}

const char *tusk_running_version(void)
{
	return Z_STRVAL_P(zend_get_constant_str(ZEND_STRL("PHP_VERSION")));
}

#ifdef ZTS

/* Each thread's block has the compiler's, the executor's and the scanner's globals, in that order. */
static bool globals_have_size(size_t executor)
{
	return executor_globals_offset - compiler_globals_offset == TSRM_ALIGNED_SIZE(sizeof(zend_compiler_globals))
		&& language_scanner_globals_offset - executor_globals_offset == TSRM_ALIGNED_SIZE(executor);
}

#else

static bool has_size(const char *name, size_t size)
{
	Dl_info place;
	const ElfW(Sym) *symbol = NULL;
	return dladdr1(dlsym(RTLD_DEFAULT, name), &place, (void **) &symbol, RTLD_DL_SYMENT) && symbol && symbol->st_size == size;
}

static bool globals_have_size(size_t executor)
{
	return has_size("executor_globals", executor) && has_size("compiler_globals", sizeof(zend_compiler_globals));
}

#endif

bool tusk_fits_engine(void)
{
	size_t size = sizeof(zend_executor_globals);
	/* A distribution may backport it without changing the version. */
	if (tusk_oom_is_delayed() != BUILT_WITH_OOM) {
		if (!KNOWS_OOM) {
			return false;
		}
		size = OOM_OFFSET + (tusk_oom_is_delayed() ? sizeof(zend_oom_info) : 0);
	} else if (strcmp(tusk_running_version(), PHP_VERSION) == 0) {
		return true;
	}
	return globals_have_size(size);
}

bool tusk_return_check_always_unwraps(void)
{
	zend_arg_info result = {.type = ZEND_TYPE_INIT_MASK(MAY_BE_LONG)};
	zend_function function = {.op_array = {.type = ZEND_USER_FUNCTION, .arg_info = &result + 1}};
	zend_op code[2] = {{.opcode = ZEND_VERIFY_RETURN_TYPE, .op1_type = IS_CV, .op1.var = EX_NUM_TO_VAR(0)}};
	struct {
		zend_execute_data head;
		zval variable;
	} frame = {.head = {.opline = code, .func = &function}};

	/* With a second owner, it is not freed. */
	zend_reference reference = {.gc = {.refcount = 2, .u.type_info = GC_REFERENCE}};
	ZVAL_LONG(&reference.val, 0);
	ZVAL_REF(&frame.variable, &reference);
	zend_vm_call_opcode_handler(&frame.head);
	return !Z_ISREF(frame.variable);
}
