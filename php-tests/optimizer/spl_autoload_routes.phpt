--TEST--
The default autoloader reads and writes locals however it is reached, and never harms older code
--FILE--
<?php
$dir = sys_get_temp_dir() . '/tusk-autoload-routes-' . getmypid();
mkdir($dir);
set_include_path($dir);
foreach (['Older', 'Tested', 'Called', 'Direct'] as $class) {
    $body = '$seen = $unread ?? "nothing"; $number = "text";';
    file_put_contents("$dir/" . strtolower($class) . '.php', "<?php $body class $class { static function run() {} }");
}
$template = 'function %s() { $unread = "local"; $number = 1; %s; return [$seen ?? null, $number]; }';
function older(int $number) {
    $local = $number * 2;
    class_exists('Older');
    return [$number + 1, $local, debug_backtrace()[0]['args']];
}
$register = 'spl_autoload_register';
$register();
eval(sprintf($template, 'tested', 'class_exists("Tested")') . sprintf($template, 'called', 'Called::run()'));
eval(sprintf($template, 'direct', 'call_user_func("spl_autoload", "Direct")'));
echo json_encode([tested(), called(), direct()]), "\n";
// Compiled before any sign of the autoloader. Plain PHP would give it a string to add to.
echo json_encode(older(1)), "\n";
array_map('unlink', glob("$dir/*"));
rmdir($dir);
?>
--EXPECT--
[["local","text"],["local","text"],["local","text"]]
[2,2,[1]]
