--TEST--
A builtin can convert a typed static property through a reference
--EXTENSIONS--
pdo
pdo_sqlite
--FILE--
<?php
class Counter {
    static int $count = 5;
    static function isInt() { return is_int(self::$count); }
}
$query = (new PDO('sqlite::memory:'))->prepare('SELECT ?');
$query->bindParam(1, Counter::$count, PDO::PARAM_STR);
$query->execute();
var_dump(Counter::isInt() === (gettype(Counter::$count) === 'integer'));
?>
--EXPECT--
bool(true)
