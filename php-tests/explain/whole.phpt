--TEST--
The whole explanation of a loop whose sum turns into a float
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit_very_hot=1
tusk.jit_hot_side_exit=1000
--FILE--
<?php
function double(int $n): int { return 2 * $n; }
function sum($total, int $count) {
    $unused = 2 * 3;
    $name = 'sum';
    for ($i = 0; $i < $count; $i++) {
        $total += double($i);
    }
    return $total;
}
var_dump(tusk_explain('sum')['jit']['state']);
sum(0, 500);
sum(0.5, 5);
$explanation = tusk_explain('sum');
['oplines_before' => $before, 'oplines_after' => $after, 'passes' => $passes] = $explanation['optimizer'];
var_dump($explanation['optimizer']['optimized'], $before > $after, $passes['dead_code'] > 0, isset($passes['in_array']));
var_dump(array_diff_key($passes, tusk_status()['optimizer']['passes']));
unset($explanation['optimizer']);
echo json_encode($explanation, JSON_PRETTY_PRINT | JSON_UNESCAPED_SLASHES), "\n";
var_dump(tusk_explain('double')['jit']['inlined']);
?>
--EXPECTF--
string(79) "interpreted: it is not hot yet, which takes 60 calls or 60 iterations of a loop"
bool(true)
bool(true)
bool(true)
bool(false)
array(0) {
}
{
    "name": "sum",
    "file": "%swhole.php",
    "line": 3,
    "types": {
        "$total": "mixed",
        "$count": "int",
        "$i": "int",
        "return": "mixed"
    },
    "jit": {
        "state": "compiled from a loop",
        "compiled": true,
        "inlined": false,
        "entries": [
            {
                "kind": "loop",
                "line": 6,
                "native": true,
                "mode": "tracing",
                "tier": "thorough",
                "compilations": 1,
                "code_bytes": %d,
                "failure": null
            }
        ]
    },
    "calls": [
        {
            "line": 7,
            "callee": "double",
            "inlined": true,
            "reason": null
        }
    ],
    "exits": [
        {
            "function": "sum",
            "file": "%swhole.php",
            "line": 7,
            "count": 5,
            "reason": "$total was an int when recorded and is now a float"
        }
    ]
}
bool(true)
