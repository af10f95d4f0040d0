--TEST--
is_callable(), and isset() of a static property or of a global by its name, need the engine only for the unusual
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.verify=1
tusk.dump=ir,counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
dumped();
class Job { static $queue = [1]; static int $unset; static $none; function run() {} private function hidden() {} static function make() {} static function sees($value) { return is_callable($value); } }
class Task { function __invoke() {} }
class Proxy { function __call($name, $arguments) {} }
spl_autoload_register(fn ($class) => note("loading $class"));
function can($value) { return is_callable($value); }
function inside($value) { return Job::sees($value); }
function statics() { return [isset(Job::$queue), empty(Job::$queue), isset(Job::$unset), empty(Job::$unset), isset(Job::$none)]; }
function globals($name) { return isset($GLOBALS[$name]) ? $GLOBALS[$name] : empty($GLOBALS["$name"]); }
function needed($name) { return $GLOBALS[$name]; }
warm('can', [[new Job, 'run']]);
var_dump(str_contains(section(dumped(), 'ir', 'can'), 'IsSurelyCallable'));
foreach ([fn () => 1, new Task, new Job, 'strlen', '\STRLEN', 'absent', 'Job::make', 'Job::run', ['Job', 'make'], ['Job', 'run'], [new Job, 'hidden'],
    [new Proxy, 'any'], ['Absent', 'make'], [new Job], null, 1] as $value) {
    echo show($value), ': ', attempt('can', [$value]), "\n";
}
survives('inside', [[new Job, 'hidden']], [[new Job, 'absent']]);
warm('statics', []);
[Job::$queue, Job::$unset, $bound] = [[], 1, 2];
Job::$none = &$bound;
echo attempt('statics', []), "\n";
$GLOBALS[5] = $title = fresh('a');
survives('globals', [fresh('title')], ['bound'], ['absent'], ['this'], ['5'], [5]);
survives('needed', ['title'], ['absent']);
?>
--EXPECT--
can([Job, 'run']) => true native
bool(true)
Closure: true native
Task: true native
Job: false native
'strlen': true native
'\STRLEN': true native
'absent': false native
'Job::make': true native
'Job::run': false native
['Job', 'make']: true native
['Job', 'run']: false native
[Job, 'hidden']: false native
[Proxy, 'any']: true native
['Absent', 'make']: false {loading Absent} native
[Job]: false native
NULL: false native
1: false native
inside([Job, 'hidden']) => true native
inside([Job, 'absent']) => false native
statics() => [true, false, false, true, false] native
[true, true, true, false, true] native
globals('title') => 'a' native
globals('bound') => 2 native
globals('absent') => true native
globals('this') => true native
globals('5') => 'a' native
globals(5) => 'a' native
needed('title') => 'a' native
needed('absent') => NULL {warning at 12} native
