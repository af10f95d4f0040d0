/* What differs between the patch releases of one PHP version, which all load the same build. */

const char *tusk_running_version(void);
/* Whether the engine's globals are those of the headers, but for differences that this file follows. */
bool tusk_fits_engine(void);

/* Whether an allocation may pass the memory limit, and leave the error to the next interrupt. */
bool tusk_oom_is_delayed(void);
bool tusk_oom_is_pending(void);
/* Charges the pending error, if there is one, to the current frame's opline. */
void tusk_oom_move_here(void);
/* Does what the interpreter's interrupt does about such an error. False if there has been none. */
bool tusk_oom_handle(void);

/* Tries the engine's handler: whether it unwraps a returned reference whose value has a declared plain type. */
bool tusk_return_check_always_unwraps(void);
