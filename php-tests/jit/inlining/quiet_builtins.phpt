--TEST--
Builtins that are called without a frame agree with the engine, also where they complain
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.verify=1
tusk.dump=trace,ir,counts
tusk.jit_exclude=harness.inc,outcome
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
$texts = ['', 'a', ' Ab,c a..z ', fresh('12'), "\xff\0"];
$kinds = ['s' => $texts, 'i' => [0, 1, -1, 99, PHP_INT_MIN], 'n' => [0, -1.5, NAN, 7], 'b' => [true, false], 't' => [true],
    'a' => [[], [1, '1', 'k' => [2]], [5 => 'a', 'a']], 'x' => [null, '1', 1, 1.0, [2], new stdClass]];
$signatures = [
    'ssi' => 'strpos stripos strrpos strncmp strncasecmp explode', 'ssb' => 'strstr', 'ssii' => 'strspn strcspn', 'sss' => 'strtr str_replace',
    'ss' => 'str_contains str_starts_with str_ends_with strpbrk strrchr substr_count strcmp strcasecmp preg_quote trim',
    's' => 'trim ltrim rtrim strtolower strtoupper ucfirst lcfirst ucwords strrev addslashes stripslashes urlencode urldecode '
        . 'rawurlencode rawurldecode base64_encode bin2hex md5 crc32',
    'x' => 'is_numeric is_iterable is_countable gettype get_debug_type spl_object_id spl_object_hash get_class',
    'n' => 'sin cos tan atan exp log round is_nan is_finite is_infinite', 'nn' => 'atan2 fmod fdiv hypot', 'xat' => 'in_array array_search',
    'a' => 'array_keys array_values array_key_first array_key_last key current array_is_list', 'ab' => 'array_reverse', 'aiib' => 'array_slice',
];
set_error_handler(fn ($level, $message) => throw new ErrorException($message));
function outcome($function, $arguments) { try { return serialize($function(...$arguments)); } catch (Throwable $error) { return $error->getMessage(); } }
$compared = 0;
foreach ($signatures as $signature => $names) {
    $cases = [[]];
    foreach (str_split($signature) as $kind) {
        $cases = array_merge(...array_map(fn ($case) => array_map(fn ($value) => [...$case, $value], $kinds[$kind]), $cases));
    }
    $parameters = implode(', ', array_map(fn ($index) => "\$p$index", range(1, strlen($signature))));
    foreach (explode(' ', $names) as $name) {
        $caller = eval("return fn ($parameters) => $name($parameters);");
        for ($call = 0; $call < 150; $call++) outcome($caller, end($cases));
        $before = tusk_status()['jit'];
        foreach ([...$cases, ...$cases] as $case) {
            if (outcome($caller, $case) !== outcome($name, $case)) echo $name, show($case), " differs\n";
            $compared++;
        }
        if (!ran_natively($caller, $before, tusk_status()['jit'])) echo "$name was interpreted\n";
    }
}
echo $compared, " calls compared\n";
function words($text) { return explode(' ', strtolower(trim($text, " \t"))); }
function shares($n) { $list = [$n]; $list[] = 2; $values = array_values($list); $list[0] = 0; return [$list, $values]; }
restore_error_handler();
remains('words', [fresh(' A b ')]);
survives('shares', [1]);
?>
--EXPECT--
6020 calls compared
words(' A b ') => ['a', 'b'] native
  inlined from lines: nothing; left: nothing
shares(1) => [[0, 2], [1, 2]] native
