<?php
// A loop whose sum turns from an int into a float halfway through the run.

final class Item
{
    public function __construct(public string $name, public int $price, public int $quantity) {}

    public function cost(): int
    {
        return $this->price * $this->quantity;
    }
}

function orderTotal(array $items, int $discount): int|float
{
    $total = 0;
    foreach ($items as $item) {
        $total += $item->cost();
        $total -= $discount / 4;
    }
    return $total;
}

function label(Item $item): string
{
    return sprintf('%s × %d', ucfirst($item->name), $item->quantity);
}

$items = [];
for ($i = 0; $i < 200; $i++) {
    $items[] = new Item("item $i", 10 + $i % 7, 1 + $i % 5);
}
for ($order = 0; $order < 400_000; $order++) {
    $discount = 8 + 2 * intdiv($order, 200_000);
    $receipt = [label($items[$order % 200]), orderTotal($items, $discount)];
}
echo implode(': ', $receipt), "\n";
