--TEST--
sprintf(), htmlspecialchars(), casts and buffered echo give the engine's bytes
--INI--
tusk.jit_hot_func=60
tusk.jit_hot_loop=60
tusk.jit=tracing
tusk.jit_exclude=harness.inc
tusk.jit_hot_side_exit=30
tusk.verify=1
tusk.dump=counts
--FILE--
<?php
require __DIR__ . '/../harness.inc';
class Label { function __construct(public $text) {} function __toString() { return $this->text; } }
function formatted($text, $number) { return \App\formatted($text, $number); }
eval('namespace App; function formatted($text, $number) { return sprintf("%s: %d%%", $text, $number); }');
function escaped($text, $flags = ENT_QUOTES, $charset = null, $twice = true) { return [htmlspecialchars($text), htmlspecialchars($text, $flags, $charset, $twice)]; }
function cast($value) { return [(string) $value, (array) $value]; }
function labelled($label) { return (string) $label; }
function printed($value, $handler = null, $chunk = 0) { ob_start($handler, $chunk); echo '<', $value, '>'; note(ob_get_contents()); return ob_get_clean(); }
survives('formatted', ['a', 1], [2, PHP_INT_MIN], ['', '12x'], [1.5, 2.5], [null, true], [[], 1]);
survives('escaped', ['<a href="x">\'&\'</a>'], ['plain'], [''], ["\xff<"], ["\u{e9}<"], ['"\'', ENT_NOQUOTES], ["'", ENT_QUOTES | ENT_HTML5],
    ['&amp; &', ENT_QUOTES, 'UTF-8', false], ["\xff<", ENT_QUOTES, 'ISO-8859-1'], ['<', ENT_QUOTES, 'unknown'], [12]);
ini_set('default_charset', 'ISO-8859-1');
warm('escaped', ["\xff<"]);
foreach ([null, true, false, 'text'] as $value) {
    warm('cast', [$value]);
}
survives('labelled', [new Label('a')], [new Label([])], [new stdClass]);
survives('printed', ['text'], [-12], [str_repeat('long', 10)], [1.5], ['text', fn ($text) => note("got $text") ?? '', 3]);
?>
--EXPECT--
formatted('a', 1) => 'a: 1%' native
formatted(2, -9223372036854775807-1) => '2: -9223372036854775808%' native
formatted('', '12x') => ': 12%' native
formatted(1.5, 2.5) => '1.5: 2%' native
formatted(NULL, true) => ': 1%' native
formatted([], 1) => 'Array: 1%' {warning at 1} native
escaped('<a href="x">'&'</a>') => ['&lt;a href=&quot;x&quot;&gt;&#039;&amp;&#039;&lt;/a&gt;', '&lt;a href=&quot;x&quot;&gt;&#039;&amp;&#039;&lt;/a&gt;'] native
escaped('plain') => ['plain', 'plain'] native
escaped('') => ['', ''] native
escaped('\377<') => ['\357\277\275&lt;', ''] native
escaped('\303\251<') => ['\303\251&lt;', '\303\251&lt;'] native
escaped('"'', 0) => ['&quot;&#039;', '"''] native
escaped(''', 51) => ['&#039;', '&apos;'] native
escaped('&amp; &', 3, 'UTF-8', false) => ['&amp;amp; &amp;', '&amp; &amp;'] native
escaped('\377<', 3, 'ISO-8859-1') => ['\357\277\275&lt;', '\377&lt;'] native
escaped('<', 3, 'unknown') => ['&lt;', '&lt;'] {warning at 6} native
escaped(12) => ['12', '12'] native
escaped('\377<') => ['\377&lt;', '\377&lt;'] native
  left to the engine: an exit
cast(NULL) => ['', []] native
cast(true) => ['1', [true]] native
cast(false) => ['', [false]] native
cast('text') => ['text', ['text']] native
labelled(Label) => 'a' native
labelled(Label) => TypeError at 3 native
labelled(stdClass) => Error at 8 native
printed('text') => '<text>' {<text>} native
printed(-12) => '<-12>' {<-12>} native
printed('longlonglonglonglonglonglonglonglonglong') => '<longlonglonglonglonglonglonglonglonglong>' {<longlonglonglonglonglonglonglonglonglong>} native
printed(1.5) => '<1.5>' {<1.5>} native
printed('text', Closure, 3) => '>' {got <text; >; got >} native
