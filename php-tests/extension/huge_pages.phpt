--TEST--
A command's C heap and new heap chunks are marked for huge pages, and large blocks still grow, shrink and are freed
--SKIPIF--
<?php
if (!is_dir('/sys/kernel/mm/transparent_hugepage') || getenv('USE_ZEND_ALLOC') === '0') die('skip needs huge pages');
if (str_starts_with(file_get_contents('/proc/self/comm'), 'qemu')) die('skip qemu does not pass the advice on to the kernel');
?>
--INI--
opcache.enable=0
--FILE--
<?php
function markedMegabytes() {
    preg_match_all('/^Size: +(\d+) kB\n(?:(?!VmFlags).*\n)*VmFlags:.* hg/m', file_get_contents('/proc/self/smaps'), $sizes);
    return array_sum($sizes[1]) >> 10;
}
var_dump(!PHP_ZTS === (bool) preg_match('/\[heap\]\nSize: +2048 kB\n(?:(?!VmFlags).*\n)*VmFlags:.* hg/', file_get_contents('/proc/self/smaps')));

$before = markedMegabytes();
for ($pieces = [], $i = 0; $i < 10000; $i++) $pieces[] = str_repeat(chr(65 + $i % 26), 1000);
var_dump(markedMegabytes() - $before >= 8);

$usage = memory_get_usage(true);
$text = '';
foreach ($pieces as $piece) $text .= $piece;
var_dump($text === implode($pieces));
$file = tmpfile();
fwrite($file, $text, 3_000_000);
rewind($file);
var_dump(fread($file, 20_000_000) === substr($text, 0, 3_000_000));
unset($text);
var_dump(memory_get_usage(true) - $usage <= 2 << 20);
?>
--EXPECT--
bool(true)
bool(true)
bool(true)
bool(true)
bool(true)
