#include "wrapper.h"

zend_executor_globals *tusk_executor_globals(void)
{
	return (zend_executor_globals *) ((char *) &EG(exception) - offsetof(zend_executor_globals, exception));
}

void *tusk_map_base_address(void)
{
	return &CG(map_ptr_base);
}

bool tusk_calls_are_watched(void)
{
	/* Only the engine's calls know which of a function's first oplines they skip. */
	return ZEND_OBSERVER_ENABLED || zend_execute_ex != execute_ex || zend_execute_internal
		|| zend_get_user_opcode_handler(ZEND_RECV) || zend_get_user_opcode_handler(ZEND_RECV_INIT);
}

const void *tusk_user_opcode_label(void)
{
	zend_op op = {.opcode = ZEND_USER_OPCODE};
	zend_vm_set_opcode_handler(&op);
	return op.handler;
}

const char *tusk_disabled_classes(void)
{
#if PHP_VERSION_ID < 80500
	return PG(disable_classes);
#else
	return NULL;
#endif
}

bool tusk_string_is_index(const zend_string *string, zend_ulong *index)
{
	return ZEND_HANDLE_NUMERIC_STR(ZSTR_VAL(string), ZSTR_LEN(string), *index);
}

void tusk_heap_free(void *block)
{
	efree(block);
}

void tusk_reference_free(zend_reference *reference)
{
	efree_size(reference, sizeof(zend_reference));
}

void *tusk_free_function(void)
{
#if ZEND_DEBUG
	return tusk_heap_free;
#else
	return _efree;
#endif
}

static uint32_t take_handle(zend_objects_store *store)
{
	if (store->free_list_head == -1) {
		return store->top++;
	}
	uint32_t handle = store->free_list_head;
	store->free_list_head = GET_OBJ_BUCKET_NUMBER(store->object_buckets[handle]);
	return handle;
}

static void give_handle(zend_objects_store *store, uint32_t handle)
{
	SET_OBJ_BUCKET_NUMBER(store->object_buckets[handle], store->free_list_head);
	store->free_list_head = handle;
}

static void put_behind(zend_objects_store *store, uint32_t handle, uint32_t others)
{
	if (others == 0) {
		give_handle(store, handle);
		return;
	}
	uint32_t other = take_handle(store);
	put_behind(store, handle, others - 1);
	give_handle(store, other);
}

/* The id that was freed last comes after that many others. The store has room for so many more. */
void tusk_object_postpone_id(uint32_t others)
{
	zend_objects_store *store = &EG(objects_store);
	put_behind(store, take_handle(store), others);
}

/* Also forgets that it was valid UTF-8. */
void tusk_string_forget_hash(zend_string *string)
{
	zend_string_forget_hash_val(string);
}

/* Any non-null pointer where there are no properties; null until this request has evaluated the defaults. */
zval *tusk_object_defaults(zend_class_entry *class_entry)
{
	uint32_t flags = class_entry->ce_flags;
	if (!(flags & ZEND_ACC_CONSTANTS_UPDATED) && ZEND_MAP_PTR(class_entry->mutable_data)) {
		zend_class_mutable_data *data = ZEND_MAP_PTR_GET_IMM(class_entry->mutable_data);
		flags = data ? data->ce_flags : 0;
	}
	if (!(flags & ZEND_ACC_CONSTANTS_UPDATED)) {
		return NULL;
	}
	return class_entry->default_properties_count ? CE_DEFAULT_PROPERTIES_TABLE(class_entry) : &EG(uninitialized_zval);
}

/* Finds the case, or null, for a string or else a number. False if the value would have to be converted, or if this
 * request has not made the cases yet. */
bool tusk_enum_case(zend_class_entry *class_entry, zend_long number, zend_string *text, zend_object **found)
{
	bool is_ready = class_entry->enum_backing_type == (text ? IS_STRING : IS_LONG) && tusk_object_defaults(class_entry);
	HashTable *names = is_ready ? CE_BACKED_ENUM_TABLE(class_entry) : NULL;
	if (!names) {
		return false;
	}
	zval *name = text ? zend_hash_find(names, text) : zend_hash_index_find(names, number);
	zend_class_constant *constant = name ? zend_hash_find_ptr(CE_CONSTANTS_TABLE(class_entry), Z_STR_P(name)) : NULL;
	bool is_made = constant && Z_TYPE(constant->value) == IS_OBJECT;
	*found = is_made ? Z_OBJ(constant->value) : NULL;
	return is_made || !name;
}

/* The reference in a dying object's property is no longer bound by that property's type. */
void tusk_object_untype_reference(zend_object *object, zval *property)
{
	zend_property_info *info = zend_get_typed_property_info_for_slot(object, property);
	if (info) {
		ZEND_REF_DEL_TYPE_SOURCE(Z_REF_P(property), info);
	}
}

void **tusk_run_time_cache(zend_op_array *function)
{
	if (!RUN_TIME_CACHE(function)) {
		zend_init_func_run_time_cache(function);
	}
	return RUN_TIME_CACHE(function);
}

void tusk_frame_pop(zend_execute_data *frame)
{
	zend_vm_stack_free_call_frame(frame);
}

/* The order of the two kinds of extra arguments shows in destructors, and depends on who called. */
void tusk_frame_free_extras(zend_execute_data *frame)
{
	uint32_t info = ZEND_CALL_INFO(frame);
	if (info & ZEND_CALL_HAS_SYMBOL_TABLE) {
		zend_clean_and_cache_symbol_table(frame->symbol_table);
	}
	if (info & ZEND_CALL_TOP) {
		zend_vm_stack_free_extra_args_ex(info, frame);
	}
	if (info & ZEND_CALL_HAS_EXTRA_NAMED_PARAMS) {
		zend_free_extra_named_params(frame->extra_named_params);
	}
	if (!(info & ZEND_CALL_TOP)) {
		zend_vm_stack_free_extra_args_ex(info, frame);
	}
}

/* Makes a bitwise copy of a function one of the owners of its oplines; destroy_op_array() undoes it. */
void tusk_function_pin(zend_op_array *copy)
{
	copy->fn_flags &= ~ZEND_ACC_HEAP_RT_CACHE;
	++*copy->refcount;
	zend_string_addref(copy->function_name);
}

/* Its result has another type before PHP 8.4. */
bool tusk_is_true(zval *value)
{
	return zend_is_true(value);
}

bool tusk_object_casts_plainly(const zend_object *object)
{
	return object->handlers->cast_object == zend_std_cast_object_tostring;
}

/* Frees an object whose properties are released, and puts its id on the store's free list. */
void tusk_object_free(zend_object *object)
{
	uint32_t handle = object->handle;
	efree(object);
	SET_OBJ_BUCKET_NUMBER(EG(objects_store).object_buckets[handle], EG(objects_store).free_list_head);
	EG(objects_store).free_list_head = handle;
}

/* Otherwise the end of a request drops its whole heap at once. */
bool tusk_frees_one_by_one(void)
{
	return ZEND_DEBUG || !is_zend_mm();
}

bool tusk_protects_shared_scripts(void)
{
	zend_ini_entry *setting = zend_hash_str_find_ptr(EG(ini_directives), ZEND_STRL("opcache.protect_memory"));
	return setting && setting->value && zend_ini_parse_bool(setting->value);
}
