--TEST--
The properties of stdClass are read and written in its table
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=trace,ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
function price($order) { return $order->price; }
function coupon($order) { return [isset($order->coupon), $order->coupon ?? 'none']; }
function seen($order, $when) { $order->seen = $when; return $order->seen; }
function line($total) { $line = new stdClass; $line->total = $total; $line->{'1'} = 2; return $line->total + $line->{'1'}; }
function shared($order) { $before = (array) $order; $order->price = 0; return [$before, $order->price]; }
class Declared { public $price = 9; }
$cost = 7;
survives('price', [(object) ['price' => 3]], [(object) ['price' => 'free']], [new stdClass], [(object) ['price' => &$cost]], [new Declared]);
survives('coupon', [new stdClass], [(object) ['coupon' => null]], [(object) ['coupon' => 5]]);
survives('seen', [(object) ['seen' => 0], 1], [new stdClass, 2], [(object) ['seen' => &$cost], 3]);
warm('line', [4]);
survives('shared', [(object) ['price' => 3]], [(object) ['price' => 4]]);
var_dump($cost);
?>
--EXPECT--
price(stdClass) => 3 native
price(stdClass) => 'free' native
price(stdClass) => NULL {warning at 4} native
price(stdClass) => 7 native
price(Declared) => 9 native
coupon(stdClass) => [false, 'none'] native
coupon(stdClass) => [false, 'none'] native
coupon(stdClass) => [true, 5] native
seen(stdClass, 1) => 1 native
seen(stdClass, 2) => 2 native
seen(stdClass, 3) => 3 native
line(4) => 6 native
shared(stdClass) => [['price': 0], 0] native
  left to the engine: ASSIGN_OBJ, CAST
shared(stdClass) => [['price': 4], 0] native
int(3)
