--TEST--
Each pass counts its changes, makes none when it is disabled, and is not needed by the others
--INI--
tusk.jit=off
--FILE--
<?php
function run(string $disabled): array {
    ini_set('tusk.disable_passes', $disabled);
    $before = tusk_status()['optimizer']['passes'];
    $result = (require __DIR__ . '/every_pass.inc')(4.0, 'b', true);
    return [$result, array_keys(array_diff_assoc(tusk_status()['optimizer']['passes'], $before))];
}
$passes = array_keys(tusk_status()['optimizer']['passes']);
foreach ($passes as $pass) {
    [$result, $active] = run($pass);
    [$alone] = run(implode(',', array_diff($passes, [$pass])));
    if ($result !== 'known18110' || $alone !== $result || in_array($pass, $active)) {
        echo "$pass: $result, $alone\n";
    }
}
[$result, $active] = run('');
echo $result, "\nidle: ", json_encode(array_values(array_diff($passes, $active))), "\n";
?>
--EXPECT--
known18110
idle: []
