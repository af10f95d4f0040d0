--TEST--
tusk.ini lists every setting with its default
--INI--
tusk.verify=0
tusk.optimizer_trigger=auto
--FILE--
<?php
$sample = parse_ini_string(preg_replace('/^;(?=tusk\.)/m', '', file_get_contents(__DIR__ . '/../../tusk.ini')), false, INI_SCANNER_RAW);
var_dump($sample['extension']);
unset($sample['extension']);
ksort($sample);
var_dump($sample === ini_get_all('tusk', false));
?>
--EXPECT--
string(4) "tusk"
bool(true)
