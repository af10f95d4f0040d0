--TEST--
What a magic getter returns while it throws is released before the variables
--FILE--
<?php
class Noisy {
    function __construct(public string $name, public bool $throws = false) {}
    function __destruct() { echo $this->name, ' '; if ($this->throws) throw new Exception; }
}
class Magic implements ArrayAccess {
    function __get($name) { $guard = new Noisy('guard', true); return new Noisy('result'); }
    function offsetGet($key): mixed { $guard = new Noisy('guard', true); return new Noisy('result'); }
    function offsetExists($key): bool { return true; }
    function offsetSet($key, $value): void {}
    function offsetUnset($key): void {}
}
function property($magic) { $first = new Noisy('first'); $second = $magic->x; return [$first, $second]; }
function element($magic) { $first = new Noisy('first'); $second = $magic[0]; return [$first, $second]; }
foreach (['property', 'element'] as $read) {
    try { $read(new Magic); } catch (Exception) { echo "caught\n"; }
}
?>
--EXPECT--
guard result first caught
guard result first caught
