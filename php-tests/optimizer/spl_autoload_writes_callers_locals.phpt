--TEST--
The default autoloader runs a file in the scope of the function that triggered it
--FILE--
<?php
$dir = sys_get_temp_dir() . '/tusk-spl-autoload-' . getmypid();
@mkdir($dir);
file_put_contents("$dir/plugin.php", '<?php $name = 12345; class Plugin {}');
set_include_path($dir);
spl_autoload_register(); // the built-in autoloader runs the file in the symbol table of whichever function triggers it
function f($class, $n) {
    $name = "item$n";
    $o = new $class;
    return "$name $n";
}
$classes = array_fill(0, 3000, 'stdClass'); $classes[] = 'Plugin';
foreach ($classes as $i => $class) $r = f($class, $i);
echo $r, "\n";
unlink("$dir/plugin.php");
rmdir($dir);
?>
--EXPECT--
12345 3000
