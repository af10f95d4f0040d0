--TEST--
Comparing recursive arrays throws where it did
--SKIPIF--
<?php if (PHP_VERSION_ID < 80500) die('skip older versions end the script'); ?>
--FILE--
<?php
function cycle() { $a = [1]; $a[1] = &$a; return $a; }
function same($a, $b) {
    strlen(PHP_OS . rand());
    $same = $a === $b;
    echo "not reached\n";
    return $same;
}
try { same(cycle(), cycle()); } catch (Error $e) { echo $e->getMessage(), ' on line ', $e->getLine(), "\n"; }
?>
--EXPECT--
Nesting level too deep - recursive dependency? on line 5
