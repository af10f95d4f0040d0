--TEST--
With tusk off, the explanation and the report say so
--INI--
tusk.enable=0
--FILE--
<?php
function half(int $n) { return $n / 2; }
$explanation = tusk_explain('half');
echo json_encode([$explanation['optimizer']['optimized'], $explanation['types'], $explanation['jit']]), "\n";
var_dump(str_contains(tusk_report(), 'The report is off. Set tusk.report=on'));
?>
--EXPECT--
[false,{"$n":"int","return":"int|float"},{"state":"interpreted: the JIT is off, and tusk_status()['notes'] says why","compiled":false,"inlined":false,"entries":[]}]
bool(true)
