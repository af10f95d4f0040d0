/* Macros and inline functions that native code's slow paths need. */
