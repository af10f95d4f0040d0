/* The engine's interrupts: time limits, signals and profilers. */

/* Wraps the handler that extensions have set, so that an exception from it frees only what has been written. */
void tusk_watch_interrupts(void);
void tusk_raise_interrupt(void);
/* In any frame, of a builtin too. */
void tusk_answer_interrupt(zend_execute_data *frame);
/* In a frame that is about to run its opline. */
void tusk_serve_interrupt(zend_execute_data *frame);
/* After a builtin, in the versions that serve one there. */
void tusk_interrupt_builtin(zend_execute_data *call);
