--TEST--
Without a recording, the mode, the calls and the exits are told as they are
--INI--
tusk.jit=function
tusk.jit_trigger=load
--FILE--
<?php
function helper($n) { for ($i = 0; $i < 3; $i++) $n += strlen(strrev("$n")); return $n; }
function scale($value, $factor) {
    return helper($value * $factor);
}
scale(2, 3);
scale('2', 3);
$explanation = tusk_explain('scale');
echo $explanation['jit']['state'], ' in ', $explanation['jit']['entries'][0]['mode'], " mode\n";
echo json_encode($explanation['calls']), "\n", implode("\n", array_column($explanation['exits'], 'reason')), "\n";
?>
--EXPECT--
compiled in function mode
[{"line":4,"callee":"helper","inlined":false,"reason":"its caller was compiled without a recording"}]
$value is a string and $factor is an int, which the native code here does not handle
