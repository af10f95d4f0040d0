--TEST--
By default a file that opcache stores is optimized, and evaluated code is not
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
tusk.optimizer_trigger=auto
--FILE--
<?php
function stored() {}
eval('function evaluated() {}');
var_dump(tusk_explain('stored')['optimizer']['optimized'], tusk_explain('evaluated')['optimizer']['optimized']);
?>
--EXPECT--
bool(true)
bool(false)
