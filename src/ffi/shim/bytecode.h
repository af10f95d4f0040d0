/* Macros and inline functions that rewriting an op_array needs. */

/* Values. Each `result` is owned by the caller, and is left undefined where the function returns false. */
void tusk_constant_copy(zval *result, const zval *value);
void tusk_constant_release(zval *value);
void tusk_constant_string(zval *result, const char *bytes, size_t length);
void tusk_constant_intern(zval *value);
bool tusk_constant_binary(zval *result, uint8_t opcode, const zval *left, const zval *right);
bool tusk_constant_cast(zval *result, uint32_t type, const zval *value);
bool tusk_constant_with_element(zval *result, const zval *array, const zval *key, const zval *value);
void tusk_constant_flip(zval *result, const zval *array);
/* `frameless` is the number of the frameless handler to call, or negative for the ordinary one. */
bool tusk_constant_call(zval *result, const zend_function *function, int64_t frameless,
	const zval *const *arguments, uint32_t count);
const zval *tusk_constant_element(const zval *array, const zval *key);
zend_ulong tusk_constant_hash(zend_string *string);
bool tusk_constant_is_true(const zval *value);
bool tusk_constant_is_numeric(const zend_string *string);

/* Declarations. */
void tusk_count_lasting_modules(void);
const zend_function *tusk_builtin_function(const char *name, size_t length);
const zend_function *tusk_frameless_function(uint32_t number);
const zend_class_entry *tusk_builtin_class(const char *name, size_t length);
const zval *tusk_persistent_constant(const zend_string *name);
const void *tusk_member(const HashTable *members, const zend_string *name);
uint8_t tusk_call_opcode(uint8_t init_opcode, const zend_function *callee, bool is_result_used);
bool tusk_calls_are_observed(void);

/* Op_arrays. */
bool tusk_has_handler(const zend_op *opline);
size_t tusk_heap_room(void);
void *tusk_code_alloc(size_t size);
void tusk_code_free(zend_op *block, zval *literals, uint32_t literal_count);
void tusk_replace_variables(zend_op_array *function, zend_string *const *names, uint32_t count);
void tusk_recompute_live_ranges(zend_op_array *function);
uint32_t tusk_call_frame_size(const zend_op_array *callee, uint32_t argument_count);
