/* Macros and inline functions that the extension's hooks need. */
