<?php
// Gives every pass something to change. It returns a closure, so that it can be included again.
return function (float $step, string $needle, $flag): string {
    $limits = new class {
        private function limit() { return self::LIMIT; }
        public function scaled(int $factor): int { return $this->limit() & $factor | $this->limit(); }
        const LIMIT = 10;
    };
    $unused = $step * 2;
    $sum = 0;
    do { $sum = $sum + $step; } while (!($sum > 9.0) && $flag);
    $pair = [$step, $sum * 1.5];
    $words = ['a', 'b'];
    $copy = $needle;
    $mode = 2;
    switch ($mode) {
        case 1: return 'never';
        default: $label = in_array($copy, $words, true) ? 'known' : 'new';
    }
    return $label . $pair[1] . ($flag ?? throw new Exception) . $limits->scaled(3);
};
