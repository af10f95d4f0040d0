--TEST--
Loose equality with null or a boolean is native, and agrees with the engine
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc,plain
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
$body = '($value, $flag) { switch ($value) { case false: $case = 0; break; default: $case = 1; } return [$value == null, false != $value, $value == true, $flag == $value, $case]; }';
eval("function plain$body");
foreach ([null, false, true, 0, 5, '', '0', fresh('a'), [], [0]] as $number => $value) {
    eval("function compared$number$body");
    warm("compared$number", [$value, true]);
    foreach ([$value, null, '0', 7, [1], 0.5, new ArrayObject] as $other) {
        foreach ([true, false, null] as $flag) {
            "compared$number"($other, $flag) === plain($other, $flag) or print("differs for " . show([$value, $other, $flag]) . "\n");
        }
    }
}
function absent($object) { return $object == null; }
warm('absent', [new stdClass]);
?>
--EXPECT--
compared0(NULL, true) => [true, false, false, false, 0] native
compared1(false, true) => [true, false, false, false, 0] native
compared2(true, true) => [false, true, true, true, 1] native
compared3(0, true) => [true, false, false, false, 0] native
compared4(5, true) => [false, true, true, true, 1] native
compared5('', true) => [true, false, false, false, 0] native
compared6('0', true) => [false, false, false, false, 0] native
compared7('a', true) => [false, true, true, true, 1] native
compared8([], true) => [true, false, false, false, 0] native
compared9([0], true) => [false, true, true, true, 1] native
absent(stdClass) => false native
