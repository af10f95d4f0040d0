--TEST--
ini_set() refuses a bad value, whose text stays text in the warning, and cannot change the server's settings
--INI--
html_errors=1
--FILE--
<?php
var_dump(ini_set('tusk.jit', "<script>\nx"), ini_get('tusk.jit'));
var_dump(ini_set('tusk.disable_passes', 'nops,speed'), ini_get('tusk.disable_passes'));
var_dump(ini_set('tusk.jit_hot_func', '1'));
?>
--EXPECTF--
<br />
<b>Warning</b>:  ini_set(): tusk.jit cannot be &quot;&lt;script&gt;\nx&quot;: expected off, %s<br />
bool(false)
string(7) "tracing"
<br />
<b>Warning</b>:  ini_set(): tusk.disable_passes cannot be &quot;nops,speed&quot;: expected a comma-separated list of %s nops, %s<br />
bool(false)
string(0) ""
bool(false)
