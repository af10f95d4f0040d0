#include "wrapper.h"

static void (*next_interrupt_function)(zend_execute_data *);

/* Unwinding and the collector take the argument of the opline that a frame is at to have been sent. */
static void clear_unsent_argument(zend_execute_data *frame, const zend_op *next)
{
	switch (next->opcode) {
		case ZEND_SEND_VAL: case ZEND_SEND_VAL_EX: case ZEND_SEND_VAR: case ZEND_SEND_VAR_EX: case ZEND_SEND_REF:
		case ZEND_SEND_VAR_NO_REF: case ZEND_SEND_VAR_NO_REF_EX: case ZEND_SEND_FUNC_ARG: case ZEND_SEND_USER:
			if (next->op2_type != IS_CONST) {
				ZVAL_UNDEF(ZEND_CALL_ARG(frame->call, next->op2.num));
			}
	}
}

/* Unwinding releases a rope's pieces up to and including that of the opline which has thrown. */
static void clear_unwritten_piece(zend_execute_data *frame, const zend_op *next)
{
	if (next->opcode == ZEND_ROPE_INIT || next->opcode == ZEND_ROPE_ADD) {
		zend_string **pieces = (zend_string **) ZEND_CALL_VAR(frame, next->result.var);
		pieces[next->opcode == ZEND_ROPE_ADD ? next->extended_value : 0] = ZSTR_EMPTY_ALLOC();
	}
}

/*
 * An interrupt throws in the name of an opline that has not run, and the engine then frees what that opline would have
 * written. In plain PHP the slot often holds a harmless value from the last run. Not so once temporaries share slots,
 * or calls have been inlined.
 */
static void interrupt_and_clear(zend_execute_data *frame)
{
	bool runs_php = frame && frame->func && ZEND_USER_CODE(frame->func->type) && !EG(exception);
	const zend_op *next = runs_php ? frame->opline : NULL;
	next_interrupt_function(frame);
	if (next && EG(exception)) {
		clear_unsent_argument(frame, next);
		clear_unwritten_piece(frame, next);
	}
}

void tusk_watch_interrupts(void)
{
	if (zend_interrupt_function) {
		next_interrupt_function = zend_interrupt_function;
		zend_interrupt_function = interrupt_and_clear;
	}
}

void tusk_raise_interrupt(void)
{
	if (EG(current_execute_data)) {
		zend_atomic_bool_store_ex(&EG(vm_interrupt), true);
	}
}

void tusk_answer_interrupt(zend_execute_data *frame)
{
	zend_atomic_bool_store_ex(&EG(vm_interrupt), false);
	if (zend_atomic_bool_load_ex(&EG(timed_out))) {
		zend_timeout();
	}
	if (!tusk_oom_handle() && zend_interrupt_function) {
		zend_interrupt_function(frame);
	}
}

void tusk_serve_interrupt(zend_execute_data *frame)
{
	const zend_op *next = frame->opline;
	clear_unsent_argument(frame, next);
	tusk_answer_interrupt(frame);
	if (!EG(exception)) {
		return;
	}
	clear_unwritten_piece(frame, next);
	/* Exception handling frees the result of an opline that has not run, unless that result is being built up. */
	bool builds = next->opcode == ZEND_ADD_ARRAY_ELEMENT || next->opcode == ZEND_ADD_ARRAY_UNPACK
		|| next->opcode == ZEND_ROPE_INIT || next->opcode == ZEND_ROPE_ADD;
	if ((next->result_type & (IS_TMP_VAR | IS_VAR)) && !builds) {
		ZVAL_UNDEF(ZEND_CALL_VAR(frame, next->result.var));
	}
}

void tusk_interrupt_builtin(zend_execute_data *call)
{
#if PHP_VERSION_ID >= 80400
	zend_fcall_interrupt(call);
#endif
}
