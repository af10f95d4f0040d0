/* Macros and inline functions that rewriting an op_array needs. */
