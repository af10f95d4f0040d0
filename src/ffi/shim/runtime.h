/* Macros and inline functions that native code's slow paths need. */

zend_executor_globals *tusk_executor_globals(void);
void *tusk_map_base_address(void);
bool tusk_calls_are_watched(void);
const void *tusk_user_opcode_label(void);
const char *tusk_disabled_classes(void);
bool tusk_string_is_index(const zend_string *string, zend_ulong *index);

void tusk_heap_free(void *block);
void tusk_reference_free(zend_reference *reference);
void *tusk_free_function(void);
void tusk_object_postpone_id(uint32_t others);
void tusk_string_forget_hash(zend_string *string);
zval *tusk_object_defaults(zend_class_entry *class_entry);
bool tusk_enum_case(zend_class_entry *class_entry, zend_long number, zend_string *text, zend_object **found);
void tusk_object_untype_reference(zend_object *object, zval *property);

void **tusk_run_time_cache(zend_op_array *function);
void tusk_frame_pop(zend_execute_data *frame);
void tusk_frame_free_extras(zend_execute_data *frame);
void tusk_function_pin(zend_op_array *copy);
bool tusk_is_true(zval *value);
bool tusk_object_casts_plainly(const zend_object *object);
void tusk_object_free(zend_object *object);
bool tusk_frees_one_by_one(void);
bool tusk_protects_shared_scripts(void);
