--TEST--
A closure's code stays while a handler that it called frees the closure, and a destructor compiles other code
--INI--
tusk.jit_hot_func=5
tusk.jit_hot_loop=5
tusk.jit_buffer_size=64K
tusk.jit_exclude=Owner::__destruct,run,drop
--FILE--
<?php
class Owner {
    public function __destruct() {
        for ($i = 0; $i < 150; $i++) {
            $sum = eval("for (\$s = \$j = 0; \$j < 20; \$j++) \$s += $i; return \$s;");
        }
        echo "destructed $sum\n";
    }
}
function drop(int $how) {
    if ($how === 1) {
        $GLOBALS['closure'] = null;
    }
}
function run(string $source) {
    $before = tusk_status()['jit']['compiled'];
    $GLOBALS['closure'] = (eval("return $source;"))->bindTo(new Owner);
    for ($i = 0; $i < 20; $i++) {
        $GLOBALS['closure'](0);
    }
    $exits = tusk_status()['jit']['side_exits'];
    var_dump(tusk_explain($GLOBALS['closure'])['jit']['compiled'], $GLOBALS['closure'](1));
    var_dump(tusk_status()['jit']['compiled'] - $before > 150 && tusk_status()['jit']['side_exits'] === $exits);
}
// The first returns through the engine's handler, and the second through a shared routine.
run('function &(int $how) { drop($how); $n = 1; return $n; }');
run('function (int $how) { drop($how); return 1; }');
?>
--EXPECT--
destructed 2980
bool(true)
int(1)
bool(true)
destructed 2980
bool(true)
int(1)
bool(true)
