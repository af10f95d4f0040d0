/* Whole arrays, with shortcuts for the usual ones. None of these runs PHP code. */

zend_array *tusk_array_copy(zend_array *source);
/* The += of an array that nothing else refers to. */
void tusk_array_add_missing(zend_array *array, zend_array *other);
/* Frees an array whose elements are released. */
void tusk_array_free(zend_array *array);
