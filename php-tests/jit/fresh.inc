<?php
// Not excluded from the JIT as the harness is: after a call of interpreted code, its caller goes on interpreted.

/** A string with a reference count, which literals do not have. */
function fresh(string $text): string
{
    return strrev(strrev($text));
}
