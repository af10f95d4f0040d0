<?php
// Flies a swarm of particles around an attractor, then reports where they ended up and how long it took.

declare(strict_types=1);

final class Vector
{
    public function __construct(public readonly float $x, public readonly float $y)
    {
    }

    public function plus(Vector $other): Vector
    {
        return new Vector($this->x + $other->x, $this->y + $other->y);
    }

    public function times(float $factor): Vector
    {
        return new Vector($this->x * $factor, $this->y * $factor);
    }

    public function length(): float
    {
        return sqrt($this->x * $this->x + $this->y * $this->y);
    }
}

function finalDistance(Vector $position, Vector $velocity, int $steps): float
{
    for ($step = 0; $step < $steps; $step++) {
        $distance = $position->length();
        $velocity = $velocity->plus($position->times(-0.001 / ($distance * $distance * $distance)));
        $position = $position->plus($velocity->times(0.001));
    }
    return $position->length();
}

$start = hrtime(true);
$total = 0.0;
for ($particle = 0; $particle < 200; $particle++) {
    $total += finalDistance(new Vector(1 + $particle / 200, 0.0), new Vector(0.0, 0.8), 5000);
}
$milliseconds = (hrtime(true) - $start) / 1e6;

$status = extension_loaded('tusk') ? tusk_status() : null;
printf("%-12s %6.0f ms   mean distance %.9f\n", $status ? 'with tusk' : 'without tusk', $milliseconds, $total / 200);
foreach ($status['notes'] ?? [] as $note) {
    echo "note: $note\n";
}
