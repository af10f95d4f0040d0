--TEST--
opcache.opt_debug_level dumps each function once before and once after tusk's optimizer
--EXTENSIONS--
opcache
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
opcache.opt_debug_level=0x30000
tusk.dump_filter=ANSW*
--FILE--
<?php
function answer() { return 42; }
function other() { return 1; }
?>
--EXPECTF--
answer:
     ; (lines=%d, args=0, vars=0, tmps=%d)
     ; (before optimizer)
     ; %s
0000 RETURN int(42)
0001 RETURN null

answer:
     ; (lines=1, args=0, vars=0, tmps=%d)
     ; (after optimizer)
     ; %s
0000 RETURN int(42)
