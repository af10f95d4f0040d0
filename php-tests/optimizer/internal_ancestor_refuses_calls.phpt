--TEST--
A call of a constant method stays where an internal ancestor may refuse it
--FILE--
<?php
final class Unopened extends SplFileObject {
    function __construct() { try { echo $this->answer(), "\n"; } catch (Throwable) { echo "refused\n"; } }
    private function answer() { return 42; }
}
new Unopened;
?>
--EXPECT--
refused
