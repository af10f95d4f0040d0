--TEST--
Every way to name a function, and a clear error for what is not one
--FILE--
<?php
namespace App;

function free(int $n) { return $n; }
trait Counts { function count() { return 1 + 1 + $this->n; } }
abstract class Base {
    private function hidden(string $text) { return strlen($text); }
    abstract function later();
}
class Cart extends Base {
    use Counts;
    static function make() { return new Cart; }
    function __invoke() {}
    function __call($name, $arguments) {}
    function later() {}
}
$cart = new Cart;
spl_autoload_register(fn ($class) => $class === 'Lazy' ? eval('class Lazy { function run() {} }') : null);
$targets = [
    'App\free', '\APP\Free', free(...), fn () => 1, 'App\Base::hidden', 'App\Base::later', [$cart, 'count'],
    [Cart::class, 'make'], $cart, 'Lazy::run',
    'strlen', 'missing', '', 'Missing::run', 'App\Cart::missing', $cart->magic(...), new \stdClass, 5, [1, 2],
];
foreach ($targets as $target) {
    try {
        $explanation = tusk_explain(function: $target);
        echo $explanation['name'], ':', $explanation['line'], $explanation['optimizer']['optimized'] ? ' optimized ' : ' ', json_encode($explanation['types']), "\n";
    } catch (\Error $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}
?>
--EXPECTF--
App\free:4 optimized {"$n":"int","return":"int"}
App\free:4 optimized {"$n":"int","return":"int"}
App\free:4 optimized {"$n":"int","return":"int"}
%S{closure%S}:20 optimized {"return":"int"}
App\Base::hidden:7 optimized {"$text":"mixed","return":"mixed"}
App\Base::later:8 []
App\Cart::count:5 optimized {"return":"mixed"}
App\Cart::make:12 optimized {"return":"App\\Cart"}
App\Cart::__invoke:13 optimized {"return":"null"}
Lazy::run:1 optimized {"return":"null"}
ValueError: tusk_explain(): Argument #1 ($function) must be written in PHP, but strlen() is built in
ValueError: tusk_explain(): Argument #1 ($function) must exist, but there is no function missing()
ValueError: tusk_explain(): Argument #1 ($function) must exist, but there is no function ()
ValueError: tusk_explain(): Argument #1 ($function) must exist, but there is no class Missing
ValueError: tusk_explain(): Argument #1 ($function) must exist, but App\Cart has no method missing()
ValueError: tusk_explain(): Argument #1 ($function) must be written in PHP, but magic() is built in
ValueError: tusk_explain(): Argument #1 ($function) must exist, but stdClass has no method __invoke()
TypeError: tusk_explain(): Argument #1 ($function) must be of type callable|string, int given
TypeError: tusk_explain(): Argument #1 ($function) must be of type callable|string, array given
