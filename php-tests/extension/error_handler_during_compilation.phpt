--TEST--
Code that an error handler has started while it was being compiled is left as it is
--INI--
tusk.jit_trigger=load
--FILE--
<?php
set_error_handler(function () {
    $GLOBALS['numbers'] = numbers();
    echo $GLOBALS['numbers']->current(), (require __DIR__ . '/closure.inc')(), "\n";
});
eval('
    function numbers() { if (false) echo "never"; yield 1; yield 2; }
    function deprecated($optional = 1, $required) {}
');
$numbers->next();
var_dump($numbers->current(), tusk_status()['optimizer']['skips']);
?>
--EXPECT--
142
int(2)
array(1) {
  ["error_handler_ran"]=>
  int(3)
}
