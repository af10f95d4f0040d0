--TEST--
Builtins that use an array as a stack or move its cursor
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=trace,ir,counts
tusk.dump_filter=stack
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Noisy { public function __destruct() { note('destroyed'); } }
function pops($list) { $last = array_pop($list); $list[] = 'next'; return [$last, $list]; }
function pushes($list, $value) { return [array_push($list, $value), $list]; }
function pushesItself($list) { array_push($list, $list); return $list; }
function ends($list) { $copy = $list; return [end($list), key($list), key($copy), reset($list), key($list)]; }
function popsAtHole($hole) { $list = [1, 2, 3]; unset($list[$hole]); return [array_pop($list), end($list)]; }
function popsWhileIterating() { $list = [1, 2, 3, 4]; foreach ($list as &$item) $popped[] = array_pop($list); return $popped; }
function extendsPopped($n) { $list = ["text$n"]; return [$list[0], array_pop($list) . '!']; }
function dropsPopped() { $list = [new Noisy]; array_pop($list); note('after'); }
function dropsCycle() { $it = new stdClass; $it->self = $it; $list = [$it]; unset($it); gc_collect_cycles(); array_pop($list); return gc_collect_cycles(); }
function stack($n) { $list = [0]; array_push($list, $n); return end($list) + array_pop($list) + reset($list); }
function rewinds($holder) { reset($holder->list); }
function writesPastHandler() {
    $holder = (object) ['list' => [1]];
    array_pop($holder->list);
    set_error_handler(fn () => rewinds($holder));
    $holder->list[2]++;
    restore_error_handler();
    return $holder->list;
}
survives('pops', [[1, 2]], [[]], [['a' => 1]], [[1 => 'b', 0 => 'a']], ['text']);
survives('pushes', [[1], 2], [['a' => 1], [2]], [[PHP_INT_MAX => 1], 2]);
survives('pushesItself', [[1]]);
survives('ends', [[1, 2]], [[]], [['a' => 1, 'b' => 2]], [null]);
survives('popsAtHole', [9], [1], [2]);
survives('popsWhileIterating', []);
survives('extendsPopped', [1]);
survives('dropsPopped', []);
survives('dropsCycle', []);
survives('writesPastHandler', []);
remains('stack', [3]);
?>
--EXPECT--
pops([1, 2]) => [2, [1, 'next']] native
pops([]) => [NULL, ['next']] native
pops(['a': 1]) => [1, ['next']] native
pops([1: 'b', 0: 'a']) => ['a', [1: 'b', 2: 'next']] native
pops('text') => TypeError at 4 native
pushes([1], 2) => [2, [1, 2]] native
pushes(['a': 1], [2]) => [2, ['a': 1, 0: [2]]] native
pushes([9223372036854775807: 1], 2) => Error at 5 native
pushesItself([1]) => [1, [1]] native
ends([1, 2]) => [2, 1, 0, 1, 0] native
ends([]) => [false, NULL, NULL, false, NULL] native
ends(['a': 1, 'b': 2]) => [2, 'b', 'a', 1, 'a'] native
ends(NULL) => TypeError at 7 native
popsAtHole(9) => [3, 2] native
popsAtHole(1) => [3, 1] native
popsAtHole(2) => [2, 1] native
popsWhileIterating() => [4, 3] native
  left to the engine: FE_FREE, FE_RESET_RW
extendsPopped(1) => ['text1', 'text1!'] native
dropsPopped() => NULL {destroyed; after} native
dropsCycle() => 1 native
writesPastHandler() => [] native
  left to the engine: CAST, FETCH_OBJ_RW, FETCH_OBJ_W, an exit
stack(3) => 6 native
  inlined from lines: nothing; left: nothing
