--TEST--
tusk.dump=trace,ir,asm shows the functions that tusk.dump_filter selects
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,asm
tusk.dump_filter=product
--FILE--
<?php
require __DIR__ . '/../harness.inc';
function product($a, $b) { return $a * $b; }
function hidden($a) { return $a + 1; }
dumped();
warm('product', [6, 7]);
warm('hidden', [1]);
$dump = str_replace(__FILE__, 'file', dumped());
echo implode("\n", preg_grep('/^--- /', explode("\n", $dump))), "\n";
echo implode("\n", preg_grep('/MUL/', explode("\n", section($dump, 'trace', 'product')))), "\n";
var_dump(preg_match('/= Checked\(Mul\) v\d+, v\d+ \[Overflow/', section($dump, 'ir', 'product')));
$multiplies = php_uname('m') === 'aarch64' ? 'smulh\b(.*\n){3}.*\bb\.ne 0x' : 'imul\b.*\n.*\bjo\b';
var_dump(preg_match("/\b$multiplies(?s:.*)^cold:$/m", section($dump, 'asm', 'product')));
?>
--EXPECT--
product(6, 7) => 42 native
hidden(1) => 2 native
--- trace of product (file:3)
--- ir of product (file:3)
--- asm of product (file:3)
  line 3 MUL op1=int op2=int
int(1)
int(1)
