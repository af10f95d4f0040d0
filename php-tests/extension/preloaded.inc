<?php
trait Counts { function upTo(int $n) { if (false) echo 'never'; for ($sum = $i = 0; $i < $n; $i++) $sum += $i; return $sum; } }
interface Doubles { function twice($n); }
class Base { function twice($n) { if (false) echo 'never'; return in_array($n, [1, 2, 3], true) ? $n * 2 : 0; } }
class Child extends Base implements Doubles { use Counts { upTo as alias; } }
function outer() { function inner() { if (false) echo 'never'; return 'inner'; } }
outer();
