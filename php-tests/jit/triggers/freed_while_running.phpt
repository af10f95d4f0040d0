--TEST--
A closure's code stays while a handler that it called frees the closure, and a destructor compiles other code
--INI--
tusk.jit_hot_func=5
tusk.jit_hot_loop=5
tusk.jit_buffer_size=64K
tusk.jit_exclude=Owner::__destruct,run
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
function run(string $source) {
    $before = tusk_status()['jit']['compiled'];
    $closure = (eval("return $source;"))->bindTo(new Owner);
    for ($i = 0; $i < 20; $i++) {
        $closure($other);
    }
    var_dump(tusk_explain($closure)['jit']['compiled'], $closure($closure));
    var_dump(tusk_status()['jit']['compiled'] - $before > 150);
}
run('function &(&$last) { $last = null; $n = 1; return $n; }');
run('function (&$last) { $last = null; return 1; }');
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
